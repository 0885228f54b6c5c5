//! What a neighbor search asks of a spatial structure.

use fearless_simd::prelude::*;

use crate::{Bounds, Boxes};

/// A structure over the batches' boxes that finds which blocks are near each other.
pub trait BlockSearch {
    /// Each batch's box, a block of sixteen at a time.
    fn blocks(&self) -> &[Boxes];

    /// The box around one block.
    fn block_bounds(&self, block: usize) -> Bounds;

    /// Lists, in rising order, every block that has a batch within `range` of this block's box, and
    /// perhaps a few more.
    fn blocks_near<S: Simd>(&self, simd: S, block: usize, range: f32, found: &mut Vec<u32>);
}
