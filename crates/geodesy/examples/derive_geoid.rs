//! Derives `data/egm96.deflate` from NGA's 15-minute grid. `data/README.md` has the command.
//!
//! The result is 721 rows from the south pole, of 1,440 nodes from 180 degrees west, in whole
//! centimeters. So that it packs well, each node has the one a row before it taken off, and then
//! the one just before it. The low bytes of these 16-bit differences come first, then the high
//! bytes, all as one raw DEFLATE stream.

use std::error::Error;
use std::{env, fs};

const ROWS: usize = 721;
const COLUMNS: usize = 1440;

fn main() -> Result<(), Box<dyn Error>> {
    let paths: Vec<_> = env::args_os().skip(1).collect();
    let [source, target] = &paths[..] else {
        return Err("usage: derive_geoid egm96_15.gtx egm96.deflate".into());
    };
    let mut header = [-90.0, -180.0, 0.25, 0.25].map(f64::to_be_bytes).concat();
    header.extend([ROWS as u32, COLUMNS as u32].map(u32::to_be_bytes).concat());
    let file = fs::read(source)?;
    let heights = file
        .strip_prefix(&header[..])
        .filter(|heights| heights.len() == 4 * ROWS * COLUMNS)
        .ok_or("this is not a whole-Earth GTX grid with a node every 15 minutes")?;

    let centimeters = |bytes: &[u8; 4]| (f32::from_be_bytes(*bytes) * 100.0).round() as i16;
    let mut grid: Vec<i16> = heights.as_chunks().0.iter().map(centimeters).collect();
    for stride in [COLUMNS, 1] {
        for node in (stride..grid.len()).rev() {
            grid[node] -= grid[node - stride];
        }
    }
    let plane = |byte: usize| grid.iter().map(move |node| node.to_le_bytes()[byte]);
    let bytes: Vec<u8> = plane(0).chain(plane(1)).collect();
    Ok(fs::write(target, miniz_oxide::deflate::compress_to_vec(&bytes, 10))?)
}
