//! The broad phase for pairs that have a fixed wing in them.
//!
//! Seen from above, a wing on either candidate is at `center + arm`. If two arms turn at one rate, the
//! drones are never closer than `| |Δcenter| - |Δarm| |`. If not, they are never closer than their
//! circles are. A multirotor has no arm. It has padding that holds its braking path instead.

use fearless_simd::prelude::*;
use glam::Vec3;
use swarmtrack_spatial::{F32s, LANES, LaneBounds, Mask, Triples, Vec3s, splat};

use super::candidates::LaneCandidates;
use crate::batch::BatchContext;
use crate::params::Params;
use crate::safety::circle_slack_m;

/// One batch's candidates as circles, relative to each drone and as of the end of this tick.
#[derive(Clone, Debug, Default)]
pub(super) struct LoiterCircles {
    /// Of the desired trajectory, and then of the fallback. Each is level.
    centers: [Triples; 2],
    arms: [Triples; 2],
    padding_m: [f32; LANES],
    /// Equal for wings that turn at one rate.
    rate: [f32; LANES],
    /// The box around both candidates.
    low: Triples,
    high: Triples,
    pub wings: u16,
}

impl LoiterCircles {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn store<S: Simd>(
        &mut self,
        ctx: &BatchContext<S>,
        candidates: &LaneCandidates<S>,
        params: &Params,
    ) {
        let BatchContext { simd, velocity, tuning, .. } = *ctx;
        let (dt, wings) = (params.dt, ctx.wings());
        let radius_s = tuning.loiter_radius_s;
        self.rate = *tuning.loiter_rate;
        let (inward, next_inward) =
            (velocity.rightward() * radius_s, candidates.desired.rightward() * radius_s);
        let flown = (velocity + candidates.desired) * (0.5 * dt);
        let desired_center = Vec3s::level(flown.x, flown.y) + next_inward;
        self.centers[0].store(desired_center.only(wings));
        self.centers[1].store(inward.only(wings));
        self.arms[0].store((-next_inward).only(wings));
        self.arms[1].store(
            (inward.rightward() * tuning.loiter_sin - inward * tuning.loiter_cos).only(wings),
        );

        // The desired trajectory's first tick ends on its circle but starts beside it.
        let radius_m = inward.level_length().max(next_inward.level_length());
        let swerve_mps = (candidates.desired - velocity).level_length()
            + radius_m * (1.02 * dt / (radius_s * radius_s));
        let wing_padding_m = swerve_mps * (0.5 * dt) + circle_slack_m(radius_m) + 0.02;
        let braking = candidates.sweep(Vec3s::zero(simd), dt);
        self.padding_m = *wings.select(
            wing_padding_m,
            braking.low.level_length().max(0.0) + braking.high.level_length(),
        );

        let per_rate = 0.51 / tuning.max_accel_mps2;
        let kept_m = velocity.z * (velocity.z.abs() * per_rate + dt);
        let desired_m =
            flown.z + candidates.desired.z * (candidates.desired.z.abs() * per_rate + dt);
        let room = Vec3s {
            x: radius_m + wing_padding_m,
            y: radius_m + wing_padding_m,
            z: splat(simd, 0.02),
        };
        let low = Vec3s { z: kept_m.min(desired_m).min(0.0), ..inward.min(desired_center) } - room;
        let high = Vec3s { z: kept_m.max(desired_m).max(0.0), ..inward.max(desired_center) } + room;
        self.low.store(Vec3s::select(wings, low, braking.low));
        self.high.store(Vec3s::select(wings, high, braking.high));
        self.wings = wings.to_bitmask() as u16;
    }

    /// The box around both candidates.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn sweep<S: Simd>(&self, position: Vec3s<S>) -> LaneBounds<S> {
        let simd = position.x.simd;
        LaneBounds { low: position + self.low.load(simd), high: position + self.high.load(simd) }
    }

    /// The lanes whose desired trajectory is surely clear of both candidates of one lane of `other`, which is at `offset`.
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
        let is_in_step = F32s::load_array_ref(simd, &self.rate).simd_eq(other.rate[lane]);
        let mut circles_m = splat(simd, f32::MAX);
        for (centers, arms) in other.centers.iter().zip(&other.arms) {
            let centers_m = (center - centers.get(lane)).level_length();
            let mut apart_m = (centers_m - (arm - arms.get(lane)).level_length()).abs();
            if is_in_step.any_false() {
                let (radius_m, other_m) = (arm.level_length(), arms.get(lane).length());
                let out_of_step_m =
                    (centers_m - radius_m - other_m).max((radius_m - other_m).abs() - centers_m);
                apart_m = is_in_step.select(apart_m, out_of_step_m);
            }
            circles_m = circles_m.min(apart_m);
        }
        let paddings_m = F32s::load_array_ref(simd, &self.padding_m) + other.padding_m[lane];
        let across_m = (circles_m - paddings_m).max(0.0);

        let own = self.sweep(position - offset);
        let up_m = (own.low.z - other.high.z[lane]).max(other.low.z[lane] - own.high.z).max(0.0);
        (across_m * across_m + up_m * up_m).simd_gt(least_m * least_m * 1.001)
    }
}
