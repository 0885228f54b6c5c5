//! Finds the points, lines and polygons in any GeoJSON. Members that it does not use are allowed.

use super::place::read_degrees;
use crate::input::{Field, Object, Value, spells};
use crate::limits::HEIGHTS_M;

/// A GeoJSON position.
#[derive(Debug)]
pub(crate) struct Position<'a> {
    pub field: Field<'a>,
    pub lon: f64,
    pub lat: f64,
    pub height_m: Option<f64>,
}

/// The `coordinates` of each single shape in a document, not yet read.
#[derive(Debug, Default)]
pub(crate) struct Shapes<'a> {
    pub points: Vec<Field<'a>>,
    pub lines: Vec<Field<'a>>,
    pub polygons: Vec<Field<'a>>,
}

#[derive(Clone, Copy)]
enum Shape {
    Point,
    Line,
    Polygon,
}

#[derive(Clone, Copy)]
enum Kind {
    One(Shape),
    Many(Shape),
    Feature,
    /// A list of other GeoJSON under this key.
    Collection(&'static str),
}

const KINDS: &[(&str, Kind)] = &[
    ("Point", Kind::One(Shape::Point)),
    ("LineString", Kind::One(Shape::Line)),
    ("Polygon", Kind::One(Shape::Polygon)),
    ("MultiPoint", Kind::Many(Shape::Point)),
    ("MultiLineString", Kind::Many(Shape::Line)),
    ("MultiPolygon", Kind::Many(Shape::Polygon)),
    ("Feature", Kind::Feature),
    ("FeatureCollection", Kind::Collection("features")),
    ("GeometryCollection", Kind::Collection("geometries")),
];

pub(crate) fn is_geojson(field: &Field) -> bool {
    ["type", "coordinates"].iter().any(|name| field.value().member(name).is_some())
}

/// Reads GeoJSON that is one point and nothing else.
pub(crate) fn point<'a>(field: &Field<'a>) -> Option<Position<'a>> {
    Shapes::read(field)?.only_point(field, "one Point")
}

pub(crate) fn position(field: Field<'_>) -> Option<Position<'_>> {
    let mut numbers = field.list()?;
    let (2 | 3, Some(lon), Some(lat)) = (numbers.len(), numbers.next(), numbers.next()) else {
        let count = field.list()?.len();
        let hint = if count > 3 { "; is there a decimal comma?" } else { "" };
        return field.fail(format_args!(
            "must be [lon, lat] or [lon, lat, height], not a list of {count}{hint}"
        ));
    };
    let height_m = numbers.next().and_then(|height| height.number(HEIGHTS_M));
    let hint = "they look swapped, and GeoJSON puts longitude first";
    let (lat, lon) = read_degrees(Some(&lat), Some(&lon), hint)?;
    Some(Position { field, lon, lat, height_m })
}

impl<'a> Shapes<'a> {
    pub fn read(field: &Field<'a>) -> Option<Self> {
        let mut shapes = Self::default();
        shapes.gather(field)?;
        Some(shapes)
    }

    /// The point, if there is one and nothing else. `wanted` goes into the refusal.
    pub fn only_point(mut self, field: &Field, wanted: &str) -> Option<Position<'a>> {
        match (self.points.len(), self.lines.len() + self.polygons.len()) {
            (1, 0) => position(self.points.pop()?),
            _ => self.mismatch(field, wanted),
        }
    }

    /// Refuses a document for not holding what is `wanted`.
    pub fn mismatch<T>(&self, field: &Field, wanted: &str) -> Option<T> {
        let [points, lines, polygons] = [&self.points, &self.lines, &self.polygons].map(Vec::len);
        field.fail(format_args!(
            "must be GeoJSON with {wanted}; it has points: {points}, lines: {lines}, polygons: \
             {polygons}"
        ))
    }

    fn gather(&mut self, field: &Field<'a>) -> Option<()> {
        const NAMES: &[&str] =
            &["type", "coordinates", "geometry", "features", "geometries", "crs"];
        let object = field.open_object(NAMES)?;
        require_wgs84(&object)?;
        match object.require("type")?.keyword(KINDS, &[])? {
            Kind::One(shape) => self.list_of(shape).push(object.require("coordinates")?),
            Kind::Many(shape) => self.list_of(shape).extend(object.require("coordinates")?.list()?),
            Kind::Feature => {
                if let Some(geometry) = object.get("geometry") {
                    self.gather(&geometry)?;
                }
            }
            Kind::Collection(key) => {
                object.require(key)?.each(|inner| self.gather(&inner))?;
            }
        }
        Some(())
    }

    fn list_of(&mut self, shape: Shape) -> &mut Vec<Field<'a>> {
        match shape {
            Shape::Point => &mut self.points,
            Shape::Line => &mut self.lines,
            Shape::Polygon => &mut self.polygons,
        }
    }
}

/// Older GeoJSON may name its coordinate system, and GDAL still writes the default one.
fn require_wgs84(object: &Object) -> Option<()> {
    let Some(crs) = object.get("crs") else { return Some(()) };
    let name = crs.value().member("properties").and_then(|properties| properties.member("name"));
    let name = name.unwrap_or(crs.value());
    if let Value::Text(name) = name
        && let Some(code) = name.rsplit([':', '/']).next()
        && ["CRS84", "CRS84h", "4326", "4979"].iter().any(|wgs84| spells(code, wgs84))
    {
        return Some(());
    }
    crs.unbuilt(format_args!("a crs other than WGS 84 (here {name})"))
}
