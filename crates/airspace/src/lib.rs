//! Internal to swarmtrack, and free to change: no-fly zones, the boundary and the route planner.
//!
//! This is geometry in local meters, and knows no drones. Start at [`Obstacles`].
//!
//! A margin grows an obstacle by that much sideways, up and down. So the clearance of a point is the
//! greater of its horizontal and its vertical distance.
//!
//! Every answer is the same to the bit on every processor: anything beyond `+ - * /` and square
//! roots comes from `libm`, and no hash map is iterated.

mod obstacle;
mod obstacles;
mod outline;
mod plan;
mod room;
mod survey;
mod wall;

pub use obstacle::{Obstacle, ObstacleId};
pub use obstacles::{Heed, Obstacles, View};
pub use plan::{Berth, Blocked, Needs, Planner, Way};
pub use room::Limits;
pub use survey::{Disk, Sighting};
pub use wall::Wall;
