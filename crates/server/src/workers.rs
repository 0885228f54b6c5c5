//! Threads for work that takes CPU, so that the runtime's own stay free to answer health checks.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use axum::http::StatusCode;
use tokio::sync::{Semaphore, oneshot};
use tokio::time::timeout;

use crate::problem::Problem;

/// A fixed number of places, each a thread of its own while it is taken.
#[derive(Clone, Debug)]
pub struct Workers {
    /// What they do, as a plural noun.
    job: &'static str,
    count: usize,
    free: Arc<Semaphore>,
    patience: Duration,
}

/// Answers the waiting handler. The work may go on afterward.
pub type Reply<T> = oneshot::Sender<Result<T, Problem>>;

impl Workers {
    pub fn new(job: &'static str, count: usize, patience: Duration) -> Self {
        Self { job, count, free: Arc::new(Semaphore::new(count)), patience }
    }

    /// Starts `work` and waits for its reply. The thread holds the place, not the handler, so work
    /// that outlives its client still counts.
    pub async fn start<T: Send + 'static>(
        &self,
        work: impl FnOnce(Reply<T>) + Send + 'static,
    ) -> Result<T, Problem> {
        let Ok(Ok(place)) = timeout(self.patience, self.free.clone().acquire_owned()).await else {
            let detail = format!(
                "the server is busy with its limit of {} {}: try again shortly",
                self.count, self.job
            );
            return Err(Problem::new(StatusCode::SERVICE_UNAVAILABLE, detail));
        };
        let (reply, answer) = oneshot::channel();
        let spawned = thread::Builder::new().name(self.job.into()).spawn(move || {
            work(reply);
            drop(place);
        });
        if let Err(error) = spawned {
            return Err(Problem::new(
                StatusCode::SERVICE_UNAVAILABLE,
                format!("cannot start a thread: {error}"),
            ));
        }
        answer.await.unwrap_or_else(|_| {
            Err(Problem::new(StatusCode::INTERNAL_SERVER_ERROR, "the server failed: see its log"))
        })
    }

    /// Like [`Self::start`], for work that ends with its answer.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        self.start(|reply| drop(reply.send(work()))).await
    }
}

#[cfg(test)]
mod tests {
    use axum::response::IntoResponse;

    use super::*;

    #[tokio::test]
    async fn a_panic_is_a_500_and_frees_its_place() {
        let workers = Workers::new("tests", 1, Duration::from_secs(60));
        let failed = workers.run::<()>(|| panic!("on purpose")).await.unwrap_err();
        assert_eq!(failed.into_response().status(), 500);
        assert_eq!(workers.run(|| Ok(7)).await.unwrap(), 7);
    }
}
