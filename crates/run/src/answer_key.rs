//! The answer key as one JSON document, written as the run goes.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};

use serde::Serialize;
use swarmtrack_key::{Event, EventJson, KINDS};
use swarmtrack_mission::input::{self, Error, Field, Value};

use crate::{Run, mission_json};

/// The kinds of event that are wanted. The default is all.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Kinds(Option<Vec<&'static str>>);

impl Kinds {
    /// Reads an object that holds the option `kinds` and nothing else.
    pub fn from_options(tree: &Value) -> Result<Self, Error> {
        let read = |root: Field| Some(Self::read(root.object(&["kinds"], &[])?.get("kinds")));
        Ok(input::read(tree, read)?.value)
    }

    /// Reads the value of the option `kinds`, which may be left out.
    pub fn read(list: Option<Field>) -> Self {
        let choices: Vec<_> = KINDS.iter().map(|&kind| (kind, kind)).collect();
        Self(list.and_then(|list| match list.keywords(&choices)? {
            none if none.is_empty() => list.expected("kinds of event, with commas between"),
            kinds => Some(kinds),
        }))
    }

    /// Whether this event is wanted.
    pub fn admit(&self, event: &Event) -> bool {
        self.0.as_ref().is_none_or(|kinds| kinds.contains(&event.kind()))
    }
}

/// Writes the events of a run from [`Run::start_with_key`], one on each line.
pub struct KeyWriter<'a> {
    out: BufWriter<&'a mut dyn Write>,
    kinds: Kinds,
    counts: BTreeMap<&'static str, u64>,
}

#[derive(Serialize)]
struct Summary<'a> {
    event_count: u64,
    counts: &'a BTreeMap<&'static str, u64>,
    open_encounters: Vec<EventJson<'a>>,
    closest_m: Option<f64>,
    warnings: Vec<String>,
}

impl<'a> KeyWriter<'a> {
    /// Writes what comes before the events.
    pub fn start(run: &Run, kinds: Kinds, out: &'a mut dyn Write) -> io::Result<Self> {
        let mut out = BufWriter::with_capacity(crate::write::BUFFER_BYTES, out);
        write!(out, r#"{{"mission":{},"events":["#, mission_json(run.plan()))?;
        Ok(Self { out, kinds, counts: BTreeMap::new() })
    }

    /// Writes the wanted ones among the run's next events.
    pub fn push(&mut self, run: &Run, events: &[Event]) -> io::Result<()> {
        for event in events.iter().filter(|event| self.kinds.admit(event)) {
            self.out.write_all(if self.counts.is_empty() { b"\n" } else { b",\n" })?;
            *self.counts.entry(event.kind()).or_default() += 1;
            serde_json::to_writer(&mut self.out, &run.event_json(event))?;
        }
        Ok(())
    }

    /// Writes the summary, and flushes.
    pub fn finish(mut self, run: &Run) -> io::Result<()> {
        let open = run.witness.key.iter().flat_map(|key| key.open_encounters());
        let open: Vec<_> = open.filter(|event| self.kinds.admit(event)).collect();
        let summary = Summary {
            event_count: self.counts.values().sum(),
            counts: &self.counts,
            open_encounters: open.iter().map(|event| run.event_json(event)).collect(),
            closest_m: run.summary().closest_m.map(|meters| (meters * 1e3).round() / 1e3),
            warnings: [run.plan().warnings.clone(), run.warnings()].concat(),
        };
        self.out.write_all(b"\n],\"summary\":")?;
        serde_json::to_writer(&mut self.out, &summary)?;
        self.out.write_all(b"}\n")?;
        self.out.flush()
    }
}

impl Run {
    fn event_json<'a>(&'a self, event: &'a Event) -> EventJson<'a> {
        EventJson { event, roster: self.roster(), start_unix_ms: self.plan.start_unix_ms }
    }
}
