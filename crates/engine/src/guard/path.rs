//! One drone's plan, tick by tick, rounded exactly as it would be flown.

use glam::{DVec2, DVec3, Vec3};
use swarmtrack_spatial::Body;

use super::Fallback;

/// Plans may not close in on each other within this much of the guaranteed distance. It covers the
/// rounding of positions, here and in the output.
const MARGIN_M: f64 = 0.02;

/// Above the longest braking at the highest tick rate. A plan that is any longer counts as unsafe.
const MOST_TICKS: usize = 20_000;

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

    /// Where it is at the end of this tick.
    pub fn after_a_tick(mut self, dt: f32) -> DVec3 {
        self.step(dt);
        self.position
    }

    /// From where it has stopped, or leveled off.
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
    pub fn ring(&self) -> (DVec2, DVec2) {
        let arm = self
            .fallback
            .turn
            .map_or(DVec2::ZERO, |turn| self.velocity.truncate().as_dvec2().perp() * turn.radius_s);
        (self.position.truncate() - arm, arm)
    }

    /// From the drone to the furthest that it brakes, or climbs while it levels off.
    fn run(&self, dt: f32) -> DVec3 {
        let (direction, speed_mps) = self.fallback.shed(self.velocity).normalize_and_length();
        if speed_mps == 0.0 {
            return DVec3::ZERO;
        }
        let braking_m = speed_mps * speed_mps / (2.0 * self.fallback.rate_mps2);
        (direction * (braking_m + Self::slack_m(braking_m, self.fallback.rate_mps2, dt))).as_dvec3()
    }

    /// The least and the greatest corner of a box around its fallback.
    pub fn sweep(&self, dt: f32) -> (DVec3, DVec3) {
        let (center, arm) = self.ring();
        let (start, radius) =
            (center.extend(self.position.z), DVec2::splat(1.001 * arm.length()).extend(0.0));
        let end = start + self.run(dt);
        (start.min(end) - radius, start.max(end) + radius)
    }

    /// The most that its fallback strays from where it is.
    pub fn reach_m(&self, dt: f32) -> f64 {
        self.run(dt).length() + 2.002 * self.ring().1.length()
    }

    /// Each tick is a parabola beside the circle, and hours of circling gather rounding.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn ring_slack_m<T>(radius_m: T) -> T
    where
        T: std::ops::Mul<f32, Output = T> + std::ops::Add<f32, Output = T>,
    {
        radius_m * 5e-4 + 0.05
    }

    /// The last tick of braking is gentler than the rest, and thousands of ticks gather rounding.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn slack_m<T>(braking_m: T, rate_mps2: T, dt: f32) -> T
    where
        T: std::ops::Mul<f32, Output = T> + std::ops::Add<Output = T>,
    {
        braking_m * 0.002 + rate_mps2 * (dt * dt / 8.0)
    }

    fn is_settled(&self) -> bool {
        self.wish.is_none() && self.fallback.shed(self.velocity) == Vec3::ZERO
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
        if one.wish.is_none() && other.wish.is_none() {
            if fallbacks_are_clear(&one, &other, distance_m, dt) {
                return true;
            }
            if one.is_settled() && other.is_settled() {
                // For a wing that test was exact. Multirotors at rest stay as far apart as they are.
                return one.fallback.turn.is_none() && other.fallback.turn.is_none();
            }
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

/// Whether two fallbacks are surely `distance_m` apart for all time, even if a multirotor were slower.
pub(crate) fn fallbacks_are_clear(one: &Path, other: &Path, distance_m: f64, dt: f32) -> bool {
    let blur = |path: &Path| {
        let ((center, arm), run) = (path.ring(), path.run(dt));
        let ring_slack_m =
            path.fallback.turn.map_or(0.0, |_| Path::ring_slack_m(arm.length() as f32).into());
        let middle = center.extend(path.position.z) + run / 2.0;
        (middle, arm, run.truncate().length() / 2.0 + ring_slack_m, run.z.abs() / 2.0)
    };
    let ((middle, arm, across_m, up_m), other) = (blur(one), blur(other));
    let gap = other.0 - middle;
    let across_m = (gap.truncate().length() - arm.distance(other.1)).abs() - across_m - other.2;
    let up_m = gap.z.abs() - up_m - other.3;
    DVec2::new(across_m, up_m).max(DVec2::ZERO).length() >= distance_m + MARGIN_M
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
