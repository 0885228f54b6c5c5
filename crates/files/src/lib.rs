//! Internal to swarmtrack, and free to change: reads zone and route files.
//!
//! Each format is read into the same `Contents`. From those come GeoJSON for an Area and Places for
//! a route, which the mission's reader then judges like any other.
//!
//! Only [`inline`] opens files. The server calls only [`import`], so no request can make it open one.

mod area;
mod contents;
mod flyer;
mod formats;
mod import;
mod inline;
mod route;
mod sources;
mod tree;
mod xml;

pub use formats::FORMATS;
pub use import::{Import, import};
pub use inline::inline;
pub use sources::Sources;
