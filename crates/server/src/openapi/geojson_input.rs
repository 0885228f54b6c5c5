//! The GeoJSON that a mission takes, which is more than the server ever writes.
//!
//! None of these says `additionalProperties`. In TypeScript that becomes an index signature, which
//! no value of an interface from `@types/geojson` fits.
#![expect(dead_code, reason = "only their schemas are used")]

use serde_json::{Value, json};
use utoipa::ToSchema;
use utoipa::openapi::Ref;

use super::tags;

/// The schema of `GeoJsonInput`.
pub fn any_object() -> Value {
    let names = [GeometryInput::name(), FeatureInput::name(), FeatureCollectionInput::name()];
    json!({
        "oneOf": names.map(Ref::from_schema_name),
        "description": "Any GeoJSON object (RFC 7946), in longitude and latitude on WGS 84.",
        "examples": [{"type": "Point", "coordinates": [103.8198, 1.3521]}],
    })
}

/// Any GeoJSON geometry. A position is longitude, latitude and an optional height.
#[derive(ToSchema)]
#[serde(tag = "type")]
enum GeometryInput {
    Point {
        coordinates: Vec<f64>,
        /// ED-318's circle around the point.
        #[schema(required = false)]
        extent: Value,
        /// ED-318's heights.
        #[schema(required = false)]
        layer: Value,
    },
    MultiPoint {
        coordinates: Vec<Vec<f64>>,
    },
    LineString {
        coordinates: Vec<Vec<f64>>,
    },
    MultiLineString {
        coordinates: Vec<Vec<Vec<f64>>>,
    },
    Polygon {
        coordinates: Vec<Vec<Vec<f64>>>,
        /// ED-318's heights.
        #[schema(required = false)]
        layer: Value,
    },
    MultiPolygon {
        coordinates: Vec<Vec<Vec<Vec<f64>>>>,
        /// ED-318's heights.
        #[schema(required = false)]
        layer: Value,
    },
    GeometryCollection {
        #[schema(no_recursion)]
        geometries: Vec<GeometryInput>,
    },
}

/// Any GeoJSON Feature.
#[derive(ToSchema)]
struct FeatureInput {
    #[schema(schema_with = tags::feature)]
    r#type: (),
    /// Text or a number.
    #[schema(required = false)]
    id: Value,
    #[schema(required)]
    geometry: Option<GeometryInput>,
    /// An object or null.
    #[schema(required = false)]
    properties: Value,
}

/// Any GeoJSON FeatureCollection.
#[derive(ToSchema)]
pub struct FeatureCollectionInput {
    #[schema(schema_with = tags::feature_collection)]
    r#type: (),
    features: Vec<FeatureInput>,
    /// Another coordinate system, as GeoJSON named it before RFC 7946.
    #[schema(required = false)]
    crs: Value,
}
