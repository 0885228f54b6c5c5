//! All simulations of one server.

use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::{Duration, Instant, SystemTime};
use std::{io, thread};

use metrics::gauge;
use swarmtrack_input::{Error, Problem, Value};
use swarmtrack_mission::{Defaults, Plan, overlay};
use swarmtrack_run::{Pairs, Run, refuse_sectors};
use swarmtrack_settings::{Limits, NamedFeeds};

use crate::channel::{Channels, EncoderPool};
use crate::feeds::Feeds;
use crate::thread::SimulationThread;
use crate::{Pace, Simulation, telemetry};

/// Each socket or HTTP call has at most one request waiting, so only a tick that is stuck can fill
/// the queue.
const QUEUED_REQUESTS: usize = 1024;

/// With those that have ended, a server keeps up to this many times `limits.simulations`.
const KEPT_PER_RUNNING: usize = 8;

/// Plans a mission for a simulation, which may be endless, and refuses one that passes the limits.
/// It is CPU-bound, so keep it off the async runtime.
pub fn plan(limits: &Limits, mission: Option<Value>, overrides: Pairs) -> Result<Plan, Error> {
    let plan = Plan::new(&overlay(mission, overrides)?, Defaults::endless(SystemTime::now()))?;
    refuse_sectors(&plan, "remove sectors, or run `swarmtrack feed --sector` once for each")?;
    limits.admit_tick(plan.cost).map_err(|excess| {
        let message = format!("the simulation has {excess}");
        Error::Invalid(vec![Problem { path: plan.cost.heaviest(true).0.into(), message }])
    })?;
    limits.admit_commands(&plan)?;
    Ok(plan)
}

/// Why a simulation did not start.
#[derive(Debug, thiserror::Error)]
pub enum StartError {
    /// `limits.simulations` are running or paused already.
    #[error(
        "the server is busy with its limit of {0} simulations: delete one, or raise the setting limits.simulations"
    )]
    Full(usize),
    /// Too many simulations that have ended are still kept.
    #[error(
        "the server keeps its limit of {0} simulations: delete some that have finished, or raise the setting limits.simulations"
    )]
    TooManyKept(usize),
    /// The operating system refused to start a thread.
    #[error("cannot start a thread: {0}")]
    Thread(#[from] io::Error),
    /// Frame 0 cannot be written.
    #[error(transparent)]
    Output(#[from] swarmtrack_output::Error),
}

/// All simulations of one server, oldest first.
#[derive(Clone, Debug)]
pub struct Simulations {
    limits: Limits,
    encoders: Arc<EncoderPool>,
    all: Arc<Mutex<Vec<Arc<Simulation>>>>,
}

impl Simulations {
    /// An empty registry.
    pub fn new(limits: Limits) -> Self {
        telemetry::describe();
        Self {
            limits,
            encoders: EncoderPool::new(limits.all_frames_bytes).into(),
            all: Arc::default(),
        }
    }

    /// Checks that there is room for another simulation. Call it before the costly work of starting
    /// a run.
    pub fn check_capacity(&self) -> Result<(), StartError> {
        self.capacity_among(&self.lock())
    }

    /// Starts a simulation, with a random id unless `id` is given. One with a given id or with a
    /// feed is never deleted for being idle. This computes the first tick, so keep it off the async
    /// runtime.
    pub fn start(
        &self,
        run: Run,
        pace: Pace,
        id: Option<&str>,
        feeds: NamedFeeds,
    ) -> Result<Arc<Simulation>, StartError> {
        let (local, start_unix_ms) = (run.plan().frame.clone(), run.plan().start_unix_ms);
        let warnings = run.plan().warnings.clone();
        let is_endless = run.plan().duration_s.is_none();
        let last_used = (id.is_none() && feeds.is_empty()).then(|| Mutex::new(Instant::now()));
        let mut runner = SimulationThread::new(run, pace, self.limits)?;
        let (requests, queue) = mpsc::sync_channel(QUEUED_REQUESTS);

        let mut all = self.lock();
        self.capacity_among(&all)?;
        let id: Arc<str> = id.map_or_else(|| fresh_id(&all), String::from).into();
        let channels =
            Channels::new(id.clone(), local.clone(), start_unix_ms, self.encoders.clone()).into();
        let feeds = Arc::new(Feeds::start(feeds, runner.run().plan(), &id)?);
        runner.connect(feeds.clone());
        let shared = runner.shared.clone();
        let simulation = Arc::new(Simulation {
            id: id.clone(),
            local,
            warnings,
            shared,
            requests,
            channels,
            feeds,
            is_endless,
            last_used,
        });
        let registry = self.clone();
        thread::Builder::new().name("simulation".into()).spawn(move || {
            let _span = tracing::info_span!("simulation", id = &*id).entered();
            runner.serve(&queue, registry.limits.keep_finished);
            registry.remove(&id);
        })?;
        all.push(simulation.clone());
        gauge!(telemetry::SIMULATIONS).increment(1);
        tracing::info!(id = simulation.id(), "a simulation started");
        Ok(simulation)
    }

    /// The simulation with this id. Asking counts as a use of it.
    pub fn get(&self, id: &str) -> Option<Arc<Simulation>> {
        let found = self.lock().iter().find(|simulation| simulation.id() == id).cloned();
        found.inspect(|simulation| simulation.note_use())
    }

    /// Oldest first.
    pub fn list(&self) -> Vec<Arc<Simulation>> {
        self.lock().clone()
    }

    /// Stops and forgets a simulation, if there is one with this id.
    pub fn delete(&self, id: &str) {
        if let Some(simulation) = self.remove(id) {
            simulation.delete();
            tracing::info!(id, "a simulation was deleted");
        }
    }

    /// Deletes idle simulations, and never returns. Without it, each client that crashed would
    /// leave a simulation running for good.
    pub async fn keep_deleting_idle(&self) {
        let most = self.limits.idle_simulation;
        loop {
            // Only these checks notice that a simulation has readers, so they must be frequent.
            tokio::time::sleep((most / 20).min(Duration::from_secs(60))).await;
            self.delete_idle(most);
        }
    }

    fn delete_idle(&self, most: Duration) {
        for simulation in self.list().iter().filter(|simulation| simulation.idle_time() > most) {
            let id = simulation.id();
            tracing::warn!(
                id,
                "nobody has used a simulation for {most:?} (limits.idle_simulation_s)"
            );
            self.delete(id);
        }
    }

    /// Tells every feed to send what it has and end.
    pub fn close_feeds(&self, grace: Duration) {
        self.list().iter().for_each(|simulation| simulation.feeds.close_within(grace));
    }

    /// Blocks until every feed has ended, or drops what is left at the deadline.
    pub fn finish_feeds(&self, deadline: Instant) {
        self.list().iter().for_each(|simulation| simulation.feeds.finish_by(deadline));
    }

    fn remove(&self, id: &str) -> Option<Arc<Simulation>> {
        let removed = self.lock().extract_if(.., |simulation| simulation.id() == id).next()?;
        gauge!(telemetry::SIMULATIONS).decrement(1);
        Some(removed)
    }

    fn capacity_among(&self, all: &[Arc<Simulation>]) -> Result<(), StartError> {
        let most = self.limits.simulations;
        if all.iter().filter(|simulation| simulation.end().is_none()).count() >= most {
            return Err(StartError::Full(most));
        }
        if all.len() / KEPT_PER_RUNNING >= most {
            return Err(StartError::TooManyKept(all.len()));
        }
        Ok(())
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Arc<Simulation>>> {
        self.all.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The id is random, so that after a restart a client cannot resume in someone else's simulation.
/// It is not a secret.
fn fresh_id(taken: &[Arc<Simulation>]) -> String {
    // Without vowels it spells nothing, `default` included.
    const LETTERS: &[u8] = b"23456789bcdfghjkmnpqrstvwxz";
    loop {
        let state = RandomState::new();
        let letter = |place| LETTERS[(state.hash_one(place) % LETTERS.len() as u64) as usize];
        let id: String = (0..8).map(letter).map(char::from).collect();
        if taken.iter().all(|simulation| simulation.id() != id) {
            return id;
        }
    }
}
