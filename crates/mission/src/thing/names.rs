//! The names of things. No two things have one name, unless the first can be gone by then.
//!
//! Whether it is gone at a given moment is for the engine to say. The checks here look at the whole
//! mission, whatever its order, so that a live flight's replay passes them too.

use std::collections::{HashMap, HashSet};

use super::{Fault, Kind, ThingDraft};
use crate::flock::read_label;
use crate::input::{Field, quote};

/// Any text, since published zones have spaces and punctuation in their names.
pub(crate) fn read(field: &Field) -> Option<String> {
    read_label(field, field.text()?.trim())
}

/// The names that a mission's things have, and those that its commands remove.
#[derive(Clone, Debug, Default)]
pub(crate) struct Names {
    taken: HashMap<String, Kind>,
    /// Names that the user chose anywhere in the mission, which no default may take first.
    reserved: HashSet<String>,
    removed: HashSet<String>,
    counts: HashMap<&'static str, usize>,
}

impl Names {
    pub fn reserve(&mut self, draft: &ThingDraft) {
        self.reserved.insert(draft.name.clone());
    }

    pub fn note_removal(&mut self, name: &str) {
        self.removed.insert(name.into());
    }

    /// Records a thing that has been given its names.
    pub fn note(&mut self, kind: Kind, name: &str) {
        self.note_with_stem(kind, kind.word(), name);
    }

    /// The same for a fault, which is numbered within its own kind.
    pub fn note_fault(&mut self, fault: &Fault) {
        self.note_with_stem(Kind::Fault, fault.kind.word(), &fault.name);
    }

    fn note_with_stem(&mut self, kind: Kind, stem: &'static str, name: &str) {
        *self.counts.entry(stem).or_default() += 1;
        self.taken.insert(name.into(), kind);
    }

    /// Gives a thing its name and records it.
    pub fn enroll(&mut self, draft: &mut ThingDraft, is_added: bool) {
        self.assign(draft, is_added);
        self.note_with_stem(draft.kind, draft.stem(), &draft.name);
    }

    /// Gives a thing its default name, or refuses its own if that is taken.
    pub fn assign(&self, draft: &mut ThingDraft, is_added: bool) {
        let kind = draft.kind;
        if draft.name.is_empty() {
            let stem = draft.stem();
            let count = self.counts.get(stem).copied().unwrap_or(0);
            let numbered = (count + 1..).map(|n| format!("{stem}{n}"));
            draft.name = self.first_free(numbered);
        } else if let Some(owner) = self.owner(&draft.name, kind, is_added) {
            let fix =
                if is_added { "choose another, or remove that first" } else { "choose another" };
            draft.object.at("name").refuse(format_args!(
                "{} is already the name of one {}; {fix}",
                quote(&draft.name),
                owner.word()
            ));
        }
    }

    fn first_free(&self, mut names: impl Iterator<Item = String>) -> String {
        let is_free =
            |name: &String| !self.taken.contains_key(name) && !self.reserved.contains(name);
        names.find(is_free).unwrap_or_default()
    }

    /// The kind of the thing that keeps this name from a new one.
    fn owner(&self, name: &str, kind: Kind, is_added: bool) -> Option<Kind> {
        let owner = *self.taken.get(name)?;
        let may_have_broken = owner == Kind::Tether && kind == Kind::Tether;
        (!is_added || !(may_have_broken || self.removed.contains(name))).then_some(owner)
    }

    /// Refuses the removal of what is never there.
    pub fn refuse_unknown(&self, field: &Field, name: &str) {
        if !self.taken.contains_key(name) {
            field.refuse(format_args!(
                "no zone, effector, modifier pad, tether or fault is named {}",
                quote(name)
            ));
        }
    }
}
