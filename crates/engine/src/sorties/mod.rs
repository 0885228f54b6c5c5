//! Whole flights: taking off, stopping, landing, trips, batteries and failures.
//!
//! A drone with more to do than fly one route has a queue of [`Step`]s. Navigation flies the steps
//! that are routes and patterns. The last meters before a landing, and all that lies below the floor,
//! are [maneuvers](maneuver), which each drone flies by itself. A command, a failsafe and a trip all
//! do the same thing: they replace the queue. The [`Autopilot`] then starts its first step.
//!
//! Like the rest of steering, all this only proposes velocities. The guard has the last word.
//! A drone that uses none of it has no entry in any table here, and costs nothing.

mod autopilot;
mod battery;
mod failures;
mod followers;
mod landing;
mod maneuver;
mod orders;
mod report;
mod steps;
mod takeoff;
mod trips;
mod waiting;
mod warnings;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use swarmtrack_airspace::{ObstacleId, Planner};
use swarmtrack_model::{DroneId, FlockSpec, Roster, Takeoff};

pub(crate) use self::autopilot::Autopilot;
use self::battery::Charge;
use self::failures::{Emergency, LostLink};
use self::maneuver::Maneuvers;
pub(crate) use self::maneuver::SoloVelocities;
use self::steps::StepQueues;
pub(crate) use self::steps::{Site, Step};
pub(crate) use self::trips::check_trips;
pub(crate) use self::warnings::Warning;
use self::warnings::Warnings;
use crate::navigation::{PatternPlace, Route};
use crate::params::Params;
use crate::spots::{SpotKind, Spots};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Sorties {
    /// Whether any drone has been on the ground, or on its way there.
    uses_ground: bool,
    /// Each roster entry, and the route that its copies share.
    #[serde(with = "swarmtrack_model::snapshot::shared")]
    entries: Vec<(Arc<FlockSpec>, Option<Arc<Route>>)>,
    /// For drones that take off to fly a pattern, where they join it.
    own_patterns: BTreeMap<DroneId, PatternPlace>,
    queues: StepQueues,
    /// What `resume` takes up.
    interrupted: BTreeMap<DroneId, Arc<[Step]>>,
    maneuvers: Maneuvers,
    pub spots: Spots,
    /// The drones that are parked somewhere else than at home.
    away: BTreeSet<DroneId>,
    charges: BTreeMap<DroneId, Charge>,
    lost_links: BTreeMap<DroneId, LostLink>,
    emergencies: BTreeMap<DroneId, Emergency>,
    /// Measures trips. It is not navigation's, whose paths would then depend on points never flown to.
    planner: Planner,
    /// The state of the zones that the maneuvers were last checked against.
    newest: ObstacleId,
    pub warnings: Warnings,
}

impl Sorties {
    pub fn new(params: &Params) -> Self {
        Self {
            uses_ground: false,
            entries: Vec::new(),
            own_patterns: BTreeMap::new(),
            queues: StepQueues::default(),
            interrupted: BTreeMap::new(),
            maneuvers: Maneuvers::default(),
            spots: Spots::new(params.min_separation_m),
            away: BTreeSet::new(),
            charges: BTreeMap::new(),
            lost_links: BTreeMap::new(),
            emergencies: BTreeMap::new(),
            planner: Planner::default(),
            newest: ObstacleId::default(),
            warnings: Warnings::default(),
        }
    }

    /// Call it for each entry of the roster, in order.
    pub fn declare(&mut self, spec: Arc<FlockSpec>, route: Option<Arc<Route>>) {
        self.entries.push((spec, route));
    }

    /// Gives a new drone its battery, if its flock has one.
    pub fn add_battery(&mut self, drone: DroneId, spec: &FlockSpec) {
        self.charges.extend(spec.battery.map(|battery| (drone, Charge::new(battery))));
    }

    /// Takes in a drone that has appeared on the ground at `tick`. A follower waits for its leader.
    pub fn add_parked(
        &mut self,
        (drone, roster): (DroneId, &Roster),
        pattern: Option<PatternPlace>,
        is_follower: bool,
        tick: u64,
    ) {
        self.uses_ground = true;
        self.own_patterns.extend(pattern.map(|place| (drone, place)));
        match (self.spec(drone, roster).takeoff, self.own_step(drone, roster)) {
            _ if is_follower => {}
            (Some(Takeoff::Auto), step) => {
                self.queues.replace(drone, [step.unwrap_or(Step::Roam)]);
                self.queues.wake_at(drone, tick + 1);
            }
            (_, step) => self.interrupted.extend(step.map(|step| (drone, [step].into()))),
        }
    }

    /// Has a new drone do what one of its flock will do after its present route.
    pub fn copy_steps(&mut self, from: DroneId, to: DroneId, tick: u64) {
        if self.queues.copy(from, to) {
            self.queues.wake_at(to, tick + 1);
        }
    }

    pub fn spec(&self, drone: DroneId, roster: &Roster) -> &Arc<FlockSpec> {
        &self.entries[roster.entry_index(drone.flock)].0
    }

    /// What its flock was declared to fly, from the beginning.
    fn own_step(&self, drone: DroneId, roster: &Roster) -> Option<Step> {
        let (spec, route) = &self.entries[roster.entry_index(drone.flock)];
        let pattern = || Some(Step::Pattern(self.own_patterns.get(&drone)?.clone().into()));
        (route.clone().map(|route| Step::Route { route, next: 0 }))
            .or(spec.trips.as_ref().map(|_| Step::Trip { number: 0 }))
            .or_else(pattern)
    }

    /// Drops all that is known of a drone that has despawned.
    fn forget(&mut self, drone: DroneId) {
        self.queues.replace(drone, []);
        self.own_patterns.remove(&drone);
        self.interrupted.remove(&drone);
        self.maneuvers.remove(drone);
        self.spots.release(drone, SpotKind::Pad);
        self.spots.release(drone, SpotKind::Landing);
        self.away.remove(&drone);
        self.charges.remove(&drone);
        self.lost_links.remove(&drone);
        self.emergencies.remove(&drone);
    }
}
