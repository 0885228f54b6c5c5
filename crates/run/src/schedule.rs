//! When samples are due. It is all integers, so that nothing drifts however long the run.

/// Sample k is at round(1000 k / `sample_hz`) ms, halves up, in the tick that holds that instant.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SampleSchedule {
    /// The time between samples is this many milliseconds, divided by `period_divisor`.
    period_dividend: u128,
    period_divisor: u128,
    tick_hz: u64,
    /// Inclusive. An endless run has none.
    end_ms: Option<u64>,
    next_seq: u64,
}

/// A sample to take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DueSample {
    pub seq: u64,
    pub t_ms: u64,
    /// How far into its tick it is.
    pub offset_s: f64,
}

impl SampleSchedule {
    /// Takes values within a mission's ranges.
    pub fn new(tick_hz: u32, sample_hz: f64, duration_s: Option<f64>) -> Self {
        // The rate is the decimal that the user wrote, not the binary fraction nearest to it.
        let decimal = sample_hz.to_string();
        let places = decimal.split_once('.').map_or(0, |(_, fraction)| fraction.len() as u32);
        let digits = decimal.bytes().filter(u8::is_ascii_digit);
        Self {
            period_dividend: 1000 * 10u128.pow(places),
            period_divisor: digits.fold(0, |number, digit| 10 * number + u128::from(digit - b'0')),
            tick_hz: tick_hz.into(),
            // By way of microseconds, since 1.001 * 1000 is a little less than 1001.
            end_ms: duration_s.map(|seconds| (seconds * 1e6).round() as u64 / 1000),
            next_seq: 0,
        }
    }

    /// The number of ticks that begin at or before the end. It does not depend on the sample
    /// rate, so that the rate cannot change a run's summary.
    pub fn tick_count(&self) -> Option<u64> {
        self.end_ms.map(|end_ms| end_ms * self.tick_hz / 1000 + 1)
    }

    /// How far into the last tick the mission ends.
    pub fn end_offset_s(&self) -> f64 {
        self.offset_s(self.end_ms.unwrap_or(0))
    }

    fn offset_s(&self, t_ms: u64) -> f64 {
        (t_ms * self.tick_hz % 1000) as f64 / (1000 * self.tick_hz) as f64
    }

    /// Whether the last sample has been taken.
    pub fn is_finished(&self) -> bool {
        self.end_ms.is_some_and(|end_ms| self.time_ms(self.next_seq) > end_ms)
    }

    fn time_ms(&self, seq: u64) -> u64 {
        ((2 * u128::from(seq) * self.period_dividend + self.period_divisor)
            / (2 * self.period_divisor)) as u64
    }

    /// Takes the next sample if it falls in `tick`. Ticks must be asked for in order.
    pub fn next_in(&mut self, tick: u64) -> Option<DueSample> {
        let seq = self.next_seq;
        let t_ms = self.time_ms(seq);
        let milliticks = t_ms * self.tick_hz;
        if milliticks / 1000 != tick || self.end_ms.is_some_and(|end_ms| t_ms > end_ms) {
            return None;
        }
        self.next_seq += 1;
        Some(DueSample { seq, t_ms, offset_s: self.offset_s(t_ms) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn times_ms(tick_hz: u32, sample_hz: f64, duration_s: f64) -> Vec<u64> {
        let mut schedule = SampleSchedule::new(tick_hz, sample_hz, Some(duration_s));
        let mut times = Vec::new();
        for tick in 0..schedule.tick_count().unwrap() {
            while let Some(DueSample { seq, t_ms, offset_s }) = schedule.next_in(tick) {
                let tick_s = 1.0 / f64::from(tick_hz);
                assert!((0.0..tick_s).contains(&offset_s) && seq == times.len() as u64);
                assert!((tick as f64 * tick_s + offset_s - t_ms as f64 / 1000.0).abs() < 1e-9);
                times.push(t_ms);
            }
        }
        times
    }

    #[test]
    fn samples_fall_on_the_nearest_millisecond_whatever_the_tick_rate() {
        for tick_hz in 5..=100 {
            assert_eq!(times_ms(tick_hz, 3.0, 1.0), [0, 333, 667, 1000]);
            assert_eq!(times_ms(tick_hz, 3.2, 1.0), [0, 313, 625, 938]);
            assert_eq!(times_ms(tick_hz, 50.0, 0.07), [0, 20, 40, 60]);
            assert_eq!(times_ms(tick_hz, 0.01, 250.0), [0, 100_000, 200_000]);
            assert_eq!(times_ms(tick_hz, 1.0 / 3.0, 6.0), [0, 3000, 6000]);
        }
    }

    #[test]
    fn the_end_is_inclusive() {
        assert_eq!(times_ms(10, 1.0, 0.0), [0]);
        assert_eq!(times_ms(10, 1.0, 0.9999), [0]);
        assert_eq!(times_ms(10, 0.999, 1.001), [0, 1001]);
        assert_eq!(times_ms(10, 10.0, 0.3), [0, 100, 200, 300]);
    }

    #[test]
    fn thirty_years_bring_no_drift() {
        let mut schedule =
            SampleSchedule { next_seq: 700_000_000, ..SampleSchedule::new(7, 0.7, None) };
        let due = DueSample { seq: 700_000_000, t_ms: 1_000_000_000_000, offset_s: 0.0 };
        assert_eq!(schedule.next_in(7_000_000_000), Some(due));
    }
}
