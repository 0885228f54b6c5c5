//! The reports between the clock and the sender, and the books on them. One lock covers both, so
//! the counts always add up.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use swarmtrack_output::Frame;

use crate::status::{Meters, Status};

/// A queued report keeps its whole frame alive, with the rows of flocks that are not fed. A frame
/// weighs at least [`LEAST_ROWS`], and those held may have this many more rows than the queue's size.
const SPARE_ROWS: usize = 2_000_000;
const LEAST_ROWS: usize = 10;

/// A frame, or something that holds one.
pub type SharedFrame = Arc<dyn AsRef<Frame> + Send + Sync>;

/// Some rows of one frame.
pub struct Parcel {
    pub frame: SharedFrame,
    /// Each with the time that it was taken at.
    pub rows: VecDeque<(usize, i64)>,
    pub due: Instant,
}

impl Parcel {
    fn weight(&self) -> usize {
        (*self.frame).as_ref().drones().len().max(LEAST_ROWS)
    }
}

pub struct Queue {
    state: Mutex<State>,
    changed: Condvar,
    meters: Meters,
    size: usize,
}

#[derive(Default)]
struct State {
    parcels: VecDeque<Parcel>,
    /// The reports in `parcels`.
    waiting: usize,
    weight: usize,
    /// When the oldest report in the sender's hands was due.
    taken_due: Option<Instant>,
    is_closed: bool,
    deadline: Option<Instant>,
    status: Status,
}

impl State {
    fn take(&mut self, most: usize) -> Vec<Parcel> {
        let (mut taken, mut room) = (Vec::new(), most.min(self.waiting));
        self.waiting -= room;
        while room > 0
            && let Some(oldest) = self.parcels.front_mut()
        {
            let rows: VecDeque<_> = oldest.rows.drain(..room.min(oldest.rows.len())).collect();
            room -= rows.len();
            taken.push(Parcel { frame: oldest.frame.clone(), rows, due: oldest.due });
            if oldest.rows.is_empty() {
                self.weight -= oldest.weight();
                self.parcels.pop_front();
            }
        }
        taken
    }

    fn is_overdue(&self) -> bool {
        self.status.finished || self.deadline.is_some_and(|deadline| deadline <= Instant::now())
    }
}

impl Queue {
    pub fn new(name: &str, size: usize) -> Self {
        let status = Status { name: name.into(), ..Status::default() };
        let state = State { status, ..State::default() }.into();
        Self { state, changed: Condvar::new(), meters: Meters::new(name), size }
    }

    /// Never waits. The oldest reports make room, since a platform wants the present; it returns how many.
    pub fn push(&self, parcel: Parcel) -> usize {
        let mut state = self.lock();
        let count = parcel.rows.len();
        if state.is_closed || count == 0 {
            return 0;
        }
        state.status.offered += count as u64;
        state.status.queued += count as u64;
        self.meters.offered.increment(count as u64);
        self.meters.queued.increment(count as f64);
        state.waiting += count;
        state.weight += parcel.weight();
        state.parcels.push_back(parcel);

        let before = state.waiting;
        state.take(before.saturating_sub(self.size));
        while state.weight > self.size + SPARE_ROWS && state.parcels.len() > 1 {
            let oldest = state.parcels[0].rows.len();
            state.take(oldest);
        }
        let lost = before - state.waiting;
        self.book(&mut state, 0, lost);
        self.changed.notify_all();
        lost
    }

    /// Waits up to `patience` for reports, and takes what there is. `None` is the end.
    pub fn take(&self, most: usize, patience: Duration) -> Option<Vec<Parcel>> {
        let mut state = self.wait(patience, |state| state.waiting > 0 || state.is_closed);
        if state.is_overdue() || (state.is_closed && state.waiting == 0) {
            return None;
        }
        let taken = state.take(most);
        state.taken_due = taken.first().map(|parcel| parcel.due);
        Some(taken)
    }

    /// Settles reports that were taken.
    pub fn settle(&self, sent: usize, dropped: usize) {
        let mut state = self.lock();
        // They were written off while the sender was still waiting for an answer.
        if state.status.finished {
            return;
        }
        if let Some(lag) = state.taken_due.filter(|_| sent > 0).map(|due| due.elapsed()) {
            self.meters.lag.record(lag);
            state.status.lag_ms = lag.as_millis() as u64;
            state.status.max_lag_ms = state.status.max_lag_ms.max(state.status.lag_ms);
        }
        self.book(&mut state, sent, dropped);
        if state.status.queued == state.waiting as u64 {
            state.taken_due = None;
        }
    }

    fn book(&self, state: &mut State, sent: usize, dropped: usize) {
        let (sent, dropped) = (sent as u64, dropped as u64);
        state.status.sent += sent;
        state.status.dropped += dropped;
        state.status.queued -= sent + dropped;
        self.meters.sent.increment(sent);
        self.meters.dropped.increment(dropped);
        self.meters.queued.decrement((sent + dropped) as f64);
    }

    pub fn count_resent(&self, count: usize) {
        self.lock().status.resent += count as u64;
        self.meters.resent.increment(count as u64);
    }

    pub fn note_error(&self, error: &str) {
        self.lock().status.last_error = Some(error.into());
    }

    /// No more reports will come. Those that are left may be sent until the deadline, if there is one.
    pub fn close(&self, deadline: Option<Instant>) {
        let mut state = self.lock();
        state.is_closed = true;
        state.deadline = state.deadline.into_iter().chain(deadline).min();
        self.changed.notify_all();
    }

    /// Whether it is closed within `patience`.
    pub fn closes_within(&self, patience: Duration) -> bool {
        self.wait(patience, |state| state.is_closed).is_closed
    }

    /// Counts all that is not settled as dropped. The first call announces the final status, before
    /// anyone who waits for the end can go on and end the process.
    pub fn finish(&self, announce: impl FnOnce(Status)) {
        let mut state = self.lock();
        if state.status.finished {
            return;
        }
        let left = state.status.queued as usize;
        self.book(&mut state, 0, left);
        state.take(usize::MAX);
        (state.is_closed, state.status.finished, state.taken_due) = (true, true, None);
        self.changed.notify_all();
        announce(state.status.clone());
    }

    /// Waits between two tries. False if the feed will have ended by then.
    pub fn pause(&self, length: Duration) -> bool {
        let end = Instant::now() + length;
        let is_vain =
            |state: &State| state.status.finished || state.deadline.is_some_and(|it| it <= end);
        !is_vain(&self.wait(length, is_vain))
    }

    /// The status once the feed has ended, or after `patience`.
    pub fn status_after(&self, patience: Duration) -> Status {
        let state = self.wait(patience, |state| state.status.finished);
        let oldest = state.taken_due.or(state.parcels.front().map(|parcel| parcel.due));
        let lag_ms = oldest.map_or(state.status.lag_ms, |due| due.elapsed().as_millis() as u64);
        Status { lag_ms, ..state.status.clone() }
    }

    fn wait(&self, most: Duration, until: impl Fn(&State) -> bool) -> MutexGuard<'_, State> {
        let waited = self.changed.wait_timeout_while(self.lock(), most, |state| !until(state));
        waited.unwrap_or_else(PoisonError::into_inner).0
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
