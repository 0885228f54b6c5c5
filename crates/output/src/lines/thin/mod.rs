//! Thins lines to waypoints, for `tolerance_m` and `max_waypoints`.

mod choose;
mod leg;
mod long_line;
mod report;

use self::choose::{Waypoints, at_most, within};
use self::leg::{LegShape, Track, leg_speed};
use self::long_line::{Candidates, LongLine};
pub(crate) use self::report::ThinningReport;
use super::chunks::LaterChunks;
use super::{LineId, TrackFields, Vertex};
use crate::{Error, Format, Options};

/// Rounding to the usual `decimals` alone moves a straight track this far off its leg. So without
/// a tolerance, no waypoint is spent on a smaller error.
const LEAST_ERROR_M: f64 = 0.02;

/// Thins one line after another. A line comes whole, or in chunks that share their ends.
#[derive(Debug)]
pub(super) struct Thinner {
    tolerance_m: Option<f64>,
    max_waypoints: Option<usize>,
    shape: LegShape,
    latitudes: Vec<(f64, f64)>,
    line: OpenLine,
    /// The new waypoints of the latest chunk.
    pub waypoints: Vec<Vertex>,
    /// The speed of each leg that ends at one of those.
    pub leg_speeds: Vec<i64>,
    /// Of the lines that have ended.
    pub report: ThinningReport,
}

/// What is known of the line that is being written.
#[derive(Debug, Default)]
struct OpenLine {
    last_waypoint: Option<Vertex>,
    error_m: f64,
    lacks_changes: bool,
    /// Set if the line has a cap and several chunks.
    long_line: Option<LongLine>,
}

impl Thinner {
    /// `None` if the options ask for no thinning.
    pub fn new(options: &Options) -> Option<Self> {
        options.is_thinned().then(|| Self {
            tolerance_m: options.tolerance_m,
            max_waypoints: options.max_waypoints.map(|count| count as usize),
            shape: LegShape {
                // A tolerance alone keeps the samples on both sides of the antimeridian, for readers
                // that interpolate in degrees. A cap may have no room for them.
                wraps: options.max_waypoints.is_some() && !options.cuts_at_antimeridian(),
                // Cesium interpolates in Earth-centered coordinates.
                is_chord: options.format == Format::Czml,
            },
            latitudes: Vec::new(),
            line: OpenLine::default(),
            waypoints: Vec::new(),
            leg_speeds: Vec::new(),
            report: ThinningReport::default(),
        })
    }

    /// Prepares a line that starts with `first` and goes on in later chunks. A cap must be shared
    /// among all of them, so they are read ahead.
    pub fn begin_long_line(
        &mut self,
        first: &[Vertex],
        fields: &TrackFields,
        later: LaterChunks<'_>,
    ) -> Result<(), Error> {
        let Some(max_waypoints) = self.max_waypoints else { return Ok(()) };
        let mut candidates = Candidates::new(first[0], self.tolerance_m, max_waypoints, self.shape);
        candidates.extend(first, fields);
        later
            .read_line(first[first.len() - 1], |chunk, fields| candidates.extend(chunk, fields))?;
        self.line.long_line = Some(candidates.finish());
        Ok(())
    }

    /// Sets `waypoints` and `leg_speeds` from the line's next chunk.
    pub fn thin(&mut self, chunk: &[Vertex], fields: &TrackFields) {
        let (track, line) = (Track::new(chunk, &mut self.latitudes, self.shape), &mut self.line);
        self.waypoints.clear();
        if let Some(long_line) = &mut line.long_line {
            line.lacks_changes = !long_line.keeps_changes;
            let (waypoints, error_m) = long_line.next_chunk(track);
            self.waypoints.extend(waypoints);
            line.error_m = line.error_m.max(error_m);
        } else {
            let count = self.max_waypoints.unwrap_or(usize::MAX);
            let mut required = ends_and(chunk, |vertex| fields.changes_at(vertex.t_ms));
            if required.len() > count {
                (required, line.lacks_changes) = (ends_and(chunk, |_| false), true);
            }
            let Waypoints { indices, error_m } = (self.tolerance_m)
                .map(|tolerance_m| within(track, &required, tolerance_m))
                .filter(|waypoints| waypoints.indices.len() <= count)
                .unwrap_or_else(|| {
                    at_most(track, &required, count, self.tolerance_m.unwrap_or(LEAST_ERROR_M))
                });
            let already_written = usize::from(line.last_waypoint.is_some());
            self.waypoints.extend(indices[already_written..].iter().map(|&index| chunk[index]));
            line.error_m = line.error_m.max(error_m);
        }
        self.leg_speeds.clear();
        for to in &self.waypoints {
            self.leg_speeds
                .extend(line.last_waypoint.replace(*to).map(|from| leg_speed(&from, to)));
        }
    }

    /// Ends the line, and returns its error in millimeters. That is rounded up, but never past a
    /// tolerance that was kept.
    pub fn end_line(&mut self, id: LineId<'_>) -> i64 {
        let OpenLine { error_m, lacks_changes, .. } = std::mem::take(&mut self.line);
        let name = || id.roster.row_name(id.drone);
        let mut error_mm = (error_m * 1e3).ceil() as i64;
        match self.tolerance_m {
            Some(tolerance_m) if error_m > tolerance_m => self.report.over_tolerance.add(name),
            Some(tolerance_m) => error_mm = error_mm.min((tolerance_m * 1e3) as i64),
            None => {}
        }
        if lacks_changes {
            self.report.lacking_changes.add(name);
        }
        self.report.error_m = self.report.error_m.max(error_mm as f64 / 1e3);
        error_mm
    }
}

/// The indices of a line's two ends, and of the vertices between them that pass a test.
fn ends_and(line: &[Vertex], test: impl Fn(&Vertex) -> bool) -> Vec<usize> {
    let last = line.len() - 1;
    (0..=last).filter(|&index| index == 0 || index == last || test(&line[index])).collect()
}
