//! What can be asked of a flight, on schedule or live.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{
    AppearanceChanges, AtEnd, Failure, Fault, FlockSpec, Rules, Thing, WaypointOptions, Wind,
};

/// Some drones, as they are at the tick where the selection is used.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
// `remote` makes the derived reader and writer inherent functions, which the traits' ones call.
#[serde(remote = "Self", rename_all = "snake_case")]
pub enum Selection {
    /// A flock, or all copies of an entry.
    Flock(String),
    /// The group with this id.
    Group(u64),
    /// The group that this drone is in.
    GroupOf(String),
    /// These drones.
    Drones(Vec<String>),
    /// All that are in the air. In JSON it is null.
    #[default]
    Everyone,
}

impl Serialize for Selection {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            // A snapshot is binary, and needs the tag.
            Self::Everyone if out.is_human_readable() => out.serialize_unit(),
            _ => Self::serialize(self, out),
        }
    }
}

/// Only for snapshots. The crate `swarmtrack-mission` reads users' selections.
impl<'de> Deserialize<'de> for Selection {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Self::deserialize(input)
    }
}

impl Selection {
    /// Whether groups must have been tracked from the start to resolve it.
    pub fn needs_groups(&self) -> bool {
        matches!(self, Self::Group(_) | Self::GroupOf(_))
    }
}

/// One request. It applies whole, or changes nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct Command {
    /// Whom it is for. Spawning, the wind, adding and removing take none.
    pub select: Selection,
    /// What to do.
    pub action: Action,
}

/// What a command does.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Fly these waypoints. A `goto` is one waypoint and a hold.
    Route {
        /// At least one, inside the airspace.
        route: Vec<DVec3>,
        /// The waypoints, by position in `route`, whose height is replaced by the selection's mean
        /// height when the command applies.
        kept_heights: Vec<usize>,
        /// The speeds and stops of those waypoints that have any, by position in `route`.
        options: BTreeMap<usize, WaypointOptions>,
        /// What follows the last.
        at_end: AtEnd,
        /// A `goto` is a diversion: it files no flight plan, and `resume` leads back from it.
        is_goto: bool,
    },
    /// Stop and stay.
    Hold,
    /// Fly on without a goal.
    Roam,
    /// Parked drones climb, to this height if there is one, and fly their route or hold.
    Takeoff(Option<f64>),
    /// Land here.
    Land,
    /// Fly home and land.
    Return,
    /// Take up what a command or a failsafe interrupted.
    Resume,
    /// Break something.
    Fail(Failure),
    /// Disappear.
    Despawn,
    /// Change speed, rules or appearance.
    Set(Changes),
    /// This drone leads the selected ones.
    Lead(String),
    /// Bring in a flock as soon as there is room.
    Spawn(Box<FlockSpec>),
    /// Make each selected flock this large.
    Resize(u32),
    /// Change the wind.
    Wind(Wind),
    /// Put things in the airspace. One zone file can hold several.
    Add(Vec<Thing>),
    /// Put a fault in force. The run does this, not the engine.
    AddFault(Arc<Fault>),
    /// Take away the things or the fault with this name.
    Remove(String),
}

/// What a `set` changes. The rest stays as it is.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Changes {
    /// Cruise speed. It is refused if a selected drone's airframe cannot fly it.
    pub speed_mps: Option<f64>,
    /// Merged into the present rules.
    pub rules: RuleChanges,
    /// Shape, color and flockability.
    pub appearance: AppearanceChanges,
}

macro_rules! rule_changes {
    ($($field:ident),*) => {
        /// New values for some of the [`Rules`].
        #[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
        pub struct RuleChanges {
            $(
                #[doc = concat!("See [`Rules::", stringify!($field), "`].")]
                #[serde(skip_serializing_if = "Option::is_none")]
                pub $field: Option<f64>,
            )*
        }

        impl RuleChanges {
            /// `rules` with these changes.
            pub fn over(&self, rules: Rules) -> Rules {
                Rules { $($field: self.$field.unwrap_or(rules.$field),)* }
            }
        }
    };
}

rule_changes!(
    separation, alignment, cohesion, wander, leadership, slipstream, radius_m, spacing_m, view_deg
);

/// Why a command changed nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// The path of the field at fault, within the command.
    pub field: &'static str,
    /// What is wrong, and the fix.
    pub message: String,
}
