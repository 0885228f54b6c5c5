//! Containment (Reynolds 1999): keep off the edges of the airspace before the guard has to.

use fearless_simd::prelude::*;
use swarmtrack_spatial::{F32s, Sums, Vec3s};

use crate::batch::BatchContext;
use crate::params::RESPONSE_S;
use swarmtrack_airspace::Limits;

/// Drones come to rest this far from a wall: outside the guard's margin.
const STANDOFF_M: f32 = 0.9;

/// Banks a roaming drone away from the edge, until it heads well inward.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn turn_away<S: Simd>(
    ctx: &BatchContext<S>,
    limits: &Limits,
    seen: &Sums<S>,
) -> Vec3s<S> {
    let BatchContext { tuning, course, .. } = *ctx;
    let (outward, room_m) = edge(ctx, limits);
    if room_m.simd_ge(tuning.turn_room_m).all_true() {
        return Vec3s::zero(ctx.simd);
    }
    let near = (2.5 - 2.5 * room_m / tuning.turn_room_m).max(0.0).min(1.0);
    let heading_out = (course.dot(outward) * 2.0 + 1.4).max(0.0).min(1.0);

    // The flockmates choose the side together, or a flock that meets the edge squarely would split.
    let shared = seen.mate_velocities + ctx.velocity + course * 0.01;
    let right_of_outward =
        (shared.x * outward.y - shared.y * outward.x) / shared.level_length().max(1e-3);
    // A wing that turns left swings its fallback circle toward the edge, so it favors the right more.
    let side = (right_of_outward * 8.0 + 1.0 + tuning.loiter_radius_m.min(3.0)).max(-1.0).min(1.0);

    let turn_mps = (tuning.max_turn_mps2 * (0.55 * RESPONSE_S)).min(tuning.cruise_mps)
        * tuning.keeps_to_airspace;
    course.rightward() * (side * near * heading_out * turn_mps)
}

/// Cuts the desired speed toward each wall to what the drone can shed with ease.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn slow_down<S: Simd>(
    ctx: &BatchContext<S>,
    limits: &Limits,
    desired: Vec3s<S>,
) -> Vec3s<S> {
    let BatchContext { position, velocity, tuning, .. } = *ctx;
    let free = desired.capped(tuning.max_speed_mps);
    let up = approach_mps(ctx, limits.ceiling_m as f32 - position.z, velocity.z);
    let down = approach_mps(ctx, position.z - limits.floor_m as f32, -velocity.z);
    let desired = Vec3s { z: free.z.min(up).max(-down), ..free };

    let (outward, room_m) = edge(ctx, limits);
    // A drone that flies along the edge must also turn with it.
    let along_mps = velocity.x * outward.y - velocity.y * outward.x;
    let curve_mps = along_mps * along_mps * (1.5 * RESPONSE_S / limits.radius_m as f32);
    let out = approach_mps(ctx, room_m, velocity.dot(outward)) - curve_mps;
    Vec3s::select(
        tuning.keeps_to_airspace.simd_gt(0.0),
        desired - outward * (desired.dot(outward) - out).max(0.0),
        free,
    )
}

/// The level direction away from the origin, and the distance to the edge. For a wing they are
/// those of the circle that it falls back on, which is what has to fit.
#[cfg_attr(not(debug_assertions), inline(always))]
fn edge<S: Simd>(ctx: &BatchContext<S>, limits: &Limits) -> (Vec3s<S>, F32s<S>) {
    let center = Vec3s::level(ctx.position.x, ctx.position.y)
        + ctx.course.rightward() * ctx.tuning.loiter_radius_m;
    let range_m = center.level_length();
    (
        center * (1.0 / range_m.max(1e-3)),
        limits.radius_m as f32 - range_m - ctx.tuning.loiter_radius_m * 1.2,
    )
}

/// A braking curve at 40% of the airframe's limit, which ends in a gentle glide.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn approach_mps<S: Simd>(
    ctx: &BatchContext<S>,
    room_m: F32s<S>,
    speed_mps: F32s<S>,
) -> F32s<S> {
    let room_m = (room_m - STANDOFF_M - speed_mps.max(0.0) * (1.25 * RESPONSE_S)).max(0.0);
    (room_m * ctx.tuning.max_accel_mps2 * 0.8).sqrt().min(room_m * 0.7)
}
