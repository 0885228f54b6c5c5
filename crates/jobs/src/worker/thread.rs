//! Flies one sector on a thread of its own: reads the job's spec from the store, and uploads the
//! results.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use swarmtrack_mission::Plan;
use swarmtrack_run::{Delivery, KeyWriter, Run, WriteError};
use tokio::runtime::Handle;
use tokio::sync::{oneshot, watch};
use tokio::time::timeout;

use super::upload::ObjectUpload;
use crate::store::{Store, spec_path};
use crate::stored::{SectorResult, Task, decode};
use crate::{Artifact, Error, JobOptions, JobSpec};

/// How long a canceled thread may take to stop and abort its uploads.
const CANCEL_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Clone, Debug)]
pub enum SectorError {
    /// Any worker would fail the same way.
    Permanent(String),
    /// Another attempt may succeed.
    Transient(String),
}

impl From<Error> for SectorError {
    fn from(error: Error) -> Self {
        Self::Transient(error.to_string())
    }
}

impl From<WriteError> for SectorError {
    fn from(error: WriteError) -> Self {
        use swarmtrack_output::Error::{Spill, Write};
        match error {
            WriteError::Output(Write(error)) | WriteError::Key(error) => {
                Self::Transient(error.to_string())
            }
            WriteError::Output(Spill(_)) | WriteError::Canceled => {
                Self::Transient(error.to_string())
            }
            _ => Self::Permanent(error.to_string()),
        }
    }
}

impl From<swarmtrack_mission::Error> for SectorError {
    fn from(error: swarmtrack_mission::Error) -> Self {
        Self::Permanent(error.to_string())
    }
}

/// Caches the plan of the most recent job. Splitting a mission takes longer the more sectors it
/// has, so it is not repeated for each sector.
#[derive(Clone, Debug, Default)]
pub struct LastPlan(Arc<Mutex<Option<(String, Plan, JobOptions)>>>);

/// A handle on the thread. Dropping it cancels the thread.
pub struct SectorThread {
    outcome: oneshot::Receiver<Result<SectorResult, SectorError>>,
    /// Closes when the thread ends.
    alive: watch::Receiver<()>,
    /// The thread stops at its next checkpoint once this is gone.
    wanted: Arc<()>,
    written: Arc<AtomicU64>,
}

impl SectorThread {
    /// The documents go below `folder`.
    pub fn start(store: Arc<Store>, last_plan: LastPlan, task: Task, folder: String) -> Self {
        let ((reply, outcome), (alive_guard, alive)) = (oneshot::channel(), watch::channel(()));
        let written = Arc::<AtomicU64>::default();
        let writer = SectorWriter {
            runtime: Handle::current(),
            store,
            last_plan,
            task,
            folder,
            written: written.clone(),
        };
        let wanted = Arc::new(());
        let is_wanted = Arc::downgrade(&wanted);
        let span = tracing::Span::current();
        let spawned = thread::Builder::new().name("sector".into()).spawn(move || {
            let fly = || span.in_scope(|| writer.fly(|| reply.is_closed()));
            let outcome = swarmtrack_cancel::run(move || is_wanted.strong_count() == 0, fly);
            drop((outcome.map(|outcome| reply.send(outcome)), alive_guard));
        });
        if let Err(error) = spawned {
            tracing::error!(%error, "cannot start a thread");
        }
        Self { outcome, alive, wanted, written }
    }

    /// Returns a function that gives the number of bytes written so far.
    pub fn written(&self) -> impl Fn() -> u64 + use<> {
        let written = self.written.clone();
        move || written.load(Ordering::Relaxed)
    }

    /// It is safe to cancel.
    pub async fn outcome(&mut self) -> Result<SectorResult, SectorError> {
        let fault =
            || SectorError::Transient("a fault in swarmtrack, which the worker's log shows".into());
        (&mut self.outcome).await.unwrap_or_else(|_| Err(fault()))
    }

    pub async fn cancel(mut self) {
        self.outcome.close();
        drop(self.wanted);
        let _ = timeout(CANCEL_TIMEOUT, self.alive.changed()).await;
    }
}

struct SectorWriter {
    runtime: Handle,
    store: Arc<Store>,
    last_plan: LastPlan,
    task: Task,
    folder: String,
    written: Arc<AtomicU64>,
}

impl SectorWriter {
    fn fly(&self, is_canceled: impl Fn() -> bool) -> Result<SectorResult, SectorError> {
        let (plan, job_options) = self.plan()?;
        let start = if job_options.kinds.is_some() { Run::start_with_key } else { Run::start_for };
        let run = start(plan, job_options.options.needed_fields())?;
        let upload = |part: Artifact| {
            ObjectUpload::new(&self.runtime, &self.store, part.path(&self.folder), &self.written)
        };
        let (mut tracks, mut events) = (upload(Artifact::Tracks), upload(Artifact::Events));
        let has_events = job_options.kinds.is_some();
        let delivery = Delivery::of(&job_options.options);
        let key =
            job_options.kinds.map(|kinds| KeyWriter::start(&run, kinds, &delivery, &mut events));
        let key = key.transpose().map_err(WriteError::Key)?;
        let watch =
            |_| if is_canceled() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
        run.write_both(&job_options.options, &mut tracks, key, watch)?;
        Ok(SectorResult {
            tracks: tracks.finish()?,
            events: has_events.then(|| events.finish()).transpose()?,
        })
    }

    fn plan(&self) -> Result<(Plan, JobOptions), SectorError> {
        let mut last = self.last_plan.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (_, whole, job_options) = match last.take().filter(|(job, ..)| *job == self.task.job) {
            Some(same) => last.insert(same),
            None => {
                let (whole, job_options) = self.spec()?.plan()?;
                last.insert((self.task.job.clone(), whole, job_options))
            }
        };
        Ok((whole.sector(self.task.sector)?, job_options.clone()))
    }

    fn spec(&self) -> Result<JobSpec, Error> {
        let path = spec_path(&self.task.job);
        let bytes = self.runtime.block_on(self.store.get(&path))?.ok_or_else(|| {
            self.store.failed(format_args!(
                "it lacks {path}; give every server and worker the same store"
            ))
        })?;
        decode("job spec", &bytes)
    }
}
