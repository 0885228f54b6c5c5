//! GeoJSON, as one FeatureCollection or as a sequence of Features.

mod feature;
mod framing;
mod line;
mod point;

pub(crate) use framing::{Framing, head, tail};
pub(crate) use line::{LISTS, LineWriter};
pub use point::PointWriter;
