//! `swarmtrack worker`

use std::path::PathBuf;

use clap::Args;
use swarmtrack_mission::input::Reading;

use crate::arguments::{Address, given};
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
    let sources = Address { listen: None, config: arguments.config.clone() };
    let Reading { value: settings, warnings } = sources.settings(given([
        ("nats", &arguments.cluster.nats),
        ("store", &arguments.cluster.store),
        ("log_format", &arguments.log_format),
        ("threads", &threads.map(|count| count.to_string())),
    ]))?;
    crate::start_pool(settings.threads.0)?;
    Ok(swarmtrack_server::work(&settings, &warnings)?)
}
