//! Input, written out again.

use serde_json::{Number, Value as Json};
use swarmtrack_input::Value;

/// A tree as JSON. Of a repeated key the last is kept, and a number that JSON cannot hold is null.
pub fn to_json(value: &Value) -> Json {
    match value {
        Value::Null => Json::Null,
        Value::Bool(flag) => Json::Bool(*flag),
        Value::Number(spelling) => {
            spelling.parse().ok().and_then(Number::from_f64).map_or(Json::Null, Json::Number)
        }
        Value::Text(text) => Json::String(text.clone()),
        Value::List(items) => items.iter().map(to_json).collect(),
        Value::Object(members) => members.iter().map(|(key, it)| (key, to_json(it))).collect(),
    }
}
