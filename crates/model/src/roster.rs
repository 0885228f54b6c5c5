//! The names of flocks and drones. They are derived on demand, so no string is stored per drone.

use std::fmt::Write;
use std::ops::Range;
use std::sync::Arc;

use rpds::{HashTrieMapSync, VectorSync};

use crate::FlockSpec;

/// A flock's place in the mission, with each copy counted. Later spawns follow on.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct FlockId(pub u32);

/// A drone for the length of a run. Ids sort in the mission's order.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct DroneId {
    /// The flock that it was declared in.
    pub flock: FlockId,
    /// Its number in that flock, from 1.
    pub number: u32,
}

/// One entry of the mission's `flocks`, or one spawn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RosterEntry {
    /// The entry's name, which is also the flock's if there is one copy.
    pub name: String,
    /// Its copies.
    pub flocks: Range<u32>,
    /// The user's own ids for the first drones of each copy, copy by copy.
    pub ids: Vec<String>,
    /// The user's own properties as compact JSON.
    pub properties_json: Option<String>,
    /// Some formats name the kind of aircraft.
    pub is_fixed_wing: bool,
}

impl RosterEntry {
    /// The user's own id for one of its drones, if there is one.
    #[inline]
    pub fn id_of(&self, drone: DroneId) -> Option<&str> {
        if self.ids.is_empty() {
            return None;
        }
        let per_copy = self.ids.len() / self.flocks.len();
        let own = &self.ids[(drone.flock.0 - self.flocks.start) as usize * per_copy..][..per_copy];
        own.get(drone.number as usize - 1).map(String::as_str)
    }

    /// Each of the user's own ids, with the drone that has it.
    pub fn drones_with_ids(&self) -> impl Iterator<Item = (DroneId, &str)> {
        let copies = self.ids.chunks((self.ids.len() / self.flocks.len()).max(1));
        copies.zip(self.flocks.clone()).flat_map(|(ids, flock)| {
            let drone = move |number| DroneId { flock: FlockId(flock), number };
            (1..).map(drone).zip(ids.iter().map(String::as_str))
        })
    }
}

/// The names of flocks and drones. It only grows, so a later roster reads every earlier sample.
///
/// Each kept sample holds the roster of its time. The tables are persistent, so those copies share
/// their memory, and a spawn costs the same however many came before it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Roster {
    entries: VectorSync<Arc<RosterEntry>>,
    entry_by_name: HashTrieMapSync<Arc<str>, usize>,
    drone_by_id: HashTrieMapSync<Arc<str>, DroneId>,
}

impl Roster {
    /// Adds an entry and returns the ids of its copies.
    pub fn declare(&mut self, spec: &FlockSpec) -> Range<u32> {
        let first = self.entries.last().map_or(0, |last| last.flocks.end);
        let flocks = first..first + spec.copies;
        self.entry_by_name.insert_mut(spec.name.as_str().into(), self.entries.len());
        let entry = RosterEntry {
            name: spec.name.clone(),
            flocks: flocks.clone(),
            ids: spec.ids.clone().unwrap_or_default(),
            properties_json: spec.properties_json.clone(),
            is_fixed_wing: spec.airframe.wing.is_some(),
        };
        entry
            .drones_with_ids()
            .for_each(|(drone, id)| self.drone_by_id.insert_mut(id.into(), drone));
        self.entries.push_back_mut(Arc::new(entry));
        flocks
    }

    /// Every entry, in the mission's order.
    pub fn entries(&self) -> &VectorSync<Arc<RosterEntry>> {
        &self.entries
    }

    /// The position in [`Self::entries`] of the entry that declared a flock.
    pub fn entry_index(&self, flock: FlockId) -> usize {
        let flock_count = self.entries.last().map_or(0, |last| last.flocks.end as usize);
        // Every entry has a flock, so only the further copies leave its position open. Mostly there
        // is one entry, or none has copies, and nothing is left to search.
        let mut low = (flock.0 as usize + self.entries.len()).saturating_sub(flock_count);
        let mut high = (flock.0 as usize).min(self.entries.len().saturating_sub(1));
        while low < high {
            let middle = low.midpoint(high);
            if self.entries[middle].flocks.end <= flock.0 {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        low
    }

    /// The entry that declared a flock.
    pub fn entry(&self, flock: FlockId) -> &RosterEntry {
        &self.entries[self.entry_index(flock)]
    }

    /// The flocks that a name means: all copies of an entry, or one of them.
    pub fn find_flocks(&self, name: &str) -> Option<Range<u32>> {
        let whole = self.entry_named(name).map(|entry| entry.flocks.clone());
        whole.or_else(|| self.find_copy(name).map(|flock| flock.0..flock.0 + 1))
    }

    /// The drone that a name would mean. Whether its flock has that many is the caller's to check.
    pub fn find_drone(&self, name: &str) -> Option<DroneId> {
        self.drone_by_id.get(name).copied().or_else(|| {
            let (flock, number) = split_number(name)?;
            let single = self.entry_named(flock).filter(|entry| entry.flocks.len() == 1);
            let flock = single
                .map(|entry| FlockId(entry.flocks.start))
                .or_else(|| self.find_copy(flock))?;
            let drone = DroneId { flock, number };
            self.entry(flock).id_of(drone).is_none().then_some(drone)
        })
    }

    fn entry_named(&self, name: &str) -> Option<&RosterEntry> {
        self.entry_by_name.get(name).map(|&at| &*self.entries[at])
    }

    fn find_copy(&self, name: &str) -> Option<FlockId> {
        let (entry, copy) = split_number(name)?;
        let flocks = &self.entry_named(entry)?.flocks;
        (flocks.len() > 1 && copy as usize <= flocks.len())
            .then(|| FlockId(flocks.start + copy - 1))
    }

    /// Appends `<name>`, or `<name>-<copy>` for one of several copies.
    pub fn write_flock_name(&self, flock: FlockId, out: &mut String) {
        let entry = self.entry(flock);
        out.push_str(&entry.name);
        if entry.flocks.len() > 1 {
            // Writing to a String cannot fail.
            let _ = write!(out, "-{}", flock.0 - entry.flocks.start + 1);
        }
    }

    /// Appends the user's id for the drone, or else `<flock>-<number>`.
    pub fn write_drone_name(&self, drone: DroneId, out: &mut String) {
        match self.entry(drone.flock).id_of(drone) {
            Some(id) => out.push_str(id),
            None => {
                self.write_flock_name(drone.flock, out);
                let _ = write!(out, "-{}", drone.number);
            }
        }
    }

    /// See [`Self::write_flock_name`].
    pub fn flock_name(&self, flock: FlockId) -> String {
        let mut name = String::new();
        self.write_flock_name(flock, &mut name);
        name
    }

    /// See [`Self::write_drone_name`].
    pub fn drone_name(&self, drone: DroneId) -> String {
        let mut name = String::new();
        self.write_drone_name(drone, &mut name);
        name
    }
}

/// Splits `a-b-12` into `a-b` and 12. The number must be spelled as derived names spell it, so `012`,
/// `+12` and `0` do not count.
pub fn split_number(name: &str) -> Option<(&str, u32)> {
    let (stem, digits) = name.rsplit_once('-')?;
    let number = digits.parse().ok().filter(|_| !digits.starts_with(['0', '+']))?;
    Some((stem, number))
}
