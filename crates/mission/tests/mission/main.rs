//! The mission reader, as its callers use it.

mod bounds;
mod commands;
mod copies;
mod cost;
mod defaults;
mod examples;
mod geometry;
mod kept_height;
mod leniency;
mod names;
mod overrides;
mod patterns;
mod reference;
mod refusals;
mod replay;
mod round_trip;
mod schema;
mod sectors;
mod sorties;
mod spacing;
mod syntax;
mod things;
mod wings;
mod zones;

use std::time::{Duration, UNIX_EPOCH};

use serde_json::{Value as Json, json};
use swarmtrack_input as input;
use swarmtrack_mission::{Defaults, Error, Plan, Problem};

/// 2027-01-01T00:00:00.750Z.
fn now() -> std::time::SystemTime {
    UNIX_EPOCH + Duration::from_millis(1_798_761_600_750)
}

fn read(text: impl AsRef<[u8]>) -> Result<Plan, Error> {
    Plan::new(&input::parse(text.as_ref(), None)?, Defaults::finite(now()))
}

/// The fields, over Singapore unless they say otherwise.
fn mission(mut fields: Json) -> String {
    let singapore = json!({"lat": 1.3521, "lon": 103.8198});
    fields.as_object_mut().unwrap().entry("origin").or_insert(singapore);
    fields.to_string()
}

#[track_caller]
fn plan(fields: Json) -> Plan {
    read(mission(fields)).unwrap()
}

#[track_caller]
fn problems(text: impl AsRef<[u8]>) -> Vec<Problem> {
    match read(text) {
        Err(Error::Invalid(problems)) => problems,
        other => panic!("expected bad fields, got {other:?}"),
    }
}

/// The text has exactly one problem, at `path`, and its message has `words` in it.
#[track_caller]
fn assert_text_refused(text: &str, path: &str, words: &str) {
    let found = problems(text);
    assert!(found.len() == 1 && found[0].path == path, "{text}: {found:?}");
    assert!(found[0].message.contains(words), "{text}: {found:?}");
}

#[track_caller]
fn assert_refused(fields: Json, path: &str, words: &str) {
    assert_text_refused(&mission(fields), path, words);
}

/// A mission's only command, at 1 s.
fn one_command(mut fields: Json) -> Json {
    fields["at_s"] = json!(1);
    json!({"commands": [fields]})
}

/// Both objects' members.
fn with(mut fields: Json, more: Json) -> Json {
    fields.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    fields
}

#[track_caller]
fn assert_warned(fields: Json, path: &str, words: &str) {
    let warnings = plan(fields).warnings;
    let is_it = |it: &String| it.starts_with(&format!("{path}: ")) && it.contains(words);
    assert!(warnings.len() == 1 && is_it(&warnings[0]), "{warnings:?}");
}

fn one_flock(fields: Json) -> Json {
    json!({"flocks": [fields]})
}

fn at(east_m: f64, north_m: f64, up_m: f64) -> Json {
    json!({"east_m": east_m, "north_m": north_m, "up_m": up_m})
}

fn rectangle(west: f64, south: f64, east: f64, north: f64) -> Json {
    let corners = [(west, south), (east, south), (east, north), (west, north)];
    json!({"polygon": corners.map(|(east, north)| json!({"east_m": east, "north_m": north}))})
}
