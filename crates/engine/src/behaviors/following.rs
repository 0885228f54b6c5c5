//! Leader following (Reynolds 1999): match the leader's velocity, and arrive at a place behind it.

use glam::Vec3;
use swarmtrack_spatial::Slot;

use super::context::BehaviorContext;
use super::leaders::LeaderGroup;
use super::overrides::Overrides;
use crate::fleet::{DroneRef, Mode};
use crate::navigation::{ProgressTimer, least_progress_m};

/// Meters per second for each meter that a follower is outside the space behind its leader.
const CATCH_UP_PER_S: f32 = 0.3;

/// The same from the middle of that space, which keeps the flock from hanging at its edge.
const GATHER_PER_S: f32 = 0.03;

/// From about this distance on, even a fixed wing heads straight for its leader.
const FAR_M: f32 = 300.0;

/// A follower that is this far outside the space behind its leader has lost it.
const LOST_M: f32 = 60.0;

/// A leader gives up at most this share of its speed for those that are behind.
const MOST_WAITING: f32 = 0.3;

/// Returns the followers that have stalled in this tick, in rising order.
pub(super) fn follow(
    group: &mut LeaderGroup,
    ctx: BehaviorContext,
    overrides: &mut Overrides,
) -> Vec<Slot> {
    let (fleet, slot) = (ctx.fleet, group.leader.slot);
    let (anchor, tuning) = (fleet.anchor(slot), fleet.tuning(slot));
    let (leader, velocity) = (
        fleet.offset_from(anchor, slot),
        fleet.index.batches()[slot.batch()].velocity.get(slot.lane()),
    );
    let room = fleet.profiles.footprint(fleet.profile(slot), group.followers.len().max(1) as u32);
    let (radius_m, half_height_m) = (room.radius_m as f32, room.half_height_m as f32);
    // When the leader stops, that space moves up until it surrounds the leader.
    let heading = (velocity.with_z(0.0) / tuning.cruise_mps.max(0.01) * 1.5).clamp_length_max(1.0);
    let middle = leader - heading * (radius_m + tuning.spacing_m);
    let wander_gain = 0.5 + 0.7 * heading.length();

    let has_walls = !ctx.zones.obstacles.is_empty();
    if has_walls && ctx.schedule.steers_all() {
        group.trail.extend_to(fleet.position(slot));
    }

    let (mut lag_m, mut lost) = (0.0, Vec::new());
    for follower in group.followers.iter().filter(|it| fleet.mode(it.slot) == Mode::Follow) {
        let (own, own_tuning) = (fleet.profile(follower.slot), fleet.tuning(follower.slot));
        let weight = own.rules.leadership as f32;
        let home = middle - fleet.offset_from(anchor, follower.slot);
        let inside = home
            .truncate()
            .clamp_length_max(radius_m)
            .extend(home.z.max(-half_height_m).min(half_height_m));
        if ctx.is_whole_second
            && weight >= 1.0
            && (home - inside).length() > LOST_M + radius_m + 4.0 * own_tuning.loiter_radius_m
        {
            lost.push(*follower);
        }
        let pull =
            ((home - inside) * CATCH_UP_PER_S + inside * GATHER_PER_S) * weight.clamp(1.0, 3.0);
        let mut boldness = ctx.agility(follower.slot).powi(2);
        if boldness < 1.0 {
            // One that is far from the others can turn as it likes.
            boldness = boldness.max(home.length() / FAR_M - 0.5).min(1.0);
        }
        let mut desired =
            velocity + pull.clamp_length_max(2.0 * own_tuning.max_speed_mps * boldness);
        if has_walls
            && let Some(onward) = group.trail.detour(
                ctx.zones.view(own.ignores),
                fleet.position(follower.slot),
                [fleet.position(slot), anchor.as_dvec3() + middle.as_dvec3()],
            )
        {
            desired = onward.as_vec3() * desired.length().min(own_tuning.max_speed_mps);
        }
        let weight = weight.min(1.0);
        overrides.change(ctx, follower.slot, |it| it.take_over(weight, desired, wander_gain));
        lag_m += weight * (home - inside).dot(heading).max(0.0);
    }
    overrides.change(ctx, slot, |steering| {
        steering.goal_weight =
            waiting_pace(lag_m / group.followers.len().max(1) as f32, tuning.spacing_m);
        (steering.flocking_weight, steering.desired) = (0.0, Vec3::ZERO);
    });
    if ctx.is_whole_second { stalled(group, &lost, ctx) } else { Vec::new() }
}

/// Times the followers that have lost their leader. Their goal is where it was when they were last
/// getting somewhere, so one that chases a faster leader has not stalled.
fn stalled(group: &mut LeaderGroup, lost: &[DroneRef], ctx: BehaviorContext) -> Vec<Slot> {
    let (leader, mut stalled) = (ctx.fleet.position(group.leader.slot), Vec::new());
    let mut earlier = std::mem::take(&mut group.lost);
    for follower in lost {
        let position = ctx.fleet.position(follower.slot);
        let step_m = least_progress_m(ctx.fleet.profile(follower.slot).speed_mps);
        let (goal, mut timer) = (earlier.remove(&follower.id))
            .filter(|(goal, timer)| !timer.is_progress(goal.distance(position), step_m))
            .unwrap_or((leader, ProgressTimer::default()));
        if timer.update(goal.distance(position), step_m, 1.0) {
            stalled.push(follower.slot);
        }
        group.lost.insert(follower.id, (goal, timer));
    }
    stalled.sort_unstable();
    stalled
}

/// Followers that are no faster than their leader can only catch up if it eases off.
pub(super) fn waiting_pace(mean_lag_m: f32, spacing_m: f32) -> f32 {
    1.0 - MOST_WAITING * (mean_lag_m / (2.0 * spacing_m) - 0.1).clamp(0.0, 1.0)
}
