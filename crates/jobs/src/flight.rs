//! One attempt at one sector, on a thread of its own: from the stored order to the stored documents.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use swarmtrack_mission::Plan;
use swarmtrack_run::{KeyWriter, Run, WriteError};
use tokio::runtime::Handle;
use tokio::sync::{oneshot, watch};
use tokio::time::timeout;

use crate::record::{Stored, Ticket, decode};
use crate::store::{Store, order_path};
use crate::upload::Upload;
use crate::{Choices, Error, Order, Part};

/// How long a flight that is called off may take to end its tick and take back its uploads.
const WIND_DOWN: Duration = Duration::from_secs(3);

#[derive(Clone, Debug)]
pub enum Failure {
    /// Any worker would fail the same way.
    Lasting(String),
    /// Another attempt may succeed.
    Passing(String),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Passing(error.to_string())
    }
}

impl From<WriteError> for Failure {
    fn from(error: WriteError) -> Self {
        use swarmtrack_output::Error::{Spill, Write};
        match error {
            WriteError::Output(Write(error)) | WriteError::Key(error) => {
                Self::Passing(error.to_string())
            }
            WriteError::Output(Spill(_)) | WriteError::Canceled => Self::Passing(error.to_string()),
            _ => Self::Lasting(error.to_string()),
        }
    }
}

impl From<swarmtrack_mission::Error> for Failure {
    fn from(error: swarmtrack_mission::Error) -> Self {
        Self::Lasting(error.to_string())
    }
}

/// The job that was planned last. Splitting a mission takes longer the more sectors it has, so it
/// is not done again for each.
#[derive(Clone, Debug, Default)]
pub struct LastPlan(Arc<Mutex<Option<(String, Plan, Choices)>>>);

/// Dropping it calls the flight off.
pub struct Flight {
    outcome: oneshot::Receiver<Result<Stored, Failure>>,
    /// Closes when the thread ends.
    alive: watch::Receiver<()>,
    written: Arc<AtomicU64>,
}

impl Flight {
    /// The documents go below `folder`.
    pub fn start(store: Arc<Store>, last_plan: LastPlan, ticket: Ticket, folder: String) -> Self {
        let ((reply, outcome), (living, alive)) = (oneshot::channel(), watch::channel(()));
        let written = Arc::<AtomicU64>::default();
        let pilot = Pilot {
            runtime: Handle::current(),
            store,
            last_plan,
            ticket,
            folder,
            written: written.clone(),
        };
        let span = tracing::Span::current();
        let spawned = thread::Builder::new().name("sector".into()).spawn(move || {
            let outcome = span.in_scope(|| pilot.fly(|| reply.is_closed()));
            drop((reply.send(outcome), living));
        });
        if let Err(error) = spawned {
            tracing::error!(%error, "cannot start a thread");
        }
        Self { outcome, alive, written }
    }

    /// Tells the bytes so far, whenever it is called.
    pub fn written(&self) -> impl Fn() -> u64 + use<> {
        let written = self.written.clone();
        move || written.load(Ordering::Relaxed)
    }

    /// It is safe to cancel.
    pub async fn outcome(&mut self) -> Result<Stored, Failure> {
        let fault =
            || Failure::Passing("a fault in swarmtrack, which the worker's log shows".into());
        (&mut self.outcome).await.unwrap_or_else(|_| Err(fault()))
    }

    pub async fn call_off(mut self) {
        self.outcome.close();
        let _ = timeout(WIND_DOWN, self.alive.changed()).await;
    }
}

struct Pilot {
    runtime: Handle,
    store: Arc<Store>,
    last_plan: LastPlan,
    ticket: Ticket,
    folder: String,
    written: Arc<AtomicU64>,
}

impl Pilot {
    fn fly(&self, is_called_off: impl Fn() -> bool) -> Result<Stored, Failure> {
        let (plan, choices) = self.plan()?;
        let start = if choices.kinds.is_some() { Run::start_with_key } else { Run::start_for };
        let run = start(plan, &choices.options.fields)?;
        let upload = |part: Part| {
            Upload::new(&self.runtime, &self.store, part.path(&self.folder), &self.written)
        };
        let (mut tracks, mut events) = (upload(Part::Tracks), upload(Part::Events));
        let has_events = choices.kinds.is_some();
        let key = choices.kinds.map(|kinds| KeyWriter::start(&run, kinds, &mut events));
        let key = key.transpose().map_err(WriteError::Key)?;
        let watch =
            |_| if is_called_off() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
        run.write_both(&choices.options, &mut tracks, key, watch)?;
        Ok(Stored {
            tracks: tracks.finish()?,
            events: has_events.then(|| events.finish()).transpose()?,
        })
    }

    fn plan(&self) -> Result<(Plan, Choices), Failure> {
        let mut last = self.last_plan.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (_, whole, choices) = match last.take().filter(|(job, ..)| *job == self.ticket.job) {
            Some(same) => last.insert(same),
            None => {
                let (whole, choices) = self.order()?.plan()?;
                last.insert((self.ticket.job.clone(), whole, choices))
            }
        };
        Ok((whole.sector(self.ticket.sector)?, choices.clone()))
    }

    fn order(&self) -> Result<Order, Error> {
        let path = order_path(&self.ticket.job);
        let bytes = self.runtime.block_on(self.store.get(&path))?.ok_or_else(|| {
            self.store.failed(format_args!(
                "it lacks {path}; give every server and worker the same store"
            ))
        })?;
        decode("order", &bytes)
    }
}
