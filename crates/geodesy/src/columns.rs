//! Many points at once. A row's result depends on the frame and that row alone.

use fearless_simd::{Level, Simd, SimdBase, dispatch, f64x8};
use glam::{DVec2, DVec3};

use crate::LocalFrame;
use crate::angle::{course_deg, wrap_180};
use crate::fit::Fit;
use crate::frame::Mapping;
use crate::geodesic::Equidistant;
use crate::tangent::Tangent;

const LANES: usize = 8;

/// Local points, each with a direction of travel. The columns are of one length.
#[derive(Clone, Copy, Debug)]
pub struct LocalColumns<'a> {
    /// From the origin.
    pub east_m: &'a [f64],
    /// From the origin.
    pub north_m: &'a [f64],
    /// Above the origin.
    pub up_m: &'a [f64],
    /// The east part of the direction.
    pub course_east: &'a [f32],
    /// The north part of the direction.
    pub course_north: &'a [f32],
}

/// What [`LocalFrame::project`] fills. Reuse it to save its allocations.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GeodeticColumns {
    /// In [-90, 90].
    pub lat_deg: Vec<f64>,
    /// In [-180, 180].
    pub lon_deg: Vec<f64>,
    /// Above the ellipsoid.
    pub height_m: Vec<f64>,
    /// From true north at the point, in [0, 360).
    pub course_deg: Vec<f32>,
}

impl LocalFrame {
    /// Replaces `out` with the positions and true courses of `local`.
    ///
    /// They are within 0.02 mm and 0.002 degrees of [`Self::to_geodetic`] and
    /// [`Self::true_course_deg`]. A row that is not finite gives one that is not.
    pub fn project(&self, local: LocalColumns<'_>, out: &mut GeodeticColumns) {
        self.project_with(Level::new(), local, out);
    }

    /// [`Self::project`] with the given vector instructions. Every level gives the same bits.
    pub fn project_with(&self, level: Level, local: LocalColumns<'_>, out: &mut GeodeticColumns) {
        let rows = local.east_m.len();
        out.lat_deg.resize(rows, 0.0);
        out.lon_deg.resize(rows, 0.0);
        out.height_m.resize(rows, 0.0);
        out.course_deg.resize(rows, 0.0);
        match &self.mapping {
            Mapping::Equidistant { exact, fit } => {
                dispatch!(level, simd => self.equidistant(simd, exact, fit.as_deref(), local, out));
            }
            Mapping::Tangent(tangent) => on_tangent(tangent, local, out),
        }
    }

    /// How far east, west, north and south of the origin [`Self::project`] is at its fastest.
    pub fn fast_reach_m(&self) -> f64 {
        match &self.mapping {
            Mapping::Equidistant { fit: Some(fit), .. } => fit.reach_m,
            _ => 0.0,
        }
    }

    /// Until the last two loops, `lon_deg` holds degrees from the origin and `course_deg` the turn.
    #[inline(always)]
    fn equidistant<S: Simd>(
        &self,
        simd: S,
        exact: &Equidistant,
        fit: Option<&Fit>,
        local: LocalColumns<'_>,
        out: &mut GeodeticColumns,
    ) {
        let origin = self.origin();
        if let Some(fit) = fit {
            fill_from_fit(simd, fit, origin.lat_deg, local, out);
        }
        let reach_m = fit.map_or(-1.0, |fit| fit.reach_m);
        let points = || local.east_m.iter().zip(local.north_m);
        let beyond = |(east, north): (&f64, &f64)| (east.abs() > reach_m) | (north.abs() > reach_m);
        if fit.is_none() || points().fold(false, |any, point| any | beyond(point)) {
            for (row, point) in points().enumerate() {
                if fit.is_none() || beyond(point) {
                    let arrival = exact.arrive(DVec2::new(*point.0, *point.1));
                    out.lat_deg[row] = arrival.lat_deg;
                    out.lon_deg[row] = arrival.east_deg;
                    out.course_deg[row] = arrival.turn_deg as f32;
                }
            }
        }

        for ((lon, height), up) in out.lon_deg.iter_mut().zip(&mut out.height_m).zip(local.up_m) {
            *lon = wrap_180(origin.lon_deg + *lon);
            *height = origin.height_m + up;
        }
        let directions = local.course_east.iter().zip(local.course_north);
        for (course, (&east, &north)) in out.course_deg.iter_mut().zip(directions) {
            *course = course_deg(east, north, *course);
        }
    }
}

#[inline(always)]
fn fill_from_fit<S: Simd>(
    simd: S,
    fit: &Fit,
    origin_lat_deg: f64,
    local: LocalColumns<'_>,
    out: &mut GeodeticColumns,
) {
    let rows = local.east_m.len();
    let whole = rows - rows % LANES;
    for first in (0..whole).step_by(LANES) {
        fill_lanes(simd, fit, origin_lat_deg, local, out, first, LANES);
    }
    if whole < rows {
        fill_lanes(simd, fit, origin_lat_deg, local, out, whole, rows - whole);
    }
}

/// A short last block is padded, so that its rows meet the same arithmetic as all others.
#[inline(always)]
fn fill_lanes<S: Simd>(
    simd: S,
    fit: &Fit,
    origin_lat_deg: f64,
    local: LocalColumns<'_>,
    out: &mut GeodeticColumns,
    first: usize,
    count: usize,
) {
    let rows = first..first + count;
    let (mut east_m, mut north_m) = ([0.0; LANES], [0.0; LANES]);
    east_m[..count].copy_from_slice(&local.east_m[rows.clone()]);
    north_m[..count].copy_from_slice(&local.north_m[rows.clone()]);
    let [north_deg, east_deg, turn_deg] =
        fit.offsets_deg(f64x8::from_slice(simd, &east_m), f64x8::from_slice(simd, &north_m));
    out.lat_deg[rows.clone()].copy_from_slice(&(north_deg + origin_lat_deg).as_slice()[..count]);
    out.lon_deg[rows.clone()].copy_from_slice(&east_deg.as_slice()[..count]);
    for (course, &turn) in out.course_deg[rows].iter_mut().zip(turn_deg.as_slice()) {
        *course = turn as f32;
    }
}

fn on_tangent(tangent: &Tangent, local: LocalColumns<'_>, out: &mut GeodeticColumns) {
    for row in 0..local.east_m.len() {
        let point = DVec3::new(local.east_m[row], local.north_m[row], local.up_m[row]);
        let direction = DVec2::new(local.course_east[row].into(), local.course_north[row].into());
        let (position, direction) = tangent.place(point, direction);
        out.lat_deg[row] = position.lat_deg;
        out.lon_deg[row] = position.lon_deg;
        out.height_m[row] = position.height_m;
        out.course_deg[row] = course_deg(direction.x as f32, direction.y as f32, 0.0);
    }
}
