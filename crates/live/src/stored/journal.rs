//! Writes a simulation's commands and progress as it flies. Its own thread calls this.
//!
//! Commands and changes of pace are synced before they are answered. Each step's progress is only
//! handed to the system, which keeps it if the server is killed, and is synced within a second.
//! Waiting for the disk at each frame would make frames late.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::Arc;
use std::time::Duration;

use swarmtrack_mission::LiveCommand;

use super::folder::{COMMANDS, PROGRESS};
use super::records::encode;
use super::snapshots::Snapshots;
use super::{CommandRecord, Progress, SimulationFolder};
use crate::feeds::Feeds;
use crate::{Pace, PublishedFrame};

/// The progress is padded to whole sectors. It is then written over blocks that the file has
/// already, which works on a full disk, and a disk writes one sector whole or not at all.
const SECTOR_BYTES: usize = 512;

pub(crate) struct Journal {
    pub folder: SimulationFolder,
    pub snapshots: Snapshots,
    commands_file: File,
    /// Where the last command's line starts, and where the file ends.
    last_command_offset: u64,
    end_offset: u64,
    /// From the ack of each live command. A snapshot holds them, since only applying finds them.
    pub drone_counts: Vec<usize>,
    progress_file: Arc<File>,
    progress_bytes: usize,
    progress: Progress,
    /// Why the progress was not written, if the last try failed.
    failure: Option<String>,
}

impl Journal {
    pub fn open(
        folder: SimulationFolder,
        progress: Progress,
        last_command_offset: u64,
        snapshot_work: Duration,
    ) -> io::Result<Self> {
        let open = |name| File::options().read(true).write(true).open(folder.file(name));
        let (commands_file, progress_file) = (open(COMMANDS)?, Arc::new(open(PROGRESS)?));
        Ok(Self {
            snapshots: Snapshots::start(
                folder.clone(),
                &progress,
                progress_file.clone(),
                snapshot_work,
            )?,
            end_offset: commands_file.metadata()?.len(),
            progress_bytes: progress_file.metadata()?.len() as usize,
            folder,
            commands_file,
            last_command_offset,
            drone_counts: Vec::new(),
            progress_file,
            progress,
            failure: None,
        })
    }

    pub fn progress(&self) -> &Progress {
        &self.progress
    }

    /// Stores a command that is about to apply. Call [`Self::confirm`] or [`Self::retract`] next.
    /// After an error it is not stored, and must not apply.
    pub fn append(&mut self, id: Option<String>, live: &LiveCommand, at_s: f64) -> io::Result<()> {
        let mut command = serde_json::to_value(&live.resolved)?;
        command.as_object_mut().and_then(|members| members.shift_remove("at_s"));
        let (n, warnings) = (self.drone_counts.len(), live.warnings.clone());
        let line = encode(&CommandRecord { n, id, at_s, warnings, command: command.to_string() });
        self.last_command_offset = self.end_offset;
        self.write_command(&line).inspect_err(|error| {
            let file = self.folder.file(COMMANDS);
            tracing::error!(%error, "cannot write {}, so a command is refused", file.display());
            self.retract();
        })
    }

    fn write_command(&mut self, line: &str) -> io::Result<()> {
        let (file, mut last_byte) = (&mut self.commands_file, [b'\n']);
        file.seek(SeekFrom::Start(self.end_offset.saturating_sub(1)))?;
        if self.end_offset > 0 {
            file.read_exact(&mut last_byte)?;
        }
        // A torn line has no end.
        let line = [if last_byte == [b'\n'] { "" } else { "\n" }, line, "\n"].concat();
        file.write_all(line.as_bytes())?;
        file.sync_data()?;
        self.end_offset += line.len() as u64;
        Ok(())
    }

    /// The next stored command has applied, to this many drones.
    pub fn confirm(&mut self, drone_count: usize) {
        self.drone_counts.push(drone_count);
        if self.drone_counts.len() > self.progress.commands {
            self.progress.commands = self.drone_counts.len();
            self.write_or_warn();
        }
    }

    /// Takes back the last command, which changed nothing.
    pub fn retract(&mut self) {
        self.end_offset = self.last_command_offset;
        let file = &self.commands_file;
        if let Err(error) = file.set_len(self.end_offset).and_then(|()| file.sync_data()) {
            let file = self.folder.file(COMMANDS);
            tracing::error!(%error, "cannot take a refused command out of {}", file.display());
        }
    }

    /// After an error, the stored pace is still the old one.
    pub fn set_pace(&mut self, pace: Pace) -> io::Result<()> {
        let before = self.progress.clone();
        (self.progress.paused, self.progress.time_scale) = (pace.paused, pace.time_scale);
        self.sync().inspect_err(|_| {
            self.progress = before;
            self.write_or_warn();
        })
    }

    /// Call it before a frame is published. While catching up, this and the next two do nothing.
    pub fn note_frame(&mut self, published: &PublishedFrame, feeds: &Feeds) {
        let progress = &mut self.progress;
        if published.frame.seq > progress.frame {
            (progress.frame, progress.frame_s) = (published.frame.seq, published.t_s());
            progress.frame_unix_ms = published.due_unix_ms;
            feeds.note_unsent(progress.frame, &mut progress.unsent);
            self.write_or_warn();
        }
    }

    /// Call it before the tick that brings the count to `ticks`.
    pub fn note_tick(&mut self, ticks: u64, feeds: &Feeds) {
        let progress = &mut self.progress;
        if ticks > progress.ticks {
            progress.ticks = ticks;
            feeds.note_unsent(progress.frame + 1, &mut progress.unsent);
            self.write_or_warn();
        }
    }

    pub fn note_finish(&mut self) {
        if self.progress.finished_unix_ms.is_none() {
            self.progress.finished_unix_ms = Some(jiff::Timestamp::now().as_millisecond());
            self.write_or_warn();
        }
    }

    /// Writes the progress, and waits for the disk.
    pub fn sync(&mut self) -> io::Result<()> {
        self.write()?;
        self.progress_file.sync_data()
    }

    /// For the simulation's status.
    pub fn warning(&self) -> Option<String> {
        let error = self.failure.as_ref()?;
        Some(format!("its progress cannot be stored, so a restart would repeat frames: {error}"))
    }

    /// The flight goes on if the disk fails, since its readers are better served so.
    fn write_or_warn(&mut self) {
        let failure = self.write().err().map(|error| error.to_string());
        if let (None, Some(error)) = (&self.failure, &failure) {
            tracing::error!(error, "cannot write {}", self.folder.file(PROGRESS).display());
        }
        self.failure = failure;
    }

    fn write(&mut self) -> io::Result<()> {
        let line = progress_line(&self.progress, self.progress_bytes);
        self.progress_bytes = line.len();
        let mut file = &*self.progress_file;
        file.rewind()?;
        file.write_all(line.as_bytes())?;
        self.snapshots.note_progress();
        Ok(())
    }
}

/// The whole text of the file, which covers the `least_bytes` that it had before.
pub(super) fn progress_line(progress: &Progress, least_bytes: usize) -> String {
    let line = encode(progress);
    let bytes = (line.len() + 1).max(least_bytes).next_multiple_of(SECTOR_BYTES);
    [&line, &" ".repeat(bytes - line.len() - 1), "\n"].concat()
}
