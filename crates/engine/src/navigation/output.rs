//! What navigation leaves for the rest of one tick.

use std::sync::Arc;

use glam::DVec3;
use swarmtrack_model::{AtEnd, DroneId};
use swarmtrack_spatial::LANES;

use super::route::Route;
use super::setpoint::Setpoint;

/// In [`NavOutput::files`], a drone that ignores other drones.
pub(crate) const IGNORES_DRONES: u32 = u32::MAX;

#[derive(Clone, Debug, Default)]
pub(crate) struct NavOutput {
    /// By group number.
    pub setpoints: Vec<Setpoint>,
    /// Empty unless somebody flies a pattern. Else, for each lane of each batch, a number that the
    /// drones in one file share, or 0 for a drone that is in none, or [`IGNORES_DRONES`].
    pub files: Vec<[u32; LANES]>,
    pub stops: Vec<Stop>,
}

/// Drones that have come as far as navigation takes them. They keep their mode until the tick's end,
/// when [`crate::sorties`] gives them their next step.
#[derive(Clone, Debug)]
pub(crate) enum Stop {
    /// They are at a waypoint where they wait or land.
    Waypoint { drones: Vec<DroneId>, route: Arc<Route>, waypoint: usize, place: DVec3 },
    /// They are at the end of a route or a pattern, and are to land or return.
    End { drones: Vec<DroneId>, at_end: AtEnd, place: DVec3 },
    /// They are near where they will land or join their pattern.
    Transit(Vec<DroneId>),
}
