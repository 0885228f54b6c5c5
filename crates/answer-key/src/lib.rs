//! Internal to swarmtrack, and free to change: the answer key, solved on the exact paths.
//!
//! Within a tick every drone flies a parabola, so the times at which it meets a wall, a circle or
//! another drone's volume are the roots of polynomials. Those times cut the tick into spans that
//! are wholly inside or wholly outside. This crate knows paths and shapes only, not how drones steer.
//!
//! An [`EventDetector`] finds [`Event`]s, which name drones by id. An [`EventRecord`] is an event as
//! it is written, and can be read back.

#[macro_use]
extern crate serde;

mod conformance;
mod detector;
mod encounters;
mod event;
mod geofence;
mod kind;
mod pairs;
mod parabola;
mod record;
mod roots;
mod schema;
mod visits;
mod volume4d;

pub use detector::{EventDetector, NearPairs, Tick};
pub use encounters::depth_m as encounter_depth_m;
pub use event::Event;
pub use geofence::Geofence;
pub use kind::{Cause, EventKind, KINDS};
pub use pairs::MAX_PAIRS;
pub use record::{ClockMark, EventRecord, OpenEncounter, to_thousandths};
pub use volume4d::Volume4D;
