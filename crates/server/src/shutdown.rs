//! Tells open connections that the server is stopping, and lets the drain wait for them.

use tokio::sync::watch;

/// The server's request to stop. Holding it does not delay the drain.
#[derive(Clone, Debug, Default)]
pub struct Shutdown(watch::Sender<bool>);

/// One task's ear for the request. The drain waits until every one is dropped, for at most its limit.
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

    /// Makes the request, and is ready once nobody watches any more.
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
