//! Narrows the mission's schemas where its readers decide by more than one field at a time.
//!
//! `swarmtrack-mission` declares a fault and an `add` as one object each, and checks the
//! combinations afterward. A generated type can only do that as a union. A test sends each variant
//! to the reader, so the two cannot drift apart.

use serde_json::{Value, json};
use utoipa::openapi::Components;

/// The fields that a fault of any kind takes.
const COMMON_FAULT_FIELDS: &[&str] = &["name", "kind", "select", "from_s", "until_s"];

/// Each kind of fault, its required fields and its optional ones.
const FAULTS: &[(&str, &[&str], &[&str])] = &[
    ("noise", &[], &["horizontal_m", "vertical_m", "correlation_s", "reports_accuracy"]),
    ("drop", &["probability"], &[]),
    ("duplicate", &["probability"], &[]),
    ("delay", &[], &["min_s", "max_s"]),
    ("blackout", &[], &["area", "backlog"]),
    ("clock_skew", &["offset_s"], &[]),
    ("missing_field", &["field", "probability"], &[]),
    ("swap_lat_lon", &[], &["probability"]),
    ("feet", &[], &["probability"]),
];

/// The fields that an `add` takes besides the one thing that it adds.
const COMMON_ADD_FIELDS: &[&str] = &["do", "at_s", "id"];

pub fn narrow(components: &mut Components) {
    let mut edit = |name: &str, change: fn(&mut Value)| {
        let schema = components.schemas.get_mut(name).expect("the mission defines it");
        let mut tree = json!(schema);
        change(&mut tree);
        *schema = serde_json::from_value(tree).expect("it is still a schema");
    };
    edit("Fault", split_fault);
    edit("Command", split_add);
    // Generators take a bare `object` for one with no members.
    edit("Flock", |flock| flock["properties"]["properties"]["additionalProperties"] = true.into());
    edit("GeoJsonInput", |input| *input = super::geojson_input::any_object());
}

fn split_fault(fault: &mut Value) {
    let of_kind = |&(kind, required, optional): &(&str, &[&str], &[&str])| {
        let mut one = variant(fault, &[COMMON_FAULT_FIELDS, optional].concat(), required);
        one["title"] = kind.into();
        one["description"] = format!("A fault of the kind `{kind}`.").into();
        one["properties"]["kind"] = json!({"type": "string", "enum": [kind]});
        one
    };
    let kinds: Vec<_> = FAULTS.iter().map(of_kind).collect();
    *fault = json!({"oneOf": kinds, "description": fault["description"]});
}

fn split_add(command: &mut Value) {
    let verbs = command["oneOf"].as_array_mut().expect("a command is a union");
    let index = verbs.iter().position(|verb| verb["title"] == "add").expect("`add` is a verb");
    let add = verbs[index].take();
    let fields = add["properties"].as_object().into_iter().flat_map(|all| all.keys());
    let things = fields.filter(|name| !COMMON_ADD_FIELDS.contains(&name.as_str())).map(|thing| {
        let mut one = variant(&add, COMMON_ADD_FIELDS, &[thing]);
        one["title"] = format!("add {thing}").into();
        one
    });
    verbs.splice(index..=index, things);
}

/// A copy of an object's schema with only the fields `kept` and `required`.
fn variant(object: &Value, kept: &[&str], required: &[&str]) -> Value {
    let mut copy = object.clone();
    let fields = kept.iter().chain(required);
    copy["properties"] = fields.map(|&name| (name, object["properties"][name].clone())).collect();
    let always = object["required"].as_array().into_iter().flatten().cloned();
    copy["required"] = always.chain(required.iter().map(|&name| name.into())).collect();
    copy
}
