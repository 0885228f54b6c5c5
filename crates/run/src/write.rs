//! A whole run, as fast as it can be flown and written.

use std::io::{BufWriter, Write};
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use swarmtrack_model::Sample;
use swarmtrack_output::{Encoder, Header, Options, Summary};

use crate::run::on_pool;
use crate::{Progress, Run};

const BUFFER_BYTES: usize = 64 * 1024;

/// A turn on the pool ends with the first tick past this time. Handing over for each tick would
/// cost a small mission more than its flying.
const TURN: Duration = Duration::from_millis(2);

/// Why the output is incomplete.
#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    /// The caller asked for it.
    #[error("the run was canceled")]
    Canceled,
    /// The encoder or its writer failed.
    #[error(transparent)]
    Output(#[from] swarmtrack_output::Error),
}

impl Run {
    /// Flies to the end and writes the tracks. `out` is written on the calling thread, so a slow
    /// reader never holds up the pool.
    ///
    /// `watch` may cancel the run. It is called after every tick, or every few milliseconds where
    /// ticks are quicker than that, whether or not anything was written.
    pub fn write(
        mut self,
        options: &Options,
        out: &mut dyn Write,
        mut watch: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Summary, WriteError> {
        let plan = self.plan();
        let header = Header {
            frame: plan.frame.clone(),
            start_unix_ms: plan.start_unix_ms,
            mission_json: crate::report::mission_json(plan),
            warnings: plan.warnings.clone(),
        };
        let mut encoder =
            Encoder::new(options, header, BufWriter::with_capacity(BUFFER_BYTES, out))?;
        while let Some(samples) = on_pool(|| self.take_turn()) {
            samples.iter().try_for_each(|sample| encoder.push(sample))?;
            if watch(self.progress()).is_break() {
                return Err(WriteError::Canceled);
            }
        }
        let flight = self.summary();
        encoder.warn(self.warnings());
        // The last window's text can have the engine's memory.
        drop(self);
        Ok(encoder.finish(flight)?)
    }

    /// The clock only decides how samples are batched, never what they hold.
    fn take_turn(&mut self) -> Option<Vec<Sample>> {
        let began = Instant::now();
        let mut samples = self.tick()?;
        while began.elapsed() < TURN
            && let Some(more) = self.tick()
        {
            samples.extend(more);
        }
        Some(samples)
    }
}
