//! How a group of multirotors flies a route: it slows down for corners, and stops to hold.

use glam::DVec3;

use super::aggregate::GroupAggregate;
use super::route::sharpness;

/// A group plans its turns at this share of its airframe's limit. The rest is left for flocking.
const ACCEL_SHARE: f64 = 0.6;

/// On a straight leg a group steers for the point that it will reach in this time.
const LOOKAHEAD_S: f64 = 1.2;

/// In its last meters a group closes this share of the distance to its stop each second.
const GLIDE_PER_S: f64 = 0.7;

pub(super) fn accel_mps2(aggregate: &GroupAggregate) -> f64 {
    ACCEL_SHARE * f64::from(aggregate.accel_mps2)
}

pub(super) fn braking_mps2(aggregate: &GroupAggregate) -> f64 {
    0.8 * accel_mps2(aggregate)
}

/// How near a group comes to a corner before it turns. It cuts the corner by about a third of this.
pub(super) fn capture_m(aggregate: &GroupAggregate) -> f64 {
    let own_m = (0.5 * f64::from(aggregate.cruise_mps)).clamp(1.5, 6.0);
    (own_m + 0.25 * aggregate.footprint.radius_m).min(14.0)
}

/// How far ahead on its leg a group steers for, at this speed.
pub(super) fn lookahead_m(aggregate: &GroupAggregate, speed_mps: f64) -> f64 {
    capture_m(aggregate).max(LOOKAHEAD_S * speed_mps)
}

/// How far before a waypoint a group turns onto the next leg. A gentler turn can start earlier.
pub(super) fn turn_distance_m(aggregate: &GroupAggregate, speed_mps: f64, sharpness: f64) -> f64 {
    let needed_m = speed_mps * speed_mps * sharpness / accel_mps2(aggregate);
    let most_m = 0.75 * capture_m(aggregate) / sharpness.max(1e-3);
    lookahead_m(aggregate, speed_mps).max(needed_m).min(most_m).max(capture_m(aggregate))
}

/// The greatest speed for a turn of this sharpness, and for a slope with this sine, which is negative
/// for a descent.
pub(super) fn allowed_mps(aggregate: &GroupAggregate, sharpness: f64, slope: f64) -> f64 {
    // A turn at constant acceleration misses its corner by (speed × sharpness)² / (2 × acceleration).
    let turning_mps =
        (2.0 * accel_mps2(aggregate) * capture_m(aggregate) / 3.0).sqrt() / sharpness.max(1e-9);
    let climbing_mps = 0.85 * aggregate.vertical_mps(slope) / slope.abs().max(1e-9);
    f64::from(aggregate.cruise_mps).min(turning_mps).min(climbing_mps)
}

/// Toward the aim, at a speed that can be brought down to `exit_mps` within `left_m`.
pub(super) fn desired_velocity(
    aggregate: &GroupAggregate,
    velocity: DVec3,
    to_aim: DVec3,
    (left_m, exit_mps): (f64, f64),
) -> DVec3 {
    let direction = to_aim.normalize_or_zero();
    let braking_mps2 = braking_mps2(aggregate);
    let braked_mps = if exit_mps > 0.0 {
        (exit_mps * exit_mps + 2.0 * braking_mps2 * (left_m - capture_m(aggregate)).max(0.0)).sqrt()
    } else {
        (2.0 * braking_mps2 * left_m).sqrt().min(GLIDE_PER_S * left_m)
    };
    let turn = sharpness(velocity.normalize_or_zero(), direction);
    direction * braked_mps.min(allowed_mps(aggregate, turn, direction.z))
}

/// One tick of accelerating toward `desired`.
pub(super) fn ease(velocity: DVec3, desired: DVec3, aggregate: &GroupAggregate, dt: f64) -> DVec3 {
    velocity + (desired - velocity).clamp_length_max(accel_mps2(aggregate) * dt)
}
