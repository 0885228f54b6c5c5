//! Internal to swarmtrack, and free to change: drones as MAVLink 2 vehicles.
//!
//! ```text
//! a datagram → Vehicles::receive → an Order → the run applies it → Vehicles::answer → an ACK
//! the run's drones → Vehicles::observe, and its reports → Vehicles::report → telemetry
//! ```
//!
//! Nothing here has a socket or reads a clock: the caller passes the time in and takes the datagrams
//! out. Vehicles send telemetry and answers, and never a command.

#![allow(deprecated, reason = "clients still send the messages that the standard has replaced")]

mod actions;
mod autopilot;
mod commands;
mod mission;
mod numbering;
mod outbox;
mod parameters;
mod places;
mod report;
mod request;
mod telemetry;
mod vehicle;
mod vehicles;
mod with_command;

pub use autopilot::Autopilot;
pub use outbox::Datagram;
pub use vehicles::{Options, Order, Vehicles};
