//! Internal to swarmtrack, and free to change: the one path from a plan to bytes.
//!
//! The command line, the server and the library differ only in where their input comes from and
//! where the bytes go. Whatever two of them need belongs here.

mod answer_key;
mod commands;
mod load;
mod options;
mod report;
mod request;
mod run;
mod schedule;
mod sectors;
mod witness;
mod write;

pub use answer_key::{KeySummary, KeyWriter, Kinds};
pub use commands::Applied;
pub use options::{OPTIONS, check_reach, read_fields, read_options, read_point_options};
pub use report::{Report, mission_json};
pub use request::{Pairs, both, read_plan, read_query};
pub use run::{Progress, Run};
pub use sectors::{SectorChoice, refuse_sectors};
pub use swarmtrack_answer_key::KINDS;
pub use witness::{Step, Taken};
pub use write::WriteError;
