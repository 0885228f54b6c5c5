//! What a tick gives beside the truth: reports with their faults, and the answer key's events.

use std::sync::Arc;

use swarmtrack_answer_key::{Event, Happening, Key, Tick};
use swarmtrack_engine::World;
use swarmtrack_faults::Link;
use swarmtrack_mission::Plan;
use swarmtrack_mission::limits::MAX_FAULTS;
use swarmtrack_model::{Action, Command, DroneId, Fault, FlockSpec, Refusal, Sample, Selection};

/// What one tick gave.
#[derive(Clone, Debug, Default)]
pub struct Step {
    /// The samples within it: none, one or several.
    pub samples: Vec<Taken>,
    /// In order. There are none unless the run keeps an answer key.
    pub events: Vec<Event>,
}

/// One sample, and the reports that go out with it.
#[derive(Clone, Debug)]
pub struct Taken {
    /// Where the drones are.
    pub truth: Sample,
    /// What the platform is told, if faults have a say in it.
    pub faulty: Option<Sample>,
}

impl Taken {
    /// What the platform is told.
    pub fn reports(&self) -> &Sample {
        self.faulty.as_ref().unwrap_or(&self.truth)
    }
}

/// How much of an answer key a run keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Keeping {
    Nothing,
    /// It does not search for what the guard rules out. A simulation always keeps a key, read or not.
    Trusting,
    Checking,
}

#[derive(Debug)]
pub(crate) struct Witness {
    link: Link,
    pub key: Option<Key>,
    /// See [`Tick::assured_m`].
    assured_m: f64,
    /// What has happened in the coming tick so far.
    known: Vec<Event>,
}

impl Witness {
    pub fn new(plan: &Plan, keeping: Keeping) -> Self {
        let scenario = &plan.scenario;
        let mut link = Link::new(scenario.seed);
        plan.faults.iter().for_each(|fault| link.add(Arc::clone(fault)));
        let is_assured = keeping == Keeping::Trusting && !scenario.flocks.iter().any(is_reckless);
        Self {
            link,
            key: (keeping != Keeping::Nothing).then(|| {
                Key::new(&scenario.airspace, &plan.proximity)
                    .after(scenario.sector.map_or(0, |it| it.id_base()))
            }),
            assured_m: if is_assured { scenario.min_separation_m } else { 0.0 },
            known: Vec::new(),
        }
    }

    /// Sees every command, and carries out those about faults. The others are the engine's.
    pub fn carry_out(&mut self, command: &Command) -> Option<Result<usize, Refusal>> {
        match &command.action {
            Action::AddFault(fault) => Some(self.add(fault).map(|()| 0)),
            Action::Remove(name) => self.link.remove(name).then_some(Ok(0)),
            Action::Spawn(flock) if is_reckless(flock) => {
                self.assured_m = 0.0;
                None
            }
            _ => None,
        }
    }

    pub fn fault_count(&self) -> usize {
        self.link.faults().len()
    }

    fn add(&mut self, fault: &Arc<Fault>) -> Result<(), Refusal> {
        if self.link.faults().any(|other| other.name == fault.name) {
            let message = format!("a fault named {} is in force; remove that first", fault.name);
            return Err(Refusal { field: "fault.name", message });
        }
        if self.link.faults().len() >= MAX_FAULTS {
            let message =
                format!("{MAX_FAULTS} faults are in force, which is the most; remove one");
            return Err(Refusal { field: "fault", message });
        }
        self.link.add(Arc::clone(fault));
        Ok(())
    }

    /// Records that the mission's command at `position` changed nothing.
    pub fn note_refusal(&mut self, world: &mut World, t_s: f64, position: usize, why: &Refusal) {
        if self.key.is_some() {
            self.hear(world, t_s);
            let happening = Happening::CommandRefused(position, why.clone());
            self.known.push(Event::new(t_s, Vec::new(), happening));
        }
    }

    /// Puts a sample through the faults.
    pub fn transmit(&mut self, world: &World, truth: Sample, is_last: bool) -> Taken {
        let mut fault_events = Vec::new();
        let wanted = self.key.is_some().then_some(&mut fault_events);
        let faulty = self.link.transmit(&truth, is_last, &|it| find_group(world, it), wanted);
        self.known.extend(fault_events.into_iter().map(Event::from));
        Taken { truth, faulty }
    }

    /// Takes what the engine has logged.
    pub fn hear(&mut self, world: &mut World, t_s: f64) {
        let mut logged = world.take_events();
        // The engine places flocks in an order of its own.
        for alike in logged.chunk_by_mut(|one, next| one.kind == next.kind) {
            alike.sort_by_key(|event| event.drones.first().copied());
        }
        let logged = logged.into_iter();
        self.known.extend(logged.map(|it| Event::new(t_s, it.drones, Happening::Flight(it.kind))));
    }

    /// The events of the tick that has been decided.
    pub fn events(&mut self, world: &World, start_s: f64, length_s: f64) -> Vec<Event> {
        let Some(key) = &mut self.key else { return Vec::new() };
        let tick = Tick {
            start_s,
            length_s,
            motion: &world.motion(),
            zones: world.zones(),
            roster: world.roster(),
            find_group: &|selection| find_group(world, selection),
            assured_m: self.assured_m,
        };
        key.tick(&tick, std::mem::take(&mut self.known))
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.key.iter().flat_map(Key::warnings).chain(self.link.warning())
    }
}

fn is_reckless(flock: &FlockSpec) -> bool {
    flock.ignores.drones
}

fn find_group(world: &World, selection: &Selection) -> Vec<DroneId> {
    world.select(selection).unwrap_or_default()
}

/// Every fault that the mission has at any time.
pub(crate) fn all_faults(plan: &Plan) -> impl Iterator<Item = &Fault> {
    let added = plan.commands.iter().filter_map(|scheduled| match &scheduled.command.action {
        Action::AddFault(fault) => Some(fault),
        _ => None,
    });
    plan.faults.iter().chain(added).map(Arc::as_ref)
}
