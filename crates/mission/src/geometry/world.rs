//! Polygons that reach around the Earth, such as "everything abroad": the world with a hole in it.
//!
//! The local frame spreads the origin's antipode over its whole rim, so a polygon that holds the
//! antipode would come out inside out. Such a one is first cut down to the origin's surroundings.

use geo::orient::Direction;
use geo::{
    BooleanOps, Densify, Euclidean, Intersects, LineString, Orient, Polygon, Rect, Translate,
    unary_union,
};
use swarmtrack_geodesy::Geodetic;

use super::feature::Rings;
use super::project::{bounds, unwrapped};

/// How far from the origin it is cut. That is beyond a mission's reach, and any `buffer_m`.
const KEPT_DEG: f64 = 7.0;

/// Whether a polygon's edges of more than 180° are meant as written, and not the short way across
/// the antimeridian. They are if it spans the globe, or if only then are its holes inside it.
pub(super) fn goes_the_long_way(rings: &Rings) -> bool {
    let Some((outer, holes)) = rings.split_first() else { return false };
    let (low, high) = bounds(outer.iter().map(|&at| at.into()));
    if high.x - low.x <= 180.0 {
        return false;
    }
    let (short_low, short_high) = bounds(unwrapped(outer));
    let is_stray = |&[lon, _]: &[f64; 2]| {
        (low.x..high.x).contains(&lon)
            && (lon - short_low.x).rem_euclid(360.0) > short_high.x - short_low.x
    };
    (high.x - low.x >= 340.0 && high.y - low.y >= 150.0)
        || holes.iter().filter_map(|hole| hole.first()).any(is_stray)
}

/// A polygon's outer ring on a plane of degrees.
pub(super) fn outer_ring(rings: &Rings) -> Vec<[f64; 2]> {
    match rings.first() {
        Some(outer) if goes_the_long_way(rings) => outer.clone(),
        Some(outer) => unwrapped(outer).map(|at| at.to_array()).collect(),
        None => Vec::new(),
    }
}

/// The parts near the origin of a polygon that cannot be projected whole. Any other gives `None`.
pub(super) fn crop(rings: &Rings, origin: Geodetic) -> Option<Vec<Rings>> {
    let outer = outer_ring(rings);
    let (low, high) = bounds(outer.iter().map(|&at| at.into()));
    let (low, high) = (low - KEPT_DEG, high + KEPT_DEG);
    let may_hold_antipode = (origin.lon_deg + 180.0 - low.x).rem_euclid(360.0) <= high.x - low.x
        && (low.y..=high.y).contains(&-origin.lat_deg);
    // A ring around a pole does not close on the plane of degrees.
    if outer.first() != outer.last() || !(may_hold_antipode || goes_the_long_way(rings)) {
        return None;
    }
    let farthest_lat = (origin.lat_deg.abs() + KEPT_DEG).min(90.0);
    let half_width = (KEPT_DEG / libm::cos(farthest_lat.to_radians())).min(180.0);
    let window = Rect::new(
        (origin.lon_deg - half_width, (origin.lat_deg - KEPT_DEG).max(-90.0)),
        (origin.lon_deg + half_width, (origin.lat_deg + KEPT_DEG).min(90.0)),
    );
    // The window may reach across the antimeridian, so each ring is also put a turn to either side.
    let in_turns = |ring: Vec<[f64; 2]>| {
        let polygon = Polygon::new(LineString::from(ring), Vec::new()).orient(Direction::Default);
        [-360.0, 0.0, 360.0].map(|turn| polygon.translate(turn, 0.0))
    };
    let holes = rings[1..].iter().map(|hole| unwrapped(hole).map(|at| at.to_array()).collect());
    // Far holes would only coarsen the grid to which the result is rounded.
    let holes: Vec<_> = holes.flat_map(in_turns).filter(|it| it.intersects(&window)).collect();
    let kept = unary_union(&in_turns(outer)).intersection(&window.to_polygon());
    let kept = kept.difference(&unary_union(&holes));
    // Short edges cannot be mistaken for ones that cross the antimeridian.
    let ring =
        |ring: &LineString| Euclidean.densify(ring, KEPT_DEG).into_iter().map(Into::into).collect();
    let rings =
        |it: &Polygon| [it.exterior()].into_iter().chain(it.interiors()).map(ring).collect();
    Some(kept.iter().map(rings).collect())
}
