//! The answer key as one JSON document, written as the run goes, and read back whole.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};

use serde::{Deserialize, Serialize};
use swarmtrack_answer_key::{Event, EventRecord, KINDS, OpenEncounter, to_thousandths};
use swarmtrack_input::{self as input, Error, Field, Value};
use utoipa::ToSchema;

use crate::sectors::{merge_warnings, min_distance_m};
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
        self.contains(event.kind.keyword())
    }

    fn contains(&self, keyword: &str) -> bool {
        self.0.as_ref().is_none_or(|kinds| kinds.contains(&keyword))
    }
}

/// Writes the events of a run from [`Run::start_with_key`], one on each line.
pub struct KeyWriter<'a> {
    out: BufWriter<&'a mut dyn Write>,
    kinds: Kinds,
    summary: KeySummary,
}

/// What a correct platform should have noticed.
#[derive(Clone, Debug, PartialEq, Deserialize, ToSchema)]
pub struct AnswerKey {
    /// The resolved mission.
    #[schema(value_type = swarmtrack_mission::Mission)]
    pub mission: serde_json::Value,
    /// In order of time.
    pub events: Vec<EventRecord>,
    /// Totals and warnings.
    pub summary: KeySummary,
}

/// The `summary` of an answer key.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct KeySummary {
    /// How many events are listed.
    pub event_count: u64,
    /// The same, for each kind that has any.
    pub counts: BTreeMap<String, u64>,
    /// The pairs that are still too close at the end.
    pub open_encounters: Vec<OpenEncounter>,
    /// As in the tracks' summary.
    #[schema(required)]
    pub closest_m: Option<f64>,
    /// What was accepted but may not be what was meant, and what the key lacks.
    pub warnings: Vec<String>,
}

impl KeySummary {
    fn count(&mut self, keyword: &str) {
        self.event_count += 1;
        match self.counts.get_mut(keyword) {
            Some(count) => *count += 1,
            None => _ = self.counts.insert(keyword.into(), 1),
        }
    }

    /// Adds the next sector's summary to this one.
    pub fn add(&mut self, other: Self) {
        self.event_count += other.event_count;
        for (kind, count) in other.counts {
            *self.counts.entry(kind).or_default() += count;
        }
        self.open_encounters.extend(other.open_encounters);
        self.closest_m = min_distance_m(self.closest_m, other.closest_m);
        merge_warnings(&mut self.warnings, other.warnings);
    }
}

impl<'a> KeyWriter<'a> {
    /// Writes what comes before the events.
    pub fn start(run: &Run, kinds: Kinds, out: &'a mut dyn Write) -> io::Result<Self> {
        let mut out = BufWriter::with_capacity(crate::write::BUFFER_BYTES, out);
        write!(out, r#"{{"mission":{},"events":["#, mission_json(run.plan()))?;
        Ok(Self { out, kinds, summary: KeySummary::default() })
    }

    /// Writes the wanted ones among the run's next events.
    pub fn push(&mut self, run: &Run, events: &[Event]) -> io::Result<()> {
        for event in events.iter().filter(|event| self.kinds.admit(event)) {
            let is_first = self.summary.event_count == 0;
            self.out.write_all(if is_first { b"\n" } else { b",\n" })?;
            self.summary.count(event.kind.keyword());
            let record = event.to_record(run.roster(), run.plan.start_unix_ms);
            serde_json::to_writer(&mut self.out, &record)?;
        }
        Ok(())
    }

    /// Adds a run that has ended to the summary.
    pub(crate) fn end_sector(&mut self, run: &Run) {
        // An open encounter stands for the `proximity_ended` that never came.
        let recorder = run.recorder.as_ref().filter(|_| self.kinds.contains("proximity_ended"));
        self.summary.add(KeySummary {
            open_encounters: recorder
                .map_or_else(Vec::new, |recorder| recorder.detector.open_encounters(run.roster())),
            closest_m: run.summary().closest_m.map(to_thousandths),
            warnings: [run.plan().warnings.clone(), run.warnings()].concat(),
            ..KeySummary::default()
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
