//! The verbs that put zones, effectors, modifier pads and tethers in the airspace, and take them out.

use swarmtrack_model::{AppearanceChanges, Effector, Refusal, Thing};

use super::commit::{Commit, Validated};
use crate::selection::find_drones;
use crate::state::SavedState;

/// Commands add no more things than this, so that an endless run stays bounded.
const MOST_THINGS: usize = 10_000;

pub(super) fn add<'a>(state: &SavedState, things: &'a [Thing]) -> Validated<'a> {
    let mut drone_count = 0;
    for thing in things {
        if has_thing(state, thing.name()) {
            let message = format!(
                "something named {} is already in the airspace; remove it, or choose another name",
                thing.name()
            );
            return Err(Refusal { field: name_field(thing), message });
        }
        drone_count += check_thing(state, thing)?;
    }
    if state.thing_count() + things.len() > MOST_THINGS {
        let message = format!("the airspace holds at most {MOST_THINGS} things; remove some first");
        return Err(Refusal { field: "do", message });
    }
    Ok(Commit::new(drone_count, move |state| {
        things.iter().for_each(|thing| place_thing(state, thing));
    }))
}

pub(super) fn remove<'a>(state: &SavedState, name: &'a str) -> Validated<'a> {
    if !has_thing(state, name) {
        let message = format!(
            "nothing named {name} is in the airspace; it may have been removed, or have broken"
        );
        return Err(Refusal { field: "name", message });
    }
    Ok(Commit::new(0, |state| {
        state.behaviors.effectors.remove(name);
        state.behaviors.modifier_pads.remove(name);
        state.behaviors.tethers.remove(name);
        state.zones.remove(name);
    }))
}

/// How many drones a thing would act on, if it can be added now.
pub(crate) fn check_thing(state: &SavedState, thing: &Thing) -> Result<usize, Refusal> {
    let refuse = |field, message: &str| Err(Refusal { field, message: message.into() });
    match thing {
        Thing::Effector(Effector { select, .. }) => match state.select(select) {
            Ok(slots) => Ok(slots.len()),
            Err(refusal) => Err(Refusal { field: "effector.select", ..refusal }),
        },
        Thing::ModifierPad(pad) if pad.set == AppearanceChanges::default() => refuse(
            "modifier_pad.set",
            "the pad sets nothing; give it a shape, a color or flockable",
        ),
        Thing::Tether(tether) => match find_drones(&state.fleet, &tether.drones, "tether.drones")?
            .len()
        {
            2 => Ok(2),
            _ => refuse("tether.drones", "both ends are the same drone; name two different ones"),
        },
        Thing::ModifierPad(_) | Thing::Zone(_) => Ok(0),
    }
}

pub(crate) fn place_thing(state: &mut SavedState, thing: &Thing) {
    match thing {
        Thing::Effector(effector) => {
            let slots = effector.select.needs_groups().then(|| state.select(&effector.select).ok());
            let mut group = state.fleet.ids(&slots.flatten().unwrap_or_default());
            group.sort_unstable();
            state.behaviors.effectors.add(effector.clone(), group, &state.fleet.roster);
        }
        Thing::ModifierPad(pad) => state.behaviors.modifier_pads.add(pad.clone()),
        Thing::Tether(tether) => state.behaviors.tethers.add(tether.clone(), &state.fleet),
        Thing::Zone(zone) => state.zones.add(zone),
    }
}

fn has_thing(SavedState { behaviors, zones, .. }: &SavedState, name: &str) -> bool {
    behaviors.effectors.has(name)
        || behaviors.modifier_pads.has(name)
        || behaviors.tethers.has(name)
        || zones.has(name)
}

fn name_field(thing: &Thing) -> &'static str {
    match thing {
        Thing::Zone(_) => "zone.name",
        Thing::Effector(_) => "effector.name",
        Thing::ModifierPad(_) => "modifier_pad.name",
        Thing::Tether(_) => "tether.name",
    }
}
