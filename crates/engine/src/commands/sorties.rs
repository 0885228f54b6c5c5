//! The verbs of whole flights: `takeoff`, `land`, `return`, `resume` and `fail`.

use swarmtrack_model::{Failure, Refusal, Selection};
use swarmtrack_spatial::Slot;

use super::commit::{Commit, Validated};
use super::flight::send;
use crate::fleet::Fleet;
use crate::sorties::{Site, Step};
use crate::state::SavedState;

pub(super) fn takeoff<'a>(
    state: &SavedState,
    select: &Selection,
    up_m: Option<f64>,
) -> Validated<'a> {
    let slots = state.select_obeying(select)?;
    Ok(Commit::new(slots.len(), move |state| state.autopilot().order_takeoff(&slots, up_m)))
}

pub(super) fn land<'a>(state: &SavedState, select: &Selection) -> Validated<'a> {
    let slots = state.select_obeying(select)?;
    check_multirotors(&state.fleet, &slots, "select")?;
    check_ground(state, &slots, "do")?;
    Ok(send(slots, Step::Land(Site::Here)))
}

pub(super) fn return_home<'a>(state: &SavedState, select: &Selection) -> Validated<'a> {
    let slots = state.select_obeying(select)?;
    check_ground(state, &slots, "do")?;
    Ok(send(slots, Step::Land(Site::Home(None))))
}

pub(super) fn resume<'a>(state: &SavedState, select: &Selection) -> Validated<'a> {
    let slots = state.select_obeying(select)?;
    if !slots.is_empty()
        && !slots.iter().any(|&slot| state.sorties.can_resume(state.fleet.id(slot)))
    {
        let message = "no selected drone has a route, a pattern or a trip that was interrupted; give it a route";
        return Err(Refusal { field: "select", message: message.into() });
    }
    Ok(Commit::new(slots.len(), move |state| state.autopilot().order_resume(&slots)))
}

/// A failure needs no link, so it is for deaf drones too.
pub(super) fn fail<'a>(state: &SavedState, select: &Selection, failure: Failure) -> Validated<'a> {
    let slots = state.select(select)?;
    match failure {
        Failure::Link { .. } => {
            let lands = |&slot: &Slot| {
                state.sorties.lands_without_link(state.fleet.id(slot), &state.fleet.roster)
            };
            check_ground(state, &slots.iter().copied().filter(lands).collect::<Vec<_>>(), "what")?;
        }
        Failure::Battery { .. } | Failure::Motor => check_ground(state, &slots, "what")?,
        Failure::Flyaway if state.zones.sector.is_some() => {
            let message =
                "a flyaway cannot go with sectors, since it would cross their borders".into();
            return Err(Refusal { field: "what", message });
        }
        Failure::Flyaway => {}
    }
    Ok(Commit::new(slots.len(), move |state| state.autopilot().fail(&slots, failure)))
}

/// Refuses to land a fixed wing.
pub(super) fn check_multirotors(
    fleet: &Fleet,
    slots: &[Slot],
    field: &'static str,
) -> Result<(), Refusal> {
    let wings = slots.iter().filter(|&&slot| fleet.profile(slot).airframe.wing.is_some());
    let Some(wing) = wings.map(|&slot| fleet.id(slot)).min() else { return Ok(()) };
    let message = format!(
        "{} is a fixed wing, and only a multirotor can land; select the multirotors, or have it return and \
         circle over home",
        fleet.roster.drone_name(wing)
    );
    Err(Refusal { field, message })
}

/// Refuses what would land a drone whose ground is above the floor. Others could be flying under it.
pub(super) fn check_ground(
    state: &SavedState,
    slots: &[Slot],
    field: &'static str,
) -> Result<(), Refusal> {
    let (fleet, floor_m) = (&state.fleet, state.params.limits.floor_m);
    let is_buried = |&&slot: &&Slot| {
        let profile = fleet.profile(slot);
        profile.airframe.wing.is_none() && floor_m < profile.ground_m
    };
    let Some(&slot) = slots.iter().filter(is_buried).min_by_key(|&&slot| fleet.id(slot)) else {
        return Ok(());
    };
    let message = format!(
        "{} would have to land, but airspace.floor_m ({floor_m}) is below its ground ({} m up); raise floor_m",
        fleet.roster.drone_name(fleet.id(slot)),
        fleet.profile(slot).ground_m
    );
    Err(Refusal { field, message })
}
