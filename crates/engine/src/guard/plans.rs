//! Both plans of each drone in closed form, for the vectorized tests.

use fearless_simd::prelude::*;
use swarmtrack_spatial::{Batch, F32s, LANES, LaneBounds, Part, Triples, Vec3Part, Vec3s};

use super::Path;
use crate::airframe::HEADROOM;
use crate::decide::Crew;

/// Each plan is one tick at a constant acceleration, and then smooth braking.
#[derive(Clone, Copy)]
pub(super) struct LanePlans<S: Simd> {
    pub velocity: Vec3s<S>,
    /// After a tick of its wish.
    pub wished: Vec3s<S>,
    /// How long it then takes to stop.
    pub wished_stop_s: F32s<S>,
    /// The share of its velocity that is left after a tick of braking.
    pub kept: F32s<S>,
    /// How long it then takes to stop.
    pub kept_stop_s: F32s<S>,
    /// The most that a flown path strays from these, with room for the rounding of offsets.
    pub slack_m: F32s<S>,
}

impl<S: Simd> LanePlans<S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn of(crew: &Crew<S>, accel: Vec3s<S>, dt: f32) -> Self {
        let rate = crew.tuning.max_accel_mps2 * HEADROOM;
        let per_rate = 1.0 / rate;
        let wished = crew.velocity + accel * dt;
        let stop_s = crew.velocity.length() * per_rate;
        let kept_stop_s = (stop_s - dt).max(0.0);
        let longest_s = stop_s + 2.0 * dt;
        Self {
            velocity: crew.velocity,
            wished,
            wished_stop_s: wished.length() * per_rate,
            kept: kept_stop_s / stop_s.max(dt),
            kept_stop_s,
            slack_m: Path::slack_m(rate * longest_s * longest_s * 0.5, rate, dt) + 0.015,
        }
    }

    /// From the drone to where it stops after its wish.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn wished_run(&self, dt: f32) -> Vec3s<S> {
        self.velocity * (0.5 * dt) + self.wished * ((self.wished_stop_s + dt) * 0.5)
    }

    /// The box around both plans. A wish's curved first tick lies between the two straight runs.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn sweep(&self, position: Vec3s<S>, dt: f32) -> LaneBounds<S> {
        let wished = self.wished_run(dt);
        let kept = self.velocity * ((self.kept * (self.kept_stop_s + dt) + dt) * 0.5);
        let zero = Vec3s::zero(position.x.simd);
        let slack = Vec3s { x: self.slack_m, y: self.slack_m, z: self.slack_m };
        LaneBounds {
            low: position + wished.min(kept).min(zero) - slack,
            high: position + wished.max(kept).max(zero) + slack,
        }
    }
}

/// One batch's [`LanePlans`] in memory, less what the batch itself holds.
#[derive(Clone, Debug, Default)]
pub(super) struct Plans {
    wished: Triples,
    wished_run: Triples,
    wished_stop_s: [f32; LANES],
    kept: [f32; LANES],
    kept_stop_s: [f32; LANES],
    slack_m: [f32; LANES],
    /// The lanes that are kept apart: those in use, less those that ignore other drones.
    pub guarded: u16,
}

impl Plans {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn store<S: Simd>(&mut self, plans: &LanePlans<S>, guarded: u16, dt: f32) {
        self.guarded = guarded;
        self.wished_run.store(plans.wished_run(dt));
        self.wished.store(plans.wished);
        self.wished_stop_s = *plans.wished_stop_s;
        self.kept = *plans.kept;
        self.kept_stop_s = *plans.kept_stop_s;
        self.slack_m = *plans.slack_m;
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn load<S: Simd>(&self, simd: S, batch: &Batch) -> LanePlans<S> {
        LanePlans {
            velocity: batch.velocity.load(simd),
            wished: self.wished.load(simd),
            wished_stop_s: self.wished_stop_s.simd_into(simd),
            kept: self.kept.simd_into(simd),
            kept_stop_s: self.kept_stop_s.simd_into(simd),
            slack_m: self.slack_m.simd_into(simd),
        }
    }

    /// Those of one part of the batch.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn part<S: Simd>(&self, part: Part<S>, batch: &Batch) -> PartPlans<S> {
        PartPlans {
            velocity: part.of_triples(&batch.velocity),
            wished: part.of_triples(&self.wished),
            wished_run: part.of_triples(&self.wished_run),
            wished_stop_s: part.of(&self.wished_stop_s),
            kept: part.of(&self.kept),
            kept_stop_s: part.of(&self.kept_stop_s),
            slack_m: part.of(&self.slack_m),
        }
    }

    /// One drone's plans in every lane of a part.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn splat<S: Simd>(&self, part: Part<S>, batch: &Batch, lane: usize) -> PartPlans<S> {
        PartPlans {
            velocity: Vec3Part::splat(part.simd, batch.velocity.get(lane)),
            wished: Vec3Part::splat(part.simd, self.wished.get(lane)),
            wished_run: Vec3Part::splat(part.simd, self.wished_run.get(lane)),
            wished_stop_s: part.splat(self.wished_stop_s[lane]),
            kept: part.splat(self.kept[lane]),
            kept_stop_s: part.splat(self.kept_stop_s[lane]),
            slack_m: part.splat(self.slack_m[lane]),
        }
    }
}

/// [`LanePlans`] for one register's worth of lanes.
#[derive(Clone, Copy)]
pub(super) struct PartPlans<S: Simd> {
    pub velocity: Vec3Part<S>,
    pub wished: Vec3Part<S>,
    pub wished_run: Vec3Part<S>,
    pub wished_stop_s: S::f32s,
    pub kept: S::f32s,
    pub kept_stop_s: S::f32s,
    pub slack_m: S::f32s,
}
