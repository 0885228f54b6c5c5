//! `swarmtrack worker`

use std::path::PathBuf;

use clap::Args;
use swarmtrack_input::Reading;
use swarmtrack_jobs::Worker;

use crate::cli::arguments::Address;
use crate::cli::daemon;
use crate::cli::failure::Failure;

pub const EXAMPLES: &str = "\
Examples:
  swarmtrack worker --nats nats://localhost:4222 --store file:///mnt/jobs
  AWS_ACCESS_KEY_ID=… AWS_SECRET_ACCESS_KEY=… swarmtrack worker --nats tls://nats:4222 --store s3://bucket/jobs

Settings come from flags, then SWARMTRACK_* variables, then the config file.";

#[derive(Debug, Args)]
#[group(id = "worker")]
pub struct Arguments {
    #[command(flatten)]
    shared: daemon::SharedFlags,
    /// A TOML file of settings [variable: SWARMTRACK_CONFIG]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

pub fn run(arguments: &Arguments, threads: Option<u16>) -> Result<(), Failure> {
    let address = Address { listen: None, config: arguments.config.clone() };
    let flags = arguments.shared.pairs(threads);
    let Reading { value: settings, warnings } = daemon::read_settings(&address, flags)?;
    crate::cli::start_pool(settings.threads.0)?;
    daemon::run(&settings, async |stop| {
        let worker = Worker::connect(&settings).await?;
        warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        worker.run_until(stop).await.map_err(|error| Failure::Failed(error.to_string()))
    })
}
