//! The request and the answer of `/v1/import`.

use serde_json::{Value, json};
use swarmtrack_files::FORMATS;
use utoipa::openapi::path::{Parameter, ParameterIn};
use utoipa::openapi::{RefOr, Schema};
use utoipa::{IntoParams, PartialSchema, ToSchema};

use super::query;

fn schema(json: Value) -> RefOr<Schema> {
    serde_json::from_value(json).expect("it is a valid schema")
}

pub struct ImportParameters;

impl IntoParams for ImportParameters {
    fn into_params(_: impl Fn() -> Option<ParameterIn>) -> Vec<Parameter> {
        let name = query("name", schema(json!({"type": "string"})))
            .description(Some("Keeps only the Features, Placemarks or tracks with this name."));
        let index = query("index", schema(json!({"type": "integer", "minimum": 0})))
            .description(Some("Chooses the route among several lines, from 0."));
        vec![name.build(), index.build()]
    }
}

pub struct UploadedFile;

impl ToSchema for UploadedFile {}

impl PartialSchema for UploadedFile {
    fn schema() -> RefOr<Schema> {
        schema(json!({"type": "string", "format": "binary"}))
    }
}

pub struct Import;

impl ToSchema for Import {}

impl PartialSchema for Import {
    fn schema() -> RefOr<Schema> {
        let or_null = |name: &str, description: &str| {
            let forms = json!([{"type": "null"}, {"$ref": format!("#/components/schemas/{name}")}]);
            json!({"oneOf": forms, "description": description})
        };
        schema(json!({
            "type": "object",
            "description": "What a file holds. Each part is valid as it stands in a mission.",
            "required": ["format", "area", "boundary", "route", "warnings"],
            "properties": {
                "format": {"type": "string", "enum": FORMATS, "description": "ED-318 is `geojson`."},
                "area": or_null("Area", "For a zone's `area`: what `from_file` reads, or a fence's exclusion shapes."),
                "boundary": or_null("Area", "For `airspace.boundary`: a fence's inclusion shapes."),
                "route": or_null("Route", "For a flock's `route`."),
                "warnings": {
                    "type": "array",
                    "items": {"type": "string"},
                    "description": "What was not read, or may not be what was meant.",
                },
            },
        }))
    }
}
