//! Flags and query parameters, laid over a mission before it is read.

use crate::origin::SHORTHAND;
use swarmtrack_input::{Error, Problem, Value, spells};

/// The mission's fields that a flag or a query parameter can set.
pub const OVERRIDES: &[&str] =
    &["lat", "lon", "alt_m", "drones", "seed", "duration_s", "sample_hz", "start_time"];

/// Whether a key, as the user spelled it, is one of [`OVERRIDES`].
pub fn is_override(key: &str) -> bool {
    OVERRIDES.iter().any(|name| spells(key, name))
}

/// Lays pairs such as `("seed", "7")` over a mission, or over nothing.
///
/// Their values are judged when the mission is read, like any others. `lat`, `lon` and `alt_m`
/// change only that part of an origin. `drones` resizes a mission's only flock, and is refused if
/// the mission lists several.
pub fn overlay(
    mission: Option<Value>,
    overrides: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>,
) -> Result<Value, Error> {
    let mut members = match mission {
        None => Vec::new(),
        Some(Value::Object(members)) => members,
        // The reader will say what is wrong with it.
        Some(other) => return Ok(other),
    };
    let mut pending: Vec<(String, Value)> =
        overrides.into_iter().map(|(key, text)| (key.into(), Value::Text(text.into()))).collect();
    for name in OVERRIDES {
        // All of them are kept, so that the reader refuses one that is given twice.
        let values: Vec<Value> =
            pending.extract_if(.., |(key, _)| spells(key, name)).map(|(_, value)| value).collect();
        if values.is_empty() {
            continue;
        }
        let placed = if SHORTHAND.contains(name) {
            move_origin(&mut members, name, &values)
        } else {
            *name == "drones" && resize_only_flock(&mut members, &values)?
        };
        if !placed {
            replace(&mut members, name, &values);
        }
    }
    members.append(&mut pending);
    Ok(Value::Object(members))
}

fn move_origin(mission: &mut [(String, Value)], name: &str, values: &[Value]) -> bool {
    let Some(Value::Object(origin)) = member(mission, "origin") else { return false };
    unpack_point(origin);
    replace(origin, name, values);
    true
}

/// Rewrites a GeoJSON Point, bare or in a Feature, as `lat`, `lon` and `alt_m`.
fn unpack_point(origin: &mut Vec<(String, Value)>) {
    fn coordinates(geojson: &Value) -> Option<&[Value]> {
        match ["coordinates", "geometry", "features"].iter().find_map(|key| geojson.member(key))? {
            Value::List(items) => match items.as_slice() {
                [only] => coordinates(only),
                position => (position.len() <= 3).then_some(position),
            },
            geometry => coordinates(geometry),
        }
    }
    let whole = Value::Object(origin.clone());
    if let Some(position) = coordinates(&whole) {
        origin.retain(|(key, _)| {
            ["alt_m", "alt_ref", "projection"].iter().any(|name| spells(key, name))
        });
        origin.extend(["lon", "lat", "alt_m"].map(String::from).into_iter().zip(position.to_vec()));
    }
}

fn resize_only_flock(mission: &mut [(String, Value)], values: &[Value]) -> Result<bool, Error> {
    let Some(Value::List(flocks)) = member(mission, "flocks") else { return Ok(false) };
    let has_copies = flocks.iter().any(has_copies);
    match flocks.as_mut_slice() {
        [Value::Object(flock)] if !has_copies => {
            replace(flock, "size", values);
            Ok(true)
        }
        _ => Err(Error::Invalid(vec![Problem {
            path: "drones".into(),
            message: "can only resize a mission with exactly one flock; change size in flocks"
                .into(),
        }])),
    }
}

fn has_copies(flock: &Value) -> bool {
    matches!(flock.member("copies"), Some(Value::Number(copies) | Value::Text(copies))
        if copies.trim().parse().is_ok_and(|copies: f64| copies > 1.0))
}

fn member<'a>(members: &'a mut [(String, Value)], name: &str) -> Option<&'a mut Value> {
    members.iter_mut().find(|(key, _)| spells(key, name)).map(|(_, value)| value)
}

fn replace(members: &mut Vec<(String, Value)>, name: &str, values: &[Value]) {
    members.retain(|(key, _)| !spells(key, name));
    members.extend(values.iter().map(|value| (name.into(), value.clone())));
}
