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
mod closest;
mod conflicts;
mod limits;
mod loiter_circles;
mod zones;

use fearless_simd::prelude::*;
use swarmtrack_spatial::{BoxTree, Boxes, LANES, Triples, Vec3s, bits, prefetch_after};

use self::candidates::{Candidates, LaneCandidates};
use self::conflicts::ConflictCheck;
use self::loiter_circles::LoiterCircles;
use crate::batch::BatchContext;
use crate::fleet::{Fleet, Profiles};
use crate::params::{Params, WALL_MARGIN_M};
use crate::safety::{Trajectory, stays_inside};

/// A drone may stop this far below its ground, which covers the rounding of a touchdown.
const TOUCHDOWN_SLACK_M: f64 = 1e-4;

/// The drones to override lie all over memory, so each is fetched this many batches early.
const PREFETCH_AHEAD: usize = 16;

/// What the first pass has found out about the lanes of one batch. Each set of lanes is a set of bits.
#[derive(Clone, Copy, Debug, Default)]
struct GuardedLanes {
    /// Those that are kept apart: the lanes in use, less those that ignore other drones.
    guarded: u16,
    /// Those of them that are not parked. A parked drone flies its fallback, which needs no check.
    moving: u16,
    /// Those that may conflict with another of the same batch.
    doubtful: u16,
    /// The squared distance of the batch's own closest pair, if that is asked for.
    closest_m2: f32,
}

/// What the guard notes about each batch during one tick.
#[derive(Clone, Debug)]
pub(crate) struct GuardScratch {
    /// Whether it is to find the closest pair, since steering does not look at every drone in this tick.
    pub finds_closest: bool,
    lanes: Vec<GuardedLanes>,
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
        let (lanes, candidates, circles, denied) = Default::default();
        Self { finds_closest: false, lanes, candidates, circles, sweeps: BoxTree::new(0), denied }
    }
}

impl GuardScratch {
    /// Divides it into blocks of batches, which threads can fill independently.
    pub fn blocks(&mut self, fleet: &Fleet, params: &Params) -> Vec<BlockScratch<'_>> {
        let batch_count = fleet.states.len();
        let count_if = |is_needed| if is_needed { batch_count } else { 0 };
        if self.denied.len() != batch_count {
            self.denied.resize(batch_count, 0);
            self.lanes.resize(batch_count, GuardedLanes::default());
            self.candidates.resize(count_if(params.separates()), Candidates::default());
            self.sweeps = BoxTree::new(batch_count);
        }
        self.circles.resize(count_if(fleet.profiles.has_wings), LoiterCircles::default());
        let mut candidates = self.candidates.chunks_mut(LANES);
        let mut circles = self.circles.chunks_mut(LANES);
        let mut lanes = self.lanes.chunks_mut(LANES);
        let block = |(denied, sweeps)| BlockScratch {
            finds_closest: self.finds_closest,
            lanes: lanes.next().unwrap_or_default(),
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
    finds_closest: bool,
    lanes: &'a mut [GuardedLanes],
    candidates: &'a mut [Candidates],
    circles: &'a mut [LoiterCircles],
    sweeps: &'a mut Boxes,
    denied: &'a mut [u16],
}

impl BlockScratch<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn prefetch_after(&self, place: usize) {
        if !self.circles.is_empty() {
            prefetch_after(self.circles, place);
        } else if !self.candidates.is_empty() {
            prefetch_after(self.candidates, place);
        }
    }

    /// The guard's first pass: checks a batch's desired accelerations against the walls and each other,
    /// and notes its candidate trajectories for [`enforce`].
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
        let mut circle_sweep = None;
        if let Some(circles) = self.circles.get_mut(place) {
            let sweep = circles.store(ctx, &candidates, params);
            near_a_limit |=
                limits::sweep_may_touch(limits, sweep.moved_by(ctx.position)) & ctx.wings();
            circle_sweep = Some(sweep);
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
            // A pair with a wing in it is judged by its circles alone.
            if ctx.wings().any_false() {
                self.candidates[place].store(&candidates);
            }
            let offsets = batch.offset.load(simd);
            let sweep = match circle_sweep {
                Some(sweep) => sweep.moved_by(offsets),
                None => candidates.sweep(offsets, *dt),
            };
            let bounds = sweep.union_of(guarded);
            self.sweeps.set(place, bounds.anchored_at(batch.anchor));
            let guarded = guarded.to_bitmask();
            let doubtful = if ctx.wings().any_true() {
                guarded
            } else if guarded & !parked == 0 {
                0
            } else {
                let own = (batch, &self.candidates[place], &Triples::of(candidates.desired));
                let sizes_m = (bounds.size().max_element(), candidates.reach_m(ctx, *dt));
                broad_phase::doubtful_within(simd, own, sizes_m, params)
            };
            self.lanes[place] = GuardedLanes {
                guarded: guarded as u16,
                moving: (guarded & !parked) as u16,
                doubtful: doubtful as u16,
                closest_m2: if self.finds_closest {
                    closest::within(simd, batch)
                } else {
                    f32::MAX
                },
            };
        }
    }
}

/// The guard's second pass: checks drones against each other, and replaces every acceleration that
/// either pass has denied by the drone's fallback. Returns how many it replaced.
///
/// With [`GuardScratch::finds_closest`], it lowers `closest_m2` to the squared distance of any closer pair.
pub(crate) fn enforce(
    fleet: &mut Fleet,
    params: &Params,
    scratch: &mut GuardScratch,
    closest_m2: &mut f32,
) -> u64 {
    let GuardScratch { finds_closest, lanes, candidates, circles, sweeps, denied } = scratch;
    if params.separates() {
        sweeps.refit(fleet.index.level());
        *closest_m2 = lanes.iter().map(|it| it.closest_m2).fold(*closest_m2, f32::min);
        let watched_m = finds_closest.then(|| closest_m2.sqrt().min(params.watched_m() as f32));
        let check =
            ConflictCheck { params: *params, fleet, lanes, candidates, circles, sweeps, watched_m };
        *closest_m2 = closest_m2.min(check.deny_conflicts(denied));
    }
    let mut overrides = 0;
    for (at, &lanes) in denied.iter().enumerate() {
        if denied.get(at + PREFETCH_AHEAD).is_some_and(|&later| later != 0) {
            fleet.prefetch_motion(at + PREFETCH_AHEAD);
        }
        for lane in bits(lanes.into()) {
            let states = &mut fleet.states[at];
            let velocity = fleet.index.batches()[at].velocity.get(lane);
            let fallback = fleet.profiles.fallback(states.profile[lane]);
            states.accel.set(lane, fallback.accel(velocity, params.dt));
            // It would press on with the same desire. Wings are overridden too often to steer each anew.
            states.urgent |= u16::from(fallback.turn.is_none()) << lane;
            overrides += 1;
        }
    }
    overrides
}
