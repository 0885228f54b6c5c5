//! An outline as a tree of ever thinner walls: a strip tree (Ballard 1981) with round ends.
//!
//! The one tree is both the spatial index and every simplification of the outline. A walk that stops
//! at thick walls sees a coarse outline that contains the real one.

use std::ops::Range;

use geo::orient::Direction;
use geo::{LineString, MultiPolygon, Orient};
use glam::DVec2;

use crate::Wall;

/// An arc this flat is not divided any further.
const FLAT_M: f64 = 0.01;

/// What a walk does after it has seen a wall.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Visit {
    /// Look at its parts. A wall that has none is passed.
    Into,
    Past,
    Stop,
}

/// A wall as a walk meets it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Node {
    pub wall: Wall,
    /// The next node that is not a part of this one.
    after: u32,
    /// The number of its ring, or [`Node::GROUP`] for a disk around whole rings.
    pub ring: u32,
}

impl Node {
    const GROUP: u32 = u32::MAX;

    pub fn is_group(&self) -> bool {
        self.ring == Self::GROUP
    }
}

/// The rings of some polygons, with their nodes in depth-first order.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Outline {
    nodes: Vec<Node>,
    rings: Vec<Range<usize>>,
}

impl Outline {
    /// With `is_inverted`, the obstacle is all that lies outside the polygons.
    pub fn new(polygons: &MultiPolygon<f64>, is_inverted: bool) -> Self {
        let polygons =
            polygons.orient(if is_inverted { Direction::Reversed } else { Direction::Default });
        let mut rings: Vec<Vec<DVec2>> = polygons
            .iter()
            .flat_map(|polygon| std::iter::once(polygon.exterior()).chain(polygon.interiors()))
            .map(vertices)
            .filter(|ring| ring.len() > 2)
            .collect();
        let count = rings.iter().map(|ring| 2 * ring.len()).sum();
        let mut outline = Self { nodes: Vec::with_capacity(count), rings: Vec::new() };
        if !rings.is_empty() {
            outline.add_group(&mut rings);
        }
        outline
    }

    fn add_group(&mut self, rings: &mut [Vec<DVec2>]) {
        let points = || rings.iter().flatten().copied();
        let (low, high) =
            (points().fold(DVec2::MAX, DVec2::min), points().fold(DVec2::MIN, DVec2::max));
        let center = low.midpoint(high);
        let at = self.open(Wall::edge(center, center), points(), Node::GROUP);
        if let [ring] = rings {
            let far = farthest(ring, Wall::edge(ring[0], ring[0]), 1..ring.len() - 1);
            self.add_chain(&ring[..=far]);
            self.add_chain(&ring[far..]);
            self.rings.push(at + 1..self.nodes.len());
        } else {
            let axis = (high - low).max_position();
            rings.sort_by(|one, other| one[0][axis].total_cmp(&other[0][axis]));
            let (first, second) = rings.split_at_mut(rings.len() / 2);
            self.add_group(first);
            self.add_group(second);
        }
        self.nodes[at].after = self.nodes.len() as u32;
    }

    fn add_chain(&mut self, chain: &[DVec2]) {
        let last = chain.len() - 1;
        let chord = Wall::edge(chain[0], chain[last]);
        let at = self.open(chord, chain[1..last].iter().copied(), self.rings.len() as u32);
        if last > 1 {
            // As Douglas and Peucker split, but never so near an end that the tree grows deep.
            let far = farthest(chain, chord, 1 + last / 8..last - last / 8);
            self.add_chain(&chain[..=far]);
            self.add_chain(&chain[far..]);
        }
        self.nodes[at].after = self.nodes.len() as u32;
    }

    /// Adds a wall that is thick enough to hold these points. Only a single edge has no thickness.
    fn open(&mut self, chord: Wall, points: impl Iterator<Item = DVec2>, ring: u32) -> usize {
        let farthest_m2 = points.map(|point| chord.gap_m2(point)).reduce(f64::max);
        let thickness_m = farthest_m2.map_or(0.0, |gap_m2| gap_m2.sqrt() + 1e-7);
        self.nodes.push(Node { wall: Wall { thickness_m, ..chord }, after: 0, ring });
        self.nodes.len() - 1
    }

    pub fn ring_count(&self) -> usize {
        self.rings.len()
    }

    /// Visits the walls of one ring, or of all, in order. Returns the one at which it was stopped.
    #[inline]
    pub fn walk(&self, ring: Option<u32>, mut visit: impl FnMut(&Node) -> Visit) -> Option<&Node> {
        let mut left = ring.map_or(0..self.nodes.len(), |ring| self.rings[ring as usize].clone());
        while left.start < left.end {
            let node = &self.nodes[left.start];
            left.start = match visit(node) {
                Visit::Into => left.start + 1,
                Visit::Past => node.after as usize,
                Visit::Stop => return Some(node),
            };
        }
        None
    }

    /// Whether a point is inside the polygons, by the even-odd rule.
    pub fn encloses(&self, point: DVec2) -> bool {
        let mut is_inside = false;
        self.walk(None, |Node { wall, .. }| {
            // Seen from outside its wall, a chain crosses a ray as often as its chord, give or take two.
            if wall.thickness_m > 0.0 && wall.gap_m2(point) <= wall.thickness_m * wall.thickness_m {
                return Visit::Into;
            }
            is_inside ^= wall.crosses_east_of(point);
            Visit::Past
        });
        is_inside
    }

    /// The edge that is nearest to a point, if any is nearer than `within_m`.
    pub fn nearest_edge(&self, point: DVec2, mut within_m: f64) -> Option<Wall> {
        let mut nearest = None;
        self.walk(None, |node| {
            let gap_m = node.wall.gap_m2(point).sqrt();
            if gap_m - node.wall.thickness_m >= within_m {
                return Visit::Past;
            }
            if node.wall.thickness_m == 0.0 {
                (nearest, within_m) = (Some(node.wall), gap_m);
            } else if !node.is_group() {
                // Some edge of the chain is no further away than this, which prunes the others early.
                within_m = within_m.min(gap_m + node.wall.thickness_m + 1e-6);
            }
            Visit::Into
        });
        nearest
    }
}

/// A closed ring's vertices, with none twice in a row.
fn vertices(ring: &LineString<f64>) -> Vec<DVec2> {
    let mut points: Vec<DVec2> = ring.coords().map(|coord| DVec2::new(coord.x, coord.y)).collect();
    points.dedup();
    points
}

fn farthest(points: &[DVec2], chord: Wall, among: Range<usize>) -> usize {
    let gaps = among.map(|at| (chord.gap_m2(points[at]), at));
    gaps.max_by(|one, other| one.0.total_cmp(&other.0)).map_or(1, |(_, at)| at)
}

/// Walks a circle as if it were an outline of one ring. Its arcs are made up on the way.
pub(crate) fn walk_circle(
    center: DVec2,
    radius_m: f64,
    is_inverted: bool,
    visit: &mut impl FnMut(&Node) -> Visit,
) {
    let north = if is_inverted { -DVec2::Y } else { DVec2::Y };
    let mut arcs =
        vec![(-north, DVec2::X), (-DVec2::X, -north), (north, -DVec2::X), (DVec2::X, north)];
    while let Some((from, to)) = arcs.pop() {
        let (middle, cosine) = from.midpoint(to).normalize_and_length();
        let thickness_m = radius_m * (1.0 - cosine) + 1e-7;
        let wall = Wall { from: center + from * radius_m, to: center + to * radius_m, thickness_m };
        match visit(&Node { wall, after: 0, ring: 0 }) {
            Visit::Into if thickness_m > FLAT_M => arcs.extend([(middle, to), (from, middle)]),
            Visit::Into | Visit::Past => {}
            Visit::Stop => return,
        }
    }
}
