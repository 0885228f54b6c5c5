//! A frame as FeatureCollections of Points.

use bytes::Bytes;
use jiff::Timestamp;
use swarmtrack_output::{Frame, PointWriter, Text};

use super::{EncodeError, Stamp};
use crate::{PublishedFrame, View};

/// Room before each chunk's Features. The head holds `chunks` and `lag_ms`, so it is written last.
/// With every number at its longest, `skipped` included, it has 230 bytes.
const HEAD_BYTES: usize = 240;

const TAIL: &[u8] = b"]}";

const NOTHING_SKIPPED: &[u8] = br#""skipped":0"#;

/// A Point with long names and every field, but without the user's own properties.
const POINT_BYTES: usize = 320;

pub fn chunks(
    view: &View,
    published: &PublishedFrame,
    rows: &[usize],
    stamp: &Stamp,
) -> Result<Vec<Bytes>, EncodeError> {
    let (frame, max_bytes) = (&published.frame, view.max_bytes);
    let start_unix_ms = stamp.unix_ms.saturating_sub_unsigned(frame.t_ms);
    let mut writer = PointWriter::new(&view.options, start_unix_ms)?;
    let open = |rows_left: usize| {
        let mut chunk = Vec::with_capacity(max_bytes.min((rows_left + 1) * POINT_BYTES));
        chunk.resize(HEAD_BYTES, b' ');
        chunk
    };
    let (mut chunks, mut chunk, mut feature) = (Vec::new(), open(rows.len()), Text::default());
    for (written, &row) in rows.iter().enumerate() {
        feature.clear();
        if published.is_faulty() {
            writer.write_at(frame, row, stamp.unix_ms_of(view, published, row), &mut feature)?;
        } else {
            writer.write(frame, row, &mut feature)?;
        }
        let feature = feature.as_bytes();
        let needed = HEAD_BYTES + feature.len() + TAIL.len();
        if needed > max_bytes {
            return Err(EncodeError::TooLarge { needed, max_bytes });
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

    let time = Timestamp::from_millisecond(stamp.unix_ms)
        .map_err(|error| EncodeError::Failed(error.to_string()))?;
    let before = format!(
        r#"{{"type":"FeatureCollection","simulation":"{}","frame":{},"chunk":"#,
        stamp.simulation, frame.seq
    );
    let after = format!(
        r#","chunks":{},"t_s":{:?},"time":"{time:.3}","skipped":0,"lag_ms":{},"features":["#,
        chunks.len(),
        published.t_s(),
        stamp.lag_ms(published)
    );
    let close = |(number, mut chunk): (usize, Vec<u8>)| {
        let head = format!("{before}{number}{after}");
        let start = HEAD_BYTES - head.len();
        chunk[start..HEAD_BYTES].copy_from_slice(head.as_bytes());
        chunk.extend_from_slice(TAIL);
        Bytes::from(chunk).slice(start..)
    };
    Ok(chunks.into_iter().enumerate().map(close).collect())
}

pub fn with_skipped(chunk: &[u8], skipped: u64) -> Bytes {
    let found = chunk.windows(NOTHING_SKIPPED.len()).position(|text| text == NOTHING_SKIPPED);
    let zero = found.expect("every head has it") + NOTHING_SKIPPED.len() - 1;
    [&chunk[..zero], skipped.to_string().as_bytes(), &chunk[zero + 1..]].concat().into()
}

pub fn estimate_bytes(frame: &Frame) -> usize {
    let flocks = frame.drones().chunk_by(|one, next| one.flock == next.flock);
    let bytes = flocks.map(|drones| {
        let properties = &frame.roster.entry(drones[0].flock).properties_json;
        drones.len() * (POINT_BYTES + properties.as_ref().map_or(0, String::len))
    });
    bytes.sum()
}
