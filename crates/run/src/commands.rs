//! Commands, scheduled and live. Both go through [`Run::carry_out`], between two ticks.
//!
//! A command applies at the first tick at or after its `at_s`. Those of one tick apply in order of
//! `at_s`, then of the mission's list, and live ones last. A live command is recorded at the end of
//! the list with its tick's own time, so a replay meets them all in the same order.

use serde_json::Value as Json;
use swarmtrack_mission::Plan;
use swarmtrack_mission::input::{Error, Problem, Value};
use swarmtrack_model::{Action, Command, Refusal};

use crate::Run;
use crate::run::on_pool;

/// Refused scheduled commands past this many are only counted.
const LISTED_REFUSALS: usize = 100;

/// A command that has been read for the coming tick of one run.
#[derive(Clone, Debug)]
pub struct LiveCommand {
    at_s: f64,
    command: Command,
    /// Resolved, as a mission's `commands` holds it.
    json: String,
    warnings: Vec<String>,
}

impl LiveCommand {
    /// When it applies.
    pub fn at_s(&self) -> f64 {
        self.at_s
    }

    /// What it adds to the size of the mission.
    pub fn json_bytes(&self) -> usize {
        self.json.len() + 1
    }

    /// What its caller should know.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

/// A run's commands: those to come, and what became of the others.
#[derive(Debug)]
pub(crate) struct Agenda {
    /// Positions in the mission's list, the next to apply last.
    waiting: Vec<usize>,
    /// The accepted live commands.
    live_json: Vec<String>,
    refusals: Vec<String>,
    unlisted_refusals: usize,
}

/// Each of the mission's commands with its `at_s`, in the mission's order.
pub(crate) fn scheduled(_: &Plan) -> &[(f64, Command)] {
    &[]
}

impl Agenda {
    pub fn new(plan: &Plan) -> Self {
        let commands = scheduled(plan);
        let mut waiting: Vec<usize> = (0..commands.len()).collect();
        waiting.sort_by(|&one, &other| commands[one].0.total_cmp(&commands[other].0));
        waiting.reverse();
        Self { waiting, live_json: Vec::new(), refusals: Vec::new(), unlisted_refusals: 0 }
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let unlisted = self.unlisted_refusals;
        let rest = (unlisted > 0).then(|| format!("{unlisted} more commands did not apply"));
        self.refusals.iter().cloned().chain(rest)
    }
}

/// The mission as it has been flown. It is written apart from the run, since it can be long.
#[derive(Clone, Debug)]
pub struct MissionFlown {
    mission: swarmtrack_mission::Mission,
    live_json: Vec<String>,
}

impl MissionFlown {
    /// A valid mission, which gives the same flight.
    pub fn to_json(&self) -> Json {
        let mut mission = serde_json::to_value(&self.mission).expect("it is plain data");
        let live = self.live_json.iter().map(|json| json.parse().expect("it was written as JSON"));
        if !self.live_json.is_empty() {
            let mut commands = mission["commands"].as_array().cloned().unwrap_or_default();
            commands.extend(live);
            mission["commands"] = commands.into();
        }
        mission
    }
}

impl Run {
    /// Reads a command for the coming tick. It is good until the run ticks or applies another.
    pub fn read_command(&self, _: &Value) -> Result<LiveCommand, Error> {
        let message = "commands are not built in this version of swarmtrack".into();
        Err(Error::Invalid(vec![Problem { path: "do".into(), message }]))
    }

    /// Applies a live command, and says how many drones it was for. A refusal changes nothing.
    pub fn apply(&mut self, live: LiveCommand) -> Result<usize, Error> {
        let applied = on_pool(|| {
            self.apply_scheduled();
            self.carry_out(&live.command)
        });
        let drone_count = applied.map_err(|Refusal { field, message }| {
            Error::Invalid(vec![Problem { path: field.into(), message }])
        })?;
        self.agenda.live_json.push(live.json);
        Ok(drone_count)
    }

    /// A warning for each scheduled command that could not apply, up to a bound.
    pub fn refusals(&self) -> &[String] {
        &self.agenda.refusals
    }

    /// Whether this names a flock that has been enrolled, or that a scheduled command will spawn.
    pub fn expects_flock(&self, name: &str) -> bool {
        let mut roster = swarmtrack_model::Roster::clone(self.roster());
        for &position in &self.agenda.waiting {
            if let Action::Spawn(spec) = &scheduled(&self.plan)[position].1.action {
                roster.enroll(spec);
            }
        }
        roster.find_flocks(name).is_some()
    }

    /// The mission with every accepted live command, ending at `t_s`.
    pub fn mission_flown(&self, t_s: f64) -> MissionFlown {
        let mut mission = self.plan.mission.clone();
        mission.duration_s = Some(t_s);
        MissionFlown { mission, live_json: self.agenda.live_json.clone() }
    }

    /// Applies the scheduled commands of the coming tick, unless that has been done.
    pub(crate) fn apply_scheduled(&mut self) {
        let now_s = self.tick_start_s(self.progress().ticks_flown);
        while let Some(position) =
            self.agenda.waiting.pop_if(|position| scheduled(&self.plan)[*position].0 <= now_s)
        {
            let (at_s, command) = scheduled(&self.plan)[position].clone();
            let Err(Refusal { field, message }) = self.carry_out(&command) else { continue };
            if self.agenda.refusals.len() < LISTED_REFUSALS {
                self.agenda.refusals.push(format!(
                    "commands[{position}].{field}: {message}; so the command at {at_s} s changed nothing"
                ));
            } else {
                self.agenda.unlisted_refusals += 1;
            }
        }
    }

    fn carry_out(&mut self, command: &Command) -> Result<usize, Refusal> {
        self.world.apply(command)
    }
}
