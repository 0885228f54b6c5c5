//! Vectorized tests that find the few lanes which are near the floor, the ceiling or the edge.

use fearless_simd::prelude::*;
use swarmtrack_airspace::Limits;
use swarmtrack_spatial::{LaneBounds, Mask, Vec3s};

use super::candidates::LaneCandidates;
use crate::params::WALL_MARGIN_M;

/// The multirotors that might stop within the margin of a limit.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn stop_may_touch<S: Simd>(
    limits: &Limits,
    position: Vec3s<S>,
    candidates: &LaneCandidates<S>,
    dt: f32,
) -> Mask<S> {
    let stop = position + candidates.desired_run(dt);
    let margin_m = candidates.slack_m + WALL_MARGIN_M as f32;
    // Far from the origin these positions are coarse, being f32.
    let inner_m = ((limits.radius_m * (1.0 - 1e-6)) as f32 - margin_m).max(0.0);
    !((stop.z - margin_m).simd_gt(limits.floor_m as f32)
        & (stop.z + margin_m).simd_lt(limits.ceiling_m as f32)
        & (stop.x * stop.x + stop.y * stop.y).simd_lt(inner_m * inner_m))
}

/// The same for fixed wings, given the box around each one's circles.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn sweep_may_touch<S: Simd>(limits: &Limits, sweep: LaneBounds<S>) -> Mask<S> {
    let margin_m = 2.0 * WALL_MARGIN_M as f32;
    // The exact test measures to where two tangents of a circle meet, which is a little outside it.
    let tangents_m = (sweep.high.x - sweep.low.x) * 0.02;
    let range_m = sweep.high.max(-sweep.low).level_length() + tangents_m;
    !(sweep.low.z.simd_gt(limits.floor_m as f32 + margin_m)
        & sweep.high.z.simd_lt(limits.ceiling_m as f32 - margin_m)
        & range_m.simd_lt((limits.radius_m * (1.0 - 1e-5)) as f32 - margin_m))
}
