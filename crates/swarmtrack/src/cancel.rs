//! Stopping work from another thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::Error;

/// Asks work to stop. Clones share one flag, so keep one and give another to a
/// [`Loader`](crate::Loader::cancel_token), a [`Mission`](crate::Mission::with_cancel_token) or a
/// [`Simulation`](crate::Simulation::set_cancel_token). Whatever is made from them inherits it.
///
/// The work then fails with [`ErrorKind::Canceled`](crate::ErrorKind::Canceled). It stops in
/// the middle of reading, of planning a route or of a tick. A `Simulation` stops only between ticks,
/// so that it can fly on. In a program built with `panic = "abort"`, so does all other work.
///
/// ```
/// use swarmtrack::{CancelToken, ErrorKind, Mission};
///
/// let token = CancelToken::new();
/// let mission = Mission::parse("{lat: 1.35, lon: 103.82, duration_s: 1e9}")?
///     .with_cancel_token(token.clone());
/// let flight = std::thread::spawn(move || mission.write_answer_key(std::io::sink()));
/// token.cancel();
/// assert_eq!(flight.join().unwrap().unwrap_err().kind(), ErrorKind::Canceled);
/// # Ok::<(), swarmtrack::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct CancelToken(Arc<AtomicBool>);

impl CancelToken {
    /// A token that has not been canceled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Cancels this token and all its clones, for good. It does not wait for the work to stop.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether it has been canceled.
    pub fn is_canceled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// Does `work`, which stops at its next checkpoint once this token is canceled.
    pub(crate) fn run<T>(&self, work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        self.check()?;
        let token = self.clone();
        swarmtrack_cancel::run(move || token.is_canceled(), work)
            .unwrap_or_else(|_| Err(Error::canceled()))
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        if self.is_canceled() { Err(Error::canceled()) } else { Ok(()) }
    }
}
