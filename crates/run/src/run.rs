//! A plan in flight. It never sleeps or writes: its caller sets the pace.

use std::sync::Arc;

use swarmtrack_engine::{StartError, Watch, World};
use swarmtrack_mission::{Error, Plan, Problem};
use swarmtrack_model::{Action, Command, Group, Roster, Sample, Scene, Thing};
use swarmtrack_output::{Field, RunSummary};

use crate::commands::Agenda;
use crate::load::Load;
use crate::schedule::{Due, Schedule};
use crate::sectors::Tour;
use crate::witness::{Keeping, Step, Taken, Witness, all_faults};

/// A plan in flight. It computes on the ambient rayon pool.
pub struct Run {
    pub(crate) plan: Plan,
    pub(crate) world: World,
    pub(crate) agenda: Agenda,
    pub(crate) load: Load,
    pub(crate) witness: Witness,
    /// If it flies all the sectors of a mission in turn. The fields above are the present one's.
    pub(crate) tour: Option<Box<Tour>>,
    schedule: Schedule,
    ticks_flown: u64,
}

/// How far a run has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// So far.
    pub ticks_flown: u64,
    /// In all. An endless run has `u64::MAX`.
    pub tick_count: u64,
}

impl Run {
    /// Places the flocks. This is the last step that can refuse a mission.
    pub fn start(plan: Plan) -> Result<Self, Error> {
        Self::start_for(plan, &[])
    }

    /// The same, for output with these fields. Groups are tracked only if something asks for them.
    pub fn start_for(plan: Plan, fields: &[Field]) -> Result<Self, Error> {
        let groups = fields.contains(&Field::Group) || selects_groups(&plan);
        let details = fields.iter().any(|field| field.needs_details());
        Self::watching(plan, Watch { groups, details, events: false }, Keeping::Nothing)
    }

    /// The same, keeping an answer key, whose events come with each [`Self::step`].
    pub fn start_with_key(plan: Plan, fields: &[Field]) -> Result<Self, Error> {
        let details = fields.iter().any(|field| field.needs_details());
        Self::watching(plan, Watch { groups: true, details, events: true }, Keeping::Checking)
    }

    /// The same, for a run whose readers and commands are not known yet.
    pub fn start_live(plan: Plan) -> Result<Self, Error> {
        debug_assert!(!plan.is_split(), "a simulation's plan has one sector");
        Self::watching(plan, Watch { groups: true, details: true, events: true }, Keeping::Trusting)
    }

    pub(crate) fn watching(plan: Plan, watch: Watch, keeping: Keeping) -> Result<Self, Error> {
        if plan.is_split() {
            return Self::start_tour(plan, watch, keeping);
        }
        let world = on_pool(|| World::watching(&plan.scenario, watch)).map_err(
            |StartError { entry, field, message }| {
                Error::Invalid(vec![Problem { path: format!("flocks[{entry}].{field}"), message }])
            },
        )?;
        let schedule = Schedule::new(plan.scenario.tick_hz, plan.sample_hz, plan.duration_s);
        let witness = Witness::new(&plan, keeping);
        let (agenda, load) = (Agenda::default(), Load::new(&plan.scenario));
        Ok(Self { plan, world, agenda, load, witness, tour: None, schedule, ticks_flown: 0 })
    }

    /// What it flies.
    pub fn plan(&self) -> &Plan {
        self.tour.as_ref().map_or(&self.plan, |tour| &tour.whole)
    }

    /// Flies one tick and yields the true samples within it: none, one or several. After the last
    /// tick it yields `None`.
    pub fn tick(&mut self) -> Option<Vec<Sample>> {
        Some(self.fly(false)?.samples.into_iter().map(|taken| taken.truth).collect())
    }

    /// The same, with each sample's reports and the tick's events. It can be called off the pool.
    pub fn step(&mut self) -> Option<Step> {
        on_pool(|| self.fly(true))
    }

    /// Faults cost nothing unless their reports or their events are wanted.
    pub(crate) fn fly(&mut self, wants_reports: bool) -> Option<Step> {
        let Progress { ticks_flown: tick, tick_count } = self.progress();
        if tick == tick_count {
            return None;
        }
        self.apply_scheduled();
        self.world.decide();
        let start_s = self.tick_start_s(tick);
        self.witness.hear(&mut self.world, start_s);
        let mut samples = Vec::new();
        while let Some(Due { seq, t_ms, offset_s }) = self.schedule.next_in(tick) {
            let truth = Sample { seq, t_ms, ..self.world.sample(offset_s) };
            samples.push(if wants_reports || self.witness.key.is_some() {
                self.witness.transmit(&self.world, truth, self.schedule.is_spent())
            } else {
                Taken { truth, faulty: None }
            });
        }
        let end_s = self.tick_start_s(tick + 1).min(self.plan.duration_s.unwrap_or(f64::INFINITY));
        let events = self.witness.events(&self.world, start_s, (end_s - start_s).max(0.0));
        self.ticks_flown += 1;
        // The last tick is decided only for its samples: its end lies past the mission's.
        if self.ticks_flown < tick_count {
            self.world.advance();
        }
        Some(Step { samples, events })
    }

    /// Whether the last tick has been flown.
    pub fn is_over(&self) -> bool {
        Some(self.ticks_flown) == self.schedule.tick_count()
    }

    /// When a tick begins. One division gives the number that a user would write, such as 0.3.
    pub fn tick_start_s(&self, tick: u64) -> f64 {
        tick as f64 / f64::from(self.plan.scenario.tick_hz)
    }

    /// The names of all flocks and drones so far.
    pub fn roster(&self) -> &Arc<Roster> {
        self.world.roster()
    }

    /// What is in force now.
    pub fn scene(&self) -> Scene {
        self.world.scene()
    }

    /// Who flies with whom, if groups are tracked.
    pub fn groups(&self) -> Vec<Group> {
        self.world.groups()
    }

    /// What the flight so far adds to the plan's warnings.
    pub fn warnings(&self) -> Vec<String> {
        self.agenda.warnings().chain(self.world.warnings()).chain(self.losses()).collect()
    }

    /// The warnings about events and reports that a bound has cost.
    pub fn losses(&self) -> Vec<String> {
        self.witness.warnings().collect()
    }

    /// How far it has come.
    pub fn progress(&self) -> Progress {
        Progress {
            ticks_flown: self.ticks_flown,
            tick_count: self.schedule.tick_count().unwrap_or(u64::MAX),
        }
    }

    /// How the flight has gone so far.
    pub fn summary(&self) -> RunSummary {
        let stats = self.world.stats();
        RunSummary { closest_m: stats.closest_m, guard_share: stats.guard_share }
    }
}

fn selects_groups(plan: &Plan) -> bool {
    let acts_on_groups =
        |thing: &Thing| matches!(thing, Thing::Effector(it) if it.select.needs_groups());
    let names_groups = |Command { select, action }: &Command| {
        select.needs_groups()
            || matches!(action, Action::Add(new) if new.iter().any(acts_on_groups))
    };
    plan.scenario.things.iter().any(acts_on_groups)
        || all_faults(plan).any(|fault| fault.select.needs_groups())
        || plan.commands.iter().any(|scheduled| names_groups(&scheduled.command))
}

/// Does `work` on a thread of the ambient pool, so that its serial parts count against the pool's
/// size too, and its parallel parts start without a handover each.
pub(crate) fn on_pool<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    rayon::scope(|_| work())
}
