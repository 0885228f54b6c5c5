//! The outer bounds of any mission. They keep arithmetic exact; a server sets tighter ones on cost.

use std::ops::RangeInclusive;

/// The most drones in a sector.
pub const MAX_DRONES: u32 = 20_000_000;

/// The most drones in a mission of so many sectors. It keeps every count of flocks within 32 bits.
pub fn most_drones(sectors: u32) -> u64 {
    (u64::from(MAX_DRONES) * u64::from(sectors)).min(2_000_000_000)
}

/// The most entries in `flocks`. Each is held in full, unlike its copies.
pub const MAX_FLOCK_ENTRIES: usize = 100_000;

/// The most copies in a mission whose sizes the seed draws. Each is drawn to count the drones.
pub const MAX_DRAWN_COPIES: u64 = 20_000_000;

/// The most commands in a mission, those of a live flight included.
pub const MAX_COMMANDS: usize = 100_000;

/// The most entries in each list of things: zones, effectors, modifier pads and tethers.
pub const MAX_THINGS: usize = 100_000;

/// The most vertices in one Area.
pub const MAX_VERTICES: usize = 5_000_000;

/// The farthest that anything may be from the origin.
pub const REACH_M: f64 = 500_000.0;

/// The longest mission that has an end: about thirty years.
pub const MAX_DURATION_S: f64 = 1e9;

/// Any time in a mission.
pub const TIMES_S: RangeInclusive<f64> = 0.0..=MAX_DURATION_S;

/// The fastest that a drone may be.
pub const MAX_SPEED_MPS: f64 = 350.0;

/// Any height: the origin's, or one above the origin.
pub const HEIGHTS_M: RangeInclusive<f64> = -12_000.0..=100_000.0;

/// Faults in a mission's list, and in force at once. Each is applied to every report.
pub const MAX_FAULTS: usize = 1000;

/// The most proximity rules. Each needs its own neighbor search in every tick of an answer key.
pub const MAX_PROXIMITY_RULES: usize = 20;

pub(crate) const SPEEDS_MPS: RangeInclusive<f64> = 0.0..=MAX_SPEED_MPS;
/// A leg at no speed at all would never end.
pub(crate) const LEG_SPEEDS_MPS: RangeInclusive<f64> = 0.1..=MAX_SPEED_MPS;
pub(crate) const CHARGES_PCT: RangeInclusive<f64> = 0.0..=100.0;
pub(crate) const TURN_RATES_DEG_PER_S: RangeInclusive<f64> = 0.01..=90.0;
pub(crate) const LATITUDES_DEG: RangeInclusive<f64> = -90.0..=90.0;
pub(crate) const LONGITUDES_DEG: RangeInclusive<f64> = -180.0..=180.0;
/// East or north of the origin.
pub(crate) const OFFSETS_M: RangeInclusive<f64> = -REACH_M..=REACH_M;
/// The radius or the side of an Area or a pattern.
pub(crate) const SIZES_M: RangeInclusive<f64> = 0.1..=REACH_M;
/// The radius of a circle in GeoJSON, whose center may be out of reach.
pub(crate) const CIRCLE_RADII_M: RangeInclusive<f64> = 0.1..=2.0 * REACH_M;
