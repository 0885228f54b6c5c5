//! Internal to swarmtrack, and free to change: the neighbor index and vectorized pair sums.
//!
//! Drones that are near each other share a [`Batch`], and **one vector lane is one drone**. A lane
//! is fed its neighbors in one fixed order, using only `+ - * /` and square roots: no sum across
//! lanes, and no fused multiply-add unless its product is exact. A batch is sixteen lanes on every processor, however many
//! registers that takes. So results are the same to the bit for every vector width and thread count.
//!
//! Functions that take a `simd` token, and closures passed to them, must be `#[inline(always)]`:
//! only code inlined into a `dispatch!` is compiled for the processor's vector instructions.

#[macro_use]
extern crate serde;

mod batch;
mod bounds;
mod cut;
mod grid;
mod index;
mod lanes;
mod level;
mod nearby;
mod octree;
mod pairs;
mod prefetch;
mod search;
mod shortlist;
mod sums;
mod tasks;
mod tree;
mod vectors;

pub use batch::{Batch, Body, Slot};
pub use bounds::{Bounds, Boxes, LaneBounds};
pub use cut::Members;
#[cfg(not(target_arch = "x86_64"))]
pub use fearless_simd::dispatch;
pub use index::{Index, Partition};
pub use lanes::{F32s, LANES, Mask, Part, Triples, U32s, bits, first_lanes, splat};
pub use level::available_levels;
pub use nearby::{Nearby, Neighbor, Page};
pub use pairs::OwnPairs;
pub use prefetch::{prefetch, prefetch_after, prefetch_list};
pub use search::BlockSearch;
pub use shortlist::Shortlists;
pub use sums::{Sight, Sums, neighbor_sums};
pub use tasks::most_per_task;
pub use tree::BoxTree;
pub use vectors::{Vec3Part, Vec3s};
