//! The strict east-north-up frame, by way of Earth-centered coordinates.

use glam::{DMat3, DVec2, DVec3};

use crate::Geodetic;
use crate::angle::{atan2_deg, sin_cos, wrap_180};
use crate::geodesic::Ellipsoid;

const EARTH: Ellipsoid = Ellipsoid::WGS84;
const ECCENTRICITY_SQUARED: f64 = EARTH.flattening * (2.0 - EARTH.flattening);

/// The tangent plane. Its Earth-centered x axis lies in the origin's meridian.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Tangent {
    lon_deg: f64,
    origin: DVec3,
    /// East, north and up.
    axes: DMat3,
}

impl Tangent {
    pub fn new(origin: Geodetic) -> Self {
        let (center, up) = centered(origin.lat_deg, 0.0, origin.height_m);
        let axes = DMat3::from_cols(DVec3::Y, up.cross(DVec3::Y), up);
        Self { lon_deg: origin.lon_deg, origin: center, axes }
    }

    /// A point's position, and a direction of the plane as true east and north there.
    pub fn place(&self, point: DVec3, direction: DVec2) -> (Geodetic, DVec2) {
        let at = self.origin + self.axes * point;
        let from_axis_m = at.truncate().length();
        let (cos_lat, sin_lat) = normal(from_axis_m, at.z).into();
        let outward = at.truncate().normalize_or(DVec2::X);
        let surface_m = EARTH.radius_m * (1.0 - ECCENTRICITY_SQUARED * sin_lat * sin_lat).sqrt();
        let position = Geodetic {
            lat_deg: atan2_deg(sin_lat, cos_lat),
            lon_deg: wrap_180(self.lon_deg + atan2_deg(outward.y, outward.x)),
            height_m: from_axis_m * cos_lat + at.z * sin_lat - surface_m,
        };
        let along = self.axes * direction.extend(0.0);
        let north = along.z * cos_lat - outward.dot(along.truncate()) * sin_lat;
        (position, DVec2::new(outward.perp_dot(along.truncate()), north))
    }

    /// A position as a local point, and the vertical there as a local direction.
    pub fn locate(&self, position: Geodetic) -> (DVec3, DVec3) {
        let east_deg = wrap_180(position.lon_deg - self.lon_deg);
        let (at, up) = centered(position.lat_deg, east_deg, position.height_m);
        let to_local = self.axes.transpose();
        (to_local * (at - self.origin), to_local * up)
    }
}

/// A position in Earth-centered coordinates, and the vertical there.
fn centered(lat_deg: f64, east_deg: f64, height_m: f64) -> (DVec3, DVec3) {
    let (sin_lat, cos_lat) = sin_cos(lat_deg);
    let (sin_lon, cos_lon) = sin_cos(east_deg);
    let up = DVec3::new(cos_lat * cos_lon, cos_lat * sin_lon, sin_lat);
    let normal_m = EARTH.radius_m / (1.0 - ECCENTRICITY_SQUARED * sin_lat * sin_lat).sqrt();
    (up * (normal_m + height_m) - DVec3::Z * (ECCENTRICITY_SQUARED * normal_m * sin_lat), up)
}

/// The cosine and sine of the latitude. Two rounds of Bowring's method (1976) reach full precision.
fn normal(from_axis_m: f64, z_m: f64) -> DVec2 {
    let squash = 1.0 - EARTH.flattening;
    let evolute_m = ECCENTRICITY_SQUARED * EARTH.radius_m;
    let mut normal = DVec2::new(from_axis_m * squash * squash, z_m);
    for _ in 0..2 {
        let reduced = DVec2::new(normal.x, squash * normal.y).normalize();
        let cubed = reduced * reduced * reduced;
        normal = DVec2::new(from_axis_m - evolute_m * cubed.x, z_m + evolute_m / squash * cubed.y);
    }
    normal.normalize()
}
