//! The answer key's events.

use swarmtrack_input::Value;
use swarmtrack_run::{EventRecord, Kinds};

use crate::Error;

/// One event of the answer key. `docs/reference/answer-key.md` lists the kinds and their fields.
#[derive(Clone, Debug, PartialEq)]
pub struct Event(pub(crate) EventRecord);

impl Event {
    /// Its position among all events of the flight, from 1.
    pub fn n(&self) -> u64 {
        self.0.n
    }

    /// Such as `zone_entered`. Later releases add kinds.
    pub fn kind(&self) -> &str {
        self.0.kind.keyword()
    }

    /// Seconds since the mission's start, to the millisecond.
    pub fn t_s(&self) -> f64 {
        self.0.t_s
    }

    /// The ids of the drones that it happened to.
    pub fn drones(&self) -> &[String] {
        &self.0.drones
    }

    /// The whole event, with the fields of its kind, exactly as the answer key has it.
    pub fn to_json(&self) -> String {
        serde_json::to_string(&self.0).expect("a mission ends before the year 9999")
    }
}

/// The kinds of event that an answer key lists.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct EventFilter(pub(crate) Kinds);

impl EventFilter {
    /// Every kind. This is the default.
    pub fn all() -> Self {
        Self::default()
    }

    /// Only these kinds, with commas between, as in `zone_entered,zone_left`.
    ///
    /// # Errors
    ///
    /// A kind is unknown, or none is given.
    pub fn parse(kinds: &str) -> Result<Self, Error> {
        Kinds::from_options(&Value::from_pairs([("kinds", kinds)]))
            .map(Self)
            .map_err(Error::refused)
    }
}
