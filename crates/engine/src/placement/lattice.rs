//! The shape in which a flock appears: a flattened ball of lattice points, each moved a little at random.

use std::f64::consts::{PI, SQRT_2};

use glam::{DVec2, DVec3};
use swarmtrack_airspace::Limits;
use swarmtrack_model::{Footprint, Rng, start_gap_m};

use super::request::PlacementRequest;
use crate::params::{Params, WALL_MARGIN_M};

/// How densely flocks start. A denser packing is tried only when a looser one does not fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Packing {
    /// As they like to fly.
    Easy,
    /// Halfway to tight.
    Close,
    /// At the guaranteed distance, all flocks on one lattice so that no room is lost between them.
    Tight,
}

pub(super) struct Lattice {
    size: u32,
    gap_m: f64,
    /// The most that a drone is moved off its lattice point, along each axis.
    jitter_m: f64,
    is_tight: bool,
    limits: Limits,
    footprint: Footprint,
    /// Lattice points from the center outward, as far as `scale` times the footprint.
    points: Vec<DVec3>,
    scale: f64,
    /// The least distance from a drone of another flock.
    pub clearance_m: f64,
    /// No drone is further from the center, unless a spot had to be passed over.
    pub radius_m: f64,
    pub half_height_m: f64,
}

/// A lattice at one flock's place and heading.
pub(super) struct Layout {
    center: DVec3,
    turn: DVec2,
    /// The mean of the spots that a flock in the open takes, which belongs at the center.
    mean: DVec3,
    rng: Rng,
}

impl Lattice {
    /// `last`, if it suits this flock, or else a new one.
    pub fn reuse(
        last: Option<Self>,
        request: &PlacementRequest,
        params: &Params,
        packing: Packing,
    ) -> Self {
        let limits = params.limits;
        let band_m = limits.ceiling_m - limits.floor_m;
        let easy_m = start_gap_m(request.spec.rules.spacing_m, params.min_separation_m);
        let safe_m = 1.01 * params.min_separation_m + 0.05;
        let tight_m = if params.separates() {
            safe_m
        } else {
            // Classic boids may be as dense as the mission makes them.
            let radius_m = (limits.radius_m - WALL_MARGIN_M).max(0.01);
            let volume_m3 = PI * radius_m * radius_m * (band_m - 2.0 * WALL_MARGIN_M);
            (0.7 * libm::cbrt(volume_m3 / f64::from(request.size)).min(radius_m)).min(easy_m)
        };
        let gap_m = match packing {
            Packing::Easy => easy_m,
            Packing::Close => (easy_m + tight_m) / 2.0,
            Packing::Tight => tight_m,
        };
        if let Some(last) = last.filter(|last| (last.size, last.gap_m) == (request.size, gap_m)) {
            return last;
        }

        // Layers are turned, so two neighbors can be moved toward each other along a diagonal.
        let jitter_m = (0.17 * gap_m).min((gap_m - safe_m) / (2.0 * SQRT_2)).max(0.0);
        let footprint = Footprint::of(request.size.max(2), gap_m, band_m);
        let mut lattice = Self {
            size: request.size,
            gap_m,
            jitter_m,
            is_tight: packing == Packing::Tight,
            limits,
            footprint,
            points: Vec::new(),
            scale: 0.0,
            clearance_m: (0.6 * gap_m).max(safe_m - 0.01),
            radius_m: 0.0,
            half_height_m: footprint.half_height_m,
        };
        while lattice.points.len() < request.size as usize && lattice.grow(usize::MAX) {}
        let own = lattice.points.iter().take(request.size as usize);
        lattice.radius_m = own.map(|point| point.truncate().length()).fold(0.0, f64::max) + gap_m;
        lattice
    }

    /// Lists more lattice points, unless they already span the airspace or would be more than `most`.
    fn grow(&mut self, most: usize) -> bool {
        let Footprint { radius_m, half_height_m } = self.footprint;
        let (band_m, width_m) =
            (self.limits.ceiling_m - self.limits.floor_m, 2.0 * self.limits.radius_m);
        if self.scale > DVec2::new(width_m / radius_m, band_m / half_height_m).length()
            || self.points.len() > most
        {
            return false;
        }
        let inner = self.scale;
        self.scale = (1.3 * inner).max(1.1);
        let across = ((self.scale * radius_m).min(width_m) / self.gap_m) as i32 + 1;
        let up = ((self.scale * half_height_m).min(band_m) / self.gap_m) as i32;
        let mut shell = Vec::new();
        for z in -up..=up {
            // Layers are a gap apart and so are rows, however each is turned or slid. That breaks up
            // the straight rows which would otherwise show for minutes.
            let layer = Rng::new(z as u64);
            let turn = if self.is_tight { DVec2::X } else { { layer }.direction() };
            for (x, y) in (-across..=across).flat_map(|x| (-across..=across).map(move |y| (x, y))) {
                let slide =
                    if self.is_tight { 0.0 } else { layer.numbered(y as u64).signed() / 2.0 };
                let point =
                    turn.rotate(DVec2::new(f64::from(x) + slide, y.into())).extend(z.into())
                        * self.gap_m;
                let scale = (point / DVec3::new(radius_m, radius_m, half_height_m)).length();
                shell.extend((inner..self.scale).contains(&scale).then_some((scale, point)));
            }
        }
        shell.sort_by(|one, other| one.0.total_cmp(&other.0));
        self.points.extend(shell.iter().map(|&(_, point)| point));
        true
    }

    /// A flock that `is_free` may lie outside the airspace.
    pub fn lay_out(&self, center: DVec3, course: DVec2, is_free: bool, rng: Rng) -> Layout {
        let limits = &self.limits;
        if self.is_tight {
            let corner = DVec3::Z * (limits.floor_m + WALL_MARGIN_M + 1e-3);
            let center = corner + ((center - corner) / self.gap_m).floor() * self.gap_m;
            return Layout { center, turn: DVec2::X, mean: DVec3::ZERO, rng };
        }
        let turn = course.normalize();
        let own =
            (0..self.points.len().min(self.size as usize)).map(|number| self.jittered(number, rng));
        let mean = own.sum::<DVec3>() / f64::from(self.size);
        // In a thin band the one layer that fits must not be left outside it.
        let leeway_m = (WALL_MARGIN_M + self.jitter_m + mean.z.abs() + 0.01)
            .min((limits.ceiling_m - limits.floor_m) / 2.0);
        let inside_m = center.z.min(limits.ceiling_m - leeway_m).max(limits.floor_m + leeway_m);
        let center = if is_free { center } else { center.with_z(inside_m) };
        Layout { center, turn, mean, rng }
    }

    /// The spot with this number, or none if there are no more within `tries_left`.
    pub fn spot(&mut self, layout: &Layout, number: usize, tries_left: usize) -> Option<DVec3> {
        while number >= self.points.len() {
            self.grow(number + tries_left).then_some(())?;
        }
        let offset = self.jittered(number, layout.rng) - layout.mean;
        Some(layout.center + layout.turn.rotate(offset.truncate()).extend(offset.z))
    }

    fn jittered(&self, number: usize, rng: Rng) -> DVec3 {
        let mut rng = rng.numbered(number as u64);
        let headroom_m = (self.limits.ceiling_m - self.limits.floor_m) / 2.0 - WALL_MARGIN_M;
        let jitter_m =
            DVec3::new(self.jitter_m, self.jitter_m, self.jitter_m.min(headroom_m / 2.0));
        self.points[number] + DVec3::new(rng.signed(), rng.signed(), rng.signed()) * jitter_m
    }
}
