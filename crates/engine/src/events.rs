//! Collects the events of a tick, if anybody wants them.

use swarmtrack_model::{DroneId, Failure, FlightEvent, FlightEventKind};

/// Something that happened to a drone, and that may open or close its flight plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Cue {
    /// It has appeared or taken off.
    SetOut,
    /// It was given a route, or told to resume.
    Rerouted,
    /// A command, a failsafe or a failure has interrupted what it was doing.
    Diverted,
    Arrived,
    Landed,
}

impl Cue {
    pub fn of(event: &FlightEventKind) -> Option<Self> {
        match event {
            FlightEventKind::Spawned | FlightEventKind::TookOff(_) => Some(Self::SetOut),
            FlightEventKind::Failed(Failure::Motor | Failure::Flyaway) => Some(Self::Diverted),
            FlightEventKind::Arrived => Some(Self::Arrived),
            FlightEventKind::Landed(_) => Some(Self::Landed),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct EventLog {
    pub is_on: bool,
    /// The tick that new events are stamped with.
    pub tick: u64,
    recorded: Vec<FlightEvent>,
    /// What flight plans have yet to act on. It is `None` until a flock that files them is declared.
    cues: Option<Vec<(Cue, DroneId)>>,
}

impl EventLog {
    pub fn new(is_on: bool) -> Self {
        Self { is_on, ..Self::default() }
    }

    /// `drones` is only called if the log is on.
    pub fn record(&mut self, kind: FlightEventKind, drones: impl FnOnce() -> Vec<DroneId>) {
        if self.is_on {
            let mut drones = drones();
            drones.sort_unstable();
            Cue::of(&kind).into_iter().for_each(|cue| self.cue(cue, drones.iter().copied()));
            self.recorded.push(FlightEvent { tick: self.tick, drones, kind });
        }
    }

    /// Records one event for each flock among these drones.
    pub fn record_by_flock(&mut self, kind: &FlightEventKind, mut drones: Vec<DroneId>) {
        if self.is_on {
            drones.sort_unstable();
            for flock in drones.chunk_by(|one, other| one.flock == other.flock) {
                self.record(kind.clone(), || flock.to_vec());
            }
        }
    }

    /// Flight plans show only in events, so there are none while the log is off.
    pub fn start_cues(&mut self) {
        if self.is_on {
            self.cues.get_or_insert_default();
        }
    }

    pub fn cue(&mut self, cue: Cue, drones: impl Iterator<Item = DroneId>) {
        if let Some(cues) = &mut self.cues {
            cues.extend(drones.map(|drone| (cue, drone)));
        }
    }

    pub fn take_cues(&mut self) -> Vec<(Cue, DroneId)> {
        self.cues.as_mut().map(std::mem::take).unwrap_or_default()
    }

    pub fn take(&mut self) -> Vec<FlightEvent> {
        std::mem::take(&mut self.recorded)
    }
}
