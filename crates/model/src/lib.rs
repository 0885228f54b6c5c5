//! Internal to swarmtrack, and free to change: the plain data that its crates pass to each other.
//!
//! Positions are (east, north, up) in meters from the origin. Nothing here knows latitude, a clock
//! or a file format, so the mission reader, the engine and the writers need not know each other.

#[macro_use]
extern crate serde;

mod command;
mod event;
mod fault;
mod field;
mod flight_plan;
mod flock;
mod flock_rows;
pub mod mav_cmd;
mod members;
mod pattern;
mod proximity;
mod region;
mod report;
mod rng;
mod room;
mod roster;
mod sample;
mod scenario;
mod scene;
mod sector;
pub mod snapshot;
mod sortie;
mod thing;

pub use command::{Action, Changes, Command, Refusal, RuleChanges, Selection};
pub use event::{FlightEvent, FlightEventKind, StallCause};
pub use fault::{Backlog, Fault, FaultEffect, FaultEvent, FaultKind};
pub use field::{Field, FieldSource, FieldValue, Property};
pub use flight_plan::{PlanMargins, PlanVolume};
pub use flock::{Airframe, AtEnd, Draws, FlockSpec, FlocksWith, Ignores, Rules, Start, Wing};
pub use flock_rows::FlockExtent;
pub use members::{FindGroup, Members};
pub use pattern::Pattern;
pub use proximity::{ProximityRule, Volume};
pub use region::Region;
pub use report::{Missing, Provenance, Report};
pub use rng::Rng;
pub use room::{Footprint, start_gap_m};
pub use roster::{DroneId, FlockId, Roster, RosterEntry, split_number};
pub use sample::{Appearance, Appearances, DetailRow, Details, Motion, Sample};
pub use scenario::{Airspace, IndexKind, Scenario, Wind};
pub use scene::{DroneStatus, FlockState, Group, RouteState, Scene};
pub use sector::Sector;
pub use sortie::{
    Battery, Destinations, Failsafe, FailsafeAction, FailsafeCause, Failure, FlightMode, Takeoff,
    TripSize, Trips, WaypointOptions, pad_gap_m,
};
pub use thing::{AppearanceChanges, Effect, Effector, ModifierPad, Tether, Thing, Zone, ZoneKind};
