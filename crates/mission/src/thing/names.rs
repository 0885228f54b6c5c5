//! The names of things. No two things have one name, unless the first can be gone by then.
//!
//! Whether it is gone at a given moment is for the engine to say. The checks here look at the whole
//! mission, whatever its order, so that a live flight's replay passes them too.

use std::collections::{HashMap, HashSet};

use super::{Fault, Kind, ThingDraft, Zone};
use crate::flock::read_label;
use crate::ground::{PlotDraft, numbered, tidy};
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
    /// Names that have only ever meant an entry of several zones, each with the first zone's.
    bundles: HashMap<String, String>,
    counts: HashMap<&'static str, usize>,
}

impl Names {
    pub fn reserve(&mut self, draft: &ThingDraft) {
        self.reserved.insert(draft.name.clone());
    }

    pub fn note_removal(&mut self, name: &str) {
        self.removed.insert(name.into());
    }

    pub fn is_removed(&self, name: &str) -> bool {
        self.removed.contains(name)
    }

    /// Records an entry of zones that has been given its names.
    pub fn note_zone(&mut self, zone: &Zone) {
        let is_new = !self.taken.contains_key(&zone.name);
        self.note(Kind::Zone, &zone.name);
        self.note_members(&zone.name, is_new, zone.member_names());
    }

    fn note_members<'n>(
        &mut self,
        entry: &str,
        is_new: bool,
        names: impl Iterator<Item = &'n str>,
    ) {
        for name in names {
            self.bundles.remove(name);
            self.taken.insert(name.into(), Kind::Zone);
            if is_new {
                self.bundles.entry(entry.into()).or_insert_with(|| name.into());
            }
        }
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
        self.bundles.remove(name);
        self.taken.insert(name.into(), kind);
    }

    /// Gives a thing its name and records it.
    pub fn declare(&mut self, draft: &mut ThingDraft, is_added: bool) {
        self.assign(draft, is_added);
        let (entry, is_new) = (draft.name.clone(), !self.taken.contains_key(&draft.name));
        self.note_with_stem(draft.kind, draft.stem(), &draft.name);
        if let several @ [_, _, ..] = draft.plots() {
            self.note_members(
                &entry,
                is_new,
                several.iter().filter_map(|it| it.plot.name.as_deref()),
            );
        }
    }

    /// Gives a thing its default name, or refuses its own if that is taken.
    pub fn assign(&self, draft: &mut ThingDraft, is_added: bool) {
        let kind = draft.kind;
        let stem = draft.stem();
        let own_numbers = self.counts.get(stem).copied().unwrap_or(0) + 1..;
        let published = match draft.plots() {
            [only] => only.plot.name.clone(),
            _ => None,
        };
        if let Some(name) = published.filter(|_| draft.name.is_empty()) {
            // Counting up from 2 for every one of many namesakes would take their number squared.
            let others = (2..100).chain(own_numbers).map(|n| numbered(&name, n));
            let mut names = [name.clone()].into_iter().chain(others);
            draft.name =
                names.find(|it| self.owner(it, kind, is_added).is_none()).unwrap_or_default();
        } else if draft.name.is_empty() {
            draft.name = self.first_free(own_numbers.map(|n| format!("{stem}{n}")));
        } else if let Some(owner) = self.owner(&draft.name, kind, is_added) {
            let fix =
                if is_added { "choose another, or remove that first" } else { "choose another" };
            draft.object.at("name").refuse(format_args!(
                "{} is already the name of one {}; {fix}",
                quote(&draft.name),
                owner.word()
            ));
        }
        self.assign_members(&draft.name.clone(), draft.plots(), is_added);
    }

    /// Publishers repeat names and leave them out, so a Feature's may get a number.
    fn assign_members(&self, entry: &str, plots: &mut [PlotDraft], is_added: bool) {
        if let [only] = plots {
            only.plot.name.get_or_insert_with(|| tidy(entry));
            return;
        }
        let mut own = HashSet::from([entry.to_owned()]);
        let mut last_numbers: HashMap<String, usize> = HashMap::new();
        for (draft, position) in plots.iter_mut().zip(1..) {
            let stem = draft.plot.name.take().unwrap_or_else(|| numbered(entry, position));
            let mut name = stem.clone();
            while own.contains(&name) || self.owner(&name, Kind::Zone, is_added).is_some() {
                let last = last_numbers.entry(numbered(&stem, 0)).or_insert(1);
                *last += 1;
                name = numbered(&stem, *last);
            }
            own.insert(name.clone());
            draft.plot.name = Some(name);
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
        if let Some(first) = self.bundles.get(name) {
            field.refuse(format_args!(
                "{} makes several zones; remove each by its own name, such as {first:?}",
                quote(name)
            ));
        } else if !self.taken.contains_key(name) {
            field.refuse(format_args!(
                "no zone, effector, modifier pad, tether or fault is named {}",
                quote(name)
            ));
        }
    }
}
