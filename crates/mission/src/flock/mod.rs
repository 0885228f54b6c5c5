//! Drones that are declared together.

mod airframe;
mod cast;
mod colors;
mod draft;
mod flyable;
mod list;
mod names;
mod pattern;
mod properties;
mod rules;
mod start;

use serde::Serialize;
use swarmtrack_model as model;
use utoipa::ToSchema;

pub use airframe::{Airframe, AirframeKind};
pub use pattern::Pattern;
pub use rules::{RuleChanges, Rules};
pub use start::Start;

pub(crate) use airframe::{Speeds, refuse_speed};
pub(crate) use cast::{Cast, Member};
pub(crate) use colors::Palette;
pub(crate) use draft::FlockDraft;
pub(crate) use flyable::trace;
pub(crate) use list::read_list;
pub(crate) use names::{read_id, read_label, read_word};
pub(crate) use rules::read_changes as read_rule_changes;

use crate::input::Object;
use crate::{Place, forms};

/// Drones that are declared together.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Flock {
    /// Letters and digits of any script, `-` and `_`. Left out, it is `flock1`, `flock2` and so on.
    /// Its drones are `<name>-1` to `<name>-<size>`.
    #[schema(required = false, min_length = 1, max_length = 128)]
    pub name: String,
    /// Drones in each copy. With `ids`, it is their number.
    #[schema(required = false, default = 25, minimum = 1, maximum = 20000000)]
    pub size: u32,
    /// Your own ids for the drones, one each. Not with `copies`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, min_items = 1)]
    pub ids: Option<Vec<String>>,
    /// Your own JSON object, of at most 16 KiB. It appears as `user` on the flock's Features.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Object)]
    pub properties: Option<serde_json::Value>,
    /// With more than 1: the flocks `<name>-1` to `<name>-<copies>`.
    #[schema(required = false, default = 1, minimum = 1, maximum = 20000000)]
    pub copies: u32,
    /// The flock's center, or an Area to scatter its copies over. Left out, the seed chooses, and
    /// a mission's only flock starts over the origin.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = forms::PlaceOrArea)]
    pub start: Option<Start>,
    /// Clockwise from true north. Left out: toward the first waypoint, or else by the seed.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, minimum = 0, maximum = 360)]
    pub heading_deg: Option<f64>,
    /// Cruise speed; 18 for a fixed wing.
    #[schema(required = false, default = 12, minimum = 0, maximum = 350)]
    pub speed_mps: f64,
    /// The limits on its motion.
    #[schema(required = false, value_type = forms::AnyAirframe)]
    pub airframe: Airframe,
    /// Waypoints for the flock's center. A flock with none roams.
    #[schema(required = false, value_type = forms::Route)]
    pub route: Vec<Place>,
    /// Scripted flight, in place of `route` and `rules`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub pattern: Option<Pattern>,
    /// What follows the last waypoint.
    #[schema(required = false, default = "hold")]
    pub at_end: AtEnd,
    /// When it appears, or as soon after as there is room.
    #[schema(required = false, default = 0, minimum = 0, maximum = 1000000000)]
    pub start_s: f64,
    /// When it disappears, with all its copies. Left out: never.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, minimum = 0, maximum = 1000000000)]
    pub end_s: Option<f64>,
    /// Each copy appears this long after the one before.
    #[schema(required = false, default = 0, minimum = 0, maximum = 1000000000)]
    pub stagger_s: f64,
    /// How its drones steer by their neighbors.
    #[schema(required = false)]
    pub rules: Rules,
    /// Any word. Drones flock only with drones of the same shape and color.
    #[schema(required = false, default = "chevron", min_length = 1, max_length = 128)]
    pub shape: String,
    /// Any word. Left out, it is one that no other entry has.
    #[schema(required = false, min_length = 1, max_length = 128)]
    pub color: String,
    /// Both drones must have this to flock.
    #[schema(required = false, default = true)]
    pub flockable: bool,
    /// Whether drone 1 leads: only it follows the route, and the others follow it.
    #[schema(required = false, default = false)]
    pub leader: bool,
    /// What its drones do not plan, steer or brake for, so as to stage an alert.
    #[schema(required = false)]
    pub ignores: Vec<Ignored>,
}

/// What a drone can be exempt from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Ignored {
    /// Other drones.
    Drones,
    /// No-fly zones.
    Zones,
    /// The floor, the ceiling, and the radius or boundary.
    Airspace,
}

impl Ignored {
    const KEYWORDS: &[(&str, Self)] =
        &[("drones", Self::Drones), ("zones", Self::Zones), ("airspace", Self::Airspace)];

    fn list(model::Ignores { drones, zones, airspace }: model::Ignores) -> Vec<Self> {
        let all = [(drones, Self::Drones), (zones, Self::Zones), (airspace, Self::Airspace)];
        all.into_iter().filter_map(|(is_ignored, word)| is_ignored.then_some(word)).collect()
    }
}

/// What a flock does after its last waypoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum AtEnd {
    /// Stay there.
    Hold,
    /// Fly the route again.
    Loop,
    /// Fly on without a goal.
    Roam,
    /// Disappear.
    Despawn,
}

impl AtEnd {
    const KEYWORDS: &[(&str, Self)] = &[
        ("hold", Self::Hold),
        ("loop", Self::Loop),
        ("roam", Self::Roam),
        ("despawn", Self::Despawn),
    ];

    /// Reads an object's `at_end`.
    pub(crate) fn read(object: &Object) -> Self {
        object.keyword("at_end", Self::KEYWORDS).unwrap_or(Self::Hold)
    }
}

impl From<model::AtEnd> for AtEnd {
    fn from(at_end: model::AtEnd) -> Self {
        match at_end {
            model::AtEnd::Hold => Self::Hold,
            model::AtEnd::Loop => Self::Loop,
            model::AtEnd::Roam => Self::Roam,
            model::AtEnd::Despawn => Self::Despawn,
        }
    }
}

impl From<AtEnd> for model::AtEnd {
    fn from(at_end: AtEnd) -> Self {
        match at_end {
            AtEnd::Hold => Self::Hold,
            AtEnd::Loop => Self::Loop,
            AtEnd::Roam => Self::Roam,
            AtEnd::Despawn => Self::Despawn,
        }
    }
}
