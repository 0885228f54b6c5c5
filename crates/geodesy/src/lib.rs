//! Internal to swarmtrack, and free to change: local meters to WGS 84 and back, and the geoid.
//!
//! Outside [`epsg`], everything is computed with `+ - * /`, square roots and the `libm` crate, never with the
//! platform's own trigonometry or a fused multiply-add. So every machine gives the same bits.

mod angle;
mod columns;
pub mod epsg;
mod fit;
mod frame;
mod geodesic;
mod geoid;
mod tangent;

pub use columns::{GeodeticColumns, LocalColumns};
pub use frame::{Geodetic, LocalFrame, Projection};
pub use geoid::geoid_height_m;
