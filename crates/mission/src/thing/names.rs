//! The names of things. A name is unique, but an `add` may reuse that of a thing that can be gone.
//!
//! Only the engine knows whether a thing is gone at a given tick. The checks here look at the whole
//! mission, whatever its order, so that a live flight's replay passes them too.

use std::collections::{HashMap, HashSet};

use swarmtrack_input::{Field, quote};

use super::{Fault, Thing, ThingDraft, ThingKind, Zone};
use crate::geometry::{FeatureDraft, normalize, numbered};

/// The names that a mission's things have, and those that its commands remove.
#[derive(Clone, Debug, Default)]
pub(crate) struct ThingNames {
    taken: HashMap<String, ThingKind>,
    /// Names that the user chose anywhere in the mission, which no default may take first.
    reserved: HashSet<String>,
    removed: HashSet<String>,
    /// The names of entries that make several zones, each with its first zone's name. `remove` does
    /// not take these, so one is dropped from here once a single thing also has it.
    multi_zone_entries: HashMap<String, String>,
    counts: HashMap<&'static str, usize>,
}

impl ThingNames {
    pub fn reserve(&mut self, draft: &ThingDraft) {
        self.reserved.insert(draft.name.clone());
    }

    pub fn record_removal(&mut self, name: &str) {
        self.removed.insert(name.into());
    }

    pub fn is_removed(&self, name: &str) -> bool {
        self.removed.contains(name)
    }

    /// Records a thing that a command adds.
    pub fn record_thing(&mut self, thing: &Thing) {
        match thing {
            Thing::Zone(zone) => self.record_zone(zone),
            Thing::Effector(it) => self.record(ThingKind::Effector, &it.name),
            Thing::ModifierPad(it) => self.record(ThingKind::ModifierPad, &it.name),
            Thing::Tether(it) => self.record(ThingKind::Tether, &it.name),
            Thing::Fault(fault) => self.record_fault(fault),
        }
    }

    /// Records an entry of zones that has been given its names.
    pub fn record_zone(&mut self, zone: &Zone) {
        let is_new = !self.taken.contains_key(&zone.name);
        self.record(ThingKind::Zone, &zone.name);
        self.record_members(&zone.name, is_new, zone.member_names());
        self.removed.extend(zone.ending_names(&zone.name, zone.area_features().iter()));
    }

    fn record_members<'n>(
        &mut self,
        entry: &str,
        is_new: bool,
        names: impl Iterator<Item = &'n str>,
    ) {
        for name in names {
            self.multi_zone_entries.remove(name);
            self.taken.insert(name.into(), ThingKind::Zone);
            if is_new {
                self.multi_zone_entries.entry(entry.into()).or_insert_with(|| name.into());
            }
        }
    }

    /// Records a thing that has been given its names.
    pub fn record(&mut self, kind: ThingKind, name: &str) {
        self.record_with_stem(kind, kind.word(), name);
    }

    /// The same for a fault, which is numbered within its own kind.
    pub fn record_fault(&mut self, fault: &Fault) {
        self.record_with_stem(ThingKind::Fault, fault.kind.word, &fault.name);
    }

    fn record_with_stem(&mut self, kind: ThingKind, stem: &'static str, name: &str) {
        *self.counts.entry(stem).or_default() += 1;
        self.multi_zone_entries.remove(name);
        self.taken.insert(name.into(), kind);
    }

    /// Gives a thing its name and records it.
    pub fn declare(&mut self, draft: &mut ThingDraft, is_added: bool) {
        self.assign(draft, is_added);
        let (entry, is_new) = (draft.name.clone(), !self.taken.contains_key(&draft.name));
        self.record_with_stem(draft.kind, draft.stem(), &draft.name);
        if let several @ [_, _, ..] = draft.features() {
            self.record_members(
                &entry,
                is_new,
                several.iter().filter_map(|it| it.feature.name.as_deref()),
            );
        }
        if let Thing::Zone(zone) = &draft.thing {
            let features = zone.feature_drafts().iter().map(|it| &it.feature);
            self.removed.extend(zone.ending_names(&entry, features));
        }
    }

    /// Gives a thing its default name, or refuses its own if that is taken.
    pub fn assign(&self, draft: &mut ThingDraft, is_added: bool) {
        let kind = draft.kind;
        let stem = draft.stem();
        let own_numbers = self.counts.get(stem).copied().unwrap_or(0) + 1..;
        let published = match draft.features() {
            [only] => only.feature.name.clone(),
            _ => None,
        };
        if let Some(name) = published.filter(|_| draft.name.is_empty()) {
            // Always counting up from 2 would take quadratic time if many zones had one name.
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
        self.assign_members(&draft.name.clone(), draft.features(), is_added);
    }

    /// Publishers repeat names and leave them out, so a Feature's may get a number.
    fn assign_members(&self, entry: &str, features: &mut [FeatureDraft], is_added: bool) {
        if let [only] = features {
            only.feature.name.get_or_insert_with(|| normalize(entry));
            return;
        }
        let mut own = HashSet::from([entry.to_owned()]);
        let mut last_numbers: HashMap<String, usize> = HashMap::new();
        for (draft, position) in features.iter_mut().zip(1..) {
            let stem = draft.feature.name.take().unwrap_or_else(|| numbered(entry, position));
            let mut name = stem.clone();
            while own.contains(&name) || self.owner(&name, ThingKind::Zone, is_added).is_some() {
                let last = last_numbers.entry(numbered(&stem, 0)).or_insert(1);
                *last += 1;
                name = numbered(&stem, *last);
            }
            own.insert(name.clone());
            draft.feature.name = Some(name);
        }
    }

    fn first_free(&self, mut names: impl Iterator<Item = String>) -> String {
        let is_free =
            |name: &String| !self.taken.contains_key(name) && !self.reserved.contains(name);
        names.find(is_free).unwrap_or_default()
    }

    /// If this name is not available to a new thing, the kind of the thing that has it.
    fn owner(&self, name: &str, kind: ThingKind, is_added: bool) -> Option<ThingKind> {
        let owner = *self.taken.get(name)?;
        let may_have_broken = owner == ThingKind::Tether && kind == ThingKind::Tether;
        (!is_added || !(may_have_broken || self.removed.contains(name))).then_some(owner)
    }

    /// Refuses a `remove` of a name that no single thing ever has.
    pub fn refuse_unknown(&self, field: &Field, name: &str) {
        if let Some(first) = self.multi_zone_entries.get(name) {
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
