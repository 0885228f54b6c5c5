//! Live commands: each is answered once, and what is kept of them is bounded.

use std::collections::{HashMap, VecDeque};

use metrics::counter;
use serde::Serialize;
use swarmtrack_mission::input::{Error, Problem, Value};
use swarmtrack_model::Command;
use swarmtrack_run::{Applied, Run, mission_json};
use utoipa::ToSchema;

use crate::{Bounds, meters};

/// As the command reader has it. A longer id is refused there, and is neither echoed nor kept.
const MAX_ID_CHARS: usize = 128;

/// Refusals that are remembered by id. One that is forgotten is judged anew, which is safe, since
/// it was never applied.
const KEPT_REFUSALS: usize = 1000;

/// Room in the mission for the digits of a command's `at_s`, and a comma.
const TIME_BYTES: usize = 24;

/// A command as a caller sent it.
#[derive(Clone, Debug)]
pub struct Order {
    /// The caller's name for it.
    pub id: Option<String>,
    tree: Value,
}

impl Order {
    /// Only the `id` is read now, so that even a refusal can name it.
    pub fn new(tree: Value) -> Self {
        let id = match tree.member("id") {
            Some(Value::Text(id) | Value::Number(id)) => Some(id),
            _ => None,
        };
        Self { id: id.filter(|id| (1..=MAX_ID_CHARS).contains(&id.chars().count())).cloned(), tree }
    }
}

/// A command was applied.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Ack {
    #[schema(example = "ack")]
    r#type: &'static str,
    /// The command's, if it had one.
    #[schema(required)]
    id: Option<String>,
    /// The time of the tick where it applied.
    at_s: f64,
    /// How many drones it was for.
    drone_count: usize,
    /// What was accepted, but may not be what was meant.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

/// Why a command changed nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Refused {
    /// The command is at fault.
    #[error(transparent)]
    Invalid(#[from] Error),
    /// The simulation takes no more.
    #[error("{0}")]
    Closed(String),
}

/// One simulation's answers so far.
#[derive(Debug)]
pub(crate) struct Orders {
    bounds: Bounds,
    accepted: usize,
    mission_bytes: usize,
    answers: HashMap<String, Result<Ack, Refused>>,
    /// The ids of the refusals among `answers`, oldest first.
    refused: VecDeque<String>,
}

impl Orders {
    pub fn new(bounds: Bounds, run: &Run) -> Self {
        let mission_bytes = mission_json(run.plan()).len();
        Self { bounds, accepted: 0, mission_bytes, answers: HashMap::new(), refused: [].into() }
    }

    pub fn answer(&mut self, order: Order, run: &mut Run, has_ended: bool) -> Result<Ack, Refused> {
        if let Some(first) = order.id.as_ref().and_then(|id| self.answers.get(id)) {
            counter!(meters::COMMANDS, "outcome" => "repeated").increment(1);
            return first.clone();
        }
        let answer = if has_ended || run.is_over() {
            Err(Refused::Closed("the simulation has ended, and takes no more commands".into()))
        } else {
            self.apply(&order, run)
        };
        let outcome = if answer.is_ok() { "applied" } else { "refused" };
        counter!(meters::COMMANDS, "outcome" => outcome).increment(1);
        if let Some(id) = order.id {
            if answer.is_err() {
                self.refused.push_back(id.clone());
            }
            self.answers.insert(id, answer.clone());
            if self.refused.len() > KEPT_REFUSALS {
                self.refused.pop_front().map(|oldest| self.answers.remove(&oldest));
            }
        }
        answer
    }

    fn apply(&mut self, order: &Order, run: &mut Run) -> Result<Ack, Refused> {
        let full = |limit: String| {
            Refused::Closed(format!(
                "the simulation keeps every command for its replay, and has reached this server's \
                 limit of {limit}; start another, or raise that setting"
            ))
        };
        if self.accepted >= self.bounds.commands {
            return Err(full(format!("{} commands (limits.commands)", self.bounds.commands)));
        }
        let command = run.read_command(&order.tree)?;
        let json = serde_json::to_vec(&command.resolved).expect("plain data always serializes");
        let mission_bytes = self.mission_bytes + json.len() + TIME_BYTES;
        if mission_bytes > self.bounds.mission_bytes {
            return Err(full(format!(
                "{} bytes in a mission (limits.body_bytes)",
                self.bounds.mission_bytes
            )));
        }
        self.admit(&command.command, run)?;
        let warnings = command.warnings.clone();
        let Applied { at_s, drone_count } = run.apply(command)?;
        (self.accepted, self.mission_bytes) = (self.accepted + 1, mission_bytes);
        Ok(Ack { r#type: "ack", id: order.id.clone(), at_s, drone_count, warnings })
    }

    fn admit(&self, command: &Command, run: &Run) -> Result<(), Error> {
        let Some((path, cost)) = run.cost_with(command) else { return Ok(()) };
        self.bounds.admit(cost).map_err(|excess| {
            let message = format!("the simulation would have {excess}");
            Error::Invalid(vec![Problem { path: path.into(), message }])
        })
    }
}
