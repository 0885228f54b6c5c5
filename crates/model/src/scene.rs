//! What is in force at one instant, for a client that draws it.

use std::sync::Arc;

use glam::DVec3;

use crate::{Appearance, AtEnd, DroneId, FlockId, Pattern, Rules, Thing, Wind};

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
