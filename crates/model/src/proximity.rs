//! When two drones count as too close in the answer key.

use crate::Selection;

/// A volume around each drone that others should stay out of. It has no effect on the flight.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProximityRule {
    /// Its events carry this.
    pub name: String,
    /// Its shape.
    pub volume: Volume,
    /// Only pairs with a drone from each, if not all pairs.
    pub between: Option<[Selection; 2]>,
}

/// The shape of a proximity rule.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Volume {
    /// Closer than this.
    Sphere {
        /// In 3D.
        distance_m: f64,
    },
    /// Closer than both of these at once.
    Cylinder {
        /// Over the ground.
        horizontal_m: f64,
        /// Up or down.
        vertical_m: f64,
    },
}
