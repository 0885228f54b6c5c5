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
//! Runs compute on the current [rayon](https://docs.rs/rayon) pool, which by default has a thread
//! for each core. The number of threads never changes the output, but another release may fly the
//! same mission along other paths.

mod error;
mod mission;
mod options;

pub use error::{Error, ErrorKind, Problem};
pub use mission::{Mission, Summary};
pub use options::Options;
