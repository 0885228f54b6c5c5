//! Internal to swarmtrack, and free to change: pushes reports to a platform.
//!
//! ```text
//! a paced run → Feed::offer → queue → sender → encoder → link
//! ```
//!
//! Offering never waits, so a slow platform never holds up a flight. Every report that is offered
//! ends up counted as sent or as dropped.
//!
//! Two kinds of feed have a loop of their own in place of the sender, since they never retry: one
//! that waits for readers (`listener`), and one whose drones are MAVLink vehicles (`vehicle_link`).

mod address;
mod feed;
mod headers;
mod link;
mod listener;
mod payload;
mod placeholders;
mod queue;
mod secrets;
mod sender;
mod settings;
mod status;
mod template;
mod topic;
mod vehicle_link;

pub use feed::{Feed, GiveUp, Notice};
pub use queue::SharedFrame;
pub use settings::{KEYS, Settings};
pub use status::{Status, register_meters};
pub use vehicle_link::VehicleLink;
