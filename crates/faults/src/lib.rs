//! SHIM: faults are now `swarmtrack_output::faults`.

pub use swarmtrack_output::faults::{FaultInjector as Link, MAX_WAITING};
