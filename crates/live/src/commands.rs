//! Applies live commands. A repeated id gets its first answer again, and the memory that commands
//! take is bounded.

use std::collections::{HashMap, VecDeque};
use std::fmt::Debug;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use metrics::counter;
use serde::Serialize;
use swarmtrack_input::{Error, Problem, Value};
use swarmtrack_mission::LiveCommand;
use swarmtrack_model::Command;
use swarmtrack_run::{Applied, Run, mission_json};
use swarmtrack_settings::Limits;
use utoipa::ToSchema;
use utoipa::openapi::{ObjectBuilder, Type};

use crate::stored::{CommandRecord, Journal};
use crate::telemetry;

/// The same limit as the command reader's. A longer id is refused there, and is neither echoed nor
/// kept.
pub(crate) const MAX_ID_CHARS: usize = 128;

/// How many refusals are remembered by id. A forgotten command that is sent again is checked again,
/// which is safe, since it was never applied.
const KEPT_REFUSALS: usize = 1000;

/// Room in the mission for the digits of a command's `at_s`, and a comma.
const TIME_BYTES: usize = 24;

/// A command whose caller has left still applies, unless checking its route takes longer than this.
const ABANDONED_TIME: Duration = Duration::from_secs(1);

/// A command as a caller sent it.
#[derive(Clone, Debug)]
pub struct CommandRequest {
    /// The caller's name for it.
    pub id: Option<String>,
    tree: Value,
    /// Whoever waits for the answer holds the other end.
    pub(crate) caller: Weak<()>,
    held: Option<Arc<dyn Debug + Send + Sync>>,
}

impl CommandRequest {
    /// Only the `id` is read now, so that even a refusal can name it.
    pub fn new(tree: Value) -> Self {
        Self { id: message_id(&tree), tree, caller: Weak::new(), held: None }
    }

    /// Keeps `permit` for as long as the command takes up memory, even if its caller leaves.
    pub fn holding(mut self, permit: impl Debug + Send + Sync + 'static) -> Self {
        self.held = Some(Arc::new(permit));
        self
    }
}

/// The `id` of a client's message, if it has one that can be echoed.
pub fn message_id(message: &Value) -> Option<String> {
    let (Value::Text(id) | Value::Number(id)) = message.member("id")? else { return None };
    (1..=MAX_ID_CHARS).contains(&id.chars().count()).then(|| id.clone())
}

/// A command was applied.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Ack {
    #[schema(schema_with = ack_tag)]
    r#type: &'static str,
    /// The command's, if it had one.
    #[schema(required)]
    id: Option<String>,
    /// The time of the tick where it applied.
    at_s: f64,
    /// How many drones it was for.
    pub(crate) drone_count: usize,
    /// What was accepted, but may not be what was meant.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

fn ack_tag() -> ObjectBuilder {
    ObjectBuilder::new().schema_type(Type::String).enum_values(Some(["ack"]))
}

/// Why a command changed nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum CommandError {
    /// The command is invalid.
    #[error(transparent)]
    Invalid(#[from] Error),
    /// The simulation has ended, or has reached a limit on commands.
    #[error("{0}")]
    Closed(String),
    /// It cannot be stored, so it would not outlive the server. It may be sent again.
    #[error("{0}")]
    NotStored(String),
    /// Its caller left while its route was being checked. It may be sent again.
    #[error("the command was abandoned")]
    Abandoned,
}

/// Checks and applies one simulation's commands, and remembers their answers.
#[derive(Debug)]
pub(crate) struct CommandHandler {
    limits: Limits,
    accepted: usize,
    mission_bytes: usize,
    answers: HashMap<String, Result<Ack, CommandError>>,
    /// The ids of the refusals among `answers`, oldest first.
    refused: VecDeque<String>,
}

impl CommandHandler {
    pub fn new(limits: Limits, run: &Run) -> Self {
        let mission_bytes = mission_json(run.plan()).len();
        Self { limits, accepted: 0, mission_bytes, answers: HashMap::new(), refused: [].into() }
    }

    pub fn answer(
        &mut self,
        command: CommandRequest,
        run: &mut Run,
        has_ended: bool,
        journal: Option<&mut Journal>,
    ) -> Result<Ack, CommandError> {
        if let Some(first) = command.id.as_ref().and_then(|id| self.answers.get(id)) {
            counter!(telemetry::COMMANDS, "outcome" => "repeated").increment(1);
            return first.clone();
        }
        let answer = if has_ended || run.is_over() {
            Err(CommandError::Closed("the simulation has ended, and takes no more commands".into()))
        } else {
            self.apply(&command, run, journal)
        };
        let outcome = if answer.is_ok() { "applied" } else { "refused" };
        counter!(telemetry::COMMANDS, "outcome" => outcome).increment(1);
        let may_be_resent =
            matches!(answer, Err(CommandError::NotStored(_) | CommandError::Abandoned));
        if let Some(id) = command.id.filter(|_| !may_be_resent) {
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

    /// Counts and remembers a command that was acknowledged before a restart.
    pub fn restore(&mut self, record: CommandRecord, drone_count: usize) {
        let CommandRecord { id, at_s, warnings, command, .. } = record;
        self.accepted += 1;
        self.mission_bytes += command.len() + r#""at_s":0.0,"#.len() + TIME_BYTES;
        if let Some(key) = id.clone() {
            self.answers.insert(key, Ok(Ack { r#type: "ack", id, at_s, drone_count, warnings }));
        }
    }

    fn apply(
        &mut self,
        sent: &CommandRequest,
        run: &mut Run,
        journal: Option<&mut Journal>,
    ) -> Result<Ack, CommandError> {
        let full = |limit: String| {
            CommandError::Closed(format!(
                "the simulation keeps every command for its replay, and has reached this server's \
                 limit of {limit}; start another, or raise that setting"
            ))
        };
        if self.accepted >= self.limits.commands {
            return Err(full(format!("{} commands (limits.commands)", self.limits.commands)));
        }
        let command = run.read_command(&sent.tree)?;
        let json = serde_json::to_vec(&command.resolved).expect("plain data always serializes");
        let mission_bytes = self.mission_bytes + json.len() + TIME_BYTES;
        if mission_bytes > self.limits.body_bytes {
            return Err(full(format!(
                "{} bytes in a mission (limits.body_bytes)",
                self.limits.body_bytes
            )));
        }
        self.admit(&command.command, run)?;
        let warnings = command.warnings.clone();
        let Applied { at_s, drone_count } = match journal {
            Some(journal) => store_and_apply(command, sent, run, &self.limits, journal)?,
            None => apply_in_time(command, sent, run, &self.limits)?,
        };
        (self.accepted, self.mission_bytes) = (self.accepted + 1, mission_bytes);
        Ok(Ack { r#type: "ack", id: sent.id.clone(), at_s, drone_count, warnings })
    }

    fn admit(&self, command: &Command, run: &mut Run) -> Result<(), Error> {
        run.admit(command, |cost| self.limits.admit_tick(cost)).map_err(|(path, excess)| {
            let message = format!("the simulation would have {excess}");
            Error::Invalid(vec![Problem { path: path.into(), message }])
        })
    }
}

/// The command is stored first, since one that has applied cannot be undone if the disk is full.
fn store_and_apply(
    command: LiveCommand,
    sent: &CommandRequest,
    run: &mut Run,
    limits: &Limits,
    journal: &mut Journal,
) -> Result<Applied, CommandError> {
    journal.append(sent.id.clone(), &command, run.flown_s()).map_err(|error| {
        CommandError::NotStored(format!(
            "the command cannot be stored, and changed nothing: {error}; make room in the server's \
             state folder, and send it again"
        ))
    })?;
    let began = Instant::now();
    let applied = apply_in_time(command, sent, run, limits).inspect_err(|_| journal.retract())?;
    journal.snapshots.note_work(run, began.elapsed());
    journal.confirm(applied.drone_count);
    Ok(applied)
}

/// The simulation stands still while a command's route is checked, so that has a time limit.
fn apply_in_time(
    command: LiveCommand,
    sent: &CommandRequest,
    run: &mut Run,
    limits: &Limits,
) -> Result<Applied, CommandError> {
    let (began, most, caller) = (Instant::now(), limits.planning_timeout, sent.caller.clone());
    let is_abandoned = move || caller.strong_count() == 0 && began.elapsed() > ABANDONED_TIME;
    let is_overdue = move || began.elapsed() > most;
    let was_abandoned = is_abandoned.clone();
    run.apply_unless(command, move || is_abandoned() || is_overdue()).map_err(|refusal| {
        if was_abandoned() {
            CommandError::Abandoned
        } else if is_overdue() {
            limits.planned_too_long("do").into()
        } else {
            refusal.into()
        }
    })
}
