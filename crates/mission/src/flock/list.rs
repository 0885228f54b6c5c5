//! A mission's own flocks.

use super::{DEFAULT_SIZE, FlockDraft};
use crate::limits::{MAX_DRONES, MAX_FLOCK_ENTRIES};
use swarmtrack_input::{Object, Value};

/// Reads `flocks`, or the shorthand `drones`. An entry that is not an object is left out.
pub(crate) fn read_list<'a>(mission: &Object<'a>) -> Vec<FlockDraft<'a>> {
    if mission.get("flocks").is_none() {
        return read_shorthand(mission).into_iter().collect();
    }
    if let Some(drones) = mission.get("drones") {
        drones.refuse("cannot go with flocks; give each flock a size instead");
    }
    let hint = "; use copies for flocks that are alike";
    let entries = mission.entries("flocks", MAX_FLOCK_ENTRIES, hint).zip(1..);
    let read = |(entry, number)| {
        let mut draft = FlockDraft::read(&entry)?;
        if draft.spec.name.is_empty() {
            draft.spec.name = format!("flock{number}");
        }
        Some(draft)
    };
    entries.filter_map(read).collect()
}

fn read_shorthand<'a>(mission: &Object<'a>) -> Option<FlockDraft<'a>> {
    static ALL_DEFAULTS: Value = Value::Object(Vec::new());
    let size = mission.whole("drones", 0..=MAX_DRONES).unwrap_or(DEFAULT_SIZE);
    let field = mission.field().child("drones", &ALL_DEFAULTS);
    let mut draft = FlockDraft::read(&field)?;
    (draft.spec.name, draft.spec.size, draft.stated.size) = ("swarm".into(), size, size.into());
    (size > 0).then_some(draft)
}
