//! Names, ids and words.

use crate::input::Field;
use crate::limits::MAX_DRONES;

const MAX_CHARS: usize = 128;

pub(super) fn read_name(field: &Field) -> Option<String> {
    // Many scripts write vowels and tones with marks, which Unicode does not count as letters.
    let allowed = |c: char| c == '-' || c.is_alphanumeric() || unicode_ident::is_xid_continue(c);
    let name = read_label(field, field.text()?.trim())?;
    match name.chars().find(|c| !allowed(*c)) {
        Some(other) => field.fail(format_args!(
            "may have only letters, digits, - and _, but {} has {other:?}",
            field.value()
        )),
        None => Some(name),
    }
}

/// A shape or a color. Letter case does not tell two apart.
pub(crate) fn read_word(field: &Field) -> Option<String> {
    read_label(field, &field.text()?.trim().to_lowercase())
}

/// An id, exactly as it is written.
pub(crate) fn read_id(field: &Field) -> Option<String> {
    read_label(field, field.text()?)
}

pub(super) fn read_ids(field: &Field, size: Option<u32>, copies: u32) -> Option<Vec<String>> {
    let ids = field.each(|id| read_id(&id))?;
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

/// Checks the text of a field that names something.
pub(crate) fn read_label(field: &Field, text: &str) -> Option<String> {
    if text.trim().is_empty() || text.chars().nth(MAX_CHARS).is_some() {
        field.expected(format_args!("text of 1 to {MAX_CHARS} characters"))
    } else if text.contains(char::is_control) {
        field.expected("text with no control characters")
    } else {
        Some(text.into())
    }
}
