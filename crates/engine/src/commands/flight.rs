//! The verbs that change how drones fly.

use std::collections::BTreeMap;

use glam::DVec3;
use swarmtrack_model::{AtEnd, Changes, Refusal, Selection, WaypointOptions};
use swarmtrack_spatial::Slot;

use super::commit::{Commit, Validated};
use super::sorties::{check_ground, check_multirotors};
use crate::fleet::Fleet;
use crate::navigation::{Route, check_route, flying_together};
use crate::selection::find_drone;
use crate::sorties::Step;
use crate::state::SavedState;

pub(super) fn route<'a>(
    state: &SavedState,
    select: &Selection,
    (route, options): (&[DVec3], &BTreeMap<usize, WaypointOptions>),
    kept_heights: &[usize],
    (at_end, is_goto): (AtEnd, bool),
) -> Validated<'a> {
    let (slots, mut route) = (state.select_obeying(select)?, route.to_vec());
    let speeds = || options.values().filter_map(|it| it.speed_mps);
    for speed_mps in [speeds().reduce(f64::min), speeds().reduce(f64::max)].into_iter().flatten() {
        check_speed(&state.fleet, &slots, speed_mps).map_err(|why| Refusal {
            field: "route",
            message: format!("a waypoint's speed_mps {why}"),
        })?;
    }
    let lands_on_the_way = options.values().any(|it| it.land);
    let field = if lands_on_the_way { "route" } else { "at_end" };
    if lands_on_the_way || at_end == AtEnd::Land {
        check_multirotors(&state.fleet, &slots, field)?;
    }
    if lands_on_the_way || matches!(at_end, AtEnd::Land | AtEnd::Return) {
        check_ground(state, &slots, field)?;
    }
    if !kept_heights.is_empty() && !slots.is_empty() {
        let up_m = mean_height_m(state, &slots);
        kept_heights.iter().for_each(|&waypoint| route[waypoint].z = up_m);
    }
    let parts = flying_together(&state.fleet, &slots);
    check_route(&state.fleet, (&state.zones, &state.params), &parts, &route, at_end)?;
    let route = match route[..] {
        [place] if is_goto => Some(Route::to(place)),
        _ => Route::new(&route, options, at_end),
    };
    Ok(send(slots, route.map_or(Step::Roam, |route| Step::Route { route, next: 0 })))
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
    Ok(send(state.select_obeying(select)?, Step::Hold(None)))
}

pub(super) fn roam<'a>(state: &SavedState, select: &Selection) -> Validated<'a> {
    Ok(send(state.select_obeying(select)?, Step::Roam))
}

/// Has these drones drop what they are doing, and take this step.
pub(super) fn send<'a>(slots: Vec<Slot>, step: Step) -> Commit<'a> {
    Commit::new(slots.len(), move |state| state.autopilot().order(&slots, &step))
}

/// Drones on a pattern stay on it, though one of them may lead.
pub(super) fn lead<'a>(state: &SavedState, select: &Selection, name: &str) -> Validated<'a> {
    let leader = find_drone(&state.fleet, name, "drone")?;
    if !state.sorties.obeys(state.fleet.id(leader)) {
        let message =
            format!("{name} has failed or has no link, so it cannot lead; choose another drone");
        return Err(Refusal { field: "drone", message });
    }
    let mut followers = state.select_obeying(select)?;
    followers.retain(|&slot| slot != leader && !state.fleet.mode(slot).is_pattern());
    Ok(Commit::new(followers.len() + 1, move |state| {
        state.autopilot().order_lead(leader, &followers);
    }))
}

pub(super) fn set<'a>(
    state: &SavedState,
    select: &Selection,
    changes: &'a Changes,
) -> Validated<'a> {
    let slots = state.select_obeying(select)?;
    if let Some(speed_mps) = changes.speed_mps {
        check_speed(&state.fleet, &slots, speed_mps)
            .map_err(|message| Refusal { field: "speed_mps", message })?;
    }
    Ok(Commit::new(slots.len(), move |state| {
        state.fleet.change_profiles(&slots, |profile| {
            profile.speed_mps = changes.speed_mps.unwrap_or(profile.speed_mps);
            profile.rules = changes.rules.over(profile.rules);
            changes.appearance.apply_to(&mut profile.appearance);
        });
    }))
}

fn check_speed(fleet: &Fleet, slots: &[Slot], speed_mps: f64) -> Result<(), String> {
    for &slot in slots {
        let airframe = fleet.profile(slot).airframe;
        let (least_mps, most_mps) =
            (airframe.wing.map_or(0.0, |wing| wing.min_speed_mps), airframe.max_speed_mps);
        if !(least_mps..=most_mps).contains(&speed_mps) {
            let name = fleet.roster.drone_name(fleet.id(slot));
            return Err(format!(
                "is {speed_mps}, but the airframe of {name} flies from {least_mps} to {most_mps} m/s"
            ));
        }
    }
    Ok(())
}
