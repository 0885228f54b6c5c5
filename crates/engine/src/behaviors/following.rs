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
    let (leader, tuning) =
        (ctx.fleet.index.body(group.leader.slot), ctx.fleet.tuning(group.leader.slot));
    let profile = ctx.fleet.profile(group.leader.slot);
    let room = ctx.fleet.profiles.footprint(profile, group.followers.len().max(1) as u32);
    let (radius_m, half_height_m) = (room.radius_m as f32, room.half_height_m as f32);
    // When the leader stops, that space moves up until it surrounds the leader.
    let heading =
        (leader.velocity.with_z(0.0) / tuning.cruise_mps.max(0.01) * 1.5).clamp_length_max(1.0);
    let middle = leader.position - (heading * (radius_m + tuning.spacing_m)).as_dvec3();

    let has_walls = !ctx.zones.obstacles.is_empty();
    if has_walls {
        group.trail.extend_to(leader.position);
    }

    let (mut lag_m, mut lost) = (0.0, Vec::new());
    for follower in group.followers.iter().filter(|it| ctx.fleet.mode(it.slot) == Mode::Follow) {
        let (own, position) = (ctx.fleet.profile(follower.slot), ctx.fleet.position(follower.slot));
        let (weight, home) = (own.rules.leadership as f32, (middle - position).as_vec3());
        let inside = home
            .truncate()
            .clamp_length_max(radius_m)
            .extend(home.z.clamp(-half_height_m, half_height_m));
        if ctx.is_whole_second
            && weight >= 1.0
            && (home - inside).length()
                > LOST_M + radius_m + 4.0 * ctx.fleet.tuning(follower.slot).loiter_radius_m
        {
            lost.push(*follower);
        }
        let pull =
            ((home - inside) * CATCH_UP_PER_S + inside * GATHER_PER_S) * weight.clamp(1.0, 3.0);
        // One that is far from the others can turn as it likes.
        let agility = ctx.agility(follower.slot);
        let boldness = (agility * agility).max(home.length() / FAR_M - 0.5).min(1.0);
        let most_mps = 2.0 * ctx.fleet.tuning(follower.slot).max_speed_mps * boldness;
        let mut desired = leader.velocity + pull.clamp_length_max(most_mps);
        if has_walls
            && let Some(onward) =
                group.trail.detour(ctx.zones.view(own.ignores), position, [leader.position, middle])
        {
            desired = onward.as_vec3() * desired.length().min(own.airframe.max_speed_mps as f32);
        }
        let weight = weight.min(1.0);
        overrides.change(ctx, follower.slot, |steering| {
            steering.take_over(weight, desired, 0.5 + 0.7 * heading.length())
        });
        lag_m += weight * (home - inside).dot(heading).max(0.0);
    }
    overrides.change(ctx, group.leader.slot, |steering| {
        steering.goal_weight =
            waiting_pace(lag_m / group.followers.len().max(1) as f32, tuning.spacing_m);
        (steering.flocking_weight, steering.desired, steering.is_leader) = (0.0, Vec3::ZERO, true);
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
