//! Internal to swarmtrack, and free to change: puts the files that a mission names into it.
//!
//! GeoJSON, KML and GPX all become GeoJSON, which the mission's reader then judges like any other.
//! The server does not depend on this crate, so no request can make it open a file.

mod feature;
mod gpx;
mod kml;
mod xml;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use swarmtrack_input::{self as input, Error, Field, Syntax, Value, spells};
use swarmtrack_mission::feature_name;

use feature::{Wanted, collection};

/// For all the files of one mission together. In memory they take about ten times as much.
const MAX_BYTES: u64 = 256 << 20;

/// Replaces each `{"file": path}` that stands for an Area or a route. Paths start from `folder`.
pub fn inline(mut mission: Value, folder: &Path) -> Result<Value, Error> {
    let mut loader = Loader { folder, bytes_left: MAX_BYTES, loaded: Vec::new() };
    input::read(&mission, |root| {
        loader.search(&root, &mut Vec::new());
        Some(())
    })?;
    for (steps, contents) in loader.loaded {
        *steps.into_iter().fold(&mut mission, child_mut) = contents;
    }
    Ok(mission)
}

fn child_mut(value: &mut Value, index: usize) -> &mut Value {
    match value {
        Value::List(items) => &mut items[index],
        Value::Object(members) => &mut members[index].1,
        scalar => scalar,
    }
}

struct Loader<'p> {
    folder: &'p Path,
    bytes_left: u64,
    /// The contents of each file, and the way from the root to its place.
    loaded: Vec<(Vec<usize>, Value)>,
}

impl Loader<'_> {
    fn search(&mut self, field: &Field, steps: &mut Vec<usize>) {
        const SLOTS: [(&str, Wanted); 4] = [
            ("area", Wanted::Area),
            ("boundary", Wanted::Area),
            ("start", Wanted::Start),
            ("route", Wanted::Route),
        ];
        let children: Vec<(Option<&str>, Field)> = match field.value() {
            Value::List(_) => field.list().into_iter().flatten().map(|item| (None, item)).collect(),
            Value::Object(members) => {
                members.iter().map(|(key, value)| (Some(&**key), field.child(key, value))).collect()
            }
            _ => return,
        };
        for (index, (key, child)) in children.into_iter().enumerate() {
            let is = |name| key.is_some_and(|key| spells(key, name));
            steps.push(index);
            match SLOTS.iter().find(|(name, _)| is(name)) {
                Some(&(_, wanted)) if names_a_file(child.value()) => {
                    let contents = self.load(&child, wanted);
                    self.loaded.extend(contents.map(|contents| (steps.clone(), contents)));
                }
                // The user's own properties are not the mission's to interpret.
                None if !is("properties") => self.search(&child, steps),
                _ => {}
            }
            steps.pop();
        }
    }

    fn load(&mut self, field: &Field, wanted: Wanted) -> Option<Value> {
        let object = field.object(&["file", "name"])?;
        let name = object.get("name").and_then(|name| name.text());
        let file = object.require("file")?;
        let path = self.folder.join(file.text()?);
        let contents = self.read(&path).and_then(|bytes| convert(&bytes, wanted));
        match contents.and_then(|geojson| choose(geojson, name, wanted)) {
            Ok(contents) => Some(contents),
            Err(why) => file.fail(format_args!("{}: {why}", printable(&path))),
        }
    }

    fn read(&mut self, path: &Path) -> Result<Vec<u8>, String> {
        let mut bytes = Vec::new();
        let read =
            File::open(path).and_then(|it| it.take(self.bytes_left + 1).read_to_end(&mut bytes));
        let count = read.map_err(|error| format!("cannot be read: {error}"))?;
        self.bytes_left = self.bytes_left.checked_sub(count as u64).ok_or_else(|| {
            format!("takes the mission's files past {} MiB; crop it to the area", MAX_BYTES >> 20)
        })?;
        Ok(bytes)
    }
}

fn names_a_file(value: &Value) -> bool {
    value.member("file").is_some() && value.member("type").is_none()
}

fn printable(path: &Path) -> String {
    path.display().to_string().replace(char::is_control, "?")
}

/// The contents show the format, since downloads come with any extension.
fn convert(bytes: &[u8], wanted: Wanted) -> Result<Value, String> {
    if bytes.starts_with(b"PK\x03\x04") {
        return Err(
            "is a zip archive, as KMZ is; unzip it, and name the KML or GeoJSON inside".into()
        );
    }
    // Older KML and GPX is often Latin-1, in which each byte is its character's code.
    let text =
        input::decode(bytes).unwrap_or_else(|_| bytes.iter().copied().map(char::from).collect());
    if !text.trim_start().starts_with('<') {
        return input::parse(bytes, Some(Syntax::Json))
            .map_err(|error| format!("is not GeoJSON, KML or GPX: {error}"));
    }
    let root = xml::parse(&text)?;
    match &*root.name.to_ascii_lowercase() {
        "gpx" => gpx::features(&root).map(collection),
        "kml" | "document" | "folder" | "placemark" => kml::features(&root, wanted).map(collection),
        other => Err(format!("is XML that opens with <{other:.40}>, not KML or GPX")),
    }
}

/// Keeps the Features that have this name, and requires what is wanted among them.
fn choose(mut geojson: Value, name: Option<&str>, wanted: Wanted) -> Result<Value, String> {
    let names = feature::names(&geojson, wanted);
    if let Some(name) = name.map(str::trim) {
        let is_chosen = |feature: &Value| feature_name(feature) == Some(name);
        let is_found = match feature::features_mut(&mut geojson) {
            Some(features) => {
                features.retain(is_chosen);
                !features.is_empty()
            }
            None => is_chosen(&geojson),
        };
        if !is_found {
            return Err(format!("has nothing named {name:?}{names}"));
        }
    }
    match (feature::count(&geojson, wanted), wanted) {
        (0, Wanted::Route) => Err("has no line to use as a route".into()),
        (0, _) => Err("has no polygon or ED-318 circle to use as an Area".into()),
        (count @ 2.., Wanted::Route) => Err(format!(
            r#"has {count} lines, but a route is one; choose it with "name" beside "file"{names}"#
        )),
        (_, Wanted::Route) => Ok(feature::as_route(geojson)),
        _ => Ok(geojson),
    }
}
