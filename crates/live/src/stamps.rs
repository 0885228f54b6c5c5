//! When past samples were due on the wall clock, so that a late report keeps its old timestamp.

use std::collections::VecDeque;

/// Over five hours at the highest sample rate, in 16 MB. Anything older is counted back from the
/// oldest, as if in real time.
const KEPT_SAMPLES: usize = 1_000_000;

/// The mission's time and the wall's, for the samples that faults have had a say in.
#[derive(Debug, Default)]
pub(crate) struct Stamps(VecDeque<(u64, i64)>);

impl Stamps {
    pub fn note(&mut self, t_ms: u64, due_unix_ms: i64) {
        if self.0.len() == KEPT_SAMPLES {
            self.0.pop_front();
        }
        self.0.push_back((t_ms, due_unix_ms));
    }

    /// For a time no later than the last that was noted.
    pub fn due_unix_ms(&self, t_ms: u64) -> i64 {
        let (noted_ms, due_unix_ms) = self.0[self.0.partition_point(|noted| noted.0 < t_ms)];
        due_unix_ms.saturating_sub_unsigned(noted_ms - t_ms)
    }
}
