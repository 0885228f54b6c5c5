//! Builds and looks into the trees that a mission is made of.

use swarmtrack_input::{self as input, Error, Field, Value, spells};

pub fn number(number: f64) -> Value {
    Value::Number(number.to_string())
}

pub fn text(text: &str) -> Value {
    Value::Text(text.into())
}

pub fn object<'k>(members: impl IntoIterator<Item = (&'k str, Value)>) -> Value {
    Value::Object(members.into_iter().map(|(key, value)| (key.into(), value)).collect())
}

pub fn list(items: impl IntoIterator<Item = Value>) -> Value {
    Value::List(items.into_iter().collect())
}

/// The object with one more member.
pub fn with(mut object: Value, key: &str, value: Value) -> Value {
    if let Value::Object(members) = &mut object {
        members.push((key.into(), value));
    }
    object
}

pub fn geometry(kind: &str, coordinates: Value) -> Value {
    object([("type", text(kind)), ("coordinates", coordinates)])
}

/// A circle as ED-318 writes it.
pub fn circle(center: Value, radius_m: Value) -> Value {
    let extent = object([("subType", text("Circle")), ("radius", radius_m)]);
    with(geometry("Point", center), "extent", extent)
}

pub fn collection(features: Vec<Value>) -> Value {
    object([("type", text("FeatureCollection")), ("features", Value::List(features))])
}

/// A member's text, or its number's spelling.
pub fn text_of<'v>(object: &'v Value, key: &str) -> Option<&'v str> {
    let (Value::Text(text) | Value::Number(text)) = object.member(key)? else { return None };
    Some(text.trim())
}

pub fn is_a(geojson: &Value, kind: &str) -> bool {
    text_of(geojson, "type").is_some_and(|own| spells(own, kind))
}

/// The items of a member, if it is a list.
pub fn items<'v>(object: &'v Value, key: &str) -> &'v [Value] {
    if let Some(Value::List(items)) = object.member(key) { items } else { &[] }
}

/// Walks a file's tree. An error has the paths of the file's own bad fields.
pub fn read<T>(tree: &Value, reader: impl FnOnce(Field) -> Option<T>) -> Result<T, String> {
    input::read(tree, reader).map(|reading| reading.value).map_err(summarize)
}

/// The first few problems, on one line.
pub fn summarize(error: Error) -> String {
    const MAX_LISTED: usize = 3;
    match error {
        Error::Syntax(error) => error.to_string(),
        Error::Invalid(problems) => {
            let listed: Vec<_> =
                problems.iter().take(MAX_LISTED).map(|it| it.to_string()).collect();
            listed.join("; ") + if problems.len() > MAX_LISTED { "; and more" } else { "" }
        }
    }
}
