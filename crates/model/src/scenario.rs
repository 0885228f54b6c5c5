//! Everything that decides the motion. The duration and the sample rate are absent on purpose.

use crate::FlockSpec;

/// What the engine flies.
#[derive(Clone, Debug, PartialEq)]
pub struct Scenario {
    /// The only source of randomness.
    pub seed: u64,
    /// Ticks per second. It is whole, so that every whole second falls on a tick.
    pub tick_hz: u32,
    /// The guaranteed distance between drones. 0 turns off the guard and the look-ahead between them.
    pub min_separation_m: f64,
    /// Where drones may be.
    pub airspace: Airspace,
    /// The mission's list of flocks, in its order.
    pub flocks: Vec<FlockSpec>,
}

/// An upright cylinder around the origin.
#[derive(Clone, Debug, PartialEq)]
pub struct Airspace {
    /// The least height above the origin.
    pub floor_m: f64,
    /// The greatest height above the origin.
    pub ceiling_m: f64,
    /// The greatest horizontal distance from the origin.
    pub radius_m: f64,
}

impl Airspace {
    /// The least room between floor and ceiling: the guard keeps a margin from both.
    pub const MIN_BAND_M: f64 = 2.0;

    /// The height halfway between floor and ceiling.
    pub fn middle_m(&self) -> f64 {
        (self.floor_m + self.ceiling_m) / 2.0
    }

    /// The distance from floor to ceiling.
    pub fn band_m(&self) -> f64 {
        self.ceiling_m - self.floor_m
    }
}
