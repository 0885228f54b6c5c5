//! How a group of fixed wings flies a route: it turns at a steady speed, and circles to hold.

use glam::{DVec2, DVec3};

use super::aggregate::GroupAggregate;

/// A group turns at this share of its airframe's limit. The rest is left for flocking.
const ACCEL_SHARE: f64 = 0.65;

/// The radius of a group's turns.
pub(super) fn turn_radius_m(aggregate: &GroupAggregate) -> f64 {
    f64::from(aggregate.cruise_mps).powi(2) / accel_mps2(aggregate)
}

/// How far ahead on its leg a group steers for, and how far before a waypoint it turns. It then passes
/// a right-angled corner about as far inside as it swings out on the next leg.
pub(super) fn lookahead_m(aggregate: &GroupAggregate) -> f64 {
    (0.7 * turn_radius_m(aggregate)).max(2.0 * f64::from(aggregate.cruise_mps))
}

pub(super) fn accel_mps2(aggregate: &GroupAggregate) -> f64 {
    ACCEL_SHARE * f64::from(aggregate.turn_mps2)
}

/// The radius of the circle that a group's center flies around the place where it holds.
pub(super) fn orbit_m(aggregate: &GroupAggregate) -> f64 {
    1.25 * turn_radius_m(aggregate)
}

/// What a group does about the point that it steers for.
#[derive(Clone, Copy, Debug)]
pub(super) enum Approach {
    /// It flies clockwise around it. That way the guard's own circle lies inside the orbit.
    Circle,
    /// It flies over it, even if that takes a loop.
    Over,
    /// It only has to come near enough to turn onto the next leg.
    Near,
}

pub(super) fn desired_velocity(
    to_goal: DVec3,
    aggregate: &GroupAggregate,
    approach: Approach,
) -> DVec3 {
    let course = aggregate.velocity().truncate().normalize_or(DVec2::Y);
    let (toward, range_m) = (to_goal.truncate().normalize_or(course), to_goal.truncate().length());
    let radius_m = turn_radius_m(aggregate);
    let direction = if let Approach::Circle = approach {
        // Along the tangent from outside, and spiraling out from inside.
        let orbit_m = orbit_m(aggregate);
        let inward = (1.5 * (range_m - orbit_m) / orbit_m + 0.2).clamp(-0.8, 8.0);
        (toward.perp() + toward * inward).normalize()
    } else {
        // No turn leads to a point inside its own circle, so fly on until it is outside.
        let pivot = course.perp() * radius_m.copysign(toward.dot(course.perp()));
        let miss_m = if let Approach::Near = approach { 0.9 * lookahead_m(aggregate) } else { 8.0 };
        if to_goal.truncate().distance(pivot) < radius_m - miss_m { course } else { toward }
    };
    let (cruise_mps, climb_mps) =
        (f64::from(aggregate.cruise_mps), 0.85 * aggregate.vertical_mps(to_goal.z));
    // A little steeper than the straight line, to be level before the waypoint.
    let climb_s = (0.8 * range_m / cruise_mps).max(3.0);
    (direction * cruise_mps).extend((to_goal.z / climb_s).clamp(-climb_mps, climb_mps))
}

/// One tick of a coordinated turn toward `desired`. Easing along a straight line would lose speed.
pub(super) fn ease(velocity: DVec3, desired: DVec3, aggregate: &GroupAggregate, dt: f64) -> DVec3 {
    let course = velocity.truncate().normalize_or(DVec2::Y);
    let mut angle =
        libm::atan2(course.perp_dot(desired.truncate()), course.dot(desired.truncate()));
    if angle > 2.8 {
        // Either way would do, and a right turn never meets the guard's circle.
        angle = -angle;
    }
    let most_rad = f64::from(aggregate.cruise_mps) / turn_radius_m(aggregate) * dt;
    let most_mps = 0.5 * f64::from(aggregate.accel_mps2) * dt;
    let toward = |from: f64, to: f64| from + (to - from).clamp(-most_mps, most_mps);
    let speed_mps = toward(velocity.truncate().length(), aggregate.cruise_mps.into());
    let course = DVec2::from_angle((angle * 1.5 * dt).clamp(-most_rad, most_rad)).rotate(course);
    (course * speed_mps).extend(toward(velocity.z, desired.z))
}
