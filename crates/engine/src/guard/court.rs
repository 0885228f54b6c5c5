//! The second pass of a tick: each drone's wish is held against both plans of its neighbors.

use fearless_simd::prelude::*;
use rayon::prelude::*;
use swarmtrack_spatial::{
    BoxTree, Index, LANES, Nearby, Neighbor, Page, Part, Shortlists, Slot, bits, dispatch,
    prefetch_after,
};

use super::plans::Plans;
use super::rings::Rings;
use super::{Guard, Path, Terms, screen, stay_apart};
use crate::fleet::{BLOCKS_PER_TASK, Fleet};
use crate::pilots::Pilots;
use crate::profile::Profiles;

impl Guard {
    pub(super) fn deny_close_calls(&mut self, fleet: &Fleet, profiles: &Profiles) {
        let level = fleet.index.level();
        self.sweeps.refit(level);
        let court = Court {
            terms: self.terms,
            index: &fleet.index,
            pilots: &fleet.pilots,
            profiles,
            plans: &self.plans,
            rings: &self.rings,
            sweeps: &self.sweeps,
        };
        self.denied.par_chunks_mut(LANES).enumerate().with_min_len(BLOCKS_PER_TASK).for_each_init(
            <(Shortlists, Nearby, Vec<u16>)>::default,
            |(blocks, nearby, cleared), (block, denied)| {
                dispatch!(level, simd => {
                    blocks.draw_up(simd, court.sweeps, block, court.range_m());
                    for (place, denied) in denied.iter_mut().enumerate() {
                        let at = block * LANES + place;
                        prefetch_after(court.index.batches(), at);
                        prefetch_after(court.plans, at);
                        court.gather(simd, at, blocks.of(at), nearby);
                        court.screen(simd, at, nearby, cleared);
                        *denied = court.judge(simd, at, nearby, cleared, *denied);
                    }
                });
            },
        );
    }
}

/// Everything that the second pass reads.
struct Court<'a> {
    terms: Terms,
    index: &'a Index,
    pilots: &'a [Pilots],
    profiles: &'a Profiles,
    plans: &'a [Plans],
    rings: &'a [Rings],
    sweeps: &'a BoxTree,
}

impl Court<'_> {
    /// Sweeps that are further apart than this cannot conflict.
    fn range_m(&self) -> f32 {
        self.terms.min_separation_m as f32
    }

    /// Lists the drones whose plans come near those of a batch. Their number is never capped.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn gather<S: Simd>(&self, simd: S, at: usize, blocks: &[u32], nearby: &mut Nearby) {
        let batches = self.index.batches();
        let (anchor, sweep) = (batches[at].anchor, self.sweeps.bounds(at));
        nearby.start_with(simd, at, &batches[at]);
        for &block in blocks {
            let close =
                self.sweeps.blocks()[block as usize].load(simd).within(self.range_m(), sweep);
            for place in bits(Nearby::others(close, block, at)) {
                let other = block as usize * LANES + place;
                let offsets = batches[other].offsets_from(simd, anchor);
                let sweeps = match self.rings.get(other) {
                    Some(rings) => rings.sweep(offsets),
                    None => {
                        self.plans[other].load(simd, &batches[other]).sweep(offsets, self.terms.dt)
                    }
                };
                let close = sweeps.within(self.range_m(), sweep.seen_from(anchor));
                nearby.add(simd, other, offsets, close & batches[other].live(simd));
            }
        }
    }

    /// Notes for each listed drone the lanes whose wish is surely clear of it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn screen<S: Simd>(&self, simd: S, at: usize, nearby: &Nearby, cleared: &mut Vec<u16>) {
        let batches = self.index.batches();
        cleared.clear();
        cleared.resize(nearby.len(), 0);
        for part in Part::covering(simd, batches[at].len()) {
            let plans = self.plans[at].part(part, &batches[at]);
            let screen =
                screen::Screen::new(part.of_triples(&batches[at].offset), plans, &self.terms);
            let guarded =
                u64::from(self.plans[at].guarded) >> part.first & ((1 << Part::<S>::LEN) - 1);
            for (page, cleared) in nearby.pages_from(0).zip(cleared.chunks_mut(Page::LEN)) {
                let mut doubtful = 0;
                for (row, cleared) in cleared.iter_mut().enumerate() {
                    let Neighbor { offset, slot } = page.get(row);
                    let plans =
                        self.plans[slot.batch()].splat(part, &batches[slot.batch()], slot.lane());
                    let itself = u64::from(slot.batch() == at) << slot.lane() >> part.first;
                    let clear = screen.clears_head_on(offset, &plans).to_bitmask();
                    *cleared |= (clear << part.first) as u16;
                    doubtful |= u64::from(guarded & !clear & !itself != 0) << row;
                }
                while doubtful != 0 {
                    let row = doubtful.trailing_zeros() as usize;
                    let Neighbor { offset, slot } = page.get(row);
                    let plans =
                        self.plans[slot.batch()].splat(part, &batches[slot.batch()], slot.lane());
                    cleared[row] |= (screen.clears_in_passing(offset, &plans).to_bitmask()
                        << part.first) as u16;
                    doubtful &= doubtful - 1;
                }
            }
        }
    }

    /// Adds to `denied` the lanes whose wish conflicts with a listed drone.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn judge<S: Simd>(
        &self,
        simd: S,
        at: usize,
        nearby: &Nearby,
        cleared: &[u16],
        mut denied: u16,
    ) -> u16 {
        let batches = self.index.batches();
        let guarded = u64::from(self.plans[at].guarded);
        for (neighbor, &cleared) in nearby.iter().zip(cleared) {
            let (other, lane) = (neighbor.slot.batch(), neighbor.slot.lane());
            let mut clear = u64::from(cleared);
            if let (Some(own), Some(rings)) = (self.rings.get(at), self.rings.get(other)) {
                let winged = if rings.wings >> lane & 1 == 1 { u64::MAX } else { own.wings.into() };
                let offsets = batches[at].offset.load(simd);
                let on_rings =
                    own.clears(offsets, neighbor.offset, rings, lane, self.range_m()).to_bitmask();
                clear = clear & !winged | on_rings & winged;
            }
            let itself = u64::from(other == at) << lane;
            let doubtful = guarded & !clear & !itself & !u64::from(denied);
            if doubtful == 0 || self.plans[other].guarded >> lane & 1 == 0 {
                continue;
            }
            for own in bits(doubtful) {
                denied |= u16::from(self.conflicts(Slot::new(at, own), neighbor.slot)) << own;
            }
        }
        denied
    }

    /// The exact test, for the few pairs that the screen cannot clear.
    #[inline(never)]
    fn conflicts(&self, own: Slot, other: Slot) -> bool {
        let wish = |slot: Slot| {
            let pilots = &self.pilots[slot.batch()];
            let fallback = self.profiles.fallback(pilots.profile[slot.lane()]);
            Path::wish(self.index.body(slot), fallback, pilots.accel.get(slot.lane()))
        };
        let (own, other) = (wish(own), wish(other));
        let apart = |other| stay_apart(own, other, self.terms.min_separation_m, self.terms.dt);
        #[cfg(test)]
        if self.terms.ignores_fallbacks {
            return !apart(other);
        }
        !(apart(other.falling_back()) && apart(other))
    }
}
