//! Internal to swarmtrack, and free to change: samples in, bytes out.
//!
//! A sample is projected to a [`Frame`], whose rows are rounded to whole numbers of the last digit
//! asked for. Points are written at once. Lines wait in a window, which turns "all drones at one
//! time" into "all times of one drone". The bytes never depend on the number of threads.

mod clock;
mod csv;
mod czml;
mod document;
mod error;
pub mod faults;
mod fields;
mod file;
mod fix;
mod format;
mod frame;
mod geojson;
mod kml;
mod lines;
mod options;
mod palette;
mod points;
pub mod remote_id;
mod report;
mod rid;
mod temp_disk;
mod text;
mod waves;

pub use error::Error;
pub use fields::Field;
pub use file::{FileWriter, Header, RunSummary, Summary};
pub use format::Format;
pub use frame::Frame;
pub use geojson::PointWriter;
pub use options::{Altitude, Geometry, Options, Times};
pub use report::Report;
pub use text::Text;
