//! Checks each drone's desired trajectory against both candidates of each of its neighbors.

use fearless_simd::prelude::*;
use rayon::prelude::*;
use swarmtrack_spatial::{
    BlockSearch, BoxTree, LANES, Nearby, Neighbor, Page, Part, Shortlists, Slot, bits, dispatch,
    prefetch_after,
};

use super::broad_phase::BroadPhase;
use super::candidates::Candidates;
use super::loiter_circles::LoiterCircles;
use crate::fleet::{BLOCKS_PER_TASK, Fleet};
use crate::params::Params;
use crate::safety::{Trajectory, stay_apart};

/// Everything that the check reads.
pub(super) struct ConflictCheck<'a> {
    pub params: Params,
    pub fleet: &'a Fleet,
    pub candidates: &'a [Candidates],
    pub circles: &'a [LoiterCircles],
    pub sweeps: &'a BoxTree,
}

impl ConflictCheck<'_> {
    /// Adds the lanes that are in conflict to each batch's entry in `denied`.
    pub fn deny_conflicts(&self, denied: &mut [u16]) {
        denied.par_chunks_mut(LANES).enumerate().with_min_len(BLOCKS_PER_TASK).for_each_init(
            <(Shortlists, Nearby, Vec<u16>)>::default,
            |(blocks, nearby, cleared), (block, denied)| {
                dispatch!(self.fleet.index.level(), simd => {
                    blocks.fill(simd, self.sweeps, block, self.range_m());
                    for (place, denied) in denied.iter_mut().enumerate() {
                        let at = block * LANES + place;
                        prefetch_after(self.fleet.index.batches(), at);
                        prefetch_after(self.candidates, at);
                        if self.candidates[at].moving == 0 {
                            continue;
                        }
                        self.gather(simd, at, blocks.of(at), nearby);
                        self.broad_phase(simd, at, nearby, cleared);
                        *denied = self.check_exactly(simd, at, nearby, cleared, *denied);
                    }
                });
            },
        );
    }

    /// Sweeps that are further apart than this cannot conflict.
    fn range_m(&self) -> f32 {
        self.params.min_separation_m as f32
    }

    /// Lists the drones whose candidates come near those of a batch. Their number is never capped.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn gather<S: Simd>(&self, simd: S, at: usize, blocks: &[u32], nearby: &mut Nearby) {
        let batches = self.fleet.index.batches();
        let (anchor, sweep) = (batches[at].anchor, self.sweeps.bounds(at));
        nearby.start_with(simd, at, &batches[at]);
        for &block in blocks {
            let close =
                self.sweeps.blocks()[block as usize].load(simd).within(self.range_m(), sweep);
            for place in bits(Nearby::others(close, block, at)) {
                let other = block as usize * LANES + place;
                let offsets = batches[other].offsets_from(simd, anchor);
                let sweeps = match self.circles.get(other) {
                    Some(circles) => circles.sweep(offsets),
                    None => self.candidates[other]
                        .load(simd, &batches[other])
                        .sweep(offsets, self.params.dt),
                };
                let close = sweeps.within(self.range_m(), sweep.seen_from(anchor));
                nearby.add(simd, other, offsets, close & batches[other].live(simd));
            }
        }
    }

    /// Notes for each listed drone the lanes whose desired trajectory is surely clear of it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn broad_phase<S: Simd>(&self, simd: S, at: usize, nearby: &Nearby, cleared: &mut Vec<u16>) {
        let batches = self.fleet.index.batches();
        cleared.clear();
        cleared.resize(nearby.len(), 0);
        for part in Part::covering(simd, batches[at].len()) {
            let candidates = self.candidates[at].part(part, &batches[at]);
            let broad_phase =
                BroadPhase::new(part.of_triples(&batches[at].offset), candidates, &self.params);
            let guarded =
                u64::from(self.candidates[at].moving) >> part.first & ((1 << Part::<S>::LEN) - 1);
            for (page, cleared) in nearby.pages_from(0).zip(cleared.chunks_mut(Page::LEN)) {
                let mut doubtful = 0;
                for (row, cleared) in cleared.iter_mut().enumerate() {
                    let Neighbor { offset, slot } = page.get(row);
                    let candidates = self.candidates[slot.batch()].splat(
                        part,
                        &batches[slot.batch()],
                        slot.lane(),
                    );
                    let itself = u64::from(slot.batch() == at) << slot.lane() >> part.first;
                    let clear = broad_phase.clears_head_on(offset, &candidates).to_bitmask();
                    *cleared |= (clear << part.first) as u16;
                    doubtful |= u64::from(guarded & !clear & !itself != 0) << row;
                }
                while doubtful != 0 {
                    let row = doubtful.trailing_zeros() as usize;
                    let Neighbor { offset, slot } = page.get(row);
                    let candidates = self.candidates[slot.batch()].splat(
                        part,
                        &batches[slot.batch()],
                        slot.lane(),
                    );
                    cleared[row] |=
                        (broad_phase.clears_in_passing(offset, &candidates).to_bitmask()
                            << part.first) as u16;
                    doubtful &= doubtful - 1;
                }
            }
        }
    }

    /// Adds to `denied` the lanes whose desired trajectory conflicts with a listed drone.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn check_exactly<S: Simd>(
        &self,
        simd: S,
        at: usize,
        nearby: &Nearby,
        cleared: &[u16],
        mut denied: u16,
    ) -> u16 {
        let batches = self.fleet.index.batches();
        let guarded = u64::from(self.candidates[at].moving);
        for (neighbor, &cleared) in nearby.iter().zip(cleared) {
            let (other, lane) = (neighbor.slot.batch(), neighbor.slot.lane());
            let mut clear = u64::from(cleared);
            if let (Some(own), Some(circles)) = (self.circles.get(at), self.circles.get(other)) {
                let winged =
                    if circles.wings >> lane & 1 == 1 { u64::MAX } else { own.wings.into() };
                let offsets = batches[at].offset.load(simd);
                let on_circles = own
                    .clears(offsets, neighbor.offset, circles, lane, self.range_m())
                    .to_bitmask();
                clear = clear & !winged | on_circles & winged;
            }
            let itself = u64::from(other == at) << lane;
            let doubtful = guarded & !clear & !itself & !u64::from(denied);
            if doubtful == 0 || self.candidates[other].guarded >> lane & 1 == 0 {
                continue;
            }
            for own in bits(doubtful) {
                denied |= u16::from(self.conflicts(Slot::new(at, own), neighbor.slot)) << own;
            }
        }
        denied
    }

    /// The exact test, for the few pairs that the broad phase cannot clear.
    #[inline(never)]
    fn conflicts(&self, own: Slot, other: Slot) -> bool {
        let desired = |slot: Slot| {
            let states = &self.fleet.states[slot.batch()];
            let fallback = self.fleet.profiles.fallback(states.profile[slot.lane()]);
            Trajectory::desired(
                self.fleet.index.body(slot),
                fallback,
                states.accel.get(slot.lane()),
            )
        };
        let (own, other) = (desired(own), desired(other));
        let apart = |other| stay_apart(own, other, self.params.min_separation_m, self.params.dt);
        #[cfg(test)]
        if self.params.ignores_fallbacks {
            return !apart(other);
        }
        !(apart(other.falling_back()) && apart(other))
    }
}
