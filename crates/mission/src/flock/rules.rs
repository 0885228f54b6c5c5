//! The weights and distances of the flocking rules.

use serde_json::{Value as Json, json};
use swarmtrack_model::{Airframe, RuleChanges, Rules, start_gap_m};

use crate::fields::{Components, Member, Omittable, Reader, Record, annotate, number, record};

record! {
    /// New values for some rules. The others stay as they are.
    impl RuleChanges {
        /// The weight of steering away from anyone inside `spacing_m`.
        separation = weight(),
        /// The weight of matching flockmates' heading and speed.
        alignment = weight(),
        /// The weight of steering toward flockmates' center.
        cohesion = weight(),
        /// The weight of a smooth drift, by the seed.
        wander = weight(),
        /// The weight of following a leader's motion and direction.
        leadership = weight(),
        /// The weight of seeking the upwash of the drone ahead, which makes a V. It needs wind.
        slipstream = weight(),
        /// How far a drone sees. A flock's default grows with a large spacing.
        radius_m = number(0.1..=100_000.0).optional(),
        /// Separation pushes inside this, whatever `min_separation_m` is.
        spacing_m = number(0.1..=10_000.0).optional(),
        /// The full angle of the cone that a drone sees, around its direction of flight.
        view_deg = number(0.0..=360.0).optional(),
    }
}

fn weight<'a>() -> impl Member<'a, Option<f64>> {
    number(0.0..=100.0).optional()
}

impl Omittable for RuleChanges {
    fn is_omitted(&self) -> bool {
        *self == Self::default()
    }
}

/// A flock's `rules`: the same fields as those of a `set`, with the model's defaults.
pub(super) fn schema(all: &mut Components) -> Json {
    let mut schema = RuleChanges::schema(all);
    schema["description"] =
        json!("How drones steer by their neighbors. A weight of 1 is normal, and 0 is off.");
    add_defaults(&mut schema, json!(Rules::MULTIROTOR), json!(Rules::FIXED_WING));
    all.define("Rules", schema)
}

/// Gives each number in a schema the multirotor's default, and mentions a fixed wing's if it
/// differs.
pub(super) fn add_defaults(schema: &mut Json, multirotor: Json, fixed_wing: Json) {
    for (name, property) in schema["properties"].as_object_mut().into_iter().flatten() {
        let (usual, for_wing) = (multirotor[name].as_f64(), fixed_wing[name].as_f64());
        if let Some(default) = usual {
            *property = annotate(property.take(), "default", default);
        }
        if let Some(default) = for_wing.filter(|_| for_wing != usual) {
            let text = property["description"].as_str().unwrap_or_default();
            property["description"] = json!(format!("{text} A fixed wing's default is {default}."));
        }
    }
}

/// The stated rules, with the defaults of the flock's airframe for the others.
pub(super) fn with_defaults(
    stated: RuleChanges,
    airframe: &Airframe,
    min_separation_m: f64,
) -> Rules {
    let defaults = if airframe.wing.is_some() { Rules::FIXED_WING } else { Rules::MULTIROTOR };
    let spacing_m = stated.spacing_m.unwrap_or(defaults.spacing_m);
    // Drones that are kept farther apart than they can see would never flock.
    let apart_m = start_gap_m(spacing_m, min_separation_m).max(spacing_m);
    stated.over(Rules { radius_m: defaults.radius_m.max((1.5 * apart_m).ceil()), ..defaults })
}
