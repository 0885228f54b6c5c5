//! Internal to swarmtrack, and free to change: samples in, bytes out.
//!
//! ```text
//! Sample → faults → Frame (on WGS 84) → Encoder → a file, a feed's messages or a socket's
//! ```
//!
//! The table in `formats` lists every format and where it can be used. Each has an
//! [`Encoder`](encoder::Encoder) for points, which are written as they come. Lines exist only in
//! files: their samples wait in a window, which turns "all drones at one time" into "all times of
//! one drone". The bytes never depend on the number of threads.

#[macro_use]
extern crate serde;

mod buffer;
mod document;
pub mod encoder;
mod error;
pub mod faults;
mod fields;
mod file;
mod formats;
mod frame;
mod lines;
mod options;
mod parallel;
mod points;
mod rounding;
mod row;
pub mod table;
mod temp_disk;
mod time;

use buffer::Buffer;
pub use error::Error;
pub use file::{FileWriter, Header, RunSummary, Summary};
pub use formats::{
    Encoding, Format, Payload, PayloadContext, SocketContext, WrittenPoints, escape_attribute,
    template,
};
pub use frame::Frame;
pub use options::{Altitude, Geometry, Options, Per, Times};
pub use row::Row;
pub use swarmtrack_model::Field;
