//! Files as a mission names them, followed through to its plan.

mod heights;
mod import;
mod plans;
mod refusals;
mod tables;
mod xml;
mod zones;

use std::fs;
use std::io::{Cursor, Write};
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use serde_json::{Value as Json, json};
use swarmtrack_input as input;
use swarmtrack_mission::{Defaults, Error, Plan};
use swarmtrack_model::{Thing, Zone};
use zip::CompressionMethod::{Deflated, Stored};
use zip::write::SimpleFileOptions;

/// About 110 m across, from 330 m east of the origin.
const RING: [[f64; 2]; 5] =
    [[0.003, 0.0], [0.004, 0.0], [0.004, 0.001], [0.003, 0.001], [0.003, 0.0]];

/// Plans a mission beside a file `f` with these contents. Its origin is on the equator unless it
/// has another, and its resolved form must give the same flight.
fn plan(mut fields: Json, contents: impl AsRef<[u8]>) -> Result<Plan, Error> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("f"), contents).unwrap();
    fields.as_object_mut().unwrap().entry("origin").or_insert(json!({"lat": 0, "lon": 0}));
    let read = |text: String| input::parse(text.as_bytes(), None);
    let (tree, files) = swarmtrack_files::inline(read(fields.to_string())?, folder.path())?;
    let first = files.explain(Plan::new(&tree, Defaults::finite(UNIX_EPOCH)))?;
    let resolved = read(json!(first.mission).to_string())?;
    let again = Plan::new(&resolved, Defaults::finite(UNIX_EPOCH)).unwrap();
    assert_eq!((&again.scenario, &again.commands), (&first.scenario, &first.commands));
    assert_eq!(again.zone_changes, first.zone_changes);
    Ok(first)
}

fn zone() -> Json {
    json!({"zones": [{"area": {"file": "f"}}]})
}

fn zone_from_file(from_file: Json) -> Json {
    json!({"zones": [{"area": {"file": "f"}, "from_file": from_file}]})
}

fn route(name: Option<&str>) -> Json {
    json!({"flocks": [{"route": {"file": "f", "name": name}}]})
}

/// East and up of each waypoint, in whole meters.
fn waypoints(plan: &Plan) -> Vec<[f64; 2]> {
    plan.scenario.flocks[0].route.iter().map(|at| [at.x.round(), at.z.round()]).collect()
}

/// One field of each waypoint in the resolved mission.
fn waypoint_fields(plan: &Plan, name: &str) -> Json {
    let route = json!(plan.mission)["flocks"][0]["route"].take();
    route.as_array().unwrap().iter().map(|waypoint| waypoint[name].clone()).collect()
}

fn zones(plan: &Plan) -> Vec<&Arc<Zone>> {
    let things = plan.scenario.things.iter();
    things.filter_map(|it| if let Thing::Zone(zone) = it { Some(zone) } else { None }).collect()
}

fn names(plan: &Plan) -> Vec<&str> {
    zones(plan).into_iter().map(|zone| &*zone.name).collect()
}

/// The floor and ceiling of each layer, in whole meters.
fn heights(plan: &Plan) -> Vec<[f64; 2]> {
    zones(plan).iter().map(|it| [it.floor_m.round(), it.ceiling_m.round()]).collect()
}

fn polygon() -> Json {
    json!({"type": "Polygon", "coordinates": [RING]})
}

fn features(all: impl IntoIterator<Item = (Json, Json)>) -> String {
    let feature = |(geometry, properties)| json!({"type": "Feature", "geometry": geometry, "properties": properties});
    let all: Vec<_> = all.into_iter().map(feature).collect();
    json!({"type": "FeatureCollection", "features": all}).to_string()
}

fn zipped(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in entries {
        let method = if text.is_empty() { Stored } else { Deflated };
        archive.start_file(*name, SimpleFileOptions::default().compression_method(method)).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// Exactly one warning has all these words.
#[track_caller]
fn assert_warned(plan: &Plan, words: &[&str]) {
    let fitting = plan.warnings.iter().filter(|it| words.iter().all(|word| it.contains(word)));
    assert_eq!(fitting.count(), 1, "{words:?} in {:#?}", plan.warnings);
}

#[track_caller]
fn assert_refused(outcome: Result<Plan, Error>, words: &str) {
    let message = outcome.map(|plan| plan.warnings).unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}
