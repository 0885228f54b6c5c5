//! The several ways to write one thing, for the API's schema alone. Nothing makes these values.

#![expect(dead_code, reason = "only their schemas are used")]

use serde::Serialize;
use utoipa::ToSchema;

use crate::{Airframe, AirframeKind, Origin};

/// An origin in full, or a GeoJSON Point.
#[derive(Serialize, ToSchema)]
#[serde(untagged)]
pub enum AnyOrigin {
    Full(Origin),
    Point(GeoJson),
}

/// `now` (the current whole second), an RFC 3339 time with a zone, or Unix seconds.
#[derive(Serialize, ToSchema)]
#[serde(untagged)]
pub enum StartTime {
    #[schema(examples("2027-01-01T00:00:00Z", "now"))]
    Text(String),
    UnixSeconds(f64),
}

/// A kind of airframe, or an object with the limits to change.
#[derive(Serialize, ToSchema)]
#[serde(untagged)]
pub enum AnyAirframe {
    Kind(AirframeKind),
    Limits(Airframe),
}

/// Any GeoJSON object (RFC 7946), in longitude and latitude on WGS 84.
#[derive(Serialize, ToSchema)]
#[schema(as = GeoJsonInput, examples(json!({"type": "Point", "coordinates": [103.8198, 1.3521]})))]
pub struct GeoJson {
    /// A geometry's type, `Feature` or `FeatureCollection`.
    r#type: String,
}

/// Longitude, latitude, and perhaps a height above the ellipsoid, which is clamped to the band.
#[derive(Serialize, ToSchema)]
#[schema(as = PositionInput)]
pub struct Position(Vec<f64>);

/// A point by latitude and longitude.
#[derive(Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct GeographicPlace {
    /// In degrees on WGS 84.
    #[schema(minimum = -90, maximum = 90)]
    lat: f64,
    /// In degrees on WGS 84.
    #[schema(minimum = -180, maximum = 180)]
    lon: f64,
    /// Above the origin. Left out: the previous Place's, or at first the middle of the band.
    #[schema(required = false, minimum = -12000, maximum = 100000)]
    up_m: f64,
}

/// A point in meters from the origin.
#[derive(Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct LocalPlace {
    /// Negative to the west.
    #[schema(minimum = -500000, maximum = 500000)]
    east_m: f64,
    /// Negative to the south.
    #[schema(minimum = -500000, maximum = 500000)]
    north_m: f64,
    /// Above the origin. Left out: the previous Place's, or at first the middle of the band.
    #[schema(required = false, minimum = -12000, maximum = 100000)]
    up_m: f64,
}

/// A point. GeoJSON here holds one Point.
#[derive(Serialize, ToSchema)]
#[serde(untagged)]
pub enum Place {
    Geographic(GeographicPlace),
    Local(LocalPlace),
    Position(Position),
    Point(GeoJson),
}

/// A disk on the ground.
#[derive(Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CircleArea {
    center: Place,
    #[schema(minimum = 0.1, maximum = 500000)]
    radius_m: f64,
}

/// An outline on the ground.
#[derive(Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PolygonArea {
    /// Its corners, in either direction.
    #[schema(min_items = 3)]
    polygon: Vec<Place>,
}

/// A part of the ground. GeoJSON here holds polygons, or ED-318's circles.
#[derive(Serialize, ToSchema)]
#[serde(untagged)]
pub enum Area {
    Circle(CircleArea),
    Polygon(PolygonArea),
    Polygons(GeoJson),
}

/// A Place, or an Area: a circle, a polygon, or GeoJSON with polygons in it.
#[derive(Serialize, ToSchema)]
#[serde(untagged)]
pub enum PlaceOrArea {
    Place(Place),
    Circle(CircleArea),
    Polygon(PolygonArea),
}

/// A list of Places, or GeoJSON with one line in it.
#[derive(Serialize, ToSchema)]
#[serde(untagged)]
pub enum Route {
    Places(Vec<Place>),
    Line(GeoJson),
}
