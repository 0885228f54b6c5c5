//! The octree: a cube that divides into eight wherever it holds too much.
//!
//! Its upper levels sort drones into the cells that batches are cut from. The tree that is searched has
//! the batches as its leaves. It is a loose octree: a batch stays in the octant that its center was in
//! when it was sorted, and the boxes are refitted every tick, so the search stays exact as drones move.

use std::ops::Range;

use fearless_simd::Level;
use fearless_simd::prelude::*;
use glam::{BVec3, Vec3};

use crate::cut::{Point, bounds_of};
use crate::{Bounds, BoxTree, Boxes, LANES, bits, dispatch};

/// A cube with more than this divides. Its parts then hold about one block of batches each, since
/// a swarm is flat and mostly fills four of the eight.
const MOST_PER_CELL: usize = 2 * LANES * LANES;

/// A cube this small stays whole, or drones on one spot would divide it forever.
const LEAST_SIDE_M: f32 = 1.0;

/// Each octant's position in a Gray code, so that octants which follow each other also touch.
const RANKS: [u8; 8] = [0, 1, 3, 2, 7, 6, 4, 5];

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
enum Child {
    Node(u32),
    Batch(u32),
}

/// Up to eight octants, or up to sixteen batches. Their boxes are tested in one vector step.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Node {
    children: Vec<Child>,
    boxes: Boxes,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Octree {
    /// The root is first, and a node comes before its children.
    nodes: Vec<Node>,
}

impl Octree {
    /// A tree over the batches that have these boxes. Call [`Self::refit`] before a search.
    pub fn new(places: &BoxTree, batch_count: usize) -> Self {
        let center = |batch: usize| {
            let Bounds { low, high } = places.bounds(batch);
            Point { at: low.midpoint(high).into(), id: batch as u32 }
        };
        let mut centers: Vec<Point> = (0..batch_count).map(center).collect();
        // Each node's share of the centers. Every division makes smaller shares, so this ends.
        let (mut shares, mut nodes) = (Vec::from([0..batch_count; 1]), Vec::new());
        while let Some(share) = shares.get(nodes.len()).cloned() {
            let children = if share.len() <= LANES {
                centers[share].iter().map(|center| Child::Batch(center.id)).collect()
            } else {
                // Batches on one spot have no octants to go to, so they are halved by number.
                let middle = share.start + share.len() / 2;
                let parts = divide(&mut centers, share.clone())
                    .unwrap_or_else(|| vec![share.start..middle, middle..share.end]);
                let first = shares.len();
                shares.extend(parts);
                (first..shares.len()).map(|node| Child::Node(node as u32)).collect()
            };
            nodes.push(Node { children, boxes: Boxes::EMPTY });
        }
        Self { nodes }
    }

    /// Brings every box in line with the batches' boxes, from the leaves up.
    pub fn refit(&mut self, level: Level, places: &BoxTree) {
        dispatch!(level, simd => for at in (0..self.nodes.len()).rev() {
            for lane in 0..self.nodes[at].children.len() {
                let bounds = match self.nodes[at].children[lane] {
                    Child::Node(node) => self.nodes[node as usize].boxes.load(simd).union(),
                    Child::Batch(batch) => places.bounds(batch as usize),
                };
                self.nodes[at].boxes.set(lane, bounds);
            }
        });
    }

    /// Lists, in rising order, the batches whose box is within `range_m` of `bounds`.
    #[inline(always)]
    pub fn batches_near<S: Simd>(
        &self,
        simd: S,
        bounds: Bounds,
        range_m: f32,
        found: &mut Vec<u32>,
    ) {
        found.clear();
        let mut unvisited = vec![0];
        while let Some(node) = unvisited.pop() {
            let Node { children, boxes } = &self.nodes[node as usize];
            let near = boxes.load(simd).within(range_m, bounds).to_bitmask();
            for lane in bits(near & ((1 << children.len()) - 1)) {
                match children[lane] {
                    Child::Node(node) => unvisited.push(node),
                    Child::Batch(batch) => found.push(batch),
                }
            }
        }
        found.sort_unstable();
    }
}

/// Sorts the points by cell, and returns each cell's share of them.
pub(crate) fn sort_into_cells(points: &mut [Point]) -> Vec<Range<usize>> {
    let (mut cells, mut cubes) = (Vec::new(), Vec::from([0..points.len(); 1]));
    while let Some(share) = cubes.pop() {
        match (share.len() > MOST_PER_CELL).then(|| divide(points, share.clone())).flatten() {
            Some(octants) => cubes.extend(octants.into_iter().rev()),
            None => cells.push(share),
        }
    }
    cells
}

/// Sorts a share of the points by octant, and returns the share of each octant that has any. None if
/// the points are all on one spot.
///
/// The cube is the least one around the points, which skips the empty levels above a far and tight
/// flock. It stands on their lowest corner, so a flat swarm is not sliced into layers.
fn divide(points: &mut [Point], share: Range<usize>) -> Option<Vec<Range<usize>>> {
    let (mut start, inside) = (share.start, &mut points[share]);
    let bounds = bounds_of(inside);
    let side_m = Some(bounds.size().max_element()).filter(|&side_m| side_m > LEAST_SIDE_M)?;
    let center = bounds.low + side_m / 2.0;
    let rank = |point: &Point| RANKS[BVec3::bitmask(Vec3::from(point.at).cmpgt(center)) as usize];
    inside.sort_by_cached_key(rank);
    let octants = inside.chunk_by(|one, other| rank(one) == rank(other)).map(|octant| {
        start += octant.len();
        start - octant.len()..start
    });
    // So far from the origin that the center rounds to a corner, nothing is divided.
    Some(octants.collect::<Vec<_>>()).filter(|octants| octants.len() > 1)
}
