//! Why writing stopped.

use std::io;
use std::ops::RangeInclusive;

/// After any of these the output is incomplete, and a file's writer is of no further use.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The writer's own error, untouched: a closed pipe or a full disk.
    #[error("cannot write the output: {0}")]
    Write(io::Error),
    /// The temporary file of a long window failed.
    #[error(
        "cannot keep tracks in a temporary file: {0}; set TMPDIR to a folder with room, \
         or ask for ndjson with a short window_s"
    )]
    Spill(io::Error),
    /// A drone's state cannot be written as numbers.
    #[error("the state of {drone} at {t_s} s is not finite, or is far beyond the Earth")]
    NotFinite {
        /// Its name.
        drone: String,
        /// Since the mission's start.
        t_s: f64,
    },
    /// A sample's time has no RFC 3339 form.
    #[error("the time {t_s} s after start_time is outside the years 0 to 9999; change start_time")]
    Time {
        /// Since the mission's start.
        t_s: f64,
    },
    /// The run was started without the details that a field needs.
    #[error("the field {0} was not recorded in this run")]
    Unrecorded(&'static str),
    /// One window holds more samples than can be counted.
    #[error("a window has over 4 billion samples; ask for ndjson with a shorter window_s")]
    WindowTooLong,
    /// A position has no coordinates in the system that was asked for.
    #[error("crs: {0}")]
    Crs(#[from] swarmtrack_geodesy::epsg::Error),
    /// One report does not fit in a socket's message.
    #[error("one drone takes a message of {needed} bytes: raise max_bytes from {max_bytes}")]
    MessageTooLarge {
        /// The size that the message would have.
        needed: usize,
        /// The size that was asked for.
        max_bytes: usize,
    },
    /// A Parquet file has reached one of its format's limits, such as 32,767 row groups.
    #[error("cannot write Parquet: {0}; split the mission into sectors, and write each to a file")]
    Parquet(#[from] parquet::errors::ParquetError),
    /// An option is out of range.
    #[error("{name} is {value}, but must be from {} to {}", allowed.start(), allowed.end())]
    Option {
        /// Which one.
        name: &'static str,
        /// What it was.
        value: f64,
        /// What it may be.
        allowed: RangeInclusive<f64>,
    },
}
