//! A socket's frame as FeatureCollections of Points, each at most `max_bytes` long.

use bytes::Bytes;
use jiff::Timestamp;

use super::point::PointWriter;
use crate::encoder::{Batch, Encoder, Output};
use crate::formats::{SocketContext, SocketSpec};
use crate::{Buffer, Error, Frame};

pub(crate) const SOCKET: SocketSpec = SocketSpec {
    estimate_bytes,
    with_skipped,
    encoder: |context| Box::new(CollectionEncoder(context)),
};

/// Room before each chunk's Features. The head holds `chunks` and `lag_ms`, so it is written last.
/// With every number at its longest, `skipped` included, it has 230 bytes.
const HEAD_BYTES: usize = 240;

const TAIL: &[u8] = b"]}";

const NOTHING_SKIPPED: &[u8] = br#""skipped":0"#;

/// A Point with long names and every field, but without the user's own properties.
const POINT_BYTES: usize = 320;

struct CollectionEncoder(SocketContext);

impl Encoder for CollectionEncoder {
    fn encode(&mut self, batch: &Batch<'_>, output: &mut Output) -> Result<(), Error> {
        let Self(context) = self;
        let (frame, rows, max_bytes) = (batch.frame, batch.rows, context.max_bytes);
        let mut writer = PointWriter::new(&context.options, batch.start_unix_ms);
        let open = |rows_left: usize| {
            let mut chunk = Vec::with_capacity(max_bytes.min((rows_left + 1) * POINT_BYTES));
            chunk.resize(HEAD_BYTES, b' ');
            chunk
        };
        let (mut chunks, mut chunk, mut feature) =
            (Vec::new(), open(rows.len()), Buffer::default());
        for (written, &row) in rows.iter().enumerate() {
            feature.clear();
            writer.write(batch, row, &mut feature)?;
            let feature = feature.as_bytes();
            let needed = HEAD_BYTES + feature.len() + TAIL.len();
            if needed > max_bytes {
                return Err(Error::MessageTooLarge { needed, max_bytes });
            }
            if chunk.len() > HEAD_BYTES {
                if chunk.len() + 1 + feature.len() + TAIL.len() > max_bytes {
                    chunks.push(std::mem::replace(&mut chunk, open(rows.len() - written)));
                } else {
                    chunk.push(b',');
                }
            }
            chunk.extend_from_slice(feature);
        }
        chunks.push(chunk);

        let time = Timestamp::from_millisecond(batch.frame_unix_ms())
            .map_err(|_| Error::Time { t_s: frame.t_s() })?;
        let before = format!(
            r#"{{"type":"FeatureCollection","simulation":"{}","frame":{},"chunk":"#,
            context.simulation, frame.seq
        );
        let after = format!(
            r#","chunks":{},"t_s":{:?},"time":"{time:.3}","skipped":0,"lag_ms":{},"features":["#,
            chunks.len(),
            frame.t_s(),
            context.lag_ms()
        );
        let close = |(number, mut chunk): (usize, Vec<u8>)| {
            let head = format!("{before}{number}{after}");
            let start = HEAD_BYTES - head.len();
            chunk[start..HEAD_BYTES].copy_from_slice(head.as_bytes());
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

fn estimate_bytes(frame: &Frame) -> usize {
    let flocks = frame.drones().chunk_by(|one, next| one.flock == next.flock);
    let bytes = flocks.map(|drones| {
        let properties = &frame.roster.entry(drones[0].flock).properties_json;
        drones.len() * (POINT_BYTES + properties.as_ref().map_or(0, String::len))
    });
    bytes.sum()
}
