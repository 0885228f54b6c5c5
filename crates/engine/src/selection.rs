//! From a selection to the drones that it means right now.

use swarmtrack_model::{Refusal, Selection};
use swarmtrack_spatial::Slot;

use crate::fleet::Fleet;
use crate::groups::Groups;

/// The selected drones' slots, in rising order. Only a selection of everyone can be empty.
pub(crate) fn select(
    fleet: &Fleet,
    groups: &Groups,
    selection: &Selection,
) -> Result<Vec<Slot>, Refusal> {
    if selection.needs_groups() && !groups.is_tracked {
        let message = "this run does not track groups; select a flock or drones instead".into();
        return Err(Refusal { field: "select", message });
    }
    match selection {
        Selection::Everyone => Ok(fleet.index.slots().collect()),
        Selection::Flock(name) => find_flock(fleet, name),
        Selection::Drones(names) => find_drones(fleet, names, "select.drones"),
        Selection::Group(id) => find_group(fleet, groups, *id),
        Selection::GroupOf(name) => {
            let drone = fleet.id(find_drone(fleet, name, "select.group_of")?);
            match groups.id_of(drone) {
                Some(id) => find_group(fleet, groups, id),
                // It has appeared in this very tick, and is about to be grouped with its flock.
                None => Ok(fleet.slots_of_flocks(drone.flock.0..drone.flock.0 + 1)),
            }
        }
    }
}

/// The slot of a drone that must be in the air. `field` is the one that names it.
pub(crate) fn find_drone(fleet: &Fleet, name: &str, field: &'static str) -> Result<Slot, Refusal> {
    (fleet.roster.find_drone(name).and_then(|drone| fleet.slot_of(drone)))
        .ok_or_else(|| Refusal { field, message: format!("no drone named {name} is in the air") })
}

/// The same for several, in rising order and each once.
pub(crate) fn find_drones(
    fleet: &Fleet,
    names: &[String],
    field: &'static str,
) -> Result<Vec<Slot>, Refusal> {
    let slots = names.iter().map(|name| find_drone(fleet, name, field));
    let mut slots = slots.collect::<Result<Vec<_>, _>>()?;
    slots.sort_unstable();
    slots.dedup();
    Ok(slots)
}

fn find_flock(fleet: &Fleet, name: &str) -> Result<Vec<Slot>, Refusal> {
    let refuse = |message| Refusal { field: "select.flock", message };
    let flocks = fleet
        .roster
        .find_flocks(name)
        .ok_or_else(|| refuse(format!("no flock is named {name}")))?;
    let slots = fleet.slots_of_flocks(flocks);
    if slots.is_empty() {
        return Err(refuse(format!("flock {name} has no drones in the air")));
    }
    Ok(slots)
}

fn find_group(fleet: &Fleet, groups: &Groups, id: u64) -> Result<Vec<Slot>, Refusal> {
    let mut slots: Vec<_> = groups.members(id).filter_map(|drone| fleet.slot_of(drone)).collect();
    slots.sort_unstable();
    if slots.is_empty() {
        let fate = if groups.has_ever_existed(id) { "is gone" } else { "does not exist" };
        let message = format!("group {id} {fate}; use a present id, or {{\"group_of\": drone}}");
        return Err(Refusal { field: "select.group", message });
    }
    Ok(slots)
}
