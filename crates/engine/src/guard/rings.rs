//! The screen for pairs with a fixed wing in them.
//!
//! Seen from above, a drone on either plan is at `center + arm`, with the arm turning at the fleet's
//! one rate. So two drones are never closer than `| |Δcenter| - |Δarm| |`. A multirotor has no arm,
//! and a halo that holds its braking path instead.

use fearless_simd::prelude::*;
use glam::Vec3;
use swarmtrack_spatial::{F32s, LANES, LaneBounds, Mask, Triples, Vec3s, splat};

use super::plans::LanePlans;
use super::{Path, Terms};
use crate::decide::Crew;

/// One batch's plans as circles, from each drone's position and as of the end of this tick.
#[derive(Clone, Debug, Default)]
pub(super) struct Rings {
    /// The wish's and then the fallback's. Each is level.
    centers: [Triples; 2],
    arms: [Triples; 2],
    halo_m: [f32; LANES],
    /// The box around both plans.
    low: Triples,
    high: Triples,
    pub wings: u16,
}

impl Rings {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn store<S: Simd>(&mut self, crew: &Crew<S>, plans: &LanePlans<S>, terms: &Terms) {
        let Crew { simd, velocity, tuning, .. } = *crew;
        let (dt, wings) = (terms.dt, crew.wings());
        let (radius_s, step) = (terms.turn.radius_s as f32, terms.turn.step.as_vec2());
        let (inward, next_inward) =
            (velocity.rightward() * radius_s, plans.wished.rightward() * radius_s);
        let flown = (velocity + plans.wished) * (0.5 * dt);
        let wish_center = Vec3s::level(flown.x, flown.y) + next_inward;
        self.centers[0].store(wish_center.only(wings));
        self.centers[1].store(inward.only(wings));
        self.arms[0].store((-next_inward).only(wings));
        self.arms[1].store((inward.rightward() * step.y - inward * step.x).only(wings));

        // The wish's first tick ends on its circle but starts beside it.
        let radius_m = inward.level_length().max(next_inward.level_length());
        let swerve_mps = (plans.wished - velocity).level_length()
            + radius_m * (1.02 * dt / (radius_s * radius_s));
        let wing_halo_m = swerve_mps * (0.5 * dt) + Path::ring_slack_m(radius_m) + 0.02;
        let braking = plans.sweep(Vec3s::zero(simd), dt);
        self.halo_m = *wings
            .select(wing_halo_m, braking.low.level_length().max(0.0) + braking.high.level_length());

        let per_rate = 0.51 / tuning.max_accel_mps2;
        let kept_m = velocity.z * (velocity.z.abs() * per_rate + dt);
        let wished_m = flown.z + plans.wished.z * (plans.wished.z.abs() * per_rate + dt);
        let room =
            Vec3s { x: radius_m + wing_halo_m, y: radius_m + wing_halo_m, z: splat(simd, 0.02) };
        let low = Vec3s { z: kept_m.min(wished_m).min(0.0), ..inward.min(wish_center) } - room;
        let high = Vec3s { z: kept_m.max(wished_m).max(0.0), ..inward.max(wish_center) } + room;
        self.low.store(Vec3s::select(wings, low, braking.low));
        self.high.store(Vec3s::select(wings, high, braking.high));
        self.wings = wings.to_bitmask() as u16;
    }

    /// The box around both plans.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn sweep<S: Simd>(&self, position: Vec3s<S>) -> LaneBounds<S> {
        let simd = position.x.simd;
        LaneBounds { low: position + self.low.load(simd), high: position + self.high.load(simd) }
    }

    /// The lanes whose wish is surely clear of both plans of one lane of `other`, which is at `offset`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn clears<S: Simd>(
        &self,
        position: Vec3s<S>,
        offset: Vec3,
        other: &Self,
        lane: usize,
        least_m: f32,
    ) -> Mask<S> {
        let simd = position.x.simd;
        let (center, arm) =
            (position + self.centers[0].load(simd) - offset, self.arms[0].load(simd));
        let to_wish = (center - other.centers[0].get(lane)).level_length()
            - (arm - other.arms[0].get(lane)).level_length();
        let to_fallback = (center - other.centers[1].get(lane)).level_length()
            - (arm - other.arms[1].get(lane)).level_length();
        let halos_m = F32s::load_array_ref(simd, &self.halo_m) + other.halo_m[lane];
        let across_m = (to_wish.abs().min(to_fallback.abs()) - halos_m).max(0.0);

        let own = self.sweep(position - offset);
        let up_m = (own.low.z - other.high.z[lane]).max(other.low.z[lane] - own.high.z).max(0.0);
        (across_m * across_m + up_m * up_m).simd_gt(least_m * least_m * 1.001)
    }
}
