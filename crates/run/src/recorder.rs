//! Collects a run's events from the engine, the commands and the faults, and adds the crossings.

use swarmtrack_answer_key::{Event, EventDetector, EventKind, Tick};
use swarmtrack_engine::World;
use swarmtrack_geodesy::LocalFrame;
use swarmtrack_mission::{Command, Plan};
use swarmtrack_model::{DroneId, FaultEvent, FlockSpec, Refusal};

use crate::crossings::{coordinates, locate};

/// Whether a run records an answer key, and how it finds near misses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum KeyMode {
    Off,
    /// Skips proximity rules within the separation that the guard guarantees. A simulation
    /// records events whether or not anyone reads them, so this keeps them cheap.
    TrustGuard,
    /// Searches for every rule, and so would also show a failure of the guard.
    VerifyGuard,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct EventRecorder {
    pub detector: EventDetector,
    /// See [`Tick::guaranteed_separation_m`].
    pub guaranteed_separation_m: f64,
    /// The events of the current tick so far.
    pending: Vec<Event>,
}

impl EventRecorder {
    pub fn new(plan: &Plan, mode: KeyMode) -> Option<Self> {
        let scenario = &plan.scenario;
        let guaranteed_separation_m = match mode {
            KeyMode::Off => return None,
            KeyMode::TrustGuard => scenario.min_separation_m,
            KeyMode::VerifyGuard => 0.0,
        };
        let detector = EventDetector::new(&scenario.airspace, &plan.proximity)
            .numbering_after(scenario.sector.map_or(0, |sector| sector.id_base()));
        let mut recorder = Self { detector, guaranteed_separation_m, pending: Vec::new() };
        scenario.flocks.iter().for_each(|flock| recorder.add_flock(flock));
        Some(recorder)
    }

    /// The guard promises nothing about a flock that ignores other drones.
    pub fn add_flock(&mut self, flock: &FlockSpec) {
        if flock.ignores.drones {
            self.guaranteed_separation_m = 0.0;
        }
    }

    /// Records what became of the mission's command at `index`. The events that it caused come after.
    pub fn record_command(
        &mut self,
        t_s: f64,
        (index, command): (usize, &Command),
        refusal: Option<&Refusal>,
    ) {
        let kind = match refusal {
            Some(why) => EventKind::CommandRefused {
                command: index,
                detail: format!("{}: {}", why.field, why.message),
            },
            None => EventKind::CommandApplied {
                command: index,
                r#do: command.verb.keyword().into(),
                id: command.id.clone(),
            },
        };
        self.pending.push(Event::new(t_s, Vec::new(), kind));
    }

    /// Records, flock by flock, whose blackout began at `t_s` and whose ended.
    pub fn record_blackouts(&mut self, t_s: f64, [began, ended]: [Vec<DroneId>; 2]) {
        let cause = "blackout";
        let changes = [
            (began, EventKind::LinkLost { cause: cause.into() }),
            (ended, EventKind::LinkRestored { cause: cause.into() }),
        ];
        for (drones, kind) in changes {
            let flocks = drones.chunk_by(|one, next| one.flock == next.flock);
            self.pending.extend(flocks.map(|flock| Event::new(t_s, flock.to_vec(), kind.clone())));
        }
    }

    pub fn record_faults(&mut self, events: Vec<FaultEvent>) {
        self.pending.extend(events.into_iter().map(Event::from));
    }

    /// Takes the events that the engine has logged since the last call.
    pub fn record_flight_events(&mut self, world: &mut World, plan: &Plan, t_s: f64) {
        let mut logged = world.take_events();
        // The engine places flocks in an order of its own, but the key lists them in the mission's.
        for same_kind in logged.chunk_by_mut(|one, next| one.kind == next.kind) {
            same_kind.sort_by_key(|event| event.drones.first().copied());
        }
        let locate = |point| coordinates(&plan.frame, point);
        for event in logged {
            self.pending.extend(self.detector.follow_plans(&event, t_s));
            self.pending.push(Event::from_flight(
                event,
                (t_s, plan.start_unix_ms),
                world.roster(),
                locate,
            ));
        }
    }

    /// All events of the tick that the engine has decided, sorted and numbered.
    pub fn finish_tick(
        &mut self,
        world: &World,
        frame: &LocalFrame,
        start_s: f64,
        length_s: f64,
    ) -> Vec<Event> {
        let tick = Tick {
            start_s,
            length_s,
            drones: world.drones(),
            motion: &|row| world.motion(row),
            may_be_low: &world.may_be_low(),
            zones: world.zones(),
            roster: world.roster(),
            find_group: &|selection| world.select(selection).unwrap_or_default(),
            near_pairs: Some(&|range_m, span_s, most| world.near_pairs(range_m, span_s, most)),
            guaranteed_separation_m: self.guaranteed_separation_m,
        };
        // The engine files a plan once it has seen the take-off, but a drone files before it sets out.
        if self.pending.iter().any(|event| matches!(event.kind, EventKind::PlanFiled { .. })) {
            self.pending.sort_by_key(|event| matches!(event.kind, EventKind::TookOff { .. }));
        }
        let mut events = self.detector.tick(&tick, std::mem::take(&mut self.pending));
        locate(&mut events, world, start_s, frame);
        events
    }
}
