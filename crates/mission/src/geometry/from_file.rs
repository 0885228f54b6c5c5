//! A zone's `from_file`: how much is read from plain GeoJSON besides its polygons.

use serde_json::{Value as Json, json};
use swarmtrack_input::{Field, Value};

use super::layer::{FOOT_M, Reference};
use crate::fields::{Components, Keyword, Keywords, Reader, label, nested, record};

const UNIT: Keywords<f64> = Keywords {
    component: "LengthUnit",
    description: "Meters or feet.",
    words: &[("m", 1.0), ("ft", FOOT_M)],
};

const REFERENCE: Keywords<Reference> = Keywords {
    component: "HeightReference",
    description: "Above the ground, mean sea level or the ellipsoid.",
    words: Reference::WORDS,
};

record! {
    /// Which properties of a Feature to read. One that is left out is found by its usual spellings.
    pub struct FromFile {
        /// The property with the zone's name.
        name: Option<String> = label().optional(),
        /// The property with its lower limit.
        floor: Option<String> = label().optional(),
        /// The property with its upper limit.
        ceiling: Option<String> = label().optional(),
        /// The property that makes a Point a circle.
        radius: Option<String> = label().optional(),
        /// The unit of heights, and of a named `radius`, where the file states none.
        unit: Option<Keyword<f64>> = UNIT.optional(),
        /// What heights are above, where the file does not say.
        reference: Option<Keyword<Reference>> = REFERENCE.optional(),
    }
}

impl FromFile {
    /// What `true` means.
    pub(crate) const USUAL: Self =
        Self { name: None, floor: None, ceiling: None, radius: None, unit: None, reference: None };

    /// `None` is for `false`, and for a value that has been refused.
    pub(crate) fn read_choice(field: &Field) -> Option<Self> {
        match field.value() {
            Value::Object(_) => nested().read(field),
            _ => field.boolean()?.then_some(Self::USUAL),
        }
    }

    pub(crate) fn choice_schema(all: &mut Components) -> Json {
        json!({"oneOf": [{"type": "boolean"}, nested::<Self>().schema(all)]})
    }
}

/// What is asked of an Area's GeoJSON.
#[derive(Clone, Debug, Default)]
pub(crate) struct AreaOptions {
    /// Only a zone has heights, and names that matter.
    pub is_zone: bool,
    pub from_file: Option<FromFile>,
    /// Whether each Feature keeps the times at which it is in force.
    pub keeps_times: bool,
}
