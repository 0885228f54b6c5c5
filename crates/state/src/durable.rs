//! Changes to files that outlast a kill or a power cut once they have returned.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// The extension of a file or a folder that is being made or removed. Nobody was promised what it
/// holds, so one that a kill leaves behind may be deleted.
pub const PARTIAL: &str = "partial";

/// Replaces a file whole or not at all. Only one thread may write a path at a time.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let partial = path.with_added_extension(PARTIAL);
    let write = || {
        let mut file = File::create(&partial)?;
        file.write_all(bytes)?;
        file.sync_all()?;
        fs::rename(&partial, path)
    };
    write().inspect_err(|_| drop(fs::remove_file(&partial)))?;
    sync_parent(path)
}

/// Makes the creation, renaming or removal of `path` last.
pub fn sync_parent(path: &Path) -> io::Result<()> {
    // Windows cannot open a folder as a file.
    match path.parent().filter(|_| cfg!(unix)) {
        Some(parent) => File::open(parent)?.sync_all(),
        None => Ok(()),
    }
}

/// Makes a folder, unless it is there.
pub fn create_folder(path: &Path) -> io::Result<()> {
    if path.is_dir() {
        return Ok(());
    }
    fs::create_dir_all(path)?;
    sync_parent(path)
}

/// What a folder holds, in order of name, after deleting what is [`PARTIAL`]. A folder that is
/// missing holds nothing.
pub fn list(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries?,
    };
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    for partial in paths.extract_if(.., |path| path.extension().is_some_and(|it| it == PARTIAL)) {
        let _ = fs::remove_dir_all(&partial).or_else(|_| fs::remove_file(&partial));
    }
    paths.sort();
    Ok(paths)
}
