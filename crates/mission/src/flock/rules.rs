//! The weights and distances of the flocking rules.

use serde::Serialize;
use swarmtrack_model::{self as model, start_gap_m};
use utoipa::ToSchema;

use crate::input::Field;

const DEFAULT: model::Rules = model::Rules::MULTIROTOR;

/// States each rule once, for a flock's `rules`, for the `rules` of a `set`, and for their reader.
macro_rules! rules {
    ($(#[doc = $doc:literal] $name:ident: $least:tt to $most:tt,)*) => {
        /// How drones steer by their neighbors. A weight of 1 is normal, and 0 is off.
        #[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
        #[serde(deny_unknown_fields)]
        pub struct Rules {
            $(
                #[doc = $doc]
                #[schema(required = false, default = json!(DEFAULT.$name), minimum = $least, maximum = $most)]
                pub $name: f64,
            )*
        }

        /// New values for some rules. The others stay as they are.
        #[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
        #[serde(deny_unknown_fields)]
        pub struct RuleChanges {
            $(
                #[doc = $doc]
                #[serde(skip_serializing_if = "Option::is_none")]
                #[schema(nullable = false, minimum = $least, maximum = $most)]
                pub $name: Option<f64>,
            )*
        }

        impl From<model::Rules> for Rules {
            fn from(model::Rules { $($name),* }: model::Rules) -> Self {
                Self { $($name),* }
            }
        }

        impl From<model::RuleChanges> for RuleChanges {
            fn from(model::RuleChanges { $($name),* }: model::RuleChanges) -> Self {
                Self { $($name),* }
            }
        }

        /// The rules that are stated.
        pub(crate) fn read_changes(field: Option<Field>) -> model::RuleChanges {
            let object = field.and_then(|field| field.object(&[$(stringify!($name)),*]));
            let number = |name, range| object.as_ref()?.number(name, range);
            model::RuleChanges {
                $($name: number(stringify!($name), f64::from($least)..=f64::from($most)),)*
            }
        }
    };
}

rules! {
    /// The weight of steering away from anyone inside `spacing_m`.
    separation: 0 to 100,
    /// The weight of matching flockmates' heading and speed.
    alignment: 0 to 100,
    /// The weight of steering toward flockmates' center.
    cohesion: 0 to 100,
    /// The weight of a smooth drift, by the seed.
    wander: 0 to 100,
    /// The weight of following a leader's motion and direction.
    leadership: 0 to 100,
    /// The weight of seeking the upwash of the drone ahead, which makes a V. It needs wind.
    slipstream: 0 to 100,
    /// How far a drone sees. A flock's default is 60 for a fixed wing, and grows with a large spacing.
    radius_m: 0.1 to 100000,
    /// Separation pushes inside this, whatever `min_separation_m` is. A fixed wing's default is 30.
    spacing_m: 0.1 to 10000,
    /// The full angle of the cone that a drone sees, around its direction of flight.
    view_deg: 0 to 360,
}

/// A flock's rules, with the defaults of its airframe.
pub(super) fn read(field: Option<Field>, is_wing: bool, min_separation_m: f64) -> model::Rules {
    let defaults = if is_wing { model::Rules::FIXED_WING } else { DEFAULT };
    let stated = read_changes(field);
    let spacing_m = stated.spacing_m.unwrap_or(defaults.spacing_m);
    // Drones that are kept farther apart than they can see would never flock.
    let apart_m = start_gap_m(spacing_m, min_separation_m).max(spacing_m);
    stated
        .over(model::Rules { radius_m: defaults.radius_m.max((1.5 * apart_m).ceil()), ..defaults })
}
