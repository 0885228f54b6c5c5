//! A worker takes tasks from the queue, one for each of its slots, and waits out outages.

mod attempt;
mod thread;
mod upload;

use std::time::Duration;

use futures_util::future::join_all;
use swarmtrack_settings::Settings;
use tokio::sync::watch;
use tokio::time::sleep;
use tracing::Instrument;

use self::attempt::Attempt;
pub use self::thread::LastPlan;
use crate::broker::TaskAck;
use crate::stored::Task;
use crate::{Backend, ConnectError, Error};

/// The longest time between heartbeats, between checks for a cancellation, and between tries to
/// reach a broker or a store that is down.
const HEARTBEAT: Duration = Duration::from_secs(1);

/// Turns true once the worker is to stop.
type StopFlag = watch::Receiver<bool>;

/// What `swarmtrack worker` runs: a process that flies the sectors of jobs that servers accept.
#[derive(Debug)]
pub struct Worker(Backend);

impl Worker {
    /// Connects to the broker and the store of the settings. It needs both.
    pub async fn connect(settings: &Settings) -> Result<Self, ConnectError> {
        if settings.nats.is_none() {
            return Err(ConnectError::IncompleteSettings);
        }
        Backend::open(settings, None).await.map(Self)
    }

    /// Flies sectors until `stop` is ready, and then returns the unfinished ones to the queue.
    pub async fn run_until(self, stop: impl Future<Output = ()>) -> Result<(), Error> {
        work(&self.0, stop).await
    }
}

/// Runs all slots until `stop` is ready. It fails only at the start: later, it waits for a broker
/// or a store that is down.
pub async fn work(backend: &Backend, stop: impl Future<Output = ()>) -> Result<(), Error> {
    backend.broker.join(&backend.params.version, backend.params.lease).await?;
    if !backend.is_local() {
        tracing::info!(
            version = backend.params.version,
            slots = backend.params.slots,
            "waiting for sectors"
        );
    }
    let (tell, told) = watch::channel(false);
    let slots = join_all((0..backend.params.slots).map(|_| run_slot(backend, told.clone())));
    let relay = async {
        stop.await;
        tell.send_replace(true);
    };
    tokio::join!(slots, relay);
    Ok(())
}

async fn run_slot(backend: &Backend, mut stop: StopFlag) {
    while !*stop.borrow() {
        // A stop does not cancel this poll: a task that was already on its way would be stuck until
        // its lease ran out.
        let outcome = match backend.broker.take().await {
            Ok(Some(delivery)) => {
                let Task { job, sector, .. } = &delivery.task;
                let span = tracing::error_span!("sector", job, sector);
                let outcome =
                    Attempt::new(backend, &delivery).run(&mut stop).instrument(span).await;
                if outcome.is_err() && backend.is_local() {
                    // Without NATS there is no lease, whose end would bring the task back.
                    backend.broker.ack(&delivery, TaskAck::Requeue(Duration::ZERO)).await;
                }
                outcome
            }
            other => other.map(drop),
        };
        if let Err(error) = outcome {
            tracing::warn!("{error}; taking no sector until it is back");
            tokio::select! {
                () = wait_for_recovery(backend) => tracing::info!("taking sectors again"),
                () = stopped(&mut stop) => {}
            }
        }
    }
}

async fn wait_for_recovery(backend: &Backend) {
    let params = &backend.params;
    loop {
        sleep(HEARTBEAT).await;
        let rejoin = || backend.broker.join(&params.version, params.lease);
        // The records of a server without NATS are on the same disk as its store.
        let probed =
            if backend.is_local() { backend.check_writable().await } else { backend.probe().await };
        if probed.is_ok() && rejoin().await.is_ok() {
            return;
        }
    }
}

async fn stopped(stop: &mut StopFlag) {
    let _ = stop.wait_for(|&is_told| is_told).await;
}
