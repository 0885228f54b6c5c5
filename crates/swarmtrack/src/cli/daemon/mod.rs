//! What `serve` and `worker` share as long-running processes: settings, a log, an async runtime and
//! an orderly stop.

mod log;
mod signals;

use std::env;
use std::pin::Pin;

use clap::Args;
use swarmtrack_input::Reading;
use swarmtrack_jobs::ConnectError;
use swarmtrack_settings::{Settings, Sources};

use self::log::Log;
pub use self::log::register_metrics;
use crate::cli::arguments::{Address, given};
use crate::cli::failure::Failure;

/// The runtime's threads only move bytes, so a large machine needs no more of them.
const RUNTIME_THREADS: usize = 2;

/// Ready at the first SIGTERM or SIGINT.
pub type StopSignal = Pin<Box<dyn Future<Output = ()>>>;

// The flags that both `serve` and `worker` take. A doc comment here would become their help.
#[derive(Debug, Args)]
pub struct SharedFlags {
    /// The NATS server that shares out jobs; put a login in SWARMTRACK_NATS, where ps cannot show it
    #[arg(long, value_name = "URL")]
    nats: Option<String>,
    /// Where those jobs are kept: file:///FOLDER or s3://BUCKET/PREFIX
    #[arg(long, value_name = "URL")]
    store: Option<String>,
    /// text or json [default: text]
    #[arg(long, value_name = "FORMAT")]
    log_format: Option<String>,
}

impl SharedFlags {
    /// Those that were given, with the global `--threads`, by the keys of their settings.
    pub fn pairs(&self, threads: Option<u16>) -> Vec<(String, String)> {
        given([
            ("nats", &self.nats),
            ("store", &self.store),
            ("log_format", &self.log_format),
            ("threads", &threads.map(|count| count.to_string())),
        ])
    }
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
    let _log = Log::start(settings).map_err(crate::cli::cannot_start)?;
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    let runtime = runtime.worker_threads(RUNTIME_THREADS).enable_all().build();
    runtime.map_err(crate::cli::cannot_start)?.block_on(async {
        let stop = signals::stop_requested().map_err(crate::cli::cannot_start)?;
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
