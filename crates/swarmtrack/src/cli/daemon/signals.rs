//! The signals that stop the process. They need handlers, since PID 1 in a container ignores any
//! signal that has none.

use std::io;

/// Installs the handlers now, and is ready at the first SIGTERM or SIGINT.
#[cfg(unix)]
pub fn stop_requested() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    // With SIGXFSZ caught, a temporary file past the size limit fails its own run and no other.
    drop(signal(SignalKind::from_raw(signal_hook::consts::SIGXFSZ))?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

/// Is ready at the first Ctrl-C.
#[cfg(not(unix))]
pub fn stop_requested() -> io::Result<impl Future<Output = ()>> {
    Ok(async {
        if tokio::signal::ctrl_c().await.is_err() {
            std::future::pending().await
        }
    })
}
