//! Internal to swarmtrack, and free to change: no-fly zones, the boundary and the route planner.
//!
//! This is geometry in local meters, and knows no drones. Start at [`Obstacles`].
//!
//! A margin grows an obstacle by that much sideways, up and down. So the clearance of a point is the
//! greater of its horizontal and its vertical distance.
//!
//! Every answer is the same to the bit on every processor: anything beyond `+ - * /` and square
//! roots comes from `libm`, and no hash map is iterated.

#[macro_use]
extern crate serde;

mod corridor;
mod exits;
mod limits;
mod obstacle;
mod obstacles;
mod outline;
mod plan;
mod scan;
mod wall;

pub use limits::Limits;
pub use obstacle::{Obstacle, ObstacleId};
pub use obstacles::{ObstacleFilter, Obstacles, View, ZoneChange};
pub use plan::{Blocked, Clearance, Path, PathRequirements, Planner, ReachedPlaces};
pub use scan::{Disk, ScanHit};
pub use wall::Wall;
