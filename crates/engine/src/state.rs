//! All that one tick hands on to the next. A copy of it flies on exactly as the original does.

use fearless_simd::Level;
use swarmtrack_airspace::Planner;
use swarmtrack_model::{FlockSpec, Refusal, Rng, Scenario, Selection};
use swarmtrack_spatial::Slot;

use crate::behaviors::Behaviors;
use crate::events::EventLog;
use crate::fleet::Fleet;
use crate::groups::Groups;
use crate::navigation::{Navigation, check_flock};
use crate::obstacle_cache::ObstacleCache;
use crate::open_plans::FlightPlans;
use crate::params::Params;
use crate::placement::check_pads;
use crate::selection;
use crate::sorties::{Autopilot, Sorties, check_trips};
use crate::spawning::{SpawnQueue, Spawner};
use crate::wind::WindDrag;
use crate::zones::Zones;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SavedState {
    pub params: Params,
    rng: Rng,
    /// The number of the present tick, from 0.
    pub tick: u64,
    pub fleet: Fleet,
    pub zones: Zones,
    /// These are saved because their age decides how finely a drone sees a wall, and so its path.
    pub obstacle_caches: Vec<ObstacleCache>,
    pub navigation: Navigation,
    pub behaviors: Behaviors,
    pub sorties: Sorties,
    pub flight_plans: FlightPlans,
    pub groups: Groups,
    pub spawn_queue: SpawnQueue,
    pub events: EventLog,
    pub warnings: Vec<String>,
    pub totals: Totals,
}

/// Sums over the flight so far.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Totals {
    pub closest_m2: f32,
    pub drone_ticks: u64,
    pub guard_overrides: u64,
}

impl SavedState {
    /// The scenario's airspace, zones and wind, with no drones yet.
    pub fn new(scenario: &Scenario, level: Level, tracks_groups: bool, logs_events: bool) -> Self {
        let (params, mut behaviors) = (Params::of(scenario), Behaviors::default());
        behaviors.drag = WindDrag::new(scenario.wind);
        Self {
            params,
            rng: Rng::new(scenario.seed),
            tick: 0,
            fleet: Fleet::new(scenario, params, level),
            zones: Zones::new(scenario),
            obstacle_caches: Vec::new(),
            navigation: Navigation::default(),
            behaviors,
            sorties: Sorties::new(&params),
            flight_plans: FlightPlans::default(),
            groups: Groups::new(tracks_groups, scenario.sector.map_or(0, |it| it.id_base())),
            spawn_queue: SpawnQueue::default(),
            events: EventLog::new(logs_events),
            warnings: Vec::new(),
            totals: Totals { closest_m2: f32::MAX, drone_ticks: 0, guard_overrides: 0 },
        }
    }

    pub fn is_whole_second(&self) -> bool {
        self.params.is_whole_second(self.tick)
    }

    /// The whole seconds that have passed.
    pub fn second(&self) -> u64 {
        self.tick / u64::from(self.params.tick_hz)
    }

    pub fn select(&self, selection: &Selection) -> Result<Vec<Slot>, Refusal> {
        selection::select(&self.fleet, &self.groups, selection)
    }

    /// The selected drones, less those that are deaf or down.
    pub fn select_obeying(&self, selection: &Selection) -> Result<Vec<Slot>, Refusal> {
        let mut slots = self.select(selection)?;
        slots.retain(|&slot| self.sorties.obeys(self.fleet.id(slot)));
        Ok(slots)
    }

    /// Refuses a flock that could not appear or fly as it is declared. `planner` is not the flight's own.
    pub fn check_flock(&self, spec: &FlockSpec, planner: &mut Planner) -> Result<(), Refusal> {
        let (profiles, airspace) = (&self.fleet.profiles, (&self.zones, &self.params));
        check_flock(spec, profiles, airspace, planner)?;
        check_pads(spec, airspace)?;
        check_trips(spec, profiles, airspace, self.behaviors.drag.wind, planner)
    }

    /// Lends out the parts that sorties need.
    pub fn autopilot(&mut self) -> Autopilot<'_> {
        Autopilot {
            tick: self.tick,
            rng: self.rng,
            wind: self.behaviors.drag.wind,
            params: &self.params,
            zones: &self.zones,
            sorties: &mut self.sorties,
            fleet: &mut self.fleet,
            navigation: &mut self.navigation,
            leaders: &mut self.behaviors.leaders,
            events: &mut self.events,
        }
    }

    /// Zones, effectors, pads and tethers together.
    pub fn thing_count(&self) -> usize {
        let Behaviors { effectors, modifier_pads, tethers, .. } = &self.behaviors;
        self.zones.count() + effectors.count() + modifier_pads.count() + tethers.count()
    }

    /// Frees the navigation groups and profiles that commands have left behind, once there are many.
    pub fn free_unused(&mut self) {
        let Self { fleet, navigation, spawn_queue, obstacle_caches, .. } = self;
        navigation.free_unused(fleet);
        let declared = spawn_queue.profiles();
        if fleet.profiles.has_many_unused(fleet.count() + declared.len()) {
            fleet.profiles.keep_only(fleet.states.iter().flat_map(|it| it.profile).chain(declared));
            // They know their drones by profile numbers, which may now come to mean others.
            obstacle_caches.clear();
        }
    }

    /// Lends out the parts that spawning and despawning need.
    pub fn spawner(&mut self) -> Spawner<'_> {
        Spawner {
            tick: self.tick,
            rng: self.rng,
            params: &self.params,
            zones: &self.zones,
            queue: &mut self.spawn_queue,
            fleet: &mut self.fleet,
            navigation: &mut self.navigation,
            leaders: &mut self.behaviors.leaders,
            sorties: &mut self.sorties,
            events: &mut self.events,
        }
    }
}
