//! The octree: a cube that divides into eight wherever it holds too many drones.

use std::ops::Range;

use glam::{BVec3, Vec3};

use crate::LANES;
use crate::cut::{Point, bounds_of};

/// A cube with more than this divides. Its parts then hold about one block of batches each, since
/// a swarm is flat and mostly fills four of the eight.
const MOST_PER_CELL: usize = 2 * LANES * LANES;

/// A cube this small stays whole, or drones on one spot would divide it forever.
const LEAST_SIDE_M: f32 = 1.0;

/// The corners of a cube as a Gray code, so that parts which follow each other also touch.
const OCTANTS: [u32; 8] = [0, 1, 3, 2, 6, 7, 5, 4];

/// Sorts the points by cell, and returns each cell's share of them.
///
/// Only the leaves are kept: the boxes over the batches do the searching.
pub(crate) fn sort_into_cells(points: &mut [Point]) -> Vec<Range<usize>> {
    let (mut cells, mut unsorted) = (Vec::new(), Vec::new());
    let mut cubes = Vec::from([0..points.len(); 1]);
    while let Some(share) = cubes.pop() {
        let inside = &mut points[share.clone()];
        let Some(center) = center_to_divide_at(inside) else {
            cells.push(share);
            continue;
        };
        let octant = |point: &Point| BVec3::bitmask(Vec3::from(point.at).cmpgt(center)) as usize;
        let mut counts = [0; 8];
        inside.iter().for_each(|point| counts[octant(point)] += 1);
        let (mut next, mut end) = ([0; 8], inside.len());
        for corner in OCTANTS.map(|corner| corner as usize).into_iter().rev() {
            next[corner] = end - counts[corner];
            cubes.extend(
                (counts[corner] > 0).then(|| share.start + next[corner]..share.start + end),
            );
            end = next[corner];
        }
        inside.clone_into(&mut unsorted);
        for point in &unsorted {
            let place = &mut next[octant(point)];
            inside[*place] = *point;
            *place += 1;
        }
    }
    cells
}

/// The center of the least cube around the points, if they are to be divided.
///
/// Shrinking each cube to its drones skips the empty levels above a far and tight flock. The cube
/// stands on their lowest corner, so a flat swarm is not sliced into layers.
fn center_to_divide_at(points: &[Point]) -> Option<Vec3> {
    let bounds = (points.len() > MOST_PER_CELL).then(|| bounds_of(points))?;
    let side_m = bounds.size().max_element();
    (side_m > LEAST_SIDE_M).then(|| bounds.low + side_m / 2.0)
}
