//! Tests each pair of one batch's drones once, where a loop over neighbors would meet it from both ends.

use fearless_simd::prelude::*;

use crate::{LANES, Part};

/// The most parts that a batch has, with four lanes in a register.
const MOST_PARTS: usize = LANES / 4;

/// The pairs within a batch that a test has picked.
#[derive(Clone, Copy, Debug, Default)]
pub struct OwnPairs {
    /// For each part, the drones that are paired with one of its lanes.
    partners: [u64; MOST_PARTS],
}

impl OwnPairs {
    /// Tests the lanes of one part against each later drone of a batch of `len`. `picks` gets that
    /// drone's lane, and must give the same answer from either end of a pair, apart from rounding.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, part: Part<S>, len: usize, picks: impl Fn(usize) -> S::mask32s) {
        let mut partners = 0;
        for lane in part.first + 1..len.min(LANES) {
            let earlier = picks(lane).to_bitmask() << part.first & ((1 << lane) - 1);
            partners |= u64::from(earlier != 0) << lane;
            self.partners[lane / Part::<S>::LEN] |= earlier;
        }
        self.partners[part.lanes().start / Part::<S>::LEN] |= partners;
    }

    /// The drones that are paired with a lane of this part, as bits.
    #[inline(always)]
    pub fn partners_of<S: Simd>(&self, part: Part<S>) -> u64 {
        self.partners[part.lanes().start / Part::<S>::LEN]
    }

    /// The drones that are in any pair, as bits.
    #[inline(always)]
    pub fn lanes(&self) -> u64 {
        self.partners.iter().fold(0, |all, partners| all | partners)
    }
}
