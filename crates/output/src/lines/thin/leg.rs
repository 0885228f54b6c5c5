//! A straight leg between two waypoints: how far samples are from it, and how fast it is flown.

use std::ops::Range;

use glam::{DVec2, DVec3};

use crate::lines::Vertex;
use crate::rounding::{PER_DEG, PER_M, nearest};

const RAD_PER_UNIT: f64 = std::f64::consts::PI / 180.0 / PER_DEG as f64;
const HALF_TURN: i64 = 180 * PER_DEG;
/// Above the Earth's greatest radius of curvature, so that no distance is underrated.
const RADIUS_M: f64 = 6_400_000.0;

/// How a format's readers join two waypoints.
#[derive(Clone, Copy, Debug)]
pub(super) struct LegShape {
    /// Whether a leg may cross the antimeridian. If not, it goes the long way round.
    pub wraps: bool,
    /// Whether it may be a straight line in space, which sags toward the ground: by 6 m over 18 km.
    pub is_chord: bool,
}

/// The samples that legs are measured against.
#[derive(Clone, Copy)]
pub(super) struct Track<'a> {
    pub vertices: &'a [Vertex],
    /// The sine and cosine of each vertex's latitude.
    latitudes: &'a [(f64, f64)],
    shape: LegShape,
}

impl<'a> Track<'a> {
    /// `latitudes` is scratch memory.
    pub fn new(
        vertices: &'a [Vertex],
        latitudes: &'a mut Vec<(f64, f64)>,
        shape: LegShape,
    ) -> Self {
        latitudes.clear();
        latitudes.extend(vertices.iter().map(|v| libm::sincos(v.state.lat as f64 * RAD_PER_UNIT)));
        Self { vertices, latitudes, shape }
    }

    /// The sample that strays most from the leg between two others, and how far. A leg with no
    /// sample between its ends gives its start.
    pub fn farthest(&self, start: usize, end: usize) -> (usize, f64) {
        let errors_m2 = self.errors_m2(&self.vertices[start], &self.vertices[end], start + 1..end);
        let farther =
            |one: (usize, f64), next: (usize, f64)| if next.1 > one.1 { next } else { one };
        let (index, error_m2) = (start + 1..).zip(errors_m2).fold((start, 0.0), farther);
        (index, error_m2.sqrt())
    }

    /// Whether the leg between two samples stays within `limit_m` of all that lie between.
    pub fn fits(&self, start: usize, end: usize, limit_m: f64) -> bool {
        self.errors_m2(&self.vertices[start], &self.vertices[end], start + 1..end)
            .all(|error_m2| error_m2 <= limit_m * limit_m)
    }

    /// The squared distance of each of `samples` from where a leg puts the drone at that time.
    ///
    /// Readers join waypoints either straight in longitude and latitude or along the geodesic,
    /// which bows toward the pole. The distance is an upper bound for both.
    #[inline]
    pub fn errors_m2(
        &self,
        first: &Vertex,
        last: &Vertex,
        samples: Range<usize>,
    ) -> impl Iterator<Item = f64> {
        let from_first = |vertex: &Vertex| {
            let (a, b) = (first.state, vertex.state);
            let mut east = b.lon - a.lon;
            if self.shape.wraps && east.abs() > HALF_TURN {
                east -= east.signum() * 2 * HALF_TURN;
            }
            DVec3::new(east as f64, (b.lat - a.lat) as f64, (b.height - a.height) as f64)
                * DVec3::new(RAD_PER_UNIT, RAD_PER_UNIT, 1.0 / PER_M as f64)
        };
        let (chord, span_ms) = (from_first(last), (last.t_ms - first.t_ms) as f64);
        samples.map(move |index| {
            let (vertex, (sin_lat, cos_lat)) = (&self.vertices[index], self.latitudes[index]);
            let radius_m = RADIUS_M + vertex.state.height.max(0) as f64 / PER_M as f64;
            let share = (vertex.t_ms - first.t_ms) as f64 / span_ms;
            let off = from_first(vertex) - chord * share;
            let off_m = DVec2::new(off.x * cos_lat, off.y) * radius_m;
            let sag_m = share * (1.0 - share) * chord.x * radius_m;
            let bow_m = DVec2::new(-chord.y, chord.x * cos_lat / 2.0) * (sag_m * sin_lat);
            let flat_m = off_m.length_squared().max(off_m.distance_squared(bow_m)).sqrt();
            // Covers the terms of third order, which count near a pole and over 100 km.
            let slack_m = (flat_m + bow_m.abs().element_sum()) * (chord.x.abs() + off.x.abs())
                + (sag_m * chord.y * chord.y).abs();
            let angle_squared = DVec2::new(chord.x * cos_lat, chord.y).length_squared();
            let dip_m = if self.shape.is_chord {
                share * (1.0 - share) * angle_squared * radius_m / 2.0
            } else {
                0.0
            };
            DVec2::new(flat_m + slack_m, off.z.abs().max((off.z + dip_m).abs())).length_squared()
        })
    }
}

/// Where to split the leg from `start` to `end`, whose farthest sample is `farthest`. Splitting
/// next to an end again and again would take quadratic time on a long line.
pub(super) fn split_point(start: usize, farthest: usize, end: usize) -> usize {
    let margin = (end - start) / 64;
    farthest.clamp(start + margin, end - margin)
}

/// The constant speed in 3D that flies a leg on time, in hundredths of a meter a second.
pub(super) fn leg_speed(from: &Vertex, to: &Vertex) -> i64 {
    nearest(earth_centered(from).distance(earth_centered(to)) * 1e5 / (to.t_ms - from.t_ms) as f64)
}

/// Cartesian meters from the center of WGS 84.
fn earth_centered(Vertex { state, .. }: &Vertex) -> DVec3 {
    const EQUATOR_RADIUS_M: f64 = 6_378_137.0;
    const ECCENTRICITY_SQUARED: f64 = 6.694_379_990_14e-3;
    let (sin_lat, cos_lat) = libm::sincos(state.lat as f64 * RAD_PER_UNIT);
    let (sin_lon, cos_lon) = libm::sincos(state.lon as f64 * RAD_PER_UNIT);
    let normal_m = EQUATOR_RADIUS_M / (1.0 - ECCENTRICITY_SQUARED * sin_lat * sin_lat).sqrt();
    let height_m = state.height as f64 / PER_M as f64;
    let from_axis_m = (normal_m + height_m) * cos_lat;
    let north_m = (normal_m * (1.0 - ECCENTRICITY_SQUARED) + height_m) * sin_lat;
    DVec3::new(from_axis_m * cos_lon, from_axis_m * sin_lon, north_m)
}
