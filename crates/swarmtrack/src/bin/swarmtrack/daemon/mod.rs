//! What `serve` and `worker` share as long-running processes: settings, a log, an async runtime and
//! an orderly stop.

mod log;
mod signals;

use std::env;
use std::pin::Pin;

use swarmtrack_jobs::ConnectError;
use swarmtrack_mission::input::Reading;
use swarmtrack_settings::{Settings, Sources};

use self::log::Log;
pub use self::log::register_metrics;
use crate::arguments::{Address, given};
use crate::failure::Failure;
use crate::worker::Cluster;

/// The runtime's threads only move bytes, so a large machine needs no more of them.
const RUNTIME_THREADS: usize = 2;

/// Ready at the first SIGTERM or SIGINT.
pub type StopSignal = Pin<Box<dyn Future<Output = ()>>>;

/// The settings that the flags of both `serve` and `worker` give.
pub fn shared_flags(
    cluster: &Cluster,
    log_format: &Option<String>,
    threads: Option<u16>,
) -> Vec<(String, String)> {
    given([
        ("nats", &cluster.nats),
        ("store", &cluster.store),
        ("log_format", log_format),
        ("threads", &threads.map(|count| count.to_string())),
    ])
}

/// Reads the settings from the flags, the environment and the config file.
pub fn read_settings(
    address: &Address,
    more_flags: Vec<(String, String)>,
) -> Result<Reading<Settings>, Failure> {
    let flags = [given([("listen", &address.listen)]), more_flags].concat();
    let (variables, config) = (env::vars_os().collect(), address.config.clone());
    Sources { flags, variables, config }.read().map_err(Failure::BadInput)
}

/// Takes over the process's log and signals, and runs `main` to its end.
pub fn run(
    settings: &Settings,
    main: impl AsyncFnOnce(StopSignal) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let _log = Log::start(settings).map_err(crate::cannot_start)?;
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    let runtime = runtime.worker_threads(RUNTIME_THREADS).enable_all().build();
    runtime.map_err(crate::cannot_start)?.block_on(async {
        let stop = signals::stop_requested().map_err(crate::cannot_start)?;
        main(Box::pin(stop)).await
    })
}

impl From<ConnectError> for Failure {
    fn from(error: ConnectError) -> Self {
        match error {
            ConnectError::IncompleteSettings => Self::bad_input(error.to_string()),
            ConnectError::Unusable(_) => Self::Failed(error.to_string()),
        }
    }
}
