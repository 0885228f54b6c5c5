//! A frame as the messages that a reader is sent.

mod binary;
mod geojson;
mod names;

use std::time::Instant;

use bytes::Bytes;
use tokio::sync::OwnedSemaphorePermit;

pub use names::Names;

use crate::{Clock, Encoding, PublishedFrame, View};

/// Why a frame cannot be sent.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EncodeError {
    /// The user's own properties or ids leave no way to keep to `max_bytes`.
    #[error(
        "one drone or flock takes a message of {needed} bytes: raise max_bytes from {max_bytes}"
    )]
    TooLarge {
        /// The size that it would have.
        needed: usize,
        /// The size that was asked for.
        max_bytes: usize,
    },
    /// Our own fault.
    #[error("cannot encode a frame: {0}")]
    Failed(String),
}

impl From<swarmtrack_output::Error> for EncodeError {
    fn from(error: swarmtrack_output::Error) -> Self {
        Self::Failed(error.to_string())
    }
}

/// What a frame's chunks say beside the frame itself.
pub(crate) struct Stamp<'a> {
    pub simulation: &'a str,
    /// By the view's clock.
    pub unix_ms: i64,
    /// When the first reader asked for the frame.
    pub asked: Instant,
}

impl Stamp<'_> {
    /// When a row was taken by the view's clock, before any skew. A late one is older than its frame.
    fn unix_ms_of(&self, view: &View, published: &PublishedFrame, row: usize) -> i64 {
        match view.clock {
            Clock::Mission => self.unix_ms.saturating_sub_unsigned(
                published.frame.t_ms - published.frame.provenance(row).t_ms,
            ),
            Clock::Wall => published.due_unix_ms_of(row),
        }
    }

    /// Our own lateness: in making the frame and in encoding it, but not a reader's in asking.
    fn lag_ms(&self, published: &PublishedFrame) -> u32 {
        (published.lag + self.asked.elapsed()).as_millis().try_into().unwrap_or(u32::MAX)
    }
}

/// A frame's chunks, as a reader that has skipped nothing gets them.
#[derive(Debug)]
pub struct Encoded {
    encoding: Encoding,
    chunks: Vec<Bytes>,
    _memory: Option<OwnedSemaphorePermit>,
}

impl Encoded {
    /// At least one. They are copied only for a reader that has skipped frames.
    pub fn chunks(&self, skipped: u64) -> impl Iterator<Item = Bytes> {
        self.chunks.iter().map(move |chunk| match (skipped, self.encoding) {
            (0, _) => chunk.clone(),
            (_, Encoding::GeoJson) => geojson::with_skipped(chunk, skipped),
            (_, Encoding::Binary) => binary::with_skipped(chunk, skipped),
        })
    }

    /// Holds as much of `share`, in KiB, as it turned out to need.
    pub(crate) fn charged_to(self, mut share: Option<OwnedSemaphorePermit>) -> Self {
        let kib = self.chunks.iter().map(Bytes::len).sum::<usize>() / 1024;
        let needed = share.as_mut().and_then(|share| share.split(kib));
        Self { _memory: needed.or(share), ..self }
    }
}

pub(crate) fn encode(
    view: &View,
    published: &PublishedFrame,
    stamp: &Stamp,
) -> Result<Encoded, EncodeError> {
    let rows = view.rows(&published.frame);
    let chunks = match view.encoding {
        Encoding::GeoJson => geojson::chunks(view, published, &rows, stamp)?,
        Encoding::Binary => binary::chunks(view, published, &rows, stamp),
    };
    Ok(Encoded { encoding: view.encoding, chunks, _memory: None })
}

/// About how large the frame is before any filter.
pub(crate) fn estimate_bytes(view: &View, published: &PublishedFrame) -> usize {
    match view.encoding {
        Encoding::GeoJson => geojson::estimate_bytes(&published.frame),
        Encoding::Binary => binary::row_bytes(published) * published.frame.drones().len(),
    }
}
