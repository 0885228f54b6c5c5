//! A frame as little-endian columns, each aligned for a typed array. docs/live.md has the layout.

use bytes::{BufMut, Bytes};

use super::Stamp;
use crate::{Shot, View};

const MAGIC: &[u8; 4] = b"SWT1";
const HEAD_BYTES: usize = 64;
const SKIPPED_AT: usize = 56;

/// The flag that says that the columns from `group` on are there.
const HAS_DETAILS: u32 = 1;

pub fn row_bytes(shot: &Shot) -> usize {
    3 * 8 + 5 * 4 + if shot.details.is_some() { 3 * 4 + 1 } else { 0 }
}

pub fn chunks(view: &View, shot: &Shot, rows: &[usize], stamp: &Stamp) -> Vec<Bytes> {
    let mut parts: Vec<&[usize]> =
        rows.chunks((view.max_bytes - HEAD_BYTES) / row_bytes(shot)).collect();
    if parts.is_empty() {
        parts.push(&[]);
    }
    let chunks: Vec<Vec<u8>> = parts.iter().map(|rows| columns(view, shot, rows)).collect();
    let flags = if shot.details.is_some() { HAS_DETAILS } else { 0 };
    let lag_ms = stamp.lag_ms(shot);
    let close = |(number, mut chunk): (usize, Vec<u8>)| {
        let mut head = &mut chunk[..HEAD_BYTES];
        head.put_slice(MAGIC);
        for count in [HEAD_BYTES, parts[number].len(), number, parts.len()] {
            head.put_u32_le(count as u32);
        }
        for word in [flags, lag_ms, 0] {
            head.put_u32_le(word);
        }
        for value in [shot.frame.seq as f64, shot.t_s(), stamp.unix_ms as f64, 0.0] {
            head.put_f64_le(value);
        }
        Bytes::from(chunk)
    };
    chunks.into_iter().enumerate().map(close).collect()
}

/// Leaves room for the head.
fn columns(view: &View, shot: &Shot, rows: &[usize]) -> Vec<u8> {
    fn put<const N: usize>(out: &mut Vec<u8>, rows: &[usize], value: impl Fn(usize) -> [u8; N]) {
        rows.iter().for_each(|&row| out.extend_from_slice(&value(row)));
    }
    let (frame, drones, placed) = (&shot.frame, shot.frame.drones(), shot.frame.positions());
    let mut out = Vec::with_capacity(HEAD_BYTES + rows.len() * row_bytes(shot));
    out.resize(HEAD_BYTES, 0);
    for &row in rows {
        let height_m = frame.height_m(row, view.options.altitude);
        for value in [placed.lon_deg[row], placed.lat_deg[row], height_m] {
            out.extend_from_slice(&value.to_le_bytes());
        }
    }
    put(&mut out, rows, |row| drones[row].flock.0.to_le_bytes());
    put(&mut out, rows, |row| drones[row].number.to_le_bytes());
    for column in [&shot.speed_mps, &placed.course_deg, &shot.climb_mps] {
        put(&mut out, rows, |row| column[row].to_le_bytes());
    }
    if let Some(details) = &shot.details {
        put(&mut out, rows, |row| (details.group[row] as u32).to_le_bytes());
        put(&mut out, rows, |row| details.looks[row].to_le_bytes());
        put(&mut out, rows, |row| details.drag_relief[row].to_le_bytes());
        put(&mut out, rows, |row| [details.leader[row].into()]);
    }
    out
}

pub fn with_skipped(chunk: &[u8], skipped: u64) -> Bytes {
    let mut chunk = chunk.to_vec();
    (&mut chunk[SKIPPED_AT..]).put_f64_le(skipped as f64);
    chunk.into()
}
