//! What a job was asked to fly and write, in the form that reaches the workers.

use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use swarmtrack_mission::input::{self, Error, Problem, Syntax, Value, spells};
use swarmtrack_mission::{Defaults, Plan};
use swarmtrack_output::{Format, Options};
use swarmtrack_run::{Kinds, Pairs, both, mission_json, read_options};

use crate::record::Job;

/// Those whose documents can be joined. The first is the default.
pub const FORMATS: [Format; 3] = [Format::NdJson, Format::GeoJsonSeq, Format::Csv];

const OF_THE_KEY: &[&str] = &["events", "kinds"];

/// What a job writes.
#[derive(Clone, Debug)]
pub struct Choices {
    /// Of its tracks.
    pub options: Options,
    /// Of its answer key, if it keeps one.
    pub(crate) kinds: Option<Kinds>,
    query: Pairs,
}

impl Choices {
    /// Whether the job writes an answer key.
    pub fn keeps_key(&self) -> bool {
        self.kinds.is_some()
    }

    /// Reads the output options, `events` and `kinds`.
    pub fn read(query: Pairs) -> Result<Self, Error> {
        let is_of_the_key = |(key, _): &(String, _)| OF_THE_KEY.iter().any(|it| spells(key, it));
        let (key, tracks): (Pairs, Pairs) = query.iter().cloned().partition(is_of_the_key);
        let (options, kinds) = both(read_tracks(tracks), read_key(key))?;
        Ok(Self { options, kinds, query })
    }
}

fn read_tracks(query: Pairs) -> Result<Options, Error> {
    let options = read_options(&Value::from_pairs(query), FORMATS[0])?;
    if FORMATS.contains(&options.format) {
        return Ok(options);
    }
    let message = format!(
        "must be ndjson, geojsonseq or csv, since a job's sectors are joined and {} cannot be",
        options.format.keyword()
    );
    Err(Error::Invalid(vec![Problem { path: "format".into(), message }]))
}

fn read_key(query: Pairs) -> Result<Option<Kinds>, Error> {
    let tree = Value::from_pairs(query);
    let reading = input::read(&tree, |root| {
        let given = root.object(OF_THE_KEY)?;
        match (given.boolean("events").unwrap_or(true), given.get("kinds")) {
            (true, kinds) => Some(Some(Kinds::read(kinds))),
            (false, None) => Some(None),
            (false, Some(kinds)) => {
                kinds.fail("would have no effect with events=false; remove one")
            }
        }
    });
    Ok(reading?.value)
}

/// It is kept in the store, since a mission may be larger than a message.
#[derive(Debug, Serialize, Deserialize)]
pub struct Order {
    /// As it was accepted, in case the broker loses it.
    pub(crate) job: Job,
    /// Resolved, so that every worker has the same `start_time`.
    mission: String,
    /// Resolving has removed the causes of some.
    warnings: Vec<String>,
    query: Pairs,
}

impl Order {
    /// It takes CPU.
    pub fn new(plan: &Plan, choices: Choices) -> Self {
        let job = Job {
            format: choices.options.format.keyword().into(),
            has_events: choices.kinds.is_some(),
            drone_count: plan.cost.drones,
            sectors: plan.mission.sectors,
            ..Job::default()
        };
        Self {
            job,
            mission: mission_json(plan),
            warnings: plan.warnings.clone(),
            query: choices.query,
        }
    }

    pub(crate) fn plan(self) -> Result<(Plan, Choices), Error> {
        let tree = input::parse(self.mission.as_bytes(), Some(Syntax::Json))?;
        let mut plan = Plan::new(&tree, Defaults::finite(SystemTime::now()))?;
        plan.warnings = self.warnings;
        Ok((plan, Choices::read(self.query)?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::decode;

    /// As the first release wrote it, with the mission cut short. It must never be edited.
    const ORDER: &str = r#"{"format_version":1,"job":{"id":"01a2b3c4d5e6000000000001","version":"0.1.0",
        "state":"queued","error":null,"format":"csv","has_events":false,"drone_count":25,"sectors":2,
        "done":[],"bytes":0,"max_bytes":1000,"round":0,"is_queued":false,"is_removed":false,
        "created_unix_ms":1798761600000,"changed_unix_ms":1798761600000},
        "mission":"{\"lat\":1,\"lon\":2,\"sectors\":2}","warnings":["seed: beware"],
        "query":[["format","csv"],["events","false"]]}"#;

    #[test]
    fn the_first_format_is_still_read() {
        let (plan, choices) = decode::<Order>("order", ORDER.as_bytes()).unwrap().plan().unwrap();
        assert_eq!((plan.mission.sectors, plan.warnings), (2, vec!["seed: beware".into()]));
        assert_eq!((choices.options.format, choices.kinds), (Format::Csv, None));
    }
}
