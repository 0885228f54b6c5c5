//! All the batches, and the boxes that say which of them are near each other.

use fearless_simd::Level;
use fearless_simd::prelude::*;
use glam::Vec3;
use rayon::prelude::*;

use crate::cut::{Members, Point, WIDEST_BATCH_M, cut};
use crate::{Batch, Body, BoxTree, Boxes, LANES, LaneBounds, Nearby, Slot, bits, dispatch, grid};

/// Fewer batches than this are not worth waking another thread for.
const BATCHES_PER_TASK: usize = 64;

/// The drones, stored by where they are.
#[derive(Clone, Debug)]
pub struct Index {
    level: Level,
    batches: Vec<Batch>,
    places: BoxTree,
}

impl Index {
    /// An index with no drones, which uses these vector instructions.
    pub fn new(level: Level) -> Self {
        Self { level, batches: Vec::new(), places: BoxTree::new(0) }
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

    /// For a change that moves nobody, or a removal: its box may then be loose, never too small.
    pub fn batch_mut(&mut self, batch: usize) -> &mut Batch {
        &mut self.batches[batch]
    }

    /// The batches and their boxes, for moving them. Call [`Self::refit`] afterwards.
    pub fn parts_mut(&mut self) -> (&mut [Batch], &mut [Boxes]) {
        (&mut self.batches, self.places.blocks_mut())
    }

    /// See [`BoxTree::refit`].
    pub fn refit(&mut self) {
        self.places.refit(self.level);
    }

    /// Adds drones in batches of their own. The members are positions in `bodies`.
    ///
    /// Drones more than `gap_m` apart are kept in different batches where that is cheap.
    pub fn extend(&mut self, bodies: &[Body], gap_m: f32) -> Vec<Members> {
        let point = |(body, id): (&Body, u32)| Point { at: body.position.as_vec3().into(), id };
        let members = arrange(bodies.iter().zip(0..).map(point).collect(), gap_m);
        self.batches.par_extend(fill(&members, |id| bodies[id as usize]));
        self.measure();
        members
    }

    /// Sorts all drones into new batches. The members are their former [`Slot`]s.
    pub fn regroup(&mut self, gap_m: f32) -> Vec<Members> {
        let point = |slot: Slot| {
            let batch = &self.batches[slot.batch()];
            Point { at: (batch.anchor + batch.offset.get(slot.lane())).into(), id: slot.0 }
        };
        let members = arrange(self.slots().map(point).collect(), gap_m);
        self.batches = fill(&members, |id| self.body(Slot(id))).collect();
        self.measure();
        members
    }

    /// Whether a batch has spread so far that its offsets lose precision.
    pub fn is_stretched(&self) -> bool {
        let limit = Vec3::splat(2.0 * WIDEST_BATCH_M);
        self.places.whole().size().cmpgt(limit).any()
            && dispatch!(self.level, simd => self.places.blocks().iter().any(#[inline(always)] |boxes| {
                let LaneBounds { low, high } = boxes.load(simd);
                let size = high - low;
                size.x.max(size.y).max(size.z).simd_gt(limit.x).any_true()
            }))
    }

    fn measure(&mut self) {
        self.places = BoxTree::new(self.batches.len());
        let blocks = self.places.blocks_mut();
        dispatch!(self.level, simd => for (at, batch) in self.batches.iter().enumerate() {
            blocks[at / LANES].set(at % LANES, batch.bounds(simd));
        });
        self.refit();
    }

    /// Lists every drone within `range_m` of any drone of a batch, those included, and a few more.
    ///
    /// `blocks` comes from [`BoxTree::blocks_near`], for this batch's box or one around it.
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

fn arrange(mut points: Vec<Point>, gap_m: f32) -> Vec<Members> {
    let shares = grid::sort_into_cells(&mut points);
    let mut rest = points.as_mut_slice();
    let cells: Vec<&mut [Point]> =
        shares.iter().filter_map(|share| rest.split_off_mut(..share.len())).collect();
    let batches: Vec<Vec<Members>> =
        cells.into_par_iter().with_min_len(4).map(|cell| cut(cell, gap_m)).collect();
    batches.concat()
}

fn fill(
    members: &[Members],
    body: impl Fn(u32) -> Body + Sync + Send,
) -> impl IndexedParallelIterator<Item = Batch> {
    let batches = members.par_iter().with_min_len(BATCHES_PER_TASK);
    batches.map(move |members| Batch::of(members.ids().iter().map(|&id| body(id))))
}
