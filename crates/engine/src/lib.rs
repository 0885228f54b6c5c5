//! Internal to swarmtrack, and free to change: flocking, airframes and the guard.
//!
//! The engine works in local meters and whole ticks. It has no I/O, no clock and no latitude.
//! Start at [`World`]. A rule only returns a wish; the airframe and the guard alone say no.
//!
//! Results are the same to the bit for every thread count and vector width. To keep it so, decide
//! from the previous tick's state, add up in the order of the batches, and take anything beyond
//! `+ - * /` and square roots from `libm`.
//!
//! The vectorized steps of steering, the airframes and the guard are inlined only without debug
//! assertions. Unoptimized, as in a dependent's debug build, inlined code shares no stack slots,
//! and one frame would outgrow a thread's 2 MiB. `tests/install --debug` flies such a build.

mod airframe;
mod behaviors;
mod commands;
mod decide;
mod fleet;
mod guard;
mod lane_table;
mod launch;
mod log;
mod pattern;
mod pilots;
mod placement;
mod profile;
mod random;
mod sampling;
mod scene;
mod squad;
mod steering;
mod world;
mod zoning;

pub use launch::StartError;
pub use world::{Stats, Watch, World};
