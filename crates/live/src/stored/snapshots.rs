//! Snapshots, which bound the flying that a restart has to repeat.
//!
//! One is due after each `limits.snapshot_work_s` of computing, however much flight that is.
//! Two are kept, and a restart begins at the older. The flight from there refills the frames that
//! readers and feeds may still want, and the newer serves if the older is damaged.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};
use std::{io, thread};

use serde::{Deserialize, Serialize};
use swarmtrack_answer_key::Event;
use swarmtrack_run::Run;
use swarmtrack_state::write_atomically;

use super::{Progress, SimulationFolder};
use crate::events::EventLog;

/// A huge simulation takes them less often, so that they cost at most a tenth of its time.
const WORK_PER_SNAPSHOT_TIME: u32 = 10;

const SYNC_PERIOD: Duration = Duration::from_secs(1);

/// A simulation just before a tick that has a frame, and after all commands of that tick.
#[derive(Serialize, Deserialize)]
pub(crate) struct Snapshot {
    /// From 1, within its run.
    number: u64,
    ticks: u64,
    /// The number of that frame.
    frame: u64,
    /// One for each live command so far.
    pub drone_counts: Vec<usize>,
    pub events: EventLog,
    pub events_ahead: VecDeque<Event>,
    pub run: Vec<u8>,
}

/// Decides when a snapshot is due, and hands it to the thread that writes it. That thread also syncs
/// the progress, so the simulation's own never waits for either.
pub(crate) struct Snapshots {
    folder: SimulationFolder,
    /// Begins each file, and names the build and the run that may read it.
    label: String,
    writer: SyncSender<Snapshot>,
    has_new_progress: Arc<AtomicBool>,
    newest_number: u64,
    newest_ticks: u64,
    /// The least computing between two snapshots.
    period: Duration,
    work: Duration,
    work_due: Duration,
}

impl Snapshots {
    pub(super) fn start(
        folder: SimulationFolder,
        progress: &Progress,
        progress_file: Arc<File>,
        period: Duration,
    ) -> io::Result<Self> {
        let label = format!("swarmtrack snapshot {} {}\n", progress.build, progress.run);
        let (sender, snapshots) = mpsc::sync_channel(1);
        let has_new_progress = Arc::<AtomicBool>::default();
        let writer = Writer {
            folder: folder.clone(),
            label: label.clone(),
            progress_file,
            has_new_progress: has_new_progress.clone(),
        };
        thread::Builder::new().name("snapshots".into()).spawn(move || writer.run(&snapshots))?;
        Ok(Self {
            folder,
            label,
            writer: sender,
            has_new_progress,
            newest_number: 0,
            newest_ticks: 0,
            work: Duration::ZERO,
            period,
            work_due: period,
        })
    }

    pub(super) fn note_progress(&self) {
        self.has_new_progress.store(true, Ordering::Relaxed);
    }

    /// Counts the time that a tick or a command took, unless the newest snapshot already holds it.
    pub fn note_work(&mut self, run: &Run, time: Duration) {
        if run.progress().ticks_flown > self.newest_ticks {
            self.work += time;
        }
    }

    /// Call it just before a tick. `events` gives the log, and the events whose time has not come.
    pub fn take_if_due(
        &mut self,
        run: &Run,
        drone_counts: &[usize],
        events: impl FnOnce() -> (EventLog, VecDeque<Event>),
    ) {
        if self.work < self.work_due {
            return;
        }
        let Some(frame) = run.coming_sample() else { return };
        let began = Instant::now();
        match run.snapshot() {
            Ok(bytes) => {
                let (number, ticks) = (self.newest_number + 1, run.progress().ticks_flown);
                let (drone_counts, (events, events_ahead)) = (drone_counts.to_vec(), events());
                let snapshot = Snapshot {
                    number,
                    ticks,
                    frame,
                    drone_counts,
                    events,
                    events_ahead,
                    run: bytes,
                };
                // If the disk is behind, this one is left out.
                if self.writer.try_send(snapshot).is_ok() {
                    (self.newest_number, self.newest_ticks) = (number, ticks);
                }
            }
            Err(error) => tracing::error!(%error, "cannot take a snapshot"),
        }
        self.work = Duration::ZERO;
        self.work_due = self.period.max(began.elapsed() * WORK_PER_SNAPSHOT_TIME);
    }

    /// The snapshot to start from, if any, for a simulation with this progress and this many commands.
    pub fn load(&mut self, progress: &Progress, commands: usize) -> Option<Snapshot> {
        let read = |slot| self.read(slot, progress, commands);
        let mut found: Vec<_> = (0..2).filter_map(read).collect();
        found.sort_by_key(|snapshot| snapshot.number);
        (self.newest_number, self.newest_ticks) = found.last().map(|it| (it.number, it.ticks))?;
        // While there is only the first, the start of the mission is the older of the two.
        found.into_iter().next().filter(|_| self.newest_number > 1)
    }

    fn read(&self, slot: u64, progress: &Progress, commands: usize) -> Option<Snapshot> {
        let path = self.folder.file(file_name(slot));
        let bytes = match fs::read(&path) {
            Ok(bytes) => bytes,
            Err(error) if error.kind() == io::ErrorKind::NotFound => return None,
            Err(error) => {
                tracing::error!(%error, "cannot read {}", path.display());
                return None;
            }
        };
        let whole = bytes.split_last_chunk().filter(|(body, crc32)| checksum(body) == **crc32);
        let Some((body, _)) = whole else {
            let _ = self.folder.state.keep_damaged(&path, "it is cut short or has been changed");
            return None;
        };
        let snapshot = body.strip_prefix(self.label.as_bytes()).and_then(|own| {
            let snapshot = postcard::from_bytes::<Snapshot>(own);
            snapshot
                .inspect_err(|error| tracing::error!(%error, "cannot read {}", path.display()))
                .ok()
        });
        // After a power cut it may be ahead of the progress. A new command could then make it wrong.
        let snapshot =
            snapshot.filter(|it| it.frame <= progress.frame && it.drone_counts.len() <= commands);
        if snapshot.is_none() {
            let _ = fs::remove_file(path);
        }
        snapshot
    }
}

struct Writer {
    folder: SimulationFolder,
    label: String,
    progress_file: Arc<File>,
    has_new_progress: Arc<AtomicBool>,
}

impl Writer {
    /// Returns once the simulation is gone.
    fn run(self, snapshots: &Receiver<Snapshot>) {
        let mut is_failing = false;
        loop {
            let written = match snapshots.recv_timeout(SYNC_PERIOD) {
                Ok(snapshot) => self.sync_progress().and_then(|()| self.write(&snapshot)),
                Err(RecvTimeoutError::Timeout) => self.sync_progress(),
                Err(RecvTimeoutError::Disconnected) => return,
            };
            match written {
                // The simulation was deleted meanwhile.
                Err(_) if !self.folder.path.exists() => {}
                Err(error) if !std::mem::replace(&mut is_failing, true) => {
                    let folder = self.folder.path.display();
                    tracing::error!(%error, "cannot write to {folder}, so a restart will be slower");
                }
                _ => {}
            }
        }
    }

    fn sync_progress(&self) -> io::Result<()> {
        let is_due = self.has_new_progress.swap(false, Ordering::Relaxed);
        if is_due { self.progress_file.sync_data() } else { Ok(()) }
    }

    fn write(&self, snapshot: &Snapshot) -> io::Result<()> {
        let label = self.label.clone().into_bytes();
        let mut bytes = postcard::to_extend(snapshot, label).map_err(io::Error::other)?;
        bytes.extend(checksum(&bytes));
        write_atomically(&self.folder.file(file_name(snapshot.number % 2)), &bytes)
    }
}

fn file_name(slot: u64) -> String {
    format!("snapshot-{slot}")
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    crc32fast::hash(bytes).to_le_bytes()
}
