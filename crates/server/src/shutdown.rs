//! Tells open connections that the server is stopping, and lets the drain wait for them.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tokio::sync::watch;

/// The server's request to stop. Holding it does not delay the drain.
#[derive(Clone, Debug, Default)]
pub struct Shutdown {
    is_requested: watch::Sender<bool>,
    is_overdue: Arc<AtomicBool>,
}

/// Lets one task wait for the request to stop. The drain lasts until every watch is dropped, or
/// until its time is up.
#[derive(Clone, Debug)]
pub struct ShutdownWatch(watch::Receiver<bool>);

impl Shutdown {
    /// Take it before an upgrade is answered, so that the drain cannot miss the socket.
    pub fn watch(&self) -> ShutdownWatch {
        ShutdownWatch(self.is_requested.subscribe())
    }

    pub fn is_requested(&self) -> bool {
        *self.is_requested.borrow()
    }

    /// Call it before a response is broken off because the drain's time is up.
    pub fn note_overdue(&self) {
        self.is_overdue.store(true, Ordering::SeqCst);
    }

    /// Whether a response that ends early was ended by the server, and not by its client.
    pub fn is_overdue(&self) -> bool {
        self.is_overdue.load(Ordering::SeqCst)
    }

    /// Requests the stop, and waits until every watch has been dropped.
    pub async fn drain(&self) {
        self.is_requested.send_replace(true);
        self.is_requested.closed().await;
    }
}

impl ShutdownWatch {
    /// Ready once the server is stopping, however often it is asked. It is safe to cancel.
    pub async fn requested(&mut self) {
        // An error says that the server is gone, which is a stop too.
        let _ = self.0.wait_for(|&is_requested| is_requested).await;
    }
}
