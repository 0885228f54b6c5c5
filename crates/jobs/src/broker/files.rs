//! The records of a server without NATS, in its state folder: a file for each, named by its key.

use std::path::PathBuf;
use std::sync::Arc;
use std::{fs, io};

use serde::de::IgnoredAny;
use swarmtrack_state::{StateFolder, create_folder, list, sync_parent, write_atomically};

use crate::Error;

#[derive(Debug)]
pub struct RecordFiles {
    state: Arc<StateFolder>,
    folder: PathBuf,
}

impl RecordFiles {
    pub fn new(state: Arc<StateFolder>) -> Self {
        Self { folder: state.path().join("records"), state }
    }

    fn failed(&self, error: io::Error) -> Error {
        Error::of_folder(&self.folder, error)
    }

    /// Each record with its key. One that is damaged is logged and moved away, and so costs only
    /// its own job.
    pub fn read_all(&self) -> Result<Vec<(String, Vec<u8>)>, Error> {
        let read = |file: PathBuf| {
            let key = file.file_name()?.to_str()?.to_owned();
            let log = |error: &_| tracing::error!(%error, "cannot read {}", file.display());
            let bytes = fs::read(&file).inspect_err(log).ok()?;
            let Err(error) = serde_json::from_slice::<IgnoredAny>(&bytes) else {
                return Some((key, bytes));
            };
            let _ = self.state.keep_damaged(&file, error).and_then(|()| fs::remove_file(&file));
            None
        };
        let files = list(&self.folder).map_err(|error| self.failed(error))?;
        Ok(files.into_iter().filter_map(read).collect())
    }

    pub fn write(&self, key: &str, value: &[u8]) -> Result<(), Error> {
        let write = || write_atomically(&self.folder.join(key), value);
        create_folder(&self.folder).and_then(|()| write()).map_err(|error| self.failed(error))
    }

    pub fn remove(&self, keys: &[String]) -> Result<(), Error> {
        let mut last_removed = None;
        for file in keys.iter().map(|key| self.folder.join(key)) {
            match fs::remove_file(&file) {
                Ok(()) => last_removed = Some(file),
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => return Err(self.failed(error)),
            }
        }
        last_removed.map_or(Ok(()), |file| sync_parent(&file)).map_err(|error| self.failed(error))
    }
}
