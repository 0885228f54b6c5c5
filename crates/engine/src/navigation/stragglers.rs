//! Tells of each drone's own visit to a waypoint, when it is not with its group as that passes.

use std::collections::VecDeque;

use swarmtrack_model::{DroneId, FlightEventKind};
use swarmtrack_spatial::Slot;

use super::route_group::Visit;
use crate::events::EventLog;
use crate::fleet::{Fleet, Mode};

/// Beyond so many visits, the oldest is forgotten.
const MOST_VISITS: usize = 10_000;

/// A straggler that has not come by after this long has taken a shortcut.
const MOST_WAIT_S: u64 = 300;

/// The visits that drones have yet to make. It only makes events, and never changes a flight.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Stragglers(VecDeque<(Visit, Vec<DroneId>, u64)>);

impl Stragglers {
    /// Records the visit for those of these drones that are there, and waits for the others.
    pub fn pass(&mut self, visit: Visit, slots: &[Slot], fleet: &Fleet, events: &mut EventLog) {
        let (there, late) = visit.divide(slots, fleet);
        events.record_by_flock(
            &FlightEventKind::WaypointReached { waypoint: visit.waypoint },
            fleet.ids(&there),
        );
        if !late.is_empty() {
            self.0.drain(..self.0.len().saturating_sub(MOST_VISITS - 1));
            self.0.push_back((visit, fleet.ids(&late), events.tick));
        }
    }

    /// Records the visits that have been made by now. Call it once a second.
    pub fn update(&mut self, fleet: &Fleet, tick_hz: u32, events: &mut EventLog) {
        self.0.retain_mut(|(visit, drones, since)| {
            let slots = drones.iter().filter_map(|&drone| fleet.rows().slot_of(drone));
            let slots: Vec<_> =
                slots.filter(|&slot| matches!(fleet.mode(slot), Mode::Route(_))).collect();
            let (there, late) = visit.divide(&slots, fleet);
            events.record_by_flock(
                &FlightEventKind::WaypointReached { waypoint: visit.waypoint },
                fleet.ids(&there),
            );
            *drones = fleet.ids(&late);
            !late.is_empty() && events.tick < *since + MOST_WAIT_S * u64::from(tick_hz)
        });
    }
}
