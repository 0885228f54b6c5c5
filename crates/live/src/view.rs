//! What a reader sees of each frame. Readers with equal views share their bytes.

use std::ops::RangeInclusive;
use std::sync::Arc;

use swarmtrack_geodesy::LocalFrame;
pub use swarmtrack_output::Encoding;
use swarmtrack_output::{Frame, Options, Per};
use tokio::task::spawn_blocking;

use crate::{EncodeError, PublishedFrame};

/// This many comparisons take a fraction of a millisecond, so rows are selected on the reader's task.
const INLINE_COMPARISONS: usize = 200_000;

/// Which drones a reader is sent, and in what form.
#[derive(Clone, Debug, PartialEq)]
pub struct View {
    /// Only drones inside it, or with `per=flock` only flocks whose center is.
    pub bbox: Option<Bbox>,
    /// Only drones of these flocks or entries. Empty is all.
    pub flocks: Vec<String>,
    /// What a Point stands for, and how it is written.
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

    /// Finds the rows of a frame that it shows. It writes no text, so a small view of a large frame
    /// is cheap.
    pub(crate) async fn select(
        &self,
        published: &Arc<PublishedFrame>,
        local: &LocalFrame,
    ) -> Result<Selection, EncodeError> {
        let (is_truth, flocks) = match self.options.per {
            Per::Drone => (self.options.truth, None),
            Per::Flock => (true, Some(published.flocks().frame(local).await?)),
        };
        let none = Selection { published: published.clone(), is_truth, flocks, rows: Vec::new() };
        if none.frame().drones().len() * self.flocks.len().max(1) <= INLINE_COMPARISONS {
            return Ok(Selection { rows: self.rows(none.frame()), ..none });
        }
        let view = self.clone();
        Ok(spawn_blocking(move || Selection { rows: view.rows(none.frame()), ..none }).await?)
    }

    fn rows(&self, frame: &Frame) -> Vec<usize> {
        let placed = frame.positions();
        let is_inside = |row: &usize| {
            self.bbox.is_none_or(|bbox| bbox.contains(placed.lon_deg[*row], placed.lat_deg[*row]))
        };
        frame.rows_of_flocks(&self.flocks).filter(is_inside).collect()
    }
}

/// What one view shows of one frame.
#[derive(Debug)]
pub(crate) struct Selection {
    published: Arc<PublishedFrame>,
    is_truth: bool,
    /// Only with `per=flock`.
    flocks: Option<Arc<Frame>>,
    /// Rows of [`Self::frame`], in order.
    pub rows: Vec<usize>,
}

impl Selection {
    /// Where its times come from.
    pub fn published(&self) -> &PublishedFrame {
        if self.is_truth { self.published.truth() } else { &self.published }
    }

    pub fn frame(&self) -> &Frame {
        self.flocks.as_deref().unwrap_or(&self.published().frame)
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
        // Without short circuits, since drones come in no order that a branch predictor could learn.
        let within = if self.west_deg <= self.east_deg {
            past_west & short_of_east
        } else {
            past_west | short_of_east
        };
        within & (lat_deg >= self.south_deg) & (lat_deg <= self.north_deg)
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
