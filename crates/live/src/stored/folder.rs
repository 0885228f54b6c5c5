//! Makes, reads and removes one simulation's folder. It appears and disappears by a rename, so a
//! kill never leaves half a simulation.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use serde::de::DeserializeOwned;
use swarmtrack_state::{PARTIAL, StateFolder, create_folder, list, sync_parent, write_atomically};

use super::journal::progress_line;
use super::records::{RecordError, decode, encode};
use super::{CommandRecord, MissionRecord, Progress};

const SIMULATIONS: &str = "simulations";
const MISSION: &str = "mission.json";
pub(super) const COMMANDS: &str = "commands.jsonl";
pub(super) const PROGRESS: &str = "progress.json";

#[derive(Clone, Debug)]
pub(crate) struct SimulationFolder {
    pub state: Arc<StateFolder>,
    pub path: PathBuf,
}

/// All that a folder holds for good.
#[derive(Debug)]
pub(crate) struct StoredSimulation {
    pub mission: MissionRecord,
    pub commands: Vec<CommandRecord>,
    /// Where the last command's line starts in its file.
    pub last_command_offset: u64,
    /// `None` if its file is damaged.
    pub progress: Option<Progress>,
}

impl SimulationFolder {
    /// The name has the first run beside the id, so a damaged folder never blocks its id.
    pub fn create(
        state: &Arc<StateFolder>,
        mission: &MissionRecord,
        progress: &Progress,
    ) -> io::Result<Self> {
        let all = state.path().join(SIMULATIONS);
        let path = all.join(format!("{}.{}", mission.id, progress.run));
        let partial = path.with_added_extension(PARTIAL);
        let write = || {
            create_folder(&all)?;
            fs::create_dir(&partial)?;
            write_atomically(&partial.join(MISSION), (encode(mission) + "\n").as_bytes())?;
            write_atomically(&partial.join(COMMANDS), b"")?;
            write_atomically(&partial.join(PROGRESS), progress_line(progress, 0).as_bytes())?;
            fs::rename(&partial, &path)?;
            sync_parent(&path)
        };
        write().inspect_err(|_| {
            [&partial, &path].iter().for_each(|it| drop(fs::remove_dir_all(it)))
        })?;
        Ok(Self { state: state.clone(), path })
    }

    pub fn all(state: &Arc<StateFolder>) -> io::Result<Vec<Self>> {
        let paths = list(&state.path().join(SIMULATIONS))?.into_iter().filter(|it| it.is_dir());
        Ok(paths.map(|path| Self { state: state.clone(), path }).collect())
    }

    /// The error names the file that keeps the simulation from coming back.
    pub fn read(&self) -> Result<StoredSimulation, String> {
        let mission = self.record(MISSION)?.map_err(|error| self.blame(MISSION, error))?;
        let progress = match self.record::<Progress>(PROGRESS)? {
            Ok(progress) => Some(progress),
            Err(error @ RecordError::Later(_)) => return Err(self.blame(PROGRESS, error)),
            Err(error @ RecordError::Damaged) => {
                let kept = self.state.keep_damaged(&self.path.join(PROGRESS), &error);
                kept.map_err(|_| self.blame(PROGRESS, error))?;
                None
            }
        };
        let acknowledged = progress.as_ref().map_or(0, |progress| progress.commands);
        let (commands, last_command_offset) = self.commands(acknowledged)?;
        Ok(StoredSimulation { mission, commands, last_command_offset, progress })
    }

    fn record<T: DeserializeOwned>(&self, name: &str) -> Result<Result<T, RecordError>, String> {
        Ok(decode(&self.bytes(name)?))
    }

    /// A line that a kill has torn is skipped, since its command was never acknowledged. It stays
    /// in the file, and later commands follow it.
    fn commands(&self, acknowledged: usize) -> Result<(Vec<CommandRecord>, u64), String> {
        let bytes = self.bytes(COMMANDS)?;
        let (mut commands, mut torn_line) = (Vec::new(), None);
        let (mut offset, mut last_offset) = (0, 0);
        let lost = |n: usize| {
            self.blame(COMMANDS, format_args!("command {} is damaged or missing", n + 1))
        };
        for (number, line) in (1..).zip(bytes.split_inclusive(|&byte| byte == b'\n')) {
            match decode::<CommandRecord>(line) {
                Ok(command) if command.n != commands.len() => return Err(lost(commands.len())),
                Ok(command) => {
                    commands.push(command);
                    (last_offset, torn_line) = (offset, None);
                }
                Err(error @ RecordError::Later(_)) => return Err(self.blame(COMMANDS, error)),
                Err(RecordError::Damaged) if line.trim_ascii().is_empty() => {}
                Err(RecordError::Damaged) => torn_line = Some(number),
            }
            offset += line.len() as u64;
        }
        if commands.len() < acknowledged {
            return Err(lost(commands.len()));
        }
        if let Some(number) = torn_line {
            let file = self.path.join(COMMANDS);
            tracing::warn!("line {number} of {} is torn, and is skipped", file.display());
        }
        Ok((commands, last_offset))
    }

    fn bytes(&self, name: &str) -> Result<Vec<u8>, String> {
        fs::read(self.path.join(name)).map_err(|error| self.blame(name, error))
    }

    fn blame(&self, name: &str, reason: impl Display) -> String {
        format!("cannot read {}: {reason}", self.path.join(name).display())
    }

    /// Once this returns, the simulation does not come back. A second call does nothing.
    pub fn remove(&self) -> io::Result<()> {
        let partial = self.path.with_added_extension(PARTIAL);
        match fs::rename(&self.path, &partial) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
            // On a full disk even a new name may not fit, and deleting is how users make room.
            Err(error) if error.kind() == io::ErrorKind::StorageFull => {
                fs::remove_dir_all(&self.path)?
            }
            renamed => renamed?,
        }
        sync_parent(&self.path)?;
        // The next start removes whatever this leaves.
        let _ = fs::remove_dir_all(partial);
        Ok(())
    }

    pub fn file(&self, name: impl AsRef<Path>) -> PathBuf {
        self.path.join(name)
    }
}
