//! Internal to swarmtrack, and free to change: the stepping core, and the one path from a plan to bytes.
//!
//! A [`Run`] flies a plan one tick at a time. It never sleeps and knows no HTTP,
//! so the library, the command line, feeds and the server all share it. They differ only in where
//! their input comes from, who sets the pace and where the bytes go.

#[macro_use]
extern crate serde;

mod answer_key;
mod check;
mod clearance;
mod commands;
mod cost;
mod crossings;
mod delivery;
mod effects;
mod faults;
mod options;
mod pool;
mod recorder;
mod request;
mod run;
mod schedule;
mod sectors;
mod selection;
mod size;
mod snapshot;
mod write;

pub use answer_key::{AnswerKey, GENERATOR, KeySummary, KeyWriter, Kinds};
pub use check::{CheckReport, Forecast, mission_json, size_warning, thinning_notice};
pub use commands::Applied;
pub use crossings::coordinates;
pub use delivery::Delivery;
pub use options::{
    OPTIONS, check_options, read_fields, read_flocks, read_options, read_point_options,
};
pub use request::{Pairs, both, read_mission_bytes, read_plan, read_query};
pub use run::{Progress, ReportedSample, Run, TickOutput};
pub use sectors::{SectorChoice, read_sector, refuse_sectors};
pub use selection::{temp_bytes, unknown_flocks, whole_roster};
pub use snapshot::SnapshotError;
pub use swarmtrack_answer_key::{ClockMark, Event, EventKind, EventRecord, KINDS};
pub use write::WriteError;
