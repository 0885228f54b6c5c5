//! The rules by which the answer key calls two drones too close.

use swarmtrack_input::{Field, Object, Value, quote};
use swarmtrack_model::{self as model, Selection, Volume};

use crate::fields::{Reader, Record, label, number, number_schema, pair, reader, record};
use crate::flock::FlockRegistry;
use crate::limits::{MAX_PROXIMITY_RULES, REACH_M};
use crate::select;

/// The default rule's distance when `min_separation_m` is 0.
const NEAR_MISS_M: f64 = 5.0;

record! {
    /// A volume around each drone, which the answer key watches. It has no effect on the flight.
    ///
    /// It has `distance_m`, or both `horizontal_m` and `vertical_m`.
    pub struct ProximityRule {
        /// Its events carry this. Default: `proximity1`, `proximity2` and so on.
        name: String = label().or_else(String::new),
        /// A sphere: closer than this.
        distance_m: Option<f64> = distance().optional(),
        /// A cylinder: closer than this horizontally.
        horizontal_m: Option<f64> = distance().optional(),
        /// A cylinder: closer than this vertically.
        vertical_m: Option<f64> = distance().optional(),
        /// Only pairs with a drone from each of two selections. Null is everyone.
        between: Option<[Selection; 2]> = pair(select::nullable(), TWO_SELECTIONS).optional(),
    }
}

const TWO_SELECTIONS: &str = r#"two selections, such as [{"flock": "a"}, {"flock": "b"}]"#;

fn distance<'a>() -> impl Reader<'a, f64> {
    const RANGE_M: std::ops::RangeInclusive<f64> = 0.0..=2.0 * REACH_M;
    let read = |field: &Field<'a>| match number(RANGE_M).read(field)? {
        0.0 => field.expected("more than 0"),
        distance_m => Some(distance_m),
    };
    reader(read, |_| number_schema(RANGE_M))
}

impl ProximityRule {
    /// `None` if its distances were refused.
    pub(crate) fn to_model(&self) -> Option<model::ProximityRule> {
        let cylinder = |(horizontal_m, vertical_m)| Volume::Cylinder { horizontal_m, vertical_m };
        let sphere = self.distance_m.map(|distance_m| Volume::Sphere { distance_m });
        let volume = sphere.or(self.horizontal_m.zip(self.vertical_m).map(cylinder))?;
        Some(model::ProximityRule {
            name: self.name.clone(),
            volume,
            between: self.between.clone(),
        })
    }
}

/// Reads a mission's `proximity`. An empty list watches nothing.
pub(crate) fn read_list(
    mission: &Object,
    min_separation_m: f64,
    registry: &FlockRegistry,
) -> Vec<ProximityRule> {
    if mission.get("proximity").is_none() {
        let distance_m = Some(if min_separation_m > 0.0 { min_separation_m } else { NEAR_MISS_M });
        let (name, horizontal_m, vertical_m) = ("near_miss".into(), None, None);
        return vec![ProximityRule { name, distance_m, horizontal_m, vertical_m, between: None }];
    }
    let mut rules: Vec<ProximityRule> = Vec::new();
    for (entry, number) in mission.entries("proximity", MAX_PROXIMITY_RULES, "").zip(1..) {
        let Some(object) = entry.object(ProximityRule::NAMES) else { continue };
        let Some(mut rule) = ProximityRule::read(&object) else { continue };
        if rule.name.is_empty() {
            rule.name = format!("proximity{number}");
        }
        if rules.iter().any(|earlier| earlier.name == rule.name) {
            let message = "is already the name of a rule; choose another";
            object.at("name").refuse(format_args!("{} {message}", quote(&rule.name)));
        }
        for (index, side) in rule.between.iter().flatten().enumerate() {
            let field = entry.child(&format!("between[{index}]"), &Value::Null);
            select::refuse_unknown(&field, side, registry);
        }
        let given = ["distance_m", "horizontal_m", "vertical_m"].map(|it| object.get(it).is_some());
        if !matches!(given, [true, false, false] | [false, true, true]) {
            entry.refuse("must have either distance_m, or both horizontal_m and vertical_m");
        }
        rules.push(rule);
    }
    rules
}
