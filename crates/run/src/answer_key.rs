//! The answer key as one JSON document, written as the run goes, and read back whole.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};

use serde::{Deserialize, Serialize};
use swarmtrack_answer_key::{ClockMark, Event, EventRecord, KINDS, OpenEncounter, to_thousandths};
use swarmtrack_input::{self as input, Error, Field, Value};
use utoipa::ToSchema;

use crate::sectors::{merge_warnings, min_distance_m};
use crate::{Delivery, Run, mission_json};

/// The release that writes a key.
pub const GENERATOR: &str = concat!("swarmtrack ", env!("CARGO_PKG_VERSION"));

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

    /// The wanted kinds, unless all are.
    pub fn listed(&self) -> Option<&[&'static str]> {
        self.0.as_deref()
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
    /// Whether the mission is still to be written, after the events.
    is_mission_last: bool,
}

/// What a correct platform should have noticed.
#[derive(Clone, Debug, PartialEq, Deserialize, ToSchema)]
pub struct AnswerKey {
    /// Only in the key of one sector: its number.
    #[schema(nullable = false)]
    pub sector: Option<u32>,
    /// The release that wrote it. The first one left this out.
    #[schema(nullable = false)]
    pub generator: Option<String>,
    /// Only if the option `kinds` narrowed the events: the kinds that are listed.
    #[schema(nullable = false)]
    pub kinds: Option<Vec<String>>,
    /// How the reports were sent.
    #[serde(flatten)]
    pub delivery: Delivery,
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
    /// Only for a feed or a simulation: its start, and each change of its pace.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub wall_clock: Vec<ClockMark>,
    /// Only for a feed or a simulation that had not reached the mission's end: how far it had come.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub stopped_s: Option<f64>,
}

/// What a key begins with. `sector` is first, so that a job can cut it off when it joins keys.
#[derive(Serialize)]
struct KeyHead<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    sector: Option<u32>,
    generator: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    kinds: Option<&'a [&'static str]>,
    #[serde(flatten)]
    delivery: &'a Delivery,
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
    pub fn start(
        run: &Run,
        kinds: Kinds,
        delivery: &Delivery,
        out: &'a mut dyn Write,
    ) -> io::Result<Self> {
        Self::open(run, kinds, delivery, out, false)
    }

    /// The same for a run that takes live commands. Its mission must hold them all, so it comes last.
    pub fn start_commanded(
        run: &Run,
        kinds: Kinds,
        delivery: &Delivery,
        out: &'a mut dyn Write,
    ) -> io::Result<Self> {
        Self::open(run, kinds, delivery, out, true)
    }

    fn open(
        run: &Run,
        kinds: Kinds,
        delivery: &Delivery,
        out: &'a mut dyn Write,
        is_mission_last: bool,
    ) -> io::Result<Self> {
        let mut out = BufWriter::with_capacity(crate::write::BUFFER_BYTES, out);
        let sector = run.plan().scenario.sector.map(|sector| sector.number);
        let head = KeyHead { sector, generator: GENERATOR, kinds: kinds.listed(), delivery };
        let mut head = serde_json::to_string(&head)?;
        // The object stays open for the members that follow.
        head.pop();
        out.write_all(head.as_bytes())?;
        if !is_mission_last {
            write!(out, r#","mission":{}"#, mission_json(run.plan()))?;
        }
        out.write_all(br#","events":["#)?;
        Ok(Self { out, kinds, summary: KeySummary::default(), is_mission_last })
    }

    /// Records how a flight against the clock was paced, and where it stopped if that was early.
    pub fn set_timing(&mut self, wall_clock: Vec<ClockMark>, stopped_s: Option<f64>) {
        (self.summary.wall_clock, self.summary.stopped_s) = (wall_clock, stopped_s);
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
        self.out.write_all(b"\n]")?;
        self.write_summary()
    }

    fn write_summary(mut self) -> io::Result<()> {
        self.out.write_all(br#","summary":"#)?;
        serde_json::to_writer(&mut self.out, &self.summary)?;
        self.out.write_all(b"}\n")?;
        self.out.flush()
    }

    /// Ends the key of a run that has one sector.
    pub fn finish(mut self, run: &Run) -> io::Result<()> {
        self.end_sector(run);
        self.out.write_all(b"\n]")?;
        if self.is_mission_last {
            self.out.write_all(br#","mission":"#)?;
            serde_json::to_writer(&mut self.out, &run.mission_flown(run.flown_s()))?;
        }
        self.write_summary()
    }
}
