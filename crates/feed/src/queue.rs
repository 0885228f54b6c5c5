//! The reports that wait for the sender, and the counts of what became of them. One lock covers
//! both, so the counts always add up.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use swarmtrack_output::Frame;

use crate::status::{FeedMetrics, Status};

/// A queued report keeps its whole frame in memory, including the rows of flocks that are not fed.
/// So the rows of all held frames are bounded too, at the queue's size plus this many.
const SPARE_ROWS: usize = 2_000_000;
/// A smaller frame counts as this many rows.
const LEAST_ROWS: usize = 10;

/// A frame, or something that holds one.
pub type SharedFrame = Arc<dyn AsRef<Frame> + Send + Sync>;

/// Some rows of one frame.
pub struct QueuedRows {
    pub frame: SharedFrame,
    /// Each with the time that it was taken at.
    pub rows: VecDeque<(usize, i64)>,
    pub due: Instant,
}

/// Where a queued report comes from.
#[derive(Clone, Copy)]
struct Origin {
    frame: u64,
    due: Instant,
}

impl QueuedRows {
    fn origin(&self) -> Origin {
        Origin { frame: (*self.frame).as_ref().seq, due: self.due }
    }

    fn weight(&self) -> usize {
        (*self.frame).as_ref().drones().len().max(LEAST_ROWS)
    }
}

pub struct Queue {
    state: Mutex<State>,
    changed: Condvar,
    metrics: FeedMetrics,
    size: usize,
}

#[derive(Default)]
struct State {
    entries: VecDeque<QueuedRows>,
    /// The reports in `entries`.
    waiting: usize,
    weight: usize,
    /// That of the oldest report that the sender has taken.
    taken: Option<Origin>,
    is_closed: bool,
    deadline: Option<Instant>,
    status: Status,
}

impl State {
    fn take(&mut self, most: usize) -> Vec<QueuedRows> {
        let (mut taken, mut room) = (Vec::new(), most.min(self.waiting));
        self.waiting -= room;
        while room > 0
            && let Some(oldest) = self.entries.front_mut()
        {
            let rows: VecDeque<_> = oldest.rows.drain(..room.min(oldest.rows.len())).collect();
            room -= rows.len();
            taken.push(QueuedRows { frame: oldest.frame.clone(), rows, due: oldest.due });
            if oldest.rows.is_empty() {
                self.weight -= oldest.weight();
                self.entries.pop_front();
            }
        }
        taken
    }

    /// That of the oldest report that is neither sent nor dropped.
    fn oldest(&self) -> Option<Origin> {
        self.taken.or(self.entries.front().map(QueuedRows::origin))
    }

    /// How late the oldest report is, which also counts toward `max_lag_ms`. Call it before reports
    /// leave the queue, sent or not.
    fn measure_lag_ms(&mut self) -> Option<u64> {
        let lag_ms = self.oldest()?.due.elapsed().as_millis() as u64;
        self.status.max_lag_ms = self.status.max_lag_ms.max(lag_ms);
        Some(lag_ms)
    }

    fn is_overdue(&self) -> bool {
        self.status.finished || self.deadline.is_some_and(|deadline| deadline <= Instant::now())
    }
}

impl Queue {
    pub fn new(name: &str, size: usize) -> Self {
        let status = Status { name: name.into(), ..Status::default() };
        let state = State { status, ..State::default() }.into();
        Self { state, changed: Condvar::new(), metrics: FeedMetrics::new(name), size }
    }

    /// Never waits. If the queue is full it drops the oldest reports, since a platform needs the
    /// newest most. Returns how many it dropped.
    pub fn push(&self, entry: QueuedRows) -> usize {
        let mut state = self.lock();
        let count = entry.rows.len();
        if state.is_closed || count == 0 {
            return 0;
        }
        state.status.offered += count as u64;
        state.status.queued += count as u64;
        self.metrics.offered.increment(count as u64);
        self.metrics.queued.increment(count as f64);
        state.waiting += count;
        state.weight += entry.weight();
        state.entries.push_back(entry);

        state.measure_lag_ms();
        let before = state.waiting;
        state.take(before.saturating_sub(self.size));
        while state.weight > self.size + SPARE_ROWS && state.entries.len() > 1 {
            let oldest = state.entries[0].rows.len();
            state.take(oldest);
        }
        let lost = before - state.waiting;
        self.count_outcome(&mut state, 0, lost);
        self.changed.notify_all();
        lost
    }

    /// Waits up to `timeout` for reports, and takes what there is. `None` is the end.
    pub fn take(&self, most: usize, timeout: Duration) -> Option<Vec<QueuedRows>> {
        let mut state = self.wait(timeout, |state| state.waiting > 0 || state.is_closed);
        if state.is_overdue() || (state.is_closed && state.waiting == 0) {
            return None;
        }
        let taken = state.take(most);
        state.taken = taken.first().map(QueuedRows::origin);
        Some(taken)
    }

    /// Counts reports that were taken as sent or as dropped.
    pub fn record_outcome(&self, sent: usize, dropped: usize) {
        let mut state = self.lock();
        // `finish` has already counted them as dropped, while the sender waited for an answer.
        if state.status.finished {
            return;
        }
        if let Some(lag) = state.taken.filter(|_| sent > 0).map(|oldest| oldest.due.elapsed()) {
            self.metrics.lag.record(lag);
            state.status.lag_ms = lag.as_millis() as u64;
        }
        state.measure_lag_ms();
        self.count_outcome(&mut state, sent, dropped);
        if state.status.queued == state.waiting as u64 {
            state.taken = None;
        }
    }

    fn count_outcome(&self, state: &mut State, sent: usize, dropped: usize) {
        let (sent, dropped) = (sent as u64, dropped as u64);
        state.status.sent += sent;
        state.status.dropped += dropped;
        state.status.queued -= sent + dropped;
        self.metrics.sent.increment(sent);
        self.metrics.dropped.increment(dropped);
        self.metrics.queued.decrement((sent + dropped) as f64);
    }

    pub fn oldest_frame(&self) -> Option<u64> {
        self.lock().oldest().map(|oldest| oldest.frame)
    }

    pub fn count_resent(&self, count: usize) {
        self.lock().status.resent += count as u64;
        self.metrics.resent.increment(count as u64);
    }

    pub fn count_ignored(&self) {
        self.lock().status.ignored += 1;
        self.metrics.ignored.increment(1);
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

    /// Whether it is closed within `timeout`.
    pub fn closes_within(&self, timeout: Duration) -> bool {
        self.wait(timeout, |state| state.is_closed).is_closed
    }

    /// Counts every remaining report as dropped. The first call announces the final status. It does
    /// so under the lock, so that a waiting thread cannot exit the process first.
    pub fn finish(&self, announce: impl FnOnce(Status)) {
        let mut state = self.lock();
        if state.status.finished {
            return;
        }
        state.measure_lag_ms();
        let left = state.status.queued as usize;
        self.count_outcome(&mut state, 0, left);
        state.take(usize::MAX);
        (state.is_closed, state.status.finished, state.taken) = (true, true, None);
        self.changed.notify_all();
        announce(state.status.clone());
    }

    /// Waits between two tries. False if the feed will have ended by then.
    pub fn pause(&self, length: Duration) -> bool {
        let end = Instant::now() + length;
        let ends_first =
            |state: &State| state.status.finished || state.deadline.is_some_and(|it| it <= end);
        !ends_first(&self.wait(length, ends_first))
    }

    /// The status once the feed has ended, or after `timeout`.
    pub fn status_after(&self, timeout: Duration) -> Status {
        let mut state = self.wait(timeout, |state| state.status.finished);
        let lag_ms = state.measure_lag_ms().unwrap_or(state.status.lag_ms);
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
