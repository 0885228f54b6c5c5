//! Internal to swarmtrack, and free to change: text to a resolved mission, and that to a plan.
//!
//! ```
//! use std::time::SystemTime;
//! use swarmtrack_mission::{Defaults, Plan};
//!
//! let tree = swarmtrack_input::parse(b"origin: {lat: 1.3521, lon: 103.8198}", None)?;
//! let plan = Plan::new(&tree, Defaults::finite(SystemTime::now()))?;
//! assert_eq!(plan.cost.positions, Some(25 * 121));
//! # Ok::<(), swarmtrack_mission::Error>(())
//! ```
//!
//! A mission is read in two passes. The first reads every field, and leaves Places and Areas as
//! drafts. The default floor and ceiling are then chosen to hold the heights that those state, and
//! the second pass resolves the drafts to local meters. A live command takes the same two steps in
//! a [`CommandLog`], whose airspace is fixed.
//!
//! Each field is declared once, with the macros of the `fields` module.

mod airspace;
mod command;
mod cost;
mod crowding;
mod extent;
mod fields;
mod fixed_wing;
mod flight;
mod flock;
mod forms;
mod geometry;
mod json;
pub mod limits;
mod mission;
mod origin;
mod overrides;
mod plan;
mod planning_cost;
mod proximity;
mod sector;
mod select;
mod start_time;
mod symbols;
mod thing;
mod wind;

pub use airspace::Airspace;
pub use command::{Command, CommandLog, LiveCommand, Scheduled, Verb};
pub use cost::{Cost, Growth, Observers, added_things};
pub use flock::Flock;
pub use geometry::{Area, Coordinates, Place, check_route, feature_names, standalone_area};
pub use json::to_json;
pub use mission::Mission;
pub use origin::Origin;
pub use overrides::{OVERRIDES, is_override, overlay};
pub use plan::{Defaults, Plan};
pub use proximity::ProximityRule;
pub use sector::SectorOutline;
pub use swarmtrack_input::{Error, Problem};
pub use thing::{Effector, Fault, ModifierPad, Tether, Thing, Zone, ZoneChange};
