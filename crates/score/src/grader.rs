//! Flies a key's mission again, and shows each tick and sample to the graders of alerts and tracks.

use std::io::Read;
use std::ops::ControlFlow;
use std::sync::Arc;

use swarmtrack_input::{Error, quote};
use swarmtrack_run::{Progress, Run, TickOutput};

use crate::alerts::{self, AlertGrader, MissionNames};
use crate::clock::{Clock, ClockKind};
use crate::fleet::Fleet;
use crate::key::in_mission;
use crate::table::{Header, TimeReader};
use crate::tracks::{TrackFile, TrackGrader};
use crate::{Key, Score, Settings};

/// Why there is no score.
#[derive(Debug, thiserror::Error)]
pub enum GradeError {
    /// The key cannot be flown, or its events are not those of its mission.
    #[error(transparent)]
    Refused(#[from] Error),
    /// The caller asked for it.
    #[error("grading was canceled")]
    Canceled,
}

/// Takes a platform's alerts, its tracks or both, and then grades them.
#[derive(Debug)]
pub struct Grader {
    key: Key,
    settings: Settings,
    clocks: Vec<Clock>,
    fleet: Fleet,
    alerts: Option<AlertGrader>,
    tracks: Option<TrackGrader>,
    /// Of the files that have rows.
    headers: Vec<Header>,
    score: Score,
}

impl Grader {
    /// A grader that has nothing to grade yet.
    pub fn new(key: Key, settings: Settings) -> Result<Self, Error> {
        Ok(Self {
            clocks: Clock::all(&key, settings.clock)?,
            fleet: Fleet::new(&key),
            alerts: None,
            tracks: None,
            headers: Vec::new(),
            score: Score::default(),
            key,
            settings,
        })
    }

    /// Reads the platform's alerts, as CSV, JSON or NDJSON.
    pub fn read_alerts(&mut self, source: &mut dyn Read) -> Result<(), Error> {
        let (names, mut times) = (MissionNames::of(&self.key.plan), self.time_reader());
        let file = alerts::read(source, &names, &self.settings, &mut times)?;
        self.note_file("alerts", &times, (!file.is_empty()).then_some(file.header));
        let clock = file.choose_clock(&self.key, &self.clocks)?;
        let strays = file.rows.iter().filter(|row| !clock.is_near_flight(row.time)).count();
        if strays > 0 {
            let warning =
                format!("alerts: {strays} lie outside the flight; are they from another run?");
            self.score.warnings.push(warning);
        }
        self.score.clock = Some(ClockKind::keyword(clock.kind));
        let grader =
            AlertGrader::new((file, names), (&self.key, clock), &self.settings, &mut self.fleet);
        self.alerts = Some(grader);
        Ok(())
    }

    /// Reads the platform's stored positions, as CSV, JSON or NDJSON.
    pub fn read_tracks(&mut self, source: &mut dyn Read) -> Result<(), Error> {
        let mut times = self.time_reader();
        let file = TrackFile::read(source, &self.settings, &mut times)?;
        self.note_file("tracks", &times, (!file.is_empty()).then_some(file.header));
        self.score.warnings.extend(file.warnings());
        self.tracks = Some(TrackGrader::new(file, &self.key, &self.clocks, self.settings.gate_m)?);
        Ok(())
    }

    fn time_reader(&self) -> TimeReader {
        let wall_start = self.key.wall_clock.first().map(|mark| mark.unix_ms);
        let starts = [self.key.plan.start_unix_ms].into_iter().chain(wall_start);
        TimeReader::new(starts.map(|unix_ms| unix_ms as f64 / 1e3).collect())
    }

    /// `header` is `None` if the file has no rows.
    fn note_file(&mut self, path: &str, times: &TimeReader, header: Option<Header>) {
        if times.assumed_utc {
            self.score.warnings.push(format!("{path}: times without a time zone are read as UTC"));
        }
        match header {
            Some(header) => self.headers.push(header),
            None => {
                self.score.warnings.push(format!("{path}: there are none; did the export work?"))
            }
        }
    }

    /// Flies the mission and grades what has been read. `watch` is called after every tick, and may
    /// cancel. It computes on the current rayon pool.
    pub fn grade(
        mut self,
        mut watch: impl FnMut(Progress) -> ControlFlow<()> + Send,
    ) -> Result<Score, GradeError> {
        rayon::scope(|_| self.fly(&mut watch))?;
        self.key.confirm_all()?;
        let Self { key, settings, fleet, alerts, tracks, headers, mut score, .. } = self;
        for (column, theirs) in &settings.columns {
            if !headers.is_empty() && !headers.iter().any(|header| header.is_renamed(*column)) {
                score.warnings.push(format!("columns: no file has a column {}", quote(theirs)));
            }
        }
        if let Some(alerts) = alerts {
            alerts.finish(&key, &fleet, &mut score);
        }
        score.tracks = tracks.map(|tracks| tracks.finish(&mut score.warnings));
        for kind in score.kinds.values_mut() {
            kind.passed = kind.recall.is_none_or(|recall| recall >= settings.min_recall)
                && kind.precision.is_none_or(|precision| precision >= settings.min_precision);
        }
        score.passed = score.kinds.values().all(|kind| kind.passed);
        score.warn_of_leftovers();
        score.figures.describe(&key, &settings);
        Ok(score)
    }

    /// All sectors fly side by side, since a stored position may belong to a drone of any of them.
    fn start_sectors(&self) -> Result<Vec<Run>, Error> {
        let whole = &self.key.plan;
        let start = |mut plan: swarmtrack_mission::Plan| {
            // A flight that was stopped never had a last sample, which delivers all that waits.
            plan.duration_s = plan.duration_s.filter(|_| self.key.stopped_s.is_none());
            Run::start_with_key(Arc::new(plan), &[])
        };
        if !whole.is_split() {
            return Ok(vec![start(whole.clone())?]);
        }
        (0..whole.mission.sectors).map(|number| start(whole.sector(number)?)).collect()
    }

    fn fly(
        &mut self,
        watch: &mut dyn FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<(), GradeError> {
        let mut runs = self.start_sectors().map_err(in_mission)?;
        let (end_s, sample_hz) = (self.key.end_s(), self.key.plan.sample_hz);
        let tick_count = (end_s * f64::from(self.key.plan.scenario.tick_hz)) as u64 + 1;
        let mut settled_seq = 0;
        while runs[0].flown_s() <= end_s
            && let Some(ticks) = runs.iter_mut().map(Run::step).collect::<Option<Vec<_>>>()
        {
            for (sector, (run, tick)) in runs.iter().zip(&ticks).enumerate() {
                self.note_events(sector, run, tick)?;
            }
            let samples = &ticks[0].samples;
            let due = samples.partition_point(|it| it.truth.t_ms as f64 <= (end_s * 1e3).round());
            for at in 0..due {
                self.fleet.load(ticks.iter().map(|tick| &tick.samples[at]));
                self.score.figures.trace(&self.fleet, end_s * sample_hz);
                if let Some(alerts) = &mut self.alerts {
                    // One sample earlier, since sample times are rounded.
                    let settled_s = (settled_seq as f64 - 1.0) / sample_hz;
                    alerts.note_sample(&self.fleet, (settled_seq, settled_s));
                }
                if let Some(tracks) = &mut self.tracks {
                    tracks.note_sample(&self.fleet, &self.key.plan.frame);
                }
            }
            if due > 0 {
                let waiting = runs.iter().filter_map(Run::oldest_waiting_seq).min();
                settled_seq = waiting.unwrap_or(self.fleet.seq + 1);
            }
            let ticks_flown = runs[0].progress().ticks_flown;
            if watch(Progress { ticks_flown, tick_count }).is_break() {
                return Err(GradeError::Canceled);
            }
        }
        Ok(())
    }

    fn note_events(&mut self, sector: usize, run: &Run, tick: &TickOutput) -> Result<(), Error> {
        let end_s = self.key.stopped_s.unwrap_or(f64::INFINITY);
        let events = &tick.events[..tick.events.partition_point(|event| event.t_s <= end_s)];
        for event in events {
            self.key.confirm(&event.to_record(run.roster(), self.key.plan.start_unix_ms))?;
        }
        if run.is_over() || run.flown_s() > end_s {
            self.score.warnings.extend(run.losses().iter().map(|loss| format!("key: {loss}")));
        }
        let Some(alerts) = &mut self.alerts else { return Ok(()) };
        alerts.note_tick((sector, run), events, &mut self.fleet)
    }
}
