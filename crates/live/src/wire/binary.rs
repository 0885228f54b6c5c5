//! A frame as little-endian columns, each aligned for a typed array. docs/reference/live.md has the layout.

use bytes::{BufMut, Bytes};
use swarmtrack_model::Property;

use super::Stamp;
use crate::{PublishedFrame, View};

const MAGIC: &[u8; 4] = b"SWT1";
const HEAD_BYTES: usize = 64;
const SKIPPED_AT: usize = 56;

/// The flag that says that the columns from `group` on are there.
const HAS_DETAILS: u32 = 1;

/// The flag that says that the rows have been through faults, and that `seq` and `time` follow.
const HAS_FAULTS: u32 = 2;

/// The most that aligning those two takes.
const PADDING_BYTES: usize = 7;

pub fn row_bytes(published: &PublishedFrame) -> usize {
    3 * 8
        + 5 * 4
        + if published.details.is_some() { 3 * 4 + 1 } else { 0 }
        + if published.is_faulty() { 2 * 8 } else { 0 }
}

pub fn chunks(
    view: &View,
    published: &PublishedFrame,
    rows: &[usize],
    stamp: &Stamp,
) -> Vec<Bytes> {
    let padding = if published.is_faulty() { PADDING_BYTES } else { 0 };
    let mut parts: Vec<&[usize]> =
        rows.chunks((view.max_bytes - HEAD_BYTES - padding) / row_bytes(published)).collect();
    if parts.is_empty() {
        parts.push(&[]);
    }
    let chunks: Vec<Vec<u8>> =
        parts.iter().map(|rows| columns(view, published, rows, stamp)).collect();
    let flags = if published.details.is_some() { HAS_DETAILS } else { 0 }
        | if published.is_faulty() { HAS_FAULTS } else { 0 };
    let lag_ms = stamp.lag_ms(published);
    let close = |(number, mut chunk): (usize, Vec<u8>)| {
        let mut head = &mut chunk[..HEAD_BYTES];
        head.put_slice(MAGIC);
        for count in [HEAD_BYTES, parts[number].len(), number, parts.len()] {
            head.put_u32_le(count as u32);
        }
        for word in [flags, lag_ms, 0] {
            head.put_u32_le(word);
        }
        for value in [published.frame.seq as f64, published.t_s(), stamp.unix_ms as f64, 0.0] {
            head.put_f64_le(value);
        }
        Bytes::from(chunk)
    };
    chunks.into_iter().enumerate().map(close).collect()
}

/// Leaves room for the head.
fn columns(view: &View, published: &PublishedFrame, rows: &[usize], stamp: &Stamp) -> Vec<u8> {
    fn put<const N: usize>(out: &mut Vec<u8>, rows: &[usize], value: impl Fn(usize) -> [u8; N]) {
        rows.iter().for_each(|&row| out.extend_from_slice(&value(row)));
    }
    let (frame, drones, placed) =
        (&published.frame, published.frame.drones(), published.frame.positions());
    let mut out = Vec::with_capacity(HEAD_BYTES + rows.len() * row_bytes(published));
    out.resize(HEAD_BYTES, 0);
    let has = |row, property| !frame.provenance(row).missing.contains(property);
    let or_nan = |row, property, value: f32| if has(row, property) { value } else { f32::NAN };
    for &row in rows {
        let [lon_deg, lat_deg, height_m] = frame.coordinates(row, view.options.altitude);
        for value in [lon_deg, lat_deg, if has(row, Property::AltM) { height_m } else { f64::NAN }]
        {
            out.extend_from_slice(&value.to_le_bytes());
        }
    }
    put(&mut out, rows, |row| drones[row].flock.0.to_le_bytes());
    put(&mut out, rows, |row| drones[row].number.to_le_bytes());
    for (property, column) in [
        (Property::SpeedMps, &published.speed_mps),
        (Property::CourseDeg, &placed.course_deg),
        (Property::ClimbMps, &published.climb_mps),
    ] {
        put(&mut out, rows, |row| or_nan(row, property, column[row]).to_le_bytes());
    }
    if let Some(details) = &published.details {
        put(&mut out, rows, |row| (details.group[row] as u32).to_le_bytes());
        put(&mut out, rows, |row| details.appearance[row].to_le_bytes());
        put(&mut out, rows, |row| details.drag_relief[row].to_le_bytes());
        put(&mut out, rows, |row| [details.leader[row].into()]);
    }
    if published.is_faulty() {
        out.resize(out.len().next_multiple_of(8), 0);
        put(&mut out, rows, |row| (frame.provenance(row).seq as f64).to_le_bytes());
        put(&mut out, rows, |row| {
            let unix_ms = stamp.unix_ms_of(view, published, row) + frame.provenance(row).skew_ms;
            if has(row, Property::Time) { unix_ms as f64 } else { f64::NAN }.to_le_bytes()
        });
    }
    out
}

pub fn with_skipped(chunk: &[u8], skipped: u64) -> Bytes {
    let mut chunk = chunk.to_vec();
    (&mut chunk[SKIPPED_AT..]).put_f64_le(skipped as f64);
    chunk.into()
}
