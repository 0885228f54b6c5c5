//! The pairs of drones that may come close in the next few ticks, for the answer key.
//!
//! It reads only positions, velocities and the airframes' limits, and nothing that the guard has worked out.
//! So the key would still show a failure of the guard.

use std::sync::atomic::{AtomicUsize, Ordering};

use fearless_simd::prelude::*;
use glam::Vec3;
use rayon::prelude::*;
use swarmtrack_spatial::{
    Batch, LANES, Nearby, Neighbor, OwnPairs, Part, Shortlists, Slot, Vec3Part, bits, dispatch,
};

use crate::fleet::{BLOCKS_PER_TASK, Fleet};

/// More than offsets in single precision round away.
const ROUNDING_M: f32 = 0.01;

/// Every pair that comes within `range_m` in the next `dt` seconds, and a few more. A pair is two rows of a
/// sample, the lower first, and they come in no order. Returns `None` if there are more than `most`.
pub(crate) fn find(fleet: &Fleet, range_m: f32, dt: f32, most: usize) -> Option<Vec<(u32, u32)>> {
    let (index, rows, profiles) = (&fleet.index, &fleet.rows().by_slot, &fleet.profiles);
    // Each of the two strays from a straight line by at most half of its acceleration times dt².
    let straight_m = range_m * 1.0001 + profiles.greatest_accel_mps2 * dt * dt + ROUNDING_M;
    let apart_m = straight_m + 2.2 * profiles.greatest_speed_mps * dt;
    // Whether the count passes the bound does not depend on the order of the tasks.
    let count = AtomicUsize::new(0);
    let blocks = index.batches().par_chunks(LANES).enumerate().with_min_len(BLOCKS_PER_TASK);
    let found = blocks.map_init(<(Shortlists, Nearby)>::default, |(blocks, nearby), (block, batches)| {
        let mut pairs = Vec::new();
        dispatch!(index.level(), simd => {
            blocks.fill(simd, index, block, apart_m);
            for (at, batch) in (block * LANES..).zip(batches) {
                Batch::prefetch_after(index.batches(), at);
                let own = near_within(simd, batch, straight_m, dt);
                if own == 0 && blocks.of(at).is_empty() {
                    continue;
                }
                index.gather(simd, at, blocks.of(at), apart_m, nearby);
                for Neighbor { offset, slot } in nearby.iter() {
                    // Each pair is taken from the drone in the earlier slot.
                    let earlier = slot.0.saturating_sub(Slot::new(at, 0).0) as usize;
                    if slot.batch() == at && own >> slot.lane() & 1 == 0 {
                        continue;
                    }
                    let other = index.batches()[slot.batch()].velocity.get(slot.lane());
                    for part in Part::covering(simd, earlier.min(batch.len())) {
                        let close = comes_within(part, batch, (offset, other), straight_m, dt);
                        for lane in bits(close.to_bitmask() << part.first & ((1 << earlier.min(batch.len())) - 1)) {
                            let [one, other] = [Slot::new(at, lane), slot].map(|it| rows[it.0 as usize]);
                            pairs.push((one.min(other), one.max(other)));
                        }
                    }
                }
                if pairs.len() > most {
                    break;
                }
            }
        });
        let is_within = pairs.is_empty() || count.fetch_add(pairs.len(), Ordering::Relaxed) + pairs.len() <= most;
        is_within.then_some(pairs)
    });
    Some(found.collect::<Option<Vec<_>>>()?.concat())
}

/// The drones of a batch that may come near another of the same batch, as bits.
#[inline(always)]
fn near_within<S: Simd>(simd: S, batch: &Batch, range_m: f32, dt: f32) -> u64 {
    let mut pairs = OwnPairs::default();
    for part in Part::covering(simd, batch.len()) {
        pairs.add(
            part,
            batch.len(),
            #[inline(always)]
            |lane| {
                comes_within(
                    part,
                    batch,
                    (batch.offset.get(lane), batch.velocity.get(lane)),
                    range_m,
                    dt,
                )
            },
        );
    }
    pairs.lanes()
}

/// The lanes of a part that may come within `range_m` of a drone if both fly straight for `dt`. The
/// squared distance then falls by no more than its present slope times `dt`.
#[inline(always)]
fn comes_within<S: Simd>(
    part: Part<S>,
    batch: &Batch,
    (offset, velocity): (Vec3, Vec3),
    range_m: f32,
    dt: f32,
) -> S::mask32s {
    let gap = Vec3Part::splat(part.simd, offset) - part.of_triples(&batch.offset);
    let closing = Vec3Part::splat(part.simd, velocity) - part.of_triples(&batch.velocity);
    let least_m2 = gap.rough_dot(closing).min(0.0).mul_add(2.0 * dt, gap.rough_dot(gap));
    least_m2.simd_le(range_m * range_m)
}
