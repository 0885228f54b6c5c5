//! Internal to swarmtrack, and free to change: flocking, airframes and the guard.
//!
//! The engine works in local meters and whole ticks. It has no I/O, no clock and no latitude.
//! Start at [`World`], whose methods list the phases of a tick. Navigation, behaviors and steering
//! only propose a velocity. The airframe and the guard decide what is flown.
//!
//! Results are the same to the bit for every thread count and vector width. To keep it so, decide
//! from the previous tick's state, add up in the order of the batches, and take anything beyond
//! `+ - * /` and square roots from `libm`.
//!
//! The vectorized steps of steering, the airframes and the guard are inlined only without debug
//! assertions. In an unoptimized build, such as a dependent's debug build, inlined code shares no
//! stack slots, and one frame would outgrow a thread's 2 MiB. `tests/install --debug` checks this.

#[macro_use]
extern crate serde;

// The modules come in layers, from the bottom up. A module uses only those listed above it, which
// `tests/engine/layers.rs` checks.

mod disjoint_sets;
mod events;
mod lane_table;
mod named_list;
mod open_plans;
mod params;
mod wind;

mod safety;
mod spots;
mod zones;

mod fleet;

mod groups;
mod near_pairs;
mod obstacle_cache;
mod schedule;

mod batch;
mod navigation;
mod selection;

mod airframe;
mod behaviors;
mod guard;

mod control;
mod placement;

mod sorties;

mod spawning;
mod steering;

mod state;

mod commands;
mod flight_plans;
mod sampling;
mod scene;

mod world;

pub use spawning::StartError;
pub use world::{Stats, Watch, World};
