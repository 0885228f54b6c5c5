//! The engine's public face: starting a flight, commanding it and reading it. The tick is in [`tick`].

#[cfg(test)]
mod guard_tests;
mod tick;

use std::sync::Arc;

use fearless_simd::Level;
use glam::DVec3;
use swarmtrack_airspace::Planner;
use swarmtrack_model::{
    Command, DroneId, DroneStatus, FlightEvent, Group, Motion, Refusal, Roster, Sample, Scenario,
    Scene, Selection, Thing, Zone,
};

use self::tick::Scratch;
use crate::spawning::{StartError, waiting_warning};
use crate::state::{SavedState, Totals};
use crate::{commands, near_pairs, sampling, scene};

/// How a flight has gone so far.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stats {
    /// The least distance between two drones at a tick, if any came within 10 m or twice the
    /// guaranteed distance.
    pub closest_m: Option<f64>,
    /// The share of drone-ticks in which the guard overrode the steering.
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

/// Drones in flight. Work is spread over the rayon pool that the caller is in.
///
/// Each tick is any number of [`Self::apply`]s, then [`Self::decide`], any number of
/// [`Self::sample`]s, and [`Self::advance`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct World {
    state: SavedState,
    #[serde(skip)]
    scratch: Scratch,
    samples_details: bool,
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
        // The zones are in place from the start, since flocks have to be placed around them.
        let things = scenario.things.iter().filter(|thing| !matches!(thing, Thing::Zone(_)));
        let (for_groups, others): (Vec<_>, Vec<_>) = things
            .partition(|thing| matches!(thing, Thing::Effector(it) if it.select.needs_groups()));
        let tracks_groups = watch.groups || !for_groups.is_empty();
        let mut state = SavedState::new(scenario, level, tracks_groups, watch.events);

        let mut planner = Planner::default();
        for (entry, spec) in scenario.flocks.iter().enumerate() {
            swarmtrack_cancel::checkpoint();
            state
                .check_flock(spec, &mut planner)
                .map_err(|Refusal { field, message }| StartError { entry, field, message })?;
            state.spawner().declare(spec);
        }
        state.spawner().spawn_first()?;
        others.into_iter().for_each(|thing| commands::place_thing(&mut state, thing));
        tick::update_groups(&mut state);
        for thing in for_groups {
            if let Err(Refusal { message, .. }) = commands::check_thing(&state, thing) {
                state.warnings.push(format!("effector {} acts on nobody: {message}", thing.name()));
            }
            commands::place_thing(&mut state, thing);
        }
        Ok(Self { state, scratch: Scratch::default(), samples_details: watch.details })
    }

    /// Applies a command before [`Self::decide`], and returns how many drones it was for.
    /// A refusal changes nothing.
    pub fn apply(&mut self, command: &Command) -> Result<usize, Refusal> {
        self.apply_unless(command, || false)
    }

    /// The same, but it is refused if `gives_up` holds while its route is being checked.
    pub fn apply_unless(
        &mut self,
        command: &Command,
        gives_up: impl Fn() -> bool + Send + Sync + 'static,
    ) -> Result<usize, Refusal> {
        // Checking changes nothing, so it can stop anywhere.
        let checked = swarmtrack_cancel::run(gives_up, || commands::validate(&self.state, command));
        let given_up =
            |_| Refusal { field: "do", message: "was given up before it applied".into() };
        let drone_count = checked.map_err(given_up)??.apply(&mut self.state);
        self.state.free_unused();
        Ok(drone_count)
    }

    /// A copy that flies on exactly as this would. Take it between two ticks: it has the saved state,
    /// and none of the working memory.
    pub fn snapshot(&self) -> Self {
        Self { state: self.state.clone(), scratch: Scratch::default(), ..*self }
    }

    /// Chooses every drone's acceleration for this tick, from the state at its start.
    pub fn decide(&mut self) {
        tick::decide(&mut self.state, &mut self.scratch);
    }

    /// Flies the tick that has been decided, and starts the next.
    pub fn advance(&mut self) {
        tick::advance(&mut self.state, &self.scratch);
    }

    /// Every drone, `offset_s` into the tick that has been decided. `seq` and `t_ms` are the caller's.
    pub fn sample(&self, offset_s: f64) -> Sample {
        let details = self.samples_details.then(|| sampling::details(&self.state));
        Sample { details, ..sampling::sample(&self.state.fleet, offset_s) }
    }

    /// Who each row of a sample is. It is the same list for as long as no drone comes or goes.
    pub fn drones(&self) -> &Arc<[DroneId]> {
        &self.state.fleet.rows().drones
    }

    /// The exact path of one row's drone through the tick that has been decided.
    pub fn motion(&self, row: usize) -> Motion {
        sampling::motion(&self.state.fleet, row)
    }

    /// For each row, whether the drone is parked, taking off or coming down, and so may be below the
    /// floor. It is empty if no drone has any business with the ground.
    pub fn may_be_low(&self) -> Vec<bool> {
        sampling::may_be_low(&self.state)
    }

    /// Where a drone was, if it has despawned since the drones last moved.
    pub fn last_position(&self, drone: DroneId) -> Option<DVec3> {
        self.state.fleet.last_positions.get(&drone).copied()
    }

    /// The pairs of rows that can come within `range_m` in the next `span_s`, and a few more,
    /// in no order. The lower row is first. Returns `None` if there are more than `most`.
    pub fn near_pairs(&self, range_m: f64, span_s: f64, most: usize) -> Option<Vec<(u32, u32)>> {
        near_pairs::find(&self.state.fleet, range_m as f32, span_s as f32, most)
    }

    /// What a drone knows of itself, unless it has despawned.
    pub fn status(&self, drone: DroneId) -> Option<DroneStatus> {
        let SavedState { fleet, sorties, navigation, .. } = &self.state;
        Some(sorties.status(fleet.slot_of(drone)?, fleet, navigation))
    }

    /// The same for every drone, in rising order.
    pub fn statuses(&self) -> impl Iterator<Item = DroneStatus> {
        let SavedState { fleet, sorties, navigation, .. } = &self.state;
        fleet.rows().slots.iter().map(|&slot| sorties.status(slot, fleet, navigation))
    }

    /// The drones whose link has failed, in rising order. They send no reports.
    pub fn unlinked(&self) -> Vec<DroneId> {
        self.state.sorties.unlinked()
    }

    /// What has happened since the last call, in order. Call it every tick if events are watched.
    pub fn take_events(&mut self) -> Vec<FlightEvent> {
        self.state.events.take()
    }

    /// The number of the present tick, from 0.
    pub fn tick(&self) -> u64 {
        self.state.tick
    }

    /// How many drones there are, flying or parked.
    pub fn drone_count(&self) -> usize {
        self.state.fleet.count()
    }

    /// How many zones, effectors, pads and tethers there are.
    pub fn thing_count(&self) -> usize {
        self.state.thing_count()
    }

    /// The names of all flocks and drones so far.
    pub fn roster(&self) -> &Arc<Roster> {
        &self.state.fleet.roster
    }

    /// The no-fly and watch zones that are in force, in the order in which they came.
    pub fn zones(&self) -> &[Arc<Zone>] {
        self.state.zones.all()
    }

    /// The drones in the air that a selection means, in rising order.
    pub fn select(&self, selection: &Selection) -> Result<Vec<DroneId>, Refusal> {
        let mut drones = self.state.fleet.ids(&self.state.select(selection)?);
        drones.sort_unstable();
        Ok(drones)
    }

    /// The groups as of the last whole second, by rising id. There are none unless they are watched.
    pub fn groups(&self) -> Vec<Group> {
        self.state.groups.describe(&self.state.fleet)
    }

    /// The things, rules and routes of this instant.
    pub fn scene(&self) -> Scene {
        let SavedState { fleet, navigation, zones, behaviors, .. } = &self.state;
        scene::describe(fleet, navigation, zones, behaviors)
    }

    /// What a user should know about the flight so far.
    pub fn warnings(&self) -> Vec<String> {
        let SavedState { warnings, spawn_queue, behaviors, navigation, sorties, .. } = &self.state;
        (warnings.iter().cloned())
            .chain(waiting_warning(spawn_queue, self.roster()))
            .chain(behaviors.tethers.warning())
            .chain(navigation.warnings(self.roster()))
            .chain(sorties.warnings.describe(self.roster()))
            .collect()
    }

    /// See [`Stats`].
    pub fn stats(&self) -> Stats {
        let Totals { closest_m2, drone_ticks, guard_overrides } = self.state.totals;
        let closest_m = f64::from(closest_m2).sqrt();
        Stats {
            closest_m: (closest_m <= self.state.params.watched_m()).then_some(closest_m),
            guard_share: guard_overrides as f64 / drone_ticks.max(1) as f64,
            drone_ticks,
        }
    }
}
