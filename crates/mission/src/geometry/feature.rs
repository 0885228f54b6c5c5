//! The polygons and circles of a GeoJSON document, grouped by Feature, in longitude and latitude.

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::json;

use super::geojson::{Form, Shape, Shapes, feature_name};
use super::layer::Layer;
use crate::limits::{MAX_VERTICES, REACH_M};
use swarmtrack_input::{Field, quote};

/// The longest name taken from a file. A thing's name may have 8 more characters, for `-<number>`.
const MAX_CHARS: usize = 120;

/// A polygon's closed rings, the outer one first.
pub type Rings = Vec<Vec<[f64; 2]>>;

/// The outlines of one Feature, or of the geometry outside any Feature.
#[derive(Clone, Debug, PartialEq)]
pub struct Feature {
    /// What the Feature is called.
    pub name: Option<String>,
    /// At least one.
    pub parts: Vec<Part>,
}

/// An outline with one floor and ceiling.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub(crate) outline: Outline,
    pub(crate) layer: Option<Layer>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Outline {
    Polygons(Vec<Rings>),
    Circle { center: [f64; 2], radius_m: f64 },
}

/// A feature, and where it was written.
#[derive(Debug)]
pub(crate) struct FeatureDraft<'a> {
    pub field: Field<'a>,
    pub feature: Feature,
}

impl Feature {
    /// What messages call it.
    pub(crate) fn subject(&self) -> String {
        self.name.as_deref().map_or_else(|| "the polygon".into(), quote)
    }
}

impl Part {
    /// Some position on it, unless it is empty.
    pub(crate) fn anchor(&self) -> Option<[f64; 2]> {
        match &self.outline {
            Outline::Polygons(polygons) => polygons.iter().flatten().flatten().next().copied(),
            Outline::Circle { center, .. } => Some(*center),
        }
    }

    fn read(shape: &Shape, vertex_count: &mut usize) -> Option<Self> {
        let layer = shape.context.layer.as_ref().and_then(Layer::read);
        let outline = match shape.context.extent.as_ref().filter(|_| shape.form == Form::Circle) {
            Some(extent) => {
                let radius = extent.open_object(&["radius"])?.require("radius")?;
                let radius_m = radius.number(0.1..=2.0 * REACH_M)?;
                Outline::Circle { center: shape.vertex(&shape.coordinates)?, radius_m }
            }
            None => Outline::Polygons(vec![read_rings(shape, vertex_count)?]),
        };
        Some(Self { outline, layer })
    }
}

/// It stops at the first bad vertex: in a file with the wrong axes, all the others are bad too.
fn read_rings(shape: &Shape, vertex_count: &mut usize) -> Option<Rings> {
    let ring = |field: Field| {
        let vertices = field.list()?;
        *vertex_count += vertices.len();
        if *vertex_count > MAX_VERTICES {
            return field.fail(format_args!(
                "brings its Area past {MAX_VERTICES} vertices, which is the most; simplify or crop it"
            ));
        }
        let mut ring: Vec<_> =
            vertices.map(|vertex| shape.vertex(&vertex)).collect::<Option<_>>()?;
        if ring.first() != ring.last() {
            ring.push(ring[0]);
        }
        Some(ring)
    };
    shape.coordinates.list()?.map(ring).collect()
}

/// Reads the polygons and circles among `shapes`, which `field` holds.
pub(crate) fn read<'a>(field: &Field<'a>, shapes: &Shapes<'a>) -> Option<Vec<FeatureDraft<'a>>> {
    let (points, lines) = (shapes.count(Form::Point), shapes.count(Form::Line));
    if points + lines > 0 {
        field.warn(format_args!(
            "its points ({points}) and lines ({lines}) enclose no ground, so they are left out"
        ));
    }
    let (mut drafts, mut vertex_count) = (Vec::<FeatureDraft>::new(), 0);
    for shape in shapes.0.iter().filter(|it| matches!(it.form, Form::Polygon | Form::Circle)) {
        let part = Part::read(shape, &mut vertex_count)?;
        let owner = shape.context.feature.as_ref().unwrap_or(field);
        match drafts.last_mut().filter(|it| std::ptr::eq(it.field.value(), owner.value())) {
            Some(draft) => join(&mut draft.feature.parts, part),
            None => {
                let feature = Feature {
                    name: feature_name(owner.value()).map(normalize).filter(|it| !it.is_empty()),
                    parts: vec![part],
                };
                drafts.push(FeatureDraft { field: owner.clone(), feature });
            }
        }
    }
    Some(drafts)
}

/// Polygons that follow each other and have the same heights are one part.
fn join(parts: &mut Vec<Part>, part: Part) {
    match (parts.last_mut(), part) {
        (
            Some(Part { outline: Outline::Polygons(polygons), layer }),
            Part { outline: Outline::Polygons(more), layer: same },
        ) if *layer == same => polygons.extend(more),
        (_, part) => parts.push(part),
    }
}

/// Makes a name from a file valid for a thing: on one line, and with room for a number after it.
pub(crate) fn normalize(name: &str) -> String {
    let is_gap = |c: char| c.is_whitespace() || c.is_control();
    let words: Vec<_> = name.split(is_gap).filter(|word| !word.is_empty()).collect();
    let line = words.join(" ");
    let has_number = |(stem, number): (&str, &str)| {
        stem.chars().count() <= MAX_CHARS && number.len() < 8 && number.parse::<u32>().is_ok()
    };
    if line.rsplit_once('-').is_some_and(has_number) {
        return line;
    }
    clip(&line).into()
}

/// A name with a number after it, which [`normalize`] leaves as it is.
pub(crate) fn numbered(name: &str, number: usize) -> String {
    format!("{}-{number}", clip(&normalize(name)))
}

fn clip(name: &str) -> &str {
    name[..name.char_indices().nth(MAX_CHARS).map_or(name.len(), |(end, _)| end)].trim_end()
}

/// A GeoJSON Feature, which reads back as this one.
impl Serialize for Feature {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        #[serde(tag = "type")]
        struct GeometryCollection<'p> {
            geometries: &'p [Part],
        }
        let mut feature = serializer.serialize_map(None)?;
        feature.serialize_entry("type", "Feature")?;
        feature.serialize_entry("properties", &self.name.as_ref().map(|it| json!({"name": it})))?;
        match self.parts.as_slice() {
            [only] => feature.serialize_entry("geometry", only)?,
            geometries => {
                feature.serialize_entry("geometry", &GeometryCollection { geometries })?
            }
        }
        feature.end()
    }
}

/// A GeoJSON geometry, with ED-318's members where it needs them.
impl Serialize for Part {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut geometry = serializer.serialize_map(None)?;
        match &self.outline {
            Outline::Polygons(polygons) => {
                geometry.serialize_entry("type", "MultiPolygon")?;
                geometry.serialize_entry("coordinates", polygons)?;
            }
            Outline::Circle { center, radius_m } => {
                geometry.serialize_entry("type", "Point")?;
                geometry.serialize_entry("coordinates", center)?;
                geometry
                    .serialize_entry("extent", &json!({"subType": "Circle", "radius": radius_m}))?;
            }
        }
        if let Some(layer) = &self.layer {
            geometry.serialize_entry("layer", layer)?;
        }
        geometry.end()
    }
}
