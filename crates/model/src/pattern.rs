//! Scripted flight.

use glam::DVec3;

/// A figure that drones fly in file, without flocking or wander.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Pattern {
    /// From the flock's start through these points, of which a line has one. It obeys `at_end`.
    Path(Vec<DVec3>),
    /// Clockwise, for good.
    Circle {
        /// Its height is the pattern's.
        center: DVec3,
        /// Above zero.
        radius_m: f64,
    },
    /// Clockwise, for good.
    Box {
        /// Its height is the pattern's.
        center: DVec3,
        /// From west to east.
        width_m: f64,
        /// From south to north.
        length_m: f64,
    },
}
