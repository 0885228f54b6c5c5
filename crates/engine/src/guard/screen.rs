//! One vectorized, conservative test that clears almost every pair of plans.
//!
//! Two drones are at least as far apart as they are along any one axis. Along an axis their closing
//! speed is linear in time between three instants: the end of the first tick and the two stops. So
//! trapezoids over its positive part bound the distance that they can close.

use fearless_simd::prelude::*;
use glam::Vec3;
use swarmtrack_spatial::Vec3Part;

use super::Terms;
use super::plans::PartPlans;

/// The wishes of one part of a batch, ready to be held against neighbor after neighbor.
pub(super) struct Screen<S: Simd> {
    position: Vec3Part<S>,
    plans: PartPlans<S>,

    least_m: S::f32s,
    dt: f32,
}

impl<S: Simd> Screen<S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(position: Vec3Part<S>, plans: PartPlans<S>, terms: &Terms) -> Self {
        let least_m = plans.slack_m + terms.min_separation_m as f32 * 1.0001;
        Self { position, plans, least_m, dt: terms.dt }
    }

    /// Lanes whose wish is surely clear of both plans of the drone at `offset`, by the line between
    /// them. That settles most pairs of flockmates.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn clears_head_on(&self, offset: Vec3, other: &PartPlans<S>) -> S::mask32s {
        let gap = Vec3Part::splat(self.position.x.token(), offset) - self.position;
        self.clears_along(gap, gap, other)
    }

    /// The same, by the closest approach were their paths straight, for drones that pass each other.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn clears_in_passing(&self, offset: Vec3, other: &PartPlans<S>) -> S::mask32s {
        let gap = Vec3Part::splat(self.position.x.token(), offset) - self.position;

        let chord = other.wished_run - self.plans.wished_run;
        let axis =
            gap + chord * (-gap.dot(chord) / chord.length_squared().max(1e-6)).max(0.0).min(1.0);

        self.clears_along(axis, gap, other)
    }

    /// Any axis is sound.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn clears_along(
        &self,
        axis: Vec3Part<S>,
        gap: Vec3Part<S>,
        other: &PartPlans<S>,
    ) -> S::mask32s {
        let (own_next, other_now) = (axis.dot(self.plans.wished), axis.dot(other.velocity));
        let closing_now = (axis.dot(self.plans.velocity) - other_now).max(0.0);
        let to_wish = self.closed(own_next, axis.dot(other.wished), other.wished_stop_s);
        let to_fallback = self.closed(own_next, other_now * other.kept, other.kept_stop_s);
        let left = axis.dot(gap) - (closing_now * self.dt + to_wish.max(to_fallback)) * 0.5;

        let least_m = self.least_m + other.slack_m;
        (left * left.abs()).simd_gt(least_m * least_m * axis.length_squared())
    }

    /// Twice the trapezoids that rest on the speeds after the first tick.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn closed(&self, own_next: S::f32s, other_next: S::f32s, other_stop_s: S::f32s) -> S::f32s {
        let own_stop_s = self.plans.wished_stop_s;
        let together = (own_next - other_next).max(0.0) * (own_stop_s.min(other_stop_s) + self.dt);
        let last_to_stop = own_stop_s.simd_gt(other_stop_s).select(own_next, other_next);
        together + (last_to_stop * (own_stop_s - other_stop_s)).max(0.0)
    }
}
