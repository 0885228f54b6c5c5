//! `swarmtrack worker`

use std::path::PathBuf;

use clap::Args;
use swarmtrack_jobs::Worker;
use swarmtrack_mission::input::Reading;

use crate::arguments::Address;
use crate::daemon;
use crate::failure::Failure;

pub const EXAMPLES: &str = "\
Examples:
  swarmtrack worker --nats nats://localhost:4222 --store file:///mnt/jobs
  AWS_ACCESS_KEY_ID=… AWS_SECRET_ACCESS_KEY=… swarmtrack worker --nats tls://nats:4222 --store s3://bucket/jobs

Settings come from flags, then SWARMTRACK_* variables, then the config file.";

#[derive(Debug, Args)]
#[group(id = "worker")]
pub struct Arguments {
    #[command(flatten)]
    cluster: Cluster,
    /// A TOML file of settings [variable: SWARMTRACK_CONFIG]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// text or json [default: text]
    #[arg(long, value_name = "FORMAT")]
    log_format: Option<String>,
}

#[derive(Debug, Args)]
pub struct Cluster {
    /// The NATS server that shares out jobs; put a login in SWARMTRACK_NATS, where ps cannot show it
    #[arg(long, value_name = "URL")]
    pub nats: Option<String>,
    /// Where those jobs are kept: file:///FOLDER or s3://BUCKET/PREFIX
    #[arg(long, value_name = "URL")]
    pub store: Option<String>,
}

pub fn run(arguments: &Arguments, threads: Option<u16>) -> Result<(), Failure> {
    let address = Address { listen: None, config: arguments.config.clone() };
    let flags = daemon::shared_flags(&arguments.cluster, &arguments.log_format, threads);
    let Reading { value: settings, warnings } = daemon::read_settings(&address, flags)?;
    crate::start_pool(settings.threads.0)?;
    daemon::run(&settings, async |stop| {
        let worker = Worker::connect(&settings).await?;
        warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        worker.run_until(stop).await.map_err(|error| Failure::Failed(error.to_string()))
    })
}
