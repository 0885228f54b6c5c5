//! A flock's name, and the ids of its drones.

use swarmtrack_input::{Field, Object, Value};

use super::Flock;
use crate::fields::{Reader, ValueRange, label, reader};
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

/// Sets the flock's size to the number of `ids` for each copy, or refuses them and drops them.
pub(super) fn check_ids(mut flock: Flock, object: &Object) -> Option<Flock> {
    let Some(ids) = flock.ids.take() else { return Some(flock) };
    let (ValueRange { low, high: size }, copies) = (flock.size, flock.copies as usize);
    let (count, field, stated_size) = (ids.len(), object.at("ids"), object.at("size"));
    let is_size_stated = stated_size.as_number() == Some(f64::from(size))
        || matches!(stated_size.value(), Value::List(_));
    let drones = size as usize * copies;
    if low < size {
        field.refuse("cannot go with a range of sizes; give size as one number");
    } else if !(1..=MAX_DRONES as usize).contains(&count) {
        field.refuse(format_args!("must have from 1 to {MAX_DRONES} ids, not {count}"));
    } else if is_size_stated && drones != count {
        let parts =
            if copies > 1 { format!(" ({copies} copies of {size})") } else { String::new() };
        field.refuse(format_args!(
            "must have one id for each of the {drones} drones{parts}, not {count}"
        ));
    } else if count % copies != 0 {
        field.refuse(format_args!(
            "must have as many ids for each of the {copies} copies, but {count} is not a multiple of {copies}"
        ));
    } else {
        (flock.size, flock.ids) = (((count / copies) as u32).into(), Some(ids));
    }
    Some(flock)
}
