//! How a pass over all batches is divided among threads.

/// The most of `count` items that one task should take.
///
/// Left alone, rayon makes about two tasks for each thread and cannot divide one that has begun. A
/// pass lasts only a millisecond, so a thread would often wait out much of another's last task.
pub fn most_per_task(count: usize) -> usize {
    match rayon::current_num_threads() {
        1 => usize::MAX,
        threads => count.div_ceil(12 * threads),
    }
}
