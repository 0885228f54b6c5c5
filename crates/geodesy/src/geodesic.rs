//! The azimuthal equidistant projection, by Vincenty's formulas for geodesics (1975).
//!
//! GeographicLib would do, but it calls the platform's trigonometry, and a last bit that differs
//! in a waypoint grows into another flight. The tests hold this module to it instead.

use glam::DVec2;

use crate::angle::{atan2_deg, sin_cos, wrap_180};

/// Both iterations gain two digits a round, except near the antipode, where they stop here.
const MAX_ROUNDS: usize = 12;
const SETTLED_RAD: f64 = 1e-15;

/// The shape of the Earth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ellipsoid {
    pub radius_m: f64,
    pub flattening: f64,
}

impl Ellipsoid {
    pub const WGS84: Self = Self { radius_m: 6_378_137.0, flattening: 1.0 / 298.257_223_563 };
    pub const SPHERE: Self = Self { radius_m: 6_371_000.0, flattening: 0.0 };

    pub fn polar_radius_m(self) -> f64 {
        self.radius_m * (1.0 - self.flattening)
    }

    /// The sine and cosine of the latitude on the auxiliary sphere.
    fn reduced(self, lat_deg: f64) -> (f64, f64) {
        let (sin, cos) = sin_cos(lat_deg);
        DVec2::new((1.0 - self.flattening) * sin, cos).normalize().into()
    }
}

/// Where a point of the plane lies, relative to the origin's meridian.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Arrival {
    pub lat_deg: f64,
    /// East of the origin, in [-180, 180].
    pub east_deg: f64,
    /// What to add to a course in the plane to make it true there, in [-180, 180].
    pub turn_deg: f64,
}

/// The projection around a point at longitude 0.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Equidistant {
    ellipsoid: Ellipsoid,
    pub lat_deg: f64,
    reduced: (f64, f64),
}

impl Equidistant {
    pub fn new(ellipsoid: Ellipsoid, lat_deg: f64) -> Self {
        Self { ellipsoid, lat_deg, reduced: ellipsoid.reduced(lat_deg) }
    }

    /// The direct problem: follows the geodesic that `point` stands for.
    pub fn arrive(&self, point: DVec2) -> Arrival {
        let range_m = point.length();
        if range_m == 0.0 {
            return Arrival { lat_deg: self.lat_deg, east_deg: 0.0, turn_deg: 0.0 };
        }
        let (sin_start, cos_start) = (point / range_m).into();
        let (sin_u, cos_u) = self.reduced;
        let line = Line::new(self.ellipsoid, cos_u * sin_start);
        let from_node = libm::atan2(sin_u, cos_u * cos_start);
        let arc_of = |angle: f64| {
            let (sin, cos) = libm::sincos(angle);
            Arc { angle, sin, cos, cos_twice_middle: libm::cos(2.0 * from_node + angle) }
        };
        let mut arc = arc_of(range_m / line.scale_m);
        for _ in 0..MAX_ROUNDS {
            let angle = range_m / line.scale_m + line.arc_excess(arc);
            if (angle - arc.angle).abs() < SETTLED_RAD {
                break;
            }
            arc = arc_of(angle);
        }

        let end = DVec2::new(line.sin_node, cos_u * arc.cos * cos_start - sin_u * arc.sin);
        let rise = sin_u * arc.cos + cos_u * arc.sin * cos_start;
        let swept = libm::atan2(arc.sin * sin_start, cos_u * arc.cos - sin_u * arc.sin * cos_start);
        Arrival {
            lat_deg: atan2_deg(rise, (1.0 - self.ellipsoid.flattening) * end.length()),
            east_deg: wrap_180((swept - line.longitude_excess(arc)).to_degrees() % 360.0),
            turn_deg: atan2_deg(end.perp_dot(point), end.dot(point)),
        }
    }

    /// The inverse problem. Near the antipode only the distance is right, and only roughly.
    pub fn locate(&self, lat_deg: f64, east_deg: f64) -> DVec2 {
        let (sin_u1, cos_u1) = self.reduced;
        let (sin_u2, cos_u2) = self.ellipsoid.reduced(lat_deg);
        let east = wrap_180(east_deg).to_radians();
        let mut swept = east;
        let mut point = DVec2::ZERO;
        for _ in 0..MAX_ROUNDS {
            let (sin_swept, cos_swept) = libm::sincos(swept);
            let toward =
                DVec2::new(cos_u2 * sin_swept, cos_u1 * sin_u2 - sin_u1 * cos_u2 * cos_swept);
            let (sin, cos) = (toward.length(), sin_u1 * sin_u2 + cos_u1 * cos_u2 * cos_swept);
            let start = if sin > 0.0 { toward / sin } else { DVec2::Y };
            let line = Line::new(self.ellipsoid, cos_u1 * start.x);
            let angle = libm::atan2(sin, cos);
            let from_node = libm::atan2(sin_u1, cos_u1 * start.y);
            let arc = Arc { angle, sin, cos, cos_twice_middle: libm::cos(2.0 * from_node + angle) };
            point = start * (line.scale_m * (angle - line.arc_excess(arc)));
            let next = east + line.longitude_excess(arc);
            if (next - swept).abs() < SETTLED_RAD {
                break;
            }
            swept = next;
        }
        point
    }
}

/// A stretch of a great circle on the auxiliary sphere.
#[derive(Clone, Copy)]
struct Arc {
    angle: f64,
    sin: f64,
    cos: f64,
    /// Of twice the angle from the equator to the stretch's middle.
    cos_twice_middle: f64,
}

/// The series of one geodesic. `b` and `c` are Vincenty's B and C.
struct Line {
    flattening: f64,
    /// The sine of the course at the equator.
    sin_node: f64,
    scale_m: f64,
    b: f64,
    c: f64,
}

impl Line {
    fn new(ellipsoid: Ellipsoid, sin_node: f64) -> Self {
        let f = ellipsoid.flattening;
        let cos_squared = 1.0 - sin_node * sin_node;
        let u2 = cos_squared * f * (2.0 - f) / ((1.0 - f) * (1.0 - f));
        let a = 1.0 + u2 / 16384.0 * (4096.0 + u2 * (-768.0 + u2 * (320.0 - 175.0 * u2)));
        Self {
            flattening: f,
            sin_node,
            scale_m: ellipsoid.polar_radius_m() * a,
            b: u2 / 1024.0 * (256.0 + u2 * (-128.0 + u2 * (74.0 - 47.0 * u2))),
            c: f / 16.0 * cos_squared * (4.0 + f * (4.0 - 3.0 * cos_squared)),
        }
    }

    /// How much longer the arc is on the sphere than the distance over `scale_m`.
    fn arc_excess(&self, arc: Arc) -> f64 {
        let (b, m) = (self.b, arc.cos_twice_middle);
        let third = b / 6.0 * m * (4.0 * arc.sin * arc.sin - 3.0) * (4.0 * m * m - 3.0);
        b * arc.sin * (m + b / 4.0 * (arc.cos * (2.0 * m * m - 1.0) - third))
    }

    /// How much more longitude the arc sweeps on the sphere than on the ellipsoid.
    fn longitude_excess(&self, arc: Arc) -> f64 {
        let (c, m) = (self.c, arc.cos_twice_middle);
        let length = arc.angle + c * arc.sin * (m + c * arc.cos * (2.0 * m * m - 1.0));
        (1.0 - c) * self.flattening * self.sin_node * length
    }
}
