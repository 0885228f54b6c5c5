//! Asks for memory before it is needed.
//!
//! A pass computes for hundreds of nanoseconds between one batch and the next, which is too long
//! for the processor to see the pattern. Without this, a fifth of a tick is spent waiting.

/// How many batches ahead is early enough.
pub(crate) const AHEAD: usize = 2;

/// Starts loading the item that comes a little after the one at `at`.
#[inline(always)]
pub fn prefetch_after<T>(items: &[T], at: usize) {
    // A hint never faults, so past the end it simply fetches the next task's items, or nothing.
    prefetch(items.as_ptr().wrapping_add(at + AHEAD));
}

/// Starts loading an item. It is not read, so any address will do.
#[inline(always)]
pub fn prefetch<T>(item: *const T) {
    let item = item.cast::<i8>();
    for offset in (0..size_of::<T>()).step_by(64) {
        fetch_line(item.wrapping_add(offset));
    }
}

/// Starts loading a list, or the start of a long one, after which the processor sees the pattern.
#[inline(always)]
pub fn prefetch_list<T>(items: &[T]) {
    // One line more, since a list may start anywhere in its first.
    for offset in (0..size_of_val(items).min(256) + 63).step_by(64) {
        fetch_line(items.as_ptr().cast::<i8>().wrapping_add(offset));
    }
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn fetch_line(address: *const i8) {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};

    fearless_simd::kernel!(
        #[inline(always)]
        fn fetch(_sse2: Sse2, address: *const i8) {
            _mm_prefetch::<_MM_HINT_T0>(address);
        }
    );
    if let Some(sse2) = fearless_simd::Level::baseline().as_sse2() {
        fetch(sse2, address);
    }
}

#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
fn fetch_line(_: *const i8) {}
