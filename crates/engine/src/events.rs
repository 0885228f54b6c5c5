//! Collects the events of a tick, if anybody wants them.

use swarmtrack_model::{DroneId, FlightEvent, FlightEventKind};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct EventLog {
    pub is_on: bool,
    /// The tick that new events are stamped with.
    pub tick: u64,
    recorded: Vec<FlightEvent>,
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

    pub fn take(&mut self) -> Vec<FlightEvent> {
        std::mem::take(&mut self.recorded)
    }
}
