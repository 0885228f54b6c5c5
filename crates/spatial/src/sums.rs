//! What each drone of a batch sees, summed over its neighbors. Rules are made of these sums.

use fearless_simd::prelude::*;
use glam::Vec3;

use crate::{Batch, F32s, LANES, Nearby, Neighbor, Part, U32s, Vec3Part, Vec3s, splat};

/// Closer than this, a neighbor pushes no harder, so that the sums stay finite.
const TOUCHING_M2: f32 = 1e-6;

/// How each lane looks at the world.
#[derive(Clone, Copy)]
pub struct Sight<S: Simd> {
    /// The axis of the view cone, of any length above zero.
    pub facing: Vec3s<S>,
    /// `cos * |cos|` of half the view angle, which orders like the cosine without a square root.
    pub view: F32s<S>,
    /// The square of how far it sees.
    pub radius_m2: F32s<S>,
    /// The square of the distance inside which it feels crowded.
    pub spacing_m2: F32s<S>,
    /// Taken off each neighbor's `1 / distance²`. With `1 / spacing²`, crowding starts from zero.
    pub fade_per_m2: F32s<S>,
    /// The kind of drone that it counts as a flockmate.
    pub kind: U32s<S>,
}

/// Sums over the neighbors that each lane sees: those inside its radius and its view cone.
#[derive(Clone, Copy)]
pub struct Sums<S: Simd> {
    /// How many flockmates it sees.
    pub mates: F32s<S>,
    /// The sum of the vectors to them.
    pub mate_offsets: Vec3s<S>,
    /// The sum of their velocities.
    pub mate_velocities: Vec3s<S>,
    /// The sum of `offset * (1 / distance² - fade)` over drones of any kind inside its spacing.
    pub crowding: Vec3s<S>,
    /// The squared distance to the nearest drone in range, seen or not. It is zero for a drone that
    /// shares its very spot, which gives no direction and so is in no sum.
    pub nearest_m2: F32s<S>,
}

/// The sums for one batch, over a list that [`crate::Index::gather`] made for `range_m`.
#[inline(always)]
pub fn neighbor_sums<S: Simd>(
    simd: S,
    batches: &[Batch],
    own: &Batch,
    sight: &Sight<S>,
    (nearby, range_m): (&Nearby, f32),
) -> Sums<S> {
    let mut sums = Sums {
        mates: splat(simd, 0.0),
        mate_offsets: Vec3s::zero(simd),
        mate_velocities: Vec3s::zero(simd),
        crowding: Vec3s::zero(simd),
        nearest_m2: splat(simd, f32::MAX),
    };
    for part in Part::covering(simd, own.len()) {
        let mut sum = Accumulator::new(part, own, sight);
        for lane in 0..own.len() {
            let sighting = sum.look_at(own.offset.get(lane));
            sum.add_mate(sighting, own, lane);
            sum.add_crowding(sighting);
            let itself = S::f32s::from_slice(simd, &ITSELF[LANES - lane..][part.lanes()]);
            sum.nearest_m2 = sum.nearest_m2.min(sighting.distance_m2.max(itself));
        }
        // Whoever is passed over would have added zero, so the size of a part changes no sum.
        let lanes = part.first..own.len().min(part.lanes().end);
        for page in nearby.pages_from(own.len()) {
            let ranges_m2 = [range_m * range_m, sum.spacing_m2.reduce_max()];
            let [in_range, crowding] = page.within(simd, ranges_m2, own, lanes.clone());
            for Neighbor { offset, slot } in page.chosen(in_range) {
                let sighting = sum.look_at(offset);
                sum.add_mate(sighting, &batches[slot.batch()], slot.lane());
                sum.nearest_m2 = sum.nearest_m2.min(sighting.distance_m2);
            }
            for neighbor in page.chosen(crowding) {
                sum.add_crowding(sum.look_at(neighbor.offset));
            }
        }
        part.put(sum.mates, &mut sums.mates);
        part.put_vectors(sum.mate_offsets, &mut sums.mate_offsets);
        part.put_vectors(sum.mate_velocities, &mut sums.mate_velocities);
        part.put_vectors(sum.crowding, &mut sums.crowding);
        part.put(sum.nearest_m2, &mut sums.nearest_m2);
    }
    sums.nearest_m2 =
        sums.nearest_m2.simd_le(range_m * range_m).select(sums.nearest_m2, splat(simd, f32::MAX));
    sums
}

/// A window into this has the greatest distance in one lane, and zero in the others.
const ITSELF: [f32; 2 * LANES] = {
    let mut row = [0.0; 2 * LANES];
    row[LANES] = f32::MAX;
    row
};

/// The [`Sight`] and the [`Sums`] of one part of a batch.
struct Accumulator<S: Simd> {
    simd: S,
    position: Vec3Part<S>,
    facing: Vec3Part<S>,
    view: S::f32s,
    radius_m2: S::f32s,
    spacing_m2: S::f32s,
    fade_per_m2: S::f32s,
    kind: S::u32s,
    mates: S::f32s,
    mate_offsets: Vec3Part<S>,
    mate_velocities: Vec3Part<S>,
    crowding: Vec3Part<S>,
    nearest_m2: S::f32s,
}

impl<S: Simd> Accumulator<S> {
    #[inline(always)]
    fn new(part: Part<S>, own: &Batch, sight: &Sight<S>) -> Self {
        let (facing, nothing) = (part.of_vectors(&sight.facing), Vec3Part::zero(part.simd));
        Self {
            simd: part.simd,
            position: part.of_triples(&own.offset),
            facing,
            view: part.of(&sight.view) * facing.length_squared(),
            radius_m2: part.of(&sight.radius_m2),
            spacing_m2: part.of(&sight.spacing_m2),
            fade_per_m2: part.of(&sight.fade_per_m2),
            kind: part.of_whole(&sight.kind),
            mates: part.splat(0.0),
            mate_offsets: nothing,
            mate_velocities: nothing,
            crowding: nothing,
            nearest_m2: part.splat(f32::MAX),
        }
    }

    #[inline(always)]
    fn look_at(&self, place: Vec3) -> Sighting<S> {
        let offset = Vec3Part::splat(self.simd, place) - self.position;
        let (distance_m2, ahead) = (offset.length_squared(), offset.dot(self.facing));
        let is_seen = distance_m2.simd_gt(0.0)
            & distance_m2.simd_lt(self.radius_m2)
            & (ahead * ahead.abs()).simd_ge(self.view * distance_m2);
        Sighting { offset, distance_m2, is_seen }
    }

    /// The drone is this lane of `other`.
    #[inline(always)]
    fn add_mate(&mut self, sighting: Sighting<S>, other: &Batch, lane: usize) {
        let (zero, one) = (S::f32s::splat(self.simd, 0.0), S::f32s::splat(self.simd, 1.0));
        let mate = (sighting.is_seen & self.kind.simd_eq(other.kind[lane])).select(one, zero);
        self.mates += mate;
        self.mate_offsets.add_times_bit(sighting.offset, mate);
        self.mate_velocities
            .add_times_bit(Vec3Part::splat(self.simd, other.velocity.get(lane)), mate);
    }

    #[inline(always)]
    fn add_crowding(&mut self, Sighting { offset, distance_m2, is_seen }: Sighting<S>) {
        let (zero, one) = (S::f32s::splat(self.simd, 0.0), S::f32s::splat(self.simd, 1.0));
        let weight = one / distance_m2.max(TOUCHING_M2) - self.fade_per_m2;
        self.crowding +=
            offset * (is_seen & distance_m2.simd_lt(self.spacing_m2)).select(weight, zero);
    }
}

/// One neighbor, from each lane of a part.
#[derive(Clone, Copy)]
struct Sighting<S: Simd> {
    offset: Vec3Part<S>,
    distance_m2: S::f32s,
    is_seen: S::mask32s,
}
