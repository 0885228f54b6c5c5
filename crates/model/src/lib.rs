//! Internal to swarmtrack, and free to change: the plain data that its crates pass to each other.
//!
//! Positions are (east, north, up) in meters from the origin. Nothing here knows latitude, a clock
//! or a file format, so the mission reader, the engine and the writers need not know each other.

mod flock;
mod region;
mod room;
mod roster;
mod sample;
mod scenario;

pub use flock::{Airframe, AtEnd, FlockSpec, Rules, Start};
pub use region::Region;
pub use room::{Footprint, start_gap_m};
pub use roster::{DroneId, FlockId, Roster, RosterEntry};
pub use sample::Sample;
pub use scenario::{Airspace, Scenario};
