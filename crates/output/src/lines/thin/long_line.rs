//! `max_waypoints` for a line that is too long to hold in memory.
//!
//! It is read twice. The first reading keeps a bounded number of candidates, and chooses the
//! waypoints among those. The second writes them, and measures their error against every sample.

use super::choose::{at_most, split_worst, within};
use super::leg::{LegShape, Track};
use super::{LEAST_ERROR_M, ends_and};
use crate::lines::{CHUNK_SAMPLES, TrackFields, Vertex};

/// What the first reading remembers of the chunks so far.
pub(super) struct Candidates {
    tolerance_m: Option<f64>,
    max_waypoints: usize,
    shape: LegShape,
    vertices: Vec<Vertex>,
    /// The times at which a state changes, until there are too many to keep.
    changes_ms: Option<Vec<u64>>,
    /// The waypoints that the tolerance alone gives, until there are too many.
    within_tolerance: Option<Vec<Vertex>>,
    latitudes: Vec<(f64, f64)>,
}

impl Candidates {
    pub fn new(
        first: Vertex,
        tolerance_m: Option<f64>,
        max_waypoints: usize,
        shape: LegShape,
    ) -> Self {
        Self {
            tolerance_m,
            max_waypoints,
            shape,
            vertices: vec![first],
            changes_ms: Some(Vec::new()),
            within_tolerance: tolerance_m.map(|_| vec![first]),
            latitudes: Vec::new(),
        }
    }

    /// Takes the next chunk, which starts with the last vertex of the one before.
    pub fn extend(&mut self, chunk: &[Vertex], fields: &TrackFields) {
        let changes = |vertex: &Vertex| fields.changes_at(vertex.t_ms);
        if let Some((kept, tolerance_m)) = self.within_tolerance.as_mut().zip(self.tolerance_m) {
            let track = Track::new(chunk, &mut self.latitudes, self.shape);
            let indices = within(track, &ends_and(chunk, changes), tolerance_m).indices;
            kept.extend(indices[1..].iter().map(|&index| chunk[index]));
        }
        self.within_tolerance.take_if(|kept| kept.len() > self.max_waypoints);
        if let Some(changes_ms) = &mut self.changes_ms {
            changes_ms.extend(chunk[1..].iter().filter(|it| changes(it)).map(|it| it.t_ms));
        }
        self.changes_ms.take_if(|changes_ms| changes_ms.len() + 2 > self.max_waypoints);

        self.vertices.extend(&chunk[1..]);
        let most = self.max_waypoints.max(CHUNK_SAMPLES as usize);
        if self.vertices.len() > 2 * most {
            let required = self.required();
            let track = Track::new(&self.vertices, &mut self.latitudes, self.shape);
            let indices = split_worst(track, &required, most, 0.0).indices;
            self.vertices = indices.into_iter().map(|index| self.vertices[index]).collect();
        }
    }

    fn required(&self) -> Vec<usize> {
        let changes_ms = self.changes_ms.as_deref().unwrap_or_default();
        ends_and(&self.vertices, |vertex| changes_ms.binary_search(&vertex.t_ms).is_ok())
    }

    /// Chooses the waypoints, once the line's last chunk has been taken.
    pub fn finish(mut self) -> LongLine {
        if let Some(waypoints) = self.within_tolerance {
            return LongLine { waypoints, written: 0, keeps_changes: true };
        }
        let required = self.required();
        let track = Track::new(&self.vertices, &mut self.latitudes, self.shape);
        let indices = at_most(track, &required, self.max_waypoints, LEAST_ERROR_M).indices;
        let waypoints = indices.into_iter().map(|index| self.vertices[index]).collect();
        LongLine { waypoints, written: 0, keeps_changes: self.changes_ms.is_some() }
    }
}

/// The chosen waypoints, during the second reading.
#[derive(Debug)]
pub(super) struct LongLine {
    waypoints: Vec<Vertex>,
    written: usize,
    /// Whether each change of a state is among them.
    pub keeps_changes: bool,
}

impl LongLine {
    /// The waypoints in the next chunk that have not been written, and the chunk's greatest error.
    pub fn next_chunk(&mut self, chunk: Track<'_>) -> (&[Vertex], f64) {
        let count_by = |all: &[Vertex], t_ms| all.partition_point(|vertex| vertex.t_ms <= t_ms);
        let first = self.written;
        self.written = count_by(&self.waypoints, chunk.vertices[chunk.vertices.len() - 1].t_ms);
        let around = first.saturating_sub(1)..self.waypoints.len().min(self.written + 1);
        let errors_m2 = self.waypoints[around].array_windows().flat_map(|[from, to]| {
            let between =
                count_by(chunk.vertices, from.t_ms)..count_by(chunk.vertices, to.t_ms - 1);
            chunk.errors_m2(from, to, between)
        });
        let error_m = errors_m2.fold(0.0, f64::max).sqrt();
        (&self.waypoints[first..self.written], error_m)
    }
}
