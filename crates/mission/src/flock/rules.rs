//! The weights and distances of the flocking rules.

use serde::Serialize;
use swarmtrack_model::{self as model, start_gap_m};
use utoipa::ToSchema;

use crate::input::Field;
use crate::unbuilt;

const DEFAULT: model::Rules = model::Rules::MULTIROTOR;

/// How drones steer by their neighbors. A weight of 1 is normal, and 0 is off.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Rules {
    /// The weight of steering away from anyone inside `spacing_m`.
    #[schema(required = false, default = json!(DEFAULT.separation), minimum = 0, maximum = 100)]
    pub separation: f64,
    /// The weight of matching flockmates' heading and speed.
    #[schema(required = false, default = json!(DEFAULT.alignment), minimum = 0, maximum = 100)]
    pub alignment: f64,
    /// The weight of steering toward flockmates' center.
    #[schema(required = false, default = json!(DEFAULT.cohesion), minimum = 0, maximum = 100)]
    pub cohesion: f64,
    /// The weight of a smooth drift, by the seed.
    #[schema(required = false, default = json!(DEFAULT.wander), minimum = 0, maximum = 100)]
    pub wander: f64,
    /// How far a drone sees. Left out, it grows with a large `spacing_m` or `min_separation_m`.
    #[schema(required = false, default = json!(DEFAULT.radius_m), minimum = 0.1, maximum = 100000)]
    pub radius_m: f64,
    /// Separation pushes inside this distance, whatever `min_separation_m` is.
    #[schema(required = false, default = json!(DEFAULT.spacing_m), minimum = 0.1, maximum = 10000)]
    pub spacing_m: f64,
    /// The full angle of the cone that a drone sees, around its direction of flight.
    #[schema(required = false, default = json!(DEFAULT.view_deg), minimum = 0, maximum = 360)]
    pub view_deg: f64,
}

impl Rules {
    pub(super) fn read(field: Option<Field>, min_separation_m: f64) -> Self {
        const NAMES: &[&str] =
            &["separation", "alignment", "cohesion", "wander", "radius_m", "spacing_m", "view_deg"];
        let object = field.and_then(|field| field.object(NAMES, unbuilt::RULES));
        let number = |name, range| object.as_ref()?.number(name, range);
        let weight = |name| number(name, 0.0..=100.0);
        let spacing_m = number("spacing_m", 0.1..=10_000.0).unwrap_or(DEFAULT.spacing_m);
        // Drones that are kept farther apart than they can see would never flock.
        let apart_m = start_gap_m(spacing_m, min_separation_m).max(spacing_m);
        let default_radius_m = DEFAULT.radius_m.max((1.5 * apart_m).ceil());
        Self {
            separation: weight("separation").unwrap_or(DEFAULT.separation),
            alignment: weight("alignment").unwrap_or(DEFAULT.alignment),
            cohesion: weight("cohesion").unwrap_or(DEFAULT.cohesion),
            wander: weight("wander").unwrap_or(DEFAULT.wander),
            radius_m: number("radius_m", 0.1..=100_000.0).unwrap_or(default_radius_m),
            spacing_m,
            view_deg: number("view_deg", 0.0..=360.0).unwrap_or(DEFAULT.view_deg),
        }
    }
}

impl From<Rules> for model::Rules {
    fn from(rules: Rules) -> Self {
        let Rules { separation, alignment, cohesion, wander, radius_m, spacing_m, view_deg } =
            rules;
        Self { separation, alignment, cohesion, wander, radius_m, spacing_m, view_deg, ..DEFAULT }
    }
}
