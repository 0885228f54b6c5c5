//! Scratch memory: the drones that one batch has to look at.

use fearless_simd::prelude::*;
use glam::Vec3;

use crate::{Batch, LANES, Mask, Slot, U32s, Vec3s};

const LANE_NUMBERS: [u32; LANES] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

/// One drone near a batch.
#[derive(Clone, Copy, Debug)]
pub struct Neighbor {
    /// From that batch's anchor.
    pub offset: Vec3,
    /// Where the rest of it is kept.
    pub slot: Slot,
}

/// A packed list, so that the pair loops run without a branch. The batch's own drones come first.
#[derive(Clone, Debug, Default)]
pub struct Nearby {
    x: Vec<f32>,
    y: Vec<f32>,
    z: Vec<f32>,
    slots: Vec<u32>,
    len: usize,
}

impl Nearby {
    /// The set bits of a mask over one block's batches, less the bit of `batch` itself.
    #[inline(always)]
    pub fn others<S: Simd>(mask: Mask<S>, block: u32, batch: usize) -> u64 {
        mask.to_bitmask() & !(u64::from(block as usize == batch / LANES) << (batch % LANES))
    }

    /// Empties the list, and puts in the drones of the batch with this number.
    #[inline(always)]
    pub fn start_with<S: Simd>(&mut self, simd: S, at: usize, batch: &Batch) {
        self.len = 0;
        self.append(batch.offset.load(simd), slots_of(simd, at), batch.len());
    }

    /// Adds the chosen lanes of the batch with this number.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, at: usize, offsets: Vec3s<S>, chosen: Mask<S>) {
        let Vec3s { x, y, z } = offsets;
        let packed = Vec3s { x: x.compress(chosen), y: y.compress(chosen), z: z.compress(chosen) };
        self.append(
            packed,
            slots_of(simd, at).compress(chosen),
            chosen.to_bitmask().count_ones() as usize,
        );
    }

    #[inline(always)]
    fn append<S: Simd>(&mut self, offsets: Vec3s<S>, slots: U32s<S>, count: usize) {
        let room = self.len..self.len + LANES;
        if room.end > self.slots.len() {
            self.grow();
        }
        offsets.x.store_slice(&mut self.x[room.clone()]);
        offsets.y.store_slice(&mut self.y[room.clone()]);
        offsets.z.store_slice(&mut self.z[room.clone()]);
        slots.store_slice(&mut self.slots[room]);
        self.len += count;
    }

    #[cold]
    fn grow(&mut self) {
        let room = 2 * self.slots.len() + 4 * LANES;
        for column in [&mut self.x, &mut self.y, &mut self.z] {
            column.resize(room, 0.0);
        }
        self.slots.resize(room, 0);
    }

    /// How many are listed.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether none are.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The drones, in an order that depends on the state alone.
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = Neighbor> + '_ {
        let len = self.len;
        let (x, y, z, slots) = (&self.x[..len], &self.y[..len], &self.z[..len], &self.slots[..len]);
        (0..len).map(move |at| Neighbor {
            offset: Vec3::new(x[at], y[at], z[at]),
            slot: Slot(slots[at]),
        })
    }
}

#[inline(always)]
fn slots_of<S: Simd>(simd: S, batch: usize) -> U32s<S> {
    U32s::load_array(simd, LANE_NUMBERS) + Slot::new(batch, 0).0
}
