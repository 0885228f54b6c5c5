//! The drones in the air: their bodies in the kernel's index, and their pilots beside them.

use fearless_simd::Level;
use fearless_simd::prelude::*;
use rayon::prelude::*;
use swarmtrack_kernel::{
    Batch, Body, Bounds, Boxes, Index, LANES, LaneBounds, Members, Partition, Slot, dispatch,
};

use crate::pilots::{Pilot, Pilots};

/// Fewer blocks than this are not worth waking another thread for.
pub(crate) const BLOCKS_PER_TASK: usize = 2;

#[derive(Clone, Debug)]
pub(crate) struct Fleet {
    pub index: Index,
    pub pilots: Vec<Pilots>,
    /// The box around each batch's velocities, which says whom it could soon meet.
    pub motions: Vec<Boxes>,
    /// Rises whenever a drone's slot changes.
    pub layout: u64,
}

impl Fleet {
    pub fn new(level: Level) -> Self {
        Self {
            index: Index::new(level, Partition::Grid),
            pilots: Vec::new(),
            motions: Vec::new(),
            layout: 0,
        }
    }

    pub fn count(&self) -> usize {
        self.index.count()
    }

    pub fn pilot(&self, slot: Slot) -> Pilot {
        self.pilots[slot.batch()].get(slot.lane())
    }

    pub fn add(&mut self, bodies: &[Body], pilots: &[Pilot]) {
        let members = self.index.extend(bodies);
        self.pilots.par_extend(seat(&members, |id| pilots[id as usize]));
        self.layout += 1;
    }

    /// Removes the drones that `gone` picks.
    pub fn remove(&mut self, gone: impl Fn(&Pilots, usize) -> bool) {
        for (at, pilots) in self.pilots.iter_mut().enumerate() {
            for lane in (0..self.index.batches()[at].len()).rev() {
                if gone(pilots, lane) {
                    self.index.swap_remove(Slot::new(at, lane));
                    let len = self.index.batches()[at].len();
                    pilots.set(lane, pilots.get(len));
                    pilots.pad(len);
                }
            }
        }
        self.layout += 1;
    }

    /// Flies every drone for one tick, at the acceleration that its pilot has chosen.
    /// `search_steps` is what finding neighbors cost in this tick.
    pub fn advance(&mut self, dt: f32, search_steps: u64) {
        self.index.advance(&self.pilots, |pilots| &pilots.accel, dt);
        if let Some(members) = self.index.regroup_if_due(search_steps) {
            self.pilots = seat(&members, |id| self.pilot(Slot(id))).collect();
            self.layout += 1;
        }
    }

    /// Brings [`Self::motions`] up to date.
    pub fn measure_motions(&mut self) {
        let (level, batches) = (self.index.level(), self.index.batches());
        self.motions.resize(self.index.places().blocks().len(), Boxes::EMPTY);
        let blocks = (batches.par_chunks(LANES), &mut self.motions).into_par_iter();
        blocks.with_min_len(8 * BLOCKS_PER_TASK).for_each(|(batches, motions)| {
            dispatch!(level, simd => for (at, batch) in batches.iter().enumerate() {
                motions.set(at, motion(simd, batch));
            });
        });
    }
}

#[inline(always)]
fn motion<S: Simd>(simd: S, batch: &Batch) -> Bounds {
    LaneBounds::points(batch.velocity.load(simd)).union_of(batch.live(simd))
}

fn seat(
    members: &[Members],
    pilot: impl Fn(u32) -> Pilot + Sync + Send,
) -> impl IndexedParallelIterator<Item = Pilots> {
    let batches = members.par_iter().with_min_len(LANES * BLOCKS_PER_TASK);
    batches.map(move |members| Pilots::of(members.ids().iter().map(|&id| pilot(id))))
}
