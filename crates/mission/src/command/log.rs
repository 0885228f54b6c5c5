//! The commands of a live flight, kept so that its mission can be flown again.

use std::sync::Arc;

use swarmtrack_geodesy::LocalFrame;
use swarmtrack_model::{self as model, Airspace};

use super::verb::Spawn;
use super::{Command, CommandDraft, Verb};
use crate::flock::SpeedRange;
use crate::geometry::{PlaceContext, Restrictions};
use crate::limits::MAX_COMMANDS;
use crate::mission::Duration;
use crate::symbols::SymbolTable;
use crate::{Mission, Plan, fixed_wing};
use swarmtrack_input::{self as input, Error, Field, Reading, Value};

/// A resolved mission and the live commands that it has accepted.
///
/// Planning [`Self::mission`] gives exactly the original scenario, with the original and the
/// accepted commands. In that replay, a tick's scheduled commands come before its live ones, so a
/// live run must apply them in the same order.
#[derive(Clone, Debug)]
pub struct CommandLog {
    mission: Mission,
    frame: LocalFrame,
    airspace: Airspace,
    restrictions: Arc<Restrictions>,
    symbols: SymbolTable,
}

/// A live command that is valid for its mission. The engine may still refuse it at this tick.
#[derive(Clone, Debug, PartialEq)]
pub struct LiveCommand {
    /// What the engine is asked.
    pub command: model::Command,
    /// With every default filled in, and the caller's `id`. Its `at_s` is not set yet.
    pub resolved: Command,
    /// The drones of the whole flight with this command, as [`crate::Cost::drones`] counts them.
    pub drones: u64,
    /// What the user should know, each beginning with a field's path.
    pub warnings: Vec<String>,
}

impl CommandLog {
    /// The log of a flight that is about to start.
    pub fn new(plan: &Plan) -> Self {
        Self {
            mission: plan.mission.clone(),
            frame: plan.frame.clone(),
            airspace: plan.scenario.airspace.clone(),
            restrictions: Arc::new(Restrictions::new(
                &plan.scenario.airspace,
                &plan.scenario.things,
            )),
            symbols: SymbolTable::of(plan),
        }
    }

    /// Reads one command that has no `at_s`. It changes nothing, and its work does not grow with
    /// the commands before it. Accept or drop each one before reading the next.
    pub fn read(&self, tree: &Value) -> Result<LiveCommand, Error> {
        let Reading { value, warnings } = input::read(tree, |root| self.read_root(&root))?;
        Ok(LiveCommand { warnings, ..value })
    }

    fn read_root(&self, root: &Field) -> Option<LiveCommand> {
        if !matches!(root.value(), Value::Object(_)) {
            return root.fail(format_args!(
                r#"a command is an object such as {{"do": "hold"}}, not {}"#,
                root.value()
            ));
        }
        if self.mission.commands.len() >= MAX_COMMANDS {
            return root.fail(format_args!(
                "this flight has {MAX_COMMANDS} commands, the most that its mission can hold; start another"
            ));
        }
        let Self { mission, frame, airspace, restrictions, symbols, .. } = self;
        let mut draft = CommandDraft::read_live(root)?;
        let mut drones = symbols.check_resize(&draft);
        if let Verb::Spawn(Spawn { flock }) = &mut draft.verb {
            symbols.assign_defaults(flock, |_| false);
            symbols.draw(flock, mission.seed);
            flock.resolve_motion(SpeedRange::NONE, mission);
            drones = symbols.check_flock(flock);
            let bounds = Some(airspace).filter(|_| !flock.spec.ignores.airspace);
            let field = flock.object.at("airframe");
            fixed_wing::refuse_unfit(&field, &flock.spec.airframe, bounds);
        }
        if let Verb::Add(thing) = &mut draft.verb {
            symbols.names.assign(thing, true);
        }
        let context = PlaceContext {
            restrictions: Some(restrictions),
            ..PlaceContext::new(frame, airspace, mission.min_separation_m)
        };
        let (resolved, command) = draft.resolve(context, symbols)?;
        Some(LiveCommand { command, resolved, drones, warnings: Vec::new() })
    }

    /// How many commands the mission has so far.
    pub fn command_count(&self) -> usize {
        self.mission.commands.len()
    }

    /// Records the command that was read last, which the engine applied at the tick at `at_s`.
    pub fn accept(&mut self, live: LiveCommand, at_s: f64) {
        self.symbols.record(&live.resolved, &live.command, self.mission.commands.len());
        self.mission.commands.push(Command { at_s, ..live.resolved });
    }

    /// The resolved mission with every accepted command, lasting `duration_s`.
    pub fn mission(&self, duration_s: f64) -> Mission {
        Mission { duration_s: Duration(Some(duration_s)), ..self.mission.clone() }
    }
}
