//! Turns a platform's timestamps into flight seconds, by the mission's clock or by the wall clock.

use jiff::Timestamp;
use swarmtrack_answer_key::ClockMark;
use swarmtrack_input::Error;

use crate::{Key, refusal};

/// A timestamp this near the flight, in flight seconds, is taken to be early or late, and not on
/// another clock.
const NEAR_FLIGHT_S: f64 = 60.0;

/// A time as a file states it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Time {
    /// Seconds since the mission's start.
    Flight(f64),
    /// Seconds since 1970, by one clock or the other.
    Unix(f64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ClockKind {
    Mission,
    Wall,
}

impl ClockKind {
    pub const KEYWORDS: &[(&str, Self)] = &[("mission", Self::Mission), ("wall", Self::Wall)];

    pub fn keyword(self) -> &'static str {
        Self::KEYWORDS[self as usize].0
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Clock {
    pub kind: ClockKind,
    /// At least one, in order of time.
    marks: Vec<ClockMark>,
    end_s: f64,
}

impl Clock {
    /// The clocks that a file may use. That of the reports' own timestamps comes first.
    pub fn all(key: &Key, chosen: Option<ClockKind>) -> Result<Vec<Self>, Error> {
        let start = ClockMark { t_s: 0.0, unix_ms: key.plan.start_unix_ms, time_scale: 1.0 };
        let clock = |kind, marks| Self { kind, marks, end_s: key.end_s() };
        let mut clocks = vec![
            clock(ClockKind::Mission, vec![start]),
            clock(ClockKind::Wall, key.wall_clock.clone()),
        ];
        if key.delivery.clock.as_deref() == Some("wall") {
            clocks.reverse();
        }
        clocks.retain(|it| !it.marks.is_empty() && chosen.is_none_or(|kind| kind == it.kind));
        if clocks.is_empty() {
            let message = "is wall, but only the key of a feed or a simulation has a wall_clock";
            return Err(refusal("clock", message));
        }
        Ok(clocks)
    }

    /// Leaves out the clocks by which none of a file's times is near the flight. If that is all of
    /// them, the error says how far off the file is.
    pub fn that_fit<'a>(
        clocks: &'a [Self],
        path: &str,
        times: impl Iterator<Item = Time> + Clone,
    ) -> Result<Vec<&'a Self>, Error> {
        let Some(first) = times.clone().next() else { return Ok(clocks.iter().collect()) };
        let fits = |clock: &&Self| times.clone().any(|time| clock.is_near_flight(time));
        let fitting: Vec<_> = clocks.iter().filter(fits).collect();
        if !fitting.is_empty() {
            return Ok(fitting);
        }
        let found = match first {
            Time::Flight(t_s) => format!("t_s {t_s}, and the flight lasted {} s", clocks[0].end_s),
            Time::Unix(unix_s) => {
                let start = |clock: &Self| {
                    let time = format_time(clock.marks[0].unix_ms as f64 / 1e3);
                    format!("{time} by the {} clock", clock.kind.keyword())
                };
                let starts = Vec::from_iter(clocks.iter().map(start)).join(", and at ");
                format!("{}, and the flight began at {starts}", format_time(unix_s))
            }
        };
        Err(refusal(
            path,
            format!(
                "every time lies outside the flight: the first is {found}. Check the clock and \
                 the time zone, and that the key is from the same run; only the key of a feed or \
                 a simulation knows the wall clock"
            ),
        ))
    }

    /// Seconds since the mission's start. All of a pause is the instant at which it began.
    pub fn flight_s(&self, time: Time) -> f64 {
        let unix_s = match time {
            Time::Flight(t_s) => return t_s,
            Time::Unix(unix_s) => unix_s,
        };
        let since_s = |mark: &ClockMark| unix_s - mark.unix_ms as f64 / 1e3;
        let passed = self.marks.partition_point(|mark| since_s(mark) >= 0.0);
        let mark = &self.marks[passed.saturating_sub(1)];
        // Before the first mark, time runs even if the flight began paused.
        let time_scale = if passed == 0 { mark.time_scale.max(1.0) } else { mark.time_scale };
        // Rounding takes out the error of subtracting two Unix times.
        mark.t_s + (since_s(mark) * 1e6).round() / 1e6 * time_scale
    }

    pub fn is_near_flight(&self, time: Time) -> bool {
        (-NEAR_FLIGHT_S..=self.end_s + NEAR_FLIGHT_S).contains(&self.flight_s(time))
    }

    /// The flight seconds in a millisecond of this clock, to which reports' timestamps are rounded.
    pub fn resolution_s(&self) -> f64 {
        self.marks.iter().map(|mark| mark.time_scale / 1e3).fold(0.0, f64::max)
    }
}

/// RFC 3339, to the millisecond.
pub(crate) fn format_time(unix_s: f64) -> String {
    match Timestamp::from_millisecond((unix_s * 1e3).round() as i64) {
        Ok(time) => format!("{time:.3}"),
        Err(_) => format!("{unix_s} s after 1970"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wall_clock_follows_pauses_and_changes_of_pace() {
        let marks = [(0.0, 100, 10.0), (50.0, 105, 0.0), (50.0, 200, 0.5)];
        let mark =
            |(t_s, s, time_scale): (_, i64, _)| ClockMark { t_s, unix_ms: s * 1000, time_scale };
        let clock = Clock { kind: ClockKind::Wall, marks: marks.map(mark).into(), end_s: 60.0 };
        let flight_s = [99.0, 101.5, 150.0, 204.0].map(|it| clock.flight_s(Time::Unix(it)));
        assert_eq!(flight_s, [-10.0, 15.0, 50.0, 52.0]);
    }
}
