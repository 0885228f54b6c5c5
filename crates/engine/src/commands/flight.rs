//! The verbs that change how drones fly.

use glam::DVec3;
use swarmtrack_model::{AtEnd, Changes, Refusal, Selection};
use swarmtrack_spatial::Slot;

use super::commit::{Commit, Validated};
use crate::fleet::{Mode, Trigger};
use crate::navigation::{Navigation, Route, check_route, flying_together};
use crate::selection::find_drone;
use crate::state::SavedState;

pub(super) fn route<'a>(
    state: &SavedState,
    select: &Selection,
    route: &[DVec3],
    kept_heights: &[usize],
    at_end: AtEnd,
) -> Validated<'a> {
    let (slots, mut route) = (state.select(select)?, route.to_vec());
    if !kept_heights.is_empty() && !slots.is_empty() {
        let up_m = mean_height_m(state, &slots);
        kept_heights.iter().for_each(|&waypoint| route[waypoint].z = up_m);
    }
    let parts = flying_together(&state.fleet, &slots);
    check_route(&state.fleet, (&state.zones, &state.params), &parts, &route, at_end)?;
    let route = Route::new(&route, at_end);
    Ok(send(parts, move |navigation| navigation.start_route(route.as_ref())))
}

/// Drones that ignore the airspace can pull the mean outside it, where the others cannot follow. It
/// is then the floor or the ceiling.
fn mean_height_m(state: &SavedState, slots: &[Slot]) -> f64 {
    let (fleet, limits) = (&state.fleet, &state.params.limits);
    let sum_m: f64 = slots.iter().map(|&slot| fleet.index.body(slot).position.z).sum();
    let mean_m = sum_m / slots.len() as f64;
    let are_all_free = slots.iter().all(|&slot| fleet.profile(slot).ignores.airspace);
    if are_all_free { mean_m } else { mean_m.clamp(limits.floor_m, limits.ceiling_m) }
}

pub(super) fn hold<'a>(state: &SavedState, select: &Selection) -> Validated<'a> {
    let parts = flying_together(&state.fleet, &state.select(select)?);
    Ok(send(parts, |navigation| navigation.start_hold(None)))
}

pub(super) fn roam<'a>(state: &SavedState, select: &Selection) -> Validated<'a> {
    Ok(send(vec![state.select(select)?], |_| Mode::Roam))
}

/// Sends each part off in the mode that `start` gives for it.
fn send<'a>(parts: Vec<Vec<Slot>>, start: impl Fn(&mut Navigation) -> Mode + 'a) -> Commit<'a> {
    let slots = parts.concat();
    Commit::new(slots.len(), move |state| {
        state.behaviors.leaders.release(&slots, &mut state.fleet);
        for part in parts {
            state.fleet.trigger(&part, Trigger::Commanded(start(&mut state.navigation)));
        }
    })
}

/// Drones on a pattern stay on it, though one of them may lead.
pub(super) fn lead<'a>(state: &SavedState, select: &Selection, name: &str) -> Validated<'a> {
    let leader = find_drone(&state.fleet, name, "drone")?;
    let mut followers = state.select(select)?;
    followers.retain(|&slot| slot != leader && !state.fleet.mode(slot).is_pattern());
    Ok(Commit::new(followers.len() + 1, move |state| {
        let SavedState { behaviors, fleet, navigation, events, .. } = state;
        behaviors.leaders.appoint(leader, &followers, fleet, navigation, events);
    }))
}

pub(super) fn set<'a>(
    state: &SavedState,
    select: &Selection,
    changes: &'a Changes,
) -> Validated<'a> {
    let (fleet, slots) = (&state.fleet, state.select(select)?);
    if let Some(speed_mps) = changes.speed_mps {
        for &slot in &slots {
            let airframe = fleet.profile(slot).airframe;
            let least_mps = airframe.wing.map_or(0.0, |wing| wing.min_speed_mps);
            if !(least_mps..=airframe.max_speed_mps).contains(&speed_mps) {
                let (name, most_mps) =
                    (fleet.roster.drone_name(fleet.id(slot)), airframe.max_speed_mps);
                let message = format!(
                    "is {speed_mps}, but the airframe of {name} flies from {least_mps} to {most_mps} m/s"
                );
                return Err(Refusal { field: "speed_mps", message });
            }
        }
    }
    Ok(Commit::new(slots.len(), move |state| {
        state.fleet.change_profiles(&slots, |profile| {
            profile.speed_mps = changes.speed_mps.unwrap_or(profile.speed_mps);
            profile.rules = changes.rules.over(profile.rules);
            changes.appearance.apply_to(&mut profile.appearance);
        });
    }))
}
