//! Internal to swarmtrack, and free to change: the HTTP service.
//!
//! A handler parses, calls the shared path in `swarmtrack-run` and maps the error. The rest of this
//! crate bounds what a client can hold: connections, time, threads and memory.

mod access;
mod allocator;
mod connections;
mod jobs;
mod live;
mod negotiate;
mod observe;
mod openapi;
mod pool;
mod priority;
mod problem;
mod reading;
mod request;
mod routes;
mod shutdown;
mod socket;
mod state;
mod stream;
mod telemetry;
mod temp_disk;

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use swarmtrack_jobs::{ConnectError, Jobs};
use swarmtrack_live::{MissionFile, StartError};
use swarmtrack_settings::Settings;
use swarmtrack_state::{StateFolder, TemporaryFolder};
use tokio::net::TcpListener;

use crate::access::Access;
pub use crate::openapi::openapi_json;
pub use crate::priority::lower_thread_priority;

/// Why the server did not start.
#[derive(Debug, thiserror::Error)]
pub enum ServeError {
    /// The address is beyond loopback, and there is neither a token nor `allow_anonymous`.
    #[error(
        "listening on {0} lets other machines in: set SWARMTRACK_TOKEN, or add --allow-anonymous to let \
         anyone in, or listen on 127.0.0.1"
    )]
    OpenToAll(SocketAddr),
    /// The address is in use, or does not belong to this machine.
    #[error("cannot listen on {0}: {1}; choose another address with --listen")]
    Listen(SocketAddr, #[source] io::Error),
    /// The broker or the store of jobs cannot be used.
    #[error(transparent)]
    Jobs(#[from] ConnectError),
    /// The state folder cannot be made or locked.
    #[error("cannot use the state folder {0}: {1}; choose another with --state")]
    State(PathBuf, #[source] io::Error),
    /// The stored simulations cannot be listed, or that of `--mission` cannot be stored.
    #[error("cannot start the simulations: {0}")]
    Simulations(#[from] StartError),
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
        allocator::limit_free_memory();
        telemetry::install();
        let open = |path: &PathBuf| {
            StateFolder::open(path)
                .map(Arc::new)
                .map_err(|error| ServeError::State(path.clone(), error))
        };
        let state = settings.state.as_ref().map(open).transpose()?;
        let jobs = Jobs::open(settings, state.clone()).await?;
        let listener = TcpListener::bind(settings.listen)
            .await
            .map_err(|error| ServeError::Listen(settings.listen, error))?;
        Ok(Self { listener, access, app: routes::App::new(settings, jobs, state) })
    }

    /// Brings back the stored jobs and simulations, and starts `mission`. Call it before
    /// [`Self::run_until`]. It is apart from [`Self::bind`] because it logs, and the log's first
    /// line names the address.
    pub async fn restore(&self, mission: Option<MissionFile>) -> Result<(), ServeError> {
        TemporaryFolder::remove_abandoned();
        self.app.jobs.restore().await.map_err(ConnectError::from)?;
        Ok(self.app.simulations.restore(&self.app.feeds, mission)?)
    }

    /// Where it listens.
    pub fn address(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    /// Answers until `stop` is ready, and then for at most `limits.drain`. All runs share rayon's global pool.
    pub async fn run_until(self, stop: impl Future<Output = ()>) {
        let (limits, shutdown) = (self.app.limits, self.app.shutdown.clone());
        let (simulations, jobs) = (self.app.simulations.clone(), self.app.jobs.clone());
        let state = self.app.state.clone();
        let mut stopped = Instant::now();
        let stop = async {
            stop.await;
            stopped = Instant::now();
            simulations.close_feeds(limits.drain);
        };
        let router = routes::router(self.access, self.app);
        tokio::select! {
            () = connections::accept(self.listener, router, limits, shutdown, stop) => {}
            () = telemetry::run_upkeep() => {}
            () = simulations.keep_deleting_idle() => {}
            () = jobs.run_background() => {}
            () = state.keep_probing() => {}
        }
        simulations.log_lost();
        jobs.close().await;
        let finish = move || simulations.finish_feeds(stopped + limits.drain);
        let _ = tokio::task::spawn_blocking(finish).await;
    }
}
