//! Some drones by id, with the slots that they are in for now.

use swarmtrack_model::DroneId;
use swarmtrack_spatial::Slot;

use crate::sampling::Rows;

#[derive(Clone, Copy, Debug)]
pub(super) struct Member {
    pub id: DroneId,
    /// As of the last call of the roll.
    pub slot: Slot,
}

impl Member {
    /// A drone whose slot is not known until the roll is called.
    pub fn new(id: DroneId) -> Self {
        Self { id, slot: Slot::default() }
    }

    /// Finds its present slot, and says whether it is still in the air.
    pub fn answers(&mut self, rows: &Rows) -> bool {
        rows.slot_of(self.id).map(|slot| self.slot = slot).is_some()
    }
}
