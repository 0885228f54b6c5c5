//! `geometry=points`: each sample goes to the format's encoder as it comes.

use std::ops::Range;

use swarmtrack_geodesy::LocalFrame;
use swarmtrack_model::Sample;

use crate::document::Sink;
use crate::encoder::{Batch, Encoder, Output};
use crate::formats::{FileContext, PointsSpec};
use crate::parallel::{JOB_POSITIONS, OrderedParMap};
use crate::table::{Table, TableEncoder, TableReceiver};
use crate::{Error, Frame};

/// A Point is about twice as long as a vertex of a line.
const JOB_ROWS: usize = JOB_POSITIONS / 2;

#[derive(Debug)]
pub(crate) struct Points {
    context: FileContext,
    spec: PointsSpec,
    /// The numbers from 0 to [`JOB_ROWS`], since a job encodes every row of its frame.
    all_rows: Vec<usize>,
    workers: Workers,
}

#[derive(Debug)]
enum Workers {
    /// Each has an encoder of its own, and sees only some of the rows.
    Parallel(OrderedParMap<Worker>),
    /// An encoder that keeps state must see every row, in order.
    Single(Box<Worker>),
}

#[derive(Debug)]
struct Worker {
    frame: Frame,
    encoder: Box<dyn Encoder>,
    output: Output,
}

impl Worker {
    fn new(encoder: Box<dyn Encoder>) -> Self {
        Self { frame: Frame::default(), encoder, output: Output::default() }
    }

    fn deliver(&self, sink: &mut Sink<'_>) -> Result<(), Error> {
        self.output.messages.iter().try_for_each(|message| sink.write(message))?;
        sink.write(self.output.buffer.as_bytes())
    }
}

impl Points {
    pub fn new(spec: PointsSpec, context: FileContext) -> Self {
        let workers = if spec.keeps_state {
            Workers::Single(Worker::new((spec.encoder)(&context)).into())
        } else {
            Workers::Parallel(OrderedParMap::new())
        };
        Self { context, spec, all_rows: (0..JOB_ROWS).collect(), workers }
    }

    /// Gives all rows to a [`TableEncoder`], in place of the format's own encoder.
    pub fn divert(&mut self, receive: TableReceiver) {
        let encoder = TableEncoder { table: Table::new(&self.context.options), receive };
        self.workers = Workers::Single(Worker::new(Box::new(encoder)).into());
    }

    pub fn write(
        &mut self,
        local: &LocalFrame,
        sample: &Sample,
        sink: &mut Sink<'_>,
    ) -> Result<(), Error> {
        let Self { ref context, spec, ref all_rows, .. } = *self;
        let encode = |Worker { frame, encoder, output }: &mut Worker, rows: Range<usize>| {
            frame.refill(local, sample, rows.clone())?;
            if spec.always_reads_details || !context.options.fields.is_empty() {
                frame.load_details(sample);
            }
            output.clear();
            let (rows, start_unix_ms) = (&all_rows[..rows.len()], context.start_unix_ms);
            encoder.encode(&Batch { frame, rows, start_unix_ms, taken_unix_ms: &[] }, output)
        };
        let count = sample.drones.len();
        let mut jobs = (0..count).step_by(JOB_ROWS).map(|row| row..count.min(row + JOB_ROWS));
        match &mut self.workers {
            Workers::Parallel(workers) => workers.run(
                jobs.map(|rows| (rows, JOB_ROWS)),
                || Worker::new((spec.encoder)(context)),
                encode,
                |worker| worker.deliver(sink),
            ),
            Workers::Single(worker) => jobs.try_for_each(|rows| {
                encode(worker, rows)?;
                worker.deliver(sink)
            }),
        }
    }

    pub fn end_sector(&mut self, is_last: bool, sink: &mut Sink<'_>) -> Result<(), Error> {
        match &mut self.workers {
            // Encoders cache names by flock id, and the next sector has another roster.
            Workers::Parallel(workers) => *workers = OrderedParMap::new(),
            Workers::Single(worker) => worker.encoder.end_sector(is_last, sink)?,
        }
        Ok(())
    }
}
