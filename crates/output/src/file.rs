//! Writes one file or HTTP response: its head, its samples and its summary.

use std::io::Write;
use std::sync::Arc;

use swarmtrack_geodesy::LocalFrame;
use swarmtrack_geodesy::epsg::Crs;
use swarmtrack_model::{DroneId, Sample};

use crate::document::{Document, Sink};
use crate::formats::{FileContext, FileEncoder, FileSpec, LateHead};
use crate::lines::Lines;
use crate::points::Points;
use crate::table::TableReceiver;
use crate::time::TimeFormatter;
use crate::{Error, Frame, Options};

/// What is known before the first sample.
#[derive(Clone, Debug)]
pub struct Header {
    /// Ties the samples to the Earth.
    pub frame: LocalFrame,
    /// The mission's `start_time`.
    pub start_unix_ms: i64,
    /// The resolved mission. It is written as it is.
    pub mission_json: String,
    /// For the summary.
    pub warnings: Vec<String>,
}

/// What only the run knows, once it is over.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RunSummary {
    /// The least distance between two drones at a tick, if any came near.
    pub closest_m: Option<f64>,
    /// The share of drone-ticks that the guard overrode.
    pub guard_share: f64,
}

/// What was written, as a FeatureCollection's `summary` gives it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Summary {
    /// Drones that were in any sample.
    pub drone_count: u64,
    /// Drones summed over the samples. No option changes it.
    pub position_count: u64,
    /// See [`RunSummary`].
    pub closest_m: Option<f64>,
    /// See [`RunSummary`].
    pub guard_share: f64,
    /// From the [`Header`], and then from the run.
    pub warnings: Vec<String>,
}

/// Turns samples into one file or response, on the current rayon pool.
///
/// Samples come in order of time, and a drone that has vanished never returns under the same id.
/// Small missions make small writes, so give it a buffered writer. It flushes after the first
/// sample, after each window and at the end. An error from the writer ends even a long write.
#[derive(Debug)]
pub struct FileWriter<W> {
    out: W,
    local: LocalFrame,
    clock: TimeFormatter,
    document: Document,
    body: Body,
    spec: &'static FileSpec,
    /// See [`FileSpec::late_head`]. `None` once it is written.
    late_head: Option<LateHead>,
    windows: Windows,
    counts: Counts,
    last_ms: u64,
    /// The `crs`, until a position outside its area of use has caused a warning.
    watched_crs: Option<Crs>,
}

#[derive(Debug)]
enum Body {
    Lines(Box<Lines>),
    Points(Box<Points>),
}

impl Body {
    fn new(context: FileContext) -> Self {
        match context.options.encoder() {
            FileEncoder::Points(points) => Self::Points(Points::new(points, context).into()),
            FileEncoder::Lines(lines) => Self::Lines(Lines::new(lines, context).into()),
        }
    }
}

impl<W: Write> FileWriter<W> {
    /// Holds 100,000 drones for a minute at 1 Hz.
    pub const DEFAULT_MEMORY_BYTES: usize = 120 << 20;

    /// Nothing is written until the first sample.
    pub fn new(options: &Options, header: Header, out: W) -> Result<Self, Error> {
        Self::with_memory(options, header, out, Self::DEFAULT_MEMORY_BYTES)
    }

    /// Past `memory_bytes` of waiting positions, they move to a temporary file.
    pub fn with_memory(
        options: &Options,
        header: Header,
        out: W,
        memory_bytes: usize,
    ) -> Result<Self, Error> {
        options.check()?;
        let options = &options.clone().normalized();
        let Header { frame, start_unix_ms, mission_json, warnings } = header;
        let context = FileContext { options: options.clone(), start_unix_ms, memory_bytes };
        let spec = options.format.spec();
        Ok(Self {
            out,
            local: frame,
            clock: TimeFormatter::new(start_unix_ms),
            document: Document::new(options, &mission_json),
            body: Body::new(context),
            spec,
            late_head: spec.late_head,
            last_ms: 0,
            watched_crs: options.crs,
            windows: Windows { length_ms: (options.window_s * 1e3).round() as u64, end_ms: 0 },
            counts: Counts {
                summary: Summary { warnings, ..Summary::default() },
                ..Counts::default()
            },
        })
    }

    /// Hands the reports to `receive` as tables, and does not write them. The options must give points.
    pub fn divert_to_tables(&mut self, receive: TableReceiver) {
        let Body::Points(points) = &mut self.body else { panic!("lines are not a table") };
        points.divert(receive);
    }

    /// Takes the next sample, and writes whatever it completes.
    pub fn push(&mut self, sample: &Sample) -> Result<(), Error> {
        self.push_reported(sample, sample)
    }

    /// Counts `truth` for the summary, but writes `sample`: the same instant after faults, or
    /// with the rows that the options `flock` and `per` ask for.
    pub fn push_reported(&mut self, truth: &Sample, sample: &Sample) -> Result<(), Error> {
        self.clock.check(sample.t_ms)?;
        self.counts.count(truth);
        self.last_ms = sample.t_ms;
        self.watch_area(truth)?;
        let ends_window = self.windows.ends_at(sample.t_ms);
        let mut sink = Sink::open(&mut self.document, &mut self.out)?;
        match &mut self.body {
            Body::Points(points) => points.write(&self.local, sample, &mut sink)?,
            Body::Lines(lines) => {
                lines.push(&self.local, sample)?;
                if ends_window && self.spec.is_sequence {
                    lines.write_window(&mut sink)?;
                }
            }
        }
        if ends_window { sink.flush() } else { Ok(()) }
    }

    /// Adds to the summary's warnings.
    pub fn warn(&mut self, warnings: Vec<String>) {
        self.counts.summary.warnings.extend(warnings);
    }

    /// Warns of the first position outside the area of use of `crs`.
    fn watch_area(&mut self, sample: &Sample) -> Result<(), Error> {
        let Some(crs) = self.watched_crs else { return Ok(()) };
        let frame = Frame::new(&self.local, sample)?;
        let mut positions = frame.placed.lon_deg.iter().zip(&frame.placed.lat_deg);
        if let Some(warning) = positions.find_map(|(&lon, &lat)| crs.warning_at(lon, lat)) {
            self.counts.summary.warnings.push(format!("crs: {warning}"));
            self.watched_crs = None;
        }
        Ok(())
    }

    /// Writes all that waits, which for a FeatureCollection of lines is nearly everything. Samples
    /// may then begin again at time 0, with other drones.
    pub fn end_sector(&mut self) -> Result<(), Error> {
        self.write_waiting(false)
    }

    fn write_waiting(&mut self, is_last_sector: bool) -> Result<(), Error> {
        self.windows.end_ms = 0;
        let mut sink = Sink::open(&mut self.document, &mut self.out)?;
        if let Some(late_head) = self.late_head.take() {
            self.clock.check(self.last_ms)?;
            sink.write(late_head(&mut self.clock, self.last_ms).as_bytes())?;
        }
        match &mut self.body {
            Body::Lines(lines) => lines.end_sector(&mut sink),
            Body::Points(points) => points.end_sector(is_last_sector, &mut sink),
        }
    }

    /// Writes the rest.
    pub fn finish(self, run: RunSummary) -> Result<Summary, Error> {
        self.finish_with(run, |_| Vec::new())
    }

    /// The same, with the warnings that `judge_thinning` makes of the greatest `error_m` of any
    /// line. That is known only when the last line has been written.
    pub fn finish_with(
        mut self,
        run: RunSummary,
        judge_thinning: impl FnOnce(f64) -> Vec<String>,
    ) -> Result<Summary, Error> {
        self.write_waiting(true)?;
        if let Body::Lines(lines) = &self.body {
            let warnings = lines.thinning.warnings().chain(judge_thinning(lines.thinning.error_m));
            self.counts.summary.warnings.extend(warnings);
        }
        let RunSummary { closest_m, guard_share } = run;
        let summary = Summary { closest_m, guard_share, ..self.counts.summary };
        Sink::open(&mut self.document, &mut self.out)?.close(&(self.spec.tail)(&summary))?;
        Ok(summary)
    }
}

/// A window ends with the first sample at or after a multiple of its length, 0 included.
#[derive(Debug)]
struct Windows {
    length_ms: u64,
    end_ms: u64,
}

impl Windows {
    fn ends_at(&mut self, t_ms: u64) -> bool {
        let ends = t_ms >= self.end_ms;
        if ends {
            self.end_ms = (t_ms / self.length_ms + 1) * self.length_ms;
        }
        ends
    }
}

#[derive(Debug, Default)]
struct Counts {
    summary: Summary,
    present: Arc<[DroneId]>,
}

impl Counts {
    fn count(&mut self, sample: &Sample) {
        self.summary.position_count += sample.drones.len() as u64;
        if !Arc::ptr_eq(&self.present, &sample.drones) {
            let mut before = self.present.iter().peekable();
            let newcomers = sample.drones.iter().filter(|drone| {
                while before.next_if(|earlier| earlier < drone).is_some() {}
                before.peek() != Some(drone)
            });
            self.summary.drone_count += newcomers.count() as u64;
            self.present = sample.drones.clone();
        }
    }
}
