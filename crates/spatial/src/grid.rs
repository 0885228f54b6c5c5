//! The spatial grid: equal cubic cells, sized to the swarm, filled by a stable counting sort.

use std::ops::Range;

use glam::{UVec3, Vec3};

use crate::LANES;
use crate::cut::{Point, bounds_of};

/// A cell holds about one block of batches, so its boxes are tested in one vector step.
const DRONES_PER_CELL: usize = LANES * LANES;

/// Sorts the points by cell, and returns each cell's share of them.
pub(crate) fn sort_into_cells(points: &mut Vec<Point>) -> Vec<Range<usize>> {
    let bounds = bounds_of(points);
    let counts = cell_counts(bounds.size(), points.len() / DRONES_PER_CELL);
    let per_m = counts.as_vec3() / bounds.size().max(Vec3::ONE);
    let cell_of = |point: &Point| {
        let UVec3 { x, y, z } =
            ((Vec3::from(point.at) - bounds.low) * per_m).as_uvec3().min(counts - 1);
        // Back and forth like a plow, so that cells which follow each other also touch.
        let row = z * counts.y + if z % 2 == 0 { y } else { counts.y - 1 - y };
        row * counts.x + if row.is_multiple_of(2) { x } else { counts.x - 1 - x }
    };

    let homes: Vec<u32> = points.iter().map(cell_of).collect();
    let mut cells = vec![0..0; counts.element_product() as usize];
    for &home in &homes {
        cells[home as usize].end += 1;
    }
    let mut taken = 0;
    for cell in &mut cells {
        let start = taken;
        taken += cell.end;
        *cell = start..start;
    }
    let mut sorted = vec![Point::default(); points.len()];
    for (point, &home) in points.iter().zip(&homes) {
        let cell = &mut cells[home as usize];
        sorted[cell.end] = *point;
        cell.end += 1;
    }
    *points = sorted;
    cells
}

/// At most `wanted` cells, as near to cubes as the box allows.
fn cell_counts(size: Vec3, wanted: usize) -> UVec3 {
    let mut counts = UVec3::ONE;
    // Each round adds cells, so this ends within `wanted` rounds.
    loop {
        let mut finer = counts;
        finer[(size / counts.as_vec3()).max_position()] += 1;
        if finer.element_product() as usize > wanted {
            return counts;
        }
        counts = finer;
    }
}
