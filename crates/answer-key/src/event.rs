//! An event as a run holds it, and how the engine's and the faults' events become one.

use glam::DVec3;
use swarmtrack_model::{
    DroneId, FaultEffect, FaultEvent, FaultKind, FlightEvent, FlightEventKind, Roster,
};

use crate::{EventKind, Volume4D};

/// Something that happened. It holds ids, since the names of a large flock take far more memory.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// Its position among all events of the run, from 1.
    pub n: u64,
    /// Since the mission's start, not rounded.
    pub t_s: f64,
    /// Whom it happened to, in the mission's order.
    pub drones: Vec<DroneId>,
    /// What it was.
    #[serde(with = "as_json")]
    pub kind: EventKind,
}

/// A kind is read by its field `kind`, which a snapshot's binary format cannot do. So there it is
/// JSON text.
mod as_json {
    use serde::ser::SerializeMap;
    use serde::{Deserialize, Deserializer, Serializer, de, ser};

    use crate::EventKind;

    fn to_json(kind: &EventKind) -> serde_json::Result<Vec<u8>> {
        let mut json = serde_json::Serializer::new(Vec::new());
        let mut map = json.serialize_map(None)?;
        map.serialize_entry("kind", kind.keyword())?;
        kind.write_fields(&mut map)?;
        map.end()?;
        Ok(json.into_inner())
    }

    pub fn serialize<S: Serializer>(kind: &EventKind, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_bytes(&to_json(kind).map_err(ser::Error::custom)?)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<EventKind, D::Error> {
        serde_json::from_slice(<&[u8]>::deserialize(input)?).map_err(de::Error::custom)
    }
}

impl Event {
    /// An event that has no number yet.
    pub fn new(t_s: f64, drones: Vec<DroneId>, kind: EventKind) -> Self {
        Self { n: 0, t_s, drones, kind }
    }

    /// An event that the engine logged in the tick that starts `t_s` after `start_unix_ms`.
    /// `locate` puts a point on the Earth.
    pub fn from_flight(
        event: FlightEvent,
        (t_s, start_unix_ms): (f64, i64),
        roster: &Roster,
        locate: impl Fn(DVec3) -> [f64; 3],
    ) -> Self {
        let kind = match event.kind {
            FlightEventKind::Spawned => EventKind::Spawned {},
            FlightEventKind::Despawned => EventKind::Despawned {},
            FlightEventKind::WaypointReached { waypoint } => {
                EventKind::WaypointReached { waypoint }
            }
            FlightEventKind::Stalled { cause } => {
                EventKind::Stalled { cause: cause.keyword().into() }
            }
            FlightEventKind::Arrived => EventKind::Arrived {},
            FlightEventKind::TookOff(point) => EventKind::TookOff { position: locate(point) },
            FlightEventKind::Landed(point) => EventKind::Landed { position: locate(point) },
            FlightEventKind::BatteryLow => EventKind::BatteryLow {},
            FlightEventKind::BatteryCritical => EventKind::BatteryCritical {},
            FlightEventKind::Failsafe(cause, action) => EventKind::Failsafe {
                cause: cause.keyword().into(),
                action: action.keyword().into(),
            },
            FlightEventKind::LinkLost => EventKind::LinkLost { cause: "fail".into() },
            FlightEventKind::LinkRestored => EventKind::LinkRestored { cause: "fail".into() },
            FlightEventKind::Failed(failure) => {
                EventKind::Failed { what: failure.keyword().into() }
            }
            FlightEventKind::PlanFiled(volumes) => EventKind::PlanFiled {
                volumes: volumes
                    .iter()
                    .map(|it| Volume4D::of(it, start_unix_ms, &locate))
                    .collect(),
            },
            FlightEventKind::PlanClosed => EventKind::PlanClosed {},
            FlightEventKind::GroupMerged { group, absorbed } => {
                EventKind::GroupMerged { group, absorbed }
            }
            FlightEventKind::GroupSplit { group, parts } => EventKind::GroupSplit { group, parts },
            FlightEventKind::LeaderChanged { previous } => {
                EventKind::LeaderChanged { previous: previous.map(|id| roster.drone_name(id)) }
            }
            FlightEventKind::TetherBroke { name, cause } => {
                EventKind::TetherBroke { name, cause: cause.into() }
            }
            FlightEventKind::Modified { name } => EventKind::Modified { name },
        };
        Self::new(t_s, event.drones, kind)
    }
}

impl From<FaultEvent> for Event {
    fn from(FaultEvent { fault, drones, seq, t_ms, effect }: FaultEvent) -> Self {
        let effect = match effect {
            FaultEffect::Dropped => "dropped",
            FaultEffect::Doubled => "doubled",
            FaultEffect::Delayed => "delayed",
            FaultEffect::Corrupted => "corrupted",
        };
        let field = match fault.kind {
            FaultKind::MissingField(field, _) => Some(field.keyword().into()),
            _ => None,
        };
        let kind = EventKind::Fault {
            fault: fault.kind.keyword().into(),
            name: fault.name.clone(),
            seq,
            effect: effect.into(),
            field,
        };
        Self::new(t_ms as f64 / 1e3, drones, kind)
    }
}
