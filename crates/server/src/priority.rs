//! Lets work that nobody watches in real time give way to simulations.

/// While both want a core, a thread this much nicer gets about a tenth of it.
#[cfg(target_os = "linux")]
const NICENESS: i32 = 10;

/// Lowers the scheduling priority of this thread, and of the threads that it starts, for good.
///
/// Only Linux has a niceness for each thread. Elsewhere, threads share the processor evenly.
pub fn lower_thread_priority() {
    // A sandbox may forbid it, which leaves the even share.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(NICENESS);
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn only_the_calling_thread_gives_way() {
        let niceness = || rustix::process::getpriority_process(None).unwrap();
        let before = niceness();
        let lowered = std::thread::spawn(move || {
            lower_thread_priority();
            niceness()
        });
        assert_eq!(lowered.join().unwrap(), (before + NICENESS).min(19));
        assert_eq!(niceness(), before);
    }
}
