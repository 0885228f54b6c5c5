//! A* on a visibility graph that is built only as far as the search needs it.
//!
//! A corner is at first linked to the goal alone. A link is tested, against the real outlines, only
//! when it is the most promising one. If a ring is in its path, the corner is linked to that ring's
//! corners. So the zones that are not in the path cost nothing, however many there are.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use glam::DVec2;

use super::corners::{Corner, Corners};
use crate::{Obstacle, ObstacleId, View};

/// Overrating what is left by this factor spares most of the search, for a slightly longer path.
const GREED: f64 = 1.03;

/// Work is counted in links considered. Queueing one and testing one cost this much more.
const QUEUE_WORK: u64 = 12;
const TEST_WORK: u64 = 150;

/// The work that is allowed from each end, round by round. The last is about a third of a second.
const ROUNDS: [u64; 3] = [1_000_000, 10_000_000, 80_000_000];

const START: usize = 0;
const GOAL: usize = 1;

/// A level problem: obstacles are either solid at every height, or absent.
#[derive(Clone, Copy)]
pub(super) struct LevelProblem<'a> {
    pub view: View<'a>,
    pub is_solid: &'a dyn Fn(&Obstacle) -> bool,
    pub margin_m: f64,
    /// Corners lie within this of the origin.
    pub radius_m: f64,
}

impl<'a> LevelProblem<'a> {
    /// A ring that is in the path, and among the first from `from`.
    pub fn blocker(&self, from: DVec2, to: DVec2) -> Option<(&'a Arc<Obstacle>, u32)> {
        let mut piece_m = (4.0 * self.margin_m).max(from.distance(to) / 64.0).max(50.0);
        let mut at = from;
        loop {
            let next = at.move_towards(to, piece_m);
            let hit = self.view.near(at, next, self.margin_m).find_map(|obstacle| {
                let ring = (self.is_solid)(obstacle)
                    .then(|| obstacle.first_ring_near(at, next, self.margin_m));
                Some((obstacle, ring??))
            });
            if hit.is_some() || next == to || !next.is_finite() {
                return hit;
            }
            (at, piece_m) = (next, 1.4 * piece_m);
        }
    }

    /// A short path between two points that keep the margin, or what is most in the path.
    pub fn solve(
        &self,
        from: DVec2,
        to: DVec2,
        corners: &mut Corners,
    ) -> Result<Vec<Corner>, Arc<Obstacle>> {
        let Some((first, _)) = self.blocker(from, to) else {
            return Ok(vec![Corner::end(from), Corner::end(to)]);
        };
        // An end that is shut in runs out of links long before the other has seen the whole airspace.
        let mut searches = [Search::new(*self, from, to), Search::new(*self, to, from)];
        for most_work in ROUNDS {
            for (is_backward, search) in [false, true].into_iter().zip(&mut searches) {
                match search.run(most_work, corners) {
                    Outcome::Found => return Ok(search.line(is_backward)),
                    Outcome::ShutIn => return Err(Arc::clone(search.blamed().unwrap_or(first))),
                    Outcome::Tired => {}
                }
            }
        }
        Err(Arc::clone(searches[0].blamed().unwrap_or(first)))
    }
}

enum Outcome {
    Found,
    ShutIn,
    Tired,
}

struct Search<'a> {
    problem: LevelProblem<'a>,
    corners: Vec<Corner>,
    /// For each corner that has been reached: from where, and the distance from the start.
    reached: Vec<Option<(usize, f64)>>,
    /// Whether each corner lies within the margin of some wall, once that is known.
    is_buried: Vec<Option<bool>>,
    /// The corners of each ring that has been in the path.
    rings: Vec<Range<usize>>,
    ring_numbers: HashMap<(ObstacleId, u32), usize>,
    /// Which corner has been linked to which ring.
    linked: HashSet<(usize, usize)>,
    /// By the bits of the estimated length, which sort as the number does.
    links: BinaryHeap<Reverse<(u64, u32, u32)>>,
    /// How often each obstacle stood between a corner and the goal. The straight line counts most.
    blame: BTreeMap<ObstacleId, (u32, &'a Arc<Obstacle>)>,
    work: u64,
}

impl<'a> Search<'a> {
    fn new(problem: LevelProblem<'a>, from: DVec2, to: DVec2) -> Self {
        let mut search = Self {
            problem,
            corners: vec![Corner::end(from), Corner::end(to)],
            reached: vec![Some((START, 0.0)), None],
            is_buried: vec![None; 2],
            rings: Vec::new(),
            ring_numbers: HashMap::new(),
            linked: HashSet::new(),
            links: BinaryHeap::new(),
            blame: BTreeMap::new(),
            work: 0,
        };
        search.queue(START, GOAL);
        search
    }

    fn run(&mut self, most_work: u64, known: &mut Corners) -> Outcome {
        while self.work < most_work {
            let Some(Reverse((_, from, to))) = self.links.pop() else {
                if self.link_everything(most_work) {
                    continue;
                }
                return Outcome::ShutIn;
            };
            let (from, to) = (from as usize, to as usize);
            if self.reached[to].is_some() || self.is_buried[to] == Some(true) {
                continue;
            }
            swarmtrack_cancel::checkpoint();
            self.work += TEST_WORK;
            let (start, end) = (self.corners[from].at, self.corners[to].at);
            let (parent, so_far_m) = self.reached[from].unwrap_or_default();
            let burier = (to != GOAL && self.is_buried[to].is_none())
                .then(|| self.problem.blocker(end, end))
                .flatten();
            self.is_buried[to] = Some(burier.is_some());
            if let Some((obstacle, ring)) = burier.or_else(|| self.problem.blocker(start, end)) {
                self.blame.entry(obstacle.id).or_insert((0, obstacle)).0 +=
                    u32::from(to == GOAL) * if from == START { 3 } else { 1 };
                let ring = self.ring_number(obstacle, ring, known);
                self.link(from, ring);
                // The path past the new ring may not need the corner from which it was found.
                self.link(parent, ring);
            } else if to == GOAL || end.length() < self.problem.radius_m {
                self.reached[to] = Some((from, so_far_m + start.distance(end)));
                if to == GOAL {
                    return Outcome::Found;
                }
                self.queue(to, GOAL);
            }
        }
        Outcome::Tired
    }

    fn ring_number(&mut self, obstacle: &Obstacle, ring: u32, known: &mut Corners) -> usize {
        *self.ring_numbers.entry((obstacle.id, ring)).or_insert_with(|| {
            let first = self.corners.len();
            self.corners.extend_from_slice(&known.of(obstacle, ring, self.problem.margin_m));
            self.reached.resize(self.corners.len(), None);
            self.is_buried.resize(self.corners.len(), None);
            self.rings.push(first..self.corners.len());
            self.rings.len() - 1
        })
    }

    fn link(&mut self, from: usize, ring: usize) {
        self.work += 4;
        if !self.linked.insert((from, ring)) {
            return;
        }
        let own = self.corners[from];
        // The start may be closer to a ring than its corners are, and then grazes none of the nearest.
        let nearby_m = if from == START { 8.0 * self.problem.margin_m } else { 0.0 };

        self.work += self.rings[ring].len() as u64;
        for to in self.rings[ring].clone() {
            let link = self.corners[to].at - own.at;
            if own.is_grazed_by(link)
                && (self.corners[to].is_grazed_by(link)
                    || link.length_squared() < nearby_m * nearby_m)
                && self.reached[to].is_none()
                && self.is_buried[to] != Some(true)
            {
                self.queue(from, to);
            }
        }
    }

    /// Before giving up, links every corner that was reached to every ring that was in the path.
    /// If that finds no path, those rings alone shut the start in. Returns whether to go on.
    fn link_everything(&mut self, most_work: u64) -> bool {
        for from in 0..self.corners.len() {
            if self.reached[from].is_some() && self.work < most_work {
                (0..self.rings.len()).for_each(|ring| self.link(from, ring));
            }
        }
        !self.links.is_empty() || self.work >= most_work
    }

    fn queue(&mut self, from: usize, to: usize) {
        let (start, end) = (self.corners[from].at, self.corners[to].at);
        let so_far_m = self.reached[from].unwrap_or_default().1;
        let estimate_m =
            so_far_m + start.distance(end) + GREED * end.distance(self.corners[GOAL].at);
        self.links.push(Reverse((estimate_m.to_bits(), from as u32, to as u32)));
        self.work += QUEUE_WORK;
    }

    fn line(&self, is_backward: bool) -> Vec<Corner> {
        let parent = |&at: &usize| self.reached[at].filter(|_| at != START).map(|(from, _)| from);
        let mut line: Vec<Corner> =
            std::iter::successors(Some(GOAL), parent).map(|at| self.corners[at]).collect();
        if !is_backward {
            line.reverse();
        }
        line
    }

    fn blamed(&self) -> Option<&'a Arc<Obstacle>> {
        self.blame.values().max_by_key(|(count, _)| count).map(|&(_, obstacle)| obstacle)
    }
}
