//! Commands, scheduled and live. Both go through [`Run::execute`], between two ticks.
//!
//! A command applies at the first tick at or after its `at_s`. Within one tick, scheduled commands
//! apply by `at_s` and then in the mission's order, and live ones come last. A live command is
//! appended to the mission with its tick's start time, so a replay applies them in the same order.

use std::sync::Arc;

use swarmtrack_input::{Error, Problem, Value};
use swarmtrack_mission::{CommandLog, LiveCommand, Mission, Scheduled, ZoneChange};
use swarmtrack_model::{Action, Command, Refusal, Roster};

use crate::Run;
use crate::effects::Effects;
use crate::faults::validate_new_fault;

/// Refused scheduled commands past this many are only counted.
const MAX_LISTED_REFUSALS: usize = 100;

/// Which scheduled commands are still to come, and what became of the others.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct CommandQueue {
    /// How many of the plan's commands have been applied or refused.
    done: usize,
    /// The same for its zone changes.
    zone_changes_done: usize,
    refusals: Vec<String>,
    unlisted_refusals: usize,
    /// The accepted live commands. It holds a copy of the mission, so the first one creates it.
    /// A snapshot leaves it out: see [`Run::record`].
    #[serde(skip)]
    log: Option<Box<CommandLog>>,
}

impl CommandQueue {
    fn record_refusal(&mut self, warning: String) {
        if self.refusals.len() < MAX_LISTED_REFUSALS {
            self.refusals.push(warning);
        } else {
            self.unlisted_refusals += 1;
        }
    }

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
        self.log().read(tree)
    }

    /// Applies a live command before the coming tick, and records it. A refusal changes nothing.
    pub fn apply(&mut self, live: LiveCommand) -> Result<Applied, Error> {
        self.apply_unless(live, || false)
    }

    /// The same, but the command is refused if `gives_up` holds while its route is being checked.
    pub fn apply_unless(
        &mut self,
        live: LiveCommand,
        gives_up: impl Fn() -> bool + Send + Sync + 'static,
    ) -> Result<Applied, Error> {
        let applied = self.compute(|run| {
            run.apply_scheduled();
            run.execute(&live.command, gives_up)
        });
        let drone_count = applied.map_err(|Refusal { field, message }| {
            Error::Invalid(vec![Problem { path: field.into(), message }])
        })?;
        self.costs.note_live(&live.command, self.world.roster());
        let (at_s, index) = (self.next_tick_s(), self.log().command_count());
        if let Some(recorder) = &mut self.recorder {
            recorder.record_command(at_s, (index, &live.resolved), None);
        }
        self.log().accept(live, at_s);
        Ok(Applied { at_s, drone_count })
    }

    /// Adds a live command to the mission without applying it: one whose effect a snapshot already
    /// holds, or one that was acknowledged and no longer applies.
    pub fn record(&mut self, live: LiveCommand, at_s: f64) {
        self.log().accept(live, at_s);
    }

    /// A warning for each scheduled command that could not apply, up to a bound.
    pub fn refusals(&self) -> &[String] {
        &self.queue.refusals
    }

    /// Whether this names a flock in the roster, or one that a scheduled command will spawn.
    pub fn expects_flock(&self, name: &str) -> bool {
        let mut later = Roster::default();
        for command in self.pending() {
            if let Some(spec) = Effects::of(&command.action).spawned {
                later.declare(spec);
            }
        }
        [self.roster(), &later].iter().any(|roster| roster.find_flocks(name).is_some())
    }

    /// The mission with every accepted live command, ending at `t_s`. It gives the same flight.
    pub fn mission_flown(&self, t_s: f64) -> Mission {
        match &self.queue.log {
            Some(log) => log.mission(t_s),
            None => CommandLog::new(&self.plan).mission(t_s),
        }
    }

    /// Applies the scheduled commands of the coming tick, unless that has been done.
    pub(crate) fn apply_scheduled(&mut self) {
        let now_s = self.next_tick_s();
        self.apply_zone_changes(now_s);
        while let Some(next) = self.plan.commands.get(self.queue.done)
            && next.at_s <= now_s
        {
            let Scheduled { at_s, index, command } = next.clone();
            self.queue.done += 1;
            swarmtrack_cancel::checkpoint();
            self.costs.note_scheduled(&command, self.world.roster());
            let refusal = self.execute(&command, || false).err();
            if let Some(recorder) = &mut self.recorder {
                recorder.record_command(
                    now_s,
                    (index, &self.plan.mission.commands[index]),
                    refusal.as_ref(),
                );
            }
            let Some(Refusal { field, message }) = refusal else { continue };
            self.queue.record_refusal(format!(
                "commands[{index}].{field}: {message}; so the command at {at_s} s changed nothing"
            ));
        }
    }

    fn apply_zone_changes(&mut self, now_s: f64) {
        while let Some(next) = self.plan.zone_changes.get(self.queue.zone_changes_done)
            && next.at_s <= now_s
        {
            let ZoneChange { at_s, command } = next.clone();
            self.queue.zone_changes_done += 1;
            self.costs.note_scheduled(&command, self.world.roster());
            // A zone that cannot be removed is gone already: a command has removed it early.
            if let (Err(Refusal { message, .. }), Action::Add(_)) =
                (self.execute(&command, || false), &command.action)
            {
                self.queue.record_refusal(format!(
                    "zones: {message}; so a zone did not come into force at {at_s} s"
                ));
            }
        }
    }

    /// Applies a command whole or not at all, and returns how many drones it was for. Nothing
    /// changes before the last step that can refuse it.
    fn execute(
        &mut self,
        command: &Command,
        gives_up: impl Fn() -> bool + Send + Sync + 'static,
    ) -> Result<usize, Refusal> {
        // What happened before it comes before its own event.
        self.record_flight_events();
        let effects = Effects::of(&command.action);
        if let Some(fault) = effects.added_fault {
            validate_new_fault(&self.injector, fault)?;
            self.injector.add(Arc::clone(fault));
            return Ok(0);
        }
        if effects.removed.is_some_and(|name| self.injector.remove(name)) {
            return Ok(0);
        }
        let drone_count = self.world.apply_unless(command, gives_up)?;
        self.costs.record(command, &self.world);
        if let Some((recorder, flock)) = self.recorder.as_mut().zip(effects.spawned) {
            recorder.add_flock(flock);
        }
        Ok(drone_count)
    }

    pub(crate) fn pending(&self) -> impl Iterator<Item = &Command> + Clone {
        self.plan.commands[self.queue.done..].iter().map(|scheduled| &scheduled.command)
    }

    fn log(&mut self) -> &mut CommandLog {
        self.queue.log.get_or_insert_with(|| CommandLog::new(&self.plan).into())
    }
}

#[cfg(test)]
mod tests {
    use swarmtrack_input::parse;

    use crate::{Run, read_plan};

    #[test]
    fn only_an_accepted_spawn_that_ignores_drones_ends_the_trust_in_the_guard() {
        let mission = parse(b"{lat: 1, lon: 2, drones: 1}", None).unwrap();
        let mut run = Run::start_live(read_plan(Some(mission), Vec::new()).unwrap()).unwrap();
        (0..20).for_each(|_| drop(run.step()));
        for (end_s, is_accepted, guaranteed_m) in [(1, false, 5.0), (9, true, 0.0)] {
            let text = format!("{{do: spawn, flock: {{ignores: [drones], end_s: {end_s}}}}}");
            let command = run.read_command(&parse(text.as_bytes(), None).unwrap()).unwrap();
            assert_eq!(run.apply(command).is_ok(), is_accepted);
            assert_eq!(run.recorder.as_ref().unwrap().guaranteed_separation_m, guaranteed_m);
        }
    }
}
