//! The folder in `TMPDIR` for the results of jobs that end with their server.

use std::fs::{self, File};
use std::path::Path;
use std::{env, io};

use tempfile::TempDir;

const PREFIX: &str = "swarmtrack-jobs-";
const LOCK: &str = "lock";

/// It is removed when dropped. If its server is killed, the next one to start removes it.
#[derive(Debug)]
pub struct TemporaryFolder {
    /// Shows other servers that the folder is in use.
    _lock: File,
    folder: TempDir,
}

impl TemporaryFolder {
    /// Makes a new one.
    pub fn create() -> io::Result<Self> {
        let folder = TempDir::with_prefix(PREFIX)?;
        // The file gets its name only once it is locked, or another server could find it free.
        let unnamed = folder.path().join("unlocked");
        let lock = File::create(&unnamed)?;
        if lock.try_lock().is_ok() {
            fs::rename(unnamed, folder.path().join(LOCK))?;
        }
        Ok(Self { _lock: lock, folder })
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Removes those whose servers have died. One without a lock file stays, since nothing shows
    /// whether it is in use.
    pub fn remove_abandoned() {
        let entries = fs::read_dir(env::temp_dir()).into_iter().flatten().flatten();
        for entry in entries.filter(|it| it.file_name().to_string_lossy().starts_with(PREFIX)) {
            let (folder, lock) = (entry.path(), entry.path().join(LOCK));
            // Anyone can write to `TMPDIR`, and opening a pipe of that name would block.
            let is_plain = entry.file_type().is_ok_and(|it| it.is_dir()) && lock.is_file();
            if is_plain
                && File::open(lock).is_ok_and(|lock| lock.try_lock().is_ok())
                && fs::remove_dir_all(&folder).is_ok()
            {
                tracing::info!("removed {}, which a killed server left", folder.display());
            }
        }
    }
}
