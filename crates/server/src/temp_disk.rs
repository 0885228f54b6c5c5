//! The temporary disk that all runs share. A run reserves the most that it may need before it sends
//! its first byte, so a lack of space is a refusal and never a broken response.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use axum::http::StatusCode;
use swarmtrack_input as input;
use swarmtrack_mission::{Error, Plan};
use swarmtrack_output::Options;
use swarmtrack_settings::raise;

use crate::problem::Problem;

#[derive(Clone, Debug)]
pub struct TempDisk {
    limit_bytes: u64,
    free_bytes: Arc<AtomicU64>,
}

/// Gives its bytes back when it is dropped.
#[derive(Debug)]
pub struct Reservation {
    bytes: u64,
    free_bytes: Arc<AtomicU64>,
}

impl TempDisk {
    pub fn new(limit_bytes: u64) -> Self {
        Self { limit_bytes, free_bytes: Arc::new(limit_bytes.into()) }
    }

    pub fn reserve(&self, plan: &Plan, options: &Options) -> Result<Reservation, Problem> {
        let bytes = swarmtrack_run::temp_bytes(plan, options);
        let (limit, raise) = (self.limit_bytes, raise("temp_bytes"));
        if bytes > limit {
            let message = format!(
                "the tracks may need {bytes} bytes of temporary disk, and this server's limit is {limit}; \
                 ask for ndjson with a short window_s, or {raise}"
            );
            return Err(
                Error::Invalid(vec![input::Problem { path: "format".into(), message }]).into()
            );
        }
        let take = |free: u64| free.checked_sub(bytes);
        match self.free_bytes.fetch_update(Ordering::Relaxed, Ordering::Relaxed, take) {
            Ok(_) => Ok(Reservation { bytes, free_bytes: self.free_bytes.clone() }),
            Err(_) => Err(Problem::new(
                StatusCode::SERVICE_UNAVAILABLE,
                format!("other runs hold the temporary disk: try again shortly, or {raise}"),
            )),
        }
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.free_bytes.fetch_add(self.bytes, Ordering::Relaxed);
    }
}
