//! Obstacle avoidance (Reynolds 1999): keep off zones and the boundary before the guard has to.

use fearless_simd::prelude::*;
use swarmtrack_spatial::{F32s, Mask, Sums, Vec3s, bits, splat};

use super::containment::approach_mps;
use crate::batch::BatchContext;
use crate::obstacle_cache::{ObstacleCache, WallSegment};
use crate::params::RESPONSE_S;
use swarmtrack_airspace::Limits;

/// A drone slows down for the walls that are this close to its line of flight.
const LANE_M: f32 = 2.0;

/// Within this of a wall it is also nudged away from it.
const NUDGE_M: f32 = 4.0;

/// A roaming drone turns from the walls in a cone that is this wide at its tip, and this open.
const CONE_M: f32 = 7.0;
const CONE_SLOPE: f32 = 0.2;

/// The sine of the angle at which a drone counts as leaving a wall.
const LEAVING: f32 = 0.15;

/// Where each drone keeps its distance from. For a wing it is the center of its fallback's circle.
#[cfg_attr(not(debug_assertions), inline(always))]
fn pivot<S: Simd>(ctx: &BatchContext<S>, obstacles: &ObstacleCache) -> Vec3s<S> {
    ctx.batch.offsets_from(ctx.simd, obstacles.anchor)
        + ctx.course.rightward() * ctx.tuning.loiter_radius_m
}

/// The lanes that respect a wall segment and are at its height.
#[cfg_attr(not(debug_assertions), inline(always))]
fn faces<S: Simd>(ctx: &BatchContext<S>, segment: &WallSegment) -> Mask<S> {
    // A wing looks so far ahead that it would turn from a wall that it is about to climb over.
    let up_m = ctx.position.z + ctx.velocity.z * ctx.tuning.loiter_radius_m * 0.06;
    Mask::from_bitmask(ctx.simd, segment.lanes.into())
        & up_m.simd_gt(segment.floor_m - 0.7)
        & up_m.simd_lt(segment.ceiling_m + 0.7)
}

/// Whether a strip from each point along a unit vector meets a wall segment's chord, and how far ahead.
#[cfg_attr(not(debug_assertions), inline(always))]
fn cast<S: Simd>(
    segment: &WallSegment,
    point: Vec3s<S>,
    ahead: Vec3s<S>,
    half_width_m: F32s<S>,
) -> (Mask<S>, F32s<S>) {
    let (x, y) = (segment.from.x - point.x, segment.from.y - point.y);
    let (aside_m, drift_m) =
        (x * ahead.y - y * ahead.x, ahead.y * segment.along.x - ahead.x * segment.along.y);
    let per_m = 1.0 / drift_m.abs().simd_lt(1e-6).select(splat(point.x.simd, 1e-6), drift_m);
    let (middle, half) = (-aside_m * per_m, (half_width_m * per_m).abs());
    let (first, last) = ((middle - half).max(0.0), (middle + half).min(1.0));
    let (start_m, gain_m) =
        (x * ahead.x + y * ahead.y, ahead.x * segment.along.x + ahead.y * segment.along.y);
    let (one_m, other_m) = (start_m + gain_m * first, start_m + gain_m * last);
    (first.simd_le(last) & one_m.max(other_m).simd_gt(0.0), one_m.min(other_m))
}

/// Banks a roaming drone away from a wall ahead. `turn` is its turn from the airspace's edge, whose
/// side is chosen here too: two turns that disagree would steer it into the corner between them.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn turn_away<S: Simd>(
    ctx: &BatchContext<S>,
    obstacles: &ObstacleCache,
    limits: &Limits,
    seen: &Sums<S>,
    turn: Vec3s<S>,
) -> Vec3s<S> {
    let BatchContext { simd, tuning, course, .. } = *ctx;
    let (pivot, loiter_margin_m) = (pivot(ctx, obstacles), tuning.loiter_radius_m * 1.2);
    let room_m = tuning.turn_room_m * 0.8 + loiter_margin_m;
    let mut ahead_m = room_m;
    for segment in &obstacles.segments {
        let half_width_m =
            loiter_margin_m + (CONE_M + CONE_SLOPE * segment.gap_m.max(0.0) + segment.thickness_m);
        let (meets, range_m) = cast(segment, pivot, course, half_width_m);
        if !meets.any_true() {
            continue;
        }
        // A wall that it is leaving is no threat, however close. Turning from that too would keep a
        // wing circling in a corner for good.
        let toward = segment.toward(pivot);
        let nears = toward.dot(course).simd_gt(toward.level_length() * -LEAVING);
        ahead_m = (meets & nears & faces(ctx, segment))
            .select(ahead_m.min(range_m - segment.thickness_m), ahead_m);
    }
    let urgency = ((room_m - ahead_m) / (tuning.turn_room_m * 0.25)).min(1.0);
    let edge_mps = turn.level_length();
    let is_urgent = (urgency.simd_gt(0.0) | edge_mps.simd_gt(0.0)) & ctx.batch.live(simd);
    if !is_urgent.any_true() || obstacles.segments.is_empty() {
        return turn;
    }

    // It takes the side whose turning circle has more room. That circle stays put as it turns while
    // the other swings toward the wall, so it does not dither, even in a corner. The flockmates
    // choose together, or a flock that meets a wall squarely would split.
    let turn_mps = (tuning.max_turn_mps2 * (0.6 * RESPONSE_S)).min(tuning.cruise_mps);
    let shared = seen.mate_velocities + ctx.velocity + course * 0.01;
    let radius_m = ctx.velocity.length_squared() * RESPONSE_S / turn_mps.max(0.01) + CONE_M;
    let heading = Vec3s::level(shared.x, shared.y) * (1.0 / shared.level_length().max(1e-3));
    let middle = ctx.batch.offsets_from(simd, obstacles.anchor)
        + seen.mate_offsets * (1.0 / (seen.mates + 1.0))
        + heading * (radius_m * 0.3);
    let arm = heading.rightward() * radius_m;
    let (left, right) = (middle - arm, middle + arm);
    let mut left_m = limits.radius_m as f32 - (left + obstacles.anchor).level_length();
    let mut right_m = limits.radius_m as f32 - (right + obstacles.anchor).level_length();
    for segment in &obstacles.segments {
        // A center beyond a wall has less than no room, which the point halfway to it shows.
        let faces = faces(ctx, segment);
        left_m = faces.select(
            left_m.min(segment.room_m(left)).min(segment.room_m(middle - arm * 0.5) * 2.0),
            left_m,
        );
        right_m = faces.select(
            right_m.min(segment.room_m(right)).min(segment.room_m(middle + arm * 0.5) * 2.0),
            right_m,
        );
    }
    // A wing that turns left swings its fallback circle wide, so it favors the right.
    let side = ((right_m - left_m + tuning.loiter_radius_m) * 0.5 + 1.0).max(-1.0).min(1.0);
    (course.rightward() * (side * edge_mps.max(urgency * turn_mps))).only(is_urgent)
}

/// The lanes that are getting out of a zone that has closed over them.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn escaping<S: Simd>(ctx: &BatchContext<S>) -> Option<(Mask<S>, Vec3s<S>)> {
    let (lanes, directions) = &**ctx.obstacles?.escapes.as_ref()?;
    let speed_mps = ctx.tuning.cruise_mps.max(ctx.tuning.max_speed_mps * 0.8);
    Some((Mask::from_bitmask(ctx.simd, (*lanes).into()), directions.load(ctx.simd) * speed_mps))
}

/// Cuts the desired speed toward each wall in the way to what the drone can shed with ease.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn slow_down<S: Simd>(
    ctx: &BatchContext<S>,
    obstacles: &ObstacleCache,
    desired: Vec3s<S>,
) -> Vec3s<S> {
    let BatchContext { simd, tuning, velocity, .. } = *ctx;
    let mut desired = desired.capped(tuning.max_speed_mps);
    let (pivot, loiter_margin_m) = (pivot(ctx, obstacles), tuning.loiter_radius_m * 1.2);
    let (speed_mps, level_mps) = (desired.level_length(), velocity.level_length());
    let fastest_mps = speed_mps.max(level_mps);
    let slowing_m =
        fastest_mps * fastest_mps / (tuning.max_accel_mps2 * 0.8) + fastest_mps * 1.5 + NUDGE_M;
    let live = ctx.batch.live(simd);
    let range_m = live.select(slowing_m + loiter_margin_m * 2.0, splat(simd, 0.0)).reduce_max();
    let intent = Vec3s::level(desired.x, desired.y) * (1.0 / speed_mps.max(1e-3));
    for segment in &obstacles.segments {
        if segment.gap_m > range_m {
            break;
        }
        let toward = segment.toward(pivot);
        let (distance_m, thickness_m) =
            (toward.level_length(), loiter_margin_m + segment.thickness_m);
        let room_m = distance_m - thickness_m;
        let is_near = room_m.simd_lt(slowing_m) & faces(ctx, segment) & live;
        if !is_near.any_true() {
            continue;
        }
        let is_in_the_way = cast(segment, pivot, intent, thickness_m + LANE_M).0
            | cast(segment, pivot, ctx.course, thickness_m + LANE_M).0
            | room_m.simd_lt(NUDGE_M);
        let toward = toward * (1.0 / distance_m.max(1e-3));
        let nudge_mps = (1.2 - room_m).max(0.0).min(2.0);
        let most_mps = approach_mps(ctx, room_m, velocity.dot(toward)) - nudge_mps;
        desired = desired
            - (toward * (desired.dot(toward) - most_mps).max(0.0)).only(is_near & is_in_the_way);
    }
    if obstacles.has_layers {
        desired.z = level_off(ctx, obstacles, desired.z);
    }
    desired
}

/// The same for the roofs below and the undersides above.
#[cfg_attr(not(debug_assertions), inline(always))]
fn level_off<S: Simd>(
    ctx: &BatchContext<S>,
    obstacles: &ObstacleCache,
    mut climb_mps: F32s<S>,
) -> F32s<S> {
    for nearby in &obstacles.nearby {
        let obstacle = &nearby.obstacle;
        for (height_m, up) in [(obstacle.floor_m, 1.0), (obstacle.ceiling_m, -1.0)] {
            if height_m.is_infinite() {
                continue;
            }
            let room_m = (height_m as f32 - ctx.position.z) * up;
            let most_mps = approach_mps(ctx, room_m, ctx.velocity.z * up);
            let binds = room_m.simd_gt(0.0) & (climb_mps * up).simd_gt(most_mps);
            for lane in bits(binds.to_bitmask() & u64::from(nearby.lanes)) {
                let body = ctx.batch.body(lane);
                let (from, run) = (body.position.with_z(height_m), body.velocity.with_z(0.0) * 2.0);
                let margin_m = 1.0 + 2.1 * ctx.tuning.loiter_radius_m[lane];
                if obstacle.touches(from, from + run.as_dvec3(), margin_m.into()) {
                    climb_mps[lane] = most_mps[lane] * up;
                }
            }
        }
    }
    climb_mps
}
