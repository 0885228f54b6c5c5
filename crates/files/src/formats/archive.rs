//! KMZ and other zip archives. One entry is unpacked, in memory.

use std::io::{Cursor, Read};

use swarmtrack_input::{Tally, quote};
use zip::ZipArchive;

use super::unsupported::{GEOPACKAGE, SHAPEFILE, WORKBOOK};
use crate::contents::Contents;

const MAX_ENTRIES: usize = 10_000;

/// How the path of the entry to read ends, best first. DJI's `waylines.wpml` is what the drone
/// flies, and the `template.kml` beside it is only what that was made from.
const ENDINGS: [&str; 10] = [
    "waylines.wpml",
    ".wpml",
    "/doc.kml",
    ".kml",
    ".geojson",
    ".json",
    ".gpx",
    ".plan",
    ".waypoints",
    ".csv",
];

pub fn is_archive(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"PK\x05\x06")
}

pub fn read(bytes: &[u8], bytes_left: &mut u64) -> Result<Contents, String> {
    let broken =
        |error: &dyn std::error::Error| format!("is a zip archive that cannot be read: {error}");
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|error| broken(&error))?;
    if archive.len() > MAX_ENTRIES {
        return Err(format!(
            "is an archive of {} entries, but the most is {MAX_ENTRIES}; unpack it, and name the file inside",
            archive.len()
        ));
    }
    let names: Vec<String> = (0..archive.len())
        .map(|index| archive.name_for_index(index).and_then(Result::ok).unwrap_or_default().into())
        .collect();
    let (index, others) = choose(&names)?;
    let name = quote(&names[index]);

    // An entry's stated size may be false, so the bound is on what comes out.
    let mut unpacked = Vec::new();
    let entry = archive.by_index(index).map_err(|error| broken(&error))?;
    entry.take(*bytes_left + 1).read_to_end(&mut unpacked).map_err(|error| broken(&error))?;
    *bytes_left = bytes_left.checked_sub(unpacked.len() as u64).ok_or_else(|| {
        format!("has {name}, which unpacks to more than the {bytes_left} bytes allowed; crop it to the area")
    })?;
    let mut contents =
        super::read_unpacked(&unpacked).map_err(|why| format!("in {name}: {why}"))?;
    if let Some(others) = others.any().filter(|_| contents.format != "wpml") {
        contents.warnings.push(format!("only {name} is read; unpack the archive to use {others}"));
    }
    if contents.format == "kml" {
        contents.format = "kmz";
    }
    Ok(contents)
}

/// The entry to read, and the others that could have been.
fn choose(names: &[String]) -> Result<(usize, Tally), String> {
    let paths: Vec<_> =
        names.iter().map(|name| format!("/{}", name.replace('\\', "/").to_lowercase())).collect();
    let rank = |path: &str| {
        // macOS adds a hidden twin of each file.
        let ending =
            ENDINGS.iter().position(|it| path.ends_with(it)).filter(|_| !path.contains("/._"));
        Some((ending?, path.matches('/').count()))
    };
    let readable: Vec<_> =
        paths.iter().enumerate().filter_map(|(index, path)| Some((rank(path)?, index))).collect();
    if let Some(&(_, best)) = readable.iter().min() {
        let others = readable.iter().filter(|(_, index)| *index != best);
        return Ok((best, others.map(|(_, index)| quote(&names[*index])).collect()));
    }
    let known = [
        (".shp", SHAPEFILE),
        (".gpkg", GEOPACKAGE),
        ("/workbook.xml", WORKBOOK),
        ("/content.xml", WORKBOOK),
    ];
    match known.iter().find(|(ending, _)| paths.iter().any(|path| path.ends_with(ending))) {
        Some((_, why)) => Err((*why).into()),
        None => {
            let all: Tally = names.iter().map(|name| quote(name)).collect();
            Err(format!("is a zip archive with no zone or route file among its entries ({all})"))
        }
    }
}
