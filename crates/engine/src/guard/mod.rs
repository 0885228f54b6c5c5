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

mod court;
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
use swarmtrack_model::Scenario;
use swarmtrack_spatial::{BoxTree, Boxes, LANES, Vec3s, bits, prefetch_after};

pub(crate) use self::fallback::{Fallback, Turn};
pub(crate) use self::path::{Path, fallbacks_are_clear, stay_apart};
use self::plans::{LanePlans, Plans};
use self::rings::Rings;
pub(crate) use self::walls::Walls;
pub(crate) use self::zones::{in_the_way, is_caught};
use crate::decide::Crew;
use crate::fleet::Fleet;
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
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn prefetch_after(&self, place: usize) {
        if !self.plans.is_empty() {
            prefetch_after(self.plans, place);
        }
    }

    /// Holds a batch's wishes against the walls, and notes its plans for [`Guard::enforce`].
    #[cfg_attr(not(debug_assertions), inline(always))]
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
}
