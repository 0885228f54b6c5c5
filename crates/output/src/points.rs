//! `geometry=points`: each sample is written as it comes.

use swarmtrack_geodesy::LocalFrame;
use swarmtrack_model::Sample;

use crate::geojson::{Framing, Sink};
use crate::waves::{JOB_POSITIONS, Waves};
use crate::{Error, Frame, Options, PointWriter, Text};

/// A Point is about twice as long as a vertex of a line.
const JOB_ROWS: usize = JOB_POSITIONS / 2;

#[derive(Debug)]
pub(crate) struct Points {
    framing: Framing,
    has_fields: bool,
    waves: Waves<Worker>,
}

#[derive(Clone, Debug)]
struct Worker {
    frame: Frame,
    writer: PointWriter,
    text: Text,
}

impl Points {
    pub fn new(options: &Options, start_unix_ms: i64) -> Result<Self, Error> {
        let writer = PointWriter::new(options, start_unix_ms)?;
        let worker = Worker { frame: Frame::default(), writer, text: Text::default() };
        let has_fields = !options.fields.is_empty();
        Ok(Self { framing: Framing::of(options.format), has_fields, waves: Waves::new(worker) })
    }

    pub fn write(
        &mut self,
        local: &LocalFrame,
        sample: &Sample,
        sink: &mut Sink<'_>,
    ) -> Result<(), Error> {
        let (count, framing) = (sample.drones.len(), self.framing);
        let jobs =
            (0..count).step_by(JOB_ROWS).map(|row| (row..count.min(row + JOB_ROWS), JOB_ROWS));
        self.waves.run(
            jobs,
            |Worker { frame, writer, text }, rows| {
                frame.refill(local, sample, rows)?;
                if self.has_fields {
                    frame.add_fields(sample);
                }
                text.clear();
                for row in 0..frame.drones().len() {
                    framing.before_feature(text);
                    writer.write(frame, row, text)?;
                    framing.after_feature(text);
                }
                Ok(())
            },
            |worker| sink.features(worker.text.as_bytes()),
        )
    }
}
