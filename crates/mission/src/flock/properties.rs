//! The user's own JSON, which is carried to the output unchanged.

use serde_json::{Map, Number, Value as Json};

use swarmtrack_input::{Field, Value};

/// Every Feature of the flock repeats it, and one Feature must fit a WebSocket message.
const MAX_BYTES: usize = 16 * 1024;

pub(super) fn read(field: &Field) -> Option<Json> {
    if !matches!(field.value(), Value::Object(_)) {
        return field.expected("an object");
    }
    // Each value takes at least a byte, so a huge tree is refused before it is copied.
    let json = if value_count(field.value()) <= MAX_BYTES { Some(to_json(field)?) } else { None };
    json.filter(|json| json.to_string().len() <= MAX_BYTES).or_else(|| {
        field.fail(format_args!(
            "must be at most {MAX_BYTES} bytes of JSON: each Feature repeats it"
        ))
    })
}

fn value_count(value: &Value) -> usize {
    1 + match value {
        Value::List(items) => items.iter().map(value_count).sum(),
        Value::Object(members) => members.iter().map(|(_, member)| value_count(member)).sum(),
        _ => 0,
    }
}

fn to_json(field: &Field) -> Option<Json> {
    match field.value() {
        Value::Null => Some(Json::Null),
        Value::Bool(flag) => Some(Json::Bool(*flag)),
        Value::Text(text) => Some(Json::String(text.clone())),
        Value::Number(spelling) => number(spelling).map(Json::Number).or_else(|| {
            field.fail(format_args!("{} does not fit 64 bits; put it in quotes", field.value()))
        }),
        Value::List(_) => field.each(|item| to_json(&item)).map(Json::Array),
        Value::Object(members) => {
            let mut object = Map::new();
            for (key, value) in members {
                let member = field.child(key, value);
                if object.insert(key.clone(), to_json(&member).unwrap_or_default()).is_some() {
                    member.refuse("is a duplicate key; keep one");
                }
            }
            Some(Json::Object(object))
        }
    }
}

fn number(spelling: &str) -> Option<Number> {
    if spelling.contains(['.', 'e', 'E']) {
        Number::from_f64(spelling.parse().ok()?)
    } else {
        Number::from_i128(spelling.parse().ok()?)
    }
}
