//! EPSG coordinate systems, through PROJ.
//!
//! PROJ is linked only with the cargo feature `proj`. Without it, every system but WGS 84 is
//! refused with a message that says how to get it, so no other crate needs to know of the feature.
//!
//! Coordinates are in the order that GIS files use, whatever the register says: x is the easting
//! or longitude, and y the northing or latitude. Heights are not transformed.

#[cfg_attr(not(feature = "proj"), path = "absent.rs")]
mod backend;
mod crs;
mod error;

pub use crs::{Area, Crs};
pub use error::Error;

/// Whether this build has PROJ.
pub const IS_BUILT: bool = cfg!(feature = "proj");
