//! Shapes in local meters as GeoJSON geometries.

use std::f64::consts::TAU;

use geo::orient::{Direction, Orient};
use geo::{LineString, Polygon};
use glam::{DVec2, DVec3};
use serde_json::{Value, json};
use swarmtrack_geodesy::LocalFrame;
use swarmtrack_model::Region;

/// With this many sides, the polygon stays within a thousandth of the radius from the circle.
const CIRCLE_SIDES: u32 = 72;

/// Writes longitude and latitude to 7 decimals, and ellipsoidal heights to 2.
#[derive(Clone, Copy)]
pub struct Shapes<'a>(pub &'a LocalFrame);

impl Shapes<'_> {
    pub fn position(self, point: DVec3) -> [f64; 3] {
        let placed = self.0.to_geodetic(point);
        let round = |value: f64, steps: f64| (value * steps).round() / steps + 0.0;
        [round(placed.lon_deg, 1e7), round(placed.lat_deg, 1e7), round(placed.height_m, 1e2)]
    }

    pub fn ground(self, point: DVec2) -> [f64; 2] {
        let [lon_deg, lat_deg, _] = self.position(point.extend(0.0));
        [lon_deg, lat_deg]
    }

    /// A Point if there is only one.
    pub fn path(self, points: impl IntoIterator<Item = DVec3>) -> Value {
        match &points.into_iter().map(|point| self.position(point)).collect::<Vec<_>>()[..] {
            [] => Value::Null,
            [only] => json!({"type": "Point", "coordinates": only}),
            all => json!({"type": "LineString", "coordinates": all}),
        }
    }

    /// Outer rings run counterclockwise, as RFC 7946 asks.
    pub fn region(self, region: &Region) -> Value {
        let polygons: Vec<Vec<Vec<[f64; 2]>>> = match region {
            Region::Circle { center, radius_m } => {
                let ring = circle(*center, *radius_m).rev().map(|point| self.ground(point));
                vec![vec![ring.collect()]]
            }
            Region::Polygons(polygons) => {
                polygons.orient(Direction::Default).iter().map(|it| self.rings(it)).collect()
            }
        };
        match &polygons[..] {
            [only] => json!({"type": "Polygon", "coordinates": only}),
            all => json!({"type": "MultiPolygon", "coordinates": all}),
        }
    }

    fn rings(self, polygon: &Polygon) -> Vec<Vec<[f64; 2]>> {
        let ring = |ring: &LineString| {
            ring.coords().map(|corner| self.ground(DVec2::new(corner.x, corner.y))).collect()
        };
        [polygon.exterior()].into_iter().chain(polygon.interiors()).map(ring).collect()
    }
}

/// Clockwise from north, and closed.
pub fn circle(center: DVec2, radius_m: f64) -> impl DoubleEndedIterator<Item = DVec2> {
    (0..=CIRCLE_SIDES).map(move |side| {
        let angle = TAU * f64::from(side % CIRCLE_SIDES) / f64::from(CIRCLE_SIDES);
        center + radius_m * DVec2::new(angle.sin(), angle.cos())
    })
}
