//! A whole flight, written as fast as it can be flown.

use std::fmt;
use std::io::Write;
use std::sync::Arc;

use swarmtrack_run::{Delivery, KeyWriter, Run, WriteError, check_options};

use crate::{Error, EventFilter, Mission, Options};

/// One flight of a mission, from [`Mission::export`]. Nothing happens until [`Self::write`].
///
/// ```
/// use swarmtrack::{EventFilter, Mission, Options};
///
/// let mission = Mission::parse("{lat: 1.35, lon: 103.82, drones: 5, duration_s: 10}")?;
/// let (mut tracks, mut key, mut done) = (Vec::new(), Vec::new(), 0.0);
/// mission
///     .export(&Options::default())
///     .answer_key(&mut key, EventFilter::all())
///     .on_progress(|progress| done = progress.fraction())
///     .write(&mut tracks)?;
/// assert_eq!(done, 1.0);
/// assert!(String::from_utf8(key)?.contains(r#""kind":"spawned""#));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "nothing is flown until `write` is called"]
pub struct Export<'a> {
    mission: Mission,
    options: Options,
    answer_key: Option<(Box<dyn Write + 'a>, EventFilter)>,
    on_progress: Box<dyn FnMut(Progress) + 'a>,
}

/// How far a flight has come, through all its sectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The ticks that have been flown.
    pub ticks_flown: u64,
    /// The ticks of the whole flight. There is at least one.
    pub tick_count: u64,
}

impl Progress {
    /// From 0 to 1.
    pub fn fraction(&self) -> f64 {
        self.ticks_flown as f64 / self.tick_count as f64
    }
}

/// What a finished run wrote.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// The drones that flew.
    pub drone_count: u64,
    /// The positions that were sampled.
    pub position_count: u64,
    /// The least distance between two drones at a tick. It is `None` if no two came within 10 m or
    /// twice `min_separation_m`, whichever is more.
    pub closest_m: Option<f64>,
    /// The share of drone-ticks in which the guard overrode a drone's desired velocity.
    pub guard_share: f64,
    /// What the user should know: first [`Mission::warnings`], then those of the flight and its output.
    pub warnings: Vec<String>,
}

impl<'a> Export<'a> {
    pub(crate) fn new(mission: Mission, options: Options) -> Self {
        Self { mission, options, answer_key: None, on_progress: Box::new(|_| {}) }
    }

    /// Also writes the answer key to `out`, with the events that pass the filter.
    pub fn answer_key(self, out: impl Write + 'a, filter: EventFilter) -> Self {
        Self { answer_key: Some((Box::new(out), filter)), ..self }
    }

    /// Calls `report` on the writing thread after every tick, or every few milliseconds if ticks
    /// are quicker than that. Formats that hold whole tracks are written after the last call.
    pub fn on_progress(self, report: impl FnMut(Progress) + 'a) -> Self {
        Self { on_progress: Box::new(report), ..self }
    }

    /// Flies the mission, and writes its tracks to `out`. No writer needs a buffer.
    ///
    /// # Errors
    ///
    /// A flock that finds no room to start is refused before anything is written. An error from
    /// a writer ends the run.
    pub fn write(self, out: impl Write) -> Result<Summary, Error> {
        self.mission.cancel_token.clone().run(|| self.fly(out))
    }

    fn fly(self, mut out: impl Write) -> Result<Summary, Error> {
        let Self { mission, options: Options(options), mut answer_key, mut on_progress } = self;
        check_options(&mission.plan, &options).map_err(Error::refused)?;
        let start = if answer_key.is_some() { Run::start_with_key } else { Run::start_for };
        let run =
            start(Arc::clone(&mission.plan), options.needed_fields()).map_err(Error::refused)?;
        let delivery = Delivery::of(&options);
        let key = answer_key
            .as_mut()
            .map(|(out, kinds)| KeyWriter::start(&run, kinds.0.clone(), &delivery, out));
        let key = key.transpose().map_err(|error| Error::failed(WriteError::Key(error)))?;
        let watch = |swarmtrack_run::Progress { ticks_flown, tick_count }| {
            on_progress(Progress { ticks_flown, tick_count });
            mission.break_if_canceled()
        };
        let summary = run.write_both(&options, &mut out, key, watch).map_err(Error::failed)?;
        Ok(Summary {
            drone_count: summary.drone_count,
            position_count: summary.position_count,
            closest_m: summary.closest_m,
            guard_share: summary.guard_share,
            warnings: summary.warnings,
        })
    }
}

impl fmt::Debug for Export<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Export").field("options", &self.options).finish_non_exhaustive()
    }
}
