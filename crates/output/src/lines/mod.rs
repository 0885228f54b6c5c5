//! `geometry=lines`: samples wait in a window, and leave it as tracks.

mod antimeridian;
mod chunks;
mod list_spill;
mod spans;
mod store;
mod thin;
mod track_encoder;
mod track_fields;
mod track_writer;

use std::sync::Arc;
use std::{iter, mem};

use rayon::prelude::*;
use swarmtrack_geodesy::LocalFrame;
use swarmtrack_model::{Appearances, Roster, Sample};

use self::list_spill::ListSpill;
use self::spans::{Span, Spans};
pub(crate) use self::store::SAMPLE_BYTES;
use self::store::{BatchReader, Store};
pub(crate) use self::thin::ThinningReport;
pub(crate) use self::track_encoder::{LineId, Piece, Restore, TrackEncoder};
pub(crate) use self::track_fields::TrackFields;
use self::track_writer::TrackWriter;
use crate::document::Sink;
use crate::fields::{FieldLayout, check_recorded};
use crate::formats::{FileContext, NewTrackEncoder};
use crate::parallel::{JOB_POSITIONS, OrderedParMap};
use crate::rounding::{Packed, RoundedState, Rounding};
use crate::{Error, Frame};

/// A track with more samples than this in one window is read and written in chunks of this many.
pub(crate) const CHUNK_SAMPLES: u32 = 40_000;

/// A point of a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Vertex {
    pub t_ms: u64,
    pub state: RoundedState,
}

impl Vertex {
    #[inline(always)]
    fn unpack(t_ms: u64, packed: &Packed) -> Self {
        Self { t_ms, state: RoundedState::unpack(packed) }
    }
}

#[derive(Debug)]
pub(crate) struct Lines {
    context: FileContext,
    new_encoder: NewTrackEncoder,
    rounding: Rounding,
    frame: Frame,
    roster: Arc<Roster>,
    spans: Spans,
    store: Store,
    layout: FieldLayout,
    /// One for each record of `layout`. They are filled just as `store` is, so a batch of that
    /// store addresses these too.
    field_stores: Vec<Store>,
    appearances: Arc<Appearances>,
    workers: OrderedParMap<TrackWriter>,
    /// Of all lines that have been written, in every sector.
    pub thinning: ThinningReport,
}

impl Lines {
    pub fn new(new_encoder: NewTrackEncoder, context: FileContext) -> Self {
        let layout = FieldLayout::new(&context.options);
        let new_store = || Store::new(context.memory_bytes / (1 + layout.record_count));
        Self {
            new_encoder,
            rounding: Rounding::new(&context.options),
            frame: Frame::default(),
            roster: Arc::default(),
            spans: Spans::default(),
            store: new_store(),
            field_stores: iter::repeat_with(new_store).take(layout.record_count).collect(),
            layout,
            appearances: Arc::default(),
            workers: OrderedParMap::new(),
            thinning: ThinningReport::default(),
            context,
        }
    }

    pub fn push(&mut self, local: &LocalFrame, sample: &Sample) -> Result<(), Error> {
        let rows = sample.drones.len();
        let records = self.store.add_sample(sample, self.spans.all())?;
        let rounding = self.rounding;
        let fill = |frame: &mut Frame, first_row: usize, records: &mut [Packed]| {
            frame.refill(local, sample, first_row..first_row + records.len())?;
            rounding.pack_all(frame, records);
            Ok::<_, Error>(())
        };
        if rows <= 2 * JOB_POSITIONS {
            fill(&mut self.frame, 0, records)?;
        } else {
            let jobs = records.par_chunks_mut(JOB_POSITIONS).enumerate();
            jobs.map_init(Frame::default, |frame, (job, records)| {
                fill(frame, job * JOB_POSITIONS, records)
            })
            .find_map_first(Result::err)
            .map_or(Ok(()), Err)?;
        }
        for &field in &self.context.options.fields {
            check_recorded(field, sample.details.is_some())?;
        }
        for (record, store) in self.field_stores.iter_mut().enumerate() {
            self.layout.pack(record, sample, store.add_sample(sample, self.spans.all())?);
        }
        if let Some(details) = &sample.details {
            self.appearances = details.appearances.clone();
        }
        self.spans.update(&sample.drones, self.store.sample_count());
        self.roster = sample.roster.clone();
        Ok(())
    }

    /// Writes the window, and begins the next with its last sample.
    pub fn write_window(&mut self, sink: &mut Sink<'_>) -> Result<(), Error> {
        if self.store.sample_count() > 1 {
            self.write(false, sink)?;
            self.spans.carry_over();
            self.store.carry_over();
            self.field_stores.iter_mut().for_each(Store::carry_over);
        }
        Ok(())
    }

    /// Writes all that waits, and starts afresh.
    pub fn end_sector(&mut self, sink: &mut Sink<'_>) -> Result<(), Error> {
        self.write(true, sink)?;
        let thinning = mem::take(&mut self.thinning);
        *self = Self { thinning, ..Self::new(self.new_encoder, self.context.clone()) };
        Ok(())
    }

    fn write(&mut self, is_last: bool, sink: &mut Sink<'_>) -> Result<(), Error> {
        let window = Window {
            store: &self.store,
            field_stores: &self.field_stores,
            roster: &self.roster,
            appearances: &self.appearances,
            is_last,
        };
        let new_writer = || TrackWriter::new(self.new_encoder, &self.context);
        let mut reader = BatchReader::new(&self.store);
        let is_long = |span: &Span| window.store.samples_of(span).len() > CHUNK_SAMPLES as usize;
        for run in self.spans.all_mut().chunk_by_mut(|a, b| !is_long(a) && !is_long(b)) {
            if is_long(&run[0]) {
                let mut writer = new_writer();
                write_long(&mut writer, window, &mut reader, &mut run[0], sink)?;
                self.thinning.merge(writer.take_report());
                continue;
            }
            let mut rest = run;
            let jobs = iter::from_fn(|| {
                let batch = reader.next_batch(rest)?;
                let (spans, size) = (rest.split_off_mut(..batch.track_count())?, batch.size());
                Some(((batch, spans), size))
            });
            self.workers.run(
                jobs,
                new_writer,
                |writer, (batch, spans)| writer.write_whole(window, batch, spans),
                |writer| {
                    self.thinning.merge(writer.take_report());
                    sink.write(writer.text.as_bytes())
                },
            )?;
        }
        Ok(())
    }
}

/// The stored samples that are being written.
#[derive(Clone, Copy)]
struct Window<'a> {
    store: &'a Store,
    field_stores: &'a [Store],
    roster: &'a Roster,
    appearances: &'a Arc<Appearances>,
    is_last: bool,
}

/// Writes one track in bounded memory, however long it is.
fn write_long(
    writer: &mut TrackWriter,
    window: Window<'_>,
    reader: &mut BatchReader<'_>,
    span: &mut Span,
    sink: &mut Sink<'_>,
) -> Result<(), Error> {
    let samples = window.store.samples_of(span);
    let chunk = |first: u32| first..samples.end.min(first.saturating_add(CHUNK_SAMPLES));
    let firsts = samples.clone().step_by(CHUNK_SAMPLES as usize);
    let batches: Vec<_> = firsts.map(|first| reader.batch_of(chunk(first))).collect();
    let mut spill = ListSpill::new(sink);
    for (index, batch) in batches.iter().enumerate() {
        writer.write_chunk(window, batch, &batches[index + 1..], span, &mut spill)?;
    }
    Ok(())
}
