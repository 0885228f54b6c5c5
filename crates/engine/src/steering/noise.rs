//! Smooth seeded noise with no state: hashed values at knots, and an S-curve between them.

use fearless_simd::i32x16;
use fearless_simd::prelude::*;
use swarmtrack_spatial::{F32s, U32s, Vec3s};

/// A phase counts this many steps from one knot to the next, and wraps around without a seam.
pub(super) const STEPS_PER_KNOT: f64 = 65_536.0;

/// Three independent values in [-1, 1] that change smoothly with the phase.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn smooth<S: Simd>(key: U32s<S>, phase: U32s<S>) -> Vec3s<S> {
    let before = phase & 0xFFFF_0000;
    let (from, to) = (knot(key ^ before), knot(key ^ (before + 0x1_0000)));
    let part = float(phase & 0xFFFF) * (1.0 / STEPS_PER_KNOT as f32);
    from + (to - from) * (part * part * (3.0 - part * 2.0))
}

/// 0 at each knot, and 1 halfway between two.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn bump<S: Simd>(phase: U32s<S>) -> F32s<S> {
    let part = float(phase & 0xFFFF) * (1.0 / STEPS_PER_KNOT as f32);
    part * (1.0 - part) * 4.0
}

/// Three independent values in [-1, 1] for each key.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn knot<S: Simd>(key: U32s<S>) -> Vec3s<S> {
    // The 32-bit finalizer of MurmurHash3.
    let bits = (key ^ (key >> 16)) * 0x85EB_CA6B;
    let bits = (bits ^ (bits >> 13)) * 0xC2B2_AE35;
    let bits = bits ^ (bits >> 16);
    Vec3s { x: float(bits), y: float(bits << 10), z: float(bits << 20) } * (1.0 / 2_147_483_648.0)
}

/// Whole numbers near these, as the bits of a phase or a key.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn whole<S: Simd>(value: F32s<S>) -> U32s<S> {
    // Out of range, processors disagree.
    value.max(-2e9).min(2e9).to_int::<i32x16<S>>().bitcast()
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn float<S: Simd>(bits: U32s<S>) -> F32s<S> {
    bits.bitcast::<i32x16<S>>().to_float()
}
