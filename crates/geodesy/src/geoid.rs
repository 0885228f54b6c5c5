//! Mean sea level, by the EGM96 model of NASA and the US National Geospatial-Intelligence Agency.
//!
//! `examples/derive_geoid.rs` makes the embedded grid and describes its layout.

use std::sync::LazyLock;

const NODES_PER_DEG: f64 = 4.0;
const ROWS: usize = 721;
const COLUMNS: usize = 1440;

/// Unpacked on first use, as most runs never ask for sea level.
static GRID_CM: LazyLock<Vec<i16>> = LazyLock::new(|| {
    let bytes = miniz_oxide::inflate::decompress_to_vec(include_bytes!("../data/egm96.deflate"))
        .expect("the embedded geoid is whole");
    let (low, high) = bytes.split_at(ROWS * COLUMNS);
    let mut grid: Vec<i16> =
        low.iter().zip(high).map(|(&low, &high)| i16::from_le_bytes([low, high])).collect();
    for stride in [1, COLUMNS] {
        for node in stride..grid.len() {
            grid[node] += grid[node - stride];
        }
    }
    grid
});

/// How far mean sea level is above the ellipsoid: ellipsoidal height = height above sea + this.
pub fn geoid_height_m(lat_deg: f64, lon_deg: f64) -> f64 {
    let grid = &**GRID_CM;
    let y = (lat_deg.clamp(-90.0, 90.0) + 90.0) * NODES_PER_DEG;
    let x = (lon_deg.clamp(-180.0, 180.0) + 180.0) * NODES_PER_DEG;
    let (row, column) = ((y as usize).min(ROWS - 2), (x as usize).min(COLUMNS - 1));
    let along = |row: usize| {
        let west = f64::from(grid[row * COLUMNS + column]);
        let east = f64::from(grid[row * COLUMNS + (column + 1) % COLUMNS]);
        west + (east - west) * (x - column as f64)
    };
    let (south, north) = (along(row), along(row + 1));
    (south + (north - south) * (y - row as f64)) / 100.0
}
