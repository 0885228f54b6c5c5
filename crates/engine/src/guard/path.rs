//! One drone's plan, tick by tick, rounded exactly as it would be flown.

use glam::{DVec3, Vec3};
use swarmtrack_kernel::Body;

use crate::airframe::HEADROOM;
use crate::profile::Profiles;

/// Plans may not close in on each other within this much of the guaranteed distance. It covers the
/// rounding of positions, here and in the output.
const MARGIN_M: f64 = 0.02;

/// Above the longest braking at the highest tick rate. A plan that is any longer counts as unsafe.
const MOST_TICKS: usize = 20_000;

/// What a drone does when its wish is denied.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fallback {
    /// Stop in a straight line.
    Brake { rate_mps2: f32 },
}

impl Fallback {
    #[inline(always)]
    pub fn braking(max_accel_mps2: f32) -> Self {
        Self::Brake { rate_mps2: max_accel_mps2 * HEADROOM }
    }

    pub fn of(profiles: &Profiles, profile: u32) -> Self {
        Self::braking(profiles.tunings()[profile as usize].max_accel_mps2)
    }

    pub fn accel(self, velocity: Vec3, dt: f32) -> Vec3 {
        let Self::Brake { rate_mps2 } = self;
        velocity * -(rate_mps2 / velocity.length()).min(1.0 / dt)
    }
}

/// A drone's way from now on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Path {
    pub position: DVec3,
    pub velocity: Vec3,
    pub fallback: Fallback,
    /// The first tick's acceleration, if the fallback only starts after it.
    wish: Option<Vec3>,
}

impl Path {
    /// Fall back now.
    pub fn new(position: DVec3, velocity: Vec3, fallback: Fallback) -> Self {
        Self { position, velocity, fallback, wish: None }
    }

    /// One tick at this acceleration, then fall back.
    pub fn wish(body: Body, fallback: Fallback, accel: Vec3) -> Self {
        Self { wish: Some(accel), ..Self::new(body.position, body.velocity, fallback) }
    }

    pub fn falling_back(self) -> Self {
        Self { wish: None, ..self }
    }

    /// Where it stops.
    pub fn rest(mut self, dt: f32) -> DVec3 {
        for _ in 0..MOST_TICKS {
            if self.is_at_rest() {
                break;
            }
            self.step(dt);
        }
        self.position
    }

    /// The least and the greatest corner of a box around its fallback.
    pub fn sweep(&self, dt: f32) -> (DVec3, DVec3) {
        let stop = self.position + self.velocity.as_dvec3().normalize_or_zero() * self.reach_m(dt);
        (self.position.min(stop), self.position.max(stop))
    }

    /// The most that it can still stray from where it is.
    pub fn reach_m(&self, dt: f32) -> f64 {
        let Fallback::Brake { rate_mps2 } = self.fallback;
        let braking_m = self.velocity.length_squared() / (2.0 * rate_mps2);
        if self.wish.is_some() {
            f64::INFINITY
        } else {
            f64::from(braking_m + Self::slack_m(braking_m, rate_mps2, dt))
        }
    }

    /// The last tick of braking is gentler than the rest, and thousands of ticks gather rounding.
    #[inline(always)]
    pub fn slack_m<T>(braking_m: T, rate_mps2: T, dt: f32) -> T
    where
        T: std::ops::Mul<f32, Output = T> + std::ops::Add<Output = T>,
    {
        braking_m * 0.002 + rate_mps2 * (dt * dt / 8.0)
    }

    fn is_at_rest(&self) -> bool {
        self.wish.is_none() && self.velocity == Vec3::ZERO
    }

    #[inline]
    fn step(&mut self, dt: f32) {
        let accel = self.wish.take().unwrap_or_else(|| self.fallback.accel(self.velocity, dt));
        let (velocity, step) = Body::step(self.velocity, accel, dt);
        self.position += step.as_dvec3();
        self.velocity = velocity;
    }
}

/// Whether two drones that are `distance_m` apart now stay so at every instant on these paths.
pub(crate) fn stay_apart(mut one: Path, mut other: Path, distance_m: f64, dt: f32) -> bool {
    let least_m = distance_m + MARGIN_M;
    for _ in 0..MOST_TICKS {
        let gap = other.position - one.position;
        let room_m = least_m + one.reach_m(dt) + other.reach_m(dt);
        if gap.length_squared() >= room_m * room_m || (one.is_at_rest() && other.is_at_rest()) {
            return true;
        }
        let before = other.velocity.as_dvec3() - one.velocity.as_dvec3();
        one.step(dt);
        other.step(dt);
        let after = other.velocity.as_dvec3() - one.velocity.as_dvec3();
        if !tick_is_clear(gap, before * f64::from(dt), after * f64::from(dt), least_m) {
            return false;
        }
    }
    false
}

/// Whether the curve `gap + before s + (after - before) s² / 2`, for s from 0 to 1, stays away from zero.
fn tick_is_clear(gap: DVec3, before: DVec3, after: DVec3, least_m: f64) -> bool {
    // Drones that draw apart are safe even inside the margin. Without this they could never leave it.
    if gap.dot(before) >= 0.0 && gap.dot(after) >= 0.0 {
        return true;
    }
    // The distance along any one axis is a lower bound. The chord's closest point gives a tight one.
    let chord = (before + after) / 2.0;
    let axis = gap + chord * (-gap.dot(chord) / chord.length_squared().max(1e-18)).clamp(0.0, 1.0);
    let (start, first, last) = (axis.dot(gap), axis.dot(before), axis.dot(after));
    let least = if first < 0.0 && last > 0.0 {
        start - first * first / (2.0 * (last - first))
    } else {
        start.min(start + (first + last) / 2.0)
    };
    least > 0.0 && least * least >= least_m * least_m * axis.length_squared()
}
