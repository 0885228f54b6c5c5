//! Cuts the drones of one cell into batches that are full and compact.

use glam::Vec3;

use crate::{Bounds, LANES};

/// No batch is cut wider than this, so that its f32 offsets resolve a quarter of a millimeter.
pub(crate) const WIDEST_BATCH_M: f32 = 2048.0;

/// Flocks that are further apart than this get batches of their own, where that is cheap.
const GAP_M: f32 = 40.0;

/// A drone while it is being sorted.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Point {
    pub at: [f32; 3],
    pub id: u32,
}

pub(crate) fn bounds_of(points: &[Point]) -> Bounds {
    let (mut low, mut high) = (Bounds::EMPTY.low.to_array(), Bounds::EMPTY.high.to_array());
    for point in points {
        for (axis, &at) in point.at.iter().enumerate() {
            low[axis] = if at < low[axis] { at } else { low[axis] };
            high[axis] = if at > high[axis] { at } else { high[axis] };
        }
    }
    Bounds { low: Vec3::from(low), high: Vec3::from(high) }
}

/// Where the drones of a new batch came from, lane by lane.
#[derive(Clone, Copy, Debug)]
pub struct Members {
    ids: [u32; LANES],
    len: usize,
}

impl Members {
    fn of(points: &[Point]) -> Self {
        let mut ids = [0; LANES];
        ids.iter_mut().zip(points).for_each(|(id, point)| *id = point.id);
        Self { ids, len: points.len() }
    }

    /// A number for each lane in use.
    pub fn ids(&self) -> &[u32] {
        &self.ids[..self.len]
    }
}

/// Halves the cell along its longest side until the parts fit. An empty stretch is the
/// better place to cut: a small flock then stays in one batch and has no other batch to look at.
pub(crate) fn cut(cell: &mut [Point]) -> Vec<Members> {
    let mut batches = Vec::with_capacity(cell.len().div_ceil(LANES / 2));
    // With each part comes whether it was cut out of a crowd, and not at a gap.
    let mut parts = vec![(cell, false)];
    while let Some((part, is_crowded)) = parts.pop() {
        let bounds = bounds_of(part);
        let axis = bounds.size().max_position();
        let width_m = bounds.size()[axis];
        if part.len() <= LANES && width_m <= WIDEST_BATCH_M {
            if part.len() > LANES / 2 && is_crowded {
                // Where a register holds half a batch, each half then has fewer neighbors.
                part.select_nth_unstable_by(LANES / 2, |a, b| a.at[axis].total_cmp(&b.at[axis]));
            }
            batches.extend((!part.is_empty()).then(|| Members::of(part)));
            continue;
        }
        let at_gap = split_at_gap(part, axis, bounds.low[axis], width_m);
        let left = at_gap.unwrap_or_else(|| {
            let batch_count = part.len().div_ceil(LANES).max(2);
            let left = part.len() * (batch_count / 2) / batch_count;
            part.select_nth_unstable_by(left, |a, b| a.at[axis].total_cmp(&b.at[axis]));
            left
        });
        let (left, right) = part.split_at_mut(left);
        parts.extend([(right, at_gap.is_none()), (left, at_gap.is_none())]);
    }
    batches
}

/// Moves the points below the most central gap to the front, and returns how many they are.
fn split_at_gap(part: &mut [Point], axis: usize, low: f32, width_m: f32) -> Option<usize> {
    if width_m < 2.0 * GAP_M {
        return None;
    }
    let per_m = 63.0 / width_m;
    let stripe = |point: &Point| ((point.at[axis] - low) * per_m + 0.5) as u32 % 64;
    let empty = !part.iter().fold(0u64, |used, point| used | 1 << stripe(point));
    let stripes = (GAP_M * per_m) as u32 + 1;
    let gaps = (0..stripes).fold(empty, |gaps, shift| gaps & empty >> shift);
    if gaps == 0 {
        return None;
    }
    let (above, below) = ((gaps >> 32).trailing_zeros(), (gaps << 32).leading_zeros());
    let border = if above <= below { 32 + above } else { 31 - below };

    let mut left = 0;
    for at in 0..part.len() {
        // Swapping every time is faster than a branch that cannot be predicted.
        let is_left = stripe(&part[at]) < border;
        part.swap(left, at);
        left += usize::from(is_left);
    }
    Some(left)
}
