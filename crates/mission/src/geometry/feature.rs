//! The polygons and circles of a GeoJSON document, grouped by Feature, in longitude and latitude.

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::{Map, json};

use super::layer::Layer;
use crate::thing::Times;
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
    /// When it is in force, if that is limited and counts.
    pub(crate) times: Option<Times>,
    /// Its ED-318 type, if that lets drones fly in it.
    pub(crate) open_type: Option<&'static str>,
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
        let mut properties = Map::new();
        properties.extend(self.name.as_ref().map(|it| ("name".into(), json!(it))));
        properties.extend(self.open_type.map(|it| ("type".into(), json!(it))));
        properties.extend(self.times.as_ref().map(|it| (Times::KEY.into(), json!(it))));
        feature.serialize_entry("properties", &Some(properties).filter(|it| !it.is_empty()))?;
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
