//! What the saved state holds of flight plans. The module `flight_plans` files and closes them.

use std::collections::BTreeMap;
use std::sync::Arc;

use swarmtrack_airspace::{ObstacleId, Planner};
use swarmtrack_model::{DroneId, PlanVolume};

/// What ends a plan.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Ending {
    Arrival,
    /// The last of so many landings.
    Landings(u32),
    /// The next plan, once the drone has moved on by so many waypoints.
    Waypoints(usize),
    /// The next plan, after one lap of a pattern.
    Lap,
}

/// One drone's part in a plan.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct OpenPlan {
    #[serde(with = "swarmtrack_model::snapshot::shared")]
    pub volumes: Arc<[PlanVolume]>,
    /// What is left of it.
    pub ending: Ending,
    /// Its plan then stands as it is, until it lands or is sent on a route again.
    pub is_diverted: bool,
    /// The state of the zones that it was filed for.
    pub zones: ObstacleId,
    /// How far from their center its drones are expected to be.
    pub radius_m: f64,
    /// The waypoint that the drone made for a second ago.
    pub waypoint: usize,
    /// How far along its pattern the drone will be after one lap.
    pub lap_end_m: f64,
    /// The length of the last path that was compared with it, which tells a new path from that one.
    pub checked_path_m: f64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct FlightPlans {
    pub open: BTreeMap<DroneId, OpenPlan>,
    pub planner: Planner,
}
