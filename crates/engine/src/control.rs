//! Chooses each drone's acceleration: a controller proposes one, the airframe limits it, and the
//! guard checks it against the walls.
//!
//! These steps share one trip through memory. Each batch reads the others' positions and velocities,
//! which nobody changes in this pass, and writes only its own state.

use fearless_simd::prelude::*;
use rayon::prelude::*;
use swarmtrack_cancel::Scope;
use swarmtrack_spatial::{
    Batch, Boxes, LANES, Mask, Vec3s, dispatch, most_per_task, prefetch_after,
};

use crate::airframe;
use crate::batch::{BatchContext, Neighbors, measure_velocities};
use crate::fleet::{BLOCKS_PER_TASK, Fleet, Profiles, StateBatch, Tunings};
use crate::guard::GuardScratch;
use crate::obstacle_cache::ObstacleCache;
use crate::params::Params;

const ALL_LANES: u64 = (1 << LANES) - 1;

/// What the neighbor search found on the side. Its parts add up alike in any order.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SearchStats {
    /// The squared distance of the closest pair that was looked at.
    pub closest_m2: f32,
    /// What the search cost.
    pub steps: u64,
}

impl SearchStats {
    const NONE: Self = Self { closest_m2: f32::MAX, steps: 0 };

    fn and(self, other: Self) -> Self {
        Self { closest_m2: self.closest_m2.min(other.closest_m2), steps: self.steps + other.steps }
    }
}

/// What a controller would like for one batch.
pub(crate) struct Proposal<S: Simd> {
    pub accel: Vec3s<S>,
    /// If it has steered the batch: the desired velocities to keep, and the lanes that are urgent.
    pub kept: Option<(Vec3s<S>, u16)>,
}

/// Proposes accelerations: the steering rules, or in the guard's tests a hostile stand-in.
pub(crate) trait Controller: Sync {
    /// One thread's working memory.
    type Scratch: Default;

    /// Whether it reads [`Neighbors::velocity_bounds`] in this tick.
    fn looks_around(&self) -> bool;

    /// Prepares for the batches of one block.
    fn enter_block<S: Simd>(
        &self,
        simd: S,
        neighbors: Neighbors,
        block: usize,
        drones: (&[StateBatch], &Profiles),
        scratch: &mut Self::Scratch,
    );

    /// The acceleration that each drone would like.
    fn propose<S: Simd>(
        &self,
        neighbors: Neighbors,
        ctx: &BatchContext<S>,
        scratch: &mut Self::Scratch,
        search: &mut SearchStats,
    ) -> Proposal<S>;
}

/// Memory that each tick overwrites.
#[derive(Clone, Debug, Default)]
pub(crate) struct ControlScratch {
    velocity_bounds: Vec<Boxes>,
    pub guard: GuardScratch,
}

/// Stores each drone's limited acceleration in its state, and its candidates for the guard. A
/// parked drone has none, whatever the controller would like.
pub(crate) fn choose_accelerations<C: Controller>(
    controller: &C,
    fleet: &mut Fleet,
    caches: &[ObstacleCache],
    params: &Params,
    scratch: &mut ControlScratch,
) -> SearchStats {
    if controller.looks_around() {
        measure_velocities(&fleet.index, &mut scratch.velocity_bounds);
    }
    let scope = Scope::current();
    let guard_blocks = scratch.guard.blocks(fleet, params);
    let Fleet { index, states, profiles, .. } = fleet;
    let (params, profiles) = (*params, &*profiles);
    let neighbors = Neighbors { index, velocity_bounds: &scratch.velocity_bounds };
    (states.par_chunks_mut(LANES), guard_blocks)
        .into_par_iter()
        .enumerate()
        .with_min_len(BLOCKS_PER_TASK)
        .with_max_len(most_per_task(index.batches().len().div_ceil(LANES)))
        .map_init(C::Scratch::default, |scratch, (block, (states, mut guard))| {
            scope.checkpoint();
            let mut search = SearchStats::NONE;
            dispatch!(neighbors.index.level(), simd => {
                controller.enter_block(simd, neighbors, block, (states, profiles), scratch);
                // Batches that follow each other mostly have the same profiles.
                let mut tuned_for = states[0].profile;
                let mut tuning = Tunings::load(simd, profiles.tunings(), &tuned_for);
                for place in 0..states.len() {
                    let at = block * LANES + place;
                    Batch::prefetch_after(neighbors.index.batches(), at);
                    prefetch_after(states, place);
                    guard.prefetch_after(place);
                    states.get(place + 1).inspect(|next| profiles.prefetch(next.profile[0]));
                    let states = &mut states[place];
                    let batch = &neighbors.index.batches()[at];
                    if states.profile != tuned_for {
                        tuned_for = states.profile;
                        tuning = Tunings::load(simd, profiles.tunings(), &tuned_for);
                    }
                    let tuning = &tuning;
                    let position = batch.offset.load(simd) + batch.anchor;
                    let velocity = batch.velocity.load(simd);
                    let course = states.follow_course(simd, velocity, tuning.hover_mps);
                    let obstacles = caches.get(at).filter(|cache| !cache.nearby.is_empty());
                    let ctx = BatchContext {
                        simd, at, batch, states, tuning, position, velocity, course, obstacles,
                    };

                    let parked = states.parked();
                    let (mut accel, mut kept) = (Vec3s::zero(simd), Some((Vec3s::zero(simd), 0)));
                    if parked != ALL_LANES {
                        let proposal = controller.propose(neighbors, &ctx, scratch, &mut search);
                        (accel, kept) = (airframe::limit(&ctx, proposal.accel, params.dt), proposal.kept);
                        if parked != 0 {
                            accel = accel.only(Mask::from_bitmask(simd, !parked));
                        }
                    }
                    guard.check_batch(&params, profiles, &ctx, accel);
                    states.accel.store(accel);
                    if let Some((desired, urgent)) = kept {
                        states.desired.store(desired);
                        states.urgent = urgent;
                    }
                }
            });
            search
        })
        .reduce(|| SearchStats::NONE, SearchStats::and)
}
