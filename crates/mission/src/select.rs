//! Whom a command or an effector is for.

use serde_json::{Value as Json, json};
use swarmtrack_input::{Field, Value, nearest, quote};
use swarmtrack_model::Selection;

use crate::fields::{
    Components, Member, Omittable, Reader, closed_object, id, list, member, reader, required,
};
use crate::flock::FlockRegistry;

/// A `select` field. Leaving it out selects everyone.
pub(crate) fn selection<'a>() -> impl Member<'a, Selection> {
    member(|it, name| it.get(name).map_or(Some(Selection::Everyone), |it| read(&it)), schema)
}

/// A selection in a list, where null selects everyone.
pub(crate) fn nullable<'a>() -> impl Reader<'a, Selection> {
    reader(
        |it| if *it.value() == Value::Null { Some(Selection::Everyone) } else { read(it) },
        |all| json!({"oneOf": [schema(all), {"type": "null"}]}),
    )
}

impl Omittable for Selection {
    fn is_omitted(&self) -> bool {
        *self == Self::Everyone
    }
}

fn schema(all: &mut Components) -> Json {
    let forms = [
        ("flock", "A flock. An entry's name covers all its copies.", json!({"type": "string"})),
        (
            "group",
            "The group with this id.",
            json!({"type": "integer", "format": "int64", "minimum": 1}),
        ),
        ("group_of", "The group that this drone is in.", id().schema(all)),
        ("drones", "These drones.", list(id()).annotated("minItems", 1).schema(all)),
    ];
    let forms =
        forms.map(|(name, doc, schema)| closed_object(doc, [(name, doc, required(schema))]));
    all.one_of(
        "Select",
        "Some drones, as they are at the tick where the selection is used.",
        &forms,
    )
}

fn read(field: &Field) -> Option<Selection> {
    const NAMES: &[&str] = &["flock", "group", "group_of", "drones"];
    let object = field.object(NAMES)?;
    let mut given = NAMES.iter().filter_map(|name| Some((*name, object.get(name)?)));
    let (Some((name, only)), None) = (given.next(), given.next()) else {
        return field.fail(
            "must have exactly one of flock, group, group_of and drones; leave it out for everyone",
        );
    };
    match name {
        "flock" => only.text().map(|name| Selection::Flock(name.trim().into())),
        "group" => only.whole(1..=u64::MAX).map(Selection::Group),
        "group_of" => id().read(&only).map(Selection::GroupOf),
        _ => match list(id()).read(&only)? {
            drones if drones.is_empty() => only.fail("must have at least one drone's id"),
            drones => Some(Selection::Drones(drones)),
        },
    }
}

/// Refuses a selection that names a flock or a drone that the mission never has. `field` is its
/// `select`.
pub(crate) fn refuse_unknown(field: &Field, selection: &Selection, registry: &FlockRegistry) {
    let child = |key: &str| field.child(key, &Value::Null);
    match selection {
        Selection::Everyone | Selection::Group(_) => {}
        Selection::Flock(name) if registry.with_flock(name).is_some() => {}
        Selection::Flock(name) => child("flock").refuse(format_args!(
            "no flock is named {}; {}",
            quote(name),
            flocks_hint(name, registry)
        )),
        Selection::GroupOf(id) => refuse_unknown_drone(&child("group_of"), id, registry),
        Selection::Drones(ids) => {
            for (index, id) in ids.iter().enumerate() {
                refuse_unknown_drone(&child(&format!("drones[{index}]")), id, registry);
            }
        }
    }
}

/// Refuses the id of a drone that never flies.
pub(crate) fn refuse_unknown_drone(field: &Field, id: &str, registry: &FlockRegistry) {
    if registry.has_drone(id) {
        return;
    }
    let hint = match registry.flock_size(id) {
        Some(size) => format!("its flock has only {size}"),
        None => format!(
            "an id is <flock>-<number> or one of a flock's ids, and {}",
            flocks_hint("", registry)
        ),
    };
    field.refuse(format_args!("no drone has the id {}; {hint}", quote(id)));
}

fn flocks_hint(written: &str, registry: &FlockRegistry) -> String {
    const SEARCHED: usize = 100;
    const LISTED: usize = 5;
    let names: Vec<&str> = registry.entries().iter().take(SEARCHED).map(|it| &*it.name).collect();
    match nearest(written, &names).filter(|_| written.len() > 2) {
        Some(name) => format!("did you mean {name}?"),
        None if names.is_empty() => "the mission has no flocks".into(),
        None if names.len() > LISTED => format!("the flocks are {}, …", names[..LISTED].join(", ")),
        None => format!("the flocks are {}", names.join(", ")),
    }
}

/// The flock entries that a selection can match, or `None` if only the flight can tell.
pub(crate) fn entries(selection: &Selection, registry: &FlockRegistry) -> Option<Vec<usize>> {
    let mut entries: Vec<usize> = match selection {
        Selection::Everyone | Selection::Group(_) | Selection::GroupOf(_) => return None,
        Selection::Flock(name) => registry.with_flock(name).into_iter().collect(),
        Selection::Drones(ids) => {
            ids.iter().filter_map(|id| Some(registry.parse_drone_id(id)?.0)).collect()
        }
    };
    entries.sort_unstable();
    entries.dedup();
    Some(entries)
}
