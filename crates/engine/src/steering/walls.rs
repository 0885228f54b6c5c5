//! Containment (Reynolds 1999): keep off the edges of the airspace before the guard has to.

use fearless_simd::prelude::*;
use swarmtrack_spatial::{F32s, Sums, Vec3s};

use crate::airframe::RESPONSE_S;
use crate::decide::Crew;
use crate::guard::Walls;

/// Drones come to rest this far from a wall: outside the guard's margin.
const STANDOFF_M: f32 = 0.9;

/// Banks a roaming drone away from the edge, until it heads well inward.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn turn_away<S: Simd>(crew: &Crew<S>, walls: &Walls, seen: &Sums<S>) -> Vec3s<S> {
    let Crew { tuning, course, .. } = *crew;
    let (outward, room_m) = edge(crew, walls);
    if room_m.simd_ge(tuning.turn_room_m).all_true() {
        return Vec3s::zero(crew.simd);
    }
    let near = (2.5 - 2.5 * room_m / tuning.turn_room_m).max(0.0).min(1.0);
    let heading_out = (course.dot(outward) * 2.0 + 1.4).max(0.0).min(1.0);

    // The flockmates choose the side together, or a flock that meets the edge squarely would split.
    let shared = seen.mate_velocities + crew.velocity + course * 0.01;
    let right_of_outward =
        (shared.x * outward.y - shared.y * outward.x) / shared.level_length().max(1e-3);
    // A wing that turns left swings its fallback circle toward the edge, so it favors the right more.
    let side = (right_of_outward * 8.0 + 1.0 + tuning.ring_m.min(3.0)).max(-1.0).min(1.0);

    let turn_mps =
        (tuning.max_turn_mps2 * (0.55 * RESPONSE_S)).min(tuning.cruise_mps) * tuning.minds_airspace;
    course.rightward() * (side * near * heading_out * turn_mps)
}

/// Cuts the wished speed toward each wall to what the drone can shed with ease.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn slow_down<S: Simd>(crew: &Crew<S>, walls: &Walls, wished: Vec3s<S>) -> Vec3s<S> {
    let Crew { position, velocity, tuning, .. } = *crew;
    let free = wished.capped(tuning.max_speed_mps);
    let up = approach_mps(crew, walls.ceiling_m as f32 - position.z, velocity.z);
    let down = approach_mps(crew, position.z - walls.floor_m as f32, -velocity.z);
    let wished = Vec3s { z: free.z.min(up).max(-down), ..free };

    let (outward, room_m) = edge(crew, walls);
    // A drone that flies along the edge must also turn with it.
    let along_mps = velocity.x * outward.y - velocity.y * outward.x;
    let curve_mps = along_mps * along_mps * (1.5 * RESPONSE_S / walls.radius_m as f32);
    let out = approach_mps(crew, room_m, velocity.dot(outward)) - curve_mps;
    Vec3s::select(
        tuning.minds_airspace.simd_gt(0.0),
        wished - outward * (wished.dot(outward) - out).max(0.0),
        free,
    )
}

/// The level direction away from the origin, and the distance to the edge. For a wing they are
/// those of the circle that it falls back on, which is what has to fit.
#[cfg_attr(not(debug_assertions), inline(always))]
fn edge<S: Simd>(crew: &Crew<S>, walls: &Walls) -> (Vec3s<S>, F32s<S>) {
    let center = Vec3s::level(crew.position.x, crew.position.y)
        + crew.course.rightward() * crew.tuning.ring_m;
    let range_m = center.level_length();
    (center * (1.0 / range_m.max(1e-3)), walls.radius_m as f32 - range_m - crew.tuning.ring_m * 1.2)
}

/// A braking curve at 40% of the airframe's limit, which ends in a gentle glide.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn approach_mps<S: Simd>(
    crew: &Crew<S>,
    room_m: F32s<S>,
    speed_mps: F32s<S>,
) -> F32s<S> {
    let room_m = (room_m - STANDOFF_M - speed_mps.max(0.0) * (1.25 * RESPONSE_S)).max(0.0);
    (room_m * crew.tuning.max_accel_mps2 * 0.8).sqrt().min(room_m * 0.7)
}
