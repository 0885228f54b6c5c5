//! Whether the state folder can be written, for `/readyz`.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use swarmtrack_state::StateFolder;
use tokio::task::spawn_blocking;
use tokio::time::sleep;

const PROBE_PERIOD: Duration = Duration::from_secs(2);

#[derive(Clone, Debug)]
pub struct StateHealth {
    folder: Option<Arc<StateFolder>>,
    is_failing: Arc<AtomicBool>,
}

impl StateHealth {
    pub fn new(folder: Option<Arc<StateFolder>>) -> Self {
        Self { folder, is_failing: Arc::default() }
    }

    /// Whether the last probe failed.
    pub fn is_failing(&self) -> bool {
        self.is_failing.load(Ordering::Relaxed)
    }

    /// It never returns.
    pub async fn keep_probing(&self) {
        let Some(folder) = &self.folder else { return std::future::pending().await };
        loop {
            let probed = folder.clone();
            let error = spawn_blocking(move || probed.probe()).await.ok().and_then(Result::err);
            let path = folder.path().display();
            match (self.is_failing.swap(error.is_some(), Ordering::Relaxed), error) {
                (false, Some(error)) => tracing::error!(%error, "cannot write to {path}"),
                (true, None) => tracing::info!("{path} can be written again"),
                _ => {}
            }
            sleep(PROBE_PERIOD).await;
        }
    }
}
