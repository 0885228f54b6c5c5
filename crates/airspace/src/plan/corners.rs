//! The places where a path may bend: off the convex corners of a simplified ring.

use std::collections::HashMap;
use std::f64::consts::{FRAC_PI_3, PI};
use std::sync::Arc;

use glam::DVec2;

use crate::outline::Visit;
use crate::{Obstacle, ObstacleId, Wall};

/// A ring is simplified by up to this share of the margin.
const TOLERANCE: f64 = 0.3;

/// With more rings than this remembered, all are forgotten.
const MOST_RINGS: usize = 20_000;

#[derive(Clone, Copy, Debug)]
pub(super) struct Corner {
    pub at: DVec2,
    /// A unit vector away from the ring, or zero at the ends of a path.
    pub outward: DVec2,
    /// The sine of the greatest angle at which a line through it still only grazes the ring.
    pub spread: f64,
}

impl Corner {
    pub fn end(at: DVec2) -> Self {
        Self { at, outward: DVec2::ZERO, spread: 1.0 }
    }

    /// A shortest path only ever grazes a corner, which rules out most links before any test.
    pub fn is_grazed_by(&self, link: DVec2) -> bool {
        let across = link.dot(self.outward);
        across * across <= self.spread * self.spread * link.length_squared()
    }
}

/// The corners of the rings that have been in the path so far. Remembering them changes no result.
#[derive(Clone, Debug, Default)]
pub(super) struct Corners(HashMap<(ObstacleId, u32, u64), Arc<[Corner]>>);

impl Corners {
    pub fn of(&mut self, obstacle: &Obstacle, ring: u32, margin_m: f64) -> Arc<[Corner]> {
        if self.0.len() > MOST_RINGS {
            self.0.clear();
        }
        let known = self.0.entry((obstacle.id, ring, margin_m.to_bits()));
        Arc::clone(known.or_insert_with(|| find(obstacle, ring, margin_m).into()))
    }
}

fn find(obstacle: &Obstacle, ring: u32, margin_m: f64) -> Vec<Corner> {
    let mut walls: Vec<Wall> = Vec::new();
    obstacle.walk(Some(ring), |node| {
        if node.wall.thickness_m > TOLERANCE * margin_m.max(0.1) {
            return Visit::Into;
        }
        walls.push(node.wall);
        Visit::Past
    });
    let offset_m = 1.01 * margin_m + walls.iter().map(|wall| wall.thickness_m).fold(0.0, f64::max);
    let mut corners = Vec::new();
    for (before, after) in walls.iter().zip(walls.iter().cycle().skip(1)) {
        let (first, last) = (before.outward(), after.outward());
        let turn = libm::atan2(first.perp_dot(last), first.dot(last));
        // Simplifying can turn a thin spike inside out. If this is a real crack, no path uses these.
        let turn = if turn < -0.99 * PI { turn + 2.0 * PI } else { turn };
        // The corners of a polygon around the arc that the margin makes here.
        let count = (turn / FRAC_PI_3).ceil().max(0.0);
        let (sine, cosine) = libm::sincos(turn / count / 2.0);
        corners.extend((0..count as u32).map(|number| {
            let outward = DVec2::from_angle((f64::from(number) + 0.5) * turn / count).rotate(first);
            Corner { at: before.to + outward * (offset_m / cosine), outward, spread: sine + 0.1 }
        }));
    }
    corners
}
