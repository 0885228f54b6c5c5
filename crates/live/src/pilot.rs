//! The thread that flies one simulation against the clock.
//!
//! It works one tick ahead: a tick is computed as soon as the one before has begun, and its frames
//! are held until they are due. So the time that a tick takes adds nothing to the lag, as long as
//! it is shorter than the tick. Ticks are never skipped: a run that cannot keep up is late.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use metrics::{counter, histogram};
use swarmtrack_answer_key::Event;
use swarmtrack_output::Error;
use swarmtrack_run::{Run, Step};
use tokio::sync::watch;

use crate::events::EventLog;
use crate::feeds::Feeds;
use crate::orders::{Ack, Order, Orders, Refused};
use crate::pace::Timetable;
use crate::ring::Ring;
use crate::simulation::Board;
use crate::stamps::Stamps;
use crate::{Bounds, End, Pace, PaceChange, Shot, meters};

/// Work that a caller wants done between two ticks.
pub(crate) type Errand = Box<dyn FnOnce(&mut Pilot) + Send>;

/// How long errands may hold up a step that is due, so that a flood of them cannot stop the clock.
const ERRAND_TURN: Duration = Duration::from_millis(5);

pub(crate) struct Pilot {
    run: Run,
    orders: Orders,
    timetable: Timetable,
    pub board: watch::Sender<Board>,
    /// Computed, and not yet due.
    ahead: VecDeque<Shot>,
    events_ahead: VecDeque<Event>,
    stamps: Stamps,
    feeds: Arc<Feeds>,
}

impl Pilot {
    /// Flies the first tick, so that frame 0 is there even while paused.
    pub fn new(mut run: Run, pace: Pace, bounds: Bounds) -> Result<Self, Error> {
        let (mut events_ahead, mut stamps) = Default::default();
        let mut ahead = fly_tick(&mut run, &mut events_ahead)?;
        let mut first = ahead.pop_front().expect("sample 0 is in tick 0");
        first.stamp(unix_ms(SystemTime::now()), Duration::ZERO, &mut stamps);
        let mut events = EventLog::new(run.plan().start_unix_ms);
        events.take_due(&mut events_ahead, 0.0, run.roster());
        let ring = Ring::new(first, bounds.kept_positions);
        let board =
            watch::Sender::new(Board { ring, events, end: None, pace, t_s: 0.0, lag_ms: 0 });
        let timetable = Timetable::new(pace, Instant::now());
        Ok(Self {
            orders: Orders::new(bounds, &run),
            run,
            timetable,
            board,
            ahead,
            events_ahead,
            stamps,
            feeds: Arc::default(),
        })
    }

    /// They get every frame, from frame 0.
    pub fn connect(&mut self, feeds: Arc<Feeds>) {
        self.feeds = feeds;
        self.offer_newest(Instant::now());
    }

    fn offer_newest(&self, due: Instant) {
        let newest = self.board.borrow().ring.newest().clone();
        self.feeds.offer(&newest, due);
    }

    pub fn run(&self) -> &Run {
        &self.run
    }

    pub fn t_s(&self) -> f64 {
        self.board.borrow().t_s
    }

    pub fn change_pace(&mut self, change: PaceChange) {
        let pace = change.over(self.timetable.pace);
        self.timetable.change(pace, Instant::now(), self.awaited_s());
        self.board.send_modify(|board| board.pace = pace);
    }

    pub fn obey(&mut self, order: Order) -> Result<Ack, Refused> {
        let has_ended = self.end().is_some();
        self.orders.answer(order, &mut self.run, has_ended)
    }

    /// Flies to the end, then answers errands for `keep`. Deletion cuts both short.
    pub fn serve(mut self, errands: &Receiver<Errand>, keep: Duration) {
        let end = match catch_unwind(AssertUnwindSafe(|| self.fly(errands))) {
            Ok(Ok(())) => End::Finished,
            Ok(Err(error)) => {
                tracing::error!(%error, "a simulation failed");
                End::Failed
            }
            Err(_) => End::Failed,
        };
        self.board.send_modify(|board| board.end = board.end.or(Some(end)));
        self.feeds.close();
        let ended = Instant::now();
        while self.end() != Some(End::Deleted)
            && let Some(left) = keep.checked_sub(ended.elapsed())
            && let Ok(errand) = errands.recv_timeout(left)
        {
            // A failed run may panic again. Its caller is told by the dropped reply.
            let _ = catch_unwind(AssertUnwindSafe(|| errand(&mut self)));
        }
    }

    fn end(&self) -> Option<End> {
        self.board.borrow().end
    }

    fn fly(&mut self, errands: &Receiver<Errand>) -> Result<(), Error> {
        while let Some(due) = self.wait(errands) {
            let (t_s, lag) = (self.awaited_s(), due.elapsed());
            let is_end = self.ahead.is_empty() && self.run.is_over();
            let events_until_s = if is_end { f64::INFINITY } else { t_s };
            let mut keep_time = |board: &mut Board| {
                (board.t_s, board.lag_ms) = (t_s.max(board.t_s), lag.as_millis() as u64);
                board.events.take_due(&mut self.events_ahead, events_until_s, self.run.roster())
            };
            if let Some(mut shot) = self.ahead.pop_front() {
                shot.stamp(unix_ms(SystemTime::now() - lag), lag, &mut self.stamps);
                histogram!(meters::LAG).record(lag);
                self.board.send_modify(|board| {
                    keep_time(board);
                    board.ring.push(shot);
                });
                self.offer_newest(due);
                continue;
            }
            // Unless there are events in this, readers sleep on.
            self.board.send_if_modified(keep_time);
            if is_end {
                break;
            }
            self.ahead = fly_tick(&mut self.run, &mut self.events_ahead)?;
        }
        Ok(())
    }

    /// The time of the next step: a frame, the start of the tick that was computed last, or the end.
    fn awaited_s(&self) -> f64 {
        match (self.ahead.front(), self.run.plan().duration_s) {
            (Some(shot), _) => shot.t_s(),
            (None, Some(duration_s)) if self.run.is_over() => duration_s,
            (None, _) => self.run.tick_start_s(self.run.progress().ticks_flown - 1),
        }
    }

    /// Runs errands until the next step is due, and says when that was. `None` is deletion.
    fn wait(&mut self, errands: &Receiver<Errand>) -> Option<Instant> {
        let turn_ends = Instant::now() + ERRAND_TURN;
        while self.end().is_none() {
            let now = Instant::now();
            let errand = match self.timetable.due(self.awaited_s()) {
                None => errands.recv().ok()?,
                Some(due) if now < due => match errands.recv_timeout(due - now) {
                    Ok(errand) => errand,
                    Err(_) => return Some(due),
                },
                Some(due) if now >= turn_ends => return Some(due),
                Some(due) => match errands.try_recv() {
                    Ok(errand) => errand,
                    Err(_) => return Some(due),
                },
            };
            errand(self);
        }
        None
    }
}

fn fly_tick(run: &mut Run, events_ahead: &mut VecDeque<Event>) -> Result<VecDeque<Shot>, Error> {
    let warned = run.refusals().len();
    let lost = run.losses().len();
    let Step { samples, events } = run.step().unwrap_or_default();
    events_ahead.extend(events);
    if run.losses().len() > lost {
        tracing::warn!(warning = run.losses().join("; "), "a simulation has reached a bound");
    }
    counter!(meters::TICKS).increment(1);
    for warning in &run.refusals()[warned..] {
        tracing::warn!(warning, "a scheduled command did not apply");
    }
    samples.into_iter().map(|sample| Shot::new(&run.plan().frame, sample)).collect()
}

fn unix_ms(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as i64)
}
