//! A fixed wing cannot stop: it banks, throttles and climbs, each within a limit of its own.

use fearless_simd::prelude::*;
use swarmtrack_spatial::{F32s, Vec3s};

use crate::batch::BatchContext;
use crate::params::{HEADROOM, RESPONSE_S};

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn pursue<S: Simd>(ctx: &BatchContext<S>, desired: Vec3s<S>) -> Vec3s<S> {
    let BatchContext { tuning, course, velocity, .. } = *ctx;
    let (ahead, aside, level) =
        (desired.dot(course), desired.dot(course.rightward()), desired.level_length());
    // To reverse, it turns as hard as it can: to the right if either side would do.
    let back = (aside + level * 0.2).simd_ge(0.0).select(level, -level);
    let aside = ahead.simd_lt(0.0).select(back, aside);

    let climb = desired.z.min(tuning.max_climb_mps).max(-tuning.max_descent_mps);
    let fastest = (tuning.max_speed_mps * tuning.max_speed_mps - climb * climb).max(0.0).sqrt();
    let speed = ahead.max(level * 0.9).min(fastest).max(tuning.min_speed_mps);
    let per_s = 1.0 / RESPONSE_S;
    let accel = course * within((speed - velocity.level_length()) * per_s, tuning.max_accel_mps2)
        + course.rightward() * within(aside * per_s, tuning.max_turn_mps2);
    Vec3s { z: within((climb - velocity.z) * per_s, tuning.max_accel_mps2), ..accel }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn limit<S: Simd>(ctx: &BatchContext<S>, accel: Vec3s<S>, dt: f32) -> Vec3s<S> {
    let BatchContext { tuning, course, velocity, .. } = *ctx;
    let speed = velocity.level_length().max(1e-3);
    let most_m2ps2 = tuning.max_speed_mps * tuning.max_speed_mps;
    let turn = within(accel.dot(course.rightward()), tuning.max_turn_mps2);

    // The course swings within the tick, which makes a little of the turn count as throttle.
    let swing = turn * turn * (0.5 * dt) / speed;
    let throttle_limit =
        (tuning.max_accel_mps2 * HEADROOM - swing * 1.2).max(tuning.max_accel_mps2 * 0.25);
    // Speed yields to the present climb, and the next climb to that speed, so neither has to jump.
    let fastest = (most_m2ps2 - velocity.z * velocity.z).max(0.0).sqrt();
    let wanted = (speed + (accel.dot(course) + swing) * dt).max(tuning.min_speed_mps).min(fastest);
    let next_speed = speed + within(wanted - speed, throttle_limit * dt);
    let steepest = (most_m2ps2 - next_speed * next_speed).max(0.0).sqrt().max(velocity.z.abs());
    let climb = velocity.z + within(accel.z, tuning.max_accel_mps2 * HEADROOM) * dt;
    let climb = within(climb, steepest).min(tuning.max_climb_mps).max(-tuning.max_descent_mps);

    // At the end of the tick the same push is sideways to a slower aircraft, and banks it more.
    let turn = turn * (next_speed / speed).min(1.0);
    let ahead = (next_speed * next_speed - turn * turn * (dt * dt)).max(0.0).sqrt();
    Vec3s {
        z: (climb - velocity.z) * (1.0 / dt),
        ..course * ((ahead - speed) * (1.0 / dt)) + course.rightward() * turn
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn within<S: Simd>(value: F32s<S>, most: F32s<S>) -> F32s<S> {
    value.min(most).max(-most)
}
