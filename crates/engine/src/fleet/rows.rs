//! The drones in the mission's order. The index keeps them in the order of space instead.

use std::fmt;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use swarmtrack_model::DroneId;
use swarmtrack_spatial::Slot;

/// Every drone by rising id, which is the order of a sample's rows, and the slot that it is in.
#[derive(Clone, Debug)]
pub(crate) struct Rows {
    pub drones: Arc<[DroneId]>,
    pub slots: Vec<Slot>,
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
        Self {
            drones: if is_same { Arc::clone(earlier) } else { drones.collect() },
            slots: rows.iter().map(|&(_, slot)| slot).collect(),
        }
    }

    /// Where a drone is, if it is in the air.
    pub fn slot_of(&self, drone: DroneId) -> Option<Slot> {
        self.drones.binary_search(&drone).ok().map(|row| self.slots[row])
    }
}

/// [`Rows`] that are sorted on first use, since the layout may change many times between uses.
#[derive(Clone, Default)]
pub(super) struct RowCache {
    rows: OnceLock<Rows>,
    earlier_drones: Arc<[DroneId]>,
}

impl RowCache {
    pub fn get(&self, unsorted: impl FnOnce() -> Vec<(DroneId, Slot)>) -> &Rows {
        self.rows.get_or_init(|| Rows::sorted(unsorted(), &self.earlier_drones))
    }

    pub fn invalidate(&mut self) {
        if let Some(rows) = self.rows.take() {
            self.earlier_drones = rows.drones;
        }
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
