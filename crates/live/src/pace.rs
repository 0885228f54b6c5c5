//! When each instant of a mission is due on the wall clock.

use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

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
    /// See [`Pace::paused`].
    pub paused: Option<bool>,
    /// See [`Pace::time_scale`].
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

/// Every due time is counted from one anchor, so that late wakings do not add up.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Timetable {
    pub pace: Pace,
    anchor: Instant,
    anchor_s: f64,
}

impl Timetable {
    pub fn new(pace: Pace, now: Instant) -> Self {
        Self { pace, anchor: now, anchor_s: 0.0 }
    }

    /// Nothing is due while paused.
    pub fn due(&self, t_s: f64) -> Option<Instant> {
        let wait_s = (t_s - self.anchor_s).max(0.0) / self.pace.time_scale;
        (!self.pace.paused).then(|| self.anchor + Duration::from_secs_f64(wait_s))
    }

    /// A run that is behind goes on from `awaited_s`, its next step, with no backlog to rush through.
    pub fn change(&mut self, pace: Pace, now: Instant, awaited_s: f64) {
        if pace == self.pace {
            return;
        }
        let rate = if self.pace.paused { 0.0 } else { self.pace.time_scale };
        let reached_s = self.anchor_s + (now - self.anchor).as_secs_f64() * rate;
        *self = Self { pace, anchor: now, anchor_s: reached_s.min(awaited_s) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pause_and_a_new_scale_move_only_what_is_still_to_come() {
        let began = Instant::now();
        let after = |s| began + Duration::from_secs_f64(s);
        let mut timetable = Timetable::new(Pace { paused: false, time_scale: 2.0 }, began);
        assert_eq!(timetable.due(10.0), Some(after(5.0)));
        timetable.change(Pace { paused: true, time_scale: 2.0 }, after(3.0), 7.0);
        assert_eq!(timetable.due(7.0), None);
        timetable.change(Pace { paused: false, time_scale: 0.5 }, after(100.0), 7.0);
        assert_eq!(timetable.due(7.0), Some(after(102.0)));
        // Far behind, at 8 s of a due 56 s.
        timetable.change(Pace::default(), after(200.0), 8.0);
        assert_eq!(timetable.due(9.0), Some(after(201.0)));
    }
}
