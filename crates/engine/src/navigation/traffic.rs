//! Groups pass around each other as wholes. Flocks that fly through each other scatter.

use glam::{DVec2, DVec3};
use rstar::RTree;
use rstar::primitives::GeomWithData;
use swarmtrack_model::Footprint;

const HORIZON_S: f64 = 22.0;

/// A group gives way to only its nearest few. Drones still avoid everyone.
const MOST_AVOIDED: usize = 8;

/// Groups that are smaller than this together leave it to their drones.
const SMALL_M: f64 = 18.0;

const GAP_M: f64 = 14.0;

/// A group as the others see it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Intent {
    pub center: DVec3,
    pub goal: DVec3,
    /// Straight for the goal. Predicting from swerved velocities would make groups dither.
    pub velocity: DVec2,
    pub footprint: Footprint,
    /// The radius of its wings' fallback, which lies to their right.
    pub loiter_radius_m: f64,
    pub gives_way: bool,
}

/// Sets each group's swerve, given its intent.
pub(super) fn give_way(groups: Vec<(Intent, &mut DVec2)>) {
    let place = |intent: &Intent| intent.center.truncate().to_array();
    let places = groups.iter().map(|(intent, _)| GeomWithData::new(place(intent), *intent));
    let places = RTree::bulk_load(places.collect());
    for (own, result) in groups {
        let others = places.nearest_neighbor_iter(place(&own)).take(MOST_AVOIDED + 1);
        let sum: DVec2 = others.filter_map(|other| swerve(&own, &other.data)).sum();
        *result = sum.clamp_length_max(0.7 * own.velocity.length());
    }
}

/// Its share of the sideways speed that opens the gap by the time that the two are abreast.
fn swerve(own: &Intent, other: &Intent) -> Option<DVec2> {
    let both_m = own.footprint.radius_m + other.footprint.radius_m;
    let (gap, closing) = ((other.center - own.center).truncate(), own.velocity - other.velocity);
    let (ahead, closing_mps) = closing.normalize_and_length();
    let when_s = gap.dot(ahead) / closing_mps;
    let own_mps = own.velocity.length();
    let loiter_radius_m = own.loiter_radius_m.max(other.loiter_radius_m);
    let meets = own.gives_way && both_m + loiter_radius_m > SMALL_M
        && closing_mps > 0.3 * own_mps
        && (0.0..HORIZON_S).contains(&when_s)
        && (other.center.z - own.center.z).abs() < own.footprint.half_height_m + other.footprint.half_height_m + GAP_M
        // A waypoint is flown to even if another group will be on it.
        && own.center.distance(own.goal) > when_s * own_mps + both_m;
    if !meets {
        return None;
    }
    // Aircraft keep right, so each has the other to its left, unless that is well out of its path.
    let (clear_m, to_the_left_m) = (both_m + GAP_M + 0.4 * loiter_radius_m, gap.dot(ahead.perp()));
    // Passing the other way, the wings' circles must clear too.
    let circles_m = 2.0 * (own.loiter_radius_m + other.loiter_radius_m);
    let side = if to_the_left_m > -0.4 * (clear_m + circles_m) { 1.0 } else { -1.0 };
    let clear_m = if side > 0.0 { clear_m } else { clear_m + circles_m };
    let share = own_mps / (own_mps + other.velocity.length() * f64::from(other.gives_way));
    Some(
        ahead.perp()
            * (-side * (clear_m - side * to_the_left_m).max(0.0) * share / (0.6 * when_s + 1.0)),
    )
}
