//! A socket's frame as FeatureCollections of Points, each at most `max_bytes` long.

use bytes::Bytes;
use jiff::Timestamp;

use super::point::PointWriter;
use crate::encoder::{Batch, Encoder, Output};
use crate::formats::{SocketContext, SocketSpec};
use crate::{Buffer, Error, Frame, Options};

pub(crate) const SOCKET: SocketSpec = SocketSpec {
    estimate_bytes,
    with_skipped,
    encoder: |context| Box::new(CollectionEncoder(context)),
};

/// Room before each chunk's Features. The head holds `chunks` and `lag_ms`, so it is written last.
/// With every number at its longest, `skipped` included, it has 239 bytes beside the simulation's id.
fn head_bytes(context: &SocketContext) -> usize {
    240 + context.simulation.len()
}

const TAIL: &[u8] = b"]}";

const NOTHING_SKIPPED: &[u8] = br#""skipped":0"#;

/// A Point with long names and every field, but without the user's own properties.
const POINT_BYTES: usize = 320;

struct CollectionEncoder(SocketContext);

impl Encoder for CollectionEncoder {
    fn encode(&mut self, batch: &Batch<'_>, output: &mut Output) -> Result<(), Error> {
        let Self(context) = self;
        let mut writer = PointWriter::new(&context.options, batch.start_unix_ms);
        let (mut chunks, mut feature) = (Chunks::new(context, batch), Buffer::default());
        for &row in batch.rows {
            feature.clear();
            writer.write(batch, row, &mut feature)?;
            chunks.push(feature.as_bytes())?;
        }
        chunks.finish(batch, output)
    }
}

/// The Point of every row of a frame. Views that differ only in their rows can copy from it, which
/// is several times quicker than writing each Point again.
#[derive(Debug)]
pub struct WrittenPoints {
    text: Buffer,
    /// Where each row's text starts, and then where the last one ends.
    bounds: Vec<usize>,
}

impl WrittenPoints {
    /// Writes all rows of the batch's frame, whichever of them the batch selects.
    pub fn new(options: &Options, batch: &Batch<'_>) -> Result<Self, Error> {
        options.check()?;
        let mut writer = PointWriter::new(options, batch.start_unix_ms);
        let (mut text, mut bounds) = (Buffer::default(), vec![0]);
        for row in 0..batch.frame.drones().len() {
            writer.write(batch, row, &mut text)?;
            bounds.push(text.as_bytes().len());
        }
        Ok(Self { text, bounds })
    }

    /// Gives the same messages as a socket's GeoJSON encoder. The options, the frame and its times
    /// must be those that the Points were written with.
    pub fn encode(
        &self,
        context: &SocketContext,
        batch: &Batch<'_>,
        output: &mut Output,
    ) -> Result<(), Error> {
        let mut chunks = Chunks::new(context, batch);
        for &row in batch.rows {
            chunks.push(&self.text.as_bytes()[self.bounds[row]..self.bounds[row + 1]])?;
        }
        chunks.finish(batch, output)
    }
}

/// Packs the Features of one batch into messages.
struct Chunks<'a> {
    context: &'a SocketContext,
    full: Vec<Vec<u8>>,
    open: Vec<u8>,
    rows_left: usize,
}

impl<'a> Chunks<'a> {
    fn new(context: &'a SocketContext, batch: &Batch<'_>) -> Self {
        let rows_left = batch.rows.len();
        Self { context, full: Vec::new(), open: Self::empty(context, rows_left), rows_left }
    }

    fn empty(context: &SocketContext, rows_left: usize) -> Vec<u8> {
        let mut chunk = Vec::with_capacity(context.max_bytes.min((rows_left + 1) * POINT_BYTES));
        chunk.resize(head_bytes(context), b' ');
        chunk
    }

    #[inline]
    fn push(&mut self, feature: &[u8]) -> Result<(), Error> {
        let (max_bytes, head_bytes) = (self.context.max_bytes, head_bytes(self.context));
        let needed = head_bytes + feature.len() + TAIL.len();
        if needed > max_bytes {
            return Err(Error::MessageTooLarge { needed, max_bytes });
        }
        if self.open.len() > head_bytes {
            if self.open.len() + 1 + feature.len() + TAIL.len() > max_bytes {
                let next = Self::empty(self.context, self.rows_left);
                self.full.push(std::mem::replace(&mut self.open, next));
            } else {
                self.open.push(b',');
            }
        }
        self.open.extend_from_slice(feature);
        self.rows_left -= 1;
        Ok(())
    }

    /// Writes each message's head and tail.
    fn finish(self, batch: &Batch<'_>, output: &mut Output) -> Result<(), Error> {
        let Self { context, full: mut chunks, open, .. } = self;
        chunks.push(open);
        let frame = batch.frame;
        let time = Timestamp::from_millisecond(batch.frame_unix_ms())
            .map_err(|_| Error::Time { t_s: frame.t_s() })?;
        let before = format!(
            r#"{{"type":"FeatureCollection","simulation":"{}","run":"{}","frame":{},"chunk":"#,
            context.simulation, context.run, frame.seq
        );
        let after = format!(
            r#","chunks":{},"t_s":{:?},"time":"{time:.3}","skipped":0,"lag_ms":{},"features":["#,
            chunks.len(),
            frame.t_s(),
            context.lag_ms()
        );
        let close = |(number, mut chunk): (usize, Vec<u8>)| {
            let head = format!("{before}{number}{after}");
            let start = head_bytes(context) - head.len();
            chunk[start..][..head.len()].copy_from_slice(head.as_bytes());
            chunk.extend_from_slice(TAIL);
            Bytes::from(chunk).slice(start..)
        };
        output.messages.extend(chunks.into_iter().enumerate().map(close));
        Ok(())
    }
}

fn with_skipped(chunk: &[u8], skipped: u64) -> Bytes {
    let found = chunk.windows(NOTHING_SKIPPED.len()).position(|text| text == NOTHING_SKIPPED);
    let zero = found.expect("every head has it") + NOTHING_SKIPPED.len() - 1;
    [&chunk[..zero], skipped.to_string().as_bytes(), &chunk[zero + 1..]].concat().into()
}

fn estimate_bytes(frame: &Frame, rows: &[usize]) -> usize {
    let drones = frame.drones();
    let flocks = rows.chunk_by(|&one, &next| drones[one].flock == drones[next].flock);
    let bytes = flocks.map(|rows| {
        let properties = &frame.roster.entry(drones[rows[0]].flock).properties_json;
        rows.len() * (POINT_BYTES + properties.as_ref().map_or(0, String::len))
    });
    bytes.sum()
}
