//! The engine's randomness.

pub(crate) use swarmtrack_model::Rng;
