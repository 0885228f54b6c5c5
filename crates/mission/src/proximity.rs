//! The rules by which the answer key calls two drones too close.

use serde::Serialize;
use swarmtrack_model::{self as model, Selection, Volume};
use utoipa::ToSchema;

use crate::flock::{Cast, read_label};
use crate::input::{Field, Object, Value, quote};
use crate::limits::{MAX_PROXIMITY_RULES, REACH_M};
use crate::{Select, select};

const NAMES: &[&str] = &["name", "distance_m", "horizontal_m", "vertical_m", "between"];

/// The default rule's distance where nothing is guaranteed.
const NEAR_MISS_M: f64 = 5.0;

/// A volume around each drone, which the answer key watches. It has no effect on the flight.
///
/// It has `distance_m`, or both `horizontal_m` and `vertical_m`.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ProximityRule {
    /// Its events carry this. Left out, it is `proximity1`, `proximity2` and so on.
    #[schema(required = false, min_length = 1, max_length = 128)]
    pub name: String,
    /// A sphere: closer than this.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, minimum = 0, maximum = 1000000)]
    pub distance_m: Option<f64>,
    /// A cylinder: closer than this over the ground.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, minimum = 0, maximum = 1000000)]
    pub horizontal_m: Option<f64>,
    /// A cylinder: closer than this up or down.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, minimum = 0, maximum = 1000000)]
    pub vertical_m: Option<f64>,
    /// Only pairs with a drone from each of two selections. Null is everyone.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, value_type = Option<Vec<Option<Select>>>, min_items = 2, max_items = 2)]
    pub between: Option<[Option<Select>; 2]>,
}

impl From<&model::ProximityRule> for ProximityRule {
    fn from(rule: &model::ProximityRule) -> Self {
        let (distance_m, cylinder) = match rule.volume {
            Volume::Sphere { distance_m } => (Some(distance_m), None),
            Volume::Cylinder { horizontal_m, vertical_m } => {
                (None, Some((horizontal_m, vertical_m)))
            }
        };
        let (horizontal_m, vertical_m) = cylinder.unzip();
        let between = rule.between.as_ref().map(|sides| sides.each_ref().map(Select::of));
        Self { name: rule.name.clone(), distance_m, horizontal_m, vertical_m, between }
    }
}

/// Reads a mission's `proximity`. An empty list watches nothing.
pub(crate) fn read_list(
    mission: &Object,
    min_separation_m: f64,
    cast: &Cast,
) -> Vec<model::ProximityRule> {
    if mission.get("proximity").is_none() {
        let distance_m = if min_separation_m > 0.0 { min_separation_m } else { NEAR_MISS_M };
        let volume = Volume::Sphere { distance_m };
        return vec![model::ProximityRule { name: "near_miss".into(), volume, between: None }];
    }
    let mut rules: Vec<model::ProximityRule> = Vec::new();
    for (entry, number) in mission.entries("proximity", MAX_PROXIMITY_RULES, "").zip(1..) {
        let Some(object) = entry.object(NAMES) else { continue };
        let name = object.get("name").and_then(|it| read_label(&it, it.text()?.trim()));
        let name = name.unwrap_or_else(|| format!("proximity{number}"));
        if rules.iter().any(|rule| rule.name == name) {
            let message = "is already the name of a rule; choose another";
            object.at("name").refuse(format_args!("{} {message}", quote(&name)));
        }
        let between = object.get("between").and_then(|it| read_sides(&it, cast));
        rules.extend(read_volume(&object).map(|volume| model::ProximityRule {
            name,
            volume,
            between,
        }));
    }
    rules
}

fn read_volume(rule: &Object) -> Option<Volume> {
    let size_m = |field: Field| match field.number(0.0..=2.0 * REACH_M)? {
        0.0 => field.expected("more than 0"),
        size_m => Some(size_m),
    };
    match ["distance_m", "horizontal_m", "vertical_m"].map(|name| rule.get(name)) {
        [Some(distance), None, None] => Some(Volume::Sphere { distance_m: size_m(distance)? }),
        [None, Some(horizontal), Some(vertical)] => {
            let (horizontal_m, vertical_m) = size_m(horizontal).zip(size_m(vertical))?;
            Some(Volume::Cylinder { horizontal_m, vertical_m })
        }
        _ => rule.field().fail("must have either distance_m, or both horizontal_m and vertical_m"),
    }
}

fn read_sides(field: &Field, cast: &Cast) -> Option<[Selection; 2]> {
    let sides = field.each(|side| {
        let selection = select::read(Some(side.clone()).filter(|it| *it.value() != Value::Null))?;
        select::refuse_unknown(&side, &selection, cast);
        Some(selection)
    })?;
    sides.try_into().ok().or_else(|| {
        field.fail(r#"must have two selections, such as [{"flock": "a"}, {"flock": "b"}]"#)
    })
}
