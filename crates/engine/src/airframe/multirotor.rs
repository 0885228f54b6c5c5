//! A multirotor accelerates alike in every direction.

use fearless_simd::prelude::*;
use swarmtrack_spatial::Vec3s;

use super::{HEADROOM, RESPONSE_S};
use crate::decide::Crew;

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn pursue<S: Simd>(crew: &Crew<S>, wished: Vec3s<S>) -> Vec3s<S> {
    ((flyable(crew, wished) - crew.velocity) * (1.0 / RESPONSE_S))
        .capped(crew.tuning.max_accel_mps2)
}

/// The flyable velocities are a convex set that holds the present one. So pulling the next velocity
/// into it never lengthens the change, and the velocities in between are flyable too.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn limit<S: Simd>(crew: &Crew<S>, accel: Vec3s<S>, dt: f32) -> Vec3s<S> {
    let accel = accel.capped(crew.tuning.max_accel_mps2 * HEADROOM);
    let next = crew.velocity + accel * dt;
    accel + (flyable(crew, next) - next) * (1.0 / dt)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn flyable<S: Simd>(crew: &Crew<S>, velocity: Vec3s<S>) -> Vec3s<S> {
    let z = velocity.z.min(crew.tuning.max_climb_mps).max(-crew.tuning.max_climb_mps);
    Vec3s { z, ..velocity }.capped(crew.tuning.max_speed_mps)
}
