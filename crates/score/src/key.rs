//! An answer key as the grader needs it: the plan to fly again, and a digest of each event.

use std::collections::HashMap;
use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Read;
use std::time::SystemTime;

use serde::Deserialize;
use serde::de::{SeqAccess, Visitor};
use swarmtrack_answer_key::{ClockMark, EventKind, EventRecord};
use swarmtrack_input::{self as input, Error, Problem, Syntax, quote};
use swarmtrack_mission::{Defaults, Plan};
use swarmtrack_output::{Altitude, Options};
use swarmtrack_run::{Delivery, GENERATOR, KeySummary};

use crate::alerts::zone_or_rule;
use crate::refusal;
use crate::table::text_reader;

/// An answer key that has been read, with its mission planned.
#[derive(Debug)]
pub struct Key {
    pub(crate) plan: Plan,
    pub(crate) delivery: Delivery,
    pub(crate) wall_clock: Vec<ClockMark>,
    /// How far a feed or a simulation had come, if that was not the mission's end.
    pub(crate) stopped_s: Option<f64>,
    generator: Option<String>,
    kinds: Option<Vec<String>>,
    events: Events,
}

#[derive(Deserialize)]
#[serde(expecting = "an answer key, with mission, events and summary")]
struct Document {
    sector: Option<u32>,
    generator: Option<String>,
    kinds: Option<Vec<String>>,
    #[serde(flatten)]
    delivery: Delivery,
    mission: serde_json::Value,
    #[serde(deserialize_with = "read_events")]
    events: Events,
    summary: KeySummary,
}

/// What is kept of a key's events, which may be millions.
#[derive(Debug, Default)]
struct Events {
    /// In order of `n`.
    digests: Vec<Digest>,
    /// The times of the events of each kind, drone, and zone or rule, by a hash of the three.
    times: HashMap<u64, Vec<f64>>,
}

#[derive(Debug)]
struct Digest {
    n: u64,
    t_s: f64,
    hash: u64,
    is_confirmed: bool,
}

impl Key {
    /// Reads a key's JSON.
    pub fn read(source: impl Read) -> Result<Self, Error> {
        let mut document: Document =
            serde_json::from_reader(text_reader(source)).map_err(|error| {
                let advice = "a key comes from --events, /v1/events or /v1/simulations/{id}/key";
                refusal("key", format!("cannot be read as an answer key: {error}; {advice}"))
            })?;
        let KeySummary { wall_clock, stopped_s, .. } = document.summary;
        if let Some((mission, stopped_s)) = document.mission.as_object_mut().zip(stopped_s) {
            mission.insert("duration_s".into(), stopped_s.into());
        }
        let plan = plan_of(&document.mission, document.sector).map_err(in_mission)?;
        if !wall_clock.iter().all(|mark| mark.time_scale >= 0.0) {
            return Err(refusal("key", "summary.wall_clock has a negative time_scale"));
        }
        let Document { generator, kinds, delivery, events, .. } = document;
        Ok(Self { plan, delivery, wall_clock, stopped_s, generator, kinds, events })
    }

    /// What grading will fly.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// The end of what was flown.
    pub(crate) fn end_s(&self) -> f64 {
        self.plan.duration_s.unwrap_or_default()
    }

    /// What the reports' heights were measured from.
    pub(crate) fn altitude(&self) -> Altitude {
        let is_named = |(word, _): &&(&str, _)| Some(*word) == self.delivery.altitude.as_deref();
        Altitude::KEYWORDS.iter().find(is_named).map_or_else(Altitude::default, |it| it.1)
    }

    /// How far rounding may have moved a report. Heights are rounded about as finely as degrees.
    pub(crate) fn rounding_m(&self) -> f64 {
        const M_PER_DEG: f64 = 111_700.0;
        /// A platform's geodesy is not ours to the last digit.
        const LEAST_M: f64 = 0.01;
        let decimals = self.delivery.decimals.unwrap_or(Options::default().decimals);
        LEAST_M + M_PER_DEG / 10_f64.powi(decimals.into())
    }

    /// Whether the key lists an event of this kind, drone, and zone or rule, between these times.
    pub(crate) fn has_event(&self, about: [&str; 3], (from_s, until_s): (f64, f64)) -> bool {
        self.events.times.get(&hash_of(about)).is_some_and(|times| {
            let first = times.partition_point(|&time_s| time_s < from_s);
            times.get(first).is_some_and(|&time_s| time_s <= until_s)
        })
    }

    /// Refuses the key unless it has this event of the new flight, or has a reason to lack it.
    pub(crate) fn confirm(&mut self, event: &EventRecord) -> Result<(), Error> {
        let kind = event.kind.keyword();
        let is_listed = self.kinds.as_ref().is_none_or(|kinds| kinds.iter().any(|it| it == kind));
        if !is_listed || event.t_s >= self.compared_until_s() {
            return Ok(());
        }
        let digests = &mut self.events.digests;
        match digests.binary_search_by_key(&event.n, |digest| digest.n) {
            Ok(at) if digests[at].hash == digest_of(event) => {
                digests[at].is_confirmed = true;
                Ok(())
            }
            _ => Err(self.difference(event.n, event.t_s)),
        }
    }

    /// Refuses the key if it has an event that the new flight did not.
    pub(crate) fn confirm_all(&self) -> Result<(), Error> {
        let until_s = self.compared_until_s();
        let extra = self.events.digests.iter().find(|it| !it.is_confirmed && it.t_s < until_s);
        extra.map_or(Ok(()), |extra| Err(self.difference(extra.n, extra.t_s)))
    }

    /// A flight that was stopped may have only a part of its last tick in the key.
    fn compared_until_s(&self) -> f64 {
        let tick_s = 1.0 / f64::from(self.plan.scenario.tick_hz);
        self.stopped_s.map_or(f64::INFINITY, |stopped_s| stopped_s - tick_s)
    }

    fn difference(&self, n: u64, t_s: f64) -> Error {
        let generator = self.generator.as_deref().map_or("the first release".into(), quote);
        refusal(
            "key",
            format!(
                "flying its mission again gives other events, such as number {n} at {t_s} s. \
                 Its generator is {generator}, and this is {GENERATOR}: grade it unedited, with \
                 the build that wrote it, or make the key and the reports again"
            ),
        )
    }
}

fn plan_of(mission: &serde_json::Value, sector: Option<u32>) -> Result<Plan, Error> {
    let tree = input::parse(mission.to_string().as_bytes(), Some(Syntax::Json))?;
    let plan = Plan::new(&tree, Defaults::finite(SystemTime::now()))?;
    match sector {
        Some(number) => plan.sector(number),
        None => Ok(plan),
    }
}

/// Words the problems of the key's mission as problems of the key.
pub(crate) fn in_mission(error: Error) -> Error {
    let problem =
        |text: String| Problem { path: "key".into(), message: format!("mission: {text}") };
    Error::Invalid(error.to_string().lines().map(str::to_owned).map(problem).collect())
}

fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Of the event as this build writes it, so a key that `jq` has laid out anew is still the same.
fn digest_of(event: &EventRecord) -> u64 {
    hash_of(serde_json::to_vec(event).ok())
}

fn read_events<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Events, D::Error> {
    deserializer.deserialize_seq(Events::default())
}

impl<'de> Visitor<'de> for Events {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of events")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Self, A::Error> {
        while let Some(event) = list.next_element::<EventRecord>()? {
            let EventRecord { n, t_s, .. } = event;
            self.digests.push(Digest { n, t_s, hash: digest_of(&event), is_confirmed: false });
            // Faults are too frequent to tell one clock from another.
            if !matches!(event.kind, EventKind::Fault { .. }) {
                for drone in &event.drones {
                    let hash = hash_of([event.kind.keyword(), drone, zone_or_rule(&event.kind)]);
                    self.times.entry(hash).or_default().push(t_s);
                }
            }
        }
        self.digests.sort_by_key(|digest| digest.n);
        Ok(self)
    }
}
