//! Whom a command or an effector is for.

use serde::Serialize;
use swarmtrack_model::Selection;
use utoipa::ToSchema;

use crate::flock::{Cast, read_id};
use crate::input::{Field, Value, nearest, quote};

/// Some drones, as they are at the tick where the selection is used.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Select {
    /// A flock. An entry's name covers all its copies.
    Flock(String),
    /// The group with this id.
    Group(u64),
    /// The group that this drone is in.
    GroupOf(String),
    /// These drones.
    Drones(Vec<String>),
}

impl Select {
    /// Everyone is written by leaving the selection out.
    pub(crate) fn of(selection: &Selection) -> Option<Self> {
        match selection.clone() {
            Selection::Everyone => None,
            Selection::Flock(name) => Some(Self::Flock(name)),
            Selection::Group(id) => Some(Self::Group(id)),
            Selection::GroupOf(drone) => Some(Self::GroupOf(drone)),
            Selection::Drones(drones) => Some(Self::Drones(drones)),
        }
    }
}

/// Reads a `select`, which may be left out.
pub(crate) fn read(field: Option<Field>) -> Option<Selection> {
    const NAMES: &[&str] = &["flock", "group", "group_of", "drones"];
    let Some(field) = field else { return Some(Selection::Everyone) };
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
        "group_of" => read_id(&only).map(Selection::GroupOf),
        _ => match only.each(|id| read_id(&id))? {
            drones if drones.is_empty() => only.fail("must have at least one drone's id"),
            drones => Some(Selection::Drones(drones)),
        },
    }
}

/// Refuses a selection that names someone who never flies. `field` is its `select`.
pub(crate) fn refuse_unknown(field: &Field, selection: &Selection, cast: &Cast) {
    let child = |key: &str| field.child(key, &Value::Null);
    match selection {
        Selection::Everyone | Selection::Group(_) => {}
        Selection::Flock(name) if cast.with_flock(name).is_some() => {}
        Selection::Flock(name) => child("flock").refuse(format_args!(
            "no flock is named {}; {}",
            quote(name),
            flocks_hint(name, cast)
        )),
        Selection::GroupOf(id) => refuse_unknown_drone(&child("group_of"), id, cast),
        Selection::Drones(ids) => {
            for (index, id) in ids.iter().enumerate() {
                refuse_unknown_drone(&child(&format!("drones[{index}]")), id, cast);
            }
        }
    }
}

/// Refuses the id of a drone that never flies.
pub(crate) fn refuse_unknown_drone(field: &Field, id: &str, cast: &Cast) {
    if cast.with_drone(id).is_some() {
        return;
    }
    let hint = match cast.deriving(id) {
        Some((member, _)) => format!("its flock has only {}", cast.greatest_size(member)),
        None => format!(
            "an id is <flock>-<number> or one of a flock's ids, and {}",
            flocks_hint("", cast)
        ),
    };
    field.refuse(format_args!("no drone has the id {}; {hint}", quote(id)));
}

fn flocks_hint(written: &str, cast: &Cast) -> String {
    const SEARCHED: usize = 100;
    const LISTED: usize = 5;
    let names: Vec<&str> = cast.members().iter().take(SEARCHED).map(|it| &*it.name).collect();
    match nearest(written, &names).filter(|_| written.len() > 2) {
        Some(name) => format!("did you mean {name}?"),
        None if names.is_empty() => "the mission has no flocks".into(),
        None if names.len() > LISTED => format!("the flocks are {}, …", names[..LISTED].join(", ")),
        None => format!("the flocks are {}", names.join(", ")),
    }
}

/// The distinct members that a selection is confined to, if that is known before the flight.
pub(crate) fn members(selection: &Selection, cast: &Cast) -> Option<Vec<usize>> {
    let mut members: Vec<usize> = match selection {
        Selection::Everyone | Selection::Group(_) | Selection::GroupOf(_) => return None,
        Selection::Flock(name) => cast.with_flock(name).into_iter().collect(),
        Selection::Drones(ids) => ids.iter().filter_map(|id| Some(cast.deriving(id)?.0)).collect(),
    };
    members.sort_unstable();
    members.dedup();
    Some(members)
}
