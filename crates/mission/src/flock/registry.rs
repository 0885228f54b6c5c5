//! Every flock of a mission, listed or spawned, and the checks that keep names and ids unique.
//!
//! An entry `a` derives names such as `a-2` for its copies and `a-2-7` for their drones. There may
//! be millions, so they are never listed. Instead, each name or id that the user wrote is split at
//! its trailing `-<number>` and looked up. Every check gives the same result in any order of
//! entries, so that a replay accepts what its live flight accepted.

use std::collections::{HashMap, HashSet};

use swarmtrack_model::{Draws, FlockSpec, Ignores, Roster, split_number};

use super::{RuleDistances, SpeedRange};
use swarmtrack_input::{Field, Value, quote};

/// The flocks of a mission and of its spawns, in the order that they were read.
#[derive(Clone, Debug, Default)]
pub(crate) struct FlockRegistry {
    roster: Roster,
    entries: Vec<FlockEntry>,
    /// Stated names and ids that end in `-<number>`, keyed by the entry name that could derive
    /// them.
    numbered_names: HashMap<String, Vec<NumberedName>>,
    /// Stated ids that end in `#<number>`, keyed by the id before that, and by each entry name that
    /// could derive it.
    part_like_ids: HashMap<String, Vec<String>>,
    /// The greatest size that a `resize` may give to any flock, or 0.
    any_resized_to: u32,
    /// The first entry that has a `conflicting_id`.
    first_blocked: Option<usize>,
    drones: u64,
    pub most_drones: u64,
}

/// One entry of `flocks`, or one spawn.
#[derive(Clone, Debug)]
pub(crate) struct FlockEntry {
    pub name: String,
    pub speeds: SpeedRange,
    pub ignores: Ignores,
    pub distances: RuleDistances,
    path: String,
    /// The greatest that the seed may draw, if it does.
    size: u32,
    draws: Option<Draws>,
    /// In all its copies, as declared.
    drone_count: u64,
    copies: u32,
    /// The greatest size that a `resize` gives it by name, or 0.
    resized_to: u32,
    /// An id that is taken, and that it would derive if it grew.
    conflicting_id: Option<String>,
}

impl FlockEntry {
    /// The most drones that it may have if a `resize` gives copies this size. 0 is no `resize`.
    fn drone_count_at(&self, resized_to: u32) -> u64 {
        match resized_to {
            0 => self.drone_count,
            _ => u64::from(self.size.max(resized_to)) * u64::from(self.copies),
        }
    }
}

#[derive(Clone, Debug)]
struct NumberedName {
    text: String,
    is_id: bool,
    owner: usize,
}

impl FlockRegistry {
    pub fn new(most_drones: u64) -> Self {
        Self { most_drones, ..Self::default() }
    }

    /// The most drones that can have flown by the end.
    pub fn drone_count(&self) -> u64 {
        self.drones
    }

    pub fn entries(&self) -> &[FlockEntry] {
        &self.entries
    }

    pub fn set_speeds(&mut self, entry: usize, speeds: SpeedRange) {
        self.entries[entry].speeds = speeds;
    }

    /// Records rules that an entry has at some time.
    pub fn record_distances(&mut self, entry: usize, distances: RuleDistances) {
        self.entries[entry].distances = self.entries[entry].distances.join(distances);
    }

    /// The entry that has a flock of this name.
    pub fn with_flock(&self, name: &str) -> Option<usize> {
        let first = self.roster.find_flocks(name)?.start;
        Some(self.roster.entry_index(swarmtrack_model::FlockId(first)))
    }

    /// Whether a drone has this id, or may come to have it by a `resize`.
    pub fn has_drone(&self, id: &str) -> bool {
        self.parse_drone_id(id)
            .is_some_and(|(at, number)| self.is_resized(at) || Some(number) <= self.flock_size(id))
    }

    /// The declared size of the flock that an id refers to, even if that flock is not so large.
    pub fn flock_size(&self, id: &str) -> Option<u32> {
        let flock = self.roster.find_drone(id)?.flock;
        let entry = &self.entries[self.roster.entry_index(flock)];
        let copy = flock.0 - self.roster.entry(flock).flocks.start;
        Some(entry.draws.map_or(entry.size, |draws| draws.size(copy, entry.size)))
    }

    /// The entry that may have a drone of this id, with any seed or after a `resize`.
    fn with_drone(&self, id: &str) -> Option<usize> {
        let (at, number) = self.parse_drone_id(id)?;
        (number <= self.entries[at].size || self.is_resized(at)).then_some(at)
    }

    /// The entry and drone number that an id refers to, even if the flock is not that large.
    pub fn parse_drone_id(&self, id: &str) -> Option<(usize, u32)> {
        let drone = self.roster.find_drone(id)?;
        Some((self.roster.entry_index(drone.flock), drone.number))
    }

    /// Whether a `resize` may select this entry.
    pub fn is_resized(&self, entry: usize) -> bool {
        self.entries[entry].resized_to.max(self.any_resized_to) > 0
    }

    /// Refuses a flock if it, or one of its drones, would have another's name.
    pub fn refuse_collisions(&self, flock: &FlockSpec, field: &Field) {
        let taken = |key: &str, text: &str, role: &str, owner: &str| {
            let message = format!("{} is already {role} {owner}; choose another", quote(text));
            field.child(key, &Value::Null).refuse(message);
        };
        if let Some(owner) = self.with_flock(&flock.name).map(|at| &self.entries[at]) {
            let role = if owner.name == flock.name { "the name of" } else { "a copy of" };
            return taken("name", &flock.name, role, &owner.path);
        }
        let clashes = |it: &&NumberedName| match derived_number(flock, &it.text, it.is_id) {
            Some(number) if it.is_id => number <= flock.size || self.any_resized_to > 0,
            number => number.is_some(),
        };
        if let Some(other) = self.numbered_names_of(&flock.name).find(clashes) {
            let role = if other.is_id { "a drone of" } else { "the name of" };
            field.child("name", &Value::Null).refuse(format_args!(
                "gives the name {}, which is already {role} {}; choose another",
                quote(&other.text),
                self.entries[other.owner].path
            ));
        }
        let mut own = HashSet::new();
        for (index, id) in flock.ids.iter().flatten().enumerate() {
            let grows_into = self.any_resized_to > 0 && derived_number(flock, id, true).is_some();
            let owner = if own.insert(id) && !grows_into {
                self.with_drone(id).map(|at| self.entries[at].path.clone())
            } else {
                Some(field.path())
            };
            if let Some(owner) = owner {
                taken(&format!("ids[{index}]"), id, "a drone of", &owner);
            }
        }
    }

    /// Warns of an id such as `x#1` beside a drone `x`, whose second line has that Feature id. The
    /// flock must not have been declared yet.
    pub fn warn_of_part_ids(&self, flock: &FlockSpec, field: &Field) {
        let ids = || flock.ids.iter().flatten();
        let own: HashSet<&str> = ids().map(String::as_str).collect();
        let is_own = |id: &str| {
            own.contains(id) || derived_number(flock, id, true).is_some_and(|it| it <= flock.size)
        };
        let has_stem = |id: &str| part_stem(id).is_some_and(|it| is_own(it) || self.has_drone(it));
        let of_others = || {
            let mut alike =
                ids().chain([&flock.name]).filter_map(|it| self.part_like_ids.get(it)).flatten();
            alike.find(|id| part_stem(id).is_some_and(is_own))
        };
        let Some(id) = ids().find(|id| has_stem(id)).or_else(of_others) else { return };
        field.warn(format_args!(
            "the id {} is also the Feature id of a later part of the line of {}, if that line is \
             cut; rename one of the two, or tell Features apart by their properties drone and part",
            quote(id),
            quote(part_stem(id).unwrap_or(id))
        ));
    }

    fn numbered_names_of(&self, name: &str) -> impl Iterator<Item = &NumberedName> {
        self.numbered_names.get(name).into_iter().flatten()
    }

    /// How many drones there would be with this flock.
    pub fn count_with(&self, flock: &FlockSpec) -> u64 {
        let own = match self.any_resized_to {
            0 => flock.drone_count(),
            size => u64::from(flock.size.max(size)) * u64::from(flock.copies),
        };
        self.drones.saturating_add(own)
    }

    /// Adds a flock. `path` is where the mission declares it, for messages.
    pub fn declare(&mut self, flock: &FlockSpec, path: String) {
        let owner = self.entries.len();
        let ids = || flock.ids.iter().flatten();
        for id in ids() {
            if let Some((at, _)) = self.parse_drone_id(id) {
                self.block_growth(at, id);
            }
            let stems = std::iter::successors(part_stem(id), |it| Some(split_number(it)?.0));
            for stem in stems.take(3) {
                self.part_like_ids.entry(stem.into()).or_default().push(id.clone());
            }
        }
        for (text, is_id) in ids().map(|id| (id, true)).chain([(&flock.name, false)]) {
            let stems = std::iter::successors(split_number(text), |(stem, _)| split_number(stem));
            for (stem, _) in stems.take(if is_id { 2 } else { 1 }) {
                let numbered = NumberedName { text: text.clone(), is_id, owner };
                self.numbered_names.entry(stem.into()).or_default().push(numbered);
            }
        }
        self.drones = self.count_with(flock);
        // A mission past the limit is refused, and its copies must not overflow the roster first.
        let copies = if self.drones > self.most_drones { 1 } else { flock.copies };
        self.roster.declare(&FlockSpec {
            ids: flock.ids.clone(),
            copies,
            ..FlockSpec::new(&flock.name, flock.size)
        });
        self.entries.push(FlockEntry {
            name: flock.name.clone(),
            speeds: SpeedRange::of(&flock.airframe),
            ignores: flock.ignores,
            path,
            distances: RuleDistances::NONE,
            size: flock.size,
            draws: flock.draws,
            drone_count: flock.drone_count(),
            copies: flock.copies,
            resized_to: 0,
            conflicting_id: None,
        });
        let in_the_way =
            |it: &&NumberedName| it.is_id && derived_number(flock, &it.text, true).is_some();
        let id = self.numbered_names_of(&flock.name).find(in_the_way).map(|it| it.text.clone());
        if let Some(id) = id {
            self.block_growth(owner, &id);
        }
    }

    fn block_growth(&mut self, entry: usize, id: &str) {
        self.entries[entry].conflicting_id.get_or_insert_with(|| id.into());
        self.first_blocked.get_or_insert(entry);
    }

    /// A flock among `entries`, or among all, that would derive a taken id if it grew, and that id.
    pub fn growth_conflict(&self, entries: Option<&[usize]>) -> Option<(&str, &str)> {
        let among = entries.unwrap_or(self.first_blocked.as_slice());
        among
            .iter()
            .map(|&at| &self.entries[at])
            .find_map(|entry| Some((entry.name.as_str(), entry.conflicting_id.as_deref()?)))
    }

    /// How many drones there would be if `entries`, which are distinct, or all were given this
    /// size.
    pub fn count_resized(&self, entries: Option<&[usize]>, size: u32) -> u64 {
        let gain = |entry: &FlockEntry| {
            let before = entry.resized_to.max(self.any_resized_to);
            entry.drone_count_at(before.max(size)) - entry.drone_count_at(before)
        };
        match entries {
            _ if size <= self.any_resized_to => self.drones,
            Some(entries) => entries
                .iter()
                .map(|&at| gain(&self.entries[at]))
                .fold(self.drones, u64::saturating_add),
            None => self.entries.iter().map(gain).fold(self.drones, u64::saturating_add),
        }
    }

    /// Records that `entries`, or any, may be given this size.
    pub fn resize(&mut self, entries: Option<&[usize]>, size: u32) {
        self.drones = self.count_resized(entries, size);
        match entries {
            Some(entries) => entries.iter().for_each(|&at| {
                self.entries[at].resized_to = self.entries[at].resized_to.max(size);
            }),
            None => self.any_resized_to = self.any_resized_to.max(size),
        }
    }

    /// The greatest size that an entry ever has.
    pub fn greatest_size(&self, entry: usize) -> u32 {
        self.entries[entry].size.max(self.entries[entry].resized_to).max(self.any_resized_to)
    }
}

/// The `x` of an id such as `x#1`.
fn part_stem(id: &str) -> Option<&str> {
    let (stem, digits) = id.rsplit_once('#')?;
    digits.parse::<u64>().is_ok_and(|part| part.to_string() == digits).then_some(stem)
}

/// If `flock` could derive `text` as the name of a copy, or as a drone's id at some size, the
/// number of that copy or drone.
fn derived_number(flock: &FlockSpec, text: &str, is_id: bool) -> Option<u32> {
    let copy_of = |name| {
        let (stem, copy) = split_number(name)?;
        (stem == flock.name && flock.copies > 1 && copy <= flock.copies).then_some(copy)
    };
    if !is_id {
        return copy_of(text);
    }
    let (stem, number) = split_number(text)?;
    let is_own = if flock.copies == 1 { stem == flock.name } else { copy_of(stem).is_some() };
    (is_own && number as usize > flock.ids_per_copy()).then_some(number)
}
