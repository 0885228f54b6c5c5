//! Whether a trajectory stays between the floor and the ceiling, and inside the edge.
//!
//! That space is convex, and a trajectory lies between its start, a point on the drone's present
//! fallback and its own stop. The first two are inside by the guard's invariant, so only the stop
//! has to be checked. For a fixed wing, its loiter circle takes the place of the stop.

use glam::DVec3;
use swarmtrack_airspace::Limits;

use super::trajectory::{Trajectory, circle_slack_m};
use crate::params::WALL_MARGIN_M;

/// Whether a trajectory keeps the margin from each limit, or at least gets no closer to it.
#[inline(never)]
pub(crate) fn stays_inside(limits: &Limits, trajectory: Trajectory, dt: f32) -> bool {
    let needed_m = limits.room_m(trajectory.position).min(DVec3::splat(WALL_MARGIN_M));
    let settled = trajectory.settled(dt);
    let mut room_m = limits.room_m(settled.position);
    if let Some(turn) = trajectory.fallback.turn {
        // Measured out to where the tangents of two ticks meet, since the wing may leave its circle
        // along any tangent.
        let (center, arm) = settled.loiter_circle();
        let radius_m = arm.length() * (2.0 / (1.0 + turn.step.x)).sqrt()
            + f64::from(circle_slack_m(arm.length() as f32));
        room_m.z = limits.radius_m - center.length() - radius_m;
    }
    room_m.cmpge(needed_m).all()
}
