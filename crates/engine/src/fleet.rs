//! The drones in the air: their bodies in the kernel's index, and their pilots beside them.

use fearless_simd::Level;
use fearless_simd::prelude::*;
use rayon::prelude::*;
use swarmtrack_model::{DroneId, IndexKind};
use swarmtrack_spatial::{
    Batch, Body, Bounds, Boxes, Index, LANES, LaneBounds, Members, Partition, Slot, dispatch,
    prefetch_after,
};

use crate::pilots::{Pilot, Pilots};
use crate::zoning::Outlook;

/// Fewer blocks than this are not worth waking another thread for.
pub(crate) const BLOCKS_PER_TASK: usize = 2;

#[derive(Clone, Debug)]
pub(crate) struct Fleet {
    pub index: Index,
    pub pilots: Vec<Pilots>,
    /// The box around each batch's velocities, which says whom it could soon meet.
    pub motions: Vec<Boxes>,
    /// The walls around each batch. There are none while there is no zone or boundary.
    pub outlooks: Vec<Outlook>,
    /// Rises whenever a drone's slot changes.
    pub layout: u64,
}

impl Fleet {
    pub fn new(level: Level, kind: IndexKind) -> Self {
        let partition = match kind {
            IndexKind::Grid => Partition::Grid,
            IndexKind::Octree => Partition::Octree,
        };
        Self {
            index: Index::new(level, partition),
            pilots: Vec::new(),
            motions: Vec::new(),
            outlooks: Vec::new(),
            layout: 0,
        }
    }

    pub fn count(&self) -> usize {
        self.index.count()
    }

    pub fn pilot(&self, slot: Slot) -> Pilot {
        self.pilots[slot.batch()].get(slot.lane())
    }

    pub fn id(&self, slot: Slot) -> DroneId {
        self.pilots[slot.batch()].id[slot.lane()]
    }

    /// The slots of the drones that `picks` picks, in rising order.
    pub fn slots_where(&self, picks: impl Fn(DroneId) -> bool) -> Vec<Slot> {
        self.index.slots().filter(|&slot| picks(self.id(slot))).collect()
    }

    pub fn add(&mut self, bodies: &[Body], pilots: &[Pilot]) {
        let members = self.index.extend(bodies);
        self.pilots.par_extend(seat(&members, |id| pilots[id as usize]));
        self.layout += 1;
    }

    /// Removes these drones and returns who they were. Other drones may change their slots.
    pub fn remove(&mut self, mut slots: Vec<Slot>) -> Vec<DroneId> {
        let gone = slots.iter().map(|&slot| self.id(slot)).collect();
        // From the back, so that the drone which fills a gap is one that stays.
        slots.sort_unstable();
        for &slot in slots.iter().rev() {
            self.index.swap_remove(slot);
            let (pilots, len) =
                (&mut self.pilots[slot.batch()], self.index.batches()[slot.batch()].len());
            pilots.set(slot.lane(), pilots.get(len));
            pilots.pad(len);
            self.layout += 1;
        }
        gone
    }

    /// Puts these drones in a squad.
    pub fn enlist(&mut self, slots: &[Slot], squad: u32) {
        for slot in slots {
            let pilots = &mut self.pilots[slot.batch()];
            pilots.squad[slot.lane()] = squad;
            pilots.pad(self.index.batches()[slot.batch()].len());
        }
    }

    /// `kind` is that profile's.
    pub fn set_profile(&mut self, slot: Slot, profile: u32, kind: u32) {
        let pilots = &mut self.pilots[slot.batch()];
        pilots.profile[slot.lane()] = profile;
        pilots.pad(self.index.batches()[slot.batch()].len());
        self.index.set_kind(slot, kind);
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
                prefetch_after(batches, at + 2);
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
