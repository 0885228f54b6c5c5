//! A simulation's changes of pace on disk. Only grading by the wall clock needs them, so a failure
//! here is logged, and stops nothing.

use std::fs::{self, File};
use std::io::{self, Write};

use swarmtrack_run::ClockMark;
use swarmtrack_state::write_atomically;

use super::SimulationFolder;
use super::records::{decode, encode};

const CLOCK: &str = "clock.jsonl";

impl SimulationFolder {
    /// The marks that can be read. A folder from before there were any has none.
    pub fn read_clock(&self) -> Vec<ClockMark> {
        let bytes = fs::read(self.file(CLOCK)).unwrap_or_default();
        let lines = bytes.split(|&byte| byte == b'\n').filter(|line| !line.is_empty());
        let marks: Vec<_> = lines.map(decode).collect();
        if let Some(Err(error)) = marks.iter().find(|mark| mark.is_err()) {
            let _ = self.state.keep_damaged(&self.file(CLOCK), error);
        }
        marks.into_iter().flatten().collect()
    }

    /// Replaces all marks.
    pub fn write_clock<'a>(&self, marks: impl Iterator<Item = &'a ClockMark>) {
        let text: String = marks.map(|mark| encode(mark) + "\n").collect();
        self.log_clock_failure(write_atomically(&self.file(CLOCK), text.as_bytes()));
    }

    pub fn append_clock(&self, mark: &ClockMark) {
        let file = File::options().append(true).create(true).open(self.file(CLOCK));
        self.log_clock_failure(
            file.and_then(|mut it| it.write_all((encode(mark) + "\n").as_bytes())),
        );
    }

    fn log_clock_failure(&self, written: io::Result<()>) {
        if let Err(error) = written {
            let file = self.file(CLOCK);
            tracing::error!(%error, "cannot write {}, so a restart would lose a change of pace", file.display());
        }
    }
}
