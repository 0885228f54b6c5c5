//! Internal to swarmtrack, and free to change: missions that workers fly sector by sector, with
//! results that are stored for later.
//!
//! A job is a record in the broker, a spec in the object store, and one task in the broker's queue
//! for each of its sectors. The broker is NATS JetStream, or else this process's memory, which
//! a state folder makes last; the code above it is the same for both.
//! Records change only by compare-and-swap, so any server or worker
//! may die at any time.
//!
//! Two rules keep a job from being lost or served in part. A result counts only once its sector's
//! record names it. A task is acknowledged only once the job's record no longer needs it.

mod backend;
mod broker;
mod error;
mod reconcile;
mod records;
mod restart;
mod results;
mod service;
mod spec;
mod status;
mod store;
mod stored;
mod worker;

pub use error::{ConnectError, Error};
pub use results::{Artifact, Download};
pub use service::Jobs;
pub use spec::{FORMATS, JobOptions, JobSpec, admit};
pub use status::JobStatus;
pub use stored::JobState;
pub use worker::Worker;

use crate::backend::Backend;
