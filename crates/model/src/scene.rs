//! What is in force at one instant, for a client that draws it.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use crate::{Appearance, AtEnd, DroneId, FlightMode, FlockId, Pattern, Rules, Thing, Wind};

/// The state of a flight, apart from its drones' positions.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scene {
    /// Zones, effectors, pads and unbroken tethers.
    pub things: Vec<Thing>,
    /// The wind.
    pub wind: Wind,
    /// One for each roster entry with drones in the air.
    pub flocks: Vec<FlockState>,
    /// The routes that are being flown, each once.
    pub routes: Vec<RouteState>,
}

/// A roster entry as it flies now. Where its drones differ, these are the first one's values.
#[derive(Clone, Debug, PartialEq)]
pub struct FlockState {
    /// Its position in the roster.
    pub entry: usize,
    /// In the air, over all its copies.
    pub drone_count: usize,
    /// Cruise speed.
    pub speed_mps: f64,
    /// Its rules.
    pub rules: Rules,
    /// Its shape, color and flockability.
    pub appearance: Appearance,
}

/// A route or a pattern that some drones fly.
#[derive(Clone, Debug, PartialEq)]
pub struct RouteState {
    /// The flock of the first drones on it.
    pub flock: FlockId,
    /// Empty for a pattern.
    pub waypoints: Arc<[DVec3]>,
    /// The figure, for a pattern.
    pub pattern: Option<Pattern>,
    /// What follows the last waypoint.
    pub at_end: AtEnd,
}

/// What a drone knows of itself between two ticks. No fault alters it.
#[derive(Clone, Debug)]
pub struct DroneStatus {
    /// Whose it is.
    pub drone: DroneId,
    /// East, north and up from the origin.
    pub position: DVec3,
    /// In the last tick.
    pub accel: Vec3,
    /// On its ground.
    pub home: DVec3,
    /// What it is doing.
    pub mode: FlightMode,
    /// Cruise speed.
    pub speed_mps: f64,
    /// Its charge.
    pub battery_pct: f32,
    /// False if it would have to land again at once.
    pub has_charge_to_take_off: bool,
    /// False after `fail` has cut its link, and in a blackout.
    pub has_link: bool,
    /// Whether it is falling, has fallen or is flying away.
    pub has_failed: bool,
    /// Whether `resume` has something to take up.
    pub can_resume: bool,
    /// The waypoints of the route that it flies, or will go on with after a stop. A `goto` is none.
    pub route: Option<Arc<[DVec3]>>,
}

impl DroneStatus {
    /// Whether both have a route, and one command or flock gave it to them.
    pub fn has_route_of(&self, other: &Self) -> bool {
        self.route
            .as_ref()
            .zip(other.route.as_ref())
            .is_some_and(|(one, other)| Arc::ptr_eq(one, other))
    }
}

/// Drones that are flying together.
#[derive(Clone, Debug, PartialEq)]
pub struct Group {
    /// From 1.
    pub id: u64,
    /// Their mean position.
    pub center: DVec3,
    /// In rising order.
    pub drones: Vec<DroneId>,
}
