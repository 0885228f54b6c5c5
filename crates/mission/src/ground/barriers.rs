//! The boundary and the no-fly zones that a mission starts with, indexed to check Places against.

use std::fmt;
use std::sync::{Arc, OnceLock};

use geo::indexed::IntervalTreeMultiPolygon;
use geo::{Contains, Coord, Intersects, Line, LinesIter, Rect};
use glam::{DVec2, DVec3};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};
use swarmtrack_model::{Airspace, Region, Thing, Zone, ZoneKind};

pub(crate) struct Barriers {
    boundary: Option<(Region, Edges)>,
    zones: Vec<(Arc<Zone>, Edges)>,
    boxes: RTree<GeomWithData<Rectangle<[f64; 2]>, usize>>,
}

/// Made when a point first comes near, which for most zones is never.
type Edges = OnceLock<IntervalTreeMultiPolygon<f64>>;

impl fmt::Debug for Barriers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Barriers").field("zones", &self.zones.len()).finish_non_exhaustive()
    }
}

impl Barriers {
    pub fn new(airspace: &Airspace, things: &[Thing]) -> Self {
        let no_fly = things.iter().filter_map(|thing| match thing {
            Thing::Zone(zone) if zone.kind == ZoneKind::NoFly => Some((zone.clone(), Edges::new())),
            _ => None,
        });
        let zones: Vec<_> = no_fly.collect();
        let boxes = zones.iter().enumerate().map(|(index, (zone, _))| {
            let (low, high) = zone.region.bounds();
            GeomWithData::new(Rectangle::from_corners(low.into(), high.into()), index)
        });
        let boxes = RTree::bulk_load(boxes.collect());
        Self { boundary: airspace.boundary.clone().map(|it| (it, Edges::new())), zones, boxes }
    }

    /// Whether a point is beyond the boundary, if there is one. Its edge is not.
    pub fn is_beyond(&self, point: DVec2) -> bool {
        self.boundary.as_ref().is_some_and(|(region, edges)| match region {
            Region::Circle { .. } => !region.contains(point),
            Region::Polygons(polygons) => !edges
                .get_or_init(|| IntervalTreeMultiPolygon::new(polygons))
                .intersects(&coord(point)),
        })
    }

    /// Whether a leg touches or passes the boundary, if there is one.
    pub fn leaves(&self, from: DVec2, to: DVec2) -> bool {
        let leg = Line::new(coord(from), coord(to));
        let crosses = |(region, _): &(Region, _)| match region {
            Region::Circle { .. } => false,
            Region::Polygons(polygons) => polygons.lines_iter().any(|edge| edge.intersects(&leg)),
        };
        self.is_beyond(from) || self.is_beyond(to) || self.boundary.as_ref().is_some_and(crosses)
    }

    /// The zones that a point is strictly inside.
    pub fn around(&self, point: DVec3) -> impl Iterator<Item = &Zone> {
        let flat = point.truncate();
        let holds = move |(zone, edges): &&(Arc<Zone>, Edges)| {
            let is_level = zone.floor_m < point.z && point.z < zone.ceiling_m;
            is_level
                && match &zone.region {
                    Region::Circle { center, radius_m } => center.distance(flat) < *radius_m,
                    Region::Polygons(polygons) => edges
                        .get_or_init(|| IntervalTreeMultiPolygon::new(polygons))
                        .contains(&coord(flat)),
                }
        };
        self.near(flat, flat).filter(holds).map(|(zone, _)| &**zone)
    }

    /// The zones that fill the whole box around a region, from the airspace's floor to its ceiling.
    pub fn covering(&self, region: &Region, airspace: &Airspace) -> impl Iterator<Item = &Zone> {
        let (low, high) = region.bounds();
        let corners = [low, low.with_x(high.x), high, high.with_x(low.x)];
        self.around(low.extend(airspace.middle_m())).filter(move |zone| {
            let crosses = |edge: Line| Rect::new(coord(low), coord(high)).intersects(&edge);
            let is_tall = zone.floor_m <= airspace.floor_m && zone.ceiling_m >= airspace.ceiling_m;
            is_tall
                && match &zone.region {
                    Region::Circle { .. } => corners.iter().all(|it| zone.region.contains(*it)),
                    Region::Polygons(polygons) => !polygons.lines_iter().any(crosses),
                }
        })
    }

    /// The zones that a leg touches.
    pub fn along(&self, from: DVec3, to: DVec3) -> impl Iterator<Item = &Zone> {
        let zones = self.near(from.truncate(), to.truncate()).map(|(zone, _)| &**zone);
        zones.filter(move |zone| {
            let Some((from, to)) = between_heights(from, to, zone) else { return false };
            match &zone.region {
                Region::Circle { center, radius_m } => {
                    leg_distance_m(*center, from, to) < *radius_m
                }
                Region::Polygons(polygons) => {
                    polygons.intersects(&Line::new(coord(from), coord(to)))
                }
            }
        })
    }

    fn near(&self, one: DVec2, other: DVec2) -> impl Iterator<Item = &(Arc<Zone>, Edges)> {
        let around = AABB::from_corners(one.into(), other.into());
        self.boxes.locate_in_envelope_intersecting(around).map(|found| &self.zones[found.data])
    }
}

/// The part of a leg that is between a zone's floor and ceiling.
fn between_heights(from: DVec3, to: DVec3, zone: &Zone) -> Option<(DVec2, DVec2)> {
    if from.z.max(to.z) <= zone.floor_m || from.z.min(to.z) >= zone.ceiling_m {
        return None;
    }
    let cut = |end: DVec3| match end.z.clamp(zone.floor_m, zone.ceiling_m) {
        up_m if up_m == end.z => end.truncate(),
        up_m => from.lerp(to, (up_m - from.z) / (to.z - from.z)).truncate(),
    };
    Some((cut(from), cut(to)))
}

/// From a point to the nearest one on a leg.
pub(crate) fn leg_distance_m(point: DVec2, from: DVec2, to: DVec2) -> f64 {
    let along = to - from;
    let share = (point - from).dot(along) / along.length_squared().max(f64::MIN_POSITIVE);
    point.distance(from + along * share.clamp(0.0, 1.0))
}

fn coord(point: DVec2) -> Coord {
    Coord { x: point.x, y: point.y }
}
