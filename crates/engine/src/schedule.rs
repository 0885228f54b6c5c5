//! Which drones are steered in a tick.
//!
//! Looking at neighbors is most of a tick's work, so all drones choose a new desired velocity only in
//! every other tick. In between they keep it, and the airframe and the guard work as always. Only the
//! *urgent* drones are steered then too: those that have just been commanded or spawned, are close to
//! another drone or a zone, or must be exact because they fly a pattern, take off, land or stage a near miss.

use rayon::prelude::*;
use swarmtrack_spatial::{Slot, bits};

use crate::fleet::Fleet;

#[derive(Clone, Debug, Default)]
pub(crate) struct Schedule {
    /// How long until all drones are steered again, if they are in this tick.
    pub period_s: Option<f32>,
    /// Otherwise the lanes of each batch that are.
    urgent: Vec<u16>,
}

impl Schedule {
    pub fn update(&mut self, period_s: Option<f32>, fleet: &Fleet) {
        self.period_s = period_s;
        self.urgent.clear();
        if period_s.is_none() {
            self.urgent.par_extend(fleet.urgent_lanes());
        }
    }

    pub fn steers_all(&self) -> bool {
        self.period_s.is_some()
    }

    pub fn steers_any(&self) -> bool {
        self.steers_all() || self.urgent.iter().any(|&lanes| lanes != 0)
    }

    /// The drones that are steered, if not all are.
    pub fn urgent(&self) -> Option<impl Iterator<Item = Slot>> {
        let slots =
            |(at, &lanes): (usize, &u16)| bits(lanes.into()).map(move |lane| Slot::new(at, lane));
        (!self.steers_all()).then(|| self.urgent.iter().enumerate().flat_map(slots))
    }

    /// The lanes of a batch that are steered, as bits.
    #[inline(always)]
    pub fn lanes(&self, batch: usize) -> u64 {
        self.urgent.get(batch).map_or(u16::MAX, |&lanes| lanes).into()
    }

    #[inline]
    pub fn steers(&self, slot: Slot) -> bool {
        self.lanes(slot.batch()) >> slot.lane() & 1 == 1
    }
}
