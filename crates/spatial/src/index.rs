//! All the batches, and the boxes that say which of them are near each other.

use fearless_simd::Level;
use fearless_simd::prelude::*;
use glam::Vec3;
use rayon::prelude::*;

use crate::cut::{Members, Point, WIDEST_BATCH_M, cut};
use crate::octree::Octree;
use crate::{
    Batch, BlockSearch, Body, Bounds, BoxTree, Boxes, LANES, LaneBounds, Nearby, Slot, Triples,
    Vec3s, bits, dispatch, grid, octree, prefetch, prefetch_after,
};

/// Fewer batches than this are not worth waking another thread for.
const BATCHES_PER_TASK: usize = 64;

/// Regrouping costs about as much per drone as this many steps of the neighbor search.
const REGROUP_STEPS_PER_DRONE: u64 = 40;

/// Adding drones this often between two regroupings never forces one.
const FREE_EXTENSIONS: usize = 64;

/// How drones are sorted into batches, and how the batches near a place are found. Both find the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Partition {
    /// Equal cells, searched through boxes around runs of them.
    Grid,
    /// Cubes that divide where drones are dense, searched from the root down.
    Octree,
}

/// The drones, stored by where they are.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Index {
    /// A snapshot may be read on another processor.
    #[serde(skip, default = "Level::new")]
    level: Level,
    partition: Partition,
    batches: Vec<Batch>,
    places: BoxTree,
    /// With [`Partition::Octree`], this answers the searches, except from when a few drones are added
    /// until the next tick.
    octree: Option<Octree>,
    count: usize,
    /// The cheapest search since the last regrouping, and what searches have cost beyond that.
    least_steps: u64,
    wasted_steps: u64,
    /// How often drones were added since then.
    extensions: usize,
}

impl Index {
    /// An index with no drones, which uses these vector instructions.
    pub fn new(level: Level, partition: Partition) -> Self {
        Self {
            level,
            partition,
            batches: Vec::new(),
            places: BoxTree::new(0),
            octree: None,
            count: 0,
            least_steps: u64::MAX,
            wasted_steps: 0,
            extensions: 0,
        }
    }

    /// The vector instructions in use.
    pub fn level(&self) -> Level {
        self.level
    }

    /// Every batch.
    #[inline(always)]
    pub fn batches(&self) -> &[Batch] {
        &self.batches
    }

    /// The batches' boxes.
    #[inline(always)]
    pub fn places(&self) -> &BoxTree {
        &self.places
    }

    /// One drone.
    #[inline(always)]
    pub fn body(&self, slot: Slot) -> Body {
        self.batches[slot.batch()].body(slot.lane())
    }

    /// Every drone's slot.
    pub fn slots(&self) -> impl Iterator<Item = Slot> + '_ {
        let batches = self.batches.iter().enumerate();
        batches.flat_map(|(at, batch)| (0..batch.len()).map(move |lane| Slot::new(at, lane)))
    }

    /// How many drones there are.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Changes what its neighbors take a drone for.
    pub fn set_kind(&mut self, slot: Slot, kind: u32) {
        self.batches[slot.batch()].kind[slot.lane()] = kind;
    }

    /// Removes a drone. The last of its batch takes its slot, and the batch's box is loose for a tick.
    pub fn swap_remove(&mut self, slot: Slot) {
        self.batches[slot.batch()].swap_remove(slot.lane());
        self.count -= 1;
        // An empty lane costs as much as a full one, tick after tick.
        self.wasted_steps += 8 * REGROUP_STEPS_PER_DRONE;
    }

    /// Flies every drone for one tick. `states` has an item for each batch, which holds its accelerations.
    pub fn advance<T: Sync>(
        &mut self,
        states: &[T],
        accel: impl Fn(&T) -> &Triples + Sync,
        dt: f32,
    ) {
        let (level, all_states) = (self.level, states);
        (self.batches.par_chunks_mut(LANES), states.par_chunks(LANES), self.places.blocks_mut())
            .into_par_iter()
            .enumerate()
            .with_min_len(4 * BATCHES_PER_TASK / LANES)
            .with_max_len(crate::most_per_task(states.len().div_ceil(LANES)))
            .for_each(|(block, (batches, states, places))| {
                dispatch!(level, simd => for (at, state) in states.iter().enumerate() {
                    prefetch_after(batches, at + 2);
                    if let Some(later) = all_states.get(block * LANES + at + 4) {
                        prefetch(accel(later));
                    }
                    let batch = &mut batches[at];
                    batch.advance(simd, accel(state).load(simd), dt);
                    places.set(at, batch.bounds(simd));
                });
            });
        if self.octree.is_none() {
            self.build_octree();
        }
        self.refit();
    }

    /// Adds drones in batches of their own. The members are positions in `bodies`.
    pub fn extend(&mut self, bodies: &[Body]) -> Vec<Members> {
        let point = |(body, id): (&Body, u32)| Point { at: body.position.as_vec3().into(), id };
        let members = arrange(self.partition, bodies.iter().zip(0..).map(point).collect());
        if !self.batches.is_empty() {
            // Batches at the end of the list are out of order, which makes every search a little dearer.
            self.wasted_steps += 8 * REGROUP_STEPS_PER_DRONE * bodies.len() as u64;
        }
        self.count += bodies.len();
        self.extensions += 1;
        let first = self.batches.len();
        self.batches.par_extend(fill(&members, |id| bodies[id as usize]));
        self.measure_from(first);
        members
    }

    /// Regroups after very many additions within one tick. Each has put a batch out of order, which
    /// every later search must look at. Regrouping looks at every drone, so the two costs balance at
    /// a number of additions that grows as the square root of the drones.
    pub fn regroup_if_scattered(&mut self) -> Option<Vec<Members>> {
        (self.extensions > FREE_EXTENSIONS.max(LANES * self.count.isqrt())).then(|| self.regroup())
    }

    /// Regroups once stale batches have wasted as much as that costs. `steps` is the last tick's sum
    /// of listed blocks and drones: a count, not a time, so that every run decides alike.
    pub fn regroup_if_due(&mut self, steps: u64) -> Option<Vec<Members>> {
        self.least_steps = self.least_steps.min(steps);
        self.wasted_steps += steps - self.least_steps;
        (self.wasted_steps > REGROUP_STEPS_PER_DRONE * self.count as u64 || self.is_stretched())
            .then(|| self.regroup())
    }

    /// Sorts all drones into new batches. The members are their former [`Slot`]s.
    pub fn regroup(&mut self) -> Vec<Members> {
        let point = |slot: Slot| {
            let batch = &self.batches[slot.batch()];
            Point { at: (batch.anchor + batch.offset.get(slot.lane())).into(), id: slot.0 }
        };
        let members = arrange(self.partition, self.slots().map(point).collect());
        self.batches = fill(&members, |id| self.body(Slot(id))).collect();
        (self.least_steps, self.wasted_steps) = (u64::MAX, 0);
        (self.extensions, self.places) = (0, BoxTree::new(0));
        self.measure_from(0);
        members
    }

    /// Whether a batch has spread so far that its offsets lose precision.
    fn is_stretched(&self) -> bool {
        let limit = Vec3::splat(2.0 * WIDEST_BATCH_M);
        self.places.whole().size().cmpgt(limit).any()
            && dispatch!(self.level, simd => self.places.blocks().iter().any(#[inline(always)] |boxes| {
                let LaneBounds { low, high } = boxes.load(simd);
                let size = high - low;
                size.x.max(size.y).max(size.z).simd_gt(limit.x).any_true()
            }))
    }

    /// Gives the batches from `first` on their boxes, at a cost that follows their number.
    fn measure_from(&mut self, first: usize) {
        self.places.grow(self.batches.len());
        let blocks = self.places.blocks_mut();
        dispatch!(self.level, simd => for (at, batch) in self.batches.iter().enumerate().skip(first) {
            blocks[at / LANES].set(at % LANES, batch.bounds(simd));
        });
        self.places.refit_from(self.level, first);
        self.octree = None;
        if first <= self.batches.len() / 2 {
            self.build_octree();
            self.refit();
        }
    }

    fn build_octree(&mut self) {
        if self.partition == Partition::Octree {
            self.octree = Some(Octree::new(&self.places, self.batches.len()));
        }
    }

    fn refit(&mut self) {
        self.places.refit(self.level);
        if let Some(octree) = &mut self.octree {
            octree.refit(self.level, &self.places);
        }
    }

    /// Lists, in rising order, the batches whose box is within `range_m` of this one.
    pub fn batches_near(&self, bounds: Bounds, range_m: f32, found: &mut Vec<u32>) {
        match &self.octree {
            Some(octree) => {
                dispatch!(self.level, simd => octree.batches_near(simd, bounds, range_m, found))
            }
            None => self.places.batches_near(self.level, bounds, range_m, found),
        }
    }

    /// Whether `test` holds for any drone within `range_m` of a segment. It may also be asked about a
    /// few that are a little farther. `batches` is scratch memory.
    pub fn any_along(
        &self,
        (from, to): (Vec3, Vec3),
        range_m: f32,
        batches: &mut Vec<u32>,
        test: impl Fn(Slot) -> bool,
    ) -> bool {
        // More than an f32 rounds away at the edge of the largest airspace.
        let range_m = range_m + 0.5;
        let (line, per_m2) = (to - from, 1.0 / from.distance_squared(to).max(1e-6));
        dispatch!(self.level, simd => {
            self.places.batches_along(simd, (from, to), range_m, batches);
            let line = Vec3s::splat(simd, line);
            batches.iter().any(#[inline(always)] |&at| {
                let batch = &self.batches[at as usize];
                let offsets = batch.offsets_from(simd, from);
                let gaps = offsets - line * (offsets.dot(line) * per_m2).max(0.0).min(1.0);
                let near = gaps.length_squared().simd_le(range_m * range_m) & batch.live(simd);
                bits(near.to_bitmask()).any(|lane| test(Slot::new(at as usize, lane)))
            })
        })
    }

    /// Lists every drone within `range_m` of any drone of a batch, those included, and a few more.
    ///
    /// `blocks` comes from [`crate::Shortlists`] or [`BlockSearch::blocks_near`], for at least this range.
    #[inline(always)]
    pub fn gather<S: Simd>(
        &self,
        simd: S,
        batch: usize,
        blocks: &[u32],
        range_m: f32,
        nearby: &mut Nearby,
    ) {
        let anchor = self.batches[batch].anchor;
        let bounds = self.places.bounds(batch);
        let local = bounds.seen_from(anchor);
        nearby.start_with(simd, batch, &self.batches[batch]);
        for &block in blocks {
            let close = self.places.blocks()[block as usize].load(simd).within(range_m, bounds);
            for lane in bits(Nearby::others(close, block, batch)) {
                let at = block as usize * LANES + lane;
                let other = &self.batches[at];
                let offsets = other.offsets_from(simd, anchor);
                nearby.add(
                    simd,
                    at,
                    offsets,
                    LaneBounds::points(offsets).within(range_m, local) & other.live(simd),
                );
            }
        }
    }
}

impl BlockSearch for Index {
    #[inline(always)]
    fn blocks(&self) -> &[Boxes] {
        self.places.blocks()
    }

    #[inline(always)]
    fn block_bounds(&self, block: usize) -> Bounds {
        self.places.block_bounds(block)
    }

    #[inline(always)]
    fn blocks_near<S: Simd>(&self, simd: S, block: usize, range_m: f32, found: &mut Vec<u32>) {
        let Some(octree) = &self.octree else {
            return self.places.blocks_near(simd, block, range_m, found);
        };
        octree.batches_near(simd, self.block_bounds(block), range_m, found);
        found.iter_mut().for_each(|batch| *batch /= LANES as u32);
        found.dedup();
    }
}

fn arrange(partition: Partition, mut points: Vec<Point>) -> Vec<Members> {
    let shares = match partition {
        Partition::Grid => grid::sort_into_cells(&mut points),
        Partition::Octree => octree::sort_into_cells(&mut points),
    };
    let mut rest = points.as_mut_slice();
    let cells: Vec<&mut [Point]> =
        shares.iter().filter_map(|share| rest.split_off_mut(..share.len())).collect();
    let batches: Vec<Vec<Members>> = cells.into_par_iter().with_min_len(4).map(cut).collect();
    batches.concat()
}

fn fill(
    members: &[Members],
    body: impl Fn(u32) -> Body + Sync + Send,
) -> impl IndexedParallelIterator<Item = Batch> {
    let batches = members.par_iter().with_min_len(BATCHES_PER_TASK);
    batches.map(move |members| Batch::of(members.ids().iter().map(|&id| body(id))))
}
