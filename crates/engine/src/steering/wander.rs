//! Wander (Reynolds 1999), at three scales: each drone's own drift, impulses that strike part of a
//! flock, and slow waves that move all of it. Without it a flock freezes into a crystal on a straight line.

use fearless_simd::prelude::*;
use swarmtrack_spatial::{Sums, U32s, Vec3s};

use super::noise::{self, STEPS_PER_KNOT};
use crate::batch::BatchContext;
use swarmtrack_airspace::Limits;

const DRIFT_MPS: f32 = 2.1;
const DRIFT_KNOT_S: f64 = 6.0;

/// Sideways, which at the default speed is a turn of up to 5 degrees a second for each wave.
const SHARED_TURN_MPS: f32 = 0.9;
const SHARED_CLIMB_MPS: f32 = 0.9;
const SHARED_KNOTS_S: [f64; 2] = [8.0, 13.0];

/// The most that an impulse adds sideways, forward or backward, and up or down.
const IMPULSE_TURN_MPS: f32 = 1.5;
const IMPULSE_PACE_MPS: f32 = 2.4;
const IMPULSE_CLIMB_MPS: f32 = 1.0;

/// The cells that impulses lie in slide east and north by one cell in these times, so that no place
/// always has the same impulse.
const IMPULSE_SLIDES_S: [f64; 2] = [47.0, 71.0];

/// The share of the cruise speed that each wave adds or takes away.
const SHARED_PACE: f32 = 0.1;

/// The phases of the noise at one tick.
#[derive(Clone, Copy)]
pub(crate) struct WanderClock {
    drift: u32,
    shared: [u32; 2],
    impulses: [u32; 2],
}

impl WanderClock {
    pub fn at(t_s: f64) -> Self {
        let phase = |knot_s: f64| (t_s / knot_s * STEPS_PER_KNOT) as u64 as u32;
        Self {
            drift: phase(DRIFT_KNOT_S),
            shared: SHARED_KNOTS_S.map(phase),
            impulses: IMPULSE_SLIDES_S.map(phase),
        }
    }
}

/// Each drone's own restlessness, which keeps it moving about within its flock.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn drift<S: Simd>(
    ctx: &BatchContext<S>,
    seen: &Sums<S>,
    clock: WanderClock,
) -> Vec3s<S> {
    let key = U32s::load_array_ref(ctx.simd, &ctx.states.key);
    // The key also shifts the phase, or all drones would change their minds at once.
    let noise = noise::smooth(key, (key >> 16) + clock.drift);
    // With few flockmates in sight little holds a drone back, and it would lose the rest.
    let boldness = (seen.mates * 0.12 + 0.3).min(1.0);
    Vec3s { z: noise.z * 0.6, ..noise }
        * (boldness * ctx.tuning.wander * ctx.tuning.rule_gain * DRIFT_MPS)
}

/// Slow turns, climbs and changes of speed that a roaming flock makes as one. They are two crossing waves over the
/// whole airspace, keyed by shape and color, so flocks that merge agree on them and stay merged.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn shared_wander<S: Simd>(
    ctx: &BatchContext<S>,
    clock: WanderClock,
    limits: &Limits,
) -> Vec3s<S> {
    let BatchContext { tuning, position, course, .. } = *ctx;
    let (key, steps_per_m) = (shared_key(ctx), tuning.shared_wander_per_m * STEPS_PER_KNOT as f32);
    let waves = noise::smooth(key, noise::whole(position.x * steps_per_m) + clock.shared[0])
        + noise::smooth(!key, noise::whole(position.y * steps_per_m) + clock.shared[1]);

    // From -1 at the floor to 1 at the ceiling. Its cube leaves the middle of the band free.
    let (middle_m, half_m) =
        ((limits.floor_m + limits.ceiling_m) / 2.0, (limits.ceiling_m - limits.floor_m) / 2.0);
    let height = ((position.z - middle_m as f32) * (1.0 / half_m) as f32).max(-1.0).min(1.0);
    let climb = (waves.z - height * height * height * 1.5) * SHARED_CLIMB_MPS;

    let turn = waves.x * SHARED_TURN_MPS;
    let pace = course * (waves.y * tuning.cruise_mps * SHARED_PACE * tuning.wander.min(2.0));
    Vec3s { x: course.y * turn, y: -course.x * turn, z: climb } * (tuning.wander * tuning.rule_gain)
        + pace
}

/// The same for all drones that may flock with each other.
#[cfg_attr(not(debug_assertions), inline(always))]
fn shared_key<S: Simd>(ctx: &BatchContext<S>) -> U32s<S> {
    let of_flock =
        U32s::load_array_ref(ctx.simd, &ctx.states.key) & noise::whole(ctx.tuning.flock_key_bits);
    noise::whole(ctx.tuning.shared_wander_key) ^ of_flock
}

/// A push that strikes only the drones in one place. The ground is divided into cells, and each has one
/// seeded push that is strongest at its middle and nothing at its sides. The drones that fly through it
/// swerve, speed up or slow down first, and alignment and cohesion carry that on through the flock. So a
/// flock wheels and stretches, and a large one, which meets several pushes at once, can split.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn impulse<S: Simd>(ctx: &BatchContext<S>, clock: WanderClock) -> Vec3s<S> {
    let BatchContext { tuning, position, course, .. } = *ctx;
    let steps_per_m = tuning.impulse_per_m * STEPS_PER_KNOT as f32;
    let east = noise::whole(position.x * steps_per_m) + clock.impulses[0];
    let north = noise::whole(position.y * steps_per_m) + clock.impulses[1];
    let cell = (east & 0xFFFF_0000) | (north >> 16);
    let push = noise::knot(cell ^ (shared_key(ctx) * 0x9E37_79B9));
    // Wings that turn out of step with each other would leave the guard no room for their circles.
    let gain = ctx.wings().select(tuning.wander * 0.25, tuning.wander).min(2.0) * tuning.rule_gain;
    let level =
        course.rightward() * (push.x * IMPULSE_TURN_MPS) + course * (push.y * IMPULSE_PACE_MPS);
    Vec3s { z: push.z * IMPULSE_CLIMB_MPS, ..level }
        * (noise::bump(east) * noise::bump(north) * gain)
}
