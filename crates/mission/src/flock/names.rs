//! A flock's name, and the ids of its drones.

use swarmtrack_input::{Field, Object};

use super::Flock;
use crate::fields::{Reader, label, reader};
use crate::limits::MAX_DRONES;

pub(super) fn flock_name<'a>() -> impl Reader<'a, String> {
    // Many scripts write vowels and tones with marks, which Unicode does not count as letters.
    let allowed = |c: char| c == '-' || c.is_alphanumeric() || unicode_ident::is_xid_continue(c);
    let read = move |field: &Field<'a>| {
        let name = label().read(field)?;
        match name.chars().find(|c| !allowed(*c)) {
            Some(other) => field.fail(format_args!(
                "may have only letters, digits, - and _, but {} has {other:?}",
                field.value()
            )),
            None => Some(name),
        }
    };
    reader(read, |all| label().schema(all))
}

/// Sets the flock's size to the number of its `ids`, or refuses them and drops them.
pub(super) fn check_ids(mut flock: Flock, object: &Object) -> Option<Flock> {
    let Some(ids) = flock.ids.take() else { return Some(flock) };
    let (Flock { size, copies, .. }, count, field) = (&flock, ids.len(), object.at("ids"));
    let is_size_stated = object.at("size").as_number() == Some(f64::from(*size));
    if *copies > 1 {
        field
            .refuse(format_args!("cannot go with {copies} copies, which would all have these ids"));
    } else if !(1..=MAX_DRONES as usize).contains(&count) {
        field.refuse(format_args!("must have from 1 to {MAX_DRONES} ids, not {count}"));
    } else if is_size_stated && *size as usize != count {
        field.refuse(format_args!("must have one id for each of the {size} drones, not {count}"));
    } else {
        (flock.size, flock.ids) = (count as u32, Some(ids));
    }
    Some(flock)
}
