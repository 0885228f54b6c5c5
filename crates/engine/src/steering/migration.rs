//! The migratory urge (Reynolds 1987): a squad shares one velocity, so it turns at a waypoint together.

use fearless_simd::prelude::*;
use swarmtrack_spatial::{Mask, Vec3s};

use crate::decide::Crew;
use crate::lane_table::lane_table;
use crate::squad::Aims;

/// Meters per second toward the squad, for each meter that a drone has strayed from it.
const RECALL_PER_S: f32 = 0.15;

lane_table! {
    /// What a squad asks of its drones in this tick.
    Order => Orders {
        east_mps,
        north_mps,
        up_mps,
        center_east_m,
        center_north_m,
        center_up_m,
        /// A drone beyond these from the center has strayed.
        radius_m,
        half_height_m,
        /// Scales each drone's drift. Under way it needs more than a roamer, since nothing turns with it.
        unrest,
        /// 1 if the squad flies a pattern, and none of the above applies.
        is_scripted,
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn migration<S: Simd>(
    crew: &Crew<S>,
    orders: &[Order],
    aims: Option<&Aims>,
    drift: Vec3s<S>,
) -> Vec3s<S> {
    let order = Orders::load(crew.simd, orders, &crew.pilots.squad);
    let home = Vec3s { x: order.center_east_m, y: order.center_north_m, z: order.center_up_m }
        - crew.position;
    let range_m = home.level_length();
    let strayed = (range_m - order.radius_m).max(0.0) / range_m.max(1e-3);
    let above_or_below_m = home.z - home.z.min(order.half_height_m).max(-order.half_height_m);
    let recall =
        Vec3s { x: home.x * strayed, y: home.y * strayed, z: above_or_below_m } * RECALL_PER_S;

    let mut velocity = Vec3s { x: order.east_mps, y: order.north_mps, z: order.up_mps }
        + recall.capped(crew.tuning.cruise_mps);
    if let Some(aims) = aims {
        let is_guided = Mask::from_bitmask(crew.simd, aims.lanes.into());
        velocity = Vec3s::select(is_guided, aims.velocity.load(crew.simd), velocity);
    }
    velocity + drift * order.unrest
}

/// The drones that fly a pattern.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn is_scripted<S: Simd>(crew: &Crew<S>, orders: &[Order]) -> Mask<S> {
    Orders::load(crew.simd, orders, &crew.pilots.squad).is_scripted.simd_gt(0.0)
}
