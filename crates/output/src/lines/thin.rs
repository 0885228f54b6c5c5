//! Thins a line to waypoints: Douglas and Peucker's method, with each sample measured against where
//! the waypoints put the drone at that time. So a hover or a change of speed is kept too.

use glam::{DVec2, DVec3};

use super::Vertex;
use crate::rounding::{PER_DEG, PER_M};

const RAD_PER_UNIT: f64 = std::f64::consts::PI / 180.0 / PER_DEG as f64;
/// Above the Earth's greatest radius of curvature, so that no distance is underrated.
const RADIUS_M: f64 = 6_400_000.0;

#[derive(Clone, Debug)]
pub(super) struct Thinner {
    tolerance_m: f64,
    /// The sine and cosine of each vertex's latitude.
    latitudes: Vec<(f64, f64)>,
    /// The ends of the stretches that are still to check, the nearest last.
    ends: Vec<usize>,
    kept: Vec<Vertex>,
}

impl Thinner {
    pub fn new(tolerance_m: f64) -> Self {
        Self { tolerance_m, latitudes: Vec::new(), ends: Vec::new(), kept: Vec::new() }
    }

    /// The waypoints of a line, which include both of its ends and every vertex that `must_stay`.
    pub fn thin(&mut self, line: &[Vertex], must_stay: impl Fn(&Vertex) -> bool) -> &[Vertex] {
        self.latitudes.clear();
        self.latitudes.extend(line.iter().map(|v| libm::sincos(v.state.lat as f64 * RAD_PER_UNIT)));
        self.kept.clear();
        self.kept.push(line[0]);
        self.ends.extend(Some(line.len() - 1).filter(|&end| end > 0));
        self.ends.extend((1..line.len() - 1).rev().filter(|&at| must_stay(&line[at])));
        let mut start = 0;
        while let Some(&end) = self.ends.last() {
            if let Some(split) = self.split_point(line, start, end) {
                self.ends.push(split);
            } else {
                self.kept.push(line[end]);
                self.ends.pop();
                start = end;
            }
        }
        &self.kept
    }

    /// The sample that strays most between two waypoints, if it strays too far.
    ///
    /// Readers join waypoints either straight in longitude and latitude or along the geodesic,
    /// which bows toward the pole. The tolerance holds for both.
    fn split_point(&self, line: &[Vertex], start: usize, end: usize) -> Option<usize> {
        let first = &line[start];
        let from_first = |vertex: &Vertex| {
            let (a, b) = (first.state, vertex.state);
            DVec3::new((b.lon - a.lon) as f64, (b.lat - a.lat) as f64, (b.height - a.height) as f64)
                * DVec3::new(RAD_PER_UNIT, RAD_PER_UNIT, 1.0 / PER_M as f64)
        };
        let (chord, span_ms) = (from_first(&line[end]), (line[end].t_ms - first.t_ms) as f64);
        let (mut worst, mut worst_m2) = (None, self.tolerance_m * self.tolerance_m);
        for (index, vertex) in line.iter().enumerate().take(end).skip(start + 1) {
            let (sin_lat, cos_lat) = self.latitudes[index];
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
            let off_m2 = DVec2::new(flat_m + slack_m, off.z).length_squared();
            if off_m2 > worst_m2 {
                (worst, worst_m2) = (Some(index), off_m2);
            }
        }
        // Splitting next to an end again and again would take quadratic time on a long line.
        let margin = (end - start) / 64;
        worst.map(|index| index.clamp(start + margin, end - margin))
    }
}
