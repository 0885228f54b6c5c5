//! Stops at once on SIGINT or SIGTERM, wherever the work is blocked, and leaves no partial file.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

static PARTIAL_FILES: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// The files to remove on a signal. The signal waits while the guard is held.
pub fn partial_files() -> MutexGuard<'static, Vec<PathBuf>> {
    PARTIAL_FILES.lock().unwrap_or_else(PoisonError::into_inner)
}

static CATCHES_FIRST: AtomicBool = AtomicBool::new(false);
static WAS_CAUGHT: AtomicBool = AtomicBool::new(false);

/// From now on the first signal only asks the command to end by itself.
pub fn catch_first() {
    CATCHES_FIRST.store(true, Ordering::SeqCst);
}

/// Whether that signal has come.
pub fn was_caught() -> bool {
    WAS_CAUGHT.load(Ordering::SeqCst)
}

#[cfg(unix)]
pub fn watch() -> std::io::Result<()> {
    use std::io::{IsTerminal, stderr};
    use std::{fs, process, thread};

    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
    use signal_hook::iterator::Signals;

    // With SIGXFSZ caught, a write past the file size limit fails like any other.
    let mut signals = Signals::new([SIGINT, SIGTERM, SIGXFSZ])?;
    // `nohup` takes standard error off the terminal, and its hangups must stay ignored.
    if stderr().is_terminal() {
        signals.add_signal(SIGHUP)?;
    }
    thread::Builder::new().name("signals".into()).spawn(move || {
        let is_caught =
            || CATCHES_FIRST.load(Ordering::SeqCst) && !WAS_CAUGHT.swap(true, Ordering::SeqCst);
        let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ && !is_caught())
        else {
            return;
        };
        let partial = partial_files();
        for path in partial.iter() {
            let _ = fs::remove_file(path);
        }
        // A shell's loop stops only if the signal itself ends the process. PID 1 ignores default
        // handlers, so it exits with the matching status.
        if process::id() != 1 {
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
        process::exit(128 + signal);
    })?;
    Ok(())
}

#[cfg(not(unix))]
pub fn watch() -> std::io::Result<()> {
    Ok(())
}
