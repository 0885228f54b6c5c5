//! Builds the viewer in a copy of its sources, so that nothing is written into the source tree.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use crate::{files_in, watch};

const LOCK: &str = "package-lock.json";
const BESIDE_SRC: [&str; 5] =
    ["index.html", "package.json", LOCK, "tsconfig.json", "vite.config.js"];

/// The time allowed for each npm command. Without a network, npm would keep trying for much longer.
const TIMEOUT: Duration = Duration::from_secs(600);

/// Returns the folder of the built page. Each step runs only if its inputs have changed.
pub fn build(sources: &Path, copy: &Path) -> io::Result<PathBuf> {
    watch(&sources.join("src"));
    BESIDE_SRC.iter().for_each(|name| watch(&sources.join(name)));
    let below = files_in(&sources.join("src"))?.into_iter().map(|path| format!("src/{path}"));
    let files = (below.chain(BESIDE_SRC.map(String::from)))
        .map(|path| Ok((fs::read(sources.join(&path))?, path)))
        .collect::<io::Result<Vec<_>>>()?;

    unless_done(&copy.join("built"), &files, || {
        if copy.join("src").exists() {
            fs::remove_dir_all(copy.join("src"))?;
        }
        for (bytes, path) in &files {
            let file = copy.join(path);
            fs::create_dir_all(file.parent().unwrap_or(copy))?;
            fs::write(file, bytes)?;
        }
        unless_done(&copy.join("installed"), &fs::read(copy.join(LOCK))?, || {
            npm(copy, "ci --omit=dev --ignore-scripts --no-audit --no-fund --fetch-retries=1")
        })?;
        npm(copy, "run build")
    })?;
    Ok(copy.join("dist"))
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
