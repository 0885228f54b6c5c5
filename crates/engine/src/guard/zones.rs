//! Checks a batch against no-fly zones and the boundary: a vectorized test first, and the exact one
//! for the lanes that it cannot clear.

use fearless_simd::prelude::*;
use swarmtrack_spatial::{Vec3s, bits};

use super::candidates::LaneCandidates;
use crate::batch::BatchContext;
use crate::fleet::Profiles;
use crate::obstacle_cache::ObstacleCache;
use crate::params::Params;
use crate::safety::{Trajectory, stays_clear};

/// The lanes whose desired trajectory would come too close to an obstacle.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn deny<S: Simd>(
    obstacles: &ObstacleCache,
    params: &Params,
    profiles: &Profiles,
    ctx: &BatchContext<S>,
    (candidates, accel): (&LaneCandidates<S>, Vec3s<S>),
) -> u16 {
    let mut denied = 0;
    for lane in bits(may_touch(obstacles, params, ctx, candidates)) {
        let fallback = profiles.fallback(ctx.states.profile[lane]);
        let desired = Trajectory::desired(ctx.batch.body(lane), fallback, accel.get(lane));
        denied |= u16::from(!admits(obstacles, lane, desired, params.dt)) << lane;
    }
    denied
}

/// The lanes that [`admits`] has to look at.
#[cfg_attr(not(debug_assertions), inline(always))]
fn may_touch<S: Simd>(
    obstacles: &ObstacleCache,
    params: &Params,
    ctx: &BatchContext<S>,
    candidates: &LaneCandidates<S>,
) -> u64 {
    // A disk around each desired trajectory, relative to the drone.
    let run = candidates.desired_run(params.dt);
    let arm =
        Vec3s::level(candidates.desired.y, -candidates.desired.x) * ctx.tuning.loiter_radius_s;
    let middle = Vec3s::select(ctx.wings(), arm, run * 0.5);
    let padding_m = (ctx.velocity.length() + candidates.desired.length()) * params.dt
        + candidates.slack_m
        + 1.0;
    let radius_m = middle.level_length() * 1.02 + padding_m;

    let live = ctx.batch.live(ctx.simd);
    let reach_m =
        2.0 * live.select(radius_m, swarmtrack_spatial::splat(ctx.simd, 0.0)).reduce_max();
    let center = ctx.batch.offsets_from(ctx.simd, obstacles.anchor) + middle;
    let mut doubtful = 0;
    for segment in &obstacles.segments {
        if segment.gap_m > reach_m {
            break;
        }
        doubtful |= segment.room_m(center).simd_lt(radius_m).to_bitmask();
    }
    if obstacles.has_layers {
        let (middle_m, half_m) = (ctx.position.z + run.z * 0.5, run.z.abs() * 0.5 + padding_m);
        for nearby in &obstacles.nearby {
            for height_m in [nearby.obstacle.floor_m, nearby.obstacle.ceiling_m] {
                doubtful |= (middle_m - height_m as f32).abs().simd_lt(half_m).to_bitmask();
            }
        }
    }
    doubtful & live.to_bitmask()
}

#[inline(never)]
fn admits(obstacles: &ObstacleCache, lane: usize, desired: Trajectory, dt: f32) -> bool {
    let settled = desired.settled(dt);
    (obstacles.nearby.iter().filter(|nearby| nearby.lanes >> lane & 1 == 1))
        .all(|nearby| stays_clear(&nearby.obstacle, nearby.is_late, (desired, settled), dt))
}
