//! Both candidate trajectories of each drone in closed form, for the vectorized tests.

use fearless_simd::prelude::*;
use glam::Vec3;
use swarmtrack_spatial::{Batch, F32s, LANES, LaneBounds, Part, Vec3Part, Vec3s};

use crate::batch::BatchContext;
use crate::params::HEADROOM;
use crate::safety::braking_slack_m;

/// Each candidate is one tick at a constant acceleration, and then steady braking.
#[derive(Clone, Copy)]
pub(super) struct LaneCandidates<S: Simd> {
    pub velocity: Vec3s<S>,
    /// The velocity after a tick of its desired acceleration.
    pub desired: Vec3s<S>,
    /// How long it then takes to stop.
    pub desired_stop_s: F32s<S>,
    /// The share of its velocity that is left after a tick of braking.
    pub kept: F32s<S>,
    /// How long it then takes to stop.
    pub kept_stop_s: F32s<S>,
    /// The most that a flown path strays from these, with room for the rounding of offsets.
    pub slack_m: F32s<S>,
}

impl<S: Simd> LaneCandidates<S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn of(ctx: &BatchContext<S>, accel: Vec3s<S>, dt: f32) -> Self {
        let rate = ctx.tuning.max_accel_mps2 * HEADROOM;
        let per_rate = 1.0 / rate;
        let desired = ctx.velocity + accel * dt;
        let stop_s = ctx.velocity.length() * per_rate;
        let kept_stop_s = (stop_s - dt).max(0.0);
        let slack_m = braking_slack_m(longest_run_m(ctx, dt), rate, dt) + 0.015;
        Self {
            velocity: ctx.velocity,
            desired,
            desired_stop_s: desired.length() * per_rate,
            kept: kept_stop_s / stop_s.max(dt),
            kept_stop_s,
            slack_m,
        }
    }

    /// No candidate of a multirotor goes further than this from where the drone is, slack included.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn reach_m(&self, ctx: &BatchContext<S>, dt: f32) -> f32 {
        (longest_run_m(ctx, dt) * 1.001 + self.slack_m).reduce_max()
    }

    /// From the drone to where its desired trajectory stops.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn desired_run(&self, dt: f32) -> Vec3s<S> {
        self.velocity * (0.5 * dt) + self.desired * ((self.desired_stop_s + dt) * 0.5)
    }

    /// The box around both candidates. The curved first tick of the desired one lies between the two straight runs.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn sweep(&self, position: Vec3s<S>, dt: f32) -> LaneBounds<S> {
        let desired = self.desired_run(dt);
        let kept = self.velocity * ((self.kept * (self.kept_stop_s + dt) + dt) * 0.5);
        let zero = Vec3s::zero(position.x.simd);
        let slack = Vec3s { x: self.slack_m, y: self.slack_m, z: self.slack_m };
        LaneBounds {
            low: position + desired.min(kept).min(zero) - slack,
            high: position + desired.max(kept).max(zero) + slack,
        }
    }
}

/// The braking distance after a tick of speeding up.
#[cfg_attr(not(debug_assertions), inline(always))]
fn longest_run_m<S: Simd>(ctx: &BatchContext<S>, dt: f32) -> F32s<S> {
    let rate = ctx.tuning.max_accel_mps2 * HEADROOM;
    let longest_s = ctx.velocity.length() * (1.0 / rate) + 2.0 * dt;
    rate * longest_s * longest_s * 0.5
}

/// One batch's [`LaneCandidates`] in memory, less the velocities, which follow from the fleet. Each
/// reader passes in [`LaneCandidates::desired`].
#[derive(Clone, Debug, Default)]
#[repr(align(64))]
pub(super) struct Candidates {
    desired_stop_s: [f32; LANES],
    kept: [f32; LANES],
    kept_stop_s: [f32; LANES],
    slack_m: [f32; LANES],
}

impl Candidates {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn store<S: Simd>(&mut self, candidates: &LaneCandidates<S>) {
        self.desired_stop_s = *candidates.desired_stop_s;
        self.kept = *candidates.kept;
        self.kept_stop_s = *candidates.kept_stop_s;
        self.slack_m = *candidates.slack_m;
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn load<S: Simd>(&self, simd: S, batch: &Batch, desired: Vec3s<S>) -> LaneCandidates<S> {
        LaneCandidates {
            velocity: batch.velocity.load(simd),
            desired,
            desired_stop_s: self.desired_stop_s.simd_into(simd),
            kept: self.kept.simd_into(simd),
            kept_stop_s: self.kept_stop_s.simd_into(simd),
            slack_m: self.slack_m.simd_into(simd),
        }
    }

    /// Those of one part of the batch.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn part<S: Simd>(
        &self,
        part: Part<S>,
        batch: &Batch,
        desired: Vec3Part<S>,
    ) -> PartCandidates<S> {
        PartCandidates {
            velocity: part.of_triples(&batch.velocity),
            desired,
            desired_stop_s: part.of(&self.desired_stop_s),
            kept: part.of(&self.kept),
            kept_stop_s: part.of(&self.kept_stop_s),
            slack_m: part.of(&self.slack_m),
        }
    }

    /// One drone's candidates in every lane of a part.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn splat<S: Simd>(
        &self,
        part: Part<S>,
        batch: &Batch,
        lane: usize,
        desired: Vec3,
    ) -> PartCandidates<S> {
        PartCandidates {
            velocity: Vec3Part::splat(part.simd, batch.velocity.get(lane)),
            desired: Vec3Part::splat(part.simd, desired),
            desired_stop_s: part.splat(self.desired_stop_s[lane]),
            kept: part.splat(self.kept[lane]),
            kept_stop_s: part.splat(self.kept_stop_s[lane]),
            slack_m: part.splat(self.slack_m[lane]),
        }
    }
}

/// [`LaneCandidates`] for one register's worth of lanes.
#[derive(Clone, Copy)]
pub(super) struct PartCandidates<S: Simd> {
    pub velocity: Vec3Part<S>,
    pub desired: Vec3Part<S>,
    pub desired_stop_s: S::f32s,
    pub kept: S::f32s,
    pub kept_stop_s: S::f32s,
    pub slack_m: S::f32s,
}

impl<S: Simd> PartCandidates<S> {
    /// See [`LaneCandidates::desired_run`].
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn desired_run(&self, dt: f32) -> Vec3Part<S> {
        let half_tick_s = S::f32s::splat(self.kept.token(), 0.5 * dt);
        self.velocity * half_tick_s + self.desired * ((self.desired_stop_s + dt) * 0.5)
    }
}
