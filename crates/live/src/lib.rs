//! Internal to swarmtrack, and free to change: runs against the clock, and their frames.
//!
//! ```text
//! Run → pilot → Shot → ring → Cursor (each reader) → Channel (each view) → messages
//! ```
//!
//! The pilot is a simulation's one thread. It never waits for a reader: it publishes into a bounded
//! ring, and each reader follows with a [`Cursor`]. Nothing here knows HTTP or sockets.

mod channel;
mod cursor;
mod events;
mod feeds;
pub mod meters;
mod orders;
mod pace;
pub mod parameters;
mod pilot;
mod registry;
mod ring;
mod scene;
mod simulation;
mod stamps;
mod view;
mod wire;

pub use channel::{Channel, Parcel};
pub use cursor::{Cursor, Gone, Step, Wanted};
pub use events::{EventCursor, Events, EventsGone, KEPT_EVENTS};
pub use feeds::NamedFeeds;
pub use orders::{Ack, Order, Refused};
pub use pace::{Pace, PaceChange};
pub use parameters::Subscription;
pub use registry::{Bounds, LaunchError, Simulations};
pub use ring::Shot;
pub use scene::{GroupsCopy, GroupsJson, SceneCopy, SceneJson};
pub use simulation::{End, Simulation, State, Status, Unanswered};
pub use view::{Bbox, Clock, Encoding, View};
pub use wire::{EncodeError, Encoded, Names};
