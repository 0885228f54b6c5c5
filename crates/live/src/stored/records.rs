//! What is stored about a simulation. Later releases must read all of it, so fields may only be added.
//!
//! Each record is one line of JSON with a checksum, since a changed digit would otherwise give
//! another flight without a word.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use swarmtrack_input::Value;

use crate::Pace;

const FORMAT_VERSION: u32 = 1;

/// The checksum is of the bytes from after this to before the line's last brace.
const BEFORE_RECORD: &str = r#","record":"#;

/// What a simulation was started with.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct MissionRecord {
    pub id: String,
    pub created_unix_us: i64,
    /// If `--mission` started it, the [`mission_checksum`] of that file.
    pub file_checksum: Option<u32>,
    /// Their names only. Their addresses and secrets stay in the config.
    pub feeds: Vec<String>,
    /// Those of the original mission. The resolved one would not raise all of them again.
    pub warnings: Vec<String>,
    /// Resolved, as JSON, so that neither `start_time` nor a later release's defaults change it.
    pub mission: String,
}

/// A live command.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct CommandRecord {
    /// Its position among the live commands, from 0. A gap shows that a line is lost.
    pub n: usize,
    /// The caller's name for it.
    pub id: Option<String>,
    pub at_s: f64,
    /// Those of its ack.
    pub warnings: Vec<String>,
    /// Resolved, as JSON, and without `at_s`.
    pub command: String,
}

/// How far a simulation has come. No reader has seen anything later.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Progress {
    pub run: String,
    /// The build that flies this run.
    pub build: String,
    pub paused: bool,
    pub time_scale: f64,
    /// How many ticks have been computed.
    pub ticks: u64,
    /// The newest frame's number, its time in the mission, and when it was due on the wall clock.
    pub frame: u64,
    pub frame_s: f64,
    pub frame_unix_ms: i64,
    /// How many live commands have been acknowledged.
    pub commands: usize,
    /// For each feed by name, the oldest frame with a report that may not have been sent.
    pub unsent: BTreeMap<String, u64>,
    pub finished_unix_ms: Option<i64>,
}

impl Progress {
    /// That of a simulation at frame 0.
    pub fn new(run: &str, build: &str, Pace { paused, time_scale }: Pace) -> Self {
        Self {
            run: run.into(),
            build: build.into(),
            paused,
            time_scale,
            ticks: 1,
            frame: 0,
            frame_s: 0.0,
            frame_unix_ms: jiff::Timestamp::now().as_millisecond(),
            commands: 0,
            unsent: BTreeMap::new(),
            finished_unix_ms: None,
        }
    }

    pub fn pace(&self) -> Pace {
        Pace { paused: self.paused, time_scale: self.time_scale }
    }

    /// How long ago the mission ended, if it has.
    pub fn time_since_finish(&self) -> Option<Duration> {
        let ago_ms = jiff::Timestamp::now().as_millisecond() - self.finished_unix_ms?;
        Some(Duration::from_millis(ago_ms.try_into().unwrap_or(0)))
    }

    /// When the frame at `t_s` was due, if the pace has not changed since.
    pub fn due_unix_ms(&self, t_s: f64) -> i64 {
        self.frame_unix_ms - ((self.frame_s - t_s) / self.time_scale * 1000.0).round() as i64
    }
}

/// Why a record cannot be read.
#[derive(Debug, thiserror::Error)]
pub(super) enum RecordError {
    #[error("it has the format {0}, which needs a later swarmtrack")]
    Later(u32),
    #[error("it is cut short or has been changed")]
    Damaged,
}

/// The record's line, without a line break.
pub(super) fn encode(record: &impl Serialize) -> String {
    let json = serde_json::to_string(record).expect("plain data always serializes");
    let crc32 = crc32fast::hash(json.as_bytes());
    format!(r#"{{"format_version":{FORMAT_VERSION},"crc32":{crc32}{BEFORE_RECORD}{json}}}"#)
}

pub(super) fn decode<T: DeserializeOwned>(line: &[u8]) -> Result<T, RecordError> {
    #[derive(Deserialize)]
    struct Head {
        format_version: u32,
        crc32: Option<u32>,
    }
    let Head { format_version, crc32 } =
        serde_json::from_slice(line).map_err(|_| RecordError::Damaged)?;
    if format_version > FORMAT_VERSION {
        return Err(RecordError::Later(format_version));
    }
    let record = || {
        let (_, rest) = str::from_utf8(line).ok()?.split_once(BEFORE_RECORD)?;
        let json = rest.trim_end().strip_suffix('}')?;
        serde_json::from_str(json).ok().filter(|_| crc32 == Some(crc32fast::hash(json.as_bytes())))
    };
    record().ok_or(RecordError::Damaged)
}

/// Tells whether a mission's file, or a file that it names, has changed. Comments and layout do not
/// count. It is stored, so every release must give the same number.
pub fn mission_checksum(mission: &Value) -> u32 {
    fn add_text(tag: u8, text: &str, crc: &mut crc32fast::Hasher) {
        crc.update(&[tag]);
        crc.update(&(text.len() as u64).to_le_bytes());
        crc.update(text.as_bytes());
    }
    fn add(value: &Value, crc: &mut crc32fast::Hasher) {
        match value {
            Value::Null => crc.update(b"0"),
            Value::Bool(flag) => crc.update(if *flag { b"t" } else { b"f" }),
            Value::Number(spelling) => add_text(b'n', spelling, crc),
            Value::Text(text) => add_text(b's', text, crc),
            Value::List(items) => {
                crc.update(b"[");
                items.iter().for_each(|item| add(item, crc));
                crc.update(b"]");
            }
            Value::Object(members) => {
                crc.update(b"{");
                for (key, member) in members {
                    add_text(b'k', key, crc);
                    add(member, crc);
                }
                crc.update(b"}");
            }
        }
    }
    let mut crc = crc32fast::Hasher::new();
    add(mission, &mut crc);
    crc.finalize()
}
