//! GeoJSON's geometries (RFC 7946), as tracks, frames and scenes hold them.
#![expect(dead_code, reason = "only their schemas are used")]

use utoipa::openapi::RefOr;
use utoipa::openapi::schema::{ArrayBuilder, Schema};
use utoipa::{PartialSchema, ToSchema};

use super::tags;

pub struct Position;

impl ToSchema for Position {}

impl PartialSchema for Position {
    fn schema() -> RefOr<Schema> {
        let description = "Longitude, latitude and height, and with `times=kepler` also Unix \
                           milliseconds. An outline on the ground has no height, and a fault can omit it.";
        let numbers = ArrayBuilder::new().items(f64::schema());
        numbers.min_items(Some(2)).max_items(Some(4)).description(Some(description)).into()
    }
}

#[derive(ToSchema)]
pub struct Point {
    #[schema(schema_with = tags::point)]
    r#type: (),
    coordinates: Position,
}

#[derive(ToSchema)]
pub struct LineString {
    #[schema(schema_with = tags::line_string)]
    r#type: (),
    #[schema(min_items = 2)]
    coordinates: Vec<Position>,
}

/// A line, or a Point if there is only one position.
#[derive(ToSchema)]
#[serde(untagged)]
pub enum Geometry {
    Line(LineString),
    Point(Point),
}

/// A part of the ground. Each polygon is its outer ring, and then its holes.
#[derive(ToSchema)]
#[serde(tag = "type")]
pub enum AreaGeometry {
    Polygon { coordinates: Vec<Vec<Position>> },
    MultiPolygon { coordinates: Vec<Vec<Vec<Position>>> },
}

/// The system of the coordinates, if the option `crs` names one.
#[derive(ToSchema)]
pub struct Crs {
    #[schema(schema_with = tags::crs_name)]
    r#type: (),
    #[schema(inline)]
    properties: CrsName,
}

#[derive(ToSchema)]
struct CrsName {
    #[schema(example = "urn:ogc:def:crs:EPSG::3414")]
    name: String,
}
