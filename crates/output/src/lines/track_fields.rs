//! The `fields` of the track that is being written, and a flock's size along it.
//!
//! They are kept beside its vertices and looked up by time. So a line without fields pays nothing,
//! and the code that cuts and thins lines need not carry them along.

use std::mem;
use std::ops::Range;
use std::sync::Arc;

use swarmtrack_model::{Appearances, FieldSource};

use super::store::{LoadedBatch, TrackBatch};
use super::{Vertex, Window};
use crate::fields::{FieldLayout, Slot, value_of, write_value};
use crate::rounding::{Packed, RoundedExtent, nearest};
use crate::{Buffer, Error};

#[derive(Clone, Debug)]
pub(crate) struct TrackFields {
    slots: Vec<Slot>,
    extent_record: Option<usize>,
    /// One for each record of the layout.
    columns: Vec<RecordColumn>,
    appearances: Arc<Appearances>,
}

#[derive(Clone, Debug, Default)]
struct RecordColumn {
    loaded: LoadedBatch,
    /// The `t_ms` and the record of each sample of the track.
    samples: Vec<(u64, Packed)>,
}

impl TrackFields {
    pub(super) fn new(FieldLayout { slots, extent_record, record_count }: FieldLayout) -> Self {
        let columns = vec![RecordColumn::default(); record_count];
        Self { slots, extent_record, columns, appearances: Arc::default() }
    }

    /// Fetches the fields of a batch of tracks.
    pub(super) fn load(&mut self, window: Window<'_>, batch: &TrackBatch) -> Result<(), Error> {
        self.appearances = Arc::clone(window.appearances);
        let mut columns = self.columns.iter_mut().zip(window.field_stores);
        columns.try_for_each(|(column, store)| column.loaded.load(store, batch.clone()))
    }

    /// Moves on to the batch's next track. If this `continues` a long track, the last sample of
    /// the chunk before is kept, since the line goes on from there.
    pub(super) fn next_track(&mut self, window: Window<'_>, samples: &Range<u32>, continues: bool) {
        for (column, store) in self.columns.iter_mut().zip(window.field_stores) {
            column.samples.drain(..column.samples.len() - usize::from(continues));
            column.loaded.next_track(store, samples, &mut column.samples, |t_ms, it| (t_ms, *it));
        }
    }

    /// Appends one field's value at each vertex, between commas. `index` is the field's place in
    /// the option `fields`. With `follows`, a comma also comes before the first value.
    ///
    /// A vertex on the antimeridian lies between two samples. There a number is interpolated, and
    /// a state is that of the earlier sample.
    pub fn write_list(
        &self,
        index: usize,
        vertices: &[Vertex],
        mut follows: bool,
        text: &mut Buffer,
        write_word: impl Fn(&mut Buffer, &str),
    ) {
        let slot = self.slots[index];
        let first = vertices.first().map_or(0, |vertex| self.last_sample_by(vertex.t_ms));
        let mut samples = &self.columns[slot.record].samples[first..];
        slot.field.with_source(
            #[inline(always)]
            |source| {
                for &Vertex { t_ms, .. } in vertices {
                    while samples.get(1).is_some_and(|&(next_ms, _)| next_ms <= t_ms) {
                        samples = &samples[1..];
                    }
                    let mut code = slot.code(&samples[0].1);
                    if is_number(source)
                        && let [(from_ms, _), (to_ms, to), ..] = samples
                        && *from_ms < t_ms
                    {
                        let share = (t_ms - from_ms) as f64 / (to_ms - from_ms) as f64;
                        code = nearest(code as f64 + (slot.code(to) - code) as f64 * share);
                    }
                    if mem::replace(&mut follows, true) {
                        text.push(b",");
                    }
                    write_value(value_of(source, code, &self.appearances), text, &write_word);
                }
            },
        );
    }

    /// The flock's size at a vertex, if the track is a whole flock's. Between two samples the
    /// radius is interpolated, and the count is that of the earlier one.
    pub fn extent_at(&self, vertex: &Vertex) -> Option<RoundedExtent> {
        let samples =
            &self.columns[self.extent_record?].samples[self.last_sample_by(vertex.t_ms)..];
        let mut extent = RoundedExtent::unpack(&samples[0].1);
        if let [(from_ms, _), (to_ms, to), ..] = samples {
            let share = (vertex.t_ms - from_ms) as f64 / (to_ms - from_ms) as f64;
            let growth_cm = RoundedExtent::unpack(to).radius_cm - extent.radius_cm;
            extent.radius_cm += nearest(growth_cm as f64 * share);
        }
        Some(extent)
    }

    /// Whether any state differs from that of the sample before. A flock's count is a state.
    pub(super) fn changes_at(&self, t_ms: u64) -> bool {
        let index = self.last_sample_by(t_ms);
        let value = |slot: &Slot, index: usize| {
            let code = slot.code(&self.columns[slot.record].samples[index].1);
            value_of(slot.field.source(), code, &self.appearances)
        };
        let mut states = self.slots.iter().filter(|slot| !is_number(slot.field.source()));
        let drone_count = |index: usize| {
            let record = self.extent_record?;
            Some(RoundedExtent::unpack(&self.columns[record].samples[index].1).drone_count)
        };
        index > 0
            && (drone_count(index - 1) != drone_count(index)
                || states.any(|slot| value(slot, index - 1) != value(slot, index)))
    }

    fn last_sample_by(&self, t_ms: u64) -> usize {
        let samples = self.columns.first().map_or(&[][..], |column| &column.samples);
        samples.partition_point(|&(sample_ms, _)| sample_ms <= t_ms).saturating_sub(1)
    }
}

#[inline(always)]
fn is_number(source: FieldSource) -> bool {
    matches!(source, FieldSource::Number { .. })
}
