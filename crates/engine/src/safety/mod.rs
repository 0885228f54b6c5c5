//! Exact tests of where a drone would go if it had to stop: against other drones, the limits of the
//! airspace and obstacles. The guard and the placement of new drones both rest on them.

mod fallback;
mod limits;
mod obstacles;
mod separation;
mod trajectory;

pub(crate) use self::fallback::Fallback;
pub(crate) use self::limits::stays_inside;
pub(crate) use self::obstacles::{in_the_way, is_caught, stays_clear};
pub(crate) use self::separation::{fallbacks_are_clear, stay_apart};
pub(crate) use self::trajectory::{Trajectory, braking_slack_m, circle_slack_m};
