//! `geometry=points`: each sample is written as it comes.

use swarmtrack_geodesy::LocalFrame;
use swarmtrack_model::Sample;

use crate::csv::RowWriter;
use crate::document::Sink;
use crate::geojson::Framing;
use crate::waves::{JOB_POSITIONS, Waves};
use crate::{Error, Format, Frame, Options, PointWriter, Text};

/// A Point is about twice as long as a vertex of a line.
const JOB_ROWS: usize = JOB_POSITIONS / 2;

#[derive(Debug)]
pub(crate) struct Points {
    has_fields: bool,
    waves: Waves<Worker>,
}

#[derive(Clone, Debug)]
struct Worker {
    frame: Frame,
    writer: Writer,
    text: Text,
}

#[derive(Clone, Debug)]
enum Writer {
    GeoJson(Framing, Box<PointWriter>),
    Csv(RowWriter),
}

impl Points {
    pub fn new(options: &Options, start_unix_ms: i64) -> Result<Self, Error> {
        let writer = match options.format {
            Format::Csv => Writer::Csv(RowWriter::new(options, start_unix_ms)),
            _ => Writer::GeoJson(
                Framing::of(options),
                PointWriter::new(options, start_unix_ms)?.into(),
            ),
        };
        let worker = Worker { frame: Frame::default(), writer, text: Text::default() };
        let has_fields = !options.fields.is_empty();
        Ok(Self { has_fields, waves: Waves::new(worker) })
    }

    pub fn write(
        &mut self,
        local: &LocalFrame,
        sample: &Sample,
        sink: &mut Sink<'_>,
    ) -> Result<(), Error> {
        let count = sample.drones.len();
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
                    match writer {
                        Writer::GeoJson(framing, points) => {
                            framing.before_feature(text);
                            points.write(frame, row, text)?;
                            framing.after_feature(text);
                        }
                        Writer::Csv(rows) => rows.write(frame, row, text)?,
                    }
                }
                Ok(())
            },
            |worker| sink.write(worker.text.as_bytes()),
        )
    }
}
