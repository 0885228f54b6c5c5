//! The way out of a standstill.
//!
//! The guard keeps a drone from moving at all if any part of its move is toward a neighbor that is too
//! close. Drones that press on each other could so stand for good. These rules prevent that:
//!
//! - A drone that is held up by one ahead steps to its own right, and up or down by its heading. Two
//!   that face each other therefore go opposite ways.
//! - A slow drone drops the part of its velocity that would close on a near neighbor. What is left
//!   slides past the neighbor, and the guard allows that.
//! - A drone that is taking off or landing cannot slide, so it waits while the neighbor does. The guard
//!   would not let the neighbor move while this drone pressed on it.
//! - A drone that a wing's fallback circle has stopped moves straight up or down, since the circle is level.

use fearless_simd::prelude::*;
use glam::Vec3;
use swarmtrack_spatial::{Batch, Mask, Nearby, Slot, Sums, Triples, Vec3s, bits};

use crate::batch::BatchContext;

/// A drone is held up while it makes less than this share of the speed that its goal asks for.
const HELD_UP: f32 = 0.25;

/// It steps aside at up to this share of that speed, and at most at this speed.
const SIDESTEP: f32 = 0.5;
const MOST_SIDESTEP_MPS: f32 = 4.0;

/// A drone slides if it is slower than this, and a neighbor is within this of the guaranteed distance.
const SLOW_MPS: f32 = 3.0;
const NEAR_M: f32 = 1.5;

/// It keeps this much more than the guaranteed distance, and closes the rest at this share a second.
const STANDOFF_M: f32 = 0.3;
const CLOSING_PER_S: f32 = 0.5;

/// A stopped drone changes its height for most of each round, and tries its way again in the rest. It
/// goes up for some rounds and then down, in case one way is barred.
const ROUND_S: u64 = 2;
const ROUNDS_EACH_WAY: u64 = 10;

/// Where one tick is in those rounds.
#[derive(Clone, Copy)]
pub(super) struct HeightChange {
    starts: bool,
    /// 1 for up, -1 for down.
    direction: f32,
}

impl HeightChange {
    /// None in the part of a round where drones try their way.
    pub fn at(tick: u64, tick_hz: u32) -> Option<Self> {
        let ticks = ROUND_S * u64::from(tick_hz);
        let direction = if (tick / ticks / ROUNDS_EACH_WAY).is_multiple_of(2) { 1.0 } else { -1.0 };
        (tick % ticks < ticks * 4 / 5)
            .then_some(Self { starts: tick.is_multiple_of(ticks), direction })
    }

    /// The drones that change their height, and the velocity for it. Only the guard leaves a drone that
    /// wants to fly on with no level speed at all, and a vertical move keeps it so.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn apply<S: Simd>(self, ctx: &BatchContext<S>, goal: Vec3s<S>) -> (Mask<S>, Vec3s<S>) {
        let is_stopped =
            ctx.velocity.level_length().simd_eq(0.0) & goal.level_length().simd_gt(1.0);
        let lanes =
            if self.starts { is_stopped } else { is_stopped & !ctx.velocity.z.simd_eq(0.0) };
        (lanes, Vec3s { z: ctx.tuning.max_climb_mps * self.direction, ..Vec3s::zero(ctx.simd) })
    }
}

/// The multirotors that are held up or may have to slide, as bits. Most batches have none.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn jammed<S: Simd>(
    ctx: &BatchContext<S>,
    seen: &Sums<S>,
    goal: Vec3s<S>,
    min_separation_m: f32,
) -> u64 {
    let is_crowded = seen.nearest_m2.simd_lt(ctx.tuning.miss_m * ctx.tuning.miss_m);
    let is_held_up = ctx.velocity.dot(goal).simd_lt(goal.length_squared() * HELD_UP);
    let near_m = min_separation_m + NEAR_M;
    let must_slide = seen.nearest_m2.simd_lt(near_m * near_m)
        & ctx.velocity.length_squared().simd_lt(SLOW_MPS * SLOW_MPS);
    let lanes: Mask<S> = is_crowded & (is_held_up | must_slide) & !ctx.wings();
    (lanes & ctx.batch.live(ctx.simd)).to_bitmask()
}

/// The jammed drones of one batch, and everyone around them.
pub(super) struct Jam<'a> {
    pub lanes: u64,
    pub at: usize,
    pub batches: &'a [Batch],
    pub nearby: &'a Nearby,
    pub min_separation_m: f32,
}

impl Jam<'_> {
    /// The direction, the distance and the velocity of each other drone within a range of one.
    fn neighbors(&self, lane: usize, range_m: f32) -> impl Iterator<Item = (Vec3, f32, Vec3)> {
        let (own, position) = (Slot::new(self.at, lane), self.batches[self.at].offset.get(lane));
        let is_near = move |offset: Vec3| offset.distance_squared(position) < range_m * range_m;
        self.nearby.iter().filter(move |other| is_near(other.offset) && other.slot != own).map(
            move |other| {
                let (direction, distance_m) = (other.offset - position).normalize_and_length();
                (
                    direction,
                    distance_m,
                    self.batches[other.slot.batch()].velocity.get(other.slot.lane()),
                )
            },
        )
    }

    /// Adds a sidestep for each drone that is held up by one ahead of it.
    #[inline(never)]
    pub fn step_aside(&self, goals: &Triples, reach_m: &[f32], desired: &mut Triples) {
        for lane in bits(self.lanes) {
            let (ahead, goal_mps) = goals.get(lane).normalize_and_length();
            let made = self.batches[self.at].velocity.get(lane).dot(ahead) / goal_mps.max(1e-3);
            let blocks = |(direction, _, velocity): (Vec3, f32, Vec3)| {
                direction.dot(ahead) > 0.5 && velocity.dot(ahead) < HELD_UP * goal_mps
            };
            if goal_mps > 0.1 && made < HELD_UP && self.neighbors(lane, reach_m[lane]).any(blocks) {
                // Straight up or down has no right of its own. Up then steps east, and down west.
                let right =
                    Vec3::new(ahead.y, -ahead.x, 0.0).normalize_or(Vec3::X * ahead.z.signum());
                let up = 0.5 * (ahead.x + 0.3 * ahead.y).clamp(-1.0, 1.0);
                let speed_mps =
                    (SIDESTEP * goal_mps).min(MOST_SIDESTEP_MPS) * (1.0 - made / HELD_UP).min(1.0);
                desired.set(lane, desired.get(lane) + right.with_z(up) * speed_mps);
            }
        }
    }

    /// Those of these lanes whose velocity closes on a neighbor that is still sliding clear.
    #[inline(never)]
    pub fn pressing(&self, lanes: u64, velocities: &Triples) -> u64 {
        let range_m = self.min_separation_m + 0.8 * STANDOFF_M;
        let presses = |&lane: &usize| {
            self.neighbors(lane, range_m).any(|(toward, ..)| velocities.get(lane).dot(toward) > 0.0)
        };
        bits(lanes).filter(presses).fold(0, |pressing, lane| pressing | 1 << lane)
    }

    /// Cuts each drone's desired speed toward each near neighbor. `vertical_mps` has each one's
    /// greatest rates of climb and of descent.
    #[inline(never)]
    pub fn slide(&self, vertical_mps: [&[f32]; 2], desired: &mut Triples) {
        for lane in bits(self.lanes) {
            let mut velocity = desired.get(lane);
            // A cut for one neighbor can undo that for another, so this goes round a few times.
            for _ in 0..4 {
                let before = velocity;
                for (direction, distance_m, _) in
                    self.neighbors(lane, self.min_separation_m + NEAR_M)
                {
                    let most_mps =
                        CLOSING_PER_S * (distance_m - self.min_separation_m - STANDOFF_M);
                    velocity -= direction * (velocity.dot(direction) - most_mps).max(0.0);
                }
                if velocity == before {
                    break;
                }
            }
            // The airframe cuts only the vertical part. Where that would turn the slide into a
            // neighbor, the whole velocity is cut.
            let most_mps = vertical_mps[usize::from(velocity.z < 0.0)][lane];
            let flown = velocity.with_z(velocity.z.clamp(-most_mps, most_mps));
            let closes = |(toward, ..): (Vec3, f32, Vec3)| flown.dot(toward) > 0.0;
            if flown != velocity
                && self.neighbors(lane, self.min_separation_m + STANDOFF_M).any(closes)
            {
                velocity *= flown.z / velocity.z;
            }
            desired.set(lane, velocity);
        }
    }
}
