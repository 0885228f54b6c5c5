//! Randomness keyed by seed, name and purpose, so that adding a flock changes no other flock's numbers.

use std::f64::consts::TAU;

use glam::DVec2;

const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;

/// The SplitMix64 finalizer.
fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ (bits >> 31)
}

/// A stream of random numbers, from which others are derived by name or number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rng(u64);

impl Rng {
    /// The stream of a mission.
    pub fn new(seed: u64) -> Self {
        Self(mix(seed.wrapping_add(GOLDEN)))
    }

    /// The stream for this name.
    pub fn named(self, name: &str) -> Self {
        name.bytes().fold(self.numbered(name.len() as u64), |rng, byte| rng.numbered(byte.into()))
    }

    /// The stream for this number.
    pub fn numbered(self, number: u64) -> Self {
        Self(mix(self.0 ^ number.wrapping_add(1).wrapping_mul(GOLDEN)))
    }

    /// Random bits, without moving on.
    pub fn bits(self) -> u32 {
        (self.0 >> 32) as u32
    }

    /// Uniform in [0, 1).
    pub fn unit(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(GOLDEN);
        (mix(self.0) >> 11) as f64 / (1u64 << 53) as f64
    }

    /// Uniform in [-1, 1).
    pub fn signed(&mut self) -> f64 {
        2.0 * self.unit() - 1.0
    }

    /// A unit vector.
    pub fn direction(&mut self) -> DVec2 {
        DVec2::from_angle(TAU * self.unit())
    }

    /// Two independent standard normal numbers, by Box and Muller's transform.
    pub fn normal_pair(&mut self) -> DVec2 {
        self.direction() * (-2.0 * libm::log(1.0 - self.unit())).sqrt()
    }

    /// Uniform over the unit disk.
    pub fn in_disk(&mut self) -> DVec2 {
        self.direction() * self.unit().sqrt()
    }
}
