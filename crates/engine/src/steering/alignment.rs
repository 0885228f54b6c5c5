//! Alignment (Reynolds 1987): match the flockmates' mean velocity, so both heading and speed.

use fearless_simd::prelude::*;
use swarmtrack_spatial::{Sums, Vec3s};

use crate::batch::BatchContext;

/// At weight 1, the correction is this many times the drone's difference from the mean.
const GAIN: f32 = 1.15;

/// Beyond this gain a drone would overshoot within a tick and shake.
const MOST_GAIN: f32 = 3.5;

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn alignment<S: Simd>(ctx: &BatchContext<S>, seen: &Sums<S>) -> Vec3s<S> {
    let gain = (ctx.tuning.alignment * GAIN).min(MOST_GAIN);
    (seen.mate_velocities - ctx.velocity * seen.mates) * (gain / seen.mates.max(1.0))
}
