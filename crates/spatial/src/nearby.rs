//! Scratch memory: the drones that one batch has to look at.

use std::ops::Range;

use fearless_simd::prelude::*;
use glam::Vec3;

use crate::{Batch, LANES, Mask, Part, Slot, U32s, Vec3s, splat};

const PAGE: usize = 64;

const LANE_NUMBERS: [u32; LANES] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

/// One drone near a batch.
#[derive(Clone, Copy, Debug)]
pub struct Neighbor {
    /// From that batch's anchor.
    pub offset: Vec3,
    /// Where the rest of it is kept.
    pub slot: Slot,
}

/// A packed list, so that the pair loops run without a branch. Any of the batch's own drones come first.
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

    /// Empties the list.
    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Empties the list, and puts in the drones of the batch with this number.
    #[inline(always)]
    pub fn start_with<S: Simd>(&mut self, simd: S, at: usize, batch: &Batch) {
        self.clear();
        self.make_room();
        self.x[..LANES].copy_from_slice(&batch.offset.x);
        self.y[..LANES].copy_from_slice(&batch.offset.y);
        self.z[..LANES].copy_from_slice(&batch.offset.z);
        slots_of(simd, at).store_slice(&mut self.slots[..LANES]);
        self.len = batch.len();
    }

    /// Adds the chosen lanes of the batch with this number.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, at: usize, offsets: Vec3s<S>, chosen: Mask<S>) {
        self.make_room();
        let room = self.len..self.len + LANES;
        let (x, y, z) =
            (&mut self.x[room.clone()], &mut self.y[room.clone()], &mut self.z[room.clone()]);
        let (listed, slots, chosen) =
            (&mut self.slots[room], slots_of(simd, at), chosen.to_vector());
        let mut added: usize = 0;
        // A register at a time, since packing across registers takes branches.
        for part in Part::covering(simd, LANES) {
            let chosen = S::mask32s::from_vector(S::i32s::from_slice(
                simd,
                &chosen.as_slice()[part.lanes()],
            ));
            let (offsets, first) = (part.of_vectors(&offsets), added.min(part.first));
            let room = first..first + Part::<S>::LEN;
            offsets.x.compress(chosen).store_slice(&mut x[room.clone()]);
            offsets.y.compress(chosen).store_slice(&mut y[room.clone()]);
            offsets.z.compress(chosen).store_slice(&mut z[room.clone()]);
            part.of_whole(&slots).compress(chosen).store_slice(&mut listed[room]);
            added += chosen.to_bitmask().count_ones() as usize;
        }
        self.len += added;
    }

    /// For one more batch, and for reading a whole page from any listed drone on.
    #[inline(always)]
    fn make_room(&mut self) {
        if self.len + LANES + PAGE > self.slots.len() {
            self.grow();
        }
    }

    #[cold]
    fn grow(&mut self) {
        let room = 2 * self.slots.len() + 2 * PAGE;
        for column in [&mut self.x, &mut self.y, &mut self.z] {
            column.resize(room, 0.0);
        }
        self.slots.resize(room, 0);
    }

    /// The drones from this one on, a page at a time.
    #[inline(always)]
    pub fn pages_from(&self, first: usize) -> impl Iterator<Item = Page<'_>> {
        (first..self.len).step_by(PAGE).filter_map(move |first| {
            Some(Page {
                x: self.x[first..].first_chunk()?,
                y: self.y[first..].first_chunk()?,
                z: self.z[first..].first_chunk()?,
                slots: self.slots[first..].first_chunk()?,
                len: PAGE.min(self.len - first),
            })
        })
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

/// As many listed drones as one word has bits.
pub struct Page<'a> {
    x: &'a [f32; PAGE],
    y: &'a [f32; PAGE],
    z: &'a [f32; PAGE],
    slots: &'a [u32; PAGE],
    len: usize,
}

impl Page<'_> {
    /// The most that one has.
    pub const LEN: usize = PAGE;

    /// For each range, a bit for each drone within it of one of these lanes, and for a few more.
    ///
    /// The list was made from boxes, and in a crowd over half of it is in nobody's sight.
    #[inline(always)]
    pub(crate) fn within<S: Simd>(
        &self,
        simd: S,
        ranges_m2: [f32; 2],
        batch: &Batch,
        lanes: Range<usize>,
    ) -> [u64; 2] {
        /// |a - b|² is taken as |a|² - 2 a·b + |b|², which rounds by far less than this share of the squares.
        const SHRINK: f32 = 1.0 - 1e-5;
        let own = batch.offset.load(simd);
        let (own_m2, scaled) = (own.length_squared() * SHRINK, own * -2.0);
        let mut close = [0; 2];
        for chunk in 0..self.len.div_ceil(LANES).min(PAGE / LANES) {
            let others: Vec3s<S> = Vec3s {
                x: self.x.as_chunks::<LANES>().0[chunk].simd_into(simd),
                y: self.y.as_chunks::<LANES>().0[chunk].simd_into(simd),
                z: self.z.as_chunks::<LANES>().0[chunk].simd_into(simd),
            };
            let mut least_m2 = splat(simd, f32::MAX);
            for lane in lanes.clone().map(|lane| lane % LANES) {
                let Vec3 { x, y, z } = scaled.get(lane);
                least_m2 = least_m2.min(
                    others.x.mul_add(x, others.y.mul_add(y, others.z.mul_add(z, own_m2[lane]))),
                );
            }
            least_m2 += others.length_squared() * SHRINK;
            for (close, range_m2) in close.iter_mut().zip(ranges_m2) {
                *close |= least_m2.simd_le(range_m2 / SHRINK).to_bitmask() << (chunk * LANES);
            }
        }
        close.map(|close| close & u64::MAX >> (PAGE - self.len))
    }

    /// How many it has.
    #[inline(always)]
    #[allow(clippy::len_without_is_empty, reason = "no page is empty")]
    pub fn len(&self) -> usize {
        self.len.min(PAGE)
    }

    /// Those whose bits are set, in order.
    #[inline(always)]
    pub fn chosen(&self, mut bits: u64) -> impl Iterator<Item = Neighbor> {
        std::iter::from_fn(move || {
            let neighbor = (bits != 0).then(|| self.get(bits.trailing_zeros() as usize));
            bits &= bits.wrapping_sub(1);
            neighbor
        })
    }

    /// One of them.
    #[inline(always)]
    pub fn get(&self, at: usize) -> Neighbor {
        let at = at % PAGE;
        Neighbor {
            offset: Vec3::new(self.x[at], self.y[at], self.z[at]),
            slot: Slot(self.slots[at]),
        }
    }
}
