//! The thread that flies one simulation against the clock.
//!
//! It works one tick ahead: a tick is computed as soon as the one before has begun, and its frames
//! are held until they are due. So the time that a tick takes adds nothing to the lag, as long as
//! it is shorter than the tick. Ticks are never skipped: a run that cannot keep up is late.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use metrics::{counter, histogram};
use swarmtrack_output::Error;
use swarmtrack_run::Run;
use tokio::sync::watch;

use crate::orders::{Ack, Order, Orders, Refused};
use crate::pace::Timetable;
use crate::ring::Ring;
use crate::simulation::Board;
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
}

impl Pilot {
    /// Flies the first tick, so that frame 0 is there even while paused.
    pub fn new(mut run: Run, pace: Pace, bounds: Bounds) -> Result<Self, Error> {
        let mut ahead = fly_tick(&mut run)?;
        let mut first = ahead.pop_front().expect("sample 0 is in tick 0");
        first.due_unix_ms = unix_ms(SystemTime::now());
        let ring = Ring::new(first, bounds.kept_positions);
        let board = watch::Sender::new(Board { ring, end: None, pace, t_s: 0.0, lag_ms: 0 });
        let timetable = Timetable::new(pace, Instant::now());
        Ok(Self { orders: Orders::new(bounds, &run), run, timetable, board, ahead })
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
            let keep_time = |board: &mut Board| {
                (board.t_s, board.lag_ms) = (t_s.max(board.t_s), lag.as_millis() as u64);
            };
            if let Some(mut shot) = self.ahead.pop_front() {
                (shot.lag, shot.due_unix_ms) = (lag, unix_ms(SystemTime::now() - lag));
                histogram!(meters::LAG).record(lag);
                self.board.send_modify(|board| {
                    keep_time(board);
                    board.ring.push(shot);
                });
                continue;
            }
            // There is nothing in this for readers, so they sleep on.
            self.board.send_if_modified(|board| {
                keep_time(board);
                false
            });
            if self.run.is_over() {
                break;
            }
            self.ahead = fly_tick(&mut self.run)?;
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

fn fly_tick(run: &mut Run) -> Result<VecDeque<Shot>, Error> {
    let warned = run.refusals().len();
    let samples = run.tick_on_pool().unwrap_or_default();
    counter!(meters::TICKS).increment(1);
    for warning in &run.refusals()[warned..] {
        tracing::warn!(warning, "a scheduled command did not apply");
    }
    samples.into_iter().map(|sample| Shot::new(&run.plan().frame, sample)).collect()
}

fn unix_ms(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as i64)
}
