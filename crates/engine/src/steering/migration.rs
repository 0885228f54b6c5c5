//! The migratory urge (Reynolds 1987): a squad shares one velocity, so it turns at a waypoint together.

use fearless_simd::prelude::*;
use swarmtrack_kernel::Vec3s;

use crate::decide::Crew;
use crate::lane_table::lane_table;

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

#[inline(always)]
pub(super) fn migration<S: Simd>(crew: &Crew<S>, orders: &[Order], drift: Vec3s<S>) -> Vec3s<S> {
    let order = Orders::load(crew.simd, orders, &crew.pilots.squad);
    let home = Vec3s { x: order.center_east_m, y: order.center_north_m, z: order.center_up_m }
        - crew.position;
    let range_m = home.level_length();
    let strayed = (range_m - order.radius_m).max(0.0) / range_m.max(1e-3);
    let above_or_below_m = home.z - home.z.min(order.half_height_m).max(-order.half_height_m);
    let recall =
        Vec3s { x: home.x * strayed, y: home.y * strayed, z: above_or_below_m } * RECALL_PER_S;

    Vec3s { x: order.east_mps, y: order.north_mps, z: order.up_mps }
        + recall.capped(crew.tuning.cruise_mps)
        + drift * order.unrest
}

/// `accel`, except for the drones that fly a pattern. Their squad has left theirs with the pilot.
#[inline(always)]
pub(super) fn scripted<S: Simd>(crew: &Crew<S>, orders: &[Order], accel: Vec3s<S>) -> Vec3s<S> {
    let is_scripted = Orders::load(crew.simd, orders, &crew.pilots.squad).is_scripted.simd_gt(0.0);
    Vec3s::select(is_scripted, crew.pilots.accel.load(crew.simd), accel)
}
