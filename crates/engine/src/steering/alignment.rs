//! Alignment (Reynolds 1987): match the flockmates' mean velocity, so both heading and speed.

use fearless_simd::prelude::*;
use swarmtrack_spatial::{Sums, Vec3s};

use crate::decide::Crew;

/// The share of the difference that a drone wishes away at weight 1.
const GAIN: f32 = 1.15;

/// Beyond this gain a drone would overshoot within a tick and shake.
const MOST_GAIN: f32 = 3.5;

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn alignment<S: Simd>(crew: &Crew<S>, seen: &Sums<S>) -> Vec3s<S> {
    let gain = (crew.tuning.alignment * GAIN).min(MOST_GAIN);
    (seen.mate_velocities - crew.velocity * seen.mates) * (gain / seen.mates.max(1.0))
}
