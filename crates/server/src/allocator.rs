//! Makes glibc give free memory back to the system. With another C library, these do nothing.

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code, reason = "these have no safe wrapper, and no precondition")]
mod glibc {
    use std::ffi::c_int;

    pub const M_TRIM_THRESHOLD: c_int = -1;
    pub const M_MMAP_THRESHOLD: c_int = -3;

    unsafe extern "C" {
        pub safe fn malloc_trim(pad: usize) -> c_int;
        pub safe fn mallopt(parameter: c_int, value: c_int) -> c_int;
    }
}

/// Left alone, glibc lets each of its arenas keep twice the largest block that was ever freed. A
/// server has up to eight arenas for each core, and would seem to leak while they fill.
pub fn limit_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        glibc::mallopt(glibc::M_TRIM_THRESHOLD, 1 << 20);
        glibc::mallopt(glibc::M_MMAP_THRESHOLD, 4 << 20);
    }
}

/// glibc keeps a tree's millions of small blocks in the arena of the thread that read it, where the
/// next reader, on another thread, cannot use them.
pub fn release_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    glibc::malloc_trim(0);
}
