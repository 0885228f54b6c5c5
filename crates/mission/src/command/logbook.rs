//! The commands of a live flight, kept so that its mission can be flown again.

use std::sync::Arc;

use swarmtrack_geodesy::LocalFrame;
use swarmtrack_model::{self as model, Airspace};

use super::{Command, CommandDraft};
use crate::flock::Speeds;
use crate::ground::{Barriers, Site};
use crate::input::{self, Error, Field, Reading, Value};
use crate::ledger::Ledger;
use crate::limits::MAX_COMMANDS;
use crate::{Mission, Plan, wings};

/// A resolved mission and the live commands that it has accepted.
///
/// Planning [`Self::mission`] gives the first plan's scenario again, and its commands together with
/// the accepted ones, bit for bit. Among commands with one time, the scheduled ones come first, so
/// a live run must apply those that are due at a tick before any live one.
#[derive(Clone, Debug)]
pub struct Logbook {
    mission: Mission,
    frame: LocalFrame,
    airspace: Airspace,
    barriers: Arc<Barriers>,
    ledger: Ledger,
}

/// A live command that suits its mission. Whether it can apply right now is for the engine to say.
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

impl Logbook {
    /// The logbook of a flight that is about to start.
    pub fn new(plan: &Plan) -> Self {
        Self {
            mission: plan.mission.clone(),
            frame: plan.frame.clone(),
            airspace: plan.scenario.airspace.clone(),
            barriers: Arc::new(Barriers::new(&plan.scenario.airspace, &plan.scenario.things)),
            ledger: Ledger::of(plan),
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
        let Self { mission, frame, airspace, barriers, ledger } = self;
        let mut draft = CommandDraft::read_live(root, mission.min_separation_m)?;
        let mut drones = ledger.check_resize(&draft);
        if let Some(flock) = draft.spawned() {
            ledger.dress(flock, |_| false);
            flock.settle_speeds(Speeds::NONE);
            drones = ledger.check_flock(flock);
            let walls = Some(airspace).filter(|_| !flock.spec.ignores.airspace);
            let field = flock.object.at("airframe");
            wings::refuse_unfit(&field, &flock.spec.airframe, mission.turn_rate_deg_per_s, walls);
        }
        if let Some(thing) = draft.added() {
            ledger.names.assign(thing, true);
        }
        let site = Site {
            barriers: Some(barriers),
            ..Site::new(frame, airspace, mission.min_separation_m)
        };
        let (resolved, command) = draft.settle(site, ledger)?;
        Some(LiveCommand { command, resolved, drones, warnings: Vec::new() })
    }

    /// Records the command that was read last, which the engine applied at the tick at `at_s`.
    pub fn accept(&mut self, live: LiveCommand, at_s: f64) {
        self.ledger.note(&live.resolved, &live.command, self.mission.commands.len());
        self.mission.commands.push(Command { at_s, ..live.resolved });
    }

    /// The resolved mission with every accepted command, lasting `duration_s`.
    pub fn mission(&self, duration_s: f64) -> Mission {
        Mission { duration_s: Some(duration_s), ..self.mission.clone() }
    }
}
