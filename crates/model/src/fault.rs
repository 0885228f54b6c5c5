//! What can go wrong between a drone and the platform.

use std::sync::Arc;

use crate::{DroneId, Property, Region, Selection};

/// One way in which reports are spoiled. It never changes a track.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fault {
    /// Its random stream is seeded by this name and by the drone's.
    pub name: String,
    /// What it does.
    pub kind: FaultKind,
    /// Whose reports it acts on.
    pub select: Selection,
    /// It acts on the samples from this time on.
    pub from_s: f64,
    /// And before this time.
    pub until_s: Option<f64>,
}

/// What a fault does to a report.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum FaultKind {
    /// Gaussian position error.
    Noise {
        /// One sigma, east and north each.
        horizontal_m: f64,
        /// One sigma.
        vertical_m: f64,
        /// The time in which the error's correlation falls to 1/e. 0 is white noise.
        correlation_s: f64,
        /// Whether the reports state the accuracy that these sigmas imply.
        reports_accuracy: bool,
    },
    /// Lost, with this probability.
    Drop(f64),
    /// Sent twice, with this probability.
    Duplicate(f64),
    /// Late by a time that is uniform between these.
    Delay {
        /// The least.
        min_s: f64,
        /// The most.
        max_s: f64,
    },
    /// Silence.
    Blackout {
        /// Where, if not everywhere.
        area: Option<Region>,
        /// What becomes of the reports.
        backlog: Backlog,
    },
    /// These seconds are added to the timestamp.
    ClockSkew(f64),
    /// This property is left out, with this probability.
    MissingField(Property, f64),
    /// Latitude and longitude change places, with this probability.
    SwapLatLon(f64),
    /// The height is in feet, with this probability.
    Feet(f64),
}

impl FaultKind {
    /// The word that users write for it.
    pub fn keyword(&self) -> &'static str {
        match self {
            Self::Noise { .. } => "noise",
            Self::Drop(_) => "drop",
            Self::Duplicate(_) => "duplicate",
            Self::Delay { .. } => "delay",
            Self::Blackout { .. } => "blackout",
            Self::ClockSkew(_) => "clock_skew",
            Self::MissingField(..) => "missing_field",
            Self::SwapLatLon(_) => "swap_lat_lon",
            Self::Feet(_) => "feet",
        }
    }
}

/// What a drone does with the reports that it could not send.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Backlog {
    /// They are lost.
    #[default]
    None,
    /// It sends them when it can, in order.
    OldestFirst,
    /// It sends them when it can, in reverse.
    NewestFirst,
}

impl Backlog {
    /// Each value with the word that users write for it.
    pub const KEYWORDS: &[(&str, Self)] = &[
        ("none", Self::None),
        ("oldest_first", Self::OldestFirst),
        ("newest_first", Self::NewestFirst),
    ];
}

/// What one fault did to one report. Noise and clock skew alter every report, so each of those
/// faults has a single event for the whole run.
#[derive(Clone, Debug, PartialEq)]
pub struct FaultEvent {
    /// The fault that did it.
    pub fault: Arc<Fault>,
    /// Whose report it was.
    pub drones: Vec<DroneId>,
    /// The number of the report's sample.
    pub seq: u64,
    /// When that was taken.
    pub t_ms: u64,
    /// What became of it.
    pub effect: FaultEffect,
}

/// What became of a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultEffect {
    /// It never arrives.
    Dropped,
    /// It arrives once more.
    Doubled,
    /// It arrives late.
    Delayed,
    /// It says something untrue, or too little.
    Corrupted,
}
