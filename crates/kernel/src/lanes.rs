//! Sixteen numbers or 3D vectors at once.

use std::ops::{Add, AddAssign, Mul, Neg, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16, u32x16};
use glam::Vec3;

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
#[derive(Clone, Copy, Debug, Default, PartialEq)]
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
        *self = Self { x: *value.x, y: *value.y, z: *value.z };
    }
}

/// A 3D vector for each lane, in registers.
#[derive(Clone, Copy)]
pub struct Vec3s<S: Simd> {
    /// East.
    pub x: F32s<S>,
    /// North.
    pub y: F32s<S>,
    /// Up.
    pub z: F32s<S>,
}

impl<S: Simd> Vec3s<S> {
    /// The same vector in every lane.
    #[inline(always)]
    pub fn splat(simd: S, value: Vec3) -> Self {
        Self { x: splat(simd, value.x), y: splat(simd, value.y), z: splat(simd, value.z) }
    }

    /// Zero in every lane.
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self::splat(simd, Vec3::ZERO)
    }

    /// A horizontal vector.
    #[inline(always)]
    pub fn level(x: F32s<S>, y: F32s<S>) -> Self {
        Self { x, y, z: splat(x.simd, 0.0) }
    }

    /// `yes` where the mask is true, else `no`.
    #[inline(always)]
    pub fn select(mask: Mask<S>, yes: Self, no: Self) -> Self {
        Self {
            x: mask.select(yes.x, no.x),
            y: mask.select(yes.y, no.y),
            z: mask.select(yes.z, no.z),
        }
    }

    /// This where the mask is true, else zero.
    #[inline(always)]
    pub fn only(self, mask: Mask<S>) -> Self {
        Self::select(mask, self, Self::zero(self.x.simd))
    }

    /// Adds `other` where the mask is true.
    #[inline(always)]
    pub fn add_where(&mut self, mask: Mask<S>, other: Self) {
        *self = Self::select(mask, *self + other, *self);
    }

    /// The dot product.
    #[inline(always)]
    pub fn dot(self, other: Self) -> F32s<S> {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    /// The squared length.
    #[inline(always)]
    pub fn length_squared(self) -> F32s<S> {
        self.dot(self)
    }

    /// The length.
    #[inline(always)]
    pub fn length(self) -> F32s<S> {
        self.length_squared().sqrt()
    }

    /// The length on the ground plane.
    #[inline(always)]
    pub fn level_length(self) -> F32s<S> {
        (self.x * self.x + self.y * self.y).sqrt()
    }

    /// Its level part, turned a quarter to the right.
    #[inline(always)]
    pub fn rightward(self) -> Self {
        Self::level(self.y, -self.x)
    }

    /// Shortened to `most` where it is longer.
    #[inline(always)]
    pub fn capped(self, most: F32s<S>) -> Self {
        let length = self.length();
        Self::select(length.simd_gt(most), self * (most / length), self)
    }

    /// The lesser of each component.
    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Self { x: self.x.min(other.x), y: self.y.min(other.y), z: self.z.min(other.z) }
    }

    /// The greater of each component.
    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self { x: self.x.max(other.x), y: self.y.max(other.y), z: self.z.max(other.z) }
    }

    /// One lane.
    #[inline(always)]
    pub fn get(&self, lane: usize) -> Vec3 {
        Vec3::new(self.x[lane], self.y[lane], self.z[lane])
    }
}

macro_rules! by_component {
    ($trait:ident, $method:ident, $other:ident: $type:ty => $x:expr, $y:expr, $z:expr) => {
        impl<S: Simd> $trait<$type> for Vec3s<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, $other: $type) -> Self {
                Self { x: self.x.$method($x), y: self.y.$method($y), z: self.z.$method($z) }
            }
        }
    };
}

by_component!(Add, add, other: Vec3s<S> => other.x, other.y, other.z);
by_component!(Sub, sub, other: Vec3s<S> => other.x, other.y, other.z);
by_component!(Add, add, other: Vec3 => other.x, other.y, other.z);
by_component!(Sub, sub, other: Vec3 => other.x, other.y, other.z);
by_component!(Mul, mul, factor: F32s<S> => factor, factor, factor);
by_component!(Mul, mul, factor: f32 => factor, factor, factor);

impl<S: Simd> AddAssign for Vec3s<S> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<S: Simd> Neg for Vec3s<S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self { x: -self.x, y: -self.y, z: -self.z }
    }
}
