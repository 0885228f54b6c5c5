//! Upright boxes, one at a time or sixteen at once.

use fearless_simd::prelude::*;
use glam::Vec3;

use crate::{F32s, Mask, Triples, Vec3s};

/// Beyond any drone, yet its square is finite.
const FAR: f32 = 1e18;

/// A box with its sides along the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The least corner.
    pub low: Vec3,
    /// The greatest corner.
    pub high: Vec3,
}

impl Bounds {
    /// Holds nothing and is far from everything.
    pub const EMPTY: Self = Self { low: Vec3::splat(FAR), high: Vec3::splat(-FAR) };

    /// Grown to hold `other`.
    #[inline(always)]
    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// Grown to hold `point`.
    #[inline(always)]
    pub fn with(self, point: Vec3) -> Self {
        self.union(Self { low: point, high: point })
    }

    /// From offsets around `anchor` to the whole frame, widened by what that sum may round away.
    #[inline(always)]
    pub fn anchored_at(self, anchor: Vec3) -> Self {
        let slop = anchor.abs() * (4.0 * f32::EPSILON) + 0.01;
        Self { low: self.low + anchor - slop, high: self.high + anchor + slop }
    }

    /// From the whole frame to offsets around `anchor`.
    #[inline(always)]
    pub fn seen_from(self, anchor: Vec3) -> Self {
        Self { low: self.low - anchor, high: self.high - anchor }
    }

    /// Its sides. They are negative if it is empty.
    #[inline(always)]
    pub fn size(self) -> Vec3 {
        self.high - self.low
    }
}

/// A box for each lane, in memory.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Boxes {
    low: Triples,
    high: Triples,
}

impl Boxes {
    /// Sixteen empty boxes.
    pub const EMPTY: Self = Self { low: Triples::splat(FAR), high: Triples::splat(-FAR) };

    /// One lane.
    #[inline(always)]
    pub fn get(&self, lane: usize) -> Bounds {
        Bounds { low: self.low.get(lane), high: self.high.get(lane) }
    }

    /// Changes one lane.
    #[inline(always)]
    pub fn set(&mut self, lane: usize, bounds: Bounds) {
        self.low.set(lane, bounds.low);
        self.high.set(lane, bounds.high);
    }

    /// Into registers.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> LaneBounds<S> {
        LaneBounds { low: self.low.load(simd), high: self.high.load(simd) }
    }
}

/// A box for each lane, in registers.
#[derive(Clone, Copy)]
pub struct LaneBounds<S: Simd> {
    /// The least corners.
    pub low: Vec3s<S>,
    /// The greatest corners.
    pub high: Vec3s<S>,
}

impl<S: Simd> LaneBounds<S> {
    /// Boxes of no size.
    #[inline(always)]
    pub fn points(points: Vec3s<S>) -> Self {
        Self { low: points, high: points }
    }

    /// Each box, moved by its lane's vector.
    #[inline(always)]
    pub fn moved_by(self, vectors: Vec3s<S>) -> Self {
        Self { low: vectors + self.low, high: vectors + self.high }
    }

    /// Every vector that leads from a point of `other` to a point of a lane's box.
    #[inline(always)]
    pub fn minus(self, other: Bounds) -> Self {
        Self { low: self.low - other.high, high: self.high - other.low }
    }

    /// The squared distance from zero to each box.
    #[inline(always)]
    pub fn gap_squared(self) -> F32s<S> {
        self.low.max(-self.high).max(Vec3s::zero(self.low.x.simd)).length_squared()
    }

    /// Which boxes are at most `range` from `other`.
    #[inline(always)]
    pub fn within(self, range: f32, other: Bounds) -> Mask<S> {
        self.minus(other).gap_squared().simd_le(range * range)
    }

    /// Which boxes may be within `range` of the segment between two points: the slab test (Kay and
    /// Kajiya 1986), on boxes grown by `range`.
    #[inline(always)]
    pub fn along(self, range: f32, from: Vec3, to: Vec3) -> Mask<S> {
        let per_m = (to - from).map(|side| 1.0 / if side.abs() < 1e-6 { 1e-6 } else { side });
        let (low, high) = (self.low - (from + range), self.high - (from - range));
        // The shares of the way at which the segment crosses each side.
        let one = Vec3s { x: low.x * per_m.x, y: low.y * per_m.y, z: low.z * per_m.z };
        let other = Vec3s { x: high.x * per_m.x, y: high.y * per_m.y, z: high.z * per_m.z };
        let (enters, leaves) = (one.min(other), one.max(other));
        enters.x.max(enters.y).max(enters.z).simd_le(leaves.x.min(leaves.y).min(leaves.z))
            & self.within(range, Bounds::EMPTY.with(from).with(to))
    }

    /// The box around all of them.
    #[inline(always)]
    pub fn union(self) -> Bounds {
        let Self { low, high } = self;
        Bounds {
            low: Vec3::new(low.x.reduce_min(), low.y.reduce_min(), low.z.reduce_min()),
            high: Vec3::new(high.x.reduce_max(), high.y.reduce_max(), high.z.reduce_max()),
        }
    }

    /// The box around those that the mask picks.
    #[inline(always)]
    pub fn union_of(self, lanes: Mask<S>) -> Bounds {
        let far = Vec3s::splat(self.low.x.simd, Vec3::splat(FAR));
        Self {
            low: Vec3s::select(lanes, self.low, far),
            high: Vec3s::select(lanes, self.high, -far),
        }
        .union()
    }
}
