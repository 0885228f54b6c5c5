//! Sixteen numbers at once, and the parts of them that fill one register.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16, u32x16};
use glam::Vec3;

use crate::{Vec3Part, Vec3s};

/// Drones in a full batch, and batches in a full block.
pub const LANES: usize = 16;

/// A number for each lane.
pub type F32s<S> = f32x16<S>;
/// A whole number for each lane.
pub type U32s<S> = u32x16<S>;
/// A truth for each lane.
pub type Mask<S> = mask32x16<S>;

/// The same number in every lane.
#[inline(always)]
pub fn splat<S: Simd>(simd: S, value: f32) -> F32s<S> {
    F32s::splat(simd, value)
}

/// True in the first `count` lanes.
#[inline(always)]
pub fn first_lanes<S: Simd>(simd: S, count: usize) -> Mask<S> {
    Mask::from_bitmask(simd, (1u64 << count) - 1)
}

/// The positions of the set bits, rising.
#[inline(always)]
pub fn bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros() as usize % LANES);
        mask &= mask.wrapping_sub(1);
        bit
    })
}

/// A 3D vector for each lane, in memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[repr(C, align(64))]
pub struct Triples {
    /// East.
    pub x: [f32; LANES],
    /// North.
    pub y: [f32; LANES],
    /// Up.
    pub z: [f32; LANES],
}

impl Triples {
    /// The same vector in every lane.
    pub const fn splat(value: f32) -> Self {
        Self { x: [value; LANES], y: [value; LANES], z: [value; LANES] }
    }

    /// Out of registers.
    #[inline(always)]
    pub fn of<S: Simd>(value: Vec3s<S>) -> Self {
        Self { x: *value.x, y: *value.y, z: *value.z }
    }

    /// One lane.
    #[inline(always)]
    pub fn get(&self, lane: usize) -> Vec3 {
        Vec3::new(self.x[lane], self.y[lane], self.z[lane])
    }

    /// Changes one lane.
    #[inline(always)]
    pub fn set(&mut self, lane: usize, value: Vec3) {
        (self.x[lane], self.y[lane], self.z[lane]) = value.into();
    }

    /// Into registers.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Vec3s<S> {
        Vec3s { x: self.x.simd_into(simd), y: self.y.simd_into(simd), z: self.z.simd_into(simd) }
    }

    /// Out of registers.
    #[inline(always)]
    pub fn store<S: Simd>(&mut self, value: Vec3s<S>) {
        *self = Self::of(value);
    }
}

/// As many of a batch's lanes as fill one register: sixteen, eight or four.
///
/// A loop over neighbors holds a dozen sums. At sixteen lanes each they would not fit the registers
/// of AVX2 or NEON, so such a loop runs once for each part.
#[derive(Clone, Copy)]
pub struct Part<S: Simd> {
    /// The vector instructions.
    pub simd: S,
    /// Its first lane.
    pub first: usize,
}

impl<S: Simd> Part<S> {
    /// Its lanes.
    pub const LEN: usize = <S::f32s as SimdBase<S>>::LEN;

    /// The parts that hold the first `count` lanes.
    #[inline(always)]
    pub fn covering(simd: S, count: usize) -> impl Iterator<Item = Self> {
        (0..count.min(LANES).div_ceil(Self::LEN))
            .map(move |part| Self { simd, first: part * Self::LEN })
    }

    /// Its lanes' numbers.
    #[inline(always)]
    pub fn lanes(self) -> std::ops::Range<usize> {
        // The remainder changes nothing, and spares each use its bounds check.
        let first = self.first / Self::LEN % (LANES / Self::LEN) * Self::LEN;
        first..first + Self::LEN
    }

    /// Its share of a number for each lane.
    #[inline(always)]
    pub fn of(self, all: &[f32; LANES]) -> S::f32s {
        S::f32s::from_slice(self.simd, &all[self.lanes()])
    }

    /// Its share of a whole number for each lane.
    #[inline(always)]
    pub fn of_whole(self, all: &[u32; LANES]) -> S::u32s {
        S::u32s::from_slice(self.simd, &all[self.lanes()])
    }

    /// Its share of a vector for each lane.
    #[inline(always)]
    pub fn of_triples(self, all: &Triples) -> Vec3Part<S> {
        Vec3Part { x: self.of(&all.x), y: self.of(&all.y), z: self.of(&all.z) }
    }

    /// The same, from registers.
    #[inline(always)]
    pub fn of_vectors(self, all: &Vec3s<S>) -> Vec3Part<S> {
        Vec3Part { x: self.of(&all.x), y: self.of(&all.y), z: self.of(&all.z) }
    }

    /// The same number in each of its lanes.
    #[inline(always)]
    pub fn splat(self, value: f32) -> S::f32s {
        S::f32s::splat(self.simd, value)
    }

    /// Changes its share of a number for each lane.
    #[inline(always)]
    pub fn put(self, value: S::f32s, all: &mut [f32; LANES]) {
        value.store_slice(&mut all[self.lanes()]);
    }

    /// Changes its share of a vector for each lane.
    #[inline(always)]
    pub fn put_vectors(self, value: Vec3Part<S>, all: &mut Vec3s<S>) {
        self.put(value.x, &mut all.x);
        self.put(value.y, &mut all.y);
        self.put(value.z, &mut all.z);
    }
}
