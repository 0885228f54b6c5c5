//! Commands. One reader serves those that a mission schedules and those that arrive in flight.

mod draft;
mod logbook;
mod settle;
mod verb;

use serde::Serialize;
use swarmtrack_model as model;
use utoipa::ToSchema;

pub use logbook::{LiveCommand, Logbook};
pub use verb::Verb;

pub(crate) use draft::CommandDraft;

use crate::{
    AtEnd, Effector, Fault, Flock, ModifierPad, Place, RuleChanges, Select, Tether, Wind, Zone,
    forms,
};

/// A command of the mission's own.
#[derive(Clone, Debug, PartialEq)]
pub struct Scheduled {
    /// It applies at the first tick that is not before this.
    pub at_s: f64,
    /// Its position in the mission's `commands`.
    pub index: usize,
    /// What it asks.
    pub command: model::Command,
}

/// Something asked for: in a mission with `at_s`, or of a simulation without it.
///
/// `do` decides which other fields it takes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Command {
    /// When it applies. A mission's commands need it, and a simulation's must not have it.
    #[schema(required = false, minimum = 0, maximum = 1000000000)]
    pub at_s: f64,
    /// Your own label. A simulation applies a command with the same `id` only once.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, min_length = 1, max_length = 128)]
    pub id: Option<String>,
    /// What to do.
    pub r#do: Verb,
    /// Whom it is for. Left out: everyone. `spawn`, `wind`, `add` and `remove` take none.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub select: Option<Select>,
    /// For `goto`: where to fly and hold.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = forms::Place)]
    pub to: Option<Place>,
    /// For `route`: at least one waypoint.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = forms::Route)]
    pub route: Option<Vec<Place>>,
    /// For `route`: what follows the last waypoint. Left out: `hold`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub at_end: Option<AtEnd>,
    /// For `set`: the cruise speed.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, minimum = 0, maximum = 350)]
    pub speed_mps: Option<f64>,
    /// For `set`: merged into the present rules.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub rules: Option<RuleChanges>,
    /// For `set`: any word.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, min_length = 1, max_length = 128)]
    pub shape: Option<String>,
    /// For `set`: any word.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, min_length = 1, max_length = 128)]
    pub color: Option<String>,
    /// For `set`: whether the drones flock.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub flockable: Option<bool>,
    /// For `lead`: the id of the drone that leads the selected ones.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub drone: Option<String>,
    /// For `spawn`: it appears as soon as there is room.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub flock: Option<Box<Flock>>,
    /// For `resize`: each selected flock gains drones at its rear, or loses its newest.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, minimum = 1, maximum = 20000000)]
    pub size: Option<u32>,
    /// For `wind`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub wind: Option<Wind>,
    /// For `add`, which takes one thing.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub zone: Option<Box<Zone>>,
    /// For `add`, which takes one thing.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub effector: Option<Box<Effector>>,
    /// For `add`, which takes one thing.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub modifier_pad: Option<Box<ModifierPad>>,
    /// For `add`, which takes one thing.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub tether: Option<Box<Tether>>,
    /// For `add`, which takes one thing.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub fault: Option<Box<Fault>>,
    /// For `remove`: the thing's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub name: Option<String>,
}
