//! A plan in flight. It never sleeps or writes: its caller sets the pace.

use std::sync::Arc;

use swarmtrack_answer_key::Event;
use swarmtrack_engine::{StartError, Watch, World};
use swarmtrack_mission::{Error, Plan, Problem};
use swarmtrack_model::{
    Command, DroneId, DroneStatus, Group, PlanVolume, Roster, Sample, Scene, Thing, Zone,
};
use swarmtrack_output::faults::FaultInjector;
use swarmtrack_output::{Field, RunSummary};

use crate::commands::CommandQueue;
use crate::cost::CostEstimator;
use crate::effects::Effects;
use crate::faults::{all_faults, initial_injector};
use crate::pool::{OwnPool, on_pool};
use crate::recorder::{EventRecorder, KeyMode};
use crate::schedule::{DueSample, SampleSchedule};
use crate::sectors::SectorSequence;

/// A plan in flight. It computes on the current rayon pool, unless it has [its own](Self::use_own_pool).
pub struct Run {
    pub(crate) plan: Arc<Plan>,
    pub(crate) world: World,
    pub(crate) queue: CommandQueue,
    pub(crate) costs: CostEstimator,
    /// Applies the faults in force to each sample.
    pub(crate) injector: FaultInjector,
    /// `None` if the run has no answer key.
    pub(crate) recorder: Option<EventRecorder>,
    /// Set if the run flies all sectors of a mission in turn. The other fields are the current sector's.
    pub(crate) sequence: Option<Box<SectorSequence>>,
    /// Set if it does not share the current pool.
    pub(crate) own_pool: Option<OwnPool>,
    pub(crate) schedule: SampleSchedule,
    pub(crate) ticks_flown: u64,
}

/// What one tick produced.
#[derive(Clone, Debug, Default)]
pub struct TickOutput {
    /// The samples that fall within it: none, one or several.
    pub samples: Vec<ReportedSample>,
    /// In order of time. It is empty unless the run records an answer key.
    pub events: Vec<Event>,
}

/// One sample, and the reports that go out with it.
#[derive(Clone, Debug)]
pub struct ReportedSample {
    /// Where the drones are.
    pub truth: Sample,
    /// What the platform is told, if faults or lost links made that differ from the truth.
    pub faulty: Option<Sample>,
}

impl ReportedSample {
    /// What the platform is told.
    pub fn reports(&self) -> &Sample {
        self.faulty.as_ref().unwrap_or(&self.truth)
    }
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
    pub fn start(plan: impl Into<Arc<Plan>>) -> Result<Self, Error> {
        Self::start_for(plan, &[])
    }

    /// The same, for output with these fields. Groups are tracked only if something asks for them.
    pub fn start_for(plan: impl Into<Arc<Plan>>, fields: &[Field]) -> Result<Self, Error> {
        let plan = plan.into();
        let groups = fields.contains(&Field::Group) || selects_groups(&plan);
        let details = fields.iter().any(|field| field.needs_details());
        Self::new(plan, Watch { groups, details, events: false }, KeyMode::Off)
    }

    /// The same, recording an answer key, whose events come with each [`Self::step`].
    pub fn start_with_key(plan: impl Into<Arc<Plan>>, fields: &[Field]) -> Result<Self, Error> {
        let details = fields.iter().any(|field| field.needs_details());
        Self::new(plan.into(), Watch { groups: true, details, events: true }, KeyMode::VerifyGuard)
    }

    /// The same, for a run whose readers and commands are not known yet.
    pub fn start_live(plan: impl Into<Arc<Plan>>) -> Result<Self, Error> {
        let plan = plan.into();
        debug_assert!(!plan.is_split(), "a simulation's plan has one sector");
        Self::new(plan, Watch { groups: true, details: true, events: true }, KeyMode::TrustGuard)
    }

    pub(crate) fn new(plan: Arc<Plan>, watch: Watch, key_mode: KeyMode) -> Result<Self, Error> {
        if plan.is_split() {
            return Self::start_sequence(plan, watch, key_mode);
        }
        // Checking routes is serial and can take minutes, so it must not hold a thread of the pool.
        let world = World::watching(&plan.scenario, watch).map_err(
            |StartError { entry, field, message }| {
                Error::Invalid(vec![Problem { path: format!("flocks[{entry}].{field}"), message }])
            },
        )?;
        let schedule = SampleSchedule::new(plan.scenario.tick_hz, plan.sample_hz, plan.duration_s);
        Ok(Self {
            world,
            queue: CommandQueue::default(),
            costs: CostEstimator::new(&plan.scenario),
            injector: initial_injector(&plan),
            recorder: EventRecorder::new(&plan, key_mode),
            sequence: None,
            own_pool: None,
            schedule,
            ticks_flown: 0,
            plan,
        })
    }

    /// What it flies.
    pub fn plan(&self) -> &Plan {
        self.sequence.as_ref().map_or(&self.plan, |sequence| &sequence.whole)
    }

    /// Flies one tick and yields the true samples within it: none, one or several. After the last
    /// tick it yields `None`.
    pub fn tick(&mut self) -> Option<Vec<Sample>> {
        Some(self.fly(false)?.samples.into_iter().map(|sample| sample.truth).collect())
    }

    /// The same, with each sample's reports and the tick's events. It may be called from any thread.
    pub fn step(&mut self) -> Option<TickOutput> {
        self.compute(|run| run.fly(true))
    }

    /// Flies one tick. Faults are skipped unless their reports or their events are wanted.
    pub(crate) fn fly(&mut self, wants_reports: bool) -> Option<TickOutput> {
        if self.is_over() {
            return None;
        }
        let start_s = self.next_tick_s();
        self.apply_scheduled();
        self.world.decide();
        self.record_flight_events();
        let samples = self.take_samples(wants_reports || self.recorder.is_some());
        self.ticks_flown += 1;
        let length_s = (self.flown_s() - start_s).max(0.0);
        let events = self.recorder.as_mut().map_or_else(Vec::new, |recorder| {
            recorder.finish_tick(&self.world, &self.plan.frame, start_s, length_s)
        });
        // The last tick is decided only for its samples: its end lies past the mission's.
        if !self.is_over() {
            self.world.advance();
        }
        Some(TickOutput { samples, events })
    }

    pub(crate) fn record_flight_events(&mut self) {
        let t_s = self.next_tick_s();
        if let Some(recorder) = &mut self.recorder {
            recorder.record_flight_events(&mut self.world, &self.plan, t_s);
        }
    }

    /// The samples that are due in the tick that has been decided.
    fn take_samples(&mut self, applies_faults: bool) -> Vec<ReportedSample> {
        let mut samples = Vec::new();
        while let Some(DueSample { seq, t_ms, offset_s }) = self.schedule.next_in(self.ticks_flown)
        {
            let truth = Sample { seq, t_ms, ..self.world.sample(offset_s) };
            let faulty = if applies_faults { self.apply_faults(&truth) } else { None };
            samples.push(ReportedSample { truth, faulty });
        }
        samples
    }

    fn apply_faults(&mut self, truth: &Sample) -> Option<Sample> {
        let mut events = Vec::new();
        let faulty = self.injector.transmit(
            (truth, &self.world.unlinked()),
            self.schedule.is_finished(),
            &|selection| self.world.select(selection).unwrap_or_default(),
            self.recorder.is_some().then_some(&mut events),
        );
        if let Some(recorder) = &mut self.recorder {
            recorder
                .record_blackouts(truth.t_ms as f64 / 1e3, self.injector.blackout_changes(truth));
            recorder.record_faults(events);
        }
        faulty
    }

    /// Whether the last tick has been flown.
    pub fn is_over(&self) -> bool {
        Some(self.ticks_flown) == self.schedule.tick_count()
    }

    /// When the coming tick begins, which is when a live command would apply.
    pub(crate) fn next_tick_s(&self) -> f64 {
        self.tick_start_s(self.ticks_flown)
    }

    /// How much of the mission has been flown: up to the coming tick, or to the mission's end.
    pub fn flown_s(&self) -> f64 {
        self.next_tick_s().min(self.plan.duration_s.unwrap_or(f64::INFINITY))
    }

    /// Calls `step`, which must fly a tick or fail, for every tick that starts before `t_s`. On
    /// reaching the mission's end, that includes a last tick that starts right there.
    pub fn run_until<E: Send>(
        &mut self,
        t_s: f64,
        mut step: impl FnMut(&mut Self) -> Result<(), E> + Send,
    ) -> Result<(), E> {
        on_pool(|| {
            while !self.is_over()
                && (self.flown_s() < t_s || Some(self.flown_s()) == self.plan.duration_s)
            {
                step(self)?;
            }
            Ok(())
        })
    }

    /// Where the drones are at [`Self::flown_s`], exactly as a sample at that time has them. Its
    /// `seq` and `t_ms` are not set.
    ///
    /// The engine can only sample a tick that it has decided, and a decided tick takes no more
    /// commands. So this decides the coming tick on a copy of the world.
    pub fn current_sample(&mut self) -> Sample {
        on_pool(|| {
            if self.is_over() {
                return self.world.sample(self.schedule.end_offset_s());
            }
            // They come before any live command of this tick, so applying them early changes nothing.
            self.apply_scheduled();
            let mut copy = self.world.clone();
            copy.decide();
            copy.sample(0.0)
        })
    }

    /// When a tick begins. Dividing gives the number that a user would write, such as 0.3, where
    /// multiplying by the tick's length would not.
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

    /// What a drone knows of itself, unless it has despawned. Only a run with events knows of blackouts.
    pub fn status(&self, drone: DroneId) -> Option<DroneStatus> {
        self.world.status(drone).map(|status| self.with_blackout(status))
    }

    /// The same for every drone, in rising order.
    pub fn statuses(&self) -> impl Iterator<Item = DroneStatus> {
        self.world.statuses().map(|status| self.with_blackout(status))
    }

    fn with_blackout(&self, status: DroneStatus) -> DroneStatus {
        DroneStatus {
            has_link: status.has_link && !self.injector.is_in_blackout(status.drone),
            ..status
        }
    }

    /// The zones that are in force now. The layers of one zone share their name.
    pub fn zones(&self) -> &[Arc<Zone>] {
        self.world.zones()
    }

    /// The volumes of a drone's open flight plan. There are plans only in a run with an answer key.
    pub fn flight_plan(&self, drone: DroneId) -> Option<&Arc<[PlanVolume]>> {
        self.recorder.as_ref()?.detector.plan_of(drone)
    }

    /// The earliest sample of which a fault still holds back a report.
    pub fn oldest_waiting_seq(&self) -> Option<u64> {
        self.injector.oldest_waiting_seq()
    }

    /// Who flies with whom, if groups are tracked.
    pub fn groups(&self) -> Vec<Group> {
        self.world.groups()
    }

    /// What the flight so far adds to the plan's warnings.
    pub fn warnings(&self) -> Vec<String> {
        self.queue.warnings().chain(self.world.warnings()).chain(self.losses()).collect()
    }

    /// The warnings about events and reports that were lost at a bound.
    pub fn losses(&self) -> Vec<String> {
        let lost_events = self.recorder.iter().flat_map(|recorder| recorder.detector.warnings());
        lost_events.chain(self.injector.warning()).collect()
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
        select.needs_groups() || Effects::of(action).added_things.iter().any(acts_on_groups)
    };
    plan.scenario.things.iter().any(acts_on_groups)
        || all_faults(plan).any(|fault| fault.select.needs_groups())
        || plan.commands.iter().any(|scheduled| names_groups(&scheduled.command))
}
