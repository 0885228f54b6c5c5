//! What an aircraft can do: it turns a desired velocity into an acceleration within its limits.

mod fixed_wing;
mod multirotor;

use fearless_simd::prelude::*;
use swarmtrack_spatial::Vec3s;

use crate::batch::BatchContext;

/// Acceleration changes by at most this share of its limit per second: 8 m/s³ for a default multirotor.
const SLEW_PER_S: f32 = 1.6;

/// The smooth acceleration toward `desired`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn pursue<S: Simd>(ctx: &BatchContext<S>, desired: Vec3s<S>, dt: f32) -> Vec3s<S> {
    let mut accel = desired;
    if ctx.wings().any_false() {
        accel = multirotor::pursue(ctx, desired);
    }
    if ctx.wings().any_true() {
        accel = Vec3s::select(ctx.wings(), fixed_wing::pursue(ctx, desired), accel);
    }
    let last = ctx.states.accel.load(ctx.simd);
    last + (accel - last).capped(ctx.tuning.max_turn_mps2 * (SLEW_PER_S * dt))
}

/// The nearest acceleration to `accel` that keeps every limit through the tick.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn limit<S: Simd>(ctx: &BatchContext<S>, accel: Vec3s<S>, dt: f32) -> Vec3s<S> {
    let limited = if ctx.wings().any_false() { multirotor::limit(ctx, accel, dt) } else { accel };
    if ctx.wings().any_true() {
        return Vec3s::select(ctx.wings(), fixed_wing::limit(ctx, accel, dt), limited);
    }
    limited
}
