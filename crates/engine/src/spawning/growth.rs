//! Where the drones that a flock gains by `resize` appear.

use glam::{DVec2, DVec3};
use swarmtrack_model::{FlockSpec, Start};
use swarmtrack_spatial::Slot;

use crate::fleet::{DroneState, Fleet};

/// Describes `count` more drones like `newest`, just behind the flock in `slots` and at its velocity.
pub(super) fn behind_flock(
    fleet: &Fleet,
    spec: &FlockSpec,
    count: u32,
    slots: &[Slot],
    newest: &DroneState,
) -> FlockSpec {
    let profile = fleet.profiles.get(newest.profile);
    let bodies = || slots.iter().map(|&slot| fleet.index.body(slot));
    let velocity = bodies().map(|body| body.velocity.as_dvec3().truncate()).sum::<DVec2>()
        / slots.len() as f64;
    let ahead = velocity.normalize_or(newest.course.as_dvec2()).extend(0.0);
    let center = bodies().map(|body| body.position).sum::<DVec3>() / slots.len() as f64;
    // From the member nearest the rear of the main body, since a flock may have split.
    let rear = center - ahead * fleet.profiles.footprint(profile, slots.len() as u32).radius_m;
    let last = bodies()
        .map(|body| body.position)
        .min_by(|one, other| one.distance(rear).total_cmp(&other.distance(rear)));
    let behind_m =
        0.5 * (profile.rules.spacing_m + fleet.profiles.footprint(profile, count).radius_m);
    let least_mps = profile.airframe.wing.map_or(0.0, |wing| wing.min_speed_mps);
    FlockSpec {
        start: Start::At(last.unwrap_or(rear) - ahead * behind_m),
        heading_deg: Some(libm::atan2(ahead.x, ahead.y).to_degrees()),
        speed_mps: velocity.length().max(least_mps),
        airframe: profile.airframe,
        rules: profile.rules,
        ignores: profile.ignores,
        ..FlockSpec::new(&spec.name, count)
    }
}
