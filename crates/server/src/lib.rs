//! Internal to swarmtrack, and free to change: the HTTP service.
//!
//! A handler parses, calls the shared path in `swarmtrack-run` and maps the error. The rest of this
//! crate bounds what a client can hold: connections, time, threads and memory.

mod access;
mod connections;
mod jobs;
mod limits;
mod live;
mod logs;
mod measures;
mod negotiate;
mod observe;
mod openapi;
mod problem;
mod request;
mod routes;
mod settings;
mod shutdown;
mod signals;
mod socket;
mod stream;
mod temp_disk;
mod workers;

use std::io;
use std::net::SocketAddr;
use std::time::Instant;

use swarmtrack_live::{LaunchError, NamedFeeds, Pace};
use swarmtrack_run::Run;
use tokio::net::TcpListener;

use crate::access::Access;
pub use crate::jobs::work;
pub use crate::limits::Limits;
pub use crate::live::plan as plan_simulation;
use crate::logs::Log;
pub use crate::openapi::openapi_json;
use crate::routes::viewer::Viewer;
pub use crate::settings::{Settings, Sources};

/// Runtime threads only move bytes, so a large machine needs no more of them.
const RUNTIME_THREADS: usize = 2;

/// Why the server or a worker did not start.
#[derive(Debug, thiserror::Error)]
pub enum ServeError {
    /// The address is beyond loopback, and nobody has said that this is meant.
    #[error(
        "listening on {0} lets other machines in: set SWARMTRACK_TOKEN, or add --allow-anonymous to let \
         anyone in, or listen on 127.0.0.1"
    )]
    OpenToAll(SocketAddr),
    /// The address is taken, or not ours.
    #[error("cannot listen on {0}: {1}; choose another address with --listen")]
    Listen(SocketAddr, #[source] io::Error),
    /// The system refused threads or signal handlers.
    #[error("cannot start: {0}")]
    System(#[from] io::Error),
    /// The simulation of `--mission` did not start.
    #[error("cannot start the mission: {0}")]
    Mission(#[from] LaunchError),
    /// There is a broker or a store, but not both.
    #[error(
        "jobs on many machines need both --nats nats://HOST:PORT and --store, which is \
         file:///FOLDER or s3://BUCKET (or SWARMTRACK_NATS and SWARMTRACK_STORE)"
    )]
    HalfACluster,
    /// The broker or the store cannot be used.
    #[error(transparent)]
    Jobs(#[from] swarmtrack_jobs::Error),
}

/// A server that holds its port, but does not answer yet.
#[derive(Debug)]
pub struct Server {
    listener: TcpListener,
    access: Access,
    app: routes::App,
}

impl Server {
    /// Checks the settings, and only then takes the port.
    pub async fn bind(settings: &Settings) -> Result<Self, ServeError> {
        let access = Access::new(settings)?;
        measures::install();
        let jobs = jobs::open(settings).await?;
        let listener = TcpListener::bind(settings.listen)
            .await
            .map_err(|error| ServeError::Listen(settings.listen, error))?;
        let viewer = Viewer::new(settings);
        let app = routes::App {
            viewer,
            ..routes::App::new(settings.limits, settings.feeds.clone(), jobs)
        };
        Ok(Self { listener, access, app })
    }

    /// Where it listens.
    pub fn address(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    /// Answers until `stop` is ready, and then for at most [`Limits::drain`]. All runs share rayon's global pool.
    pub async fn run_until(self, stop: impl Future<Output = ()>) {
        let (limits, shutdown) = (self.app.limits, self.app.shutdown.clone());
        let (simulations, jobs) = (self.app.simulations.clone(), self.app.jobs.clone());
        let mut stopped = Instant::now();
        let stop = async {
            stop.await;
            stopped = Instant::now();
            simulations.close_feeds(limits.drain);
        };
        let router = routes::router(self.access, self.app);
        tokio::select! {
            () = connections::accept(self.listener, router, limits, shutdown, stop) => {}
            () = measures::keep_bounded() => {}
            () = live::delete_idle(&simulations, limits.idle_simulation) => {}
            () = jobs.look_after() => {}
        }
        jobs.close().await;
        let finish = move || simulations.finish_feeds(stopped + limits.drain);
        let _ = tokio::task::spawn_blocking(finish).await;
    }
}

fn runtime() -> io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_multi_thread().worker_threads(RUNTIME_THREADS).enable_all().build()
}

/// Serves until SIGTERM or SIGINT. It takes over the process's log, and puts `warnings` in it.
/// `mission` flies as the simulation `default`, with its feeds.
pub fn serve(
    settings: &Settings,
    warnings: &[String],
    mission: Option<(Run, NamedFeeds)>,
) -> Result<(), ServeError> {
    let _log = Log::start(settings)?;
    runtime()?.block_on(async {
        let stop = signals::stop_requested()?;
        let server = Server::bind(settings).await?;
        let (address, needs_token) = (server.address()?, settings.token.is_some());
        tracing::info!(
            needs_token,
            "listening on http://{address} (the API is described at /docs)"
        );
        warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        if needs_token && settings.allow_anonymous {
            tracing::warn!("allow_anonymous has no effect, since there is a token");
        }
        if let Some((run, feeds)) = mission {
            run.plan().warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
            server.app.simulations.launch(run, Pace::default(), Some("default"), feeds)?;
        }
        server.run_until(stop).await;
        Ok(())
    })
}
