//! What breaks a tether: a landing, its length, a no-fly zone, or a third drone.

use glam::DVec3;
use swarmtrack_spatial::{Body, Slot};

use crate::fleet::{Fleet, Mode};
use crate::zones::Zones;

/// A tether breaks at this many times its length.
const MOST_STRETCH: f64 = 3.0;

/// A third drone cuts it from this distance.
const CUT_M: f64 = 1.0;

/// One word for why a tether has broken in the last tick, if it has. `near` is scratch memory.
pub(super) fn cause(
    slots: [Slot; 2],
    length_m: f64,
    (fleet, zones): (&Fleet, &Zones),
    dt: f32,
    near: &mut Vec<u32>,
) -> Option<&'static str> {
    if slots.iter().any(|&slot| matches!(fleet.mode(slot), Mode::Approach | Mode::Descent)) {
        return Some("landed");
    }
    let [one, other] = slots.map(|slot| fleet.index.body(slot));
    if one.position.distance(other.position) >= MOST_STRETCH * length_m.max(CUT_M) {
        return Some("stretched");
    }
    if zones.comes_between(one.position, other.position) {
        return Some("zone");
    }
    let index = &fleet.index;
    let reach_m = CUT_M as f32 + 2.0 * fleet.profiles.greatest_speed_mps * dt;
    let cuts = |slot| !slots.contains(&slot) && has_cut(index.body(slot), one, other, dt.into());
    let line = (one.position.as_vec3(), other.position.as_vec3());
    index.any_along(line, reach_m, near, cuts).then_some("drone")
}

/// Whether a drone has come close to the line in the last `dt`. It can pass right through in less.
fn has_cut(drone: Body, one: Body, other: Body, dt: f64) -> bool {
    let (line, offset) = (other.position - one.position, drone.position - one.position);
    let nearest_share =
        |point: DVec3| (point.dot(line) / line.length_squared().max(1e-12)).clamp(0.0, 1.0);
    // Its way back in time, as seen from the part of the line that it is nearest to.
    let back = (one.velocity.lerp(other.velocity, nearest_share(offset) as f32) - drone.velocity)
        .as_dvec3()
        * dt;

    // The closest points of two segments (Ericson 2005, 5.1.9): from those of their lines, clamp in turn.
    let normal = line.cross(back);
    let when =
        (offset.cross(line).dot(normal) / normal.length_squared().max(1e-12)).clamp(0.0, 1.0);
    let gap = line * nearest_share(offset + back * when) - offset;
    let when = (gap.dot(back) / back.length_squared().max(1e-12)).clamp(0.0, 1.0);
    gap.distance(back * when) <= CUT_M
}
