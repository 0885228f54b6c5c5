//! A simulation as its callers see it. Its run lives on a thread of its own: see `pilot`.

use std::sync::mpsc::{SyncSender, TrySendError};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde::Serialize;
use swarmtrack_geodesy::LocalFrame;
use swarmtrack_run::Run;
use tokio::sync::{oneshot, watch};
use utoipa::ToSchema;

use crate::channel::Channels;
use crate::events::{EventLog, Events, EventsGone};
use crate::feeds::Feeds;
use crate::orders::{Ack, Order, Refused};
use crate::pilot::{Errand, Pilot};
use crate::ring::Ring;
use crate::{Channel, Cursor, Gone, Pace, PaceChange, Shot, View, Wanted};

/// How long the feeds of a deleted simulation go on sending what is queued.
const FEED_GRACE: Duration = Duration::from_secs(3);

/// Why a simulation makes no more frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// The mission is over.
    Finished,
    /// The log says why.
    Failed,
    /// Somebody deleted it.
    Deleted,
}

/// What the pilot publishes. Reading it never waits for a tick.
#[derive(Debug)]
pub(crate) struct Board {
    pub ring: Ring,
    pub events: EventLog,
    pub end: Option<End>,
    pub pace: Pace,
    pub t_s: f64,
    pub lag_ms: u64,
}

/// A mission that is running against the clock, or has lately been.
#[derive(Debug)]
pub struct Simulation {
    pub(crate) id: Arc<str>,
    pub(crate) local: LocalFrame,
    pub(crate) warnings: Vec<String>,
    pub(crate) board: watch::Sender<Board>,
    pub(crate) errands: SyncSender<Errand>,
    pub(crate) channels: Mutex<Channels>,
    pub(crate) feeds: Arc<Feeds>,
    pub(crate) is_endless: bool,
    /// When it was last used. `None` if it is meant to stay, used or not.
    pub(crate) used: Option<Mutex<Instant>>,
}

/// Why a simulation did not answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unanswered {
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
#[schema(as = SimulationStatus)]
pub struct Status {
    /// Its name in paths.
    pub id: String,
    /// What it is doing.
    pub state: State,
    /// The time flown.
    pub t_s: f64,
    /// Simulated seconds in each real one.
    pub time_scale: f64,
    /// How late its last step was.
    pub lag_ms: u64,
    /// In the newest frame.
    pub drone_count: usize,
    /// The number of the newest frame.
    pub frame: u64,
    /// The number of the oldest frame that is kept.
    pub first_frame: u64,
    /// What was accepted in the mission, but may not be what was meant.
    pub warnings: Vec<String>,
    /// Its feeds, in the order asked for. They may still be sending after it has finished.
    pub feeds: Vec<swarmtrack_feed::Status>,
}

/// What a simulation is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = SimulationState)]
pub enum State {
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

    /// Ties its meters to the Earth.
    pub fn local_frame(&self) -> &LocalFrame {
        &self.local
    }

    /// How it stands.
    pub fn status(&self) -> Status {
        let feeds = self.feeds.statuses();
        let board = self.board.borrow();
        let newest = &board.ring.newest().truth().frame;
        let state = match board.end {
            Some(End::Failed) => State::Failed,
            Some(End::Finished | End::Deleted) => State::Finished,
            None if board.pace.paused => State::Paused,
            None => State::Running,
        };
        Status {
            id: self.id.to_string(),
            state,
            t_s: board.t_s,
            time_scale: board.pace.time_scale,
            lag_ms: board.lag_ms,
            drone_count: newest.drones().len(),
            frame: newest.seq,
            first_frame: board.ring.first_frame(),
            warnings: self.warnings.clone(),
            feeds,
        }
    }

    /// The newest frame.
    pub fn newest(&self) -> Arc<Shot> {
        self.board.borrow().ring.newest().clone()
    }

    /// Starts reading frames. A socket is one kind of reader.
    pub fn cursor(&self, wanted: Wanted) -> Result<Cursor, Gone> {
        Cursor::new(self.board.subscribe(), wanted)
    }

    /// The kept events after this number, or all that are kept.
    pub fn events(&self, after: Option<u64>) -> Result<Events, EventsGone> {
        self.board.borrow().events.after(after)
    }

    /// The encoder that all readers of this view share.
    pub fn channel(&self, view: View) -> Arc<Channel> {
        self.channels.lock().unwrap_or_else(PoisonError::into_inner).of(view)
    }

    /// Once this returns, no frame is made at the old pace.
    pub async fn change_pace(&self, change: PaceChange) -> Result<(), Unanswered> {
        self.ask(move |pilot| pilot.change_pace(change)).await
    }

    /// Applies a command before the next tick, unless its id has been answered before.
    pub async fn command(&self, order: Order) -> Result<Result<Ack, Refused>, Unanswered> {
        self.ask(move |pilot| pilot.obey(order)).await
    }

    /// Looks at the run between two ticks, with the time flown. The next tick waits for `look`, so
    /// it should copy what it needs and leave the rest to the caller.
    pub async fn inspect<T: Send + 'static>(
        &self,
        look: impl FnOnce(&Run, f64) -> T + Send + 'static,
    ) -> Result<T, Unanswered> {
        self.ask(move |pilot| look(pilot.run(), pilot.t_s())).await
    }

    async fn ask<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Pilot) -> T + Send + 'static,
    ) -> Result<T, Unanswered> {
        let (reply, answer) = oneshot::channel();
        let errand: Errand = Box::new(move |pilot| drop(reply.send(work(pilot))));
        self.errands.try_send(errand).map_err(|error| match error {
            TrySendError::Full(_) => Unanswered::Busy,
            TrySendError::Disconnected(_) => Unanswered::Deleted,
        })?;
        answer.await.map_err(|_| match self.end() {
            // A panic drops the reply before the pilot can publish the failure.
            Some(End::Failed) | None => Unanswered::Failed,
            Some(End::Finished | End::Deleted) => Unanswered::Deleted,
        })
    }

    pub(crate) fn note_use(&self) {
        if let Some(used) = &self.used {
            *used.lock().unwrap_or_else(PoisonError::into_inner) = Instant::now();
        }
    }

    /// How long it has held its place for nobody. One that is on its way to an end is not idle.
    pub(crate) fn idle_time(&self) -> Duration {
        let is_stuck = self.end().is_none() && (self.is_endless || self.board.borrow().pace.paused);
        if !is_stuck || self.board.receiver_count() > 0 {
            self.note_use();
        }
        let since =
            |used: &Mutex<Instant>| used.lock().unwrap_or_else(PoisonError::into_inner).elapsed();
        self.used.as_ref().map(since).unwrap_or_default()
    }

    pub(crate) fn end(&self) -> Option<End> {
        self.board.borrow().end
    }

    /// Tells the readers at once, and the pilot at its next step.
    pub(crate) fn delete(&self) {
        self.board.send_modify(|board| board.end = Some(End::Deleted));
        self.feeds.close_within(FEED_GRACE);
        // It only wakes the pilot, which a full queue does too.
        let _ = self.errands.try_send(Box::new(|_| ()));
    }
}
