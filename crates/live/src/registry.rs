//! All simulations of one server.

mod restore;

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::{Duration, Instant, SystemTime};
use std::{io, iter, ptr, thread};

use metrics::gauge;
use swarmtrack_input::{Error, Problem, Value};
use swarmtrack_mission::{Defaults, Plan, overlay};
use swarmtrack_run::{Pairs, Run, mission_json, refuse_sectors};
use swarmtrack_settings::{Limits, NamedFeeds};
use swarmtrack_state::StateFolder;
use tokio::sync::watch;
use tokio::task::spawn_blocking;

use self::restore::Restoring;
pub use self::restore::{MissionFile, RestoringStatus};
use crate::channel::{Channels, EncoderPool};
use crate::feeds::Feeds;
use crate::stored::{Journal, MissionRecord, Progress, SimulationFolder};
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

/// How to start a simulation.
#[derive(Debug)]
pub struct StartOptions {
    /// Without one, it gets a random id.
    pub id: Option<String>,
    /// The pace to begin with.
    pub pace: Pace,
    /// Where it pushes its reports.
    pub feeds: NamedFeeds,
    /// What asked for it.
    pub starter: Starter,
}

/// What asked for a simulation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Starter {
    /// `POST /v1/simulations`.
    Request,
    /// `/v1/live`. It ends with its socket, so it is never stored.
    Socket,
    /// `--mission`. It starts even if stored simulations fill the server.
    MissionFile {
        /// See [`crate::mission_checksum`].
        checksum: u32,
    },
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
    /// Another simulation has this id.
    #[error("there is a simulation {0} already: delete it, or choose another id")]
    Taken(String),
    /// The state folder is full, or refuses.
    #[error("the simulation cannot be stored: {0}; make room in the server's state folder")]
    NotStored(io::Error),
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
    state: Option<Arc<StateFolder>>,
    all: Arc<Mutex<Vec<Arc<Simulation>>>>,
    /// The stored simulations that are still catching up.
    restoring: watch::Sender<Vec<Arc<Restoring>>>,
    /// Held from checking an id and the limits until the simulation is listed. That may wait for
    /// the disk, which those who only look at `all` must not.
    adding: Arc<Mutex<()>>,
    opened: Instant,
}

impl Simulations {
    /// An empty registry. With a state folder, call [`Self::restore`] before any request.
    pub fn new(limits: Limits, state: Option<Arc<StateFolder>>) -> Self {
        telemetry::describe();
        Self {
            limits,
            state,
            encoders: EncoderPool::new(limits.all_frames_bytes).into(),
            all: Arc::default(),
            restoring: watch::Sender::default(),
            adding: Arc::default(),
            opened: Instant::now(),
        }
    }

    /// Checks that there is room for another simulation, and that its id is free. Call it before
    /// the costly work of starting a run.
    pub fn check_start(&self, id: Option<&str>) -> Result<(), StartError> {
        if let Some(id) = id.filter(|id| self.is_taken(id)) {
            return Err(StartError::Taken(id.into()));
        }
        let (most, restoring) = (self.limits.simulations, self.restoring.borrow().len());
        let all = self.lock();
        if restoring + all.iter().filter(|simulation| simulation.end().is_none()).count() >= most {
            return Err(StartError::Full(most));
        }
        if all.len() / KEPT_PER_RUNNING >= most {
            return Err(StartError::TooManyKept(all.len()));
        }
        Ok(())
    }

    fn is_taken(&self, id: &str) -> bool {
        // In this order, since one that is back joins the second list before it leaves the first.
        let is_restoring = self.restoring.borrow().iter().any(|it| it.id == id);
        is_restoring || self.lock().iter().any(|simulation| simulation.id() == id)
    }

    /// Starts a simulation, and stores it. This computes the first tick, so keep it off the async
    /// runtime.
    pub fn start(&self, run: Run, options: StartOptions) -> Result<Arc<Simulation>, StartError> {
        let StartOptions { id, pace, feeds, starter } = options;
        let mut runner = SimulationThread::new(run, pace, self.limits)?;
        // Nothing below has a checkpoint, so a start that is canceled leaves nothing behind.
        let _adding = self.adding.lock().unwrap_or_else(PoisonError::into_inner);
        let file_checksum = match starter {
            Starter::MissionFile { checksum } => Some(checksum),
            Starter::Request | Starter::Socket => self.check_start(id.as_deref()).map(|()| None)?,
        };
        let free_id = || iter::repeat_with(random_word).find(|id| !self.is_taken(id));
        let (plan, run) = (runner.run().plan(), random_word());
        let state = self.state.as_ref().filter(|_| starter != Starter::Socket);
        let record = MissionRecord {
            id: id.or_else(free_id).unwrap_or_default(),
            created_unix_us: jiff::Timestamp::now().as_microsecond(),
            file_checksum,
            feeds: feeds.iter().map(|(name, _)| name.clone()).collect(),
            warnings: plan.warnings.clone(),
            mission: state.map(|_| mission_json(plan)).unwrap_or_default(),
        };
        let feeds =
            Arc::new(Feeds::start(feeds, plan, &record.id.as_str().into(), &BTreeMap::new())?);
        let Some(state) = state else {
            runner.connect(feeds.clone());
            return Ok(self.add(runner, record, run, feeds)?);
        };
        let mut progress = Progress::new(&run, state.build(), pace);
        feeds.note_unsent(0, &mut progress.unsent);
        let folder = SimulationFolder::create(state, &record, &progress).map_err(|error| {
            tracing::error!(%error, "cannot write to {}", state.path().display());
            StartError::NotStored(error)
        })?;
        let add = || {
            runner.journal =
                Some(Journal::open(folder.clone(), progress, 0, self.limits.snapshot_work)?);
            runner.pace_log.keep_in(folder.clone());
            runner.connect(feeds.clone());
            self.add(runner, record, run, feeds)
        };
        Ok(add().inspect_err(|_| drop(folder.remove()))?)
    }

    /// Lists a simulation, and sets it going on its thread. One that has a feed, or that `--mission`
    /// started, is never deleted for being idle.
    fn add(
        &self,
        runner: SimulationThread,
        record: MissionRecord,
        run: String,
        feeds: Arc<Feeds>,
    ) -> io::Result<Arc<Simulation>> {
        let (plan, id, run) = (runner.run().plan(), Arc::from(record.id), Arc::from(run));
        let may_idle = record.file_checksum.is_none() && record.feeds.is_empty();
        let (requests, queue) = mpsc::sync_channel(QUEUED_REQUESTS);
        runner.connect_vehicles(&requests);
        let (local, encoders) = (plan.frame.clone(), self.encoders.clone());
        let channels =
            Channels::new(Arc::clone(&id), Arc::clone(&run), local, plan.start_unix_ms, encoders);
        let simulation = Arc::new(Simulation {
            id,
            run,
            created_unix_us: record.created_unix_us,
            folder: runner.journal.as_ref().map(|journal| journal.folder.clone()),
            local: plan.frame.clone(),
            warnings: record.warnings,
            shared: runner.shared.clone(),
            requests,
            channels: channels.into(),
            feeds,
            is_endless: plan.duration_s.is_none(),
            last_used: may_idle.then(|| Mutex::new(Instant::now())),
        });
        let (registry, own) = (self.clone(), Arc::downgrade(&simulation));
        let span = tracing::info_span!(parent: None, "simulation", id = simulation.id());
        let mut all = self.lock();
        thread::Builder::new().name("simulation".into()).spawn(move || {
            let _span = span.entered();
            runner.serve(&queue, registry.limits.keep_finished);
            if let Some(expired) = own.upgrade() {
                // If its files stay, the next start finds that it has expired.
                let _ = expired.folder.as_ref().map(SimulationFolder::remove);
                registry.remove(&expired);
            }
        })?;
        // Stored ones come back in any order.
        let place = all.partition_point(|other| other.created_unix_us <= record.created_unix_us);
        all.insert(place, simulation.clone());
        gauge!(telemetry::SIMULATIONS).increment(1);
        tracing::info!(id = simulation.id(), run = &*simulation.run, "a simulation started");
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

    /// Stops and forgets a simulation. If it is stored, this waits for the disk, and after an error
    /// the simulation goes on.
    pub fn delete(&self, simulation: &Simulation) -> io::Result<()> {
        if let Some(folder) = &simulation.folder {
            let log =
                |error: &_| tracing::error!(%error, "cannot remove {}", folder.path.display());
            folder.remove().inspect_err(log)?;
        }
        if self.remove(simulation) {
            simulation.delete();
            tracing::info!(id = simulation.id(), "a simulation was deleted");
        }
        Ok(())
    }

    /// Deletes idle simulations, and never returns. Without it, each client that crashed would
    /// leave a simulation running for good.
    pub async fn keep_deleting_idle(&self) {
        let most = self.limits.idle_simulation;
        loop {
            // Only these checks notice that a simulation has readers, so they must be frequent.
            tokio::time::sleep((most / 20).min(Duration::from_secs(60))).await;
            let registry = self.clone();
            let _ = spawn_blocking(move || registry.delete_idle(most)).await;
        }
    }

    fn delete_idle(&self, most: Duration) {
        for simulation in self.list().iter().filter(|simulation| simulation.idle_time() > most) {
            let id = simulation.id();
            tracing::warn!(
                id,
                "nobody has used a simulation for {most:?} (limits.idle_simulation_s)"
            );
            let _ = self.delete(simulation);
        }
    }

    /// Brings the gauge of lag up to date. A simulation that stands still cannot do that itself.
    pub fn measure_lag(&self) {
        let greatest_ms = self.list().iter().filter_map(|it| it.running_lag_ms()).max();
        gauge!(telemetry::GREATEST_LAG).set(greatest_ms.unwrap_or(0) as f64 / 1e3);
    }

    /// Tells every feed to send what it has and end.
    pub fn close_feeds(&self, grace: Duration) {
        self.list().iter().for_each(|simulation| simulation.feeds.close_within(grace));
    }

    /// Blocks until every feed has ended, or drops what is left at the deadline.
    pub fn finish_feeds(&self, deadline: Instant) {
        self.list().iter().for_each(|simulation| simulation.feeds.finish_by(deadline));
    }

    /// Call it at shutdown. It logs each simulation that ends with the server.
    pub fn log_lost(&self) {
        for simulation in self.list().iter().filter(|_| self.state.is_none()) {
            let (id, t_s) = (simulation.id(), simulation.status().t_s);
            tracing::warn!(id, t_s, "without --state, this simulation ends with the server");
        }
    }

    /// Returns whether it was listed. Another simulation may have its id by now.
    fn remove(&self, simulation: &Simulation) -> bool {
        let removed = self.lock().extract_if(.., |other| ptr::eq(&**other, simulation)).next();
        removed.inspect(|_| gauge!(telemetry::SIMULATIONS).decrement(1)).is_some()
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Arc<Simulation>>> {
        self.all.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// An id or a run. It is random, so that after a restart a client cannot resume in another flight.
/// It is not a secret.
fn random_word() -> String {
    // Without vowels it spells nothing, `default` included.
    const LETTERS: &[u8] = b"23456789bcdfghjkmnpqrstvwxz";
    let state = RandomState::new();
    let letter = |place| LETTERS[(state.hash_one(place) % LETTERS.len() as u64) as usize];
    (0..8).map(letter).map(char::from).collect()
}
