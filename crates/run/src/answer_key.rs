//! The answer key as one JSON document, written as the run goes.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};

use serde::{Deserialize, Serialize};
use swarmtrack_answer_key::{Event, EventJson, KINDS};
use swarmtrack_mission::input::{self, Error, Field, Value};

use crate::sectors::{closer, merge_warnings};
use crate::{Run, mission_json};

/// The kinds of event that are wanted. The default is all.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Kinds(Option<Vec<&'static str>>);

impl Kinds {
    /// Reads an object that holds the option `kinds` and nothing else.
    pub fn from_options(tree: &Value) -> Result<Self, Error> {
        let read = |root: Field| Some(Self::read(root.object(&["kinds"])?.get("kinds")));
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
    /// Of the present sector.
    counts: BTreeMap<&'static str, u64>,
    /// Of those before it.
    summary: KeySummary,
}

/// The `summary` of an answer key.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct KeySummary {
    event_count: u64,
    counts: BTreeMap<String, u64>,
    open_encounters: Vec<serde_json::Value>,
    closest_m: Option<f64>,
    warnings: Vec<String>,
}

impl KeySummary {
    /// Takes in the next sector's.
    pub fn add(&mut self, other: Self) {
        self.event_count += other.event_count;
        for (kind, count) in other.counts {
            *self.counts.entry(kind).or_default() += count;
        }
        self.open_encounters.extend(other.open_encounters);
        self.closest_m = closer(self.closest_m, other.closest_m);
        merge_warnings(&mut self.warnings, other.warnings);
    }
}

impl<'a> KeyWriter<'a> {
    /// Writes what comes before the events.
    pub fn start(run: &Run, kinds: Kinds, out: &'a mut dyn Write) -> io::Result<Self> {
        let mut out = BufWriter::with_capacity(crate::write::BUFFER_BYTES, out);
        write!(out, r#"{{"mission":{},"events":["#, mission_json(run.plan()))?;
        Ok(Self { out, kinds, counts: BTreeMap::new(), summary: KeySummary::default() })
    }

    /// Writes the wanted ones among the run's next events.
    pub fn push(&mut self, run: &Run, events: &[Event]) -> io::Result<()> {
        for event in events.iter().filter(|event| self.kinds.admit(event)) {
            let is_first = self.counts.is_empty() && self.summary.event_count == 0;
            self.out.write_all(if is_first { b"\n" } else { b",\n" })?;
            *self.counts.entry(event.kind()).or_default() += 1;
            serde_json::to_writer(&mut self.out, &run.event_json(event))?;
        }
        Ok(())
    }

    /// Adds a run that has ended to the summary.
    pub(crate) fn end_sector(&mut self, run: &Run) {
        let open = run.witness.key.iter().flat_map(|key| key.open_encounters());
        let open = open.filter(|event| self.kinds.admit(event));
        let counts = std::mem::take(&mut self.counts);
        self.summary.add(KeySummary {
            event_count: counts.values().sum(),
            counts: counts.into_iter().map(|(kind, count)| (kind.into(), count)).collect(),
            open_encounters: open.map(|event| serde_json::json!(run.event_json(&event))).collect(),
            closest_m: run.summary().closest_m.map(|meters| (meters * 1e3).round() / 1e3),
            warnings: [run.plan().warnings.clone(), run.warnings()].concat(),
        });
    }

    /// Writes the summary, and flushes.
    pub(crate) fn close(mut self) -> io::Result<()> {
        self.out.write_all(b"\n],\"summary\":")?;
        serde_json::to_writer(&mut self.out, &self.summary)?;
        self.out.write_all(b"}\n")?;
        self.out.flush()
    }

    /// Ends the key of a run that has one sector.
    pub fn finish(mut self, run: &Run) -> io::Result<()> {
        self.end_sector(run);
        self.close()
    }
}

impl Run {
    fn event_json<'a>(&'a self, event: &'a Event) -> EventJson<'a> {
        EventJson { event, roster: self.roster(), start_unix_ms: self.plan.start_unix_ms }
    }
}
