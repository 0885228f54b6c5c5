//! A frame as little-endian columns, each aligned for a typed array. docs/reference/live.md has the layout.

use bytes::{BufMut, Bytes};
use swarmtrack_model::Property;

use super::{SocketContext, SocketSpec};
use crate::encoder::{Batch, Encoder, Output};
use crate::{Altitude, Error, Field, Frame};

pub(super) const SOCKET: SocketSpec = SocketSpec {
    estimate_bytes: |frame, rows| row_bytes(frame) * rows.len(),
    with_skipped,
    encoder: |context| Box::new(ColumnEncoder(context)),
};

const MAGIC: &[u8; 4] = b"SWT1";
const HEAD_BYTES: usize = 64;
const SKIPPED_AT: usize = 56;

/// The flag that says that the columns from `group` on are there.
const HAS_DETAILS: u32 = 1;

/// The flag that says that the rows have been through faults, and that `seq` and `time` follow.
const HAS_FAULTS: u32 = 2;

/// The flag that says that `battery_pct` and `mode` come last.
const HAS_STATUS: u32 = 4;
const STATUS_BYTES: usize = 4 + 1;

/// The most padding that is needed to align `seq` and `time`, and again for `battery_pct`.
const PADDING_BYTES: usize = 7;

fn row_bytes(frame: &Frame) -> usize {
    3 * 8
        + 5 * 4
        + if frame.has_details() { 3 * 4 + 1 } else { 0 }
        + if frame.is_faulty() { 2 * 8 } else { 0 }
}

struct ColumnEncoder(SocketContext);

impl Encoder for ColumnEncoder {
    fn encode(&mut self, batch: &Batch<'_>, output: &mut Output) -> Result<(), Error> {
        let (context, frame, rows) = (&self.0, batch.frame, batch.rows);
        let has_status =
            context.options.fields.iter().any(|it| matches!(it, Field::Mode | Field::BatteryPct));
        let padding = PADDING_BYTES * (usize::from(frame.is_faulty()) + usize::from(has_status));
        let row_bytes = row_bytes(frame) + if has_status { STATUS_BYTES } else { 0 };
        let mut parts: Vec<&[usize]> =
            rows.chunks((context.max_bytes - HEAD_BYTES - padding) / row_bytes).collect();
        if parts.is_empty() {
            parts.push(&[]);
        }
        let chunks: Vec<Vec<u8>> = parts
            .iter()
            .map(|rows| columns(&Batch { rows, ..*batch }, context.options.altitude, has_status))
            .collect();
        let flags = if frame.has_details() { HAS_DETAILS } else { 0 }
            | if frame.is_faulty() { HAS_FAULTS } else { 0 }
            | if has_status { HAS_STATUS } else { 0 };
        let lag_ms = context.lag_ms();
        let close = |(number, mut chunk): (usize, Vec<u8>)| {
            let mut head = &mut chunk[..HEAD_BYTES];
            head.put_slice(MAGIC);
            for count in [HEAD_BYTES, parts[number].len(), number, parts.len()] {
                head.put_u32_le(count as u32);
            }
            for word in [flags, lag_ms, 0] {
                head.put_u32_le(word);
            }
            for value in [frame.seq as f64, frame.t_s(), batch.frame_unix_ms() as f64, 0.0] {
                head.put_f64_le(value);
            }
            Bytes::from(chunk)
        };
        output.messages.extend(chunks.into_iter().enumerate().map(close));
        Ok(())
    }
}

/// One chunk, with room left for its head.
fn columns(batch: &Batch<'_>, altitude: Altitude, has_status: bool) -> Vec<u8> {
    fn put<const N: usize>(out: &mut Vec<u8>, rows: &[usize], value: impl Fn(usize) -> [u8; N]) {
        rows.iter().for_each(|&row| out.extend_from_slice(&value(row)));
    }
    let (frame, rows) = (batch.frame, batch.rows);
    let (drones, placed, details) = (frame.drones(), frame.positions(), &frame.details);
    let mut out = Vec::with_capacity(HEAD_BYTES + rows.len() * row_bytes(frame));
    out.resize(HEAD_BYTES, 0);
    let has = |row, property| !frame.provenance(row).missing.contains(property);
    let or_nan = |row, property, value: f32| if has(row, property) { value } else { f32::NAN };
    for &row in rows {
        let [lon_deg, lat_deg, height_m] = frame.coordinates(row, altitude);
        for value in [lon_deg, lat_deg, if has(row, Property::AltM) { height_m } else { f64::NAN }]
        {
            out.extend_from_slice(&value.to_le_bytes());
        }
    }
    put(&mut out, rows, |row| drones[row].flock.0.to_le_bytes());
    put(&mut out, rows, |row| drones[row].number.to_le_bytes());
    put(&mut out, rows, |row| or_nan(row, Property::SpeedMps, frame.speed_mps[row]).to_le_bytes());
    put(&mut out, rows, |row| {
        or_nan(row, Property::CourseDeg, placed.course_deg[row]).to_le_bytes()
    });
    put(&mut out, rows, |row| {
        or_nan(row, Property::ClimbMps, details[row].climb_mps).to_le_bytes()
    });
    if frame.has_details() {
        put(&mut out, rows, |row| (details[row].group as u32).to_le_bytes());
        put(&mut out, rows, |row| details[row].appearance.to_le_bytes());
        put(&mut out, rows, |row| details[row].drag_relief.to_le_bytes());
        put(&mut out, rows, |row| [details[row].leader.into()]);
    }
    if frame.is_faulty() {
        out.resize(out.len().next_multiple_of(8), 0);
        put(&mut out, rows, |row| (frame.provenance(row).seq as f64).to_le_bytes());
        put(&mut out, rows, |row| {
            let unix_ms = batch.unix_ms(row);
            if has(row, Property::Time) { unix_ms as f64 } else { f64::NAN }.to_le_bytes()
        });
    }
    if has_status {
        out.resize(out.len().next_multiple_of(8), 0);
        put(&mut out, rows, |row| {
            or_nan(row, Property::BatteryPct, details[row].battery_pct).to_le_bytes()
        });
        put(&mut out, rows, |row| {
            [if has(row, Property::Mode) { details[row].mode as u8 } else { u8::MAX }]
        });
    }
    out
}

fn with_skipped(chunk: &[u8], skipped: u64) -> Bytes {
    let mut chunk = chunk.to_vec();
    (&mut chunk[SKIPPED_AT..]).put_f64_le(skipped as f64);
    chunk.into()
}
