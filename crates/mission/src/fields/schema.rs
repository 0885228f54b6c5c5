//! Builds JSON Schemas, and hands them to utoipa.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use serde::Serialize;
use serde_json::{Value as Json, json};

/// The named schemas that others refer to.
#[derive(Default)]
pub(crate) struct Components(pub BTreeMap<&'static str, Json>);

impl Components {
    /// Names a schema, and returns a reference to it.
    pub fn define(&mut self, name: &'static str, schema: Json) -> Json {
        self.0.insert(name, schema);
        json!({"$ref": format!("#/components/schemas/{name}")})
    }

    /// The same for a value that can be written in several forms.
    pub fn one_of(&mut self, name: &'static str, description: &str, forms: &[Json]) -> Json {
        self.define(name, json!({"oneOf": forms, "description": description}))
    }
}

/// Adds a keyword to a schema.
pub(crate) fn annotate(mut schema: Json, key: &str, value: impl Serialize) -> Json {
    let value = json!(value);
    // A default of 5 reads better than one of 5.0.
    let whole = value.as_f64().filter(|it| it.fract() == 0.0);
    schema[key] = whole.map_or(value, |whole| json!(whole as i64));
    schema
}

pub(crate) fn number_schema(range: RangeInclusive<f64>) -> Json {
    let schema = annotate(json!({"type": "number", "format": "double"}), "minimum", range.start());
    annotate(schema, "maximum", range.end())
}

/// Marks a property, so that [`closed_object`] lists it as required.
pub(crate) fn required(schema: Json) -> Json {
    annotate(schema, "required", true)
}

/// An object with no other properties than these, each given as its name, description and schema.
pub(crate) fn closed_object<'n>(
    description: &str,
    properties: impl IntoIterator<Item = (&'n str, &'n str, Json)>,
) -> Json {
    // Doc comments come with a space before each line.
    let trimmed = |text: &str| text.lines().map(str::trim).collect::<Vec<_>>().join("\n");
    let (mut all, mut required) = (json!({}), Vec::new());
    for (name, description, mut schema) in properties {
        required.extend(schema.as_object_mut().and_then(|it| it.remove("required")).map(|_| name));
        all[name] = annotate(schema, "description", trimmed(description));
    }
    json!({
        "type": "object",
        "description": trimmed(description),
        "required": required,
        "properties": all,
        "additionalProperties": false,
    })
}

/// Implements utoipa's traits for a type, given a function that builds its schema.
macro_rules! to_schema {
    ($name:ident, $build:expr) => {
        const _: () = {
            use utoipa::openapi::{RefOr, Schema};

            fn convert(schema: serde_json::Value) -> RefOr<Schema> {
                serde_json::from_value(schema).expect("the declarations give valid schemas")
            }

            impl utoipa::PartialSchema for $name {
                fn schema() -> RefOr<Schema> {
                    convert($build(&mut Default::default()))
                }
            }

            impl utoipa::ToSchema for $name {
                fn schemas(schemas: &mut Vec<(String, RefOr<Schema>)>) {
                    let mut all = $crate::fields::Components::default();
                    $build(&mut all);
                    schemas.extend(all.0.into_iter().map(|(name, it)| (name.into(), convert(it))));
                }
            }
        };
    };
}

pub(crate) use to_schema;
