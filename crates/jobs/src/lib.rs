//! Internal to swarmtrack, and free to change: missions that are flown sector by sector, and kept.
//!
//! A job is a record in the ledger, an order in the store, and a ticket in the queue for each of its
//! sectors. Records change only by compare-and-swap, and no process holds anything that another needs.
//! The ledger and the queue are NATS JetStream, or else this process's memory; all above them is the same.
//!
//! Two rules keep a job from being lost or served in part. A result counts only once its sector's
//! record names it. A ticket is acknowledged only once the job's record no longer needs it.

mod address;
mod backend;
mod broker;
mod desk;
mod error;
mod flight;
mod ledger;
mod order;
mod record;
mod results;
mod status;
mod store;
mod upkeep;
mod upload;
mod worker;

pub use address::{NatsAddress, StoreAddress};
pub use backend::{Backend, Terms};
pub use desk::{Bounds, Jobs};
pub use error::Error;
pub use order::{Choices, FORMATS, Order};
pub use record::State;
pub use results::{Download, Part};
pub use status::Status;
pub use worker::work;
