//! What is stored about a job. Later releases must open all of it, so fields may only be added.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use crate::Error;

/// The version of every record, task and spec, and so of the results that they describe.
const FORMAT_VERSION: u32 = 1;

const ID_DIGITS: usize = 24;

/// How far a job has come. It is `queued` until a worker takes a sector.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names say it all")]
pub enum JobState {
    #[default]
    Queued,
    Running,
    Done,
    Failed,
    Canceled,
}

impl JobState {
    pub(crate) const ALL: [Self; 5] =
        [Self::Queued, Self::Running, Self::Done, Self::Failed, Self::Canceled];

    pub(crate) fn keyword(self) -> &'static str {
        match self {
            Self::Queued => "queued",
            Self::Running => "running",
            Self::Done => "done",
            Self::Failed => "failed",
            Self::Canceled => "canceled",
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct JobRecord {
    pub id: String,
    /// Only workers of this version may fly it.
    pub version: String,
    /// In a state folder, the build that flies it. Another build starts it over.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub build: Option<String>,
    pub state: JobState,
    pub error: Option<String>,
    pub format: String,
    pub has_events: bool,
    pub drone_count: u64,
    pub sectors: u32,
    /// A bit for each sector, the lowest first.
    pub done: Vec<u32>,
    /// The size of the results of the sectors that are done.
    pub bytes: u64,
    pub max_bytes: u64,
    /// Rises when its sectors are queued again, which makes all earlier tasks obsolete.
    pub round: u32,
    /// Whether all tasks of this round have reached the queue.
    pub is_queued: bool,
    /// It is no longer shown, and what it stored is being deleted.
    pub is_removed: bool,
    pub created_unix_ms: i64,
    /// When it was last queued, begun or advanced, or when it ended.
    pub changed_unix_ms: i64,
    /// Fields that a later release added. They are kept when this release rewrites the record.
    #[serde(flatten)]
    pub unknown: Map<String, Value>,
}

impl JobRecord {
    pub fn has_ended(&self) -> bool {
        !matches!(self.state, JobState::Queued | JobState::Running)
    }

    pub fn has_done(&self, sector: u32) -> bool {
        self.done.get(sector as usize / 32).is_some_and(|word| word >> (sector % 32) & 1 == 1)
    }

    pub fn sectors_done(&self) -> u32 {
        self.done.iter().map(|word| word.count_ones()).sum()
    }

    pub fn sectors_left(&self) -> u32 {
        if self.has_ended() { 0 } else { self.sectors.saturating_sub(self.sectors_done()) }
    }

    /// The time since its last change.
    pub fn age(&self) -> Duration {
        Duration::from_millis(now_unix_ms().saturating_sub(self.changed_unix_ms).max(0) as u64)
    }

    /// Moves the job to `state`, unless it has ended. Returns whether it changed.
    pub fn enter(&mut self, state: JobState, error: Option<&str>) -> bool {
        if self.has_ended() || self.state == state {
            return false;
        }
        (self.state, self.error) = (state, error.map(String::from));
        self.changed_unix_ms = now_unix_ms();
        true
    }

    /// Counts a sector's result, unless it is counted already. Returns whether the record changed.
    pub fn count(&mut self, sector: u32, bytes: u64) -> bool {
        if self.has_ended() || self.has_done(sector) {
            return false;
        }
        let word = sector as usize / 32;
        self.done.resize(self.done.len().max(word + 1), 0);
        self.done[word] |= 1 << (sector % 32);
        self.bytes += bytes;
        self.changed_unix_ms = now_unix_ms();
        if let Some(excess) = self.excess(0) {
            self.enter(JobState::Failed, Some(&excess));
        } else if self.sectors_done() == self.sectors {
            self.enter(JobState::Done, None);
        }
        true
    }

    /// The reason to fail the job, if storing `more_bytes` would pass its limit.
    pub fn excess(&self, more_bytes: u64) -> Option<String> {
        (self.bytes + more_bytes > self.max_bytes).then(|| {
            format!(
                "the results pass the limit of {} bytes for one job; lower sample_hz, set tolerance_m, \
                 or raise the setting limits.job_bytes (without NATS or --state, limits.temp_bytes too)",
                self.max_bytes
            )
        })
    }
}

/// The progress of one sector. Only workers of the job's own version write it, so it need not keep
/// unknown fields.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SectorRecord {
    /// The fencing token of the latest attempt. Only its holder may commit a result, and that
    /// attempt's files are stored under it.
    pub claim: String,
    /// An attempt that a stopping worker gave back does not count.
    pub attempts: u32,
    /// Why the latest attempt failed. It is `None` if the worker died without saying.
    pub error: Option<String>,
    pub result: Option<SectorResult>,
}

/// A sector's standalone documents.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct SectorResult {
    pub tracks: Layout,
    pub events: Option<Layout>,
}

impl SectorResult {
    pub fn bytes(&self) -> u64 {
        self.tracks.bytes + self.events.map_or(0, |events| events.bytes)
    }
}

/// Where a document's first and last lines are, so that documents can be joined unread.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layout {
    pub bytes: u64,
    /// The offset just past the first line break.
    pub second_line: u64,
    /// The offset just past the last line break but one.
    pub last_line: u64,
}

/// Asks for one sector to be flown.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Task {
    pub job: String,
    pub sector: u32,
    pub round: u32,
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    format_version: u32,
    #[serde(flatten)]
    content: T,
}

pub fn encode(content: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(&Versioned { format_version: FORMAT_VERSION, content })
        .expect("plain data with text for keys always serializes")
}

pub fn decode<T: DeserializeOwned>(what: &str, bytes: &[u8]) -> Result<T, Error> {
    #[derive(Deserialize)]
    struct Anything {}
    let damaged = |error| Error::Unreadable(format!("the stored {what} is damaged: {error}"));
    let Versioned { format_version, content: Anything {} } =
        serde_json::from_slice(bytes).map_err(damaged)?;
    if format_version > FORMAT_VERSION {
        return Err(Error::Unreadable(format!(
            "the stored {what} has the format {format_version}, which needs a later swarmtrack"
        )));
    }
    Ok(serde_json::from_slice::<Versioned<T>>(bytes).map_err(damaged)?.content)
}

pub fn now_unix_ms() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

pub fn random() -> u64 {
    RandomState::new().hash_one(now_unix_ms())
}

/// Later ones sort later.
pub fn new_id() -> String {
    format!("{:012x}{:012x}", now_unix_ms(), random() >> 16)
}

/// Checks an id from a client before it becomes part of a NATS subject or a path.
pub fn is_id(text: &str) -> bool {
    text.len() == ID_DIGITS && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// As the first release wrote them. They must never be edited.
    const JOB: &str = r#"{"format_version":1,"id":"01a2b3c4d5e6000000000001","version":"0.1.0",
        "state":"running","error":null,"format":"csv","has_events":true,"drone_count":340,"sectors":34,
        "done":[5,2],"bytes":900,"max_bytes":1000,"round":0,"is_queued":true,"is_removed":false,
        "created_unix_ms":1798761600000,"changed_unix_ms":1798761601000}"#;
    const SECTOR: &str = r#"{"format_version":1,"claim":"01a2b3c4d5e6000000000002","attempts":1,
        "error":null,"result":{"tracks":{"bytes":200,"second_line":60,"last_line":130},
        "events":{"bytes":100,"second_line":40,"last_line":40}}}"#;

    fn job() -> JobRecord {
        decode("job", JOB.as_bytes()).unwrap()
    }

    #[test]
    fn the_first_format_is_still_read() {
        let done: Vec<_> = (0..34).filter(|&sector| job().has_done(sector)).collect();
        assert_eq!((job().state, done), (JobState::Running, vec![0, 2, 33]));
        let sector: SectorRecord = decode("sector", SECTOR.as_bytes()).unwrap();
        assert_eq!(sector.result.unwrap().bytes(), 300);
    }

    #[test]
    fn a_later_field_is_kept_and_a_later_format_refused() {
        let later = JOB.replace(r#""round""#, r#""owner":"me","round""#);
        let again = encode(&decode::<JobRecord>("job", later.as_bytes()).unwrap());
        assert_eq!(decode::<JobRecord>("job", &again).unwrap().unknown["owner"], "me");
        let refusal = decode::<JobRecord>("job", br#"{"format_version":2}"#).unwrap_err();
        assert!(refusal.to_string().contains("later swarmtrack"), "{refusal}");
    }

    #[test]
    fn a_sector_counts_once_and_the_last_ends_the_job() {
        let mut job = job();
        let counted = (0..34).chain(0..34).filter(|&sector| job.count(sector, 1)).count();
        assert_eq!((counted, job.bytes, job.state), (31, 931, JobState::Done));
        assert!(!job.enter(JobState::Canceled, None));
    }
}
