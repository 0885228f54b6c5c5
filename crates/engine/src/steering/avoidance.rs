//! Unaligned collision avoidance (Reynolds 1999): look ahead to the closest approach, and widen it.

use fearless_simd::prelude::*;

use swarmtrack_kernel::{Bounds, LANES, LaneBounds, Mask, Nearby, Part, Vec3Part, Vec3s, bits};

use crate::decide::{Crew, Sky};
use crate::profile::Profiles;

const HORIZON_S: f32 = 4.0;

/// Added to the time left, so that the push stays finite for a pair that is already close.
const REACTION_S: f32 = 0.8;

const GAIN: f32 = 1.4;

/// How drones keep clear of each other. It sees all around, and whatever the rules' weights are.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lookahead {
    /// No two drones that are further apart can come that close within the horizon.
    pub range_m: f32,
}

impl Lookahead {
    pub fn new(profiles: &Profiles) -> Self {
        Self { range_m: profiles.greatest_miss_m + 2.0 * profiles.greatest_speed_mps * HORIZON_S }
    }

    /// Lists the drones that a batch could come close to.
    #[inline(always)]
    pub(super) fn gather<S: Simd>(
        &self,
        sky: Sky,
        crew: &Crew<S>,
        blocks: &[u32],
        nearby: &mut Nearby,
    ) {
        let Crew { simd, at, batch, .. } = *crew;
        let place = sky.index.places().bounds(at);
        let motion = sky.motions[at / LANES].get(at % LANES);
        let miss_m = crew.tuning.miss_m.reduce_max();
        nearby.start_with(simd, at, batch);
        for &block in blocks {
            let places = sky.index.places().blocks()[block as usize].load(simd);
            let close = Self::may_meet(
                miss_m,
                places,
                sky.motions[block as usize].load(simd),
                place,
                motion,
            );
            for lane in bits(Nearby::others(close, block, at)) {
                let other_at = block as usize * LANES + lane;
                let other = &sky.index.batches()[other_at];
                let offsets = other.offsets_from(simd, batch.anchor);
                let (places, motions) =
                    (LaneBounds::points(offsets), LaneBounds::points(other.velocity.load(simd)));
                let close =
                    Self::may_meet(miss_m, places, motions, place.seen_from(batch.anchor), motion);
                nearby.add(simd, other_at, offsets, close & other.live(simd));
            }
        }
    }

    #[inline(always)]
    fn may_meet<S: Simd>(
        miss_m: f32,
        places: LaneBounds<S>,
        motions: LaneBounds<S>,
        place: Bounds,
        motion: Bounds,
    ) -> Mask<S> {
        let (gaps, closing) = (places.minus(place), motions.minus(motion));
        let zero = Vec3s::zero(gaps.low.x.simd);
        let low = gaps.low + closing.low.min(zero) * HORIZON_S;
        let high = gaps.high + closing.high.max(zero) * HORIZON_S;
        LaneBounds { low, high }.gap_squared().simd_le(miss_m * miss_m)
    }

    /// The change of velocity that would open each near miss in the time that is left.
    #[inline(always)]
    pub(super) fn avoidance<S: Simd>(&self, sky: Sky, crew: &Crew<S>, nearby: &Nearby) -> Vec3s<S> {
        let (simd, batches) = (crew.simd, sky.index.batches());
        let mut pushes = Vec3s::zero(simd);
        for part in Part::covering(simd, crew.batch.len()) {
            let (position, velocity) =
                (part.of_triples(&crew.batch.offset), part.of_triples(&crew.batch.velocity));
            let (least_m, mut push) = (part.of(&crew.tuning.miss_m), Vec3Part::zero(simd));
            for neighbor in nearby.iter() {
                let other = batches[neighbor.slot.batch()].velocity.get(neighbor.slot.lane());
                let gap = Vec3Part::splat(simd, neighbor.offset) - position;
                let closing = Vec3Part::splat(simd, other) - velocity;
                let when_s = (-gap.dot(closing) / closing.length_squared().max(1e-6))
                    .max(0.0)
                    .min(HORIZON_S);
                // The other seems to pass a little further to the left than it would. So both turn
                // right when they meet dead on, as aircraft do.
                let (mut miss, aside_s) = (gap + closing * when_s, when_s * 0.01);
                (miss.x, miss.y) = (miss.x + closing.y * aside_s, miss.y - closing.x * aside_s);
                let miss_m = miss.length();
                // A drone's own entry has no length, so it adds nothing.
                let urgency = (part.splat(1.25) - when_s * (1.0 / HORIZON_S))
                    / (miss_m.max(0.01) * (when_s + REACTION_S));
                push += miss * ((miss_m - least_m).min(0.0) * urgency);
            }
            part.put_vectors(push, &mut pushes);
        }
        (pushes * GAIN).capped(crew.tuning.max_speed_mps)
    }
}
