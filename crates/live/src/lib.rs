//! Internal to swarmtrack, and free to change: runs against the clock, and their frames.
//!
//! ```text
//! Run → Pacer → ring of frames → Cursor (one per reader) → Channel (one per view) → messages
//! ```
//!
//! Each simulation has one thread, which never waits for a reader: it publishes frames into a
//! bounded ring, and each reader follows with a [`Cursor`]. Nothing here knows HTTP or sockets.
//!
//! With a state folder, that thread also keeps a journal, from which a later server brings the
//! simulation back.

mod channel;
mod commands;
mod cursor;
mod due_times;
mod events;
mod feeds;
mod flocks;
mod history;
mod pacer;
pub mod parameters;
mod registry;
mod ring;
mod scene;
mod simulation;
mod stored;
pub mod telemetry;
mod thread;
mod view;
mod view_change;
mod wire;

pub use channel::{Channel, SharedEncoded};
pub use commands::{Ack, CommandError, CommandRequest, message_id};
pub use cursor::{Cursor, CursorItem, FrameExpired, FrameSelection};
pub use events::{EventCursor, Events, EventsExpired, KEPT_EVENTS};
pub use history::History;
pub use pacer::{Action, Pace, PaceChange, Pacer, Tick};
pub use parameters::Subscription;
pub use registry::{
    MissionFile, RestoringStatus, Simulations, StartError, StartOptions, Starter, plan,
};
pub use ring::PublishedFrame;
pub use scene::{GroupsJson, GroupsSnapshot, SceneJson, SceneSnapshot};
pub use simulation::{EndReason, RequestError, Simulation, SimulationState, SimulationStatus};
pub use stored::mission_checksum;
pub use thread::StepError;
pub use view::{Bbox, Clock, Encoding, View};
pub use view_change::{ViewAck, ViewChange};
pub use wire::{EncodeError, Encoded, Names};
