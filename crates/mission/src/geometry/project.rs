//! Projects outlines from longitude and latitude to local meters.

use geo::{Coord, LineString, Polygon};
use glam::DVec2;
use swarmtrack_geodesy::Projection;

use super::feature::{Outline, Part, Rings};
use super::{PlaceContext, world};
use crate::limits::REACH_M;

/// GeoJSON's edges are straight in degrees, so a long one is curved in meters. It is subdivided
/// until its pieces are within this distance of the curve.
const BEND_M: f64 = 0.25;

/// An edge shorter than this bends by less than [`BEND_M`], short of the polar regions.
const STRAIGHT_M: f64 = 1000.0;

/// An edge is cut into at most two to this power of pieces.
const MAX_HALVINGS: u32 = 8;

impl PlaceContext<'_> {
    /// East and north of any position on Earth.
    pub fn project(&self, [lon, lat]: [f64; 2]) -> DVec2 {
        let point = self.frame.to_local_at_up(lat, lon, self.airspace.middle_m()).truncate();
        if self.frame.projection() != Projection::Tangent {
            return point;
        }
        // The tangent plane folds the far side of the Earth back toward the origin.
        match self.frame.distance_m(lat, lon) {
            far_m if far_m > 2.0 * REACH_M => point.normalize_or(DVec2::X) * far_m,
            _ => point,
        }
    }

    /// One polygon, unless it reaches the far side of the Earth: then its parts near the origin.
    pub fn project_polygon(&self, rings: &Rings) -> Vec<Polygon> {
        swarmtrack_cancel::checkpoint();
        let project = |rings: &Rings| polygon(rings.iter().map(|ring| self.project_ring(ring)));
        match world::crop(rings, self.frame.origin()) {
            Some(parts) => parts.iter().map(project).collect(),
            None => vec![project(rings)],
        }
    }

    /// The position at which a part's heights above the sea are converted, unless it is empty.
    pub fn anchor(&self, part: &Part) -> Option<[f64; 2]> {
        let origin = self.frame.origin();
        match &part.outline {
            Outline::Polygons(polygons) if polygons.iter().any(world::goes_the_long_way) => {
                let of_hole = polygons.iter().flatten().last().and_then(|ring| ring.first());
                let is_near = self.may_reach(&part.outline);
                is_near.then_some([origin.lon_deg, origin.lat_deg]).or(of_hole.copied())
            }
            Outline::Polygons(polygons) => polygons.iter().flatten().flatten().next().copied(),
            Outline::Circle { center, .. } => Some(*center),
        }
    }

    fn project_ring(&self, ring: &[[f64; 2]]) -> LineString {
        let mut points = Vec::with_capacity(ring.len());
        let mut before: Option<(DVec2, DVec2)> = None;
        for degrees in unwrapped(ring) {
            let corner = (degrees, self.project(degrees.into()));
            match before.replace(corner) {
                Some(before) => self.subdivide(before, corner, MAX_HALVINGS, &mut points),
                None => points.push(corner.1),
            }
        }
        points.into_iter().map(|point| Coord { x: point.x, y: point.y }).collect()
    }

    /// Appends an edge's points after its first. Each end is in degrees and in meters.
    fn subdivide(
        &self,
        from: (DVec2, DVec2),
        to: (DVec2, DVec2),
        halvings: u32,
        out: &mut Vec<DVec2>,
    ) {
        let length_m = from.1.distance(to.1);
        let may_matter = from.1.length() < REACH_M + 2.0 * length_m;
        if halvings > 0 && length_m > STRAIGHT_M && may_matter {
            let degrees = from.0.midpoint(to.0);
            let middle = (degrees, self.project(degrees.into()));
            if (middle.1 - from.1).perp_dot(to.1 - from.1).abs() > BEND_M * length_m {
                self.subdivide(from, middle, halvings - 1, out);
                return self.subdivide(middle, to, halvings - 1, out);
            }
        }
        out.push(to.1);
    }

    /// Whether any of an outline can be within a mission's reach. It is judged by its box in
    /// degrees.
    pub fn may_reach(&self, outline: &Outline) -> bool {
        /// The box's nearest point in degrees is not quite the nearest on the ground.
        const SLACK: f64 = 1.2;
        let origin = self.frame.origin();
        let is_near = |rings: &Rings| {
            if let Some(parts) = world::crop(rings, origin) {
                return !parts.is_empty();
            }
            let ring = world::outer_ring(rings);
            let (low, high) = bounds(ring.iter().map(|&at| at.into()));
            let turns = ((low.midpoint(high).x - origin.lon_deg) / 360.0).round();
            let nearest =
                DVec2::new(origin.lon_deg + 360.0 * turns, origin.lat_deg).max(low).min(high);
            !ring.is_empty() && self.frame.distance_m(nearest.y, nearest.x) <= SLACK * REACH_M
        };
        match outline {
            Outline::Polygons(polygons) => polygons.iter().any(is_near),
            &Outline::Circle { center: [lon, lat], radius_m } => {
                self.frame.distance_m(lat, lon) <= REACH_M + radius_m
            }
        }
    }
}

/// The same polygon on a plane of degrees, which is enough to tell whether it is valid.
pub(crate) fn in_degrees(rings: &Rings) -> Vec<Polygon> {
    let holes = rings.iter().skip(1).map(|ring| unwrapped(ring).map(|at| at.to_array()).collect());
    vec![Polygon::new(world::outer_ring(rings).into(), holes.collect())]
}

/// The least and the greatest coordinates.
pub(super) fn bounds(points: impl Iterator<Item = DVec2>) -> (DVec2, DVec2) {
    points.fold((DVec2::MAX, DVec2::MIN), |(low, high), at| (low.min(at), high.max(at)))
}

fn polygon(mut rings: impl Iterator<Item = LineString>) -> Polygon {
    Polygon::new(rings.next().unwrap_or_else(LineString::empty), rings.collect())
}

/// An edge takes the short way across the antimeridian, unless it runs exactly around the Earth.
pub(super) fn unwrapped(ring: &[[f64; 2]]) -> impl Iterator<Item = DVec2> {
    let first_lon = ring.first().map_or(0.0, |[lon, _]| *lon);
    ring.iter().scan((first_lon, 0.0), |(before, shift), &[lon, lat]| {
        let step = lon - std::mem::replace(before, lon);
        if step.abs() > 180.0 && step.abs() < 360.0 {
            *shift -= 360.0 * step.signum();
        }
        Some(DVec2::new(lon + *shift, lat))
    })
}
