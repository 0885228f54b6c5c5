//! A 3D vector for each lane, in registers.

use std::ops::{Add, AddAssign, Mul, Neg, Sub};

use fearless_simd::prelude::*;
use glam::Vec3;

use crate::{F32s, Mask};

macro_rules! by_component {
    ($name:ident, $trait:ident, $method:ident, $other:ident: $type:ty => $x:expr, $y:expr, $z:expr) => {
        impl<S: Simd> $trait<$type> for $name<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, $other: $type) -> Self {
                Self { x: self.x.$method($x), y: self.y.$method($y), z: self.z.$method($z) }
            }
        }
    };
}

macro_rules! vectors {
    ($(#[$doc:meta])* $name:ident, $floats:ty, $mask:ty) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $name<S: Simd> {
            /// East.
            pub x: $floats,
            /// North.
            pub y: $floats,
            /// Up.
            pub z: $floats,
        }

        impl<S: Simd> $name<S> {
            /// The same vector in every lane.
            #[inline(always)]
            pub fn splat(simd: S, value: Vec3) -> Self {
                Self {
                    x: <$floats>::splat(simd, value.x),
                    y: <$floats>::splat(simd, value.y),
                    z: <$floats>::splat(simd, value.z),
                }
            }

            /// Zero in every lane.
            #[inline(always)]
            pub fn zero(simd: S) -> Self {
                Self::splat(simd, Vec3::ZERO)
            }

            /// A horizontal vector.
            #[inline(always)]
            pub fn level(x: $floats, y: $floats) -> Self {
                Self { x, y, z: <$floats>::splat(x.token(), 0.0) }
            }

            /// `yes` where the mask is true, else `no`.
            #[inline(always)]
            pub fn select(mask: $mask, yes: Self, no: Self) -> Self {
                Self {
                    x: mask.select(yes.x, no.x),
                    y: mask.select(yes.y, no.y),
                    z: mask.select(yes.z, no.z),
                }
            }

            /// This where the mask is true, else zero.
            #[inline(always)]
            pub fn only(self, mask: $mask) -> Self {
                Self::select(mask, self, Self::zero(self.x.token()))
            }

            /// Adds `other` where the mask is true.
            #[inline(always)]
            pub fn add_where(&mut self, mask: $mask, other: Self) {
                *self = Self::select(mask, *self + other, *self);
            }

            /// Adds `other` where `bit` is 1, and not where it is 0. That product is exact, so it is
            /// the same whether or not the processor fuses it with the sum.
            #[inline(always)]
            pub fn add_times_bit(&mut self, other: Self, bit: $floats) {
                self.x = other.x.mul_add(bit, self.x);
                self.y = other.y.mul_add(bit, self.y);
                self.z = other.z.mul_add(bit, self.z);
            }

            /// The dot product.
            #[inline(always)]
            pub fn dot(self, other: Self) -> $floats {
                self.x * other.x + self.y * other.y + self.z * other.z
            }

            /// The dot product, sooner, but rounded as the processor likes. It may only decide what is
            /// looked at, never a result.
            #[inline(always)]
            pub fn rough_dot(self, other: Self) -> $floats {
                self.x.mul_add(other.x, self.y.mul_add(other.y, self.z * other.z))
            }

            /// The squared length.
            #[inline(always)]
            pub fn length_squared(self) -> $floats {
                self.dot(self)
            }

            /// The length.
            #[inline(always)]
            pub fn length(self) -> $floats {
                self.length_squared().sqrt()
            }

            /// The length on the ground plane.
            #[inline(always)]
            pub fn level_length(self) -> $floats {
                (self.x * self.x + self.y * self.y).sqrt()
            }

            /// Its level part, turned a quarter to the right.
            #[inline(always)]
            pub fn rightward(self) -> Self {
                Self::level(self.y, -self.x)
            }

            /// Shortened to `most` where it is longer.
            #[inline(always)]
            pub fn capped(self, most: $floats) -> Self {
                let length_m2 = self.length_squared();
                let is_longer = length_m2.simd_gt(most * most);
                // Mostly none is, and whatever comes next need not wait for a root and a division.
                if !is_longer.any_true() {
                    return self;
                }
                Self::select(is_longer, self * (most / length_m2.sqrt()), self)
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

        by_component!($name, Add, add, other: $name<S> => other.x, other.y, other.z);
        by_component!($name, Sub, sub, other: $name<S> => other.x, other.y, other.z);
        by_component!($name, Add, add, other: Vec3 => other.x, other.y, other.z);
        by_component!($name, Sub, sub, other: Vec3 => other.x, other.y, other.z);
        by_component!($name, Mul, mul, factor: $floats => factor, factor, factor);

        impl<S: Simd> AddAssign for $name<S> {
            #[inline(always)]
            fn add_assign(&mut self, other: Self) {
                *self = *self + other;
            }
        }

        impl<S: Simd> Neg for $name<S> {
            type Output = Self;

            #[inline(always)]
            fn neg(self) -> Self {
                Self { x: -self.x, y: -self.y, z: -self.z }
            }
        }
    };
}

vectors! {
    /// A 3D vector for each lane of a batch.
    Vec3s, F32s<S>, Mask<S>
}

vectors! {
    /// A 3D vector for each lane of a [`crate::Part`].
    Vec3Part, S::f32s, S::mask32s
}

by_component!(Vec3s, Mul, mul, factor: f32 => factor, factor, factor);
