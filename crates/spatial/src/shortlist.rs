//! Scratch memory: for each batch of one block, the blocks that it has to look into.

use fearless_simd::prelude::*;

use crate::{BlockSearch, LANES, Nearby, bits};

/// A block touches about nine others, but a lone flock's batch seldom touches any. Sorting that
/// out once, sixteen batches at a time, spares each of its searches the test of all nine.
#[derive(Clone, Debug, Default)]
pub struct Shortlists {
    blocks: Vec<u32>,
    lists: [Vec<u32>; LANES],
    /// For each entry of a list, that block's batches that are in range, as bits.
    in_range: [Vec<u16>; LANES],
}

impl Shortlists {
    /// Lists, for each batch of this block, the blocks with another batch within `range`.
    #[inline(always)]
    pub fn fill<S: Simd>(&mut self, simd: S, tree: &impl BlockSearch, block: usize, range: f32) {
        self.fill_some(simd, tree, (block, u64::MAX), range);
    }

    /// The same for the batches at these places of the block, as bits. The others' lists are empty.
    #[inline(always)]
    pub fn fill_some<S: Simd>(
        &mut self,
        simd: S,
        tree: &impl BlockSearch,
        (block, places): (usize, u64),
        range: f32,
    ) {
        tree.blocks_near(simd, block, range, &mut self.blocks);
        self.lists.iter_mut().for_each(Vec::clear);
        self.in_range.iter_mut().for_each(Vec::clear);
        let own = &tree.blocks()[block];
        for &other in &self.blocks {
            let boxes = tree.blocks()[other as usize].load(simd);
            let close = own.load(simd).within(range, tree.block_bounds(other as usize));
            for place in bits(close.to_bitmask() & places) {
                let in_range = boxes.within(range, own.get(place));
                let in_range = Nearby::others(in_range, other, block * LANES + place);
                if in_range != 0 {
                    self.lists[place].push(other);
                    self.in_range[place].push(in_range as u16);
                }
            }
        }
    }

    /// One batch's, in rising order.
    #[inline(always)]
    pub fn of(&self, batch: usize) -> &[u32] {
        &self.lists[batch % LANES]
    }

    /// Visits the other batches that are in range of one batch, in rising order.
    #[inline(always)]
    pub fn for_each_batch_near(&self, batch: usize, mut visit: impl FnMut(usize)) {
        for (&block, &in_range) in self.of(batch).iter().zip(&self.in_range[batch % LANES]) {
            for place in bits(in_range.into()) {
                visit(block as usize * LANES + place);
            }
        }
    }

    /// The same for those in other blocks, which the processor is unlikely to have in its cache.
    #[inline(always)]
    pub fn for_each_foreign_batch_near(&self, batch: usize, mut visit: impl FnMut(usize)) {
        for (&block, &in_range) in self.of(batch).iter().zip(&self.in_range[batch % LANES]) {
            if block as usize != batch / LANES {
                bits(in_range.into()).for_each(|place| visit(block as usize * LANES + place));
            }
        }
    }
}
