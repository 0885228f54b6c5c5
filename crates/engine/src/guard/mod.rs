//! The guard: the part that makes separation and the airspace a guarantee.
//!
//! **The invariant:** if every drone flew its fallback from now on, each would stay inside the
//! airspace and outside every no-fly zone, and every pair would stay apart, at every instant. A
//! multirotor's fallback is to brake in a straight line, and a fixed wing's to level off and circle
//! to the right.
//!
//! Each tick a drone has two plans: *fall back now*, or *wish*, which is one tick of its limited
//! wish and then its fallback. It may fly its wish only if that plan is clear of the walls and of
//! **both** plans of every neighbor. Whatever two drones then choose, the pair of plans was checked,
//! or both fall back, which the invariant covers. So one pass in any order keeps the invariant.

mod fallback;
mod path;
mod plans;
mod rings;
mod screen;
#[cfg(test)]
mod tests;
mod walls;
mod zones;

use fearless_simd::prelude::*;
use rayon::prelude::*;
use swarmtrack_kernel::{
    BoxTree, Boxes, Index, LANES, Nearby, Part, Shortlists, Slot, Vec3s, bits, dispatch,
    prefetch_after,
};
use swarmtrack_model::Scenario;

pub(crate) use self::fallback::{Fallback, Turn};
pub(crate) use self::path::{Path, fallbacks_are_clear, stay_apart};
use self::plans::{LanePlans, Plans};
use self::rings::Rings;
pub(crate) use self::walls::Walls;
pub(crate) use self::zones::{in_the_way, is_caught};
use crate::decide::Crew;
use crate::fleet::{BLOCKS_PER_TASK, Fleet};
use crate::pilots::Pilots;
use crate::profile::Profiles;
use crate::zoning::Zoning;

/// What the guard enforces.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Terms {
    pub dt: f32,
    pub min_separation_m: f64,
    pub walls: Walls,
    pub turn: Turn,
    /// Whether a fixed wing has been declared. Without one, none of their work is done.
    pub has_wings: bool,
    /// The tempting mistake, which the tests must catch.
    #[cfg(test)]
    pub ignores_fallbacks: bool,
}

impl Terms {
    pub fn separates(&self) -> bool {
        self.min_separation_m > 0.0
    }
}

/// The guard's terms, and its scratch memory for one tick.
#[derive(Clone, Debug)]
pub(crate) struct Guard {
    pub terms: Terms,
    pub zoning: Zoning,
    /// Empty if drones are not kept apart.
    plans: Vec<Plans>,
    /// Empty if there are no wings.
    rings: Vec<Rings>,
    /// The box around all the plans of each batch.
    sweeps: BoxTree,
    /// For each batch, the lanes that must fall back.
    denied: Vec<u16>,
}

/// The guard's memory for one block of batches.
pub(crate) struct Desk<'a> {
    plans: &'a mut [Plans],
    rings: &'a mut [Rings],
    sweeps: &'a mut Boxes,
    denied: &'a mut [u16],
}

impl Desk<'_> {
    #[inline(always)]
    pub fn prefetch_after(&self, place: usize) {
        if !self.plans.is_empty() {
            prefetch_after(self.plans, place);
        }
    }

    /// Holds a batch's wishes against the walls, and notes its plans for [`Guard::enforce`].
    #[inline(always)]
    pub fn file_plans<S: Simd>(
        &mut self,
        terms: &Terms,
        profiles: &Profiles,
        crew: &Crew<S>,
        accel: Vec3s<S>,
    ) {
        let Crew { simd, batch, tuning, .. } = *crew;
        let place = crew.at % LANES;
        let plans = LanePlans::of(crew, accel, terms.dt);
        let mut near_a_wall = terms.walls.may_touch(crew.position, &plans, terms.dt);
        if let Some(rings) = self.rings.get_mut(place) {
            rings.store(crew, &plans, terms);
            near_a_wall |= terms.walls.may_touch_sweep(rings.sweep(crew.position)) & crew.wings();
        }
        let mut denied = 0;
        for lane in
            bits((near_a_wall & batch.live(simd) & tuning.minds_airspace.simd_gt(0.0)).to_bitmask())
        {
            let path = Path::wish(
                batch.body(lane),
                profiles.fallback(crew.pilots.profile[lane]),
                accel.get(lane),
            );
            denied |= u16::from(!terms.walls.admit(path, terms.dt)) << lane;
        }
        if let Some(outlook) = crew.outlook {
            denied |= zones::deny(outlook, terms, profiles, crew, (&plans, accel));
        }
        self.denied[place] = denied;

        if terms.separates() {
            let guarded = batch.live(simd) & tuning.minds_drones.simd_gt(0.0);
            self.plans[place].store(&plans, guarded.to_bitmask() as u16, terms.dt);
            let offsets = batch.offset.load(simd);
            let sweep = match self.rings.get(place) {
                Some(rings) => rings.sweep(offsets),
                None => plans.sweep(offsets, terms.dt),
            };
            self.sweeps.set(place, sweep.union_of(guarded).anchored_at(batch.anchor));
        }
    }
}

impl Guard {
    pub fn new(scenario: &Scenario) -> Self {
        let terms = Terms {
            dt: 1.0 / scenario.tick_hz as f32,
            min_separation_m: scenario.min_separation_m,
            walls: Walls::of(&scenario.airspace),
            turn: Turn::of(scenario),
            has_wings: false,
            #[cfg(test)]
            ignores_fallbacks: false,
        };
        Self {
            terms,
            zoning: Zoning::new(scenario),
            plans: Vec::new(),
            rings: Vec::new(),
            sweeps: BoxTree::new(0),
            denied: Vec::new(),
        }
    }

    /// A desk for each block of so many batches.
    pub fn desks(&mut self, batch_count: usize) -> (Terms, Vec<Desk<'_>>) {
        if self.denied.len() != batch_count {
            self.denied.resize(batch_count, 0);
            self.plans
                .resize(if self.terms.separates() { batch_count } else { 0 }, Plans::default());
            self.sweeps = BoxTree::new(batch_count);
        }
        self.rings.resize(if self.terms.has_wings { batch_count } else { 0 }, Rings::default());
        let (mut plans, mut rings) = (self.plans.chunks_mut(LANES), self.rings.chunks_mut(LANES));
        let blocks = self.denied.chunks_mut(LANES).zip(self.sweeps.blocks_mut());
        let desk = |(denied, sweeps)| Desk {
            plans: plans.next().unwrap_or_default(),
            rings: rings.next().unwrap_or_default(),
            sweeps,
            denied,
        };
        (self.terms, blocks.map(desk).collect())
    }

    /// Replaces every unsafe wish by the drone's fallback, and returns how many there were.
    pub fn enforce(&mut self, fleet: &mut Fleet, profiles: &Profiles) -> u64 {
        if self.terms.separates() {
            self.deny_close_calls(fleet, profiles);
        }
        let mut overrides = 0;
        for (at, &denied) in self.denied.iter().enumerate() {
            for lane in bits(denied.into()) {
                let pilots = &mut fleet.pilots[at];
                let velocity = fleet.index.batches()[at].velocity.get(lane);
                pilots.accel.set(
                    lane,
                    profiles.fallback(pilots.profile[lane]).accel(velocity, self.terms.dt),
                );
                overrides += 1;
            }
        }
        overrides
    }

    fn deny_close_calls(&mut self, fleet: &Fleet, profiles: &Profiles) {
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
    #[inline(always)]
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
    #[inline(always)]
    fn screen<S: Simd>(&self, simd: S, at: usize, nearby: &Nearby, cleared: &mut Vec<u16>) {
        let batches = self.index.batches();
        cleared.clear();
        cleared.resize(nearby.len(), 0);
        for part in Part::covering(simd, batches[at].len()) {
            let plans = self.plans[at].part(part, &batches[at]);
            let screen =
                screen::Screen::new(part.of_triples(&batches[at].offset), plans, &self.terms);
            for (neighbor, cleared) in nearby.iter().zip(cleared.iter_mut()) {
                let (other, lane) = (neighbor.slot.batch(), neighbor.slot.lane());
                let plans = self.plans[other].splat(part, &batches[other], lane);
                *cleared |=
                    (screen.clears(neighbor.offset, &plans).to_bitmask() << part.first) as u16;
            }
        }
    }

    /// Adds to `denied` the lanes whose wish conflicts with a listed drone.
    #[inline(always)]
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
