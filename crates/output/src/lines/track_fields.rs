//! The `fields` of the track that is being written.
//!
//! They are kept beside its vertices and looked up by time. So a line without fields pays nothing,
//! and the code that cuts and thins lines need not carry them along.

use std::ops::Range;
use std::sync::Arc;

use swarmtrack_model::{Appearance, FieldSource, FieldValue};

use super::Window;
use super::store::{LoadedBatch, TrackBatch};
use crate::Error;
use crate::fields::{FieldLayout, Slot, value_of};
use crate::rounding::{Packed, nearest};

#[derive(Debug)]
pub(crate) struct TrackFields {
    slots: Vec<Slot>,
    /// One for each record of the layout.
    columns: Vec<RecordColumn>,
    appearances: Arc<Vec<Appearance>>,
}

#[derive(Clone, Debug, Default)]
struct RecordColumn {
    loaded: LoadedBatch,
    /// The `t_ms` and the record of each sample of the track.
    samples: Vec<(u64, Packed)>,
}

impl TrackFields {
    pub(super) fn new(FieldLayout { slots, record_count }: FieldLayout) -> Self {
        let columns = vec![RecordColumn::default(); record_count];
        Self { slots, columns, appearances: Arc::default() }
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

    /// The values at a vertex, in the order of the option `fields`. A vertex on the antimeridian
    /// lies between two samples: there numbers are interpolated, and states are the earlier sample's.
    pub fn at(&self, t_ms: u64) -> impl Iterator<Item = FieldValue<'_>> {
        let index = self.last_sample_by(t_ms);
        self.slots.iter().map(move |slot| {
            let samples = &self.columns[slot.record].samples;
            let (from_ms, from) = &samples[index];
            let mut code = slot.code(from);
            if *from_ms < t_ms
                && is_number(slot)
                && let Some((to_ms, to)) = samples.get(index + 1)
            {
                let share = (t_ms - from_ms) as f64 / (to_ms - from_ms) as f64;
                code = nearest(code as f64 + (slot.code(to) - code) as f64 * share);
            }
            value_of(slot.field, code, &self.appearances)
        })
    }

    /// Whether any state differs from that of the sample before.
    pub(super) fn changes_at(&self, t_ms: u64) -> bool {
        let index = self.last_sample_by(t_ms);
        let value = |slot: &Slot, index: usize| {
            let code = slot.code(&self.columns[slot.record].samples[index].1);
            value_of(slot.field, code, &self.appearances)
        };
        let mut states = self.slots.iter().filter(|slot| !is_number(slot));
        index > 0 && states.any(|slot| value(slot, index - 1) != value(slot, index))
    }

    fn last_sample_by(&self, t_ms: u64) -> usize {
        let samples = self.columns.first().map_or(&[][..], |column| &column.samples);
        samples.partition_point(|&(sample_ms, _)| sample_ms <= t_ms).saturating_sub(1)
    }
}

fn is_number(slot: &Slot) -> bool {
    matches!(slot.field.source(), FieldSource::Number { .. })
}
