//! What each drone of a batch sees, summed over its neighbors. Rules are made of these sums.

use fearless_simd::prelude::*;

use crate::{Batch, F32s, Nearby, U32s, Vec3s, splat};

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
    /// The squared distance to the nearest listed drone, seen or not. It is zero for a drone that
    /// shares its very spot, which gives no direction and so is in no sum.
    pub nearest_m2: F32s<S>,
}

/// The sums for one batch, over a list from [`crate::Index::gather`].
#[inline(always)]
pub fn neighbor_sums<S: Simd>(
    simd: S,
    batches: &[Batch],
    own: &Batch,
    sight: &Sight<S>,
    nearby: &Nearby,
) -> Sums<S> {
    let position = own.offset.load(simd);
    let view = sight.view * sight.facing.length_squared();
    let (zero, one) = (splat(simd, 0.0), splat(simd, 1.0));
    let mut sums = Sums {
        mates: zero,
        mate_offsets: Vec3s::zero(simd),
        mate_velocities: Vec3s::zero(simd),
        crowding: Vec3s::zero(simd),
        nearest_m2: splat(simd, f32::MAX),
    };
    let mut on_this_spot = zero;

    for neighbor in nearby.iter() {
        let (other, lane) = (&batches[neighbor.slot.batch()], neighbor.slot.lane());
        let offset = Vec3s::splat(simd, neighbor.offset) - position;
        let distance_m2 = offset.length_squared();
        let apart = distance_m2.simd_gt(zero);
        on_this_spot = apart.select(on_this_spot, on_this_spot + one);
        sums.nearest_m2 = apart.select(sums.nearest_m2.min(distance_m2), sums.nearest_m2);

        let ahead = offset.dot(sight.facing);
        let seen = apart
            & distance_m2.simd_lt(sight.radius_m2)
            & (ahead * ahead.abs()).simd_ge(view * distance_m2);
        let mate = seen & sight.kind.simd_eq(other.kind[lane]);
        sums.mates = mate.select(sums.mates + one, sums.mates);
        sums.mate_offsets.add_where(mate, offset);
        sums.mate_velocities.add_where(mate, Vec3s::splat(simd, other.velocity.get(lane)));

        let weight = one / distance_m2.max(TOUCHING_M2) - sight.fade_per_m2;
        sums.crowding.add_where(seen & distance_m2.simd_lt(sight.spacing_m2), offset * weight);
    }
    // Every drone finds itself on its spot.
    sums.nearest_m2 = on_this_spot.simd_gt(one).select(zero, sums.nearest_m2);
    sums
}
