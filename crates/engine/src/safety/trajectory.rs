//! Predicts one drone's motion tick by tick, rounded exactly as it would be flown.

use std::ops::{Add, Mul};

use glam::{DVec2, DVec3, Vec3};
use swarmtrack_spatial::Body;

use super::fallback::Fallback;

/// More than the longest braking at the highest tick rate. A longer trajectory counts as unsafe.
pub(super) const MOST_TICKS: usize = 20_000;

/// A drone's motion from now on: perhaps one tick of its desired acceleration, and then its fallback.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Trajectory {
    pub position: DVec3,
    pub velocity: Vec3,
    pub fallback: Fallback,
    /// The first tick's acceleration, if the fallback only starts after it.
    desired: Option<Vec3>,
}

impl Trajectory {
    /// Fall back now.
    pub fn new(position: DVec3, velocity: Vec3, fallback: Fallback) -> Self {
        Self { position, velocity, fallback, desired: None }
    }

    /// One tick at this acceleration, then fall back.
    pub fn desired(body: Body, fallback: Fallback, accel: Vec3) -> Self {
        Self { desired: Some(accel), ..Self::new(body.position, body.velocity, fallback) }
    }

    pub fn falling_back(self) -> Self {
        Self { desired: None, ..self }
    }

    /// Where it is at the end of this tick.
    pub fn after_a_tick(mut self, dt: f32) -> DVec3 {
        self.step(dt);
        self.position
    }

    /// The rest of it, from where the drone has stopped or leveled off.
    pub fn settled(mut self, dt: f32) -> Self {
        for _ in 0..MOST_TICKS {
            if self.is_settled() {
                break;
            }
            self.step(dt);
        }
        self
    }

    /// The center of the circle of its fallback, and the arm from there to the drone. A multirotor
    /// is at the center.
    pub fn loiter_circle(&self) -> (DVec2, DVec2) {
        let arm = self
            .fallback
            .turn
            .map_or(DVec2::ZERO, |turn| self.velocity.truncate().as_dvec2().perp() * turn.radius_s);
        (self.position.truncate() - arm, arm)
    }

    /// The vector from the drone to where it stops, or for a wing to where it has leveled off.
    #[inline(always)]
    pub(super) fn run(&self, dt: f32) -> DVec3 {
        let (direction, speed_mps) = match self.fallback.turn {
            Some(_) => (Vec3::Z * self.velocity.z.signum(), self.velocity.z.abs()),
            None => self.velocity.normalize_and_length(),
        };
        if speed_mps == 0.0 {
            return DVec3::ZERO;
        }
        let braking_m = speed_mps * speed_mps / (2.0 * self.fallback.rate_mps2);
        (direction * (braking_m + braking_slack_m(braking_m, self.fallback.rate_mps2, dt)))
            .as_dvec3()
    }

    /// The least and the greatest corner of a box around its fallback.
    pub fn sweep(&self, dt: f32) -> (DVec3, DVec3) {
        let (center, arm) = self.loiter_circle();
        let (start, radius) =
            (center.extend(self.position.z), DVec2::splat(1.001 * arm.length()).extend(0.0));
        let end = start + self.run(dt);
        (start.min(end) - radius, start.max(end) + radius)
    }

    /// The most that its fallback strays from where it is.
    pub fn reach_m(&self, dt: f32) -> f64 {
        self.run(dt).length() + 2.002 * self.loiter_circle().1.length()
    }

    pub(super) fn is_falling_back(&self) -> bool {
        self.desired.is_none()
    }

    pub(super) fn is_settled(&self) -> bool {
        self.desired.is_none() && self.fallback.shed(self.velocity) == Vec3::ZERO
    }

    #[inline(always)]
    pub(super) fn step(&mut self, dt: f32) {
        let accel = self.desired.take().unwrap_or_else(|| self.fallback.accel(self.velocity, dt));
        let (velocity, step) = Body::step(self.velocity, accel, dt);
        self.position += step.as_dvec3();
        self.velocity = velocity;
    }
}

/// How far a wing may be from its ideal circle. Each tick is a parabola beside the circle, and hours
/// of circling gather rounding.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn circle_slack_m<T: Mul<f32, Output = T> + Add<f32, Output = T>>(radius_m: T) -> T {
    radius_m * 5e-4 + 0.05
}

/// How far a drone may overrun its ideal braking distance. The last tick of braking is gentler than
/// the rest, and thousands of ticks gather rounding.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn braking_slack_m<T: Mul<f32, Output = T> + Add<Output = T>>(
    braking_m: T,
    rate_mps2: T,
    dt: f32,
) -> T {
    braking_m * 0.002 + rate_mps2 * (dt * dt / 8.0)
}
