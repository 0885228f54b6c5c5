//! Threads for work that takes CPU, so that the runtime's own stay free to answer health checks.

use std::sync::{Arc, Weak};
use std::thread;
use std::time::Duration;

use axum::http::StatusCode;
use swarmtrack_cancel::Canceled;
use swarmtrack_settings::raise;
use tokio::sync::{Semaphore, oneshot};
use tokio::time::timeout;

use crate::priority::lower_thread_priority;
use crate::problem::Problem;

/// Runs a bounded number of tasks at once, each on a new thread.
#[derive(Clone, Debug)]
pub struct ThreadPool {
    /// What the tasks are, as a plural noun for messages.
    job: &'static str,
    count: usize,
    free: Arc<Semaphore>,
    max_wait: Duration,
    gives_way: bool,
}

/// Answers the waiting handler. The work may go on afterward.
pub struct Reply<T> {
    sender: oneshot::Sender<Result<T, Problem>>,
    /// The handler holds the other end, and is dropped when its client leaves.
    waiting: Weak<()>,
}

impl<T> Reply<T> {
    /// Fails if the client has left.
    pub fn send(self, answer: Result<T, Problem>) -> Result<(), Canceled> {
        self.sender.send(answer).map_err(|_| Canceled)
    }

    /// Does `work`, but stops it if the client leaves.
    pub fn while_awaited<R>(&self, work: impl FnOnce() -> R) -> Result<R, Canceled> {
        let waiting = self.waiting.clone();
        swarmtrack_cancel::run(move || waiting.strong_count() == 0, work)
            .inspect_err(|_| tracing::info!("the client left before its answer"))
    }
}

impl ThreadPool {
    pub fn new(job: &'static str, count: usize, max_wait: Duration) -> Self {
        Self { job, count, free: Arc::new(Semaphore::new(count)), max_wait, gives_way: false }
    }

    /// The same pool, whose threads give way to simulations. Its work must not start one.
    pub fn in_background(self) -> Self {
        Self { gives_way: true, ..self }
    }

    /// Starts `work` and waits for its reply. The thread holds the permit, not the handler, so work
    /// that outlives its client still counts against the limit.
    pub async fn start<T: Send + 'static>(
        &self,
        work: impl FnOnce(Reply<T>) + Send + 'static,
    ) -> Result<T, Problem> {
        let Ok(Ok(permit)) = timeout(self.max_wait, self.free.clone().acquire_owned()).await else {
            let detail = format!(
                "the server is busy with its limit of {} {}: try again shortly, or {}",
                self.count,
                self.job,
                raise("runs")
            );
            return Err(Problem::new(StatusCode::SERVICE_UNAVAILABLE, detail));
        };
        let ((sender, answer), waiting) = (oneshot::channel(), Arc::new(()));
        let reply = Reply { sender, waiting: Arc::downgrade(&waiting) };
        let (request, gives_way) = (tracing::Span::current(), self.gives_way);
        let spawned = thread::Builder::new().name(self.job.into()).spawn(move || {
            if gives_way {
                lower_thread_priority();
            }
            request.in_scope(|| work(reply));
            drop(permit);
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

    /// Like [`Self::start`], for work that ends with its answer. It is stopped if the client leaves.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        self.start(|reply| {
            let _ = reply.while_awaited(work).and_then(|answer| reply.send(answer));
        })
        .await
    }
}

#[cfg(test)]
mod tests {
    use axum::response::IntoResponse;

    use super::*;

    #[tokio::test]
    async fn a_panic_on_the_pool_breaks_off_its_own_response_alone() {
        use std::io::Write;

        use http_body_util::BodyExt;

        let pool = ThreadPool::new("tests", 2, Duration::from_secs(60));
        let (go_on, told) = std::sync::mpsc::channel::<()>();
        let run = |tick: Box<dyn FnOnce() + Send>| {
            pool.start(move |reply| {
                let (sender, body) = crate::stream::channel();
                reply.send(Ok(body)).unwrap();
                (&sender).write_all(b"tracks").unwrap();
                tick();
                rayon::scope(|_| ());
                sender.finish();
            })
        };
        let healthy = run(Box::new(move || told.recv().unwrap())).await.unwrap();
        let faulty = run(Box::new(|| rayon::scope(|_| panic!("on purpose")))).await.unwrap();
        assert!(faulty.collect().await.is_err());
        go_on.send(()).unwrap();
        assert_eq!(healthy.collect().await.unwrap().to_bytes(), "tracks");
    }

    #[tokio::test]
    async fn a_panic_is_a_500_and_frees_its_place() {
        let pool = ThreadPool::new("tests", 1, Duration::from_secs(60));
        let failed = pool.run::<()>(|| panic!("on purpose")).await.unwrap_err();
        assert_eq!(failed.into_response().status(), 500);
        assert_eq!(pool.run(|| Ok(7)).await.unwrap(), 7);
    }
}
