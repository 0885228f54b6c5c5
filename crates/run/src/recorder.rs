//! Collects a run's events from the engine, the commands and the faults, and adds the crossings.

use swarmtrack_answer_key::{Event, EventDetector, EventKind, Tick};
use swarmtrack_engine::World;
use swarmtrack_mission::Plan;
use swarmtrack_model::{FaultEvent, FlockSpec, Refusal};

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

    /// Records that the mission's command at `index` changed nothing.
    pub fn record_refusal(&mut self, world: &mut World, t_s: f64, index: usize, why: &Refusal) {
        // The events of the commands before it come first.
        self.record_flight_events(world, t_s);
        let detail = format!("{}: {}", why.field, why.message);
        let kind = EventKind::CommandRefused { command: index, detail };
        self.pending.push(Event::new(t_s, Vec::new(), kind));
    }

    pub fn record_faults(&mut self, events: Vec<FaultEvent>) {
        self.pending.extend(events.into_iter().map(Event::from));
    }

    /// Takes the events that the engine has logged since the last call.
    pub fn record_flight_events(&mut self, world: &mut World, t_s: f64) {
        let mut logged = world.take_events();
        // The engine places flocks in an order of its own, but the key lists them in the mission's.
        for same_kind in logged.chunk_by_mut(|one, next| one.kind == next.kind) {
            same_kind.sort_by_key(|event| event.drones.first().copied());
        }
        let roster = world.roster();
        self.pending.extend(logged.into_iter().map(|event| Event::from_flight(event, t_s, roster)));
    }

    /// All events of the tick that the engine has decided, sorted and numbered.
    pub fn finish_tick(&mut self, world: &World, start_s: f64, length_s: f64) -> Vec<Event> {
        let tick = Tick {
            start_s,
            length_s,
            motion: &world.motion(),
            zones: world.zones(),
            roster: world.roster(),
            find_group: &|selection| world.select(selection).unwrap_or_default(),
            guaranteed_separation_m: self.guaranteed_separation_m,
        };
        self.detector.tick(&tick, std::mem::take(&mut self.pending))
    }
}
