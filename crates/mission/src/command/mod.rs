//! Commands. One reader serves those that a mission schedules and those that arrive in flight.
//!
//! To add a verb, declare it in `verb.rs` and turn it into an action in `resolve.rs`.

mod log;
mod resolve;
mod verb;

use std::sync::LazyLock;

use serde::Serialize;
use serde_json::{Value as Json, json};
use swarmtrack_input::{Field, Object};
use swarmtrack_model as model;

pub use log::{CommandLog, LiveCommand};
pub use verb::Verb;

use self::verb::VerbDraft;
use crate::fields::{Components, Reader, Tagged, annotate, id, number_schema, to_schema};
use crate::limits::{MAX_COMMANDS, TIMES_S};

static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| VerbDraft::names(&["at_s", "id"]));

/// A command as the resolved mission has it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Command {
    /// When it applies.
    pub at_s: f64,
    /// The caller's own label.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// What it does.
    #[serde(flatten)]
    pub verb: Verb,
}

/// A scheduled command as the engine takes it.
#[derive(Clone, Debug, PartialEq)]
pub struct Scheduled {
    /// It applies at the first tick that is not before this.
    pub at_s: f64,
    /// Its position in the mission's `commands`.
    pub index: usize,
    /// What it asks.
    pub command: model::Command,
}

to_schema!(Command, schema);

/// A union with one object for each verb.
pub(crate) fn schema(all: &mut Components) -> Json {
    let at_s =
        "When it applies. A mission's commands need it, and a simulation's must not have it.";
    let label = "Your own label. A simulation applies a command with the same `id` only once.";
    let mut verbs = VerbDraft::schemas(all);
    for verb in &mut verbs {
        verb["properties"]["at_s"] = annotate(number_schema(TIMES_S), "description", at_s);
        verb["properties"]["id"] = annotate(id().schema(all), "description", label);
    }
    let words: Vec<_> = VerbDraft::VARIANTS.iter().map(|it| it.0).collect();
    all.define(
        "Verb",
        json!({"type": "string", "description": "A command's `do`.", "enum": words}),
    );
    let description = "A change to a flight: scheduled in a mission with `at_s`, or sent to a \
                       simulation without it. `do` decides which other fields it takes.";
    json!({"oneOf": verbs, "description": description})
}

/// A command whose Places are still as they were written.
#[derive(Debug)]
pub(crate) struct CommandDraft<'a> {
    pub object: Object<'a>,
    /// 0 for a live command.
    pub at_s: f64,
    id: Option<String>,
    pub verb: VerbDraft<'a>,
}

impl<'a> CommandDraft<'a> {
    /// Reads a mission's `commands`. One that cannot be read is left out.
    pub fn read_list(mission: &Object<'a>, tick_hz: u32) -> Vec<Self> {
        let read = |entry: Field<'a>| {
            let object = entry.object(&NAMES)?;
            let at_s = object.require("at_s").and_then(|it| it.number(TIMES_S));
            let command = Self::read(object, at_s.unwrap_or(0.0))?;
            if let Verb::Spawn(spawn) = &command.verb {
                spawn.flock.warn_if_spawned_late(command.at_s, tick_hz);
            }
            Some(command)
        };
        mission.entries("commands", MAX_COMMANDS, "").filter_map(read).collect()
    }

    fn read_live(field: &Field<'a>) -> Option<Self> {
        let object = field.object(&NAMES)?;
        if let Some(at_s) = object.get("at_s") {
            at_s.refuse(
                "is for a mission's commands; a live one applies at the next tick, so remove it",
            );
        }
        Self::read(object, 0.0)
    }

    fn read(object: Object<'a>, at_s: f64) -> Option<Self> {
        let id = object.get("id").and_then(|it| id().read(&it));
        Some(Self { verb: VerbDraft::read(&object)?, object, at_s, id })
    }
}
