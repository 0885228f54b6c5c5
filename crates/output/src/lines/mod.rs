//! `geometry=lines`: samples wait in a window, and leave it as tracks.

mod antimeridian;
mod lives;
mod notes;
mod overflow;
mod store;
mod thin;
mod tracer;
mod writer;

use std::iter;
use std::sync::Arc;

use rayon::prelude::*;
use swarmtrack_geodesy::LocalFrame;
use swarmtrack_model::{Appearance, Roster, Sample};

use self::lives::{Life, Lives};
use self::overflow::Overflow;
pub(crate) use self::store::{FIX_BYTES, SAMPLE_BYTES};
use self::store::{Reader, Store};
use self::tracer::Tracer;
use crate::document::Sink;
use crate::fix::{Fix, Packed, Rounding};
use crate::frame::{check_recorded, extras_of};
use crate::waves::{JOB_POSITIONS, Waves};
use crate::{Error, Field, Frame, Options};

/// A track with more samples than this in one window is read and written in helpings of this many.
pub(crate) const HELPING: u32 = 40_000;

/// A point of a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Vertex {
    pub t_ms: u64,
    pub fix: Fix,
}

impl Vertex {
    #[inline(always)]
    fn unpack(t_ms: u64, packed: &Packed) -> Self {
        Self { t_ms, fix: Fix::unpack(packed) }
    }
}

#[derive(Debug)]
pub(crate) struct Lines {
    rounding: Rounding,
    frame: Frame,
    roster: Arc<Roster>,
    lives: Lives,
    store: Store,
    fields: Vec<Field>,
    /// The fields, if any. It is filled just as `store` is, so one batch addresses both.
    extras: Option<Store>,
    appearances: Arc<Vec<Appearance>>,
    tracer: Tracer,
    waves: Waves<Tracer>,
}

impl Lines {
    pub fn new(options: &Options, start_unix_ms: i64, memory_bytes: usize) -> Result<Self, Error> {
        let tracer = Tracer::new(options, start_unix_ms)?;
        let has_fields = !options.fields.is_empty();
        let memory_bytes = if has_fields { memory_bytes / 2 } else { memory_bytes };
        Ok(Self {
            rounding: Rounding::new(options),
            frame: Frame::default(),
            roster: Arc::default(),
            lives: Lives::default(),
            store: Store::new(memory_bytes),
            fields: options.fields.clone(),
            extras: has_fields.then(|| Store::new(memory_bytes)),
            appearances: Arc::default(),
            waves: Waves::new(tracer.clone()),
            tracer,
        })
    }

    pub fn push(&mut self, local: &LocalFrame, sample: &Sample) -> Result<(), Error> {
        let rows = sample.drones.len();
        let fixes = self.store.add_sample(sample, self.lives.all())?;
        let rounding = self.rounding;
        let fill = |frame: &mut Frame, first_row: usize, fixes: &mut [Packed]| {
            frame.refill(local, sample, first_row..first_row + fixes.len())?;
            rounding.pack_all(frame, fixes);
            Ok::<_, Error>(())
        };
        if rows <= 2 * JOB_POSITIONS {
            fill(&mut self.frame, 0, fixes)?;
        } else {
            let jobs = fixes.par_chunks_mut(JOB_POSITIONS).enumerate();
            jobs.map_init(Frame::default, |frame, (job, fixes)| {
                fill(frame, job * JOB_POSITIONS, fixes)
            })
            .find_map_first(Result::err)
            .map_or(Ok(()), Err)?;
        }
        if let Some(store) = &mut self.extras {
            check_recorded(&self.fields, sample.details.is_some())?;
            for (row, packed) in store.add_sample(sample, self.lives.all())?.iter_mut().enumerate()
            {
                *packed = extras_of(sample, row).pack();
            }
            if let Some(details) = &sample.details {
                self.appearances = details.appearances.clone();
            }
        }
        self.lives.note(&sample.drones, self.store.sample_count());
        self.roster = sample.roster.clone();
        Ok(())
    }

    /// Writes the window, and begins the next with its last sample.
    pub fn write_window(&mut self, sink: &mut Sink<'_>) -> Result<(), Error> {
        if self.store.sample_count() > 1 {
            self.write(false, sink)?;
            self.lives.carry_over();
            self.store.carry_over();
            self.extras.iter_mut().for_each(Store::carry_over);
        }
        Ok(())
    }

    pub fn finish(mut self, sink: &mut Sink<'_>) -> Result<(), Error> {
        self.write(true, sink)
    }

    fn write(&mut self, is_last: bool, sink: &mut Sink<'_>) -> Result<(), Error> {
        let window = Window {
            store: &self.store,
            extras: self.extras.as_ref(),
            roster: &self.roster,
            fields: &self.fields,
            appearances: &self.appearances,
            is_last,
        };
        let mut reader = Reader::new(&self.store);
        let is_long = |life: &Life| window.store.samples_of(life).len() > HELPING as usize;
        for run in self.lives.all_mut().chunk_by_mut(|a, b| !is_long(a) && !is_long(b)) {
            if is_long(&run[0]) {
                write_long(&mut self.tracer, window, &mut reader, &mut run[0], sink)?;
                continue;
            }
            let mut rest = run;
            let jobs = iter::from_fn(|| {
                let batch = reader.next_batch(rest)?;
                let (lives, size) = (rest.split_off_mut(..batch.track_count())?, batch.size());
                Some(((batch, lives), size))
            });
            self.waves.run(
                jobs,
                |tracer, (batch, lives)| tracer.write_whole(window, batch, lives),
                |tracer| sink.write(tracer.text.as_bytes()),
            )?;
        }
        Ok(())
    }
}

/// What is being written.
#[derive(Clone, Copy)]
struct Window<'a> {
    store: &'a Store,
    extras: Option<&'a Store>,
    roster: &'a Roster,
    fields: &'a [Field],
    appearances: &'a [Appearance],
    is_last: bool,
}

/// Writes one track in bounded memory, however long it is.
fn write_long(
    tracer: &mut Tracer,
    window: Window<'_>,
    reader: &mut Reader<'_>,
    life: &mut Life,
    sink: &mut Sink<'_>,
) -> Result<(), Error> {
    let samples = window.store.samples_of(life);
    let mut overflow = Overflow::new(sink);
    for first in samples.clone().step_by(HELPING as usize) {
        let helping = first..samples.end.min(first.saturating_add(HELPING));
        let is_last = helping.end == samples.end;
        tracer.write_helping(window, reader.batch_of(helping), life, is_last, &mut overflow)?;
    }
    Ok(())
}
