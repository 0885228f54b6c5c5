//! Separation (Reynolds 1987): steer away from crowding, by drones of any kind.

use fearless_simd::prelude::*;
use swarmtrack_spatial::{Sums, U32s, Vec3s};

use super::noise;
use crate::batch::BatchContext;

/// A neighbor at distance d pushes with `spacing / d - d / spacing` times this.
const PUSH_MPS: f32 = 2.4;

const MOST_MPS: f32 = 6.0;

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn separation<S: Simd>(ctx: &BatchContext<S>, seen: &Sums<S>) -> Vec3s<S> {
    let tuning = ctx.tuning;
    let mut push = seen.crowding * (tuning.spacing_m * -PUSH_MPS);
    let shares_spot = seen.nearest_m2.simd_eq(0.0);
    if shares_spot.any_true() {
        // No direction leads away from a drone on the same spot, so each takes its own by its key.
        push.add_where(
            shares_spot,
            noise::knot(U32s::load_array_ref(ctx.simd, &ctx.states.key)) * MOST_MPS,
        );
    }
    push.capped(swarmtrack_spatial::splat(ctx.simd, MOST_MPS))
        * (tuning.separation * tuning.rule_gain)
}
