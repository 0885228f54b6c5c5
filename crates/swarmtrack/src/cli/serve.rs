//! `swarmtrack serve`

use std::path::Path;

use swarmtrack_input::Reading;
use swarmtrack_live::{MissionFile, mission_checksum};
use swarmtrack_run::Run;
use swarmtrack_server::{ServeError, Server, lower_thread_priority};
use swarmtrack_settings::Settings;

use crate::cli::arguments::{Serve, Source, given};
use crate::cli::daemon;
use crate::cli::failure::Failure;

pub fn run(arguments: &Serve, threads: Option<u16>) -> Result<(), Failure> {
    let mut flags = given([
        ("allow_anonymous", &arguments.allow_anonymous.then(|| "true".into())),
        ("state", &arguments.state),
    ]);
    flags.extend(arguments.shared.pairs(threads));
    let Reading { value: settings, warnings } = daemon::read_settings(&arguments.address, flags)?;
    // Each simulation has a pool of its own, and the shared one gives way to those.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(settings.threads.0.into());
    pool.start_handler(|_| lower_thread_priority())
        .build_global()
        .map_err(crate::cli::cannot_start)?;
    let mission = arguments.mission.as_deref().map(|path| start(path, &arguments.feed, &settings));
    let mission = mission.transpose()?;
    daemon::run(&settings, async |stop| {
        let server = Server::bind(&settings).await?;
        daemon::register_metrics();
        let address = server.address().map_err(crate::cli::cannot_start)?;
        let needs_token = settings.token.is_some();
        tracing::info!(
            needs_token,
            "listening on http://{address} (the API is described at /docs)"
        );
        warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        if needs_token && settings.allow_anonymous {
            tracing::warn!("allow_anonymous has no effect, since there is a token");
        }
        if let Some(MissionFile { run, .. }) = &mission {
            run.plan().warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        }
        server.restore(mission).await?;
        server.run_until(stop).await;
        Ok(())
    })
}

impl From<ServeError> for Failure {
    fn from(error: ServeError) -> Self {
        match error {
            ServeError::OpenToAll(_) => Self::bad_input(error.to_string()),
            ServeError::Listen(..) | ServeError::State(..) | ServeError::Simulations(_) => {
                Self::Failed(error.to_string())
            }
            ServeError::Jobs(error) => error.into(),
        }
    }
}

/// Starts the run of `--mission`. This comes before the port is taken, so a bad mission fails early.
fn start(path: &Path, feeds: &[String], settings: &Settings) -> Result<MissionFile, Failure> {
    let source = Source::of_file(path);
    let started = source.tree(path)?.and_then(|(tree, files)| {
        let checksum = mission_checksum(&tree);
        let plan =
            files.explain(swarmtrack_live::plan(&settings.limits, Some(tree), Vec::new()))?;
        let feeds = settings.feeds.choose(feeds, &plan)?;
        Ok(MissionFile { run: Run::start_live(plan)?, feeds, checksum })
    });
    started.map_err(|error| source.refusal(error, &[("feed".into(), feeds.join(","))]))
}
