//! The weights and distances of the flocking rules.

use serde_json::{Value as Json, json};
use swarmtrack_input::Field;
use swarmtrack_model::{Airframe, FlockSpec, RuleChanges, Rules, start_gap_m};

use crate::fields::{Components, Member, Omittable, Reader, Record, annotate, number, record};

/// A radius of this many spacings keeps a drone's neighbors in sight.
const SIGHT_PER_SPACING: f64 = 1.5;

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

fn defaults_of(airframe: &Airframe) -> Rules {
    if airframe.wing.is_some() { Rules::FIXED_WING } else { Rules::MULTIROTOR }
}

/// The stated rules, with the defaults of the flock's airframe for the others.
pub(super) fn with_defaults(
    stated: RuleChanges,
    airframe: &Airframe,
    min_separation_m: f64,
) -> Rules {
    let defaults = defaults_of(airframe);
    let spacing_m = stated.spacing_m.unwrap_or(defaults.spacing_m);
    // Drones that are kept farther apart than they can see would never flock.
    let apart_m = start_gap_m(spacing_m, min_separation_m).max(spacing_m);
    stated.over(Rules {
        radius_m: defaults.radius_m.max((SIGHT_PER_SPACING * apart_m).ceil()),
        ..defaults
    })
}

/// Warns if a drone cannot see as far as it is to keep from others. `rules` is the field of that
/// name, and `whose` follows the name of the radius in the message.
pub(crate) fn warn_of_unseen_spacing(rules: &Field, spacing_m: f64, radius_m: f64, whose: &str) {
    if spacing_m > radius_m {
        rules.warn(format_args!(
            "spacing_m is {spacing_m}, but radius_m{whose} is {radius_m}, and a drone keeps apart only \
             from those that it sees; raise radius_m to {}, or lower spacing_m",
            (SIGHT_PER_SPACING * spacing_m).ceil()
        ));
    }
}

/// The farthest that some drones ever see, and the least spacing that they are ever given.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RuleDistances {
    pub radius_m: f64,
    pub spacing_m: f64,
}

impl RuleDistances {
    /// Joining this changes nothing.
    pub const NONE: Self = Self { radius_m: 0.0, spacing_m: f64::INFINITY };

    /// A default spacing counts as 0, since the user has not asked for it.
    pub fn of(FlockSpec { rules, airframe, .. }: &FlockSpec) -> Self {
        let is_default = rules.spacing_m == defaults_of(airframe).spacing_m;
        Self { radius_m: rules.radius_m, spacing_m: if is_default { 0.0 } else { rules.spacing_m } }
    }

    pub fn set_by(changes: &RuleChanges) -> Self {
        Self {
            radius_m: changes.radius_m.unwrap_or(Self::NONE.radius_m),
            spacing_m: changes.spacing_m.unwrap_or(Self::NONE.spacing_m),
        }
    }

    pub fn join(self, other: Self) -> Self {
        Self {
            radius_m: self.radius_m.max(other.radius_m),
            spacing_m: self.spacing_m.min(other.spacing_m),
        }
    }
}
