//! The interface between a format and the file, feed or socket that carries it.

use std::fmt;

use bytes::Bytes;

use crate::document::Sink;
use crate::rounding::Rounding;
use crate::{Buffer, Error, Frame, Options, Row};

/// Turns reports into the bytes of one format, text or binary.
///
/// It takes many rows in a call, so that the cost of dynamic dispatch is shared among them.
pub trait Encoder: Send {
    /// Appends the batch's reports, in any number of messages. In a file, an encoder may instead
    /// hold them back until [`Self::end_sector`].
    fn encode(&mut self, batch: &Batch<'_>, output: &mut Output) -> Result<(), Error>;

    /// Writes what it has held back. A file calls this after each sector, and only if the format
    /// says that its encoder keeps state. After the last sector, this is the place for a footer.
    fn end_sector(&mut self, _is_last: bool, _sink: &mut Sink<'_>) -> Result<(), Error> {
        Ok(())
    }
}

impl fmt::Debug for dyn Encoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Encoder")
    }
}

/// Some rows of one frame, and the times to stamp them with.
#[derive(Clone, Copy, Debug)]
pub struct Batch<'a> {
    /// Where the rows are.
    pub frame: &'a Frame,
    /// Which rows to encode, in order.
    pub rows: &'a [usize],
    /// The moment that a row's `t_ms` counts from.
    pub start_unix_ms: i64,
    /// Empty, or a time for each row of the frame that overrides `start_unix_ms`. Late reports need
    /// it on the wall clock, since the pace may have changed since they were taken.
    pub taken_unix_ms: &'a [i64],
}

impl Batch<'_> {
    /// The time of the frame itself.
    pub(crate) fn frame_unix_ms(&self) -> i64 {
        self.start_unix_ms.saturating_add_unsigned(self.frame.t_ms)
    }

    /// A row's timestamp, including any clock skew.
    #[inline]
    pub(crate) fn unix_ms(&self, row: usize) -> i64 {
        let provenance = self.frame.provenance(row);
        let from_start = self.start_unix_ms.saturating_add_unsigned(provenance.t_ms);
        self.taken_unix_ms.get(row).unwrap_or(&from_start).saturating_add(provenance.skew_ms)
    }
}

/// What an encoder has written. A feed or a socket sends each message separately. A file joins
/// them, so an encoder that is only for files need not end any.
#[derive(Debug, Default)]
pub struct Output {
    pub(crate) messages: Vec<Bytes>,
    /// The bytes since the end of the last message.
    pub(crate) buffer: Buffer,
}

impl Output {
    /// Makes a message of the bytes in the buffer.
    pub(crate) fn end_message(&mut self) {
        self.messages.push(Bytes::copy_from_slice(self.buffer.as_bytes()));
        self.buffer.clear();
    }

    /// Empties it and keeps its memory.
    pub fn clear(&mut self) {
        self.messages.clear();
        self.buffer.clear();
    }

    /// Removes the messages, and yields them in order.
    pub fn drain_messages(&mut self) -> impl ExactSizeIterator<Item = Bytes> {
        self.messages.drain(..)
    }
}

/// An encoder that makes one message of each report, by calling `write`.
pub(crate) fn message_per_report(
    options: &Options,
    write: impl FnMut(&Row<'_>, &mut Buffer) -> Result<(), Error> + Send + 'static,
) -> Box<dyn Encoder> {
    Box::new(MessagePerReport { rounding: Rounding::new(options), write })
}

struct MessagePerReport<F> {
    rounding: Rounding,
    write: F,
}

impl<F: FnMut(&Row<'_>, &mut Buffer) -> Result<(), Error> + Send> Encoder for MessagePerReport<F> {
    fn encode(&mut self, batch: &Batch<'_>, output: &mut Output) -> Result<(), Error> {
        for &row in batch.rows {
            (self.write)(&Row::new(batch, row, &self.rounding)?, &mut output.buffer)?;
            output.end_message();
        }
        Ok(())
    }
}
