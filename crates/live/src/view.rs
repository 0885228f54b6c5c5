//! What a reader sees of each frame. Readers with equal views share their bytes.

use std::ops::RangeInclusive;

pub use swarmtrack_output::Encoding;
use swarmtrack_output::{Frame, Options};

/// Which drones a reader is sent, and in what form.
#[derive(Clone, Debug, PartialEq)]
pub struct View {
    /// Only drones inside it.
    pub bbox: Option<Bbox>,
    /// Only drones of these flocks or entries. Empty is all.
    pub flocks: Vec<String>,
    /// How a Point is written.
    pub options: Options,
    /// Which time reports carry.
    pub clock: Clock,
    /// The kind of message.
    pub encoding: Encoding,
    /// The size of one message.
    pub max_bytes: usize,
}

impl View {
    /// Under the 64 KiB at which some clients give up.
    pub const DEFAULT_MAX_BYTES: usize = 60_000;
    /// The allowed values of `max_bytes`.
    pub const MAX_BYTES: RangeInclusive<usize> = 1000..=64 << 20;

    /// The rows of `frame` that it shows, in order.
    pub(crate) fn rows(&self, frame: &Frame) -> Vec<usize> {
        let placed = frame.positions();
        let is_inside = |row: &usize| {
            self.bbox.is_none_or(|bbox| bbox.contains(placed.lon_deg[*row], placed.lat_deg[*row]))
        };
        frame.rows_of_flocks(&self.flocks).filter(is_inside).collect()
    }
}

/// As in RFC 7946: a west that is greater than the east reaches across the antimeridian.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bbox {
    pub(crate) west_deg: f64,
    pub(crate) south_deg: f64,
    pub(crate) east_deg: f64,
    pub(crate) north_deg: f64,
}

impl Bbox {
    fn contains(self, lon_deg: f64, lat_deg: f64) -> bool {
        let (past_west, short_of_east) = (lon_deg >= self.west_deg, lon_deg <= self.east_deg);
        let within = if self.west_deg <= self.east_deg {
            past_west && short_of_east
        } else {
            past_west || short_of_east
        };
        within && (self.south_deg..=self.north_deg).contains(&lat_deg)
    }
}

/// Which time reports carry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Clock {
    /// `start_time` + `t_s`.
    #[default]
    Mission,
    /// The moment that they were due.
    Wall,
}

impl Clock {
    /// Each value with the word that users write for it.
    pub const KEYWORDS: &[(&str, Self)] = &[("mission", Self::Mission), ("wall", Self::Wall)];
}
