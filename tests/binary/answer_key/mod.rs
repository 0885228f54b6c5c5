//! The answer key and the faults, from the command line, over HTTP and in a simulation.

mod delivery;
mod events;
mod faults;
mod recipes;
mod simulations;

use std::fs;

use serde_json::{Value, json};

use crate::product::{json, printed};

/// A mission with these fields, at a fixed place and time.
fn mission(mut fields: Value) -> String {
    fields["origin"] = json!({"lat": 1.3521, "lon": 103.8198});
    fields["start_time"] = "2027-01-01T00:00:00Z".into();
    fields.to_string()
}

fn at(east_m: f64, north_m: f64) -> Value {
    json!({"east_m": east_m, "north_m": north_m})
}

/// One drone that flies east at 10 m/s, and heeds nothing.
fn runner(name: &str, east_m: f64, north_m: f64) -> Value {
    json!({"name": name, "size": 1, "start": at(east_m, north_m), "heading_deg": 90, "speed_mps": 10,
        "rules": {"wander": 0}, "flockable": false, "ignores": ["drones", "zones", "airspace"]})
}

fn reports(mission: &str, flags: &str) -> Vec<Value> {
    let words = format!("generate - --format ndjson --geometry points {flags}");
    printed(&words, mission).lines().map(json).collect()
}

fn key(mission: &str, flags: &str) -> Value {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("key.json");
    printed(&format!("generate - -o /dev/null --events {} {flags}", file.display()), mission);
    json(&fs::read_to_string(file).unwrap())
}

fn events(mission: &str, kinds: &str) -> Vec<Value> {
    key(mission, &format!("--kinds {kinds}"))["events"].as_array().unwrap().clone()
}

/// The drone and the sample of a report, or of a fault's event.
fn identity(it: &Value) -> (String, u64) {
    let (drone, seq) = match it.get("id") {
        Some(id) => (id, &it["properties"]["seq"]),
        None => (&it["drones"][0], &it["seq"]),
    };
    (drone.as_str().unwrap().into(), seq.as_u64().unwrap())
}

fn seqs(reports: &[Value]) -> Vec<u64> {
    reports.iter().map(|report| identity(report).1).collect()
}

/// These members of each event.
fn pick(events: &[Value], names: &[&str]) -> Value {
    events
        .iter()
        .map(|event| Value::from_iter(names.iter().map(|name| event[name].clone())))
        .collect()
}

fn coordinates(report: &Value) -> Vec<f64> {
    serde_json::from_value(report["geometry"]["coordinates"].clone()).unwrap()
}
