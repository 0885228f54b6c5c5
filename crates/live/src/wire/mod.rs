//! A frame as the messages that a reader is sent.

mod names;

use std::sync::Arc;

use bytes::Bytes;
use swarmtrack_output::encoder::{Batch, Output};
use swarmtrack_output::{Error, SocketContext, WrittenPoints};
use tokio::sync::OwnedSemaphorePermit;
use tokio::task::JoinError;

pub use names::Names;

use crate::flocks::SharedPoints;
use crate::view::Selection;
use crate::{Clock, Encoding, View};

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
    /// A bug in the server.
    #[error("cannot encode a frame: {0}")]
    Failed(String),
}

impl From<Error> for EncodeError {
    fn from(error: Error) -> Self {
        match error {
            Error::MessageTooLarge { needed, max_bytes } => Self::TooLarge { needed, max_bytes },
            other => Self::Failed(other.to_string()),
        }
    }
}

impl From<JoinError> for EncodeError {
    fn from(error: JoinError) -> Self {
        Self::Failed(error.to_string())
    }
}

/// A frame's chunks, as a reader that has skipped nothing gets them.
#[derive(Debug)]
pub struct Encoded {
    encoding: Encoding,
    chunks: Vec<Bytes>,
    memory: Option<OwnedSemaphorePermit>,
}

impl Encoded {
    /// At least one. They are copied only for a reader that has skipped frames.
    pub fn chunks(&self, skipped: u64) -> impl Iterator<Item = Bytes> {
        self.chunks.iter().map(move |chunk| match skipped {
            0 => chunk.clone(),
            _ => self.encoding.with_skipped(chunk, skipped),
        })
    }

    /// Whether it counts against the memory for large frames.
    pub(crate) fn is_charged(&self) -> bool {
        self.memory.is_some()
    }

    /// Keeps the part of a memory reservation that the chunks need, and releases the rest.
    pub(crate) fn charged_to(self, mut share: Option<OwnedSemaphorePermit>) -> Self {
        let kib = self.chunks.iter().map(Bytes::len).sum::<usize>() / 1024;
        let needed = share.as_mut().and_then(|share| share.split(kib));
        Self { memory: needed.or(share), ..self }
    }
}

/// Encodes the rows that a view shows. `mission_start_unix_ms` is the mission's `start_time`.
pub(crate) fn encode(
    view: &View,
    selection: &Selection,
    shared_points: Option<Arc<SharedPoints>>,
    mission_start_unix_ms: i64,
    context: SocketContext,
) -> Result<Encoded, EncodeError> {
    let (published, frame) = (selection.published(), selection.frame());
    let (start_unix_ms, taken_unix_ms) = match view.clock {
        Clock::Mission => (mission_start_unix_ms, &[][..]),
        Clock::Wall => (
            published.due_unix_ms.saturating_sub_unsigned(frame.t_ms),
            &published.row_due_unix_ms[..],
        ),
    };
    let batch = Batch { frame, rows: &selection.rows, start_unix_ms, taken_unix_ms };
    let mut output = Output::default();
    // A view that is alone writes only its own rows.
    match shared_points.filter(|points| Arc::strong_count(points) > 1 || points.get().is_some()) {
        Some(points) => {
            let points = points.get_or_init(|| Ok(WrittenPoints::new(&view.options, &batch)?));
            points.as_ref().map_err(EncodeError::clone)?.encode(&context, &batch, &mut output)?;
        }
        None => view.encoding.encoder(context)?.encode(&batch, &mut output)?,
    }
    Ok(Encoded { encoding: view.encoding, chunks: output.drain_messages().collect(), memory: None })
}
