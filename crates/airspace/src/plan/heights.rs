//! The heights along a level path: over the low zones and under the high ones.
//!
//! Unrolled, the path is a plane of distance and height, in which each zone is a rectangle. The
//! shortest line through that plane bends only at their corners.

use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::Clearance;
use crate::{Limits, Obstacle, View};

/// The search is cubic in the number of rectangles. A path that meets more goes around them instead.
const MOST_BLOCKS: usize = 200;

/// A stretch of the path on which an obstacle takes up some heights. x is the distance, y the height.
struct Blockage<'a> {
    low: DVec2,
    high: DVec2,
    obstacle: &'a Arc<Obstacle>,
}

impl Blockage<'_> {
    /// Whether a line passes through it, and not just along its side.
    fn cuts(&self, from: DVec2, to: DVec2) -> bool {
        let (low, high) = (self.low + 1e-6, self.high - 1e-6);
        if (from.max(to).cmplt(low) | from.min(to).cmpgt(high)).any() {
            return false;
        }
        let corners = [low, high, low.with_y(high.y), high.with_y(low.y)];
        let sides = corners.map(|corner| (to - from).perp_dot(corner - from));
        sides.iter().any(|&side| side >= 0.0) && sides.iter().any(|&side| side <= 0.0)
    }
}

/// The vertical problem along one level path.
pub(super) struct Section<'a> {
    line: &'a [DVec2],
    /// The distance along the path of each of its points.
    marks_m: Vec<f64>,
    ends: [DVec2; 2],
    blocks: Vec<Blockage<'a>>,
    /// Bends lie between these heights.
    band_m: (f64, f64),
}

impl<'a> Section<'a> {
    /// `line` already keeps its distance from the obstacles that are solid.
    pub fn new(
        view: View<'a>,
        line: &'a [DVec2],
        (start_m, end_m): (f64, f64),
        clearance: Clearance,
        limits: Limits,
        is_solid: &dyn Fn(&Obstacle) -> bool,
    ) -> Self {
        let mut marks_m = vec![0.0];
        let mut blocks: Vec<Blockage> = Vec::new();
        for leg in line.windows(2) {
            let mark_m = marks_m[marks_m.len() - 1];
            marks_m.push(mark_m + leg[0].distance(leg[1]));
            for obstacle in view.near(leg[0], leg[1], clearance.side_m).filter(|it| !is_solid(it)) {
                stretches(obstacle, leg[0], leg[1], clearance.side_m, &mut |from, to| {
                    let low = DVec2::new(
                        mark_m + leg[0].distance(from),
                        obstacle.floor_m - clearance.height_m,
                    );
                    let high = DVec2::new(
                        mark_m + leg[0].distance(to),
                        obstacle.ceiling_m + clearance.height_m,
                    );
                    match blocks.last_mut() {
                        Some(last)
                            if last.obstacle.id == obstacle.id
                                && low.x < last.high.x + clearance.side_m =>
                        {
                            last.high = high
                        }
                        _ => blocks.push(Blockage { low, high, obstacle }),
                    }
                });
            }
        }
        let ends = [DVec2::new(0.0, start_m), DVec2::new(marks_m[line.len() - 1], end_m)];
        blocks.iter_mut().for_each(|block| make_room(block, ends));
        let band_m = (limits.floor_m + clearance.height_m, limits.ceiling_m - clearance.height_m);
        Self { line, marks_m, ends, blocks, band_m }
    }

    /// The path with its heights, or the obstacles at the place where it gets no further.
    pub fn solve(&self, steepness: f64) -> Result<Vec<DVec3>, Vec<&'a Arc<Obstacle>>> {
        let is_open = |from, to| !self.blocks.iter().any(|block| block.cuts(from, to));
        if is_open(self.ends[0], self.ends[1]) {
            return Ok(self.to_3d(&self.ends));
        }
        if self.blocks.len() > MOST_BLOCKS {
            return Err(self.blocks.iter().map(|block| block.obstacle).collect());
        }
        let corners = self.blocks.iter().flat_map(|&Blockage { low, high, .. }| {
            [low, high, low.with_y(high.y), high.with_y(low.y)]
        });
        let corners = corners.filter(|corner| {
            (self.band_m.0..=self.band_m.1).contains(&corner.y)
                && (0.0..=self.ends[1].x).contains(&corner.x)
        });
        let bends: Vec<DVec2> = self.ends.into_iter().chain(corners).collect();

        // Dijkstra's search. Each bend has its cost and the bend before it.
        let mut best = vec![(f64::INFINITY, 0); bends.len()];
        best[0].0 = 0.0;
        let mut left: Vec<usize> = (0..bends.len()).collect();
        let mut farthest_m: f64 = 0.0;
        loop {
            let cheapest =
                (0..left.len()).min_by(|&a, &b| best[left[a]].0.total_cmp(&best[left[b]].0));
            let Some(cheapest) = cheapest.filter(|&at| best[left[at]].0.is_finite()) else { break };
            let from = left.swap_remove(cheapest);
            if from == 1 {
                let back = std::iter::successors(Some(1), |&at| (at != 0).then(|| best[at].1));
                let mut line: Vec<DVec2> = back.map(|at| bends[at]).collect();
                line.reverse();
                return Ok(self.to_3d(&line));
            }
            farthest_m = farthest_m.max(bends[from].x);
            for &to in &left {
                let step = bends[to] - bends[from];
                let cost = best[from].0 + (step * DVec2::new(1.0, steepness)).length();
                if step.x >= 0.0 && cost < best[to].0 && is_open(bends[from], bends[to]) {
                    best[to] = (cost, from);
                }
            }
        }
        let mut ahead: Vec<&Blockage> =
            self.blocks.iter().filter(|block| block.high.x > farthest_m).collect();
        ahead.sort_by(|one, other| one.low.x.total_cmp(&other.low.x));
        let until_m = ahead.first().map_or(0.0, |block| block.high.x);
        Err(ahead
            .iter()
            .take_while(|block| block.low.x <= until_m)
            .map(|block| block.obstacle)
            .collect())
    }

    /// Merges the bends of the level path with those of the line of heights.
    fn to_3d(&self, line: &[DVec2]) -> Vec<DVec3> {
        let mut points = vec![self.line[0].extend(line[0].y)];
        let mut next = 1;
        for slope in line.windows(2) {
            let (from, to) = (slope[0], slope[1]);
            while next + 1 < self.line.len() && self.marks_m[next] < to.x {
                let share = (self.marks_m[next] - from.x) / (to.x - from.x).max(1e-9);
                points.push(self.line[next].extend(from.lerp(to, share).y));
                next += 1;
            }
            let level = self.line[next]
                .move_towards(self.line[next - 1], (self.marks_m[next] - to.x).max(0.0));
            points.push(level.extend(to.y));
        }
        points
    }
}

/// Keeps the ends of the line out of a block. They are free, though perhaps within its margins.
fn make_room(block: &mut Blockage, ends: [DVec2; 2]) {
    let holds = [block.low.x <= 1e-6, block.high.x >= ends[1].x - 1e-6];
    for (at, end) in ends.into_iter().enumerate().filter(|&(at, _)| holds[at]) {
        let is_beside = block.obstacle.spans(end.y, end.y);
        // Unless the end is beside it, the line may not slip up or down along the block's edge.
        let inward_m = if is_beside { 1e-3 } else { -1.0 };
        if at == 0 {
            block.low.x = inward_m;
        } else {
            block.high.x = end.x - inward_m;
        }
        if end.y > block.obstacle.ceiling_m {
            block.high.y = block.high.y.min(end.y);
        } else if !is_beside {
            block.low.y = block.low.y.max(end.y);
        }
    }
}

/// Reports, in order, pieces of a leg that hold all of it that is within the margin of an obstacle.
fn stretches(
    obstacle: &Obstacle,
    from: DVec2,
    to: DVec2,
    margin_m: f64,
    report: &mut impl FnMut(DVec2, DVec2),
) {
    let is_near_wall = obstacle.ring_near(from, to, margin_m).is_some();
    if is_near_wall && from.distance(to) > margin_m.max(1.0) {
        stretches(obstacle, from, from.midpoint(to), margin_m, report);
        stretches(obstacle, from.midpoint(to), to, margin_m, report);
    } else if is_near_wall || obstacle.covers(from) {
        report(from, to);
    }
}
