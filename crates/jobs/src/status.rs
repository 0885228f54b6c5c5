//! A job as clients see it.

use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

use crate::stored::{JobRecord, JobState};

/// How a job stands.
#[derive(Debug, Serialize, ToSchema)]
#[schema(as = Status)]
pub struct JobStatus {
    /// Its name in paths.
    pub id: String,
    /// How far it has come.
    pub state: JobState,
    /// Why it failed.
    #[schema(required)]
    error: Option<String>,
    /// In all.
    sectors: u32,
    /// Those whose results are stored.
    sectors_done: u32,
    /// In all sectors.
    drone_count: u64,
    /// Of its tracks.
    #[schema(example = "ndjson")]
    format: String,
    /// In the stored tracks and answer keys so far.
    bytes: u64,
    /// Only workers of this version fly it.
    #[schema(example = "0.1.0")]
    version: String,
    /// When it was accepted.
    #[schema(format = DateTime)]
    created: String,
    /// When it was done, failed or was canceled.
    #[schema(required, format = DateTime)]
    ended: Option<String>,
    /// When it will be removed with its results, once it has ended.
    #[schema(required, format = DateTime)]
    expires: Option<String>,
}

impl JobStatus {
    pub(crate) fn of(job: JobRecord, keep: Duration) -> Self {
        let time =
            |unix_ms| format!("{:.3}", Timestamp::from_millisecond(unix_ms).unwrap_or_default());
        let ended_unix_ms = job.has_ended().then_some(job.changed_unix_ms);
        Self {
            sectors_done: job.sectors_done(),
            created: time(job.created_unix_ms),
            ended: ended_unix_ms.map(time),
            expires: ended_unix_ms.map(|it| time(it.saturating_add(keep.as_millis() as i64))),
            id: job.id,
            state: job.state,
            error: job.error,
            sectors: job.sectors,
            drone_count: job.drone_count,
            format: job.format,
            bytes: job.bytes,
            version: job.version,
        }
    }
}
