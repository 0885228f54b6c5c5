//! Tells a file's format from its contents, since downloads come with any extension.

mod archive;
mod csv;
mod ed269;
pub mod geojson;
mod gpx;
mod kml;
mod mavlink;
mod plan;
mod unsupported;
mod waypoints;
mod wpml;

use std::borrow::Cow;

use encoding_rs::{UTF_8, WINDOWS_1252};
use swarmtrack_input::{self as input, Value};

use crate::contents::{Body, Contents};
use crate::tree::{collection, is_a, text_of};
use crate::xml;

/// The formats that are read. ED-318 is GeoJSON.
pub const FORMATS: [&str; 9] =
    ["geojson", "ed269", "kml", "kmz", "gpx", "plan", "waypoints", "wpml", "csv"];

/// Reads any file. What an archive unpacks to is taken from `bytes_left`.
pub fn read(bytes: &[u8], bytes_left: &mut u64) -> Result<Contents, String> {
    if archive::is_archive(bytes) { archive::read(bytes, bytes_left) } else { read_unpacked(bytes) }
}

fn read_unpacked(bytes: &[u8]) -> Result<Contents, String> {
    unsupported::refuse_binary(bytes)?;
    let text = decode(bytes);
    let start = text.trim_start();
    if start.starts_with('<') {
        read_xml(&text)
    } else if start.starts_with(['{', '[', '/']) {
        read_json(bytes)
    } else if start.is_empty() {
        Err("is empty".into())
    } else if start.starts_with("```") {
        Err("is in a Markdown code block; remove the lines with ```".into())
    } else if text.contains('\0') {
        Err("has a zero byte, so it is not a text, and it is in no binary format that is read"
            .into())
    } else if waypoints::is_waypoints(start) {
        waypoints::read(&text)
    } else {
        unsupported::refuse_openair(&text)?;
        csv::read(&text)?.ok_or_else(|| {
            "is not GeoJSON, ED-269, KML, KMZ, GPX or a flight plan, nor CSV with a header row that \
             names latitude and longitude"
                .into()
        })
    }
}

/// What is not Unicode is in the code page that it declares, or else in Western Europe's.
fn decode(bytes: &[u8]) -> Cow<'_, str> {
    input::decode(bytes).unwrap_or_else(|_| {
        let declared = xml::declared_encoding(bytes).filter(|it| it.output_encoding() != UTF_8);
        declared.unwrap_or(WINDOWS_1252).decode(bytes).0
    })
}

fn read_xml(text: &str) -> Result<Contents, String> {
    unsupported::refuse_markup(text)?;
    let root = xml::parse(text)?;
    match &*root.name.to_ascii_lowercase() {
        "gpx" => gpx::read(&root),
        "kml" | "document" | "folder" | "placemark" if wpml::is_wpml(&root) => wpml::read(&root),
        "kml" | "document" | "folder" | "placemark" => kml::read(&root),
        other => Err(format!("is XML that opens with <{other:.40}>, not KML or GPX")),
    }
}

fn read_json(bytes: &[u8]) -> Result<Contents, String> {
    let tree =
        input::parse_exported_json(bytes).map_err(|error| format!("is broken JSON: {error}"))?;
    if text_of(&tree, "fileType").is_some_and(|it| input::spells(it, "Plan")) {
        return plan::read(&tree);
    }
    if let Some(contents) = ed269::read(&tree)? {
        return Ok(contents);
    }
    unsupported::refuse_json(&tree)?;
    let tree = match tree {
        Value::List(all) if all.first().is_some_and(|it| is_a(it, "Feature")) => collection(all),
        geojson if geojson.member("type").is_some() => geojson,
        _ => return Err("is JSON, but not GeoJSON, ED-269 or a QGroundControl plan".into()),
    };
    Ok(Contents { format: "geojson", body: Body::GeoJson(tree), warnings: Vec::new() })
}
