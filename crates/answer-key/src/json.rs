//! Events as users read them.

use jiff::Timestamp;
use serde::ser::{Error, SerializeMap};
use serde::{Serialize, Serializer};
use swarmtrack_model::{DroneId, EventKind, FaultEffect, FaultKind, Roster};

use crate::{Event, Happening};

/// An event with what it takes to write it.
#[derive(Clone, Copy, Debug)]
pub struct EventJson<'a> {
    /// What is written.
    pub event: &'a Event,
    /// The drones' names.
    pub roster: &'a Roster,
    /// What `time` counts from.
    pub start_unix_ms: i64,
}

impl Serialize for EventJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { event, roster, start_unix_ms } = *self;
        let mut map = serializer.serialize_map(None)?;
        // An encounter that is still open is no event, and has no number.
        if event.n > 0 {
            let t_ms = (event.t_s * 1e3).round() as i64;
            let time = Timestamp::from_millisecond(start_unix_ms.saturating_add(t_ms));
            map.serialize_entry("n", &event.n)?;
            map.serialize_entry("kind", event.kind())?;
            map.serialize_entry("t_s", &thousandths(event.t_s))?;
            map.serialize_entry("time", &format_args!("{:.3}", time.map_err(S::Error::custom)?))?;
        }
        map.serialize_entry("drones", &Names(&event.drones, roster))?;
        write_details(&event.happening, roster, &mut map)?;
        if let Some(cause) = &event.cause {
            map.serialize_entry("cause", cause)?;
        }
        map.end()
    }
}

fn write_details<M: SerializeMap>(
    happening: &Happening,
    roster: &Roster,
    map: &mut M,
) -> Result<(), M::Error> {
    match happening {
        Happening::Flight(kind) => write_flight(kind, roster, map),
        Happening::ZoneEntered(zone) | Happening::ZoneLeft(zone) => {
            map.serialize_entry("zone", &zone.name)
        }
        Happening::AirspaceLeft | Happening::AirspaceEntered => Ok(()),
        Happening::ProximityStarted(rule) => map.serialize_entry("name", &rule.name),
        Happening::ProximityEnded(rule, approach) => {
            map.serialize_entry("name", &rule.name)?;
            let offset = approach.offset;
            map.serialize_entry("closest_s", &thousandths(approach.t_s))?;
            map.serialize_entry("distance_m", &thousandths(offset.length()))?;
            map.serialize_entry("horizontal_m", &thousandths(offset.truncate().length()))?;
            map.serialize_entry("vertical_m", &thousandths(offset.z.abs()))
        }
        Happening::CommandRefused(position, refusal) => {
            map.serialize_entry("command", position)?;
            map.serialize_entry("detail", &format_args!("{}: {}", refusal.field, refusal.message))
        }
        Happening::Fault(fault, seq, effect) => {
            map.serialize_entry("fault", fault.kind.keyword())?;
            map.serialize_entry("name", &fault.name)?;
            map.serialize_entry("seq", seq)?;
            let effect = match effect {
                FaultEffect::Dropped => "dropped",
                FaultEffect::Doubled => "doubled",
                FaultEffect::Delayed => "delayed",
                FaultEffect::Corrupted => "corrupted",
            };
            map.serialize_entry("effect", effect)?;
            match fault.kind {
                FaultKind::MissingField(field, _) => map.serialize_entry("field", field.keyword()),
                _ => Ok(()),
            }
        }
    }
}

fn write_flight<M: SerializeMap>(
    kind: &EventKind,
    roster: &Roster,
    map: &mut M,
) -> Result<(), M::Error> {
    match kind {
        EventKind::Spawned | EventKind::Despawned | EventKind::Arrived => Ok(()),
        EventKind::WaypointReached { waypoint } => map.serialize_entry("waypoint", waypoint),
        EventKind::GroupMerged { group, absorbed } => {
            map.serialize_entry("group", group)?;
            map.serialize_entry("absorbed", absorbed)
        }
        EventKind::GroupSplit { group, parts } => {
            map.serialize_entry("group", group)?;
            map.serialize_entry("parts", parts)
        }
        EventKind::LeaderChanged { previous } => {
            map.serialize_entry("previous", &previous.map(|drone| roster.drone_name(drone)))
        }
        EventKind::TetherBroke { name, cause } => {
            map.serialize_entry("name", name)?;
            map.serialize_entry("cause", cause)
        }
        EventKind::Modified { name } => map.serialize_entry("name", name),
    }
}

struct Names<'a>(&'a [DroneId], &'a Roster);

impl Serialize for Names<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(|&drone| self.1.drone_name(drone)))
    }
}

fn thousandths(value: f64) -> f64 {
    (value * 1e3).round() / 1e3
}
