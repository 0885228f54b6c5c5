//! What an aircraft can do: it turns a wished velocity into an acceleration within its limits.

mod fixed_wing;
mod multirotor;

use fearless_simd::prelude::*;
use swarmtrack_spatial::Vec3s;

use crate::decide::Crew;

/// A drone closes the gap to its wished velocity with this time constant.
pub(crate) const RESPONSE_S: f32 = 0.8;

/// Acceleration changes by at most this share of its limit per second: 8 m/s³ for a default multirotor.
const SLEW_PER_S: f32 = 1.6;

/// Under the limit by this share, so that rounding cannot carry a drone over it.
pub(crate) const HEADROOM: f32 = 0.9999;

/// No wing turns further than this in one tick, so that a tick's parabola stays close to a circle.
pub(crate) const MOST_TURN_RAD: f64 = 0.3;

/// The smooth acceleration toward `wished`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn pursue<S: Simd>(crew: &Crew<S>, wished: Vec3s<S>, dt: f32) -> Vec3s<S> {
    let mut accel = multirotor::pursue(crew, wished);
    if crew.wings().any_true() {
        accel = Vec3s::select(crew.wings(), fixed_wing::pursue(crew, wished), accel);
    }
    let last = crew.pilots.accel.load(crew.simd);
    last + (accel - last).capped(crew.tuning.max_turn_mps2 * (SLEW_PER_S * dt))
}

/// The nearest acceleration to `accel` that keeps every limit through the tick.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn limit<S: Simd>(crew: &Crew<S>, accel: Vec3s<S>, dt: f32) -> Vec3s<S> {
    let limited = multirotor::limit(crew, accel, dt);
    if crew.wings().any_true() {
        return Vec3s::select(crew.wings(), fixed_wing::limit(crew, accel, dt), limited);
    }
    limited
}
