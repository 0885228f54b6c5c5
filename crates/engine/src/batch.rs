//! What steering, the airframe and the guard read while they decide for one batch of drones.

use fearless_simd::prelude::*;
use rayon::prelude::*;
use swarmtrack_spatial::{
    Batch, BlockSearch, Boxes, Index, LANES, LaneBounds, Mask, Vec3s, dispatch, prefetch,
};

use crate::fleet::{BLOCKS_PER_TASK, StateBatch, Tunings};
use crate::obstacle_cache::ObstacleCache;

/// All drones, as of the start of the tick.
#[derive(Clone, Copy)]
pub(crate) struct Neighbors<'a> {
    pub index: &'a Index,
    /// The box around each batch's velocities, which bounds whom it could soon meet.
    pub velocity_bounds: &'a [Boxes],
}

/// One batch, with a drone in each lane.
pub(crate) struct BatchContext<'a, S: Simd> {
    pub simd: S,
    /// The batch's number.
    pub at: usize,
    pub batch: &'a Batch,
    pub states: &'a StateBatch,
    pub tuning: &'a Tunings<S>,
    /// From the origin in f32, so good to a few centimeters only.
    pub position: Vec3s<S>,
    pub velocity: Vec3s<S>,
    /// A level unit vector.
    pub course: Vec3s<S>,
    /// None if no zone or boundary is near.
    pub obstacles: Option<&'a ObstacleCache>,
}

impl<S: Simd> BatchContext<'_, S> {
    /// The lanes that hold a fixed wing.
    #[inline(always)]
    pub fn wings(&self) -> Mask<S> {
        self.tuning.loiter_radius_m.simd_gt(0.0)
    }
}

/// Fills in [`Neighbors::velocity_bounds`].
pub(crate) fn measure_velocities(index: &Index, bounds: &mut Vec<Boxes>) {
    bounds.resize(index.places().blocks().len(), Boxes::EMPTY);
    let blocks = (index.batches().par_chunks(LANES), bounds).into_par_iter().enumerate();
    blocks.with_min_len(8 * BLOCKS_PER_TASK).for_each(|(block, (batches, bounds))| {
        dispatch!(index.level(), simd => for (at, batch) in batches.iter().enumerate() {
            if let Some(later) = index.batches().get(block * LANES + at + 6) {
                prefetch(&later.velocity);
                prefetch(&later.anchor);
            }
            bounds.set(at, LaneBounds::points(batch.velocity.load(simd)).union_of(batch.live(simd)));
        });
    });
}
