//! The guard: the part that makes separation and the airspace a guarantee.
//!
//! **The invariant:** if every drone flew its fallback from now on, each would stay inside the
//! airspace and outside every no-fly zone, and every pair would stay apart, at every instant. A
//! multirotor's fallback is to brake in a straight line, and a fixed wing's to level off and circle
//! to the right.
//!
//! In each tick a drone has two candidate trajectories. One is its *fallback*. The *desired* one is
//! a tick of its desired acceleration, and then its fallback. It may fly the desired one only if that
//! is clear of the walls and of **both** candidates of every neighbor. Whatever two drones then
//! choose, either that pair of trajectories was checked, or both fall back, which the invariant
//! covers. So one pass in any order keeps the invariant.
//!
//! **The ground** changes one wall and nothing else. A drone that is parked, taking off or descending
//! has its ground in place of the floor, and is checked against neighbors and zones like any other.
//! Lowering a drone's floor cannot break the invariant. Its floor is raised again only at the end of
//! a take-off, once its fallback is above that floor. A parked drone is at rest, so its fallback is to
//! stay, and it always flies that. A flyaway is exempt from the walls from then on, but from no drone.

mod broad_phase;
mod candidates;
mod conflicts;
mod limits;
mod loiter_circles;
mod zones;

use fearless_simd::prelude::*;
use swarmtrack_spatial::{BoxTree, Boxes, LANES, Vec3s, bits, prefetch_after};

use self::candidates::{Candidates, LaneCandidates};
use self::conflicts::ConflictCheck;
use self::loiter_circles::LoiterCircles;
use crate::batch::BatchContext;
use crate::fleet::{Fleet, Profiles};
use crate::params::{Params, WALL_MARGIN_M};
use crate::safety::{Trajectory, stays_inside};

/// A drone may stop this far below its ground, which covers the rounding of a touchdown.
const TOUCHDOWN_SLACK_M: f64 = 1e-4;

/// What the guard notes about each batch during one tick.
#[derive(Clone, Debug)]
pub(crate) struct GuardScratch {
    /// Empty if drones are not kept apart.
    candidates: Vec<Candidates>,
    /// Empty if there are no wings.
    circles: Vec<LoiterCircles>,
    /// The box around all the candidates of each batch.
    sweeps: BoxTree,
    /// For each batch, the lanes that must fall back.
    denied: Vec<u16>,
}

impl Default for GuardScratch {
    fn default() -> Self {
        let (candidates, circles, denied) = Default::default();
        Self { candidates, circles, sweeps: BoxTree::new(0), denied }
    }
}

impl GuardScratch {
    /// Divides it into blocks of batches, which threads can fill independently.
    pub fn blocks(&mut self, fleet: &Fleet, params: &Params) -> Vec<BlockScratch<'_>> {
        let batch_count = fleet.states.len();
        let count_if = |is_needed| if is_needed { batch_count } else { 0 };
        if self.denied.len() != batch_count {
            self.denied.resize(batch_count, 0);
            self.candidates.resize(count_if(params.separates()), Candidates::default());
            self.sweeps = BoxTree::new(batch_count);
        }
        self.circles.resize(count_if(fleet.profiles.has_wings), LoiterCircles::default());
        let mut candidates = self.candidates.chunks_mut(LANES);
        let mut circles = self.circles.chunks_mut(LANES);
        let block = |(denied, sweeps)| BlockScratch {
            candidates: candidates.next().unwrap_or_default(),
            circles: circles.next().unwrap_or_default(),
            sweeps,
            denied,
        };
        self.denied.chunks_mut(LANES).zip(self.sweeps.blocks_mut()).map(block).collect()
    }
}

/// One block's share of the [`GuardScratch`].
pub(crate) struct BlockScratch<'a> {
    candidates: &'a mut [Candidates],
    circles: &'a mut [LoiterCircles],
    sweeps: &'a mut Boxes,
    denied: &'a mut [u16],
}

impl BlockScratch<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn prefetch_after(&self, place: usize) {
        if !self.candidates.is_empty() {
            prefetch_after(self.candidates, place);
        }
    }

    /// The guard's first pass: checks a batch's desired accelerations against the walls, and notes
    /// its candidate trajectories for [`enforce`].
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn check_batch<S: Simd>(
        &mut self,
        params: &Params,
        profiles: &Profiles,
        ctx: &BatchContext<S>,
        accel: Vec3s<S>,
    ) {
        let BatchContext { simd, batch, tuning, .. } = *ctx;
        let (place, Params { limits, dt, .. }) = (ctx.at % LANES, params);
        let candidates = LaneCandidates::of(ctx, accel, *dt);
        let mut near_a_limit = limits::stop_may_touch(limits, ctx.position, &candidates, *dt);
        if let Some(circles) = self.circles.get_mut(place) {
            circles.store(ctx, &candidates, params);
            near_a_limit |=
                limits::sweep_may_touch(limits, circles.sweep(ctx.position)) & ctx.wings();
        }
        near_a_limit &= batch.live(simd) & tuning.keeps_to_airspace.simd_gt(0.0);
        let parked = ctx.states.parked();
        let mut denied = 0;
        for lane in bits(near_a_limit.to_bitmask() & !parked) {
            let fallback = profiles.fallback(ctx.states.profile[lane]);
            let desired = Trajectory::desired(batch.body(lane), fallback, accel.get(lane));
            let mut limits = *limits;
            if !ctx.states.mode(lane).is_in_airspace() {
                let ground_m = profiles.get(ctx.states.profile[lane]).ground_m;
                limits.floor_m = limits.floor_m.min(ground_m - WALL_MARGIN_M - TOUCHDOWN_SLACK_M);
            }
            denied |= u16::from(!stays_inside(&limits, desired, *dt)) << lane;
        }
        if let Some(obstacles) = ctx.obstacles {
            denied |= zones::deny(obstacles, params, profiles, ctx, (&candidates, accel));
        }
        self.denied[place] = denied & !(parked as u16);

        if params.separates() {
            let guarded = batch.live(simd) & tuning.avoids_drones.simd_gt(0.0);
            self.candidates[place].store(
                &candidates,
                (guarded.to_bitmask() as u16, parked as u16),
                *dt,
            );
            let offsets = batch.offset.load(simd);
            let sweep = match self.circles.get(place) {
                Some(circles) => circles.sweep(offsets),
                None => candidates.sweep(offsets, *dt),
            };
            self.sweeps.set(place, sweep.union_of(guarded).anchored_at(batch.anchor));
        }
    }
}

/// The guard's second pass: checks drones against each other, and replaces every acceleration that
/// either pass has denied by the drone's fallback. Returns how many it replaced.
pub(crate) fn enforce(fleet: &mut Fleet, params: &Params, scratch: &mut GuardScratch) -> u64 {
    let GuardScratch { candidates, circles, sweeps, denied } = scratch;
    if params.separates() {
        sweeps.refit(fleet.index.level());
        ConflictCheck { params: *params, fleet, candidates, circles, sweeps }
            .deny_conflicts(denied);
    }
    let mut overrides = 0;
    for (at, &denied) in denied.iter().enumerate() {
        for lane in bits(denied.into()) {
            let states = &mut fleet.states[at];
            let velocity = fleet.index.batches()[at].velocity.get(lane);
            let fallback = fleet.profiles.fallback(states.profile[lane]);
            states.accel.set(lane, fallback.accel(velocity, params.dt));
            overrides += 1;
        }
    }
    overrides
}
