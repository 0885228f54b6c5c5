//! The margins of a flock's flight plans.

use swarmtrack_model::PlanMargins;

use crate::fields::{Reader, number, record};

record! {
    /// What a flock's flight plans add to its own spread, and to the times at which it expects to pass.
    impl PlanMargins {
        /// To each side.
        horizontal_m = number(0.0..=10_000.0).or(PlanMargins::DEFAULT.horizontal_m),
        /// Above and below.
        vertical_m = number(0.0..=1000.0).or(PlanMargins::DEFAULT.vertical_m),
        /// Before and after.
        time_s = number(0.0..=86_400.0).or(PlanMargins::DEFAULT.time_s),
    }
}
