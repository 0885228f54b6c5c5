//! Internal to swarmtrack, and free to change: text to a resolved mission, and that to a plan.
//!
//! ```
//! use std::time::SystemTime;
//! use swarmtrack_mission::{Defaults, Plan, input};
//!
//! let tree = input::parse(b"origin: {lat: 1.3521, lon: 103.8198}", None)?;
//! let plan = Plan::new(&tree, Defaults::finite(SystemTime::now()))?;
//! assert_eq!(plan.cost.positions, Some(25 * 121));
//! # Ok::<(), swarmtrack_mission::Error>(())
//! ```
//!
//! A mission is read in two passes. The first reads each field into a draft. Then the airspace's
//! band is settled around the heights that the drafts state, and the second pass puts their Places
//! in it. A live command takes the same two steps in a [`Logbook`], whose airspace is fixed.

mod airspace;
mod command;
mod cost;
mod crowding;
mod extent;
mod flight;
mod flock;
mod forms;
mod ground;
mod ledger;
pub mod limits;
mod mission;
mod origin;
mod overrides;
mod plan;
mod proximity;
mod sector;
mod select;
mod start_time;
mod thing;

mod wind;
mod wings;

pub use airspace::Airspace;
pub use command::{Command, LiveCommand, Logbook, Scheduled, Verb};
pub use cost::{Cost, Onlookers, added_things};
pub use flock::{
    Airframe, AirframeKind, AtEnd, Flock, Ignored, Pattern, RuleChanges, Rules, Start,
};
pub use ground::{Area, Place, Spot, feature_name};
pub use input::{Error, Problem};
pub use mission::{Index, Mission};
pub use origin::{AltRef, Origin, Projection};
pub use overrides::{OVERRIDES, is_override, overlay};
pub use plan::{Defaults, Plan};
pub use proximity::ProximityRule;
pub use sector::SectorOutline;
pub use select::Select;
pub use swarmtrack_input as input; // SHIM
pub use thing::{
    Effector, EffectorKind, Fault, FaultKind, LookChanges, ModifierPad, Tether, Zone, ZoneKind,
};
pub use wind::Wind;
