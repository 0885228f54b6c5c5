//! Boxes over runs of batches, sixteen to a level, which find the batches near a place.
//!
//! Refitting costs about one vector step per batch, so it is done every tick. The search is thus
//! exact whatever the drones have done since they were sorted: a stale order only makes it slower.

use fearless_simd::Level;
use fearless_simd::prelude::*;

use crate::{BlockSearch, Bounds, Boxes, LANES, bits, dispatch};

/// A box for each batch, and boxes around runs of those.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BoxTree {
    /// The first level has a lane per batch, and the last is a single set of boxes.
    levels: Vec<Vec<Boxes>>,
}

impl BoxTree {
    /// Empty boxes for so many batches.
    pub fn new(batch_count: usize) -> Self {
        let mut count = batch_count.div_ceil(LANES).max(1);
        let mut levels = vec![vec![Boxes::EMPTY; count]];
        while count > 1 {
            count = count.div_ceil(LANES);
            levels.push(vec![Boxes::EMPTY; count]);
        }
        Self { levels }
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
        let top = &self.levels[self.levels.len() - 1][0];
        (0..LANES).fold(Bounds::EMPTY, |all, lane| all.union(top.get(lane)))
    }

    /// Brings the upper levels in line with the batches' boxes.
    pub fn refit(&mut self, level: Level) {
        for upper in 1..self.levels.len() {
            let (below, above) = self.levels.split_at_mut(upper);
            dispatch!(level, simd => for (at, boxes) in below[upper - 1].iter().enumerate() {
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
        dispatch!(level, simd => descend(simd, &self.levels, bounds, range, found));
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
        descend(simd, &self.levels[1..], self.block_bounds(block), range, found);
    }
}

/// Lists the boxes of the first of these levels that are within `range` of `bounds`.
#[inline(always)]
fn descend<S: Simd>(
    simd: S,
    levels: &[Vec<Boxes>],
    bounds: Bounds,
    range: f32,
    found: &mut Vec<u32>,
) {
    found.clear();
    found.push(0);
    for level in levels.iter().rev() {
        let parents = found.len();
        for at in 0..parents {
            let parent = found[at] as usize;
            for lane in bits(level[parent].load(simd).within(range, bounds).to_bitmask()) {
                found.push((parent * LANES + lane) as u32);
            }
        }
        found.drain(..parents);
    }
}
