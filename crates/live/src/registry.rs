//! All simulations of one server.

use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::{Duration, Instant};
use std::{io, thread};

use metrics::gauge;
use swarmtrack_mission::Cost;
use swarmtrack_run::Run;

use crate::channel::{Channels, Workshop};
use crate::feeds::{Feeds, NamedFeeds};
use crate::pilot::Pilot;
use crate::{Pace, Simulation, meters};

/// Each socket and request has at most one errand waiting, so only a stuck tick fills this.
const QUEUED_ERRANDS: usize = 1024;

/// For each simulation that may be flying, this many may be kept in all.
const KEPT_PER_FLYING: usize = 8;

/// What simulations may hold.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    /// Running or paused at once.
    pub simulations: usize,
    /// In one simulation.
    pub drones: u64,
    /// Drones times their neighbors, in one simulation.
    pub pairs_per_tick: u64,
    /// In one simulation's newest frames.
    pub kept_positions: usize,
    /// Live commands that one simulation accepts.
    pub commands: usize,
    /// The size of a mission with its live commands, so that it can be posted again.
    pub mission_bytes: usize,
    /// In large encoded frames that wait for readers, over all simulations.
    pub frames_bytes: usize,
    /// How long a simulation can be read after its end.
    pub keep_finished: Duration,
}

impl Bounds {
    /// A run against the clock has no total, so only the cost of one tick counts. The error
    /// completes "the simulation has".
    pub fn admit(&self, cost: Cost) -> Result<(), String> {
        // A simulation always keeps an answer key.
        let (pairs, (_, lighten)) = (cost.pairs_per_tick(true), cost.heaviest(true));
        for (unit, asked, limit, remedy, key) in [
            ("drones", cost.drones, self.drones, "fly fewer drones", "simulation_drones"),
            ("pairs of neighbors per tick", pairs, self.pairs_per_tick, lighten, "pairs_per_tick"),
        ] {
            if asked > limit {
                return Err(format!(
                    "{asked} {unit}, and this server's limit is {limit}; {remedy}, \
                     or raise the setting limits.{key}"
                ));
            }
        }
        Ok(())
    }
}

/// Why a simulation did not start.
#[derive(Debug, thiserror::Error)]
pub enum LaunchError {
    /// See [`Bounds::simulations`].
    #[error(
        "the server is busy with its limit of {0} simulations: delete one, or raise the setting limits.simulations"
    )]
    Full(usize),
    /// Too many have ended lately.
    #[error(
        "the server keeps its limit of {0} simulations: delete some that have finished, or raise the setting limits.simulations"
    )]
    KeepsTooMany(usize),
    /// The system refused.
    #[error("cannot start a thread: {0}")]
    Thread(#[from] io::Error),
    /// Frame 0 cannot be written.
    #[error(transparent)]
    Output(#[from] swarmtrack_output::Error),
}

/// All simulations of one server, oldest first.
#[derive(Clone, Debug)]
pub struct Simulations {
    bounds: Bounds,
    workshop: Arc<Workshop>,
    all: Arc<Mutex<Vec<Arc<Simulation>>>>,
}

impl Simulations {
    /// None yet.
    pub fn new(bounds: Bounds) -> Self {
        meters::describe();
        Self { bounds, workshop: Workshop::new(bounds.frames_bytes).into(), all: Arc::default() }
    }

    /// Whether another would be let in. Ask before the work of starting a run.
    pub fn check_room(&self) -> Result<(), LaunchError> {
        self.room_among(&self.lock())
    }

    /// Flies the first tick, so it belongs on a worker. Without `id` it chooses one. With `id` or
    /// a feed, it is never deleted for being idle.
    pub fn launch(
        &self,
        run: Run,
        pace: Pace,
        id: Option<&str>,
        feeds: NamedFeeds,
    ) -> Result<Arc<Simulation>, LaunchError> {
        let (local, start_unix_ms) = (run.plan().frame.clone(), run.plan().start_unix_ms);
        let warnings = run.plan().warnings.clone();
        let is_endless = run.plan().duration_s.is_none();
        let used = (id.is_none() && feeds.is_empty()).then(|| Mutex::new(Instant::now()));
        let mut pilot = Pilot::new(run, pace, self.bounds)?;
        let (errands, queue) = mpsc::sync_channel(QUEUED_ERRANDS);

        let mut all = self.lock();
        self.room_among(&all)?;
        let id: Arc<str> = id.map_or_else(|| fresh_id(&all), String::from).into();
        let channels = Channels::new(id.clone(), start_unix_ms, self.workshop.clone()).into();
        let feeds = Arc::new(Feeds::start(feeds, pilot.run().plan(), &id)?);
        pilot.connect(feeds.clone());
        let board = pilot.board.clone();
        let simulation = Arc::new(Simulation {
            id: id.clone(),
            local,
            warnings,
            board,
            errands,
            channels,
            feeds,
            is_endless,
            used,
        });
        let registry = self.clone();
        thread::Builder::new().name("simulation".into()).spawn(move || {
            let _span = tracing::info_span!("simulation", id = &*id).entered();
            pilot.serve(&queue, registry.bounds.keep_finished);
            registry.remove(&id);
        })?;
        all.push(simulation.clone());
        gauge!(meters::SIMULATIONS).increment(1);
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

    /// Deletes those that have been idle for longer than `most`. Call it much more often than that,
    /// since only these calls see that a simulation has readers.
    pub fn delete_idle(&self, most: Duration) {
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
        gauge!(meters::SIMULATIONS).decrement(1);
        Some(removed)
    }

    fn room_among(&self, all: &[Arc<Simulation>]) -> Result<(), LaunchError> {
        let most = self.bounds.simulations;
        if all.iter().filter(|simulation| simulation.end().is_none()).count() >= most {
            return Err(LaunchError::Full(most));
        }
        if all.len() / KEPT_PER_FLYING >= most {
            return Err(LaunchError::KeepsTooMany(all.len()));
        }
        Ok(())
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Arc<Simulation>>> {
        self.all.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Random, so that a client cannot resume in a stranger after a restart. It is no secret.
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
