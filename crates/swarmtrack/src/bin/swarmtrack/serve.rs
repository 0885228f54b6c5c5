//! `swarmtrack serve`

use std::env;
use std::path::Path;

use swarmtrack_live::NamedFeeds;
use swarmtrack_mission::input::Reading;
use swarmtrack_run::Run;
use swarmtrack_server::{ServeError, Settings, Sources, plan_simulation};

use crate::arguments::{Address, Serve, Source, given};
use crate::failure::Failure;

impl Address {
    /// The server's settings, under these flags and `more_flags`.
    pub fn settings(
        &self,
        more_flags: Vec<(String, String)>,
    ) -> Result<Reading<Settings>, Failure> {
        let flags = [given([("listen", &self.listen)]), more_flags].concat();
        let sources =
            Sources { flags, variables: env::vars_os().collect(), config: self.config.clone() };
        sources.read().map_err(Failure::BadInput)
    }
}

pub fn run(arguments: &Serve, threads: Option<u16>) -> Result<(), Failure> {
    let Reading { value: settings, warnings } = arguments.address.settings(given([
        ("allow_anonymous", &arguments.allow_anonymous.then(|| "true".into())),
        ("nats", &arguments.cluster.nats),
        ("store", &arguments.cluster.store),
        ("log_format", &arguments.log_format),
        ("threads", &threads.map(|count| count.to_string())),
    ]))?;
    crate::start_pool(settings.threads.0)?;
    let mission = arguments
        .mission
        .as_deref()
        .map(|path| start(path, &arguments.feed, &settings))
        .transpose()?;
    swarmtrack_server::serve(&settings, &warnings, mission).map_err(Failure::from)
}

impl From<ServeError> for Failure {
    fn from(error: ServeError) -> Self {
        match error {
            ServeError::OpenToAll(_) | ServeError::HalfACluster => {
                Self::bad_input(error.to_string())
            }
            _ => Self::Failed(error.to_string()),
        }
    }
}

/// A bad mission is refused before the port is taken.
fn start(path: &Path, feeds: &[String], settings: &Settings) -> Result<(Run, NamedFeeds), Failure> {
    let source = Source::of_file(path);
    let plan = source
        .tree(path)?
        .and_then(|tree| plan_simulation(&settings.limits, Some(tree), Vec::new()));
    let started = plan.and_then(|plan| {
        let feeds = settings.feeds.choose(feeds, &plan)?;
        Ok((Run::start_live(plan)?, feeds))
    });
    started.map_err(|error| source.refusal(error, &[("feed".into(), feeds.join(","))]))
}
