//! A multirotor accelerates alike in every direction.

use fearless_simd::prelude::*;
use swarmtrack_spatial::Vec3s;

use crate::batch::BatchContext;
use crate::params::{HEADROOM, RESPONSE_S};

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn pursue<S: Simd>(ctx: &BatchContext<S>, desired: Vec3s<S>) -> Vec3s<S> {
    ((flyable(ctx, desired) - ctx.velocity) * (1.0 / RESPONSE_S)).capped(ctx.tuning.max_accel_mps2)
}

/// The flyable velocities are a convex set that holds the present one. So pulling the next velocity
/// into it never lengthens the change, and the velocities in between are flyable too.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn limit<S: Simd>(ctx: &BatchContext<S>, accel: Vec3s<S>, dt: f32) -> Vec3s<S> {
    let accel = accel.capped(ctx.tuning.max_accel_mps2 * HEADROOM);
    let next = ctx.velocity + accel * dt;
    accel + (flyable(ctx, next) - next) * (1.0 / dt)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn flyable<S: Simd>(ctx: &BatchContext<S>, velocity: Vec3s<S>) -> Vec3s<S> {
    let z = velocity.z.min(ctx.tuning.max_climb_mps).max(-ctx.tuning.max_descent_mps);
    Vec3s { z, ..velocity }.capped(ctx.tuning.max_speed_mps)
}
