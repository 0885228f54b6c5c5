//! Applies a mission's faults: true samples in, faulty reports out.
//!
//! Every random draw is keyed by the seed, the fault's name, the drone's name and the sample's
//! number. So no fault depends on another fault, on other drones, or on who reads the result.

mod active;
mod injector;
mod queue;

pub use injector::FaultInjector;
pub use queue::MAX_WAITING;
