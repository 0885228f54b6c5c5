//! Finds the points, lines and polygons in any GeoJSON. Members that it does not use are allowed.

use super::crs::Crs;
use super::place::{Height, read_degrees};
use swarmtrack_input::{Field, Value};

/// A GeoJSON position.
#[derive(Debug)]
pub(crate) struct Position<'a> {
    pub field: Field<'a>,
    pub lon: f64,
    pub lat: f64,
    pub height: Height,
}

/// One point, line or polygon of a document, not yet read.
#[derive(Debug)]
pub(crate) struct Shape<'a> {
    pub form: Form,
    pub coordinates: Field<'a>,
    pub context: Context<'a>,
}

/// What a shape takes from the objects around it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Context<'a> {
    pub crs: Crs,
    pub feature: Option<Field<'a>>,
    /// ED-318's heights.
    pub layer: Option<Field<'a>>,
    /// ED-318's radius, which makes a Point a circle.
    pub extent: Option<Field<'a>>,
    /// KML's settings of these names: a geometry's members, or properties as GDAL writes them.
    pub altitude_mode: Option<&'a Value>,
    pub extrude: Option<&'a Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Point,
    Line,
    Polygon,
    Circle,
}

/// The shapes of a document, in its order.
#[derive(Debug, Default)]
pub(crate) struct Shapes<'a>(pub Vec<Shape<'a>>);

#[derive(Clone, Copy)]
enum Kind {
    One(Form),
    Many(Form),
    Feature,
    /// A list of other GeoJSON under this key.
    Collection(&'static str),
}

const KINDS: &[(&str, Kind)] = &[
    ("Point", Kind::One(Form::Point)),
    ("LineString", Kind::One(Form::Line)),
    ("Polygon", Kind::One(Form::Polygon)),
    ("MultiPoint", Kind::Many(Form::Point)),
    ("MultiLineString", Kind::Many(Form::Line)),
    ("MultiPolygon", Kind::Many(Form::Polygon)),
    ("Feature", Kind::Feature),
    ("FeatureCollection", Kind::Collection("features")),
    ("GeometryCollection", Kind::Collection("geometries")),
];

pub(crate) fn is_geojson(field: &Field) -> bool {
    ["type", "coordinates"].iter().any(|name| field.value().member(name).is_some())
}

/// What a Feature is called: its `name` property in any letter case, or ED-318's `identifier`.
///
/// ED-318 gives a name in several languages. English is preferred, and else the first.
pub fn feature_name(feature: &Value) -> Option<&str> {
    fn text(value: &Value) -> Option<&str> {
        match value {
            Value::Text(text) | Value::Number(text) => {
                Some(text.trim()).filter(|it| !it.is_empty())
            }
            Value::List(versions) => {
                let is_english = |version: &&Value| {
                    version.member("lang").and_then(text).is_some_and(|it| it.starts_with("en"))
                };
                text(versions.iter().find(is_english).or(versions.first())?.member("text")?)
            }
            _ => None,
        }
    }
    let properties = feature.member("properties")?;
    ["name", "identifier"].iter().find_map(|key| text(properties.member(key)?))
}

/// One number of a position, if it has that. Nothing is recorded.
pub(super) fn number_at(position: &Value, index: usize) -> Option<f64> {
    let Value::List(numbers) = position else { return None };
    let (Value::Number(text) | Value::Text(text)) = numbers.get(index)? else { return None };
    text.trim().parse().ok()
}

/// Reads GeoJSON that is one point and nothing else.
pub(crate) fn point<'a>(field: &Field<'a>) -> Option<Position<'a>> {
    Shapes::read(field)?.only_point(field, "one Point")
}

/// Reads a position that stands alone, as a Place.
pub(crate) fn position(field: Field<'_>) -> Option<Position<'_>> {
    read_position(field, 3, &Crs::default())
}

fn read_position<'a>(field: Field<'a>, most: usize, crs: &Crs) -> Option<Position<'a>> {
    let mut numbers = field.list()?;
    let count = numbers.len();
    let (true, Some(x), Some(y)) = (count <= most, numbers.next(), numbers.next()) else {
        let hint = if count > most { "; is there a decimal comma?" } else { "" };
        return field.fail(format_args!(
            "must be [lon, lat] or [lon, lat, height], not a list of {count}{hint}"
        ));
    };
    if let Value::List(all) = field.value()
        && may_have_decimal_commas(all)
    {
        field.warn(format_args!(
            "is read as longitude {}, latitude {}, a height and a measure; if its commas are \
             decimal commas, write points",
            x.value(),
            y.value()
        ));
    }
    let height = numbers.next().filter(|height| *height.value() != Value::Null);
    let height = Height::read(height, Height::Ellipsoidal);
    let (lon, lat) = read_pair(&field, &x, &y, crs)?;
    Some(Position { field, lon, lat, height })
}

/// Whether a position looks like `[103,82, 1,35]`.
fn may_have_decimal_commas(numbers: &[Value]) -> bool {
    let is_whole = |number: &Value| matches!(number, Value::Number(text) if !text.contains('.'));
    numbers.len() == 4 && numbers.iter().all(is_whole) && numbers[3] != Value::Number("0".into())
}

fn read_pair(position: &Field, x: &Field, y: &Field, crs: &Crs) -> Option<(f64, f64)> {
    const FAR_OFF: f64 = 1e9;
    if let Some(system) = &crs.0 {
        let (x, y) = (x.number(-FAR_OFF..=FAR_OFF)?, y.number(-FAR_OFF..=FAR_OFF)?);
        return system.locate(position, x, y);
    }
    if [x, y].iter().all(|it| it.as_number().is_some_and(|number| number.abs() > 360.0)) {
        return position.fail(format_args!(
            "[{}, {}] looks like meters, not longitude and latitude; name their system in the \
             GeoJSON's crs",
            x.value(),
            y.value()
        ));
    }
    let hint = "they look swapped, and GeoJSON puts longitude first";
    read_degrees(Some(y), Some(x), hint).map(|(lat, lon)| (lon, lat))
}

impl<'a> Shape<'a> {
    /// Reads one of its positions. A fourth number, a measure or a time, has no use here.
    pub fn position(&self, field: Field<'a>) -> Option<Position<'a>> {
        if let (Form::Line, Some([lon, lat])) = (self.form, self.plain_degrees(field.value()))
            && lon.abs() > 180.0
        {
            let height = field.list()?.nth(2).filter(|height| *height.value() != Value::Null);
            let height = Height::read(height, Height::Ellipsoidal);
            return Some(Position { field, lon: lon - 360.0 * lon.signum(), lat, height });
        }
        read_position(field, 4, &self.context.crs)
    }

    /// Reads the longitude and latitude of one of its positions, whose height has no use.
    pub fn vertex(&self, field: &Field) -> Option<[f64; 2]> {
        // A fast path that builds no error paths: an outline can have hundreds of thousands.
        self.plain_degrees(field.value()).or_else(|| {
            read_position(field.clone(), 4, &self.context.crs).map(|it| [it.lon, it.lat])
        })
    }

    /// A position that is plainly in degrees. Maps that are centered on the Pacific count
    /// longitudes on past 180.
    fn plain_degrees(&self, position: &Value) -> Option<[f64; 2]> {
        let (None, Value::List(numbers)) = (&self.context.crs.0, position) else { return None };
        let (lon, lat) = (number_at(position, 0)?, number_at(position, 1)?);
        // Outlines that are cut at the antimeridian often overshoot it by a rounding.
        let lon = if lon.abs() < 180.0 + 1e-9 { lon.clamp(-180.0, 180.0) } else { lon };
        let is_plain = numbers.len() <= 4 && !may_have_decimal_commas(numbers);
        (is_plain && lon.abs() <= 360.0 && lat.abs() <= 90.0).then_some([lon + 0.0, lat + 0.0])
    }
}

impl<'a> Shapes<'a> {
    pub fn read(field: &Field<'a>) -> Option<Self> {
        let mut shapes = Self::default();
        shapes.gather(field, Context::default())?;
        Some(shapes)
    }

    pub fn count(&self, form: Form) -> usize {
        self.0.iter().filter(|shape| shape.form == form).count()
    }

    /// Whether any is a polygon or a circle.
    pub fn has_area(&self) -> bool {
        self.count(Form::Polygon) + self.count(Form::Circle) > 0
    }

    /// The point, if there is one and nothing else. `wanted` goes into the refusal.
    pub fn only_point(self, field: &Field, wanted: &str) -> Option<Position<'a>> {
        match self.0.as_slice() {
            [only] if only.form == Form::Point => only.position(only.coordinates.clone()),
            _ => self.mismatch(field, wanted),
        }
    }

    /// Refuses a document for not holding what is `wanted`.
    pub fn mismatch<T>(&self, field: &Field, wanted: &str) -> Option<T> {
        let [points, lines, polygons, circles] =
            [Form::Point, Form::Line, Form::Polygon, Form::Circle].map(|form| self.count(form));
        field.fail(format_args!(
            "must be GeoJSON with {wanted}; it has points: {points}, lines: {lines}, polygons: {}",
            polygons + circles
        ))
    }

    fn gather(&mut self, field: &Field<'a>, mut context: Context<'a>) -> Option<()> {
        const NAMES: &[&str] = &[
            "type",
            "coordinates",
            "geometry",
            "features",
            "geometries",
            "crs",
            "layer",
            "extent",
        ];
        let object = field.open_object(NAMES)?;
        if let Some(crs) = object.get("crs") {
            context.crs = Crs::read(&crs)?;
        }
        // Other tools use these two words for other things.
        let with_any = |name, keys: &[&str]| {
            object.get(name).filter(|it| keys.iter().any(|key| it.value().member(key).is_some()))
        };
        context.layer = with_any("layer", &["upper", "lower"]).or(context.layer);
        context.extent = with_any("extent", &["radius", "subType"]);
        let setting = |key| {
            field.value().member(key).or_else(|| field.value().member("properties")?.member(key))
        };
        context.altitude_mode = setting("altitudeMode").or(context.altitude_mode);
        context.extrude = setting("extrude").or(context.extrude);
        let is_round = context.extent.is_some();
        let shape = |form, coordinates| Shape {
            form: if form == Form::Point && is_round { Form::Circle } else { form },
            coordinates,
            context: context.clone(),
        };
        match object.require("type")?.keyword(KINDS)? {
            Kind::One(form) => self.0.push(shape(form, object.require("coordinates")?)),
            Kind::Many(form) => {
                self.0.extend(object.require("coordinates")?.list()?.map(|it| shape(form, it)));
            }
            Kind::Feature => {
                if let Some(geometry) = object.get("geometry") {
                    self.gather(&geometry, Context { feature: Some(field.clone()), ..context })?;
                }
            }
            Kind::Collection(key) => {
                object.require(key)?.each(|inner| self.gather(&inner, context.clone()))?;
            }
        }
        Some(())
    }
}
