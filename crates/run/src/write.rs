//! A whole run, as fast as it can be flown and written.

use std::io::{self, BufWriter, Write};
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use swarmtrack_answer_key::Event;
use swarmtrack_model::Sample;
use swarmtrack_output::table::{Table, TableReceiver};
use swarmtrack_output::{FileWriter, Header, Options, Per, Summary};

use crate::clearance::Clearance;
use crate::faults::all_faults;
use crate::pool::on_pool;
use crate::sectors::SectorTotals;
use crate::selection::RowSelector;
use crate::{Delivery, KeyWriter, Kinds, Progress, ReportedSample, Run, TickOutput, mission_json};

pub(crate) const BUFFER_BYTES: usize = 64 * 1024;

/// Ticks are flown on the pool in batches of about this long. For a small mission, switching
/// threads after every tick would take longer than the tick.
const BATCH_TIME: Duration = Duration::from_millis(2);

const FAULTS_NOT_IN_LINES: &str = "faults: lines are the truth, so no fault shows in them; \
                          for the faulty reports, choose the geometry points or the format csv, unthinned";
const FAULTS_NOT_IN_FLOCKS: &str = "faults: a flock is written at its true center, so no fault shows; \
                          for the faulty reports, choose per=drone with the geometry points";

/// A true sample, and the rows to write in its place if those differ.
type SampleToWrite = (Sample, Option<Sample>);

type BufferedFileWriter<'a> = FileWriter<BufWriter<&'a mut dyn Write>>;

/// Why the output is incomplete.
#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    /// The caller asked for it.
    #[error("the run was canceled")]
    Canceled,
    /// The encoder or its writer failed.
    #[error(transparent)]
    Output(#[from] swarmtrack_output::Error),
    /// The answer key's writer failed.
    #[error("cannot write the answer key: {0}")]
    Key(std::io::Error),
    /// A later sector did not start, though it had when the mission was checked.
    #[error(transparent)]
    Sector(#[from] swarmtrack_mission::Error),
}

impl Run {
    /// Flies to the end and writes the tracks. `out` is written on the calling thread, so a slow
    /// reader never holds up the pool.
    ///
    /// `watch` may cancel the run. It is called after every tick, or every few milliseconds where
    /// ticks are quicker than that, whether or not anything was written.
    pub fn write(
        self,
        options: &Options,
        out: &mut dyn Write,
        watch: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Summary, WriteError> {
        self.write_both(options, out, None, watch)
    }

    /// The same, and the answer key too if there is a writer for it.
    pub fn write_both(
        self,
        options: &Options,
        out: &mut dyn Write,
        key: Option<KeyWriter>,
        watch: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Summary, WriteError> {
        let encoder = self.file_writer(options, out)?;
        self.fly_into(encoder, options, key, watch)
    }

    /// Flies to the end, and hands the reports to `receive` as tables. The format must be Parquet,
    /// whose options are those of a table.
    pub fn write_tables(
        self,
        options: &Options,
        receive: TableReceiver,
        watch: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Summary, WriteError> {
        let mut nowhere = io::sink();
        let mut encoder = self.file_writer(options, &mut nowhere)?;
        encoder.divert_to_tables(receive);
        self.fly_into(encoder, options, None, watch)
    }

    /// The true positions at the present time, with the rows and columns that the options choose.
    pub fn current_table(&mut self, options: &Options) -> Result<Table, WriteError> {
        let t_s = self.flown_s();
        // Between two samples, `seq` is that of the earlier one.
        let (seq, t_ms) = ((t_s * self.plan().sample_hz + 1e-6) as u64, (t_s * 1e3).round() as u64);
        let truth = Sample { seq, t_ms, ..self.current_sample() };
        let sample = RowSelector::new(options).select(&truth).unwrap_or(truth);
        Ok(Table::of_sample(options, &self.plan().frame, self.plan().start_unix_ms, &sample)?)
    }

    fn file_writer<'a>(
        &self,
        options: &Options,
        out: &'a mut dyn Write,
    ) -> Result<BufferedFileWriter<'a>, WriteError> {
        let plan = self.plan();
        let header = Header {
            frame: plan.frame.clone(),
            start_unix_ms: plan.start_unix_ms,
            mission_json: if options.format.holds_mission() {
                mission_json(plan)
            } else {
                String::new()
            },
            warnings: plan.warnings.clone(),
        };
        Ok(FileWriter::new(options, header, BufWriter::with_capacity(BUFFER_BYTES, out))?)
    }

    fn fly_into(
        mut self,
        mut encoder: BufferedFileWriter<'_>,
        options: &Options,
        mut key: Option<KeyWriter>,
        mut watch: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Summary, WriteError> {
        let plan = self.plan();
        let wants_reports = options.shows_faults();
        if !wants_reports && !options.truth && all_faults(plan).next().is_some() {
            let warning = match options.per {
                Per::Drone => FAULTS_NOT_IN_LINES,
                Per::Flock => FAULTS_NOT_IN_FLOCKS,
            };
            encoder.warn(vec![warning.into()]);
        }
        let (mut selector, mut clearance) =
            (RowSelector::new(options), Clearance::new(plan, options));
        let mut prepare = |run: &Self, ReportedSample { truth, faulty }| -> SampleToWrite {
            let faulty = faulty.filter(|_| wants_reports);
            let written = selector.select(faulty.as_ref().unwrap_or(&truth)).or(faulty);
            if let Some(clearance) = &mut clearance {
                clearance.observe(written.as_ref().unwrap_or(&truth), run.world.zones());
            }
            (truth, written)
        };
        let mut totals = SectorTotals::default();
        loop {
            while let Some((samples, events)) =
                on_pool(|| self.fly_batch(wants_reports, &mut prepare))
            {
                for (truth, written) in &samples {
                    encoder.push_reported(truth, written.as_ref().unwrap_or(truth))?;
                }
                key.iter_mut()
                    .try_for_each(|key| key.push(&self, &events))
                    .map_err(WriteError::Key)?;
                if watch(self.overall_progress()).is_break() {
                    return Err(WriteError::Canceled);
                }
            }
            key.iter_mut().for_each(|key| key.end_sector(&self));
            totals.add(&self);
            // Free the engine first, so that its memory can hold the last window's text.
            let Some(start_next) = self.into_next_sector() else { break };
            encoder.end_sector()?;
            self = start_next()?;
        }
        key.map_or(Ok(()), KeyWriter::close).map_err(WriteError::Key)?;
        encoder.warn(totals.warnings);
        let judge = |error_m| clearance.map(|it| it.warnings(error_m)).unwrap_or_default();
        Ok(encoder.finish_with(totals.flight, judge)?)
    }

    /// Flies to the end and writes only the answer key. The run is from [`Self::start_with_key`].
    pub fn write_key(
        self,
        kinds: Kinds,
        out: &mut dyn Write,
        watch: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<(), WriteError> {
        let key = KeyWriter::start(&self, kinds, &Delivery::default(), out);
        self.write_key_to(key.map_err(WriteError::Key)?, watch)
    }

    /// The same, with a writer that has been started.
    pub fn write_key_to(
        mut self,
        mut key: KeyWriter,
        mut watch: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<(), WriteError> {
        loop {
            while let Some((_, events)) = on_pool(|| self.fly_batch(false, |_, _| ())) {
                key.push(&self, &events).map_err(WriteError::Key)?;
                if watch(self.overall_progress()).is_break() {
                    return Err(WriteError::Canceled);
                }
            }
            key.end_sector(&self);
            let Some(start_next) = self.into_next_sector() else {
                return key.close().map_err(WriteError::Key);
            };
            self = start_next()?;
        }
    }

    /// Flies some ticks, and passes each sample through `prepare` right after its own tick. The
    /// clock only decides how samples are batched, never what they hold.
    fn fly_batch<T>(
        &mut self,
        wants_reports: bool,
        mut prepare: impl FnMut(&Self, ReportedSample) -> T,
    ) -> Option<(Vec<T>, Vec<Event>)> {
        let began = Instant::now();
        let mut batch: Option<(Vec<T>, Vec<Event>)> = None;
        while let Some(TickOutput { samples, events }) = self.fly(wants_reports) {
            let (all_samples, all_events) = batch.get_or_insert_default();
            all_samples.extend(samples.into_iter().map(|sample| prepare(self, sample)));
            all_events.extend(events);
            if began.elapsed() >= BATCH_TIME {
                break;
            }
        }
        batch
    }
}
