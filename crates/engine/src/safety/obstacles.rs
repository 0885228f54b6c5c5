//! Whether a trajectory stays out of no-fly zones and inside the boundary. These are not convex, so
//! the whole trajectory is tested.
//!
//! A zone that is added in flight may appear on top of a drone, which is then exempt from it until it
//! is out. Nothing has to remember that. The guard keeps every fallback clear of every zone, so a
//! fallback that touches a zone can only belong to a drone that the zone has caught.

use std::sync::Arc;

use swarmtrack_airspace::{Obstacle, View};

use super::trajectory::{Trajectory, circle_slack_m};
use crate::params::WALL_MARGIN_M;

/// A fallback that is closer than this to a new zone has not left it.
const CAUGHT_M: f64 = 0.004;

/// A trajectory must keep the widest of these margins that the drone's fallback keeps. That lets a
/// drone which is already close to a wall fly away from it.
const MARGINS_M: [f64; 6] = [WALL_MARGIN_M, 0.25, 0.1, 0.03, CAUGHT_M, 0.001];

/// Whether a drone may fly `desired`, which settles at `settled`, as far as one obstacle goes.
pub(crate) fn stays_clear(
    obstacle: &Obstacle,
    was_added_in_flight: bool,
    (desired, settled): (Trajectory, Trajectory),
    dt: f32,
) -> bool {
    if !touches(obstacle, (desired, settled), MARGINS_M[0], dt) {
        return true;
    }
    let fallback = (desired.falling_back(), desired.falling_back().settled(dt));
    let kept_m = MARGINS_M.into_iter().find(|&margin_m| !touches(obstacle, fallback, margin_m, dt));
    let is_exempt = was_added_in_flight && kept_m.is_none_or(|kept_m| kept_m < CAUGHT_M);
    is_exempt
        || kept_m.is_some_and(|kept_m| {
            kept_m < MARGINS_M[0] && !touches(obstacle, (desired, settled), kept_m, dt)
        })
}

/// Whether a drone on this fallback is exempt from a zone that was added in flight.
pub(crate) fn is_caught(obstacle: &Obstacle, trajectory: Trajectory, dt: f32) -> bool {
    touches(obstacle, (trajectory, trajectory.settled(dt)), CAUGHT_M, dt)
}

/// An obstacle that keeps a drone from starting on this fallback.
pub(crate) fn in_the_way<'a>(
    view: View<'a>,
    trajectory: Trajectory,
    dt: f32,
) -> Option<&'a Arc<Obstacle>> {
    let (low, high) = trajectory.sweep(dt);
    view.near(low.truncate(), high.truncate(), 1.0 + 0.02 * (high.x - low.x)).find(|obstacle| {
        // One that starts closer than the margin may not get closer still.
        let margin_m = obstacle.clearance_m(trajectory.position, WALL_MARGIN_M) - 1e-6;
        touches(obstacle, (trajectory, trajectory.settled(dt)), margin_m.max(CAUGHT_M), dt)
    })
}

/// Whether any instant of a trajectory is within the margin. `settled` is where it settles.
fn touches(
    obstacle: &Obstacle,
    (trajectory, settled): (Trajectory, Trajectory),
    margin_m: f64,
    dt: f32,
) -> bool {
    // A tick's parabola lies in the triangle of its ends and the point where their tangents meet.
    let start = trajectory.position;
    let (corner, next) =
        (start + trajectory.velocity.as_dvec3() * f64::from(dt / 2.0), trajectory.after_a_tick(dt));
    let near = |from, to, more_m: f64| obstacle.touches(from, to, margin_m + more_m);
    let bends_into = |end| {
        near(start, end, start.distance(corner))
            && (near(corner, end, 0.0) || near(start, corner, 0.0) || near(start, next, 0.0))
    };
    let Some(turn) = trajectory.fallback.turn else { return bends_into(settled.position) };

    // Measured out to where the tangents of two ticks meet, since the wing may leave its circle
    // along any tangent.
    let (center, arm) = settled.loiter_circle();
    let bulge_m = arm.length() * ((2.0 / (1.0 + turn.step.x)).sqrt() - 1.0);
    let slack_m = bulge_m + f64::from(circle_slack_m(arm.length() as f32));
    let heights_m = (next.z.min(settled.position.z), next.z.max(settled.position.z));
    obstacle.touches_circle(center, arm.length(), heights_m, margin_m + slack_m) || bends_into(next)
}
