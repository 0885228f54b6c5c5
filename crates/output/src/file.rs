//! The life of one output: its head, its samples and its summary.

use std::io::Write;
use std::sync::Arc;

use swarmtrack_geodesy::LocalFrame;
use swarmtrack_geodesy::epsg::Crs;
use swarmtrack_model::{DroneId, Sample};

use crate::clock::Clock;
use crate::document::{Document, Sink};
use crate::lines::Lines;
use crate::points::Points;
use crate::rid::Flights;
use crate::{Error, Format, Frame, Geometry, Options, czml};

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

/// Turns samples into one file or response, on the ambient rayon pool.
///
/// Samples come in order of time, and a drone that has vanished never returns under the same id.
/// Small missions make small writes, so give it a buffered writer. It flushes after the first
/// sample, after each window and at the end. An error from the writer ends even a long write.
#[derive(Debug)]
pub struct FileWriter<W> {
    out: W,
    local: LocalFrame,
    clock: Clock,
    document: Document,
    body: Body,
    recipe: Recipe,
    /// CZML states its end before its first track.
    owes_clock: bool,
    windows: Windows,
    census: Census,
    last_ms: u64,
    /// Until a position has been outside its area of use.
    watched_crs: Option<Crs>,
}

#[derive(Debug)]
enum Body {
    Lines(Box<Lines>),
    Points(Box<Points>),
    Flights(Box<Flights>),
}

/// What a body is made from. Each sector of a mission gets a new one.
#[derive(Debug)]
struct Recipe {
    options: Options,
    start_unix_ms: i64,
    memory_bytes: usize,
}

impl Recipe {
    fn body(&self) -> Result<Body, Error> {
        let Self { ref options, start_unix_ms, memory_bytes } = *self;
        Ok(match options.geometry {
            Geometry::Lines => {
                Body::Lines(Lines::new(options, start_unix_ms, memory_bytes)?.into())
            }
            Geometry::Points if options.format == Format::Rid => {
                Body::Flights(Flights::new(options, start_unix_ms, memory_bytes).into())
            }
            Geometry::Points => Body::Points(Points::new(options, start_unix_ms)?.into()),
        })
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
        let options = &options.clone().settled();
        let Header { frame, start_unix_ms, mission_json, warnings } = header;
        let recipe = Recipe { options: options.clone(), start_unix_ms, memory_bytes };
        Ok(Self {
            out,
            local: frame,
            clock: Clock::new(start_unix_ms),
            document: Document::new(options, &mission_json),
            body: recipe.body()?,
            recipe,
            owes_clock: options.format == Format::Czml,
            last_ms: 0,
            watched_crs: options.crs,
            windows: Windows { length_ms: (options.window_s * 1e3).round() as u64, end_ms: 0 },
            census: Census {
                summary: Summary { warnings, ..Summary::default() },
                ..Census::default()
            },
        })
    }

    /// Takes the next sample, and writes whatever it completes.
    pub fn push(&mut self, sample: &Sample) -> Result<(), Error> {
        self.push_reported(sample, sample)
    }

    /// Counts `truth` for the summary, and writes `sample` in its place: the points that faults
    /// have made of it.
    pub fn push_reported(&mut self, truth: &Sample, sample: &Sample) -> Result<(), Error> {
        self.clock.check(sample.t_ms)?;
        self.census.count(truth);
        self.last_ms = sample.t_ms;
        self.watch_area(truth)?;
        let ends_window = self.windows.ends_at(sample.t_ms);
        let streams = self.document.format.is_sequence();
        let mut sink = Sink::open(&mut self.document, &mut self.out)?;
        match &mut self.body {
            Body::Points(points) => points.write(&self.local, sample, &mut sink)?,
            Body::Flights(flights) => flights.push(&self.local, sample)?,
            Body::Lines(lines) => {
                lines.push(&self.local, sample)?;
                if ends_window && streams {
                    lines.write_window(&mut sink)?;
                }
            }
        }
        if ends_window { sink.flush() } else { Ok(()) }
    }

    /// Adds to the summary's warnings.
    pub fn warn(&mut self, warnings: Vec<String>) {
        self.census.summary.warnings.extend(warnings);
    }

    /// Warns of the first position outside the area of use of `crs`.
    fn watch_area(&mut self, sample: &Sample) -> Result<(), Error> {
        let Some(crs) = self.watched_crs else { return Ok(()) };
        let frame = Frame::new(&self.local, sample)?;
        let mut positions = frame.placed.lon_deg.iter().zip(&frame.placed.lat_deg);
        if let Some(warning) = positions.find_map(|(&lon, &lat)| crs.warning_at(lon, lat)) {
            self.census.summary.warnings.push(format!("crs: {warning}"));
            self.watched_crs = None;
        }
        Ok(())
    }

    /// Writes all that waits, which for a FeatureCollection of lines is nearly everything. Samples
    /// may then begin again at time 0, with other drones.
    pub fn end_sector(&mut self) -> Result<(), Error> {
        let body = std::mem::replace(&mut self.body, self.recipe.body()?);
        self.windows.end_ms = 0;
        let mut sink = Sink::open(&mut self.document, &mut self.out)?;
        if std::mem::take(&mut self.owes_clock) {
            self.clock.check(self.last_ms)?;
            sink.write(czml::clock(&mut self.clock, self.last_ms).as_bytes())?;
        }
        match body {
            Body::Lines(lines) => lines.finish(&mut sink),
            Body::Flights(flights) => flights.finish(&mut sink),
            Body::Points(_) => Ok(()),
        }
    }

    /// Writes the rest.
    pub fn finish(mut self, run: RunSummary) -> Result<Summary, Error> {
        self.end_sector()?;
        let RunSummary { closest_m, guard_share } = run;
        let summary = Summary { closest_m, guard_share, ..self.census.summary };
        Sink::open(&mut self.document, &mut self.out)?.close(&summary)?;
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
struct Census {
    summary: Summary,
    aloft: Arc<[DroneId]>,
}

impl Census {
    fn count(&mut self, sample: &Sample) {
        self.summary.position_count += sample.drones.len() as u64;
        if !Arc::ptr_eq(&self.aloft, &sample.drones) {
            let mut before = self.aloft.iter().peekable();
            let newcomers = sample.drones.iter().filter(|drone| {
                while before.next_if(|earlier| earlier < drone).is_some() {}
                before.peek() != Some(drone)
            });
            self.summary.drone_count += newcomers.count() as u64;
            self.aloft = sample.drones.clone();
        }
    }
}
