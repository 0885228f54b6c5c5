//! Zones for tests, and a reference that shares no code with the crate.

use std::f64::consts::TAU;
use std::sync::Arc;

use fastrand::Rng;
use geo::{Distance, Euclidean, Line, LineString, MultiPolygon, Point, Polygon};
use glam::{DVec2, DVec3};
use swarmtrack_model::{Region, Zone, ZoneKind};

pub fn between(rng: &mut Rng, low: f64, high: f64) -> f64 {
    low + (high - low) * rng.f64()
}

pub fn anywhere(rng: &mut Rng, reach_m: f64) -> DVec2 {
    DVec2::new(between(rng, -reach_m, reach_m), between(rng, -reach_m, reach_m))
}

pub fn ring(points: impl IntoIterator<Item = DVec2>) -> LineString {
    points.into_iter().map(|point| (point.x, point.y)).collect()
}

/// Its vertices are between the two radii from its center.
pub fn star(rng: &mut Rng, center: DVec2, radii_m: (f64, f64), count: u32) -> LineString {
    ring((0..count).map(|at| {
        let ray = DVec2::from_angle(TAU * f64::from(at) / f64::from(count));
        center + ray * between(rng, radii_m.0, radii_m.1)
    }))
}

pub fn solid(outline: LineString) -> Region {
    Region::Polygons(Polygon::new(outline, Vec::new()).into())
}

pub fn polygon(corners: &[(i32, i32)]) -> Region {
    solid(corners.iter().map(|&(east, north)| (f64::from(east), f64::from(north))).collect())
}

pub fn rectangle(west: i32, south: i32, east: i32, north: i32) -> Region {
    polygon(&[(west, south), (east, south), (east, north), (west, north)])
}

/// A circle, a wall 1 m thick, a star, or islands with holes.
pub fn any_region(rng: &mut Rng, center: DVec2, size_m: f64) -> Region {
    match rng.u8(..4) {
        0 => Region::Circle { center, radius_m: size_m },
        1 => {
            let along = DVec2::from_angle(TAU * rng.f64());
            let (from, to) = (center - along * size_m, center + along * size_m);
            solid(ring([from, to, to + along.perp(), from + along.perp()]))
        }
        2 => {
            let count = rng.u32(3..400);
            solid(star(rng, center, (0.4 * size_m, size_m), count))
        }
        _ => Region::Polygons(MultiPolygon::from_iter((-1..=1).map(|island| {
            let (center, size_m) =
                (center + DVec2::X * f64::from(island) * 0.7 * size_m, size_m / 3.0);
            let hole = star(rng, center, (0.3 * size_m, 0.5 * size_m), 9);
            Polygon::new(star(rng, center, (0.7 * size_m, size_m), 30), vec![hole])
        }))),
    }
}

pub fn layer(name: &str, region: Region, floor_m: f64, ceiling_m: f64) -> Arc<Zone> {
    Arc::new(Zone { name: name.into(), kind: ZoneKind::NoFly, region, floor_m, ceiling_m })
}

pub fn zone(name: &str, region: Region) -> Arc<Zone> {
    layer(name, region, f64::NEG_INFINITY, f64::INFINITY)
}

/// The distance from a level segment to a region, or with `is_inverted` to all outside it.
pub fn gap_m(region: &Region, is_inverted: bool, from: DVec2, to: DVec2) -> f64 {
    if region.contains(from) != is_inverted {
        return 0.0;
    }
    let line = Line::new((from.x, from.y), (to.x, to.y));
    match region {
        Region::Circle { center, radius_m } if is_inverted => {
            (radius_m - center.distance(from).max(center.distance(to))).max(0.0)
        }
        Region::Circle { center, radius_m } => {
            (Euclidean.distance(&Point::new(center.x, center.y), &line) - radius_m).max(0.0)
        }
        Region::Polygons(polygons) => polygons
            .iter()
            .flat_map(|polygon| polygon.interiors().iter().chain([polygon.exterior()]))
            .map(|ring| Euclidean.distance(&line, ring))
            .fold(f64::MAX, f64::min),
    }
}

pub fn clearance_m(zone: &Zone, point: DVec3) -> f64 {
    let beside_m = gap_m(&zone.region, false, point.truncate(), point.truncate());
    beside_m.max(zone.floor_m - point.z).max(point.z - zone.ceiling_m)
}
