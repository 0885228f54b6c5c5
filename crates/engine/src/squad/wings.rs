//! How a squad of fixed wings flies a route: it turns at a steady speed, and circles to hold.

use glam::{DVec2, DVec3};

use super::Muster;

/// A squad turns at this share of its airframe's limit. The rest is the rules'.
const EFFORT: f64 = 0.65;

/// The radius of a squad's turns.
pub(super) fn turn_radius_m(muster: &Muster) -> f64 {
    f64::from(muster.cruise_mps).powi(2) / (EFFORT * f64::from(muster.turn_mps2))
}

/// The radius of the circle that a squad's center flies around the place where it holds.
pub(super) fn orbit_m(muster: &Muster) -> f64 {
    1.25 * turn_radius_m(muster)
}

/// Toward a waypoint, or clockwise around it. Clockwise, the guard's own circle lies inside the orbit.
pub(super) fn wished_velocity(to_goal: DVec3, muster: &Muster, circles: bool) -> DVec3 {
    let course = muster.velocity().truncate().normalize_or(DVec2::Y);
    let (toward, range_m) = (to_goal.truncate().normalize_or(course), to_goal.truncate().length());
    let radius_m = turn_radius_m(muster);
    let direction = if circles {
        // Along the tangent from outside, and spiraling out from inside.
        let orbit_m = orbit_m(muster);
        let inward = (1.5 * (range_m - orbit_m) / orbit_m + 0.2).clamp(-0.8, 8.0);
        (toward.perp() + toward * inward).normalize()
    } else {
        // No turn leads to a point inside its own circle, so fly on until it is outside.
        let pivot = course.perp() * radius_m.copysign(toward.dot(course.perp()));
        if to_goal.truncate().distance(pivot) < radius_m - 8.0 { course } else { toward }
    };
    let (cruise_mps, climb_mps) =
        (f64::from(muster.cruise_mps), 0.85 * f64::from(muster.climb_mps));
    // A little steeper than the straight line, to be level before the waypoint.
    let climb_s = (0.8 * range_m / cruise_mps).max(3.0);
    (direction * cruise_mps).extend((to_goal.z / climb_s).clamp(-climb_mps, climb_mps))
}

/// One tick of a coordinated turn toward `wished`. Easing along a straight line would lose speed.
pub(super) fn ease(velocity: DVec3, wished: DVec3, muster: &Muster, dt: f64) -> DVec3 {
    let course = velocity.truncate().normalize_or(DVec2::Y);
    let mut angle = libm::atan2(course.perp_dot(wished.truncate()), course.dot(wished.truncate()));
    if angle > 2.8 {
        // Either way would do, and a right turn never meets the guard's circle.
        angle = -angle;
    }
    let most_rad = f64::from(muster.cruise_mps) / turn_radius_m(muster) * dt;
    let most_mps = 0.5 * f64::from(muster.accel_mps2) * dt;
    let toward = |from: f64, to: f64| from + (to - from).clamp(-most_mps, most_mps);
    let speed_mps = toward(velocity.truncate().length(), muster.cruise_mps.into());
    let course = DVec2::from_angle((angle * 1.5 * dt).clamp(-most_rad, most_rad)).rotate(course);
    (course * speed_mps).extend(toward(velocity.z, wished.z))
}
