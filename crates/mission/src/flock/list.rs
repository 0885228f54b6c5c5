//! A mission's flocks, and what must hold among them.

use super::draft::{DEFAULT_SIZE, FlockDraft};
use super::{colors, names};
use crate::input::{Field, Object, Value};
use crate::limits::{MAX_DRONES, MAX_FLOCK_ENTRIES};

/// Reads `flocks`, or the shorthand `drones`. An entry that is not an object is left out.
pub(crate) fn read_list<'a>(mission: &Object<'a>, min_separation_m: f64) -> Vec<FlockDraft<'a>> {
    let mut drafts = match mission.get("flocks") {
        Some(flocks) => {
            if let Some(drones) = mission.get("drones") {
                drones.refuse("cannot go with flocks; give each flock a size instead");
            }
            read_entries(&flocks, min_separation_m).unwrap_or_default()
        }
        None => read_shorthand(mission, min_separation_m).into_iter().collect(),
    };
    names::refuse_collisions(&drafts);
    colors::fill(&mut drafts);
    let sizes = drafts.iter().map(|it| u128::from(it.flock.size) * u128::from(it.flock.copies));
    let drones: u128 = sizes.sum();
    if drones > MAX_DRONES.into() {
        mission.at("flocks").refuse(format_args!(
            "have {drones} drones in all (size times copies), but the most is {MAX_DRONES}"
        ));
    }
    drafts
}

fn read_entries<'a>(flocks: &Field<'a>, min_separation_m: f64) -> Option<Vec<FlockDraft<'a>>> {
    let entries = flocks.list()?;
    if entries.len() > MAX_FLOCK_ENTRIES {
        return flocks.fail(format_args!(
            "has {} entries, but the most is {MAX_FLOCK_ENTRIES}; use copies for flocks that are alike",
            entries.len()
        ));
    }
    let read =
        |(entry, number)| FlockDraft::read(&entry, format!("flock{number}"), min_separation_m);
    Some(entries.zip(1..).filter_map(read).collect())
}

fn read_shorthand<'a>(mission: &Object<'a>, min_separation_m: f64) -> Option<FlockDraft<'a>> {
    static ALL_DEFAULTS: Value = Value::Object(Vec::new());
    let size = mission.whole("drones", 0..=MAX_DRONES).unwrap_or(DEFAULT_SIZE);
    let field = mission.field().child("drones", &ALL_DEFAULTS);
    let mut draft = FlockDraft::read(&field, "swarm".into(), min_separation_m)?;
    draft.flock.size = size;
    (size > 0).then_some(draft)
}
