//! Remembers when past samples were due on the wall clock, so that a report that a fault delays
//! keeps its original timestamp.

use std::collections::VecDeque;

/// Over five hours at the highest sample rate, in 16 MB. The time of an older sample is estimated
/// from the oldest one kept, as if the run had been in real time.
const KEPT_SAMPLES: usize = 1_000_000;

/// Pairs of mission time and Unix time, in milliseconds, for the samples that faults apply to.
#[derive(Debug, Default)]
pub(crate) struct DueTimes(VecDeque<(u64, i64)>);

impl DueTimes {
    pub fn note(&mut self, t_ms: u64, due_unix_ms: i64) {
        if self.0.len() == KEPT_SAMPLES {
            self.0.pop_front();
        }
        self.0.push_back((t_ms, due_unix_ms));
    }

    /// When the sample at `t_ms` was due. `t_ms` must be no later than the last time that was
    /// noted.
    pub fn due_unix_ms(&self, t_ms: u64) -> i64 {
        let (noted_ms, due_unix_ms) = self.0[self.0.partition_point(|noted| noted.0 < t_ms)];
        due_unix_ms.saturating_sub_unsigned(noted_ms - t_ms)
    }
}
