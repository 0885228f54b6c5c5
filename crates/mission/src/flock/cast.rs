//! Everyone who flies in a mission, at its start or later.
//!
//! Collisions are found from the entries alone, without listing derived names. A derived name ends
//! in `-<number>`, so it splits in only one way, and only what the user wrote is looked up. Each
//! check gives the same verdict in whichever order the entries arrive, so that what a live flight
//! accepted is accepted again in its replay.

use std::collections::{HashMap, HashSet};

use swarmtrack_model::{FlockSpec, Ignores, Roster};

use super::Speeds;
use crate::input::{Field, Value, quote};

/// The flocks of a mission and of its spawns, in the order that they were read.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cast {
    roster: Roster,
    members: Vec<Member>,
    /// Names and ids that an entry of the key's name might derive too.
    lookalikes: HashMap<String, Vec<Lookalike>>,
    /// The greatest size that a `resize` may give to any flock, or 0.
    any_resized_to: u32,
    /// The first member that cannot grow.
    first_cramped: Option<usize>,
    drones: u64,
    pub most_drones: u64,
}

/// One entry of `flocks`, or one spawn.
#[derive(Clone, Debug)]
pub(crate) struct Member {
    pub name: String,
    pub speeds: Speeds,
    pub ignores: Ignores,
    path: String,
    size: u32,
    copies: u32,
    /// The greatest size that a `resize` gives it by name, or 0.
    resized_to: u32,
    /// An id that is taken, and that it would derive if it grew.
    cramped_by: Option<String>,
}

#[derive(Clone, Debug)]
struct Lookalike {
    text: String,
    is_id: bool,
    owner: usize,
}

impl Cast {
    pub fn of_at_most(most_drones: u64) -> Self {
        Self { most_drones, ..Self::default() }
    }

    /// The most drones that can have flown by the end.
    pub fn drone_count(&self) -> u64 {
        self.drones
    }

    pub fn members(&self) -> &[Member] {
        &self.members
    }

    pub fn set_speeds(&mut self, member: usize, speeds: Speeds) {
        self.members[member].speeds = speeds;
    }

    /// The member that has a flock of this name.
    pub fn with_flock(&self, name: &str) -> Option<usize> {
        let first = self.roster.find_flocks(name)?.start;
        Some(self.roster.entry_index(swarmtrack_model::FlockId(first)))
    }

    /// The member that has a drone of this id, or may come to have one by a `resize`.
    pub fn with_drone(&self, id: &str) -> Option<usize> {
        let (at, number) = self.deriving(id)?;
        (number <= self.members[at].size || self.is_resized(at)).then_some(at)
    }

    /// The member and number that an id would mean, however large the number.
    pub fn deriving(&self, id: &str) -> Option<(usize, u32)> {
        let drone = self.roster.find_drone(id)?;
        Some((self.roster.entry_index(drone.flock), drone.number))
    }

    fn is_resized(&self, member: usize) -> bool {
        self.members[member].resized_to.max(self.any_resized_to) > 0
    }

    /// Refuses a flock if it, or one of its drones, would have another's name.
    pub fn refuse_collisions(&self, flock: &FlockSpec, field: &Field) {
        let taken = |key: &str, text: &str, role: &str, owner: &str| {
            let message = format!("{} is already {role} {owner}; choose another", quote(text));
            field.child(key, &Value::Null).refuse(message);
        };
        if let Some(owner) = self.with_flock(&flock.name).map(|at| &self.members[at]) {
            let role = if owner.name == flock.name { "the name of" } else { "a copy of" };
            return taken("name", &flock.name, role, &owner.path);
        }
        let clashes = |it: &&Lookalike| match derived_number(flock, &it.text, it.is_id) {
            Some(number) if it.is_id => number <= flock.size || self.any_resized_to > 0,
            number => number.is_some(),
        };
        if let Some(other) = self.lookalikes_of(&flock.name).find(clashes) {
            let role = if other.is_id { "a drone of" } else { "the name of" };
            field.child("name", &Value::Null).refuse(format_args!(
                "gives the name {}, which is already {role} {}; choose another",
                quote(&other.text),
                self.members[other.owner].path
            ));
        }
        let mut own = HashSet::new();
        for (index, id) in flock.ids.iter().flatten().enumerate() {
            let grows_into = self.any_resized_to > 0 && derived_number(flock, id, true).is_some();
            let owner = if own.insert(id) && !grows_into {
                self.with_drone(id).map(|at| self.members[at].path.clone())
            } else {
                Some(field.path())
            };
            if let Some(owner) = owner {
                taken(&format!("ids[{index}]"), id, "a drone of", &owner);
            }
        }
    }

    fn lookalikes_of(&self, name: &str) -> impl Iterator<Item = &Lookalike> {
        self.lookalikes.get(name).into_iter().flatten()
    }

    /// How many drones there would be with this flock.
    pub fn count_with(&self, flock: &FlockSpec) -> u64 {
        let own = u64::from(flock.size.max(self.any_resized_to)) * u64::from(flock.copies);
        self.drones.saturating_add(own)
    }

    /// Adds a flock, which `path` points to in the mission.
    pub fn declare(&mut self, flock: &FlockSpec, path: String) {
        let owner = self.members.len();
        let ids = || flock.ids.iter().flatten();
        for id in ids() {
            if let Some((at, _)) = self.deriving(id) {
                self.cramp(at, id);
            }
        }
        for (text, is_id) in ids().map(|id| (id, true)).chain([(&flock.name, false)]) {
            let stems = std::iter::successors(split_number(text), |(stem, _)| split_number(stem));
            for (stem, _) in stems.take(if is_id { 2 } else { 1 }) {
                let lookalike = Lookalike { text: text.clone(), is_id, owner };
                self.lookalikes.entry(stem.into()).or_default().push(lookalike);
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
        self.members.push(Member {
            name: flock.name.clone(),
            speeds: Speeds::of(&flock.airframe),
            ignores: flock.ignores,
            path,
            size: flock.size,
            copies: flock.copies,
            resized_to: 0,
            cramped_by: None,
        });
        let in_the_way =
            |it: &&Lookalike| it.is_id && derived_number(flock, &it.text, true).is_some();
        let id = self.lookalikes_of(&flock.name).find(in_the_way).map(|it| it.text.clone());
        if let Some(id) = id {
            self.cramp(owner, &id);
        }
    }

    fn cramp(&mut self, member: usize, id: &str) {
        self.members[member].cramped_by.get_or_insert_with(|| id.into());
        self.first_cramped.get_or_insert(member);
    }

    /// A flock among `members`, or among all, that would derive a taken id if it grew, and that id.
    pub fn cramped(&self, members: Option<&[usize]>) -> Option<(&str, &str)> {
        let among = members.unwrap_or(self.first_cramped.as_slice());
        among
            .iter()
            .map(|&at| &self.members[at])
            .find_map(|member| Some((member.name.as_str(), member.cramped_by.as_deref()?)))
    }

    /// How many drones there would be if `members`, which are distinct, or all were given this size.
    pub fn count_resized(&self, members: Option<&[usize]>, size: u32) -> u64 {
        let gain = |member: &Member| {
            let most = member.size.max(member.resized_to).max(self.any_resized_to);
            u64::from(size.saturating_sub(most)) * u64::from(member.copies)
        };
        match members {
            _ if size <= self.any_resized_to => self.drones,
            Some(members) => members
                .iter()
                .map(|&at| gain(&self.members[at]))
                .fold(self.drones, u64::saturating_add),
            None => self.members.iter().map(gain).fold(self.drones, u64::saturating_add),
        }
    }

    /// Records that `members`, or any, may be given this size.
    pub fn resize(&mut self, members: Option<&[usize]>, size: u32) {
        self.drones = self.count_resized(members, size);
        match members {
            Some(members) => members.iter().for_each(|&at| {
                self.members[at].resized_to = self.members[at].resized_to.max(size);
            }),
            None => self.any_resized_to = self.any_resized_to.max(size),
        }
    }

    /// The greatest size that a member ever has.
    pub fn greatest_size(&self, member: usize) -> u32 {
        self.members[member].size.max(self.members[member].resized_to).max(self.any_resized_to)
    }
}

/// The number of the copy, or of the drone, for which a flock of any size would derive `text`.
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
    (is_own && number as usize > flock.ids.as_ref().map_or(0, Vec::len)).then_some(number)
}

/// Splits off a number that is spelled as derived names spell it: from 1, with no sign or padding.
fn split_number(name: &str) -> Option<(&str, u32)> {
    let (stem, digits) = name.rsplit_once('-')?;
    let number = digits.parse().ok().filter(|_| !digits.starts_with(['0', '+']))?;
    Some((stem, number))
}
