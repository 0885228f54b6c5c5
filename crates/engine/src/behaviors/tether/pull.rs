//! How a tether steers: a damped spring along it, and one heading for both ends.

use std::collections::BTreeMap;

use glam::Vec3;
use swarmtrack_spatial::Slot;

use crate::behaviors::context::BehaviorContext;
use crate::behaviors::overrides::Overrides;

/// Meters per second for each meter that the tether is too long or too short.
const SPRING_PER_S: f32 = 0.7;

/// Between two drones with goals it pulls with at most this share of the cruise speed, so opposed routes tear it.
const MOST_PULL: f32 = 0.6;

/// Each of `tethers` is its two ends and its length.
pub(super) fn steer(
    tethers: impl Iterator<Item = ([Slot; 2], f64)> + Clone,
    ctx: BehaviorContext,
    overrides: &mut Overrides,
) {
    // A drone with several tethers takes their mean, or it would overshoot and shake.
    let mut ends: BTreeMap<Slot, (bool, f32)> = BTreeMap::new();
    for slot in tethers.clone().flat_map(|(ends, _)| ends) {
        let has_goal =
            ctx.fleet.mode(slot).group().is_some() || overrides.get(slot).goal_weight < 0.5;
        ends.entry(slot).or_insert((has_goal, 0.0)).1 += 1.0;
    }
    for ([first, second], length_m) in tethers {
        let courses = ctx.fleet.course(first) + ctx.fleet.course(second);
        let heading = if courses.length() > 0.1 {
            courses.normalize()
        } else {
            ctx.fleet.course(first).perp()
        };
        for (slot, partner) in [(first, second), (second, first)] {
            if ctx.fleet.mode(slot).is_pattern() {
                continue;
            }
            let ((has_goal, count), (partner_has_goal, _)) = (ends[&slot], ends[&partner]);
            let (own, other) = (ctx.fleet.index.body(slot), ctx.fleet.index.body(partner));
            let (along, distance_m) =
                (other.position - own.position).as_vec3().normalize_and_length();
            let spring = along * ((distance_m - length_m as f32) * SPRING_PER_S);
            let cruise_mps = ctx.fleet.tuning(slot).cruise_mps.max(0.01);
            let pull =
                spring.clamp_length_max(MOST_PULL * cruise_mps) + other.velocity - own.velocity;
            overrides.change(ctx, slot, |steering| match (has_goal, partner_has_goal) {
                // One that has nowhere to go is towed.
                (false, true) => {
                    let desired = other.velocity + spring.clamp_length_max(cruise_mps) * 0.6;
                    steering.take_over(1.0 / count, desired, 0.0);
                    steering.flocking_weight *= 1.0 - 1.0 / count;
                }
                (true, false) => {
                    steering.desired +=
                        spring.clamp_length_max(MOST_PULL * cruise_mps) * (0.2 / count)
                }
                (true, true) => {
                    steering.desired += along * pull.dot(along).min(MOST_PULL * cruise_mps) / count
                }
                (false, false) => {
                    let pace = (ctx.fleet.tuning(partner).cruise_mps / cruise_mps).min(1.0);
                    let turn: Vec3 =
                        (heading - ctx.fleet.course(slot)).extend(0.0) * (pace * cruise_mps);
                    steering.goal_weight = steering.goal_weight.min(pace);
                    steering.desired += (pull + turn * 0.5) / count;
                }
            });
        }
    }
}
