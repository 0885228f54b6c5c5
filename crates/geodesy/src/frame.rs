//! The frame that ties local meters to the Earth, a point at a time.

use glam::{DVec2, DVec3};

use crate::angle::{atan2_deg, wrap_180};
use crate::fit::Fit;
use crate::geodesic::{Ellipsoid, Equidistant};
use crate::tangent::Tangent;

/// A position on WGS 84.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Geodetic {
    /// In [-90, 90].
    pub lat_deg: f64,
    /// In [-180, 180].
    pub lon_deg: f64,
    /// Above the ellipsoid.
    pub height_m: f64,
}

/// What (east, north, up) means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Projection {
    /// Azimuthal equidistant on WGS 84. Up adds to the origin's height: level flight stays level.
    #[default]
    Level,
    /// Strict east-north-up, a plane that leaves the ground as the Earth curves away.
    Tangent,
    /// As `Level`, on a sphere of 6,371 km.
    Sphere,
}

impl Projection {
    /// Each value with the word that users write for it.
    pub const KEYWORDS: &[(&str, Self)] =
        &[("level", Self::Level), ("tangent", Self::Tangent), ("sphere", Self::Sphere)];
}

/// Meters east, north and up from an origin.
///
/// At a pole, north is the way that one would face on arriving along the origin's meridian from
/// the south, or on leaving along it to the north.
#[derive(Clone, Debug, PartialEq)]
pub struct LocalFrame {
    origin: Geodetic,
    projection: Projection,
    pub(crate) mapping: Mapping,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Mapping {
    Equidistant { exact: Equidistant, fit: Option<Box<Fit>> },
    Tangent(Tangent),
}

impl LocalFrame {
    /// The frame around `origin`, whose latitude and longitude must be in range.
    pub fn new(origin: Geodetic, projection: Projection) -> Self {
        let equidistant = |ellipsoid| {
            let exact = Equidistant::new(ellipsoid, origin.lat_deg);
            Mapping::Equidistant { fit: Fit::widest(&exact).map(Box::new), exact }
        };
        let mapping = match projection {
            Projection::Level => equidistant(Ellipsoid::WGS84),
            Projection::Sphere => equidistant(Ellipsoid::SPHERE),
            Projection::Tangent => Mapping::Tangent(Tangent::new(origin)),
        };
        Self { origin, projection, mapping }
    }

    /// Where (0, 0, 0) is.
    pub fn origin(&self) -> Geodetic {
        self.origin
    }

    /// What the frame was made with.
    pub fn projection(&self) -> Projection {
        self.projection
    }

    /// Where a local point is. For many points, [`Self::project`] is much faster.
    pub fn to_geodetic(&self, point: DVec3) -> Geodetic {
        match &self.mapping {
            Mapping::Equidistant { exact, .. } => {
                let arrival = exact.arrive(point.truncate());
                Geodetic {
                    lat_deg: arrival.lat_deg,
                    lon_deg: wrap_180(self.origin.lon_deg + arrival.east_deg),
                    height_m: self.origin.height_m + point.z,
                }
            }
            Mapping::Tangent(tangent) => tangent.place(point, DVec2::Y).0,
        }
    }

    /// The local point at a position.
    ///
    /// On the far side of the Earth the tangent plane gives a small east and north and a huge
    /// depth, so judge a position's reach by [`Self::distance_m`].
    pub fn to_local(&self, position: Geodetic) -> DVec3 {
        match &self.mapping {
            Mapping::Equidistant { exact, .. } => exact
                .locate(position.lat_deg, position.lon_deg - self.origin.lon_deg)
                .extend(position.height_m - self.origin.height_m),
            Mapping::Tangent(tangent) => tangent.locate(position).0,
        }
    }

    /// The local point that is over a latitude and longitude and has the given `up`.
    pub fn to_local_at_up(&self, lat_deg: f64, lon_deg: f64, up_m: f64) -> DVec3 {
        let position = Geodetic { lat_deg, lon_deg, height_m: self.origin.height_m };
        let ground = match &self.mapping {
            Mapping::Equidistant { .. } => self.to_local(position),
            Mapping::Tangent(tangent) => {
                let (point, vertical) = tangent.locate(position);
                // Past the horizon no such point exists. The answer stays finite and far away.
                point + vertical * ((up_m - point.z) / vertical.z.max(0.01))
            }
        };
        ground.with_z(up_m)
    }

    /// The distance over the ellipsoid from the origin, whatever the projection.
    pub fn distance_m(&self, lat_deg: f64, lon_deg: f64) -> f64 {
        let level = Equidistant::new(Ellipsoid::WGS84, self.origin.lat_deg);
        level.locate(lat_deg, lon_deg - self.origin.lon_deg).length()
    }

    /// The true course at `point`, in [0, 360), of a local direction (east, north).
    pub fn true_course_deg(&self, point: DVec3, direction: DVec2) -> f64 {
        let (direction, turn_deg) = match &self.mapping {
            Mapping::Equidistant { exact, .. } => {
                (direction, exact.arrive(point.truncate()).turn_deg)
            }
            Mapping::Tangent(tangent) => (tangent.place(point, direction).1, 0.0),
        };
        (atan2_deg(direction.x, direction.y) + turn_deg + 360.0) % 360.0
    }
}
