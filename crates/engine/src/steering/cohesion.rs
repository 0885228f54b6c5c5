//! Cohesion (Reynolds 1987): steer toward the flockmates' center.

use fearless_simd::prelude::*;
use swarmtrack_spatial::{Sums, Vec3s};

use crate::batch::BatchContext;

/// The pull of a center at the very edge of sight. A nearer one pulls less, in proportion.
const PULL_MPS: f32 = 4.2;

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn cohesion<S: Simd>(ctx: &BatchContext<S>, seen: &Sums<S>) -> Vec3s<S> {
    let tuning = ctx.tuning;
    seen.mate_offsets
        * (tuning.cohesion * tuning.rule_gain * PULL_MPS / (seen.mates * tuning.radius_m).max(1e-3))
}
