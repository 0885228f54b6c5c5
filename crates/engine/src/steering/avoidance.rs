//! Unaligned collision avoidance (Reynolds 1999): look ahead to the closest approach, and widen it.

use fearless_simd::prelude::*;

use swarmtrack_spatial::{
    Batch, BlockSearch, Bounds, LANES, LaneBounds, Mask, Nearby, Neighbor, OwnPairs, Part,
    Vec3Part, Vec3s, bits,
};

use crate::batch::{BatchContext, Neighbors};
use crate::fleet::Profiles;
use crate::navigation::IGNORES_DRONES;

/// A drone on a pattern should keep to it, and one that is about to land should get to its spot. So they
/// dodge only those that they would pass within this share of their usual leeway.
const PATTERN_LEEWAY: f32 = 0.4;

/// Added to the time left, so that the push stays finite for a pair that is already close.
const REACTION_S: f32 = 0.8;

const GAIN: f32 = 1.4;

/// How drones keep clear of each other. It sees all around, and whatever the rules' weights are.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Avoidance<'a> {
    min_separation_m: f32,
    /// See [`crate::navigation::NavOutput::files`].
    files: &'a [[u32; LANES]],
    /// No two drones that are further apart can come that close within the horizon.
    pub range_m: f32,
}

impl<'a> Avoidance<'a> {
    pub fn new(profiles: &Profiles, min_separation_m: f32, files: &'a [[u32; LANES]]) -> Self {
        let closing_m = 2.0 * profiles.greatest_speed_mps * profiles.greatest_horizon_s;
        Self { min_separation_m, files, range_m: profiles.greatest_miss_m + closing_m }
    }

    /// Lists the drones that a batch could come close to.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn gather<S: Simd>(
        &self,
        neighbors: Neighbors,
        ctx: &BatchContext<S>,
        blocks: &[u32],
        nearby: &mut Nearby,
    ) {
        let BatchContext { simd, at, batch, .. } = *ctx;
        let place = neighbors.index.places().bounds(at);
        let motion = neighbors.velocity_bounds[at / LANES].get(at % LANES);
        let reach = (ctx.tuning.miss_m.reduce_max(), ctx.tuning.horizon_s.reduce_max());
        nearby.start_with(simd, at, batch);
        for &block in blocks {
            let places = neighbors.index.places().blocks()[block as usize].load(simd);
            let close = Self::may_meet(
                reach,
                places,
                neighbors.velocity_bounds[block as usize].load(simd),
                place,
                motion,
            );
            for lane in bits(Nearby::others(close, block, at)) {
                let other_at = block as usize * LANES + lane;
                let other = &neighbors.index.batches()[other_at];
                let offsets = other.offsets_from(simd, batch.anchor);
                let (places, motions) =
                    (LaneBounds::points(offsets), LaneBounds::points(other.velocity.load(simd)));
                let close =
                    Self::may_meet(reach, places, motions, place.seen_from(batch.anchor), motion);
                nearby.add(simd, other_at, offsets, close & other.live(simd));
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn may_meet<S: Simd>(
        (miss_m, horizon_s): (f32, f32),
        places: LaneBounds<S>,
        motions: LaneBounds<S>,
        place: Bounds,
        motion: Bounds,
    ) -> Mask<S> {
        let (gaps, closing) = (places.minus(place), motions.minus(motion));
        let zero = Vec3s::zero(gaps.low.x.simd);
        let low = gaps.low + closing.low.min(zero) * horizon_s;
        let high = gaps.high + closing.high.max(zero) * horizon_s;
        LaneBounds { low, high }.gap_squared().simd_le(miss_m * miss_m)
    }

    /// The change of velocity that would open each near miss in the time that is left. The lanes in
    /// `on_track` have less leeway.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn avoidance<S: Simd>(
        &self,
        neighbors: Neighbors,
        ctx: &BatchContext<S>,
        nearby: &Nearby,
        on_track: u64,
    ) -> Vec3s<S> {
        let (simd, batches) = (ctx.simd, neighbors.index.batches());
        let (mut miss_m, files) = (ctx.tuning.miss_m, self.files.get(ctx.at));
        if on_track != 0 {
            let on_track = Mask::from_bitmask(simd, on_track) & !ctx.wings();
            let narrow_m =
                (miss_m - self.min_separation_m) * PATTERN_LEEWAY + self.min_separation_m;
            miss_m = on_track.select(narrow_m.min(miss_m), miss_m);
        }
        let (mut pushes, len) = (Vec3s::zero(simd), ctx.batch.len());
        let own_threats = threats_within(ctx, miss_m.reduce_max());
        for part in Part::covering(simd, len) {
            let lanes = AvoidanceLanes::new(
                part,
                ctx.batch,
                part.of(&miss_m),
                part.of(&ctx.tuning.horizon_s),
            );
            let live = ((1u64 << len) - 1) >> part.first;
            let mut push = Vec3Part::zero(simd);
            // Few pairs come close. Finding them first spares the others two divisions and a root.
            let (mut threats, mut first) = (own_threats.partners_of(part), len);
            for page in nearby.pages_from(0) {
                for at in std::mem::take(&mut first)..page.len() {
                    let (gap, closing) = lanes.relative(batches, page.get(at));
                    threats |=
                        u64::from(lanes.may_miss_narrowly(gap, closing).to_bitmask() & live != 0)
                            << at;
                }
                for neighbor in page.chosen(std::mem::take(&mut threats)) {
                    let (gap, closing) = lanes.relative(batches, neighbor);
                    let mut more = lanes.push(gap, closing);
                    if let Some(own) = files.map(|files| part.of_whole(files)) {
                        // On a curved track, its own file only seems to be in a drone's way, unless
                        // it comes back out of a hairpin. And a drone that ignores others is there
                        // to stage a near miss.
                        let other = self.files[neighbor.slot.batch()][neighbor.slot.lane()];
                        let is_in_file = !own.simd_eq(0);
                        let is_ignored = if other == IGNORES_DRONES {
                            is_in_file
                        } else {
                            let own_m2ps2 = lanes.velocity.length_squared();
                            let is_oncoming = closing.dot(lanes.velocity).simd_lt(own_m2ps2 * -1.6);
                            is_in_file & own.simd_eq(other) & !is_oncoming
                        };
                        more = more.only(!is_ignored);
                    }
                    push += more;
                }
            }
            part.put_vectors(push, &mut pushes);
        }
        (pushes * GAIN).capped(ctx.tuning.max_speed_mps)
    }
}

/// The pairs within a batch in which either drone may have to dodge the other.
#[cfg_attr(not(debug_assertions), inline(always))]
fn threats_within<S: Simd>(ctx: &BatchContext<S>, greatest_miss_m: f32) -> OwnPairs {
    let (batch, horizon_s) = (ctx.batch, ctx.tuning.horizon_s.reduce_max());
    let mut pairs = OwnPairs::default();
    for part in Part::covering(ctx.simd, batch.len()) {
        let lanes =
            AvoidanceLanes::new(part, batch, part.splat(greatest_miss_m), part.splat(horizon_s));
        pairs.add(
            part,
            batch.len(),
            #[inline(always)]
            |lane| {
                let gap = Vec3Part::splat(part.simd, batch.offset.get(lane)) - lanes.position;
                let closing = Vec3Part::splat(part.simd, batch.velocity.get(lane)) - lanes.velocity;
                lanes.may_miss_narrowly(gap, closing)
            },
        );
    }
    pairs
}

/// The drones of one part of a batch.
struct AvoidanceLanes<S: Simd> {
    position: Vec3Part<S>,
    velocity: Vec3Part<S>,
    miss_m: S::f32s,
    horizon_s: S::f32s,
}

impl<S: Simd> AvoidanceLanes<S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn new(part: Part<S>, batch: &Batch, miss_m: S::f32s, horizon_s: S::f32s) -> Self {
        let (position, velocity) =
            (part.of_triples(&batch.offset), part.of_triples(&batch.velocity));
        Self { position, velocity, miss_m, horizon_s }
    }

    /// Where a neighbor is and how it moves, as each lane sees it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn relative(&self, batches: &[Batch], neighbor: Neighbor) -> (Vec3Part<S>, Vec3Part<S>) {
        let simd = self.miss_m.token();
        let velocity = batches[neighbor.slot.batch()].velocity.get(neighbor.slot.lane());
        (
            Vec3Part::splat(simd, neighbor.offset) - self.position,
            Vec3Part::splat(simd, velocity) - self.velocity,
        )
    }

    /// True wherever [`Self::push`] is not zero, with room to spare for any rounding.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn may_miss_narrowly(&self, gap: Vec3Part<S>, closing: Vec3Part<S>) -> S::mask32s {
        let (gap_m2, along, speed_m2) =
            (gap.rough_dot(gap), gap.rough_dot(closing), closing.rough_dot(closing));
        // The squared distance, less the square of a miss and its sidestep, is a parabola in time.
        let now =
            gap_m2.mul_add(0.9999, speed_m2.mul_add(-0.17, self.miss_m * self.miss_m * -1.02));
        let last_slope = speed_m2.mul_add(self.horizon_s, along);
        let at_horizon = (last_slope + along).mul_add(self.horizon_s, now);
        let dips_between =
            (along * last_slope).simd_lt(0.0) & (along * along).simd_gt(now * speed_m2);
        (now.min(at_horizon).simd_lt(0.0) | dips_between) & (gap_m2 + speed_m2).simd_gt(0.0)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push(&self, gap: Vec3Part<S>, closing: Vec3Part<S>) -> Vec3Part<S> {
        let when_s =
            (-gap.dot(closing) / closing.length_squared().max(1e-6)).max(0.0).min(self.horizon_s);
        // The other seems to pass a little further to the left than it would. So both turn
        // right when they meet dead on, as aircraft do.
        let (mut miss, aside_s) = (gap + closing * when_s, when_s.min(4.0) * 0.01);
        (miss.x, miss.y) = (miss.x + closing.y * aside_s, miss.y - closing.x * aside_s);
        let miss_m = miss.length();
        // A drone's own entry has no length, so it adds nothing.
        let urgency = (self.horizon_s * 1.25 - when_s)
            / (self.horizon_s * miss_m.max(0.01) * (when_s + REACTION_S));
        miss * ((miss_m - self.miss_m).min(0.0) * urgency)
    }
}
