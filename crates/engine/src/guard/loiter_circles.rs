//! The broad phase for pairs that have a fixed wing in them.
//!
//! Seen from above, a wing on either candidate is at `center + arm`. If two arms turn at one rate, the
//! drones are never closer than `| |Δcenter| - |Δarm| |`. If not, they are never closer than their
//! circles are. A multirotor has no arm. It has padding that holds its braking path instead.

use fearless_simd::prelude::*;
use glam::Vec3;
use swarmtrack_spatial::{LANES, LaneBounds, Part, Triples, Vec3Part, Vec3s, prefetch, splat};

use super::candidates::LaneCandidates;
use crate::batch::BatchContext;
use crate::params::Params;
use crate::safety::circle_slack_m;

/// One batch's candidates as circles, relative to each drone and as of the end of this tick.
#[derive(Clone, Debug, Default)]
pub(super) struct LoiterCircles {
    /// Of the desired trajectory, and then of the fallback.
    centers: [LevelVectors; 2],
    arms: [LevelVectors; 2],
    padding_m: [f32; LANES],
    /// Equal for wings that turn at one rate.
    rate: [f32; LANES],
    /// The box around both candidates.
    low: Triples,
    high: Triples,
    pub wings: u16,
}

/// A level vector for each lane, in memory.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
struct LevelVectors {
    x: [f32; LANES],
    y: [f32; LANES],
}

impl LevelVectors {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn store<S: Simd>(&mut self, vectors: Vec3s<S>) {
        (self.x, self.y) = (*vectors.x, *vectors.y);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn part<S: Simd>(&self, part: Part<S>) -> Vec3Part<S> {
        Vec3Part::level(part.of(&self.x), part.of(&self.y))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn get(&self, lane: usize) -> Vec3 {
        Vec3::new(self.x[lane], self.y[lane], 0.0)
    }
}

impl LoiterCircles {
    /// Returns the box around both candidates, relative to each drone.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn store<S: Simd>(
        &mut self,
        ctx: &BatchContext<S>,
        candidates: &LaneCandidates<S>,
        params: &Params,
    ) -> LaneBounds<S> {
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
        let (low, high) =
            (Vec3s::select(wings, low, braking.low), Vec3s::select(wings, high, braking.high));
        self.low.store(low);
        self.high.store(high);
        self.wings = wings.to_bitmask() as u16;
        LaneBounds { low, high }
    }

    /// Starts to load what [`Self::sweep`] reads.
    #[inline(always)]
    pub fn prefetch_sweep(&self) {
        prefetch(&self.low);
        prefetch(&self.high);
    }

    /// The box around both candidates.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn sweep<S: Simd>(&self, position: Vec3s<S>) -> LaneBounds<S> {
        let simd = position.x.simd;
        LaneBounds { low: self.low.load(simd), high: self.high.load(simd) }.moved_by(position)
    }

    /// The desired trajectories of one part of the batch, whose drones are at `offsets`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn part<S: Simd>(&self, part: Part<S>, offsets: &Triples) -> PartCircles<S> {
        let position = part.of_triples(offsets);
        PartCircles {
            center: position + self.centers[0].part(part),
            arm: self.arms[0].part(part),
            rate: part.of(&self.rate),
            padding_m: part.of(&self.padding_m),
            low_m: position.z + part.of(&self.low.z),
            high_m: position.z + part.of(&self.high.z),
        }
    }
}

/// The desired circles of one register's worth of lanes, from their batch's anchor.
pub(super) struct PartCircles<S: Simd> {
    center: Vec3Part<S>,
    arm: Vec3Part<S>,
    rate: S::f32s,
    padding_m: S::f32s,
    low_m: S::f32s,
    high_m: S::f32s,
}

impl<S: Simd> PartCircles<S> {
    /// The lanes that are surely clear of both candidates of one lane of `other`, which is at `offset`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn clears(
        &self,
        offset: Vec3,
        other: &LoiterCircles,
        lane: usize,
        least_m: f32,
    ) -> S::mask32s {
        let above_m = self.low_m - (offset.z + other.high.z[lane]);
        let up_m = above_m.max(-self.high_m + (offset.z + other.low.z[lane])).max(0.0);
        let across_m2 = up_m.mul_add(-up_m, least_m * least_m * 1.001);
        // At least (across + padding)². The root that it spares would be most of this test's time.
        let padding_m = self.padding_m + other.padding_m[lane];
        let needed_m2 =
            padding_m.mul_add(least_m, across_m2) * padding_m.mul_add(1.0 / least_m, 1.0);
        let is_in_step = self.rate.simd_eq(other.rate[lane]);
        let are_all_in_step = is_in_step.all_true();
        let mut is_clear = needed_m2.simd_ge(0.0);
        for candidate in 0..2 {
            let arm = other.arms[candidate].get(lane);
            let centers_m2 = level_m2(self.center - (offset + other.centers[candidate].get(lane)));
            // This is |centers - arms| > needed, squared twice so that it takes no root.
            let arms_m2 = level_m2(self.arm - arm);
            let excess_m2 = centers_m2 + arms_m2 - needed_m2;
            let in_step = (excess_m2 * excess_m2.abs()).simd_gt(centers_m2 * arms_m2 * 4.00004);
            if are_all_in_step {
                is_clear &= in_step;
                continue;
            }
            let (centers_m, radius_m) = (centers_m2.sqrt(), self.arm.level_length());
            let apart_m = (centers_m - radius_m - arm.length())
                .max((radius_m - arm.length()).abs() - centers_m);
            let is_apart = (apart_m * apart_m.abs()).simd_gt(needed_m2);
            is_clear &= is_in_step & in_step | !is_in_step & is_apart;
        }
        across_m2.simd_lt(0.0) | is_clear
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn level_m2<S: Simd>(vector: Vec3Part<S>) -> S::f32s {
    vector.x.mul_add(vector.x, vector.y * vector.y)
}
