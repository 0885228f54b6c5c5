//! One vectorized, conservative test that clears almost every pair of trajectories.
//!
//! Two drones are at least as far apart as they are along any one axis. Along an axis their closing
//! speed is linear in time between three instants: the end of the first tick and the two stops. So
//! trapezoids over its positive part bound the distance that they can close.

use fearless_simd::prelude::*;
use glam::Vec3;
use swarmtrack_spatial::Vec3Part;

use super::candidates::PartCandidates;
use crate::params::Params;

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
        self.clears_along(gap, gap, other)
    }

    /// The same, by the closest approach were their paths straight, for drones that pass each other.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn clears_in_passing(&self, offset: Vec3, other: &PartCandidates<S>) -> S::mask32s {
        let gap = Vec3Part::splat(self.position.x.token(), offset) - self.position;

        let chord = other.desired_run - self.candidates.desired_run;
        let axis =
            gap + chord * (-gap.dot(chord) / chord.length_squared().max(1e-6)).max(0.0).min(1.0);

        self.clears_along(axis, gap, other)
    }

    /// The test is safe along any axis. A well-chosen one only clears more pairs.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn clears_along(
        &self,
        axis: Vec3Part<S>,
        gap: Vec3Part<S>,
        other: &PartCandidates<S>,
    ) -> S::mask32s {
        let (own_next, other_now) = (axis.dot(self.candidates.desired), axis.dot(other.velocity));
        let closing_now = (axis.dot(self.candidates.velocity) - other_now).max(0.0);
        let to_desired = self.closed(own_next, axis.dot(other.desired), other.desired_stop_s);
        let to_fallback = self.closed(own_next, other_now * other.kept, other.kept_stop_s);
        let left = axis.dot(gap) - (closing_now * self.dt + to_desired.max(to_fallback)) * 0.5;

        let least_m = self.least_m + other.slack_m;
        (left * left.abs()).simd_gt(least_m * least_m * axis.length_squared())
    }

    /// Twice the distance that the two can close, given their speeds along the axis after one tick.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn closed(&self, own_next: S::f32s, other_next: S::f32s, other_stop_s: S::f32s) -> S::f32s {
        let own_stop_s = self.candidates.desired_stop_s;
        let together = (own_next - other_next).max(0.0) * (own_stop_s.min(other_stop_s) + self.dt);
        let last_to_stop = own_stop_s.simd_gt(other_stop_s).select(own_next, other_next);
        together + (last_to_stop * (own_stop_s - other_stop_s)).max(0.0)
    }
}
