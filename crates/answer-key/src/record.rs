//! Events as they are written and read back: with names, clock times and rounded numbers.

use jiff::Timestamp;
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use swarmtrack_model::Roster;
use utoipa::ToSchema;

use crate::{Event, EventKind};

/// Something that happened. Some kinds have further fields, and later versions add kinds.
#[derive(Clone, Debug, PartialEq, Deserialize, ToSchema)]
#[schema(as = Event)]
pub struct EventRecord {
    /// Its position among all events of the run, from 1.
    pub n: u64,
    /// Since the mission's start, to the millisecond.
    pub t_s: f64,
    /// The same instant by the mission's clock.
    #[serde(rename = "time", deserialize_with = "read_time")]
    #[schema(value_type = String, format = DateTime)]
    pub unix_ms: i64,
    /// The ids of the drones that it happened to.
    pub drones: Vec<String>,
    /// What it was.
    #[serde(flatten)]
    pub kind: EventKind,
}

/// Two drones that are still too close when the mission ends.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct OpenEncounter {
    /// Their ids.
    pub drones: Vec<String>,
    /// The proximity rule's name.
    pub name: String,
    /// When they have been nearest in 3D so far.
    pub closest_s: f64,
    /// Their distance at `closest_s`.
    pub distance_m: f64,
    /// The horizontal part of that distance.
    pub horizontal_m: f64,
    /// The vertical part of that distance.
    pub vertical_m: f64,
}

/// Ties the flight's time to the wall clock, until the next such mark.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ClockMark {
    /// Since the mission's start.
    pub t_s: f64,
    /// The same instant by the wall clock.
    #[serde(rename = "time", serialize_with = "write_time", deserialize_with = "read_time")]
    #[schema(value_type = String, format = DateTime)]
    pub unix_ms: i64,
    /// Flight seconds in each real one from then on. It is 0 while paused.
    pub time_scale: f64,
}

impl Event {
    /// The event as it is written, in a mission that starts at `start_unix_ms`.
    pub fn to_record(&self, roster: &Roster, start_unix_ms: i64) -> EventRecord {
        EventRecord {
            n: self.n,
            t_s: to_thousandths(self.t_s),
            unix_ms: start_unix_ms.saturating_add((self.t_s * 1e3).round() as i64),
            drones: self.drones.iter().map(|&drone| roster.drone_name(drone)).collect(),
            kind: self.kind.clone(),
        }
    }
}

impl Serialize for EventRecord {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { n, t_s, unix_ms, drones, kind } = self;
        let time = Timestamp::from_millisecond(*unix_ms).map_err(ser::Error::custom)?;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("n", n)?;
        map.serialize_entry("kind", kind.keyword())?;
        map.serialize_entry("t_s", t_s)?;
        map.serialize_entry("time", &format_args!("{time:.3}"))?;
        map.serialize_entry("drones", drones)?;
        kind.write_fields(&mut map)?;
        map.end()
    }
}

fn write_time<S: Serializer>(unix_ms: &i64, serializer: S) -> Result<S::Ok, S::Error> {
    let time = Timestamp::from_millisecond(*unix_ms).map_err(ser::Error::custom)?;
    serializer.collect_str(&format_args!("{time:.3}"))
}

fn read_time<'de, D: Deserializer<'de>>(deserializer: D) -> Result<i64, D::Error> {
    let time: Timestamp = String::deserialize(deserializer)?.parse().map_err(de::Error::custom)?;
    Ok(time.as_millisecond())
}

/// Rounds seconds to the millisecond, or meters to the millimeter, as the answer key states them.
pub fn to_thousandths(value: f64) -> f64 {
    (value * 1e3).round() / 1e3
}
