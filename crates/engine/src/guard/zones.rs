//! No-fly zones and the boundary. These are not convex, so the whole of a plan is tested.
//!
//! **Exemption needs no memory.** The invariant keeps every fallback clear of every zone, so one
//! that touches a zone has been caught by it when it was added. The drone is exempt from that zone
//! for just as long as that lasts.

use std::sync::Arc;

use fearless_simd::prelude::*;
use swarmtrack_airspace::{Obstacle, View};
use swarmtrack_spatial::{Vec3s, bits};

use super::plans::LanePlans;
use super::{Path, Terms, Walls};
use crate::decide::Crew;
use crate::profile::Profiles;
use crate::zoning::Outlook;

/// A fallback that is closer than this to a new zone has not left it.
const CAUGHT_M: f64 = 0.004;

/// A wish must keep the first of these that the fallback keeps. So a drone that is already closer
/// to a wall than the first can get away from it.
const MARGINS_M: [f64; 6] = [Walls::MARGIN_M, 0.25, 0.1, 0.03, CAUGHT_M, 0.001];

/// The lanes whose wish would break the invariant.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn deny<S: Simd>(
    outlook: &Outlook,
    terms: &Terms,
    profiles: &Profiles,
    crew: &Crew<S>,
    (plans, accel): (&LanePlans<S>, Vec3s<S>),
) -> u16 {
    let mut denied = 0;
    for lane in bits(may_touch(outlook, terms, crew, plans)) {
        let fallback = profiles.fallback(crew.pilots.profile[lane]);
        let wish = Path::wish(crew.batch.body(lane), fallback, accel.get(lane));
        denied |= u16::from(!admits(outlook, lane, wish, terms.dt)) << lane;
    }
    denied
}

/// The lanes that [`admits`] has to look at.
#[cfg_attr(not(debug_assertions), inline(always))]
fn may_touch<S: Simd>(
    outlook: &Outlook,
    terms: &Terms,
    crew: &Crew<S>,
    plans: &LanePlans<S>,
) -> u64 {
    // A disk around each plan, from the drone.
    let run = plans.wished_run(terms.dt);
    let arm = Vec3s::level(plans.wished.y, -plans.wished.x) * terms.turn.radius_s as f32;
    let middle = Vec3s::select(crew.wings(), arm, run * 0.5);
    let padding_m =
        (crew.velocity.length() + plans.wished.length()) * terms.dt + plans.slack_m + 1.0;
    let radius_m = middle.level_length() * 1.02 + padding_m;

    let live = crew.batch.live(crew.simd);
    let reach_m =
        2.0 * live.select(radius_m, swarmtrack_spatial::splat(crew.simd, 0.0)).reduce_max();
    let center = crew.batch.offsets_from(crew.simd, outlook.anchor) + middle;
    let mut doubtful = 0;
    for fence in &outlook.fences {
        if fence.gap_m > reach_m {
            break;
        }
        doubtful |= fence.room_m(center).simd_lt(radius_m).to_bitmask();
    }
    if outlook.has_layers {
        let (middle_m, half_m) = (crew.position.z + run.z * 0.5, run.z.abs() * 0.5 + padding_m);
        for sighted in &outlook.sighted {
            for height_m in [sighted.obstacle.floor_m, sighted.obstacle.ceiling_m] {
                doubtful |= (middle_m - height_m as f32).abs().simd_lt(half_m).to_bitmask();
            }
        }
    }
    doubtful & live.to_bitmask()
}

#[inline(never)]
fn admits(outlook: &Outlook, lane: usize, wish: Path, dt: f32) -> bool {
    let settled = wish.settled(dt);
    outlook.sighted.iter().filter(|sighted| sighted.lanes >> lane & 1 == 1).all(|sighted| {
        let obstacle = &sighted.obstacle;
        if !touches(obstacle, (wish, settled), MARGINS_M[0], dt) {
            return true;
        }
        let fallback = (wish.falling_back(), wish.falling_back().settled(dt));
        let kept_m =
            MARGINS_M.into_iter().find(|&margin_m| !touches(obstacle, fallback, margin_m, dt));
        (sighted.is_late && kept_m.is_none_or(|kept_m| kept_m < CAUGHT_M))
            || kept_m.is_some_and(|kept_m| {
                kept_m < MARGINS_M[0] && !touches(obstacle, (wish, settled), kept_m, dt)
            })
    })
}

/// Whether a drone on this fallback is exempt from a zone that was added in flight.
pub(crate) fn is_caught(obstacle: &Obstacle, path: Path, dt: f32) -> bool {
    touches(obstacle, (path, path.settled(dt)), CAUGHT_M, dt)
}

/// An obstacle that keeps a drone from starting on this fallback.
pub(crate) fn in_the_way<'a>(view: View<'a>, path: Path, dt: f32) -> Option<&'a Arc<Obstacle>> {
    let (low, high) = path.sweep(dt);
    view.near(low.truncate(), high.truncate(), 1.0 + 0.02 * (high.x - low.x)).find(|obstacle| {
        // One that starts closer than the margin may not get closer still.
        let margin_m = obstacle.clearance_m(path.position, Walls::MARGIN_M) - 1e-6;
        touches(obstacle, (path, path.settled(dt)), margin_m.max(CAUGHT_M), dt)
    })
}

/// Whether any instant of a plan is within the margin. `settled` is where that plan settles.
fn touches(obstacle: &Obstacle, (path, settled): (Path, Path), margin_m: f64, dt: f32) -> bool {
    // A tick's parabola lies in the triangle of its ends and the point where their tangents meet.
    let start = path.position;
    let (corner, next) =
        (start + path.velocity.as_dvec3() * f64::from(dt / 2.0), path.after_a_tick(dt));
    let near = |from, to, more_m: f64| obstacle.touches(from, to, margin_m + more_m);
    let bends_into = |end| {
        near(start, end, start.distance(corner))
            && (near(corner, end, 0.0) || near(start, corner, 0.0) || near(start, next, 0.0))
    };
    let Some(turn) = path.fallback.turn else { return bends_into(settled.position) };

    // Out to the corners of the tangents, which is where the next wish may set off from.
    let (center, arm) = settled.ring();
    let bulge_m = arm.length() * ((2.0 / (1.0 + turn.step.x)).sqrt() - 1.0);
    let blur_m = bulge_m + f64::from(Path::ring_slack_m(arm.length() as f32));
    let heights_m = (next.z.min(settled.position.z), next.z.max(settled.position.z));
    obstacle.touches_circle(center, arm.length(), heights_m, margin_m + blur_m) || bends_into(next)
}
