//! One vectorized, conservative test that clears almost every pair of trajectories.
//!
//! Two drones are at least as far apart as they are along any one axis. Along an axis their closing
//! speed is linear in time between three instants: the end of the first tick and the two stops. So
//! trapezoids over its positive part bound the distance that they can close.

use fearless_simd::prelude::*;
use glam::Vec3;
use swarmtrack_spatial::{Batch, OwnPairs, Part, Triples, Vec3Part};

use super::candidates::{Candidates, PartCandidates};
use crate::params::Params;

/// The multirotors of a batch that may conflict with another of the same batch, as bits. In a flock
/// that flies in order, there are none. `width_m` is the size of the box around their candidates,
/// and `reach_m` the length of the longest.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn doubtful_within<S: Simd>(
    simd: S,
    (batch, candidates, desired): (&Batch, &Candidates, &Triples),
    (width_m, reach_m): (f32, f32),
    params: &Params,
) -> u64 {
    // In a batch of lone drones, most pairs are too far apart for their paths to meet.
    let apart_m = params.min_separation_m as f32 + 2.0 * reach_m;
    let is_scattered = width_m > 4.0 * apart_m;
    let mut pairs = OwnPairs::default();
    for part in Part::covering(simd, batch.len()) {
        let position = part.of_triples(&batch.offset);
        let own = BroadPhase::new(
            position,
            candidates.part(part, batch, part.of_triples(desired)),
            params,
        );
        pairs.add(
            part,
            batch.len(),
            #[inline(always)]
            |lane| {
                let offset = batch.offset.get(lane);
                if is_scattered {
                    let gap_m2 = (Vec3Part::splat(simd, offset) - position).length_squared();
                    let is_near = gap_m2.simd_le(apart_m * apart_m);
                    if is_near.to_bitmask() << part.first & ((1 << lane) - 1) == 0 {
                        return is_near;
                    }
                }
                !own.clears_both_ways(
                    offset,
                    &candidates.splat(part, batch, lane, desired.get(lane)),
                )
            },
        );
    }
    pairs.lanes()
}

/// The candidates of one part of a batch, ready to be tested against neighbor after neighbor.
pub(super) struct BroadPhase<S: Simd> {
    position: Vec3Part<S>,
    candidates: PartCandidates<S>,
    least_m: S::f32s,
    dt: f32,
}

impl<S: Simd> BroadPhase<S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(position: Vec3Part<S>, candidates: PartCandidates<S>, params: &Params) -> Self {
        let least_m = candidates.slack_m + params.min_separation_m as f32 * 1.0001;
        Self { position, candidates, least_m, dt: params.dt }
    }

    /// Lanes whose desired trajectory is surely clear of both candidates of the drone at `offset`,
    /// judged along the line between them. That settles most pairs of flockmates.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn clears_head_on(&self, offset: Vec3, other: &PartCandidates<S>) -> S::mask32s {
        let gap = Vec3Part::splat(self.position.x.token(), offset) - self.position;
        self.clears_along::<false>(gap, gap, other)
    }

    /// The same, if that drone's desired trajectory is also clear of both of the lane's candidates.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn clears_both_ways(&self, offset: Vec3, other: &PartCandidates<S>) -> S::mask32s {
        let gap = Vec3Part::splat(self.position.x.token(), offset) - self.position;
        self.clears_along::<true>(gap, gap, other)
    }

    /// The same, by the closest approach were their paths straight, for drones that pass each other.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn clears_in_passing(&self, offset: Vec3, other: &PartCandidates<S>) -> S::mask32s {
        let gap = Vec3Part::splat(self.position.x.token(), offset) - self.position;

        let chord = other.desired_run(self.dt) - self.candidates.desired_run(self.dt);
        let axis =
            gap + chord * (-gap.dot(chord) / chord.length_squared().max(1e-6)).max(0.0).min(1.0);

        self.clears_along::<false>(axis, gap, other)
    }

    /// The test is safe along any axis. A well-chosen one only clears more pairs.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn clears_along<const BOTH_WAYS: bool>(
        &self,
        axis: Vec3Part<S>,
        gap: Vec3Part<S>,
        other: &PartCandidates<S>,
    ) -> S::mask32s {
        let own = &self.candidates;
        let (own_now, other_now) = (axis.rough_dot(own.velocity), axis.rough_dot(other.velocity));
        let mut chasing = Run { next: axis.rough_dot(own.desired), stop_s: own.desired_stop_s };
        if BOTH_WAYS {
            chasing = chasing.or_faster(Run { next: own_now * own.kept, stop_s: own.kept_stop_s });
        }
        let fleeing = Run { next: axis.rough_dot(other.desired), stop_s: other.desired_stop_s }
            .or_slower(Run { next: other_now * other.kept, stop_s: other.kept_stop_s });
        let closed = (own_now - other_now).max(0.0).mul_add(self.dt, self.closed(chasing, fleeing));
        let left = closed.mul_add(-0.5, axis.rough_dot(gap));

        let least_m = self.least_m + other.slack_m;
        (left * left.abs()).simd_gt(least_m * least_m * axis.rough_dot(axis))
    }

    /// Twice the distance that one can close on the other, apart from their speeds at the start.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn closed(&self, own: Run<S>, other: Run<S>) -> S::f32s {
        let last_to_stop = own.stop_s.simd_gt(other.stop_s).select(own.next, other.next);
        let alone = (last_to_stop * (own.stop_s - other.stop_s)).max(0.0);
        (own.next - other.next).max(0.0).mul_add(own.stop_s.min(other.stop_s) + self.dt, alone)
    }
}

/// A candidate along an axis: its speed after one tick, and how long it then takes to stop.
#[derive(Clone, Copy)]
struct Run<S: Simd> {
    next: S::f32s,
    stop_s: S::f32s,
}

impl<S: Simd> Run<S> {
    /// One whose speed is never below that of either, so that one test covers both.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn or_faster(self, other: Self) -> Self {
        let next = self.next.max(other.next);
        Self { next, stop_s: self.longer_where(next.simd_gt(0.0), other) }
    }

    /// One whose speed is never above that of either.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn or_slower(self, other: Self) -> Self {
        let next = self.next.min(other.next);
        Self { next, stop_s: self.longer_where(next.simd_lt(0.0), other) }
    }

    /// The longer time to stop in these lanes, and the shorter in the others.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn longer_where(self, lanes: S::mask32s, other: Self) -> S::f32s {
        lanes.select(self.stop_s.max(other.stop_s), self.stop_s.min(other.stop_s))
    }
}
