//! What a multirotor can do: it turns a wished velocity into an acceleration within its limits.

use fearless_simd::prelude::*;
use swarmtrack_kernel::Vec3s;

use crate::profile::Tunings;

/// A drone closes the gap to its wished velocity with this time constant.
pub(crate) const RESPONSE_S: f32 = 0.8;

/// Acceleration changes by at most this share of its limit per second: 8 m/s³ by default.
const SLEW_PER_S: f32 = 1.6;

/// Under the limit by this share, so that rounding cannot carry a drone over it.
pub(crate) const HEADROOM: f32 = 0.9999;

/// The smooth acceleration toward `wished`, given the last tick's.
#[inline(always)]
pub(crate) fn pursue<S: Simd>(
    wished: Vec3s<S>,
    velocity: Vec3s<S>,
    last: Vec3s<S>,
    tuning: &Tunings<S>,
    dt: f32,
) -> Vec3s<S> {
    let accel =
        ((flyable(wished, tuning) - velocity) * (1.0 / RESPONSE_S)).capped(tuning.max_accel_mps2);
    last + (accel - last).capped(tuning.max_accel_mps2 * (SLEW_PER_S * dt))
}

/// The nearest acceleration to `accel` that keeps every limit through the tick.
///
/// The flyable velocities are a convex set that holds the present one. So pulling the next velocity
/// into it never lengthens the change, and the velocities in between are flyable too.
#[inline(always)]
pub(crate) fn limit<S: Simd>(
    accel: Vec3s<S>,
    velocity: Vec3s<S>,
    tuning: &Tunings<S>,
    dt: f32,
) -> Vec3s<S> {
    let accel = accel.capped(tuning.max_accel_mps2 * HEADROOM);
    let next = velocity + accel * dt;
    accel + (flyable(next, tuning) - next) * (1.0 / dt)
}

#[inline(always)]
fn flyable<S: Simd>(velocity: Vec3s<S>, tuning: &Tunings<S>) -> Vec3s<S> {
    let z = velocity.z.min(tuning.max_climb_mps).max(-tuning.max_climb_mps);
    Vec3s { z, ..velocity }.capped(tuning.max_speed_mps)
}
