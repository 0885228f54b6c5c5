//! Builds the viewer in a copy of its sources, so that nothing is written into the source tree.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use crate::{files_in, watch};

const LOCK: &str = "package-lock.json";
const BESIDE_VIEWER_SRC: &[&str] =
    &["index.html", "package.json", LOCK, "tsconfig.json", "vite.config.js"];
const BESIDE_CLIENT_SRC: &[&str] = &["tsconfig.json"];

/// The time allowed for each npm command. Without a network, npm would keep trying for much longer.
const TIMEOUT: Duration = Duration::from_secs(600);

/// Returns the folder of the built page. Each step runs only if its inputs have changed.
pub fn build(viewer: &Path, client: &Path, out: &Path) -> io::Result<PathBuf> {
    // The viewer imports the client from `../client`, so their copies are side by side too.
    let copy = &out.join("web");
    let packages = [
        (copy, read_sources(viewer, BESIDE_VIEWER_SRC)?),
        (&out.join("client"), read_sources(client, BESIDE_CLIENT_SRC)?),
    ];
    unless_done(&copy.join("built"), &packages, || {
        for (folder, files) in &packages {
            write_sources(folder, files)?;
        }
        unless_done(&copy.join("installed"), &fs::read(copy.join(LOCK))?, || {
            npm(copy, "ci --omit=dev --ignore-scripts --no-audit --no-fund --fetch-retries=1")
        })?;
        npm(copy, "run build")
    })?;
    Ok(copy.join("dist"))
}

/// The path and the bytes of each file in a package's `src`, and of some files beside that.
fn read_sources(package: &Path, beside_src: &[&str]) -> io::Result<Vec<(String, Vec<u8>)>> {
    watch(&package.join("src"));
    beside_src.iter().for_each(|name| watch(&package.join(name)));
    let below = files_in(&package.join("src"))?.into_iter().map(|path| format!("src/{path}"));
    (below.chain(beside_src.iter().copied().map(String::from)))
        .map(|path| fs::read(package.join(&path)).map(|bytes| (path, bytes)))
        .collect()
}

fn write_sources(copy: &Path, files: &[(String, Vec<u8>)]) -> io::Result<()> {
    if copy.join("src").exists() {
        fs::remove_dir_all(copy.join("src"))?;
    }
    for (path, bytes) in files {
        let file = copy.join(path);
        fs::create_dir_all(file.parent().unwrap_or(copy))?;
        fs::write(file, bytes)?;
    }
    Ok(())
}

fn unless_done(
    stamp: &Path,
    inputs: &impl Hash,
    step: impl FnOnce() -> io::Result<()>,
) -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    inputs.hash(&mut hasher);
    let digest = hasher.finish().to_string();
    if fs::read_to_string(stamp).is_ok_and(|done| done == digest) {
        return Ok(());
    }
    // Remove the old stamp first, since a step that fails halfway leaves its output invalid.
    let _ = fs::remove_file(stamp);
    step()?;
    fs::write(stamp, digest)
}

fn npm(folder: &Path, words: &str) -> io::Result<()> {
    let log_path = folder.join("npm.log");
    let log = fs::File::create(&log_path)?;
    let mut child = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" })
        .args(words.split(' '))
        .current_dir(folder)
        .stdin(Stdio::null())
        .stdout(log.try_clone()?)
        .stderr(log)
        .spawn()
        .map_err(|error| io::Error::other(format!("cannot run npm: {error}")))?;
    let deadline = Instant::now() + TIMEOUT;
    let outcome = loop {
        match child.try_wait()? {
            Some(status) if status.success() => return Ok(()),
            Some(_) => break "failed",
            None if Instant::now() < deadline => thread::sleep(Duration::from_millis(100)),
            None => {
                child.kill()?;
                child.wait()?;
                break "took too long";
            }
        }
    };
    Err(io::Error::other(format!("`npm {words}` {outcome}; see {}", log_path.display())))
}
