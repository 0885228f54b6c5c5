//! The drones in the air: their bodies in the kernel's index, and their pilots beside them.

use fearless_simd::Level;
use fearless_simd::prelude::*;
use rayon::prelude::*;
use swarmtrack_kernel::{
    Batch, Body, Bounds, Boxes, Index, LANES, LaneBounds, Members, Slot, dispatch,
};

use crate::pilots::{Pilot, Pilots};

/// Fewer blocks than this are not worth waking another thread for.
pub(crate) const BLOCKS_PER_TASK: usize = 2;

/// Regrouping costs about as much per drone as this many steps of the neighbor search.
const REGROUP_STEPS_PER_DRONE: u64 = 40;

/// Flocks further apart than this get batches of their own.
const BATCH_GAP_M: f32 = 40.0;

#[derive(Clone, Debug)]
pub(crate) struct Fleet {
    pub index: Index,
    pub pilots: Vec<Pilots>,
    /// The box around each batch's velocities, which says whom it could soon meet.
    pub motions: Vec<Boxes>,
    /// Rises whenever a drone's slot changes.
    pub layout: u64,
    count: usize,
    /// The cheapest search since the last regrouping, and what searches have cost beyond that.
    least_steps: u64,
    wasted_steps: u64,
}

impl Fleet {
    pub fn new(level: Level) -> Self {
        Self {
            index: Index::new(level),
            pilots: Vec::new(),
            motions: Vec::new(),
            layout: 0,
            count: 0,
            least_steps: u64::MAX,
            wasted_steps: 0,
        }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn pilot(&self, slot: Slot) -> Pilot {
        self.pilots[slot.batch()].get(slot.lane())
    }

    pub fn add(&mut self, bodies: &[Body], pilots: &[Pilot]) {
        let members = self.index.extend(bodies, BATCH_GAP_M);
        self.pilots.par_extend(seat(&members, |id| pilots[id as usize]));
        self.count += bodies.len();
        self.relaid();
    }

    /// Removes the drones that `gone` picks.
    pub fn remove(&mut self, gone: impl Fn(&Pilots, usize) -> bool) {
        for (at, pilots) in self.pilots.iter_mut().enumerate() {
            let batch = self.index.batch_mut(at);
            for lane in (0..batch.len()).rev() {
                if gone(pilots, lane) {
                    batch.swap_remove(lane);
                    pilots.set(lane, pilots.get(batch.len()));
                    pilots.pad(batch.len());
                    self.count -= 1;
                    // An empty lane costs as much as a full one.
                    self.wasted_steps += 8 * REGROUP_STEPS_PER_DRONE;
                }
            }
        }
        self.layout += 1;
    }

    /// Sorts the drones into fresh batches once stale ones have wasted as much as that costs.
    /// `steps` is the last search's cost: a count, not a time, so that every run decides alike.
    pub fn regroup_if_due(&mut self, steps: u64) {
        self.least_steps = self.least_steps.min(steps);
        self.wasted_steps += steps - self.least_steps;
        if self.wasted_steps > REGROUP_STEPS_PER_DRONE * self.count as u64
            || self.index.is_stretched()
        {
            let members = self.index.regroup(BATCH_GAP_M);
            self.pilots = seat(&members, |id| self.pilot(Slot(id))).collect();
            (self.least_steps, self.wasted_steps) = (u64::MAX, 0);
            self.relaid();
        }
    }

    fn relaid(&mut self) {
        self.layout += 1;
        self.motions = vec![Boxes::EMPTY; self.index.places().blocks().len()];
        dispatch!(self.index.level(), simd => for (at, batch) in self.index.batches().iter().enumerate() {
            self.motions[at / LANES].set(at % LANES, motion(simd, batch));
        });
    }

    /// Flies every drone for one tick, at the acceleration that its pilot has chosen.
    pub fn advance(&mut self, dt: f32, with_motions: bool) {
        let level = self.index.level();
        let (batches, places) = self.index.parts_mut();
        (batches.par_chunks_mut(LANES), self.pilots.par_chunks(LANES), places, &mut self.motions)
            .into_par_iter()
            .with_min_len(8 * BLOCKS_PER_TASK)
            .for_each(|(batches, pilots, places, motions)| {
                dispatch!(level, simd => for (at, (batch, pilots)) in batches.iter_mut().zip(pilots).enumerate() {
                    batch.advance(simd, pilots.accel.load(simd), dt);
                    places.set(at, batch.bounds(simd));
                    if with_motions {
                        motions.set(at, motion(simd, batch));
                    }
                });
            });
        self.index.refit();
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
