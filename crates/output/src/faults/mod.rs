//! Internal to swarmtrack, and free to change: true samples in, reports out.
//!
//! This is the one place where faults are applied. Every throw of the dice is keyed by the seed,
//! the fault's name, the drone's name and the sample's number, so no fault depends on another, on
//! other drones, or on who reads the result.

mod active;
mod injector;
mod queue;
mod report;

pub use injector::FaultInjector;
pub use queue::MAX_WAITING;
