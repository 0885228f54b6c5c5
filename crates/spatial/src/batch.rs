//! Up to sixteen nearby drones, as columns.

use std::mem::offset_of;
use std::ops::Range;

use fearless_simd::prelude::*;
use glam::{DVec3, Vec3};

use crate::prefetch::{AHEAD, prefetch};
use crate::{Bounds, LANES, LaneBounds, Mask, Triples, Vec3s, first_lanes};

/// Slower than this is standing still. It keeps a decaying speed out of the slow subnormal range.
const STILL_MPS: f32 = 1e-6;

/// The anchor follows the batch once it is this far behind, so that offsets stay precise.
const ANCHOR_LAG_M: f32 = 256.0;

/// Where a drone is kept, until the next regrouping.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Slot(pub u32);

impl Slot {
    /// A lane of a batch.
    #[inline(always)]
    pub fn new(batch: usize, lane: usize) -> Self {
        Self((batch * LANES + lane) as u32)
    }

    /// The batch's number.
    #[inline(always)]
    pub fn batch(self) -> usize {
        self.0 as usize / LANES
    }

    /// The lane in that batch.
    #[inline(always)]
    pub fn lane(self) -> usize {
        self.0 as usize % LANES
    }
}

/// What its neighbors can know of one drone.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Body {
    /// Meters.
    pub position: DVec3,
    /// Meters per second.
    pub velocity: Vec3,
    /// A drone counts as flockmates those of the kind that it looks for.
    pub kind: u32,
}

impl Body {
    /// One tick at a constant acceleration: the new velocity, and the distance covered.
    ///
    /// It rounds exactly as [`Batch::advance`] does, so a path foreseen with it is the path flown.
    #[inline(always)]
    pub fn step(velocity: Vec3, accel: Vec3, dt: f32) -> (Vec3, Vec3) {
        let next =
            (velocity + accel * dt).map(|part| if part.abs() < STILL_MPS { 0.0 } else { part });
        (next, (velocity + next) * (0.5 * dt))
    }
}

/// Up to sixteen drones. A position is `anchor + offset + residual`.
///
/// A lone f32 would drift by meters a minute at 100 km. Pair sums need only the small offsets, and
/// the residual keeps what rounding takes from each step.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[repr(C)]
pub struct Batch {
    /// From the anchor.
    pub offset: Triples,
    /// Zero in unused lanes.
    pub velocity: Triples,
    /// See [`Body::kind`].
    pub kind: [u32; LANES],
    /// Whole meters, so that the difference of two anchors is exact.
    pub anchor: Vec3,
    len: u32,
    residual: Triples,
}

impl Batch {
    /// A batch of the first sixteen.
    #[inline]
    pub fn of(bodies: impl Iterator<Item = Body>) -> Self {
        let mut batch = Self::default();
        for (lane, body) in bodies.take(LANES).enumerate() {
            if lane == 0 {
                batch.anchor = body.position.as_ivec3().as_vec3();
            }
            batch.set(lane, body);
            batch.len += 1;
        }
        batch
    }

    /// Starts to load a batch that comes a little after the one at `at`, less what only moving it reads.
    #[inline(always)]
    pub fn prefetch_after(batches: &[Self], at: usize) {
        if let Some(later) = batches.get(at + AHEAD) {
            later.prefetch();
        }
    }

    /// Starts to load it, less what only moving it reads.
    #[inline(always)]
    pub fn prefetch(&self) {
        prefetch(std::ptr::from_ref(self).cast::<[u8; offset_of!(Batch, residual)]>());
    }

    /// How many lanes are in use. They are the first ones.
    #[inline(always)]
    pub fn len(&self) -> usize {
        (self.len as usize).min(LANES)
    }

    /// Whether every drone has been removed.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The lanes in use.
    #[inline(always)]
    pub fn live<S: Simd>(&self, simd: S) -> Mask<S> {
        first_lanes(simd, self.len())
    }

    /// One drone's position, in full.
    #[inline(always)]
    pub fn position(&self, lane: usize) -> DVec3 {
        self.anchor.as_dvec3()
            + self.offset.get(lane).as_dvec3()
            + self.residual.get(lane).as_dvec3()
    }

    /// One drone.
    #[inline(always)]
    pub fn body(&self, lane: usize) -> Body {
        Body {
            position: self.position(lane),
            velocity: self.velocity.get(lane),
            kind: self.kind[lane],
        }
    }

    #[inline(always)]
    fn set(&mut self, lane: usize, body: Body) {
        let offset = body.position - self.anchor.as_dvec3();
        self.offset.set(lane, offset.as_vec3());
        self.residual.set(lane, (offset - offset.as_vec3().as_dvec3()).as_vec3());
        self.velocity.set(lane, body.velocity);
        self.kind[lane] = body.kind;
    }

    /// Removes a drone. The last one takes its lane.
    pub(crate) fn swap_remove(&mut self, lane: usize) {
        self.len -= 1;
        let last = self.len();
        self.set(lane, self.body(last));
        self.set(last, Body { position: self.anchor.as_dvec3(), ..Body::default() });
    }

    /// The offsets as seen from another anchor.
    #[inline(always)]
    pub fn offsets_from<S: Simd>(&self, simd: S, anchor: Vec3) -> Vec3s<S> {
        self.offset.load(simd) + (self.anchor - anchor)
    }

    /// The box around its drones.
    #[inline(always)]
    pub fn bounds<S: Simd>(&self, simd: S) -> Bounds {
        LaneBounds::points(self.offset.load(simd))
            .union_of(self.live(simd))
            .anchored_at(self.anchor)
    }

    /// The sum of some lanes' offsets, and the box around those. Offsets are small, so single
    /// precision is enough.
    #[inline]
    pub fn sum_and_bounds(&self, lanes: Range<usize>) -> (Vec3, Bounds) {
        let (mut sum, mut bounds) = (Vec3::ZERO, Bounds::EMPTY);
        for offset in lanes.map(|lane| self.offset.get(lane % LANES)) {
            (sum, bounds) = (sum + offset, bounds.with(offset));
        }
        (sum, bounds)
    }

    /// Flies one tick at a constant acceleration.
    #[inline(always)]
    pub fn advance<S: Simd>(&mut self, simd: S, accel: Vec3s<S>, dt: f32) {
        let velocity = self.velocity.load(simd);
        let next = velocity + accel.only(self.live(simd)) * dt;
        let zero = Vec3s::zero(simd);
        let next = Vec3s {
            x: next.x.abs().simd_lt(STILL_MPS).select(zero.x, next.x),
            y: next.y.abs().simd_lt(STILL_MPS).select(zero.y, next.y),
            z: next.z.abs().simd_lt(STILL_MPS).select(zero.z, next.z),
        };
        self.velocity.store(next);

        // Kahan's compensated sum.
        let offset = self.offset.load(simd);
        let step = (velocity + next) * (0.5 * dt) + self.residual.load(simd);
        let moved = offset + step;
        self.residual.store(step - (moved - offset));
        self.offset.store(moved);

        if self.offset.get(0).abs().max_element() > ANCHOR_LAG_M {
            self.move_anchor();
        }
    }

    #[cold]
    fn move_anchor(&mut self) {
        *self = Self::of((0..self.len()).map(|lane| self.body(lane)));
    }
}
