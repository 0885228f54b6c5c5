//! The folder of `serve --state`, which one server holds at a time.

use std::fmt::Display;
use std::fs::{self, File, TryLockError};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufRead, BufReader};
use std::path::{self, Path, PathBuf};
use std::sync::OnceLock;

use crate::{create_folder, write_atomically};

/// More than a file system stores beside a file's name, so that a probe needs a free block.
const PROBE_BYTES: usize = 8192;

/// An open state folder.
#[derive(Debug)]
pub struct StateFolder {
    path: PathBuf,
    build: OnceLock<String>,
    /// The system releases the lock when the process ends, however it ends.
    _lock: File,
}

impl StateFolder {
    /// Makes the folder if it is missing, and locks it. It may be full, since its server is how
    /// users delete what fills it.
    pub fn open(path: &Path) -> io::Result<Self> {
        let path = path::absolute(path)?;
        create_folder(&path)?;
        let lock = File::create(path.join("lock"))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => io::Error::other("another server is using it"),
            TryLockError::Error(error) => error,
        })?;
        Ok(Self { path, build: OnceLock::new(), _lock: lock })
    }

    /// It is absolute.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A word that tells this build from any other: a checksum of the program's file. A version
    /// number would not do, since builds between two releases share one.
    pub fn build(&self) -> &str {
        self.build.get_or_init(|| {
            checksum_of_program().unwrap_or_else(|error| {
                tracing::warn!(%error, "cannot read the program's file, so it counts as a new build");
                format!("{:016x}", RandomState::new().hash_one(()))
            })
        })
    }

    /// Checks that a file can be written.
    pub fn probe(&self) -> io::Result<()> {
        let probe = self.path.join("probe");
        write_atomically(&probe, &[b'.'; PROBE_BYTES])?;
        fs::remove_file(probe)
    }

    /// Logs a damaged file, and copies it into `damaged/`. Call it if the server will go on without
    /// the file, and may then write over it.
    pub fn keep_damaged(&self, file: &Path, reason: impl Display) -> io::Result<()> {
        let copy = || {
            let bytes = fs::read(file)?;
            let below = file.strip_prefix(&self.path).unwrap_or(file).to_string_lossy();
            // With its checksum in the name, a file that is found at each start is copied once.
            let name = format!(
                "{}.{:08x}",
                below.replace(path::is_separator, "."),
                crc32fast::hash(&bytes)
            );
            let copy = self.path.join("damaged").join(name);
            create_folder(&self.path.join("damaged"))?;
            write_atomically(&copy, &bytes).map(|()| copy)
        };
        let (copied, file) = (copy(), file.display());
        match &copied {
            Ok(copy) => {
                tracing::error!("{file} is damaged: {reason}; a copy is {}", copy.display())
            }
            Err(error) => tracing::error!("{file} is damaged: {reason}; cannot copy it: {error}"),
        }
        copied.map(drop)
    }
}

static PROGRAM: OnceLock<PathBuf> = OnceLock::new();

/// Names the file that holds swarmtrack's code, where that is not the running program. Under
/// Python it is the extension module, since the interpreter stays the same through an upgrade.
pub fn set_program(path: PathBuf) {
    PROGRAM.get_or_init(|| path);
}

fn checksum_of_program() -> io::Result<String> {
    let file = match PROGRAM.get() {
        Some(path) => File::open(path)?,
        // On Linux this is still the running program after an upgrade has replaced its file.
        None => File::open("/proc/self/exe").or_else(|_| File::open(std::env::current_exe()?))?,
    };
    let length = file.metadata()?.len();
    let (mut reader, mut crc) = (BufReader::with_capacity(1 << 16, file), crc32fast::Hasher::new());
    while let chunk @ [_, ..] = reader.fill_buf()? {
        crc.update(chunk);
        let count = chunk.len();
        reader.consume(count);
    }
    Ok(format!("{length:x}-{:08x}", crc.finalize()))
}
