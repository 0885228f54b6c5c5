//! A job's specification: its mission and its output options, as they are stored for the workers.

use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use swarmtrack_input::{self as input, Error, Problem, Syntax, Value, spells};
use swarmtrack_mission::{Defaults, Plan};
use swarmtrack_output::{Format, Options};
use swarmtrack_run::{Kinds, Pairs, both, check_options, mission_json, read_options};
use swarmtrack_settings::{Limits, raise};

use crate::stored::JobRecord;

/// The formats in which the sectors' documents can be concatenated. The first is the default.
pub const FORMATS: [Format; 3] = [Format::NdJson, Format::GeoJsonSeq, Format::Csv];

const KEY_OPTIONS: &[&str] = &["events", "kinds"];

/// The output options of a job.
#[derive(Clone, Debug)]
pub struct JobOptions {
    /// How its tracks are written.
    pub options: Options,
    /// The kinds of event in its answer key, or `None` if it keeps no key.
    pub(crate) kinds: Option<Kinds>,
    query: Pairs,
}

impl JobOptions {
    /// Reads the output options, `events` and `kinds`.
    pub fn read(query: Pairs) -> Result<Self, Error> {
        let is_key_option = |(key, _): &(String, _)| KEY_OPTIONS.iter().any(|it| spells(key, it));
        let (key, tracks): (Pairs, Pairs) = query.iter().cloned().partition(is_key_option);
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
        let given = root.object(KEY_OPTIONS)?;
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

/// Refuses a job that passes the limits. The limits of one run apply to its largest sector, whose
/// plan is returned.
pub fn admit(limits: &Limits, plan: &Plan, job_options: &JobOptions) -> Result<Plan, Error> {
    let (sectors, most) = (plan.mission.sectors, limits.queued_sectors);
    if u64::from(sectors) > most {
        let raise = raise("queued_sectors");
        let message =
            format!("this server queues at most {most}, not {sectors}; use fewer, or {raise}");
        return Err(Error::Invalid(vec![Problem { path: "sectors".into(), message }]));
    }
    check_options(plan, &job_options.options)?;
    let largest = plan.sector_outlines().into_iter().max_by_key(|it| it.drones);
    let largest = plan.sector(largest.map_or(0, |it| it.sector))?;
    let admit = if job_options.kinds.is_some() { Limits::admit_with_key } else { Limits::admit };
    admit(limits, &largest)?;
    Ok(largest)
}

/// Everything that a worker needs to fly a job. It is kept in the store, since a mission may be
/// larger than a NATS message.
#[derive(Debug, Serialize, Deserialize)]
pub struct JobSpec {
    /// A copy of the job's first record, in case the broker loses the original.
    pub(crate) job: JobRecord,
    /// Resolved, so that every worker has the same `start_time`.
    mission: String,
    /// The warnings about the original mission. The resolved one would not raise all of them again.
    warnings: Vec<String>,
    query: Pairs,
}

impl JobSpec {
    /// It is CPU-bound, so keep it off the async runtime.
    pub fn new(plan: &Plan, job_options: JobOptions) -> Self {
        let job = JobRecord {
            format: job_options.options.format.keyword().into(),
            has_events: job_options.kinds.is_some(),
            drone_count: plan.cost.drones,
            sectors: plan.mission.sectors,
            ..JobRecord::default()
        };
        Self {
            job,
            mission: mission_json(plan),
            warnings: plan.warnings.clone(),
            query: job_options.query,
        }
    }

    pub(crate) fn plan(self) -> Result<(Plan, JobOptions), Error> {
        let tree = input::parse(self.mission.as_bytes(), Some(Syntax::Json))?;
        let mut plan = Plan::new(&tree, Defaults::finite(SystemTime::now()))?;
        plan.warnings = self.warnings;
        Ok((plan, JobOptions::read(self.query)?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stored::decode;

    /// As the first release wrote it, with the mission cut short. It must never be edited.
    const SPEC: &str = r#"{"format_version":1,"job":{"id":"01a2b3c4d5e6000000000001","version":"0.1.0",
        "state":"queued","error":null,"format":"csv","has_events":false,"drone_count":25,"sectors":2,
        "done":[],"bytes":0,"max_bytes":1000,"round":0,"is_queued":false,"is_removed":false,
        "created_unix_ms":1798761600000,"changed_unix_ms":1798761600000},
        "mission":"{\"lat\":1,\"lon\":2,\"sectors\":2}","warnings":["seed: beware"],
        "query":[["format","csv"],["events","false"]]}"#;

    #[test]
    fn the_first_format_is_still_read() {
        let (plan, job_options) =
            decode::<JobSpec>("job spec", SPEC.as_bytes()).unwrap().plan().unwrap();
        assert_eq!((plan.mission.sectors, plan.warnings), (2, vec!["seed: beware".into()]));
        assert_eq!((job_options.options.format, job_options.kinds), (Format::Csv, None));
    }
}
