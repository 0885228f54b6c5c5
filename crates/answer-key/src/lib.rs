//! Internal to swarmtrack, and free to change: the answer key, solved on the exact paths.
//!
//! Within a tick every drone flies a parabola, so the times at which it meets a wall, a circle or
//! another drone's volume are the roots of polynomials. Those times cut the tick into spans that
//! are wholly inside or wholly outside. The key knows paths and shapes only, not how drones steer.

mod encounters;
mod event;
mod fence;
mod json;
mod key;
mod pairs;
mod path;
mod roots;
mod visits;

pub use encounters::Approach;
pub use event::{Cause, Event, Happening, KINDS};
pub use json::EventJson;
pub use key::{Key, Tick};
pub use pairs::MAX_PAIRS;
