//! Names and ids. Collisions are found from the entries alone, without listing derived names.

use std::collections::HashMap;

use super::draft::FlockDraft;
use crate::input::{Field, Value, quote};
use crate::limits::MAX_DRONES;

const MAX_CHARS: usize = 128;

pub(super) fn read_name(field: &Field) -> Option<String> {
    // Many scripts write vowels and tones with marks, which Unicode does not count as letters.
    let allowed = |c: char| c == '-' || c.is_alphanumeric() || unicode_ident::is_xid_continue(c);
    let name = label(field, field.text()?.trim())?;
    match name.chars().find(|c| !allowed(*c)) {
        Some(other) => field.fail(format_args!(
            "may have only letters, digits, - and _, but {} has {other:?}",
            field.value()
        )),
        None => Some(name),
    }
}

/// A shape or a color. Letter case does not tell two apart.
pub(super) fn read_word(field: &Field) -> Option<String> {
    label(field, &field.text()?.trim().to_lowercase())
}

pub(super) fn read_ids(field: &Field, size: Option<u32>, copies: u32) -> Option<Vec<String>> {
    let ids = field.each(|id| label(&id, id.text()?))?;
    let count = ids.len();
    if copies > 1 {
        field.fail(format_args!("cannot go with {copies} copies, which would all have these ids"))
    } else if !(1..=MAX_DRONES as usize).contains(&count) {
        field.fail(format_args!("must have from 1 to {MAX_DRONES} ids, not {count}"))
    } else if let Some(size) = size.filter(|size| *size as usize != count) {
        field.fail(format_args!("must have one id for each of the {size} drones, not {count}"))
    } else {
        Some(ids)
    }
}

fn label(field: &Field, text: &str) -> Option<String> {
    if text.trim().is_empty() || text.chars().nth(MAX_CHARS).is_some() {
        field.expected(format_args!("text of 1 to {MAX_CHARS} characters"))
    } else if text.contains(char::is_control) {
        field.expected("text with no control characters")
    } else {
        Some(text.into())
    }
}

/// Refuses any two flocks, and any two drones, that would have the same name.
///
/// A derived name ends in `-<number>`, so it splits in only one way. Hence flocks with different
/// names never derive the same id, and only what the user wrote needs to be looked up.
pub(super) fn refuse_collisions(drafts: &[FlockDraft]) {
    let mut entries = Entries(HashMap::new());
    for draft in drafts {
        let first = *entries.0.entry(&draft.flock.name).or_insert(draft);
        if !std::ptr::eq(first, draft) {
            refuse_taken(&draft.object.at("name"), &draft.flock.name, "the name of", first);
        }
    }
    let mut owners: HashMap<&str, &FlockDraft> = HashMap::new();
    for draft in drafts {
        if let Some(original) = entries.with_copy(&draft.flock.name) {
            refuse_taken(&draft.object.at("name"), &draft.flock.name, "a copy of", original);
        }
        for (index, id) in draft.flock.ids.iter().flatten().enumerate() {
            if let Some(owner) = owners.insert(id, draft).or_else(|| entries.with_drone(id)) {
                let field = draft.object.field().child(&format!("ids[{index}]"), &Value::Null);
                refuse_taken(&field, id, "a drone of", owner);
            }
        }
    }
}

fn refuse_taken(field: &Field, name: &str, role: &str, owner: &FlockDraft) {
    let (name, owner) = (quote(name), owner.object.field().path());
    field.refuse(format_args!("{name} is already {role} {owner}; choose another"));
}

struct Entries<'d, 'a>(HashMap<&'d str, &'d FlockDraft<'a>>);

impl<'d, 'a> Entries<'d, 'a> {
    /// The entry that has a copy of this name.
    fn with_copy(&self, name: &str) -> Option<&'d FlockDraft<'a>> {
        let (entry, copy) = split_number(name)?;
        let draft = *self.0.get(entry)?;
        (draft.flock.copies > 1 && copy <= draft.flock.copies).then_some(draft)
    }

    /// The entry that derives this id for one of its drones.
    fn with_drone(&self, id: &str) -> Option<&'d FlockDraft<'a>> {
        let (flock, number) = split_number(id)?;
        let single = self.0.get(flock).copied().filter(|draft| draft.flock.copies == 1);
        let draft = single.or_else(|| self.with_copy(flock))?;
        (draft.flock.ids.is_none() && number <= draft.flock.size).then_some(draft)
    }
}

/// Splits off a number that is spelled as derived names spell it: from 1, with no sign or padding.
fn split_number(name: &str) -> Option<(&str, u32)> {
    let (stem, digits) = name.rsplit_once('-')?;
    let number = digits.parse().ok().filter(|_| !digits.starts_with(['0', '+']))?;
    Some((stem, number))
}
