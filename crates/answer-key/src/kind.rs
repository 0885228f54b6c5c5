//! Every kind of event, declared once.

use std::borrow::Cow;

use serde::de::Error;
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use crate::{Volume4D, schema};

/// Makes the enum, its schema, its reader, its writer and [`KINDS`] from one list. Fields are
/// written in the order of the list. An `optional` one is left out when absent.
macro_rules! event_kinds {
    ($(
        $(#[doc = $doc:tt])*
        $variant:ident = $keyword:tt { $($(#[$($field_attribute:tt)*])* $field:ident: $type:ty,)* }
        $(+ optional { $($(#[$($optional_attribute:tt)*])* $optional:ident: $optional_type:ty,)* })?
    )*) => {
        /// The keyword of each kind of event.
        pub const KINDS: &[&str] = &[$($keyword),*];

        /// What happened, by `kind`. Later versions add kinds and fields: ignore those that you do not know.
        #[derive(Clone, Debug, PartialEq, Deserialize, ToSchema)]
        // `remote` makes the derived reader an inherent function, which the trait's one calls.
        #[serde(remote = "Self", tag = "kind")]
        pub enum EventKind {
            $(
                $(#[doc = $doc])*
                #[serde(rename = $keyword)]
                #[schema(title = $keyword)]
                $variant {
                    $($(#[$($field_attribute)*])* $field: $type,)*
                    $($(
                        $(#[$($optional_attribute)*])*
                        $optional: Option<$optional_type>,
                    )*)?
                },
            )*
            /// A kind from a later version. It is written back as it was read.
            #[serde(skip)]
            Unknown {
                /// Its `kind`.
                keyword: String,
                /// The fields that not every event has.
                fields: Map<String, Value>,
            },
        }

        impl EventKind {
            /// The value of `kind`.
            pub fn keyword(&self) -> &str {
                match self {
                    $(Self::$variant { .. } => $keyword,)*
                    Self::Unknown { keyword, .. } => keyword,
                }
            }

            /// Writes the fields without `kind`. A derived writer would put them right after it,
            /// but the fields that every event has come in between.
            pub(crate) fn write_fields<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error> {
                match self {
                    $(Self::$variant { $($field,)* $($($optional,)*)? } => {
                        $(map.serialize_entry(stringify!($field).trim_start_matches("r#"), $field)?;)*
                        $($(if let Some(word) = $optional {
                            map.serialize_entry(stringify!($optional), word)?;
                        })*)?
                    })*
                    Self::Unknown { fields, .. } => {
                        fields.iter().try_for_each(|(name, value)| map.serialize_entry(name, value))?;
                    }
                }
                Ok(())
            }
        }
    };
}

event_kinds! {
    /// Drones of one flock appeared.
    Spawned = "spawned" {}
    /// Drones of one flock disappeared.
    Despawned = "despawned" {}
    /// Drones on one route passed a waypoint.
    WaypointReached = "waypoint_reached" {
        /// Its position in the route, from 0.
        waypoint: usize,
    }
    /// Drones reached the last waypoint of a route that does not loop.
    Arrived = "arrived" {}
    /// Drones have somewhere to go, and have come no nearer to it for 60 s.
    Stalled = "stalled" {
        /// `traffic`, `zone` or `no_way`.
        #[schema(schema_with = schema::stall_cause)]
        cause: String,
    }
    /// A drone left the ground.
    TookOff = "took_off" {
        /// Where it stood.
        #[schema(schema_with = schema::ground_position)]
        position: [f64; 3],
    }
    /// A drone came to rest on the ground.
    Landed = "landed" {
        /// Where it stands.
        #[schema(schema_with = schema::ground_position)]
        position: [f64; 3],
    }
    /// Their charge has fallen to `low_pct`.
    BatteryLow = "battery_low" {}
    /// Their charge has fallen to `critical_pct`.
    BatteryCritical = "battery_critical" {}
    /// Drones gave themselves a command.
    Failsafe = "failsafe" {
        /// `low_battery`, `critical_battery` or `lost_link`.
        #[schema(schema_with = schema::failsafe_cause)]
        cause: Cow<'static, str>,
        /// `return`, `hold` or `land`.
        #[schema(schema_with = schema::failsafe_action)]
        action: Cow<'static, str>,
    }
    /// Drones stopped reporting.
    LinkLost = "link_lost" {
        /// `fail` or `blackout`.
        #[schema(schema_with = schema::link_cause)]
        cause: Cow<'static, str>,
    }
    /// Drones report again.
    LinkRestored = "link_restored" {
        /// That of their `link_lost`.
        #[schema(schema_with = schema::link_cause)]
        cause: Cow<'static, str>,
    }
    /// The command `fail` broke something.
    Failed = "failed" {
        /// `link`, `battery`, `motor` or `flyaway`.
        #[schema(schema_with = schema::failure)]
        what: Cow<'static, str>,
    }
    /// A drone is now inside a zone.
    ZoneEntered = "zone_entered" {
        /// The zone's name.
        zone: String,
    } + optional {
        /// `spawned` or `zone_added`, if it did not fly in.
        #[schema(schema_with = schema::zone_entry_cause)]
        cause: Cause,
        /// Where the drone was.
        #[schema(schema_with = schema::drone_position)]
        position: [f64; 3],
    }
    /// A drone is no longer inside a zone.
    ZoneLeft = "zone_left" {
        /// The zone's name.
        zone: String,
    } + optional {
        /// `despawned` or `zone_removed`, if it did not fly out.
        #[schema(schema_with = schema::zone_exit_cause)]
        cause: Cause,
        /// Where the drone was.
        #[schema(schema_with = schema::drone_position)]
        position: [f64; 3],
    }
    /// A drone is now outside the airspace.
    AirspaceLeft = "airspace_left" {} + optional {
        /// `spawned`, if it did not fly out.
        #[schema(schema_with = schema::spawned)]
        cause: Cause,
    }
    /// A drone is back inside the airspace.
    AirspaceEntered = "airspace_entered" {}
    /// Two drones are now too close by a proximity rule.
    ProximityStarted = "proximity_started" {
        /// The rule's name.
        name: String,
    } + optional {
        /// `spawned`, if one of them appeared there.
        #[schema(schema_with = schema::spawned)]
        cause: Cause,
        /// Halfway between the two.
        #[schema(schema_with = schema::pair_position)]
        position: [f64; 3],
    }
    /// Two drones are no longer too close by a proximity rule.
    ProximityEnded = "proximity_ended" {
        /// The rule's name.
        name: String,
        /// When they were nearest in 3D.
        closest_s: f64,
        /// Their distance at `closest_s`.
        distance_m: f64,
        /// The horizontal part of that distance.
        horizontal_m: f64,
        /// The vertical part of that distance.
        vertical_m: f64,
    } + optional {
        /// `despawned`, if one of them disappeared there.
        #[schema(schema_with = schema::despawned)]
        cause: Cause,
        /// Halfway between the two.
        #[schema(schema_with = schema::pair_position)]
        position: [f64; 3],
    }
    /// Drones filed a flight plan, which replaces any that they had.
    PlanFiled = "plan_filed" {
        /// Each drone is to be in at least one of them at all times.
        volumes: Vec<Volume4D>,
    }
    /// A drone is now outside all the volumes of its flight plan.
    PlanLeft = "plan_left" {} + optional {
        /// Where the drone was.
        #[schema(schema_with = schema::drone_position)]
        position: [f64; 3],
    }
    /// A drone is no longer off its flight plan.
    PlanRejoined = "plan_rejoined" {} + optional {
        /// `despawned` or `plan_closed`, if it is not inside again.
        #[schema(schema_with = schema::plan_end_cause)]
        cause: Cause,
        /// Where the drone was.
        #[schema(schema_with = schema::drone_position)]
        position: [f64; 3],
    }
    /// The drones' flight plan has ended, since they arrived or landed.
    PlanClosed = "plan_closed" {}
    /// Groups became one.
    GroupMerged = "group_merged" {
        /// The id that survives.
        group: u64,
        /// The ids that end.
        absorbed: Vec<u64>,
    }
    /// A group fell apart.
    GroupSplit = "group_split" {
        /// The id that the largest part keeps.
        group: u64,
        /// The ids of the other parts.
        parts: Vec<u64>,
    }
    /// The event's drone now leads.
    LeaderChanged = "leader_changed" {
        /// The drone that led before, or null.
        #[schema(required)]
        previous: Option<String>,
    }
    /// A tether between two drones broke.
    TetherBroke = "tether_broke" {
        /// The tether's name.
        name: String,
        /// `drone`, `zone`, `stretched`, `landed` or `despawn`.
        #[schema(schema_with = schema::tether_cause)]
        cause: Cow<'static, str>,
    }
    /// A modifier pad changed the drones' appearance.
    Modified = "modified" {
        /// The pad's name.
        name: String,
    }
    /// A command was accepted, whether scheduled or live.
    CommandApplied = "command_applied" {
        /// Its position in the mission's `commands`, from 0.
        command: usize,
        /// Its verb.
        #[schema(schema_with = schema::verb)]
        r#do: Cow<'static, str>,
    } + optional {
        /// Its `id`, if it has one.
        #[schema(nullable = false)]
        id: String,
    }
    /// A scheduled command could not apply, and changed nothing.
    CommandRefused = "command_refused" {
        /// Its position in the mission's `commands`, from 0.
        command: usize,
        /// The field at fault, and why.
        detail: String,
    }
    /// A fault affected the drones' reports of one sample.
    Fault = "fault" {
        /// The fault's kind.
        #[schema(schema_with = schema::fault_kind)]
        fault: Cow<'static, str>,
        /// The fault's name.
        name: String,
        /// The sample's number.
        seq: u64,
        /// `dropped`, `doubled`, `delayed` or `corrupted`.
        #[schema(schema_with = schema::fault_effect)]
        effect: Cow<'static, str>,
    } + optional {
        /// The field that a `missing_field` fault left out.
        #[schema(schema_with = schema::fault_field)]
        field: Cow<'static, str>,
    }
}

/// Why a visit or an encounter began or ended, though no drone crossed a surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// The drone appeared there.
    Spawned,
    /// The drone disappeared there.
    Despawned,
    /// The zone was added around the drone.
    ZoneAdded,
    /// The zone was removed.
    ZoneRemoved,
    /// The drone's flight plan ended.
    PlanClosed,
    /// A cause from a later version.
    #[serde(other)]
    Unknown,
}

impl EventKind {
    /// The cause of a zone, airspace, proximity or plan event that was no crossing.
    pub fn cause(&self) -> Option<Cause> {
        match self {
            Self::ZoneEntered { cause, .. }
            | Self::ZoneLeft { cause, .. }
            | Self::AirspaceLeft { cause }
            | Self::PlanRejoined { cause, .. }
            | Self::ProximityStarted { cause, .. }
            | Self::ProximityEnded { cause, .. } => *cause,
            _ => None,
        }
    }

    /// Its `position`, if it has one.
    pub fn position(&self) -> Option<[f64; 3]> {
        match self {
            Self::ZoneEntered { position, .. }
            | Self::ZoneLeft { position, .. }
            | Self::PlanLeft { position }
            | Self::PlanRejoined { position, .. }
            | Self::ProximityStarted { position, .. }
            | Self::ProximityEnded { position, .. } => *position,
            Self::TookOff { position } | Self::Landed { position } => Some(*position),
            _ => None,
        }
    }

    /// The `position` of a zone, proximity or plan event. The detector knows no latitude, so it leaves
    /// this empty for its caller to fill.
    pub fn crossing_position_mut(&mut self) -> Option<&mut Option<[f64; 3]>> {
        match self {
            Self::ZoneEntered { position, .. }
            | Self::ZoneLeft { position, .. }
            | Self::PlanLeft { position }
            | Self::PlanRejoined { position, .. }
            | Self::ProximityStarted { position, .. }
            | Self::ProximityEnded { position, .. } => Some(position),
            _ => None,
        }
    }
}

/// An unknown kind is kept. A known kind that lacks one of its fields is an error.
impl<'de> Deserialize<'de> for EventKind {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut fields = Map::deserialize(deserializer)?;
        match fields.get("kind").and_then(Value::as_str) {
            Some(keyword) if !KINDS.contains(&keyword) => {
                let keyword = keyword.to_owned();
                fields.shift_remove("kind");
                Ok(Self::Unknown { keyword, fields })
            }
            _ => Self::deserialize(Value::Object(fields)).map_err(D::Error::custom),
        }
    }
}
