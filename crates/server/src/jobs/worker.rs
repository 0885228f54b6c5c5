//! The process of `swarmtrack worker`. It has the server's settings, log and signals, and no port.

use crate::logs::Log;
use crate::{ServeError, Settings, runtime, signals};

/// Flies sectors until SIGTERM or SIGINT. It takes over the process's log, and puts `warnings` in it.
pub fn work(settings: &Settings, warnings: &[String]) -> Result<(), ServeError> {
    if settings.nats.is_none() {
        return Err(ServeError::HalfACluster);
    }
    let _log = Log::start(settings)?;
    runtime()?.block_on(async {
        let stop = signals::stop_requested()?;
        let backend = super::backend(settings).await?;
        warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        Ok(swarmtrack_jobs::work(&backend, stop).await?)
    })
}
