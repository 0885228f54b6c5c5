//! Checks each drone's desired trajectory against both candidates of each of its neighbors.

use fearless_simd::prelude::*;
use rayon::prelude::*;
use swarmtrack_spatial::{
    BoxTree, LANES, Mask, Nearby, Neighbor, Page, Part, Shortlists, Slot, Vec3s, bits, dispatch,
    most_per_task, prefetch,
};

use super::GuardedLanes;
use super::broad_phase::BroadPhase;
use super::candidates::{Candidates, PartCandidates};
use super::closest;
use super::loiter_circles::LoiterCircles;
use crate::fleet::{BLOCKS_PER_TASK, Fleet};
use crate::params::Params;
use crate::safety::{Trajectory, stay_apart};

/// Everything that the check reads.
pub(super) struct ConflictCheck<'a> {
    pub params: Params,
    pub fleet: &'a Fleet,
    pub lanes: &'a [GuardedLanes],
    pub candidates: &'a [Candidates],
    pub circles: &'a [LoiterCircles],
    pub sweeps: &'a BoxTree,
    /// If it is to find the closest pair, the distance within which to look.
    pub watched_m: Option<f32>,
}

impl ConflictCheck<'_> {
    /// Adds the lanes that are in conflict to each batch's entry in `denied`. Returns the squared
    /// distance of the closest pair from two batches, if that is within `watched_m`.
    pub fn deny_conflicts(&self, denied: &mut [u16]) -> f32 {
        let blocks = denied.par_chunks_mut(LANES).enumerate();
        let most = most_per_task(blocks.len());
        let blocks = blocks.with_min_len(BLOCKS_PER_TASK).with_max_len(most);
        let closest_by_block = blocks.map_init(
            <(Shortlists, Nearby, Vec<u16>)>::default,
            |(blocks, nearby, cleared), (block, denied)| {
                let (batches, mut least_m2) = (self.fleet.index.batches(), f32::MAX);
                dispatch!(self.fleet.index.level(), simd => {
                    blocks.fill(simd, self.sweeps, block, self.range_m());
                    // The memory of any other batch is not even read.
                    let is_at_risk = |at: usize| {
                        self.lanes.get(at).is_some_and(|it| it.moving != 0 && (it.doubtful != 0 || !blocks.of(at).is_empty()))
                    };
                    for (place, denied) in denied.iter_mut().enumerate() {
                        let at = block * LANES + place;
                        if place + 1 < LANES && is_at_risk(at + 1) {
                            self.prefetch(at + 1, blocks);
                        }
                        if !is_at_risk(at) {
                            continue;
                        }
                        self.gather(simd, at, blocks, nearby);
                        if self.watched_m.is_some() {
                            least_m2 = least_m2.min(closest::to_others(simd, at, &batches[at], nearby));
                        }
                        if !nearby.is_empty() {
                            self.broad_phase(simd, at, nearby, cleared);
                            *denied = self.check_exactly(at, nearby, cleared, *denied);
                        }
                    }
                });
                least_m2
            },
        );
        closest_by_block.reduce(|| f32::MAX, f32::min)
    }

    /// Starts to load what the check of a batch reads, of itself and of its neighbors.
    fn prefetch(&self, at: usize, blocks: &Shortlists) {
        let batches = self.fleet.index.batches();
        blocks.for_each_batch_near(at, |other| {
            batches[other].prefetch();
            match self.circles.get(other) {
                Some(circles) => circles.prefetch_sweep(),
                None => {
                    prefetch(&self.candidates[other]);
                    prefetch(&self.fleet.states[other].accel);
                }
            }
        });
        prefetch(&batches[at]);
        self.fleet.prefetch_motion(at);
        match self.circles.get(at) {
            Some(circles) => prefetch(circles),
            None => prefetch(&self.candidates[at]),
        }
    }

    /// Sweeps that are further apart than this cannot conflict, and hold no closer pair.
    fn range_m(&self) -> f32 {
        (self.params.min_separation_m as f32).max(self.watched_m.unwrap_or_default())
    }

    /// The lanes of a batch that hold a fixed wing.
    fn wings(&self, at: usize) -> u16 {
        self.circles.get(at).map_or(0, |circles| circles.wings)
    }

    /// A batch's velocities after a tick of its desired accelerations.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn desired<S: Simd>(&self, simd: S, at: usize) -> Vec3s<S> {
        let accel = self.fleet.states[at].accel.load(simd);
        self.fleet.index.batches()[at].velocity.load(simd) + accel * self.params.dt
    }

    /// One drone's candidates in every lane of a part.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn candidates_of<S: Simd>(&self, part: Part<S>, slot: Slot) -> PartCandidates<S> {
        let (at, lane) = (slot.batch(), slot.lane());
        let (batch, accel) =
            (&self.fleet.index.batches()[at], self.fleet.states[at].accel.get(lane));
        self.candidates[at].splat(
            part,
            batch,
            lane,
            batch.velocity.get(lane) + accel * self.params.dt,
        )
    }

    /// Lists the drones whose candidates come near those of a batch. Their number is never capped.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn gather<S: Simd>(&self, simd: S, at: usize, blocks: &Shortlists, nearby: &mut Nearby) {
        let batches = self.fleet.index.batches();
        let (anchor, sweep) = (batches[at].anchor, self.sweeps.bounds(at));
        nearby.clear();
        let doubtful = Mask::from_bitmask(simd, self.lanes[at].doubtful.into());
        nearby.add(simd, at, batches[at].offset.load(simd), doubtful);
        blocks.for_each_batch_near(
            at,
            #[inline(always)]
            |other| {
                let offsets = batches[other].offsets_from(simd, anchor);
                let sweeps = match self.circles.get(other) {
                    Some(circles) => circles.sweep(offsets),
                    None => self.candidates[other]
                        .load(simd, &batches[other], self.desired(simd, other))
                        .sweep(offsets, self.params.dt),
                };
                let close = sweeps.within(self.range_m(), sweep.seen_from(anchor));
                nearby.add(simd, other, offsets, close & batches[other].live(simd));
            },
        );
    }

    /// Notes for each listed drone the lanes whose desired trajectory is surely clear of it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn broad_phase<S: Simd>(&self, simd: S, at: usize, nearby: &Nearby, cleared: &mut Vec<u16>) {
        cleared.clear();
        cleared.resize(nearby.len(), 0);
        if self.lanes[at].moving & !self.wings(at) != 0 {
            self.clear_braking(simd, at, nearby, cleared);
        }
        if !self.circles.is_empty() {
            self.clear_circling(simd, at, nearby, cleared);
        }
    }

    /// Judges every pair as two multirotors.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn clear_braking<S: Simd>(&self, simd: S, at: usize, nearby: &Nearby, cleared: &mut [u16]) {
        let batches = self.fleet.index.batches();
        for part in Part::covering(simd, batches[at].len()) {
            let candidates = self.candidates[at].part(
                part,
                &batches[at],
                part.of_vectors(&self.desired(simd, at)),
            );
            let broad_phase =
                BroadPhase::new(part.of_triples(&batches[at].offset), candidates, &self.params);
            let guarded =
                u64::from(self.lanes[at].moving) >> part.first & ((1 << Part::<S>::LEN) - 1);
            for (page, cleared) in nearby.pages_from(0).zip(cleared.chunks_mut(Page::LEN)) {
                let mut doubtful = 0;
                for (row, cleared) in cleared.iter_mut().enumerate() {
                    let Neighbor { offset, slot } = page.get(row);
                    let candidates = self.candidates_of(part, slot);
                    let itself = u64::from(slot.batch() == at) << slot.lane() >> part.first;
                    let clear = broad_phase.clears_head_on(offset, &candidates).to_bitmask();
                    *cleared |= (clear << part.first) as u16;
                    doubtful |= u64::from(guarded & !clear & !itself != 0) << row;
                }
                while doubtful != 0 {
                    let row = doubtful.trailing_zeros() as usize;
                    let Neighbor { offset, slot } = page.get(row);
                    let candidates = self.candidates_of(part, slot);
                    cleared[row] |=
                        (broad_phase.clears_in_passing(offset, &candidates).to_bitmask()
                            << part.first) as u16;
                    doubtful &= doubtful - 1;
                }
            }
        }
    }

    /// Judges anew each pair that has a fixed wing in it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn clear_circling<S: Simd>(&self, simd: S, at: usize, nearby: &Nearby, cleared: &mut [u16]) {
        let (batch, least_m) =
            (&self.fleet.index.batches()[at], self.params.min_separation_m as f32);
        for part in Part::covering(simd, batch.len()) {
            let own = self.circles[at].part(part, &batch.offset);
            let lanes = (((1_u32 << Part::<S>::LEN) - 1) << part.first) as u16;
            let own_wings = self.wings(at) & lanes;
            for (Neighbor { offset, slot }, cleared) in nearby.iter().zip(&mut *cleared) {
                let other = &self.circles[slot.batch()];
                let winged = if other.wings >> slot.lane() & 1 == 1 { lanes } else { own_wings };
                if winged != 0 {
                    let clear = own.clears(offset, other, slot.lane(), least_m).to_bitmask();
                    *cleared = *cleared & !winged | (clear << part.first) as u16 & winged;
                }
            }
        }
    }

    /// Adds to `denied` the lanes whose desired trajectory conflicts with a listed drone.
    fn check_exactly(&self, at: usize, nearby: &Nearby, cleared: &[u16], mut denied: u16) -> u16 {
        let guarded = u64::from(self.lanes[at].moving);
        for (neighbor, &cleared) in nearby.iter().zip(cleared) {
            let (other, lane, clear) =
                (neighbor.slot.batch(), neighbor.slot.lane(), u64::from(cleared));
            let itself = u64::from(other == at) << lane;
            let doubtful = guarded & !clear & !itself & !u64::from(denied);
            if doubtful == 0 || self.lanes[other].guarded >> lane & 1 == 0 {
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
