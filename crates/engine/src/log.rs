//! Collects the events of a tick, if anybody wants them.

use swarmtrack_model::{DroneId, Event, EventKind};

#[derive(Clone, Debug, Default)]
pub(crate) struct Log {
    pub is_on: bool,
    pub tick: u64,
    /// The run takes these after every tick.
    pub events: Vec<Event>,
}

impl Log {
    /// `drones` is only called if the log is on.
    pub fn record(&mut self, kind: EventKind, drones: impl FnOnce() -> Vec<DroneId>) {
        if self.is_on {
            let mut drones = drones();
            drones.sort_unstable();
            self.events.push(Event { tick: self.tick, drones, kind });
        }
    }

    /// One event for each flock among these drones.
    pub fn record_by_flock(&mut self, kind: &EventKind, mut drones: Vec<DroneId>) {
        if self.is_on {
            drones.sort_unstable();
            for flock in drones.chunk_by(|one, other| one.flock == other.flock) {
                self.record(kind.clone(), || flock.to_vec());
            }
        }
    }
}
