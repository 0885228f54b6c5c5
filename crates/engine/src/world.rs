//! The world, and its tick as a list of phases.

use std::sync::Arc;

use fearless_simd::Level;
use swarmtrack_airspace::Planner;
use swarmtrack_model::{Event, Motion, Refusal, Roster, Sample, Scenario};

use crate::behaviors::Behaviors;
use crate::decide::{Tally, wish_and_limit};
use crate::fleet::Fleet;
use crate::guard::Guard;
use crate::launch::{Launches, StartError};
use crate::log::Log;
use crate::profile::Profiles;
use crate::random::Rng;
use crate::sampling::Rows;
use crate::squad::Squads;
use crate::steering::{Clock, Lookahead, Steering};

/// How a flight has gone so far.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stats {
    /// The least distance between two drones at a tick, if any came within 10 m or twice the
    /// guaranteed distance.
    pub closest_m: Option<f64>,
    /// The share of drone-ticks in which the guard overrode a wish.
    pub guard_share: f64,
    /// What that is a share of.
    pub drone_ticks: u64,
}

/// What a run wants to know beyond positions. None of it changes the motion.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Watch {
    /// Track groups. Their ids depend on history, so this cannot start later.
    pub groups: bool,
    /// Fill in [`Sample::details`].
    pub details: bool,
    /// Keep events for [`World::take_events`].
    pub events: bool,
}

/// Drones in flight. Each tick is any number of [`Self::apply`]s, [`Self::decide`], any number of [`Self::sample`]s, and
/// [`Self::advance`]. Work is spread over the rayon pool that the caller is in.
#[derive(Clone, Debug)]
pub struct World {
    pub(crate) rng: Rng,
    pub(crate) roster: Arc<Roster>,
    pub(crate) fleet: Fleet,
    pub(crate) profiles: Profiles,
    pub(crate) squads: Squads,
    pub(crate) guard: Guard,
    pub(crate) behaviors: Behaviors,
    pub(crate) launches: Launches,
    pub(crate) log: Log,
    pub(crate) warnings: Vec<String>,
    pub(crate) watch: Watch,
    pub(crate) tick_hz: u32,
    tick: u64,
    pub(crate) rows: Rows,
    search_steps: u64,
    closest_m2: f32,
    drone_ticks: u64,
    overrides: u64,
}

impl World {
    /// Places the scenario's flocks.
    pub fn new(scenario: &Scenario) -> Result<Self, StartError> {
        Self::watching(scenario, Watch::default())
    }

    /// The same, keeping track of more.
    pub fn watching(scenario: &Scenario, watch: Watch) -> Result<Self, StartError> {
        Self::with_level(scenario, watch, Level::new())
    }

    /// The same, with the vector instructions chosen by the caller. Every level gives the same bits.
    pub fn with_level(scenario: &Scenario, watch: Watch, level: Level) -> Result<Self, StartError> {
        let mut world = Self {
            rng: Rng::new(scenario.seed),
            roster: Arc::default(),
            fleet: Fleet::new(level, scenario.index),
            profiles: Profiles::new(scenario),
            squads: Squads::new(),
            guard: Guard::new(scenario),
            behaviors: Behaviors::default(),
            launches: Launches::default(),
            log: Log { is_on: watch.events, ..Log::default() },
            warnings: Vec::new(),
            watch,
            tick_hz: scenario.tick_hz,
            tick: 0,
            rows: Rows::default(),
            search_steps: 0,
            closest_m2: f32::MAX,
            drone_ticks: 0,
            overrides: 0,
        };
        let mut planner = Planner::default();
        for (entry, spec) in scenario.flocks.iter().enumerate() {
            world
                .check_zoning(spec, &mut planner)
                .map_err(|Refusal { field, message }| StartError { entry, field, message })?;
            world.declare(spec);
        }
        world.launch_first()?;
        world.start_behaviors(scenario);
        Ok(world)
    }

    /// Chooses every drone's acceleration for this tick, from the state at its start.
    pub fn decide(&mut self) {
        let terms = self.guard.terms;
        let is_whole_second = self.tick.is_multiple_of(self.tick_hz.into());
        self.unlist_followers();
        self.squads.navigate(
            &mut self.fleet,
            &self.profiles,
            &self.guard,
            is_whole_second,
            &mut self.log,
        );
        self.give_cues();
        if terms.separates() {
            self.fleet.measure_motions();
        }
        let steering = Steering {
            terms,
            profiles: &self.profiles,
            orders: self.squads.orders(),
            aims: self.squads.aims(),
            has_scripts: self.squads.has_scripts(),
            sway: self.behaviors.sway(),
            clock: Clock::at(self.tick as f64 / f64::from(self.tick_hz)),
            lookahead: terms.separates().then(|| Lookahead::new(&self.profiles)),
            watched_m: self.watched_m() as f32,
        };
        let tally = wish_and_limit(&steering, &mut self.fleet, &self.profiles, &mut self.guard);
        self.enforce(tally);
    }

    pub(crate) fn enforce(&mut self, tally: Tally) {
        self.overrides += self.guard.enforce(&mut self.fleet, &self.profiles);
        self.drone_ticks += self.fleet.count() as u64;
        self.closest_m2 = self.closest_m2.min(tally.closest_m2);
        self.search_steps = tally.steps;
        self.rows.refresh(&self.fleet);
    }

    /// Every drone, `offset_s` into the tick that has been decided. `seq` and `t_ms` are the caller's.
    pub fn sample(&self, offset_s: f64) -> Sample {
        Sample {
            roster: Arc::clone(&self.roster),
            details: self.watch.details.then(|| self.details()),
            ..self.rows.sample(&self.fleet, &self.profiles, offset_s)
        }
    }

    /// Every drone's exact path through the tick that has been decided.
    pub fn motion(&self) -> Motion {
        self.rows.motion(&self.fleet)
    }

    /// What has happened since the last call, in order. Call it every tick if events are watched.
    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.log.events)
    }

    /// Flies the tick that has been decided, and starts the next.
    pub fn advance(&mut self) {
        self.fleet.advance(self.guard.terms.dt, self.search_steps);
        self.tick += 1;
        self.log.tick = self.tick;
        self.notice_crossings();
        self.retire_due();
        self.launch_due();
        self.take_stock();
    }

    /// The number of the present tick, from 0.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// How many drones are in the air.
    pub fn drone_count(&self) -> usize {
        self.fleet.count()
    }

    /// The names of all flocks and drones so far.
    pub fn roster(&self) -> &Arc<Roster> {
        &self.roster
    }

    /// See [`Stats`].
    pub fn stats(&self) -> Stats {
        let closest_m = f64::from(self.closest_m2).sqrt();
        Stats {
            closest_m: (closest_m <= self.watched_m()).then_some(closest_m),
            guard_share: self.overrides as f64 / self.drone_ticks.max(1) as f64,
            drone_ticks: self.drone_ticks,
        }
    }

    fn watched_m(&self) -> f64 {
        (2.0 * self.guard.terms.min_separation_m).max(10.0)
    }
}
