//! Bounds the memory that reading takes. The tree of a body is up to 35 times as large as its text,
//! so a limit on the bodies that are held does not bound it.

use std::sync::Arc;
use std::time::Duration;

use axum::http::StatusCode;
use swarmtrack_settings::{Limits, raise};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use crate::allocator::release_free_memory;
use crate::problem::Problem;

/// A text up to this size never waits, so that a command does not queue behind a large mission.
const SMALL_BYTES: usize = 64 << 10;

/// Lets large texts be read only while their sizes add up to at most `limits.reading_bytes`.
#[derive(Clone, Debug)]
pub struct ReadingBudget {
    free: Arc<Semaphore>,
    bytes: u32,
    max_wait: Duration,
}

/// Keep it for as long as the text's tree lives.
#[derive(Debug)]
pub struct ReadingPermit(Option<OwnedSemaphorePermit>);

impl ReadingBudget {
    pub fn new(limits: &Limits) -> Self {
        let bytes = u32::try_from(limits.reading_bytes).unwrap_or(u32::MAX);
        Self { free: Semaphore::new(bytes as usize).into(), bytes, max_wait: limits.body_timeout }
    }

    /// Waits for a text's turn. One that is larger than the whole budget is read alone.
    pub async fn reserve(&self, text_bytes: usize) -> Result<ReadingPermit, String> {
        if text_bytes <= SMALL_BYTES {
            return Ok(ReadingPermit(None));
        }
        let share = u32::try_from(text_bytes).unwrap_or(u32::MAX).min(self.bytes);
        match timeout(self.max_wait, self.free.clone().acquire_many_owned(share)).await {
            Ok(Ok(permit)) => Ok(ReadingPermit(Some(permit))),
            _ => Err(format!(
                "the server is busy reading other large bodies: try again shortly, or {}",
                raise("reading_bytes")
            )),
        }
    }
}

/// The answer to a request whose body did not get its turn.
pub fn busy(detail: String) -> Problem {
    Problem::new(StatusCode::SERVICE_UNAVAILABLE, detail)
}

impl Drop for ReadingPermit {
    /// The next text's turn comes once this one's memory is back with the system. That can take a
    /// tenth of a second, which is too long for a thread of the async runtime.
    fn drop(&mut self) {
        if let Some(permit) = self.0.take() {
            let _ = std::thread::Builder::new().name("trim".into()).spawn(move || {
                release_free_memory();
                drop(permit);
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn large_texts_take_turns_and_small_ones_never_wait() {
        let limits = Limits { reading_bytes: 3 * SMALL_BYTES, ..Limits::default() };
        let patient = ReadingBudget::new(&limits);
        let hasty = ReadingBudget { max_wait: Duration::ZERO, ..patient.clone() };
        let first = patient.reserve(2 * SMALL_BYTES).await.unwrap();
        assert!(hasty.reserve(2 * SMALL_BYTES).await.unwrap_err().contains("limits.reading_bytes"));
        assert!(hasty.reserve(SMALL_BYTES).await.is_ok());
        drop(first);
        assert!(patient.reserve(10 * SMALL_BYTES).await.is_ok());
    }
}
