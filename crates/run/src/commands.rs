//! Commands, scheduled and live. Both go through [`Run::carry_out`], between two ticks.
//!
//! A command applies at the first tick at or after its `at_s`. Those of one tick apply in order of
//! `at_s`, then of the mission's list, and live ones last. A live command is recorded at the end of
//! the list with its tick's own time, so a replay meets them all in the same order.

use swarmtrack_mission::input::{Error, Problem, Value};
use swarmtrack_mission::{Cost, LiveCommand, Logbook, Mission, Scheduled};
use swarmtrack_model::{Action, Command, Refusal, Roster};

use crate::Run;
use crate::load::may_gather;
use crate::run::on_pool;

/// Refused scheduled commands past this many are only counted.
const LISTED_REFUSALS: usize = 100;

/// What has become of a run's commands.
#[derive(Debug, Default)]
pub(crate) struct Agenda {
    /// How many of the plan's have had their turn.
    done: usize,
    refusals: Vec<String>,
    unlisted_refusals: usize,
    /// It copies the mission, so it is opened only for the first live command.
    logbook: Option<Box<Logbook>>,
}

impl Agenda {
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let unlisted = self.unlisted_refusals;
        let rest = (unlisted > 0).then(|| format!("{unlisted} more commands did not apply"));
        self.refusals.iter().cloned().chain(rest)
    }
}

/// What a live command did.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Applied {
    /// The start of the tick where it applied.
    pub at_s: f64,
    /// How many drones it was for.
    pub drone_count: usize,
}

impl Run {
    /// Reads a live command. Apply or drop it before the next is read.
    pub fn read_command(&mut self, tree: &Value) -> Result<LiveCommand, Error> {
        self.logbook().read(tree)
    }

    /// Applies a live command before the coming tick, and records it. A refusal changes nothing.
    pub fn apply(&mut self, live: LiveCommand) -> Result<Applied, Error> {
        let applied = on_pool(|| {
            self.apply_scheduled();
            self.carry_out(&live.command)
        });
        let drone_count = applied.map_err(|Refusal { field, message }| {
            Error::Invalid(vec![Problem { path: field.into(), message }])
        })?;
        let at_s = self.tick_start_s(self.progress().ticks_flown);
        self.logbook().accept(live, at_s);
        Ok(Applied { at_s, drone_count })
    }

    /// If the command can make ticks costlier: the field that does it, and their cost afterward,
    /// with whatever is still scheduled.
    pub fn cost_with(&self, command: &Command) -> Option<(&'static str, Cost)> {
        let field = match &command.action {
            Action::Spawn(_) => "flock",
            Action::Resize(_) => "size",
            Action::Set(changes) if changes.rules != Default::default() => "rules",
            Action::Route { .. } if may_gather(&command.select, self.roster()) => "select",
            Action::AddFault(_) => "fault",
            Action::Add(_) => "do",
            _ => return None,
        };
        let spawns = self.to_come().filter(|command| matches!(command.action, Action::Spawn(_)));
        let commands = [command].into_iter().chain(spawns);
        let faults = self.witness.fault_count() + usize::from(field == "fault");
        Some((field, self.load.cost_with(commands, &self.world, &self.plan, faults)))
    }

    /// A warning for each scheduled command that could not apply, up to a bound.
    pub fn refusals(&self) -> &[String] {
        &self.agenda.refusals
    }

    /// Whether this names a flock that has been enrolled, or that a scheduled command will spawn.
    pub fn expects_flock(&self, name: &str) -> bool {
        let mut later = Roster::default();
        for command in self.to_come() {
            if let Action::Spawn(spec) = &command.action {
                later.declare(spec);
            }
        }
        [self.roster(), &later].iter().any(|roster| roster.find_flocks(name).is_some())
    }

    /// The mission with every accepted live command, ending at `t_s`. It gives the same flight.
    pub fn mission_flown(&self, t_s: f64) -> Mission {
        match &self.agenda.logbook {
            Some(logbook) => logbook.mission(t_s),
            None => Logbook::new(&self.plan).mission(t_s),
        }
    }

    /// Applies the scheduled commands of the coming tick, unless that has been done.
    pub(crate) fn apply_scheduled(&mut self) {
        let now_s = self.tick_start_s(self.progress().ticks_flown);
        while let Some(next) = self.plan.commands.get(self.agenda.done)
            && next.at_s <= now_s
        {
            let Scheduled { at_s, index, command } = next.clone();
            self.agenda.done += 1;
            let Err(refusal) = self.carry_out(&command) else { continue };
            self.witness.note_refusal(&mut self.world, now_s, index, &refusal);
            let Refusal { field, message } = refusal;
            if self.agenda.refusals.len() < LISTED_REFUSALS {
                self.agenda.refusals.push(format!(
                    "commands[{index}].{field}: {message}; so the command at {at_s} s changed nothing"
                ));
            } else {
                self.agenda.unlisted_refusals += 1;
            }
        }
    }

    fn carry_out(&mut self, command: &Command) -> Result<usize, Refusal> {
        let drone_count =
            self.witness.carry_out(command).unwrap_or_else(|| self.world.apply(command))?;
        self.load.note(command, self.world.roster());
        Ok(drone_count)
    }

    fn to_come(&self) -> impl Iterator<Item = &Command> + Clone {
        self.plan.commands[self.agenda.done..].iter().map(|scheduled| &scheduled.command)
    }

    fn logbook(&mut self) -> &mut Logbook {
        self.agenda.logbook.get_or_insert_with(|| Logbook::new(&self.plan).into())
    }
}
