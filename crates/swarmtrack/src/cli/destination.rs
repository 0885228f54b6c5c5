//! Where the bytes go. A regular file appears whole or not at all.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::cli::interrupt;

/// Linux gives up after as many.
const MAX_LINKS: usize = 40;

pub enum Destination {
    Stdout(io::Stdout),
    /// A device, a pipe or an inherited descriptor: renaming over it would destroy it.
    Stream(File),
    /// Written beside `target`, and renamed once it is complete. Dropping it removes it.
    Staged {
        partial: NamedTempFile,
        target: PathBuf,
    },
}

impl Destination {
    pub fn open(path: Option<&Path>) -> io::Result<Self> {
        let Some(path) = path else { return Ok(Self::Stdout(io::stdout())) };
        let existing = match fs::metadata(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            found => Some(found?),
        };
        let ends_in_separator = path.to_string_lossy().ends_with(std::path::is_separator);
        if ends_in_separator || existing.as_ref().is_some_and(fs::Metadata::is_dir) {
            return Err(io::Error::new(
                io::ErrorKind::IsADirectory,
                "it is a folder; name a file in it",
            ));
        }
        let target = follow_links(path);
        if let Some(existing) = &existing {
            // For a regular file this only shows that we may write it, which a rename would not ask.
            let file = OpenOptions::new().append(true).open(path)?;
            if !existing.is_file() || is_descriptor(&target) {
                return Ok(Self::Stream(file));
            }
        }
        let partial = create_beside(&target)?;
        if let Some(existing) = existing {
            // Some file systems have no permissions to keep.
            let _ = partial.as_file().set_permissions(existing.permissions());
        }
        Ok(Self::Staged { partial, target })
    }

    pub fn writer(&mut self) -> &mut (dyn Write + Send) {
        match self {
            Self::Stdout(stdout) => stdout,
            Self::Stream(file) => file,
            Self::Staged { partial, .. } => partial.as_file_mut(),
        }
    }

    /// Whether committing one would replace the other, or both are standard output.
    pub fn collides_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Stdout(_), Self::Stdout(_)) => true,
            (Self::Staged { partial, target }, Self::Staged { partial: its, target: other }) => {
                let folder = |file: &NamedTempFile| fs::canonicalize(file.path().parent()?).ok();
                target.file_name() == other.file_name() && folder(partial) == folder(its)
            }
            _ => false,
        }
    }

    pub fn commit(mut self) -> io::Result<()> {
        self.writer().flush()?;
        if let Self::Staged { partial, target } = self {
            // Otherwise a power cut could leave the new name on an empty file.
            partial.as_file().sync_all()?;
            partial.persist(target)?;
        }
        Ok(())
    }
}

fn create_beside(target: &Path) -> io::Result<NamedTempFile> {
    let folder =
        target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut removed_on_signal = interrupt::partial_files();
    // Opened by hand, it gets a new file's usual permissions, not a temporary file's private ones.
    let partial = tempfile::Builder::new()
        .prefix(".swarmtrack-")
        .suffix(".partial")
        .make_in(folder, |path| File::create_new(path))?;
    removed_on_signal.push(partial.path().to_owned());
    Ok(partial)
}

/// The file that a chain of symbolic links leads to, whether or not it exists yet.
fn follow_links(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        match fs::read_link(&path) {
            Ok(next) if !is_descriptor(&path) => {
                path = path.parent().unwrap_or(Path::new("")).join(next)
            }
            _ => break,
        }
    }
    path
}

/// `/dev/stdout` leads here, even when the shell has pointed it at a regular file.
fn is_descriptor(path: &Path) -> bool {
    path.starts_with("/dev/fd") || path.starts_with("/proc")
}
