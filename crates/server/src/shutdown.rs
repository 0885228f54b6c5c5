//! Tells open connections that the server is stopping, and lets the drain wait for them.

use tokio::sync::watch;

/// The server's request to stop. Holding it does not delay the drain.
#[derive(Clone, Debug, Default)]
pub struct Shutdown(watch::Sender<bool>);

/// Lets one task wait for the request to stop. The drain lasts until every watch is dropped, or
/// until its time is up.
#[derive(Clone, Debug)]
pub struct ShutdownWatch(watch::Receiver<bool>);

impl Shutdown {
    /// Take it before an upgrade is answered, so that the drain cannot miss the socket.
    pub fn watch(&self) -> ShutdownWatch {
        ShutdownWatch(self.0.subscribe())
    }

    pub fn is_requested(&self) -> bool {
        *self.0.borrow()
    }

    /// Requests the stop, and waits until every watch has been dropped.
    pub async fn drain(&self) {
        self.0.send_replace(true);
        self.0.closed().await;
    }
}

impl ShutdownWatch {
    /// Ready once the server is stopping, however often it is asked. It is safe to cancel.
    pub async fn requested(&mut self) {
        // An error says that the server is gone, which is a stop too.
        let _ = self.0.wait_for(|&is_requested| is_requested).await;
    }
}
