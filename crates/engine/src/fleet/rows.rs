//! The drones in the mission's order. The index keeps them in the order of space instead.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use swarmtrack_model::DroneId;
use swarmtrack_spatial::{LANES, Slot};

/// Every drone by rising id, which is the order of a sample's rows, and the slot that it is in.
#[derive(Clone, Debug)]
pub(crate) struct Rows {
    pub drones: Arc<[DroneId]>,
    pub slots: Vec<Slot>,
    /// The row of the drone in each slot. That of an unused slot means nothing.
    pub by_slot: Vec<u32>,
}

impl Rows {
    /// If the drones are those of `earlier`, that list is shared. Readers of samples rely on this to
    /// tell cheaply that nobody has come or gone.
    fn sorted(mut rows: Vec<(DroneId, Slot)>, earlier: &Arc<[DroneId]>) -> Self {
        rows.par_sort_unstable_by_key(|&(id, _)| {
            u64::from(id.flock.0) << 32 | u64::from(id.number)
        });
        let drones = rows.iter().map(|&(id, _)| id);
        let is_same = drones.clone().eq(earlier.iter().copied());
        let slot_count = rows.iter().map(|&(_, slot)| (slot.batch() + 1) * LANES).max();
        let mut by_slot = vec![0; slot_count.unwrap_or(0)];
        (0..).zip(&rows).for_each(|(row, &(_, slot))| by_slot[slot.0 as usize] = row);
        Self {
            by_slot,
            drones: if is_same { Arc::clone(earlier) } else { drones.collect() },
            slots: rows.iter().map(|&(_, slot)| slot).collect(),
        }
    }

    /// Where a drone is, if it is in the air.
    pub fn slot_of(&self, drone: DroneId) -> Option<Slot> {
        self.drones.binary_search(&drone).ok().map(|row| self.slots[row])
    }

    /// Looks up the slots of drones that are mostly of one flock. Returns false if one is no longer
    /// in the air, and leaves its slot as it was.
    pub fn relocate<'a>(&self, members: impl IntoIterator<Item = &'a mut DroneRef>) -> bool {
        let (mut last_row, mut last_number, mut has_all) = (0_usize, 0, true);
        for member in members {
            // Unless some have gone, a flock's drones are in consecutive rows.
            let guess = last_row.wrapping_add(member.id.number as usize).wrapping_sub(last_number);
            let row = Some(guess).filter(|&row| self.drones.get(row) == Some(&member.id));
            match row.or_else(|| self.drones.binary_search(&member.id).ok()) {
                Some(row) => {
                    (member.slot, last_row, last_number) =
                        (self.slots[row], row, member.id.number as usize);
                }
                None => has_all = false,
            }
        }
        has_all
    }
}

/// [`Rows`] that are sorted on first use, since the layout may change many times between uses.
#[derive(Clone, Default)]
pub(super) struct RowCache {
    rows: OnceLock<Rows>,
    earlier_drones: Arc<[DroneId]>,
    /// The last rows, while only a few drones have come, gone or moved since. With those changes they
    /// still answer look-ups, so that a command after a spawn need not sort every drone.
    outdated: Option<Rows>,
    /// The new slot of each of those drones, or `None` if it has gone.
    changes: BTreeMap<DroneId, Option<Slot>>,
}

impl RowCache {
    pub fn get(&self, unsorted: impl FnOnce() -> Vec<(DroneId, Slot)>) -> &Rows {
        self.rows.get_or_init(|| Rows::sorted(unsorted(), &self.earlier_drones))
    }

    pub fn invalidate(&mut self) {
        if let Some(rows) = self.rows.take() {
            self.earlier_drones = rows.drones;
        }
        self.outdated = None;
        self.changes.clear();
    }

    /// Notes that one drone has a new slot, or none.
    pub fn note(&mut self, drone: DroneId, slot: Option<Slot>) {
        if let Some(rows) = self.rows.take() {
            self.earlier_drones = Arc::clone(&rows.drones);
            self.outdated = Some(rows);
            self.changes.clear();
        }
        match &self.outdated {
            // Past this, sorting anew costs no more than the changes have.
            Some(rows) if self.changes.len() > rows.slots.len() / 8 => self.invalidate(),
            Some(_) => _ = self.changes.insert(drone, slot),
            None => {}
        }
    }

    /// The slots of the drones with these ids, in no order.
    pub fn find(
        &self,
        ids: RangeInclusive<DroneId>,
        unsorted: impl FnOnce() -> Vec<(DroneId, Slot)>,
    ) -> impl Iterator<Item = Slot> {
        static NONE: BTreeMap<DroneId, Option<Slot>> = BTreeMap::new();
        let (rows, changes) = match (self.rows.get(), &self.outdated) {
            (None, Some(outdated)) => (outdated, &self.changes),
            _ => (self.get(unsorted), &NONE),
        };
        let (first, last) = (rows.drones.partition_point(|id| id < ids.start()), *ids.end());
        let known = rows.drones[first..].iter().zip(&rows.slots[first..]);
        let unchanged = known
            .take_while(move |(id, _)| **id <= last)
            .filter(|(id, _)| !changes.contains_key(id));
        unchanged.map(|(_, &slot)| slot).chain(changes.range(ids).filter_map(|(_, &slot)| slot))
    }
}

/// It follows from the rest of the fleet, so two states that differ only here print alike.
impl fmt::Debug for RowCache {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("RowCache")
    }
}

/// A drone's id with its slot. The slot is good until the fleet's layout changes.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct DroneRef {
    pub id: DroneId,
    pub slot: Slot,
}

impl DroneRef {
    /// A drone whose slot has yet to be looked up.
    pub fn new(id: DroneId) -> Self {
        Self { id, slot: Slot::default() }
    }

    /// Looks up its present slot. Returns false if it is no longer in the air.
    pub fn relocate(&mut self, rows: &Rows) -> bool {
        rows.slot_of(self.id).map(|slot| self.slot = slot).is_some()
    }
}
