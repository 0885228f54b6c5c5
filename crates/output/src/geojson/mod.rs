//! GeoJSON, as one FeatureCollection or as a sequence of Features.

mod document;
mod feature;
mod line;
mod point;

pub(crate) use document::{Document, Framing, Sink};
pub(crate) use line::{LISTS, LineWriter};
pub use point::PointWriter;
