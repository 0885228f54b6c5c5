//! A simulation as its callers see it. Its run lives on a thread of its own, in `thread.rs`.

use std::io;
use std::sync::mpsc::{SyncSender, TrySendError};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde::Serialize;
use swarmtrack_geodesy::LocalFrame;
use swarmtrack_run::{Delivery, Run};
use tokio::sync::{oneshot, watch};
use utoipa::ToSchema;

use crate::channel::Channels;
use crate::commands::{Ack, CommandError, CommandRequest};
use crate::events::{EventLog, Events, EventsExpired};
use crate::feeds::Feeds;
use crate::ring::Ring;
use crate::stored::SimulationFolder;
use crate::thread::{Request, SimulationThread, StepError};
use crate::{
    Channel, Cursor, FrameExpired, FrameSelection, History, Pace, PaceChange, PublishedFrame, View,
};

/// How long the feeds of a deleted simulation go on sending what is queued.
const FEED_GRACE: Duration = Duration::from_secs(3);

/// Why a simulation makes no more frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EndReason {
    /// The mission is over.
    Finished,
    /// The log says why.
    Failed,
    /// Somebody deleted it.
    Deleted,
}

/// What the simulation's thread publishes. Reading it never waits for a tick.
#[derive(Debug)]
pub(crate) struct SharedState {
    pub ring: Ring,
    pub events: EventLog,
    pub end: Option<EndReason>,
    pub pace: Pace,
    /// Whether it is flying to a time as fast as it can. Its pace is paused meanwhile.
    pub is_stepping: bool,
    pub t_s: f64,
    pub lag_ms: u64,
    /// When its next step must be ready. `None` while it is paused.
    pub next_due: Option<Instant>,
    /// What the flight so far adds to the mission's warnings.
    pub flight_warnings: Vec<String>,
}

impl SharedState {
    fn is_paused(&self) -> bool {
        self.pace.paused && !self.is_stepping
    }

    /// A step that is overdue counts, or a simulation that stands still would look on time.
    fn lag_ms(&self) -> u64 {
        let overdue = self.next_due.filter(|_| self.end.is_none()).map(|due| due.elapsed());
        self.lag_ms.max(overdue.unwrap_or_default().as_millis() as u64)
    }
}

/// A mission that is running against the clock, or has lately been.
#[derive(Debug)]
pub struct Simulation {
    pub(crate) id: Arc<str>,
    pub(crate) run: Arc<str>,
    pub(crate) created_unix_us: i64,
    /// `None` if it ends with the server.
    pub(crate) folder: Option<SimulationFolder>,
    pub(crate) local: LocalFrame,
    pub(crate) warnings: Vec<String>,
    pub(crate) shared: watch::Sender<SharedState>,
    pub(crate) requests: SyncSender<Request>,
    pub(crate) channels: Mutex<Channels>,
    pub(crate) feeds: Arc<Feeds>,
    pub(crate) is_endless: bool,
    /// When it was last used, or `None` if it is never deleted for being idle.
    pub(crate) last_used: Option<Mutex<Instant>>,
}

/// Why a request to a simulation's thread got no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RequestError {
    /// Its queue is full.
    #[error("the simulation has too many requests waiting: try again shortly")]
    Busy,
    /// Its thread has ended.
    #[error("the simulation was deleted")]
    Deleted,
    /// The request panicked.
    #[error("the simulation failed: see the server's log")]
    Failed,
}

/// How a simulation stands.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct SimulationStatus {
    /// Its name in paths.
    pub id: String,
    /// A word that changes whenever it starts over, or is flown again by another build. Within one
    /// run, a frame's or an event's number always means the same.
    pub run: String,
    /// What it is doing.
    pub state: SimulationState,
    /// The time flown.
    pub t_s: f64,
    /// Simulated seconds in each real one.
    pub time_scale: f64,
    /// How late its last step was, or its next one is already, whichever is more.
    pub lag_ms: u64,
    /// In the newest frame.
    pub drone_count: usize,
    /// The number of the newest frame.
    pub frame: u64,
    /// The number of the oldest frame that is kept.
    pub first_frame: u64,
    /// What was accepted in the mission but may not be what was meant, and then what has gone wrong
    /// in flight, such as flocks that have stalled.
    pub warnings: Vec<String>,
    /// Its feeds, in the order asked for. They may still be sending after it has finished.
    pub feeds: Vec<swarmtrack_feed::Status>,
}

/// What a simulation is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SimulationState {
    /// Its clock stands still.
    Paused,
    /// It makes frames.
    Running,
    /// Its mission is over.
    Finished,
    /// It broke down.
    Failed,
}

impl Simulation {
    /// Its name in paths.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// See [`SimulationStatus::run`].
    pub fn run(&self) -> &Arc<str> {
        &self.run
    }

    /// Converts its local coordinates to longitude and latitude.
    pub fn local_frame(&self) -> &LocalFrame {
        &self.local
    }

    /// Its current status.
    pub fn status(&self) -> SimulationStatus {
        let feeds = self.feeds.statuses();
        let shared = self.shared.borrow();
        let newest = &shared.ring.newest().truth().frame;
        let state = match shared.end {
            Some(EndReason::Failed) => SimulationState::Failed,
            Some(EndReason::Finished | EndReason::Deleted) => SimulationState::Finished,
            None if shared.is_paused() => SimulationState::Paused,
            None => SimulationState::Running,
        };
        SimulationStatus {
            id: self.id.to_string(),
            run: self.run.to_string(),
            state,
            t_s: shared.t_s,
            time_scale: shared.pace.time_scale,
            lag_ms: shared.lag_ms(),
            drone_count: newest.drones().len(),
            frame: newest.seq,
            first_frame: shared.ring.first_frame(),
            warnings: [&self.warnings[..], &shared.flight_warnings].concat(),
            feeds,
        }
    }

    /// The newest frame.
    pub fn newest(&self) -> Arc<PublishedFrame> {
        self.shared.borrow().ring.newest().clone()
    }

    /// Starts reading frames. A socket is one kind of reader.
    pub fn cursor(&self, wanted: FrameSelection) -> Result<Cursor, FrameExpired> {
        Cursor::new(self.shared.subscribe(), wanted)
    }

    /// The kept events after this number, or all that are kept.
    pub fn events(&self, after: Option<u64>) -> Result<Events, EventsExpired> {
        self.shared.borrow().events.after(after)
    }

    /// The encoder that all readers of this view share.
    pub fn channel(&self, view: View) -> Arc<Channel> {
        self.channels.lock().unwrap_or_else(PoisonError::into_inner).of(view)
    }

    /// Once this returns, no frame is made at the old pace. The inner error says that the new pace
    /// cannot be stored, and nothing has changed.
    pub async fn change_pace(&self, change: PaceChange) -> Result<io::Result<()>, RequestError> {
        self.ask(move |runner| runner.change_pace(change)).await
    }

    /// Flies as fast as it can to `until_s` or the mission's end, and pauses. `time_scale` is for when
    /// it is resumed. Dropping the future pauses it where it has got to.
    pub async fn step(
        &self,
        until_s: f64,
        time_scale: Option<f64>,
    ) -> Result<Result<(), StepError>, RequestError> {
        let (reply, answer) = oneshot::channel();
        self.ask(move |runner| runner.start_step(until_s, time_scale, reply)).await?;
        answer.await.map_err(|_| self.why_unanswered())
    }

    /// Applies a command before the next tick, unless its id has been answered before.
    pub async fn command(
        &self,
        mut command: CommandRequest,
    ) -> Result<Result<Ack, CommandError>, RequestError> {
        let caller = Arc::new(());
        command.caller = Arc::downgrade(&caller);
        self.ask(move |runner| runner.apply_command(command)).await
    }

    /// Calls `read` between two ticks, with the run and the time flown. The next tick waits for it,
    /// so it should copy what it needs and leave the rest to the caller.
    pub async fn inspect<T: Send + 'static>(
        &self,
        read: impl FnOnce(&Run, f64) -> T + Send + 'static,
    ) -> Result<T, RequestError> {
        self.ask(move |runner| read(runner.run(), runner.t_s())).await
    }

    /// What its answer key is made from.
    pub async fn history(&self) -> Result<History, RequestError> {
        self.ask(|runner| History::new(runner.run(), runner.t_s(), &runner.pace_log)).await
    }

    /// Each feed's name, and what an answer key says of its reports.
    pub fn deliveries(&self) -> Vec<(String, Delivery)> {
        self.feeds.deliveries()
    }

    async fn ask<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut SimulationThread) -> T + Send + 'static,
    ) -> Result<T, RequestError> {
        let (reply, answer) = oneshot::channel();
        let request: Request = Box::new(move |runner| drop(reply.send(work(runner))));
        self.requests.try_send(request).map_err(|error| match error {
            TrySendError::Full(_) => RequestError::Busy,
            TrySendError::Disconnected(_) => RequestError::Deleted,
        })?;
        answer.await.map_err(|_| self.why_unanswered())
    }

    fn why_unanswered(&self) -> RequestError {
        match self.end() {
            // A panic drops the reply before the thread can publish the failure.
            Some(EndReason::Failed) | None => RequestError::Failed,
            Some(EndReason::Finished | EndReason::Deleted) => RequestError::Deleted,
        }
    }

    /// Its status's `lag_ms`, if it is running.
    pub(crate) fn running_lag_ms(&self) -> Option<u64> {
        let shared = self.shared.borrow();
        (shared.end.is_none() && !shared.pace.paused).then(|| shared.lag_ms())
    }

    pub(crate) fn note_use(&self) {
        if let Some(last_used) = &self.last_used {
            *last_used.lock().unwrap_or_else(PoisonError::into_inner) = Instant::now();
        }
    }

    /// How long nobody has used it. A simulation that will end by itself is never idle.
    pub(crate) fn idle_time(&self) -> Duration {
        let never_ends =
            self.end().is_none() && (self.is_endless || self.shared.borrow().is_paused());
        if !never_ends || self.shared.receiver_count() > 0 {
            self.note_use();
        }
        let since = |last_used: &Mutex<Instant>| {
            last_used.lock().unwrap_or_else(PoisonError::into_inner).elapsed()
        };
        self.last_used.as_ref().map(since).unwrap_or_default()
    }

    pub(crate) fn end(&self) -> Option<EndReason> {
        self.shared.borrow().end
    }

    /// Readers learn of it at once, and the thread stops at its next checkpoint.
    pub(crate) fn delete(&self) {
        self.shared.send_modify(|shared| shared.end = Some(EndReason::Deleted));
        self.feeds.close_within(FEED_GRACE);
        // This only wakes the thread. If the queue is full, the thread is awake already.
        let _ = self.requests.try_send(Box::new(|_| ()));
    }
}
