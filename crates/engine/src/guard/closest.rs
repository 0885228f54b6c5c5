//! The closest pair, for a flight's summary.

use fearless_simd::prelude::*;
use glam::Vec3;
use swarmtrack_spatial::{Batch, LANES, Nearby, Part, Vec3Part};

/// A window into this is 0 in the lanes before one, and the greatest distance from that one on.
const FROM_LANE: [f32; 2 * LANES] = {
    let mut row = [f32::MAX; 2 * LANES];
    row.split_at_mut(LANES).0.copy_from_slice(&[0.0; LANES]);
    row
};

/// The least squared distance between two drones of one batch.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn within<S: Simd>(simd: S, batch: &Batch) -> f32 {
    let mut least_m2 = S::f32s::splat(simd, f32::MAX);
    for part in Part::covering(simd, batch.len()) {
        for lane in part.first + 1..batch.len() {
            least_m2 = least_m2.min(distances_m2(part, batch, lane, batch.offset.get(lane)));
        }
    }
    least_m2.reduce_min()
}

/// The least squared distance from the batch with number `at` to a listed drone of another batch.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn to_others<S: Simd>(simd: S, at: usize, batch: &Batch, nearby: &Nearby) -> f32 {
    let mut least_m2 = S::f32s::splat(simd, f32::MAX);
    for other in nearby.iter().filter(|it| it.slot.batch() != at) {
        for part in Part::covering(simd, batch.len()) {
            least_m2 = least_m2.min(distances_m2(part, batch, batch.len(), other.offset));
        }
    }
    least_m2.reduce_min()
}

/// The squared distances to `offset` from the batch's first `count` lanes. The others get the greatest.
#[cfg_attr(not(debug_assertions), inline(always))]
fn distances_m2<S: Simd>(part: Part<S>, batch: &Batch, count: usize, offset: Vec3) -> S::f32s {
    let excluded = S::f32s::from_slice(part.simd, &FROM_LANE[LANES - count..][part.lanes()]);
    let gap = Vec3Part::splat(part.simd, offset) - part.of_triples(&batch.offset);
    gap.length_squared().max(excluded)
}
