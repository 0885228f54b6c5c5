//! Flyable, repeatable drone swarm tracks as GeoJSON: test traffic for drone-fleet platforms.
//!
//! Read a [`Mission`], then write its tracks. The bytes are those that the command line and the
//! server give for the same mission and [`Options`].
//!
//! ```
//! use swarmtrack::{Mission, Options};
//!
//! let mission = Mission::parse("{origin: {lat: 1.3521, lon: 103.8198}, drones: 5, duration_s: 10}")?;
//! let options = Options::from_pairs([("format", "ndjson")])?;
//!
//! let mut tracks = Vec::new();
//! let summary = mission.write_tracks(&options, &mut tracks)?;
//!
//! assert_eq!(summary.position_count, 5 * 11);
//! assert_eq!(String::from_utf8(tracks)?.lines().count(), 5);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Read a mission | [`Mission::parse`], [`Mission::from_path`], or a [`Loader`] to override fields |
//! | Choose the output | [`Options::builder`] |
//! | Write tracks and the answer key in one flight, with progress | [`Mission::export`] |
//! | Fly step by step, and give commands | [`Simulation`], [`Command`] |
//! | Stop the work from another thread | [`CancelToken`] |
//!
//! Runs compute on the current [rayon](https://docs.rs/rayon) pool, which by default has a thread
//! for each core. The number of threads never changes the output, but another release may fly the
//! same mission along other paths.
//!
//! # Features
//!
//! - `cli`, on by default, builds the `swarmtrack` command with its server, feeds and viewer. The
//!   library needs none of it, so depend on this crate with `default-features = false`.
//! - `proj` adds EPSG coordinate systems, by linking PROJ.

mod cancel;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod command;
mod error;
mod event;
mod export;
#[doc(hidden)]
pub mod internal;
mod loader;
mod mission;
mod options;
mod position;
mod simulation;

pub use cancel::CancelToken;
pub use command::{AtEnd, Changes, Command, Place, Selection};
pub use error::{Error, ErrorKind, Problem};
pub use event::{Event, EventFilter};
pub use export::{Export, Progress, Summary};
pub use loader::Loader;
pub use mission::{CheckReport, Mission};
pub use options::{Altitude, Field, Format, Geometry, Options, OptionsBuilder, Per, Times};
pub use position::Position;
pub use simulation::{Ack, Simulation};

/// Runs the guide's examples as tests.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/guides/rust.md")]
struct Guide;
