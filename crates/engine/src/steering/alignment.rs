//! Alignment (Reynolds 1987): match the flockmates' mean velocity, so both heading and speed.

use fearless_simd::prelude::*;
use swarmtrack_spatial::{Sums, Vec3s};

use crate::batch::BatchContext;

/// At weight 1, the correction is this many times a small difference from the mean. It is low, so that
/// a disturbance travels through the flock before it dies out.
const GAIN: f32 = 0.04;

/// The gain grows by this much for a difference as large as the cruise speed, so that a flock which
/// has been thrown into disorder does not mill about.
const DISORDER_GAIN: f32 = 2.5;

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn alignment<S: Simd>(ctx: &BatchContext<S>, seen: &Sums<S>) -> Vec3s<S> {
    let tuning = ctx.tuning;
    let difference =
        (seen.mate_velocities - ctx.velocity * seen.mates) * (1.0 / seen.mates.max(1.0));
    let disorder = difference.length_squared() / (tuning.cruise_mps * tuning.cruise_mps).max(1.0);
    difference * (tuning.alignment * (disorder * DISORDER_GAIN + GAIN)).min(tuning.most_alignment)
}
