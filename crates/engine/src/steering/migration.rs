//! The migratory urge (Reynolds 1987): a group shares one velocity, so it turns at a waypoint together.

use fearless_simd::prelude::*;
use swarmtrack_spatial::{Mask, Vec3s};

use crate::batch::BatchContext;
use crate::navigation::{PathVelocities, Setpoint, Setpoints};

/// Meters per second toward the group, for each meter that a drone has strayed from it.
const RECALL_PER_S: f32 = 0.15;

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn migration<S: Simd>(
    ctx: &BatchContext<S>,
    setpoints: &[Setpoint],
    path_velocities: Option<&PathVelocities>,
    drift: Vec3s<S>,
) -> Vec3s<S> {
    let setpoint = Setpoints::load(ctx.simd, setpoints, ctx.states.groups());
    let home =
        Vec3s { x: setpoint.center_east_m, y: setpoint.center_north_m, z: setpoint.center_up_m }
            - ctx.position;
    let range_m = home.level_length();
    let strayed = (range_m - setpoint.radius_m).max(0.0) / range_m.max(1e-3);
    let above_or_below_m = home.z - home.z.min(setpoint.half_height_m).max(-setpoint.half_height_m);
    let recall =
        Vec3s { x: home.x * strayed, y: home.y * strayed, z: above_or_below_m } * RECALL_PER_S;

    let mut velocity = Vec3s { x: setpoint.east_mps, y: setpoint.north_mps, z: setpoint.up_mps }
        + recall.capped(ctx.tuning.cruise_mps);
    if let Some(path_velocities) = path_velocities {
        let is_guided = Mask::from_bitmask(ctx.simd, path_velocities.lanes.into());
        velocity = Vec3s::select(is_guided, path_velocities.velocity.load(ctx.simd), velocity);
    }
    velocity + drift * setpoint.wander_gain
}
