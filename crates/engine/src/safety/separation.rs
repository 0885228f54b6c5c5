//! Whether two trajectories keep their distance at every instant.

use glam::{DVec2, DVec3};

use super::trajectory::{MOST_TICKS, Trajectory, circle_slack_m};

/// Drones may not close in on each other within this much of the guaranteed distance. It covers the
/// rounding of positions, here and in the output.
const MARGIN_M: f64 = 0.02;

/// Whether two drones that are `distance_m` apart now stay so at every instant on these trajectories.
pub(crate) fn stay_apart(
    mut one: Trajectory,
    mut other: Trajectory,
    distance_m: f64,
    dt: f32,
) -> bool {
    let least_m = distance_m + MARGIN_M;
    for _ in 0..MOST_TICKS {
        let gap = other.position - one.position;
        if one.is_falling_back() && other.is_falling_back() {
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
pub(crate) fn fallbacks_are_clear(
    one: &Trajectory,
    other: &Trajectory,
    distance_m: f64,
    dt: f32,
) -> bool {
    let is_in_step = one.fallback.turn == other.fallback.turn;
    let (one, other) = (Envelope::of(one, dt), Envelope::of(other, dt));
    let gap = other.middle - one.middle;
    let centers_m = gap.truncate().length();
    let circles_m = if is_in_step {
        (centers_m - one.arm.distance(other.arm)).abs()
    } else {
        // In time they come to every pair of points of their circles. A multirotor's has no size.
        let (radius_m, other_m) = (one.arm.length(), other.arm.length());
        (centers_m - radius_m - other_m).max((radius_m - other_m).abs() - centers_m)
    };
    let across_m = circles_m - one.across_m - other.across_m;
    let up_m = gap.z.abs() - one.up_m - other.up_m;
    DVec2::new(across_m, up_m).max(DVec2::ZERO).length() >= distance_m + MARGIN_M
}

/// Holds a whole fallback: its circle, and how far the drone strays from that.
struct Envelope {
    /// The circle's center, halfway along the braking or leveling off.
    middle: DVec3,
    arm: DVec2,
    across_m: f64,
    up_m: f64,
}

impl Envelope {
    // Inlined, so that the square roots of a pair overlap.
    #[inline(always)]
    fn of(trajectory: &Trajectory, dt: f32) -> Self {
        let ((center, arm), run) = (trajectory.loiter_circle(), trajectory.run(dt));
        let across_m = match trajectory.fallback.turn {
            Some(_) => circle_slack_m(arm.length() as f32).into(),
            None => run.truncate().length() / 2.0,
        };
        let middle = center.extend(trajectory.position.z) + run / 2.0;
        Self { middle, arm, across_m, up_m: run.z.abs() / 2.0 }
    }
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
