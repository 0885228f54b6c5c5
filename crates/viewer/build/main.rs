//! Embeds the example missions and the viewer.
//!
//! `VIEWER_BUNDLE` names a folder with the built viewer, or is `none`. Without it, npm builds the
//! viewer under `OUT_DIR`, and if that cannot be done the service is built without it.

mod npm;

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-env-changed=VIEWER_BUNDLE");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));

    let missions = linked("missions", "../../config/missions")?;
    watch(&missions);
    let mut examples = files_in(&missions)?;
    examples.retain(|name| [".json", ".yaml", ".yml"].iter().any(|end| name.ends_with(end)));
    examples.retain(|name| !name.contains('/'));
    embed(&missions, &examples, &out.join("missions.rs"))?;

    let bundle = match env::var_os("VIEWER_BUNDLE").filter(|value| !value.is_empty()) {
        Some(word) if word == "none" => None,
        Some(folder) => Some(prebuilt(folder.into())?),
        None => linked("web", "../../viewer")
            .and_then(|sources| npm::build(&sources, &linked("client", "../../client")?, &out))
            .inspect_err(|error| println!("cargo::warning=building without the viewer: {error}"))
            .ok(),
    };
    let files = bundle.as_deref().map(files_in).transpose()?.unwrap_or_default();
    embed(&bundle.unwrap_or_default(), &files, &out.join("bundle.rs"))
}

/// The symbolic link, or else its target, since a checkout on Windows may have no links.
fn linked(link: &str, target: &str) -> io::Result<PathBuf> {
    std::path::absolute(if Path::new(link).is_dir() { link } else { target })
}

fn prebuilt(folder: PathBuf) -> io::Result<PathBuf> {
    if !(folder.is_absolute() && folder.join("index.html").is_file()) {
        return Err(io::Error::other(format!(
            "VIEWER_BUNDLE is {}: give the absolute path of a built viewer/dist, or none",
            folder.display()
        )));
    }
    watch(&folder);
    Ok(folder)
}

fn watch(path: &Path) {
    println!("cargo::rerun-if-changed={}", path.display());
}

/// The paths of all files below a folder, in order.
fn files_in(folder: &Path) -> io::Result<Vec<String>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if entry.file_type()?.is_dir() {
            paths.extend(files_in(&entry.path())?.iter().map(|below| format!("{name}/{below}")));
        } else {
            paths.push(name);
        }
    }
    paths.sort();
    Ok(paths)
}

fn embed(folder: &Path, paths: &[String], table: &Path) -> io::Result<()> {
    let row = |path: &String| {
        format!("File {{ path: {path:?}, bytes: include_bytes!({:?}) }},\n", folder.join(path))
    };
    fs::write(table, format!("&[\n{}]", paths.iter().map(row).collect::<String>()))
}
