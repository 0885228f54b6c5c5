//! Boxes over runs of batches, sixteen to a level, which find the batches near a place.
//!
//! Refitting costs about one vector step per batch, so it is done every tick. The search is thus
//! exact whatever the drones have done since they were sorted: a stale order only makes it slower.

use fearless_simd::Level;
use fearless_simd::prelude::*;
use glam::Vec3;

use crate::{BlockSearch, Bounds, Boxes, LANES, LaneBounds, Mask, bits, dispatch};

/// A box for each batch, and boxes around runs of those.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BoxTree {
    /// The first level has a lane per batch, and the last is a single set of boxes.
    levels: Vec<Vec<Boxes>>,
}

impl BoxTree {
    /// Empty boxes for so many batches.
    pub fn new(batch_count: usize) -> Self {
        let mut tree = Self { levels: Vec::new() };
        tree.grow(batch_count);
        tree
    }

    /// Adds empty boxes, up to so many batches.
    pub(crate) fn grow(&mut self, batch_count: usize) {
        let mut count = batch_count;
        for depth in 0.. {
            count = count.div_ceil(LANES).max(1);
            if depth == self.levels.len() {
                let mut top = Boxes::EMPTY;
                top.set(0, if depth == 0 { Bounds::EMPTY } else { self.first_of(depth - 1) });
                self.levels.push(vec![top]);
            }
            self.levels[depth].resize(count, Boxes::EMPTY);
            if count == 1 {
                break;
            }
        }
    }

    /// Call [`Self::refit`] after changing these.
    pub fn blocks_mut(&mut self) -> &mut [Boxes] {
        &mut self.levels[0]
    }

    /// One batch's box.
    #[inline(always)]
    pub fn bounds(&self, batch: usize) -> Bounds {
        self.levels[0][batch / LANES].get(batch % LANES)
    }

    /// The box around everything.
    pub fn whole(&self) -> Bounds {
        self.first_of(self.levels.len() - 1)
    }

    /// The box around a level's first sixteen.
    fn first_of(&self, depth: usize) -> Bounds {
        (0..LANES).fold(Bounds::EMPTY, |all, lane| all.union(self.levels[depth][0].get(lane)))
    }

    /// Brings the upper levels in line with the batches' boxes.
    pub fn refit(&mut self, level: Level) {
        self.refit_from(level, 0);
    }

    /// The same, if no box before that of the batch `first` has changed.
    pub(crate) fn refit_from(&mut self, level: Level, mut first: usize) {
        for upper in 1..self.levels.len() {
            first /= LANES;
            let (below, above) = self.levels.split_at_mut(upper);
            dispatch!(level, simd => for (at, boxes) in below[upper - 1].iter().enumerate().skip(first) {
                above[0][at / LANES].set(at % LANES, boxes.load(simd).union());
            });
        }
    }

    /// Lists, in rising order, the batches whose box is within `range` of this one.
    pub(crate) fn batches_near(
        &self,
        level: Level,
        bounds: Bounds,
        range: f32,
        found: &mut Vec<u32>,
    ) {
        dispatch!(level, simd => descend(simd, &self.levels, #[inline(always)] |boxes| boxes.within(range, bounds), found));
    }

    /// Lists, in rising order, the batches whose box may be within `range` of a segment.
    #[inline(always)]
    pub(crate) fn batches_along<S: Simd>(
        &self,
        simd: S,
        (from, to): (Vec3, Vec3),
        range: f32,
        found: &mut Vec<u32>,
    ) {
        descend(
            simd,
            &self.levels,
            #[inline(always)]
            |boxes| boxes.along(range, from, to),
            found,
        );
    }
}

impl BlockSearch for BoxTree {
    #[inline(always)]
    fn blocks(&self) -> &[Boxes] {
        &self.levels[0]
    }

    #[inline(always)]
    fn block_bounds(&self, block: usize) -> Bounds {
        self.levels
            .get(1)
            .map_or_else(|| self.whole(), |above| above[block / LANES].get(block % LANES))
    }

    #[inline(always)]
    fn blocks_near<S: Simd>(&self, simd: S, block: usize, range: f32, found: &mut Vec<u32>) {
        let bounds = self.block_bounds(block);
        descend(
            simd,
            &self.levels[1..],
            #[inline(always)]
            |boxes| boxes.within(range, bounds),
            found,
        );
    }
}

/// Lists the boxes of the first of these levels that `picks` takes, with all the boxes above them.
#[inline(always)]
fn descend<S: Simd>(
    simd: S,
    levels: &[Vec<Boxes>],
    picks: impl Fn(LaneBounds<S>) -> Mask<S>,
    found: &mut Vec<u32>,
) {
    found.clear();
    found.push(0);
    for level in levels.iter().rev() {
        let parents = found.len();
        for at in 0..parents {
            let parent = found[at] as usize;
            for lane in bits(picks(level[parent].load(simd)).to_bitmask()) {
                found.push((parent * LANES + lane) as u32);
            }
        }
        found.drain(..parents);
    }
}
