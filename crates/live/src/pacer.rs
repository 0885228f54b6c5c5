//! Paces a run against the wall clock, for both a simulation and `swarmtrack feed`.
//!
//! The run works one tick ahead: a tick is computed as soon as the one before has begun, and its
//! frames are held until they are due. So computing adds nothing to the lag, as long as it is faster
//! than real time. Ticks are never skipped: a run that cannot keep up is late.
//!
//! The pacer never reads the clock and never sleeps. It says what comes next and when, and the
//! caller waits in its own way: a simulation answers requests meanwhile, and a feed watches for a stop.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use swarmtrack_run::Run;

/// How fast a simulation runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pace {
    /// Whether its clock stands still.
    pub paused: bool,
    /// Simulated seconds in each real one.
    pub time_scale: f64,
}

impl Pace {
    /// The allowed values of `time_scale`.
    pub const TIME_SCALE: RangeInclusive<f64> = 0.01..=10_000.0;
}

impl Default for Pace {
    fn default() -> Self {
        Self { paused: false, time_scale: 1.0 }
    }
}

/// A change of [`Pace`]. What it leaves out stays as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PaceChange {
    /// Whether to pause or resume.
    pub paused: Option<bool>,
    /// The new time scale.
    pub time_scale: Option<f64>,
}

impl PaceChange {
    /// `pace` with this change.
    pub fn over(self, pace: Pace) -> Pace {
        Pace {
            paused: self.paused.unwrap_or(pace.paused),
            time_scale: self.time_scale.unwrap_or(pace.time_scale),
        }
    }
}

/// A tick that has been computed, with its frames of type `F`.
#[derive(Debug)]
pub struct Tick<F> {
    start_s: f64,
    /// When the tick after it starts.
    next_start_s: f64,
    /// Each with its time in the mission, in order.
    frames: VecDeque<(f64, F)>,
    /// When the mission ends, if this is its last tick.
    end_s: Option<f64>,
}

impl<F> Tick<F> {
    /// The tick that `run` has just computed. Each frame comes with its time in the mission.
    pub fn last_of(run: &Run, frames: VecDeque<(f64, F)>) -> Self {
        let start_s = run.tick_start_s(run.progress().ticks_flown - 1);
        let end_s = run.is_over().then(|| run.plan().duration_s.unwrap_or(start_s));
        Self { start_s, next_start_s: run.flown_s(), frames, end_s }
    }
}

/// What the caller of a [`Pacer`] does once the time has come.
#[derive(Debug, PartialEq)]
pub enum Action<F> {
    /// Send this frame.
    Publish(F),
    /// Compute the next tick, and pass it to [`Pacer::load`].
    ComputeTick,
    /// Stop: the mission is over.
    Finish,
}

/// Holds the frames of one tick, and says when each [`Action`] is due.
#[derive(Debug)]
pub struct Pacer<F> {
    pace: Pace,
    /// Every due time is counted from this one instant, so that late wake-ups do not add up.
    anchor: Instant,
    /// The time in the mission at `anchor`.
    anchor_s: f64,
    tick: Tick<F>,
}

impl<F> Pacer<F> {
    /// Starts the mission's clock at `now`.
    pub fn new(pace: Pace, now: Instant, first: Tick<F>) -> Self {
        Self { pace, anchor: now, anchor_s: 0.0, tick: first }
    }

    /// The pace in force.
    pub fn pace(&self) -> Pace {
        self.pace
    }

    /// The time in the mission at which the pace last changed.
    pub fn paced_since_s(&self) -> f64 {
        self.anchor_s
    }

    /// The time in the mission of the next action.
    pub fn next_s(&self) -> f64 {
        let Tick { start_s, frames, end_s, .. } = &self.tick;
        frames.front().map(|&(t_s, _)| t_s).or(*end_s).unwrap_or(*start_s)
    }

    /// Whether the next action must be taken for the flight to be known up to `t_s`. The tick after
    /// the one that holds `t_s` is not needed, and would delay the next command.
    pub(crate) fn is_next_needed_for(&self, t_s: f64) -> bool {
        let Tick { frames, end_s, next_start_s, .. } = &self.tick;
        frames.front().map(|&(frame_s, _)| frame_s).or(*end_s).unwrap_or(*next_start_s) <= t_s
    }

    /// When the next action is due, which may be in the past. Nothing is due while paused.
    pub fn next_due(&self) -> Option<Instant> {
        self.due(self.next_s())
    }

    /// When this time in the mission is due, unless it is paused.
    pub fn due(&self, t_s: f64) -> Option<Instant> {
        let wait_s = (t_s - self.anchor_s).max(0.0) / self.pace.time_scale;
        (!self.pace.paused).then(|| self.anchor + Duration::from_secs_f64(wait_s))
    }

    /// Takes the next action, whether or not it is due yet.
    pub fn take(&mut self) -> Action<F> {
        match self.tick.frames.pop_front() {
            Some((_, frame)) => Action::Publish(frame),
            None if self.tick.end_s.is_some() => Action::Finish,
            None => Action::ComputeTick,
        }
    }

    /// Takes the tick that [`Action::ComputeTick`] asked for.
    pub fn load(&mut self, tick: Tick<F>) {
        self.tick = tick;
    }

    /// Sets the mission's clock to `t_s` at `now`, for a run that has caught up without waiting.
    pub(crate) fn set_clock(&mut self, t_s: f64, now: Instant) {
        (self.anchor, self.anchor_s) = (now, t_s);
    }

    /// Changes the pace from `now` on. A run that is behind carries on from its next action, so it
    /// has no backlog to rush through.
    pub fn set_pace(&mut self, pace: Pace, now: Instant) {
        if pace == self.pace {
            return;
        }
        let rate = if self.pace.paused { 0.0 } else { self.pace.time_scale };
        let reached_s = self.anchor_s + (now - self.anchor).as_secs_f64() * rate;
        (self.pace, self.anchor, self.anchor_s) = (pace, now, reached_s.min(self.next_s()));
    }
}

#[cfg(test)]
mod tests {
    use super::Action::{ComputeTick, Finish, Publish};
    use super::*;

    const DOUBLE: Pace = Pace { paused: false, time_scale: 2.0 };

    /// A tick whose frames are their own times.
    fn tick(start_s: f64, frames_s: &[f64], end_s: Option<f64>) -> Tick<f64> {
        Tick {
            start_s,
            next_start_s: start_s + 1.0,
            frames: frames_s.iter().map(|&t_s| (t_s, t_s)).collect(),
            end_s,
        }
    }

    /// Takes the next action, with the real seconds after `began` at which it is due.
    fn next(pacer: &mut Pacer<f64>, began: Instant) -> (f64, Action<f64>) {
        ((pacer.next_due().unwrap() - began).as_secs_f64(), pacer.take())
    }

    #[test]
    fn frames_wait_for_their_time_and_the_run_stays_one_tick_ahead() {
        let began = Instant::now();
        let mut pacer = Pacer::new(DOUBLE, began, tick(0.0, &[0.0, 0.5], None));
        assert_eq!(next(&mut pacer, began), (0.0, Publish(0.0)));
        assert_eq!(next(&mut pacer, began), (0.25, Publish(0.5)));
        assert_eq!(next(&mut pacer, began), (0.0, ComputeTick));
        // With no frame to wait for, it still waits for the tick to begin.
        pacer.load(tick(1.0, &[], None));
        assert_eq!(next(&mut pacer, began), (0.5, ComputeTick));
        pacer.load(tick(2.0, &[2.5], Some(3.0)));
        assert_eq!(next(&mut pacer, began), (1.25, Publish(2.5)));
        assert_eq!(next(&mut pacer, began), (1.5, Finish));
    }

    #[test]
    fn a_pause_and_a_new_scale_move_only_what_is_still_to_come() {
        let began = Instant::now();
        let after = |s| began + Duration::from_secs_f64(s);
        let mut pacer = Pacer::new(DOUBLE, began, tick(7.0, &[7.0, 8.0, 9.0], None));
        pacer.set_pace(Pace { paused: true, ..DOUBLE }, after(3.0));
        assert_eq!(pacer.next_due(), None);
        // It paused at 6 s of the mission, so 1 s is left, which takes 2 s at half speed.
        pacer.set_pace(Pace { paused: false, time_scale: 0.5 }, after(100.0));
        assert_eq!(next(&mut pacer, began), (102.0, Publish(7.0)));
        // Far behind: the clock says 56 s of the mission, and the next frame is that of 8 s.
        pacer.set_pace(Pace::default(), after(200.0));
        assert_eq!(next(&mut pacer, began), (200.0, Publish(8.0)));
        assert_eq!(next(&mut pacer, began), (201.0, Publish(9.0)));
    }
}
