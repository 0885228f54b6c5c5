//! Warns of an output file whose name promises another format than it will hold.

use std::path::Path;

use swarmtrack_output::Format;

/// Extensions that say nothing of a format.
const NEUTRAL: &[&str] = &["bin", "dat", "data", "log", "out", "part", "temp", "tmp", "txt"];

/// Extensions that are right for one of our formats, but too general to choose it.
const GENERAL: &[(&str, Format)] = &[("xml", Format::Kml), ("pq", Format::Parquet)];

const COMPRESSED: &[&str] = &["7z", "br", "bz2", "gz", "kmz", "lz4", "tgz", "xz", "zip", "zst"];

/// A warning if `-o` has an extension that is not one of our formats'.
pub fn of_tracks(path: &Path, format: Format) -> Option<String> {
    let extension = meaningful(path).filter(|_| Format::of_path(path).is_none())?;
    if GENERAL.contains(&(extension.as_str(), format)) {
        return None;
    }
    let remedy = if COMPRESSED.contains(&extension.as_str()) {
        "to compress it, choose --format and pipe standard output to a compressor".into()
    } else {
        let ours = Format::KEYWORDS.iter().filter_map(|(_, it)| it.extensions().first());
        format!("the extensions that it knows are .{}", Vec::from_iter(ours.copied()).join(", ."))
    };
    Some(format!(
        "-o: swarmtrack does not write .{extension}, so {} will hold plain {}; {remedy}",
        path.display(),
        format.keyword()
    ))
}

/// A warning if `--events` has an extension that is not JSON's.
pub fn of_key(path: &Path) -> Option<String> {
    let extension = meaningful(path).filter(|it| !matches!(it.as_str(), "json" | "key"))?;
    Some(format!(
        "--events: an answer key is one JSON document, not .{extension}; name {} .json",
        path.display()
    ))
}

/// The extension in lower case, if it may name a format. Those of `run.2` and `run.seed7` do not.
fn meaningful(path: &Path) -> Option<String> {
    let extension = path.extension()?.to_str()?.to_lowercase();
    let is_word = !extension.is_empty() && extension.bytes().all(|byte| byte.is_ascii_alphabetic());
    let is_format = is_word
        || COMPRESSED.contains(&extension.as_str())
        || ["h5", "hdf5", "mp4", "sqlite3"].contains(&extension.as_str());
    (is_format && !NEUTRAL.contains(&extension.as_str())).then_some(extension)
}
