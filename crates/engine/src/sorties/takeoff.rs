//! Taking off: how high a drone climbs from its spot, and what keeps it on the ground.

use swarmtrack_model::{DroneId, FlightEventKind};
use swarmtrack_spatial::Slot;

use super::autopilot::Autopilot;
use super::maneuver::Goal;
use super::steps::{Site, Step};
use super::warnings::Warning;
use crate::fleet::{Mode, Trigger};

/// A climb ends at least this far above the floor and below the ceiling, which is clear of the guard's
/// margins. Together they fill the thinnest airspace.
const ABOVE_FLOOR_M: f64 = 1.2;
const BELOW_CEILING_M: f64 = 0.8;

/// It also ends this far above the ground, and this far below a zone.
const CLEARANCE_M: f64 = 2.0;

/// A zone is in the way if it is this near the line up. A stated home may lie right beside a wall.
const BESIDE_M: f64 = 0.003;

impl Autopilot<'_> {
    /// Has a drone that is on or over its spot climb to where `step` begins. One that cannot leave the
    /// ground tries again in a second.
    pub(super) fn take_off(&mut self, slot: Slot, step: &Step) {
        let (drone, limits) = (self.fleet.id(slot), &self.params.limits);
        let wanted_m = match *step {
            Step::Route { ref route, next } => route.waypoints[next].z,
            Step::Pattern(ref place) => place.position.z,
            Step::Hold(Some(place)) | Step::Land(Site::Under(place)) => place.z,
            Step::Takeoff(up_m) | Step::Land(Site::Home(Some(up_m))) => up_m,
            Step::Roam | Step::Flyaway => limits.floor_m.midpoint(limits.ceiling_m),
            Step::Hold(None) | Step::Land(Site::Here | Site::Home(None)) | Step::Wait { .. } => {
                limits.floor_m
            }
            Step::Navigating | Step::Despawn | Step::Trip { .. } => limits.floor_m,
        };
        let reachable_m = self.reachable_m(slot, wanted_m);
        if self.fleet.mode(slot) == Mode::Ground {
            let hindrance = match reachable_m {
                None => Some(Warning::WayUpBlocked),
                Some(_) => (!self.sorties.has_charge_to_take_off(drone, &self.fleet.roster))
                    .then_some(Warning::NoCharge),
            };
            if let Some(warning) = hindrance {
                self.warn(drone, warning);
                return self
                    .sorties
                    .queues
                    .wake_at(drone, self.tick + u64::from(self.params.tick_hz));
            }
            self.sorties.away.remove(&drone);
            self.record_at(slot, FlightEventKind::TookOff);
        }
        self.climb(slot, reachable_m.unwrap_or(self.lowest_m(slot)));
    }

    pub(super) fn climb(&mut self, slot: Slot, up_m: f64) {
        let spot = self.sorties.maneuvers.spot(self.fleet, slot);
        self.fleet.trigger(&[slot], Trigger::ClearedToClimb);
        self.sorties.maneuvers.start(self.fleet, slot, Goal::Climb { spot, up_m });
    }

    /// Fits a climb to zones that have changed. A drone that can no longer get into the airspace lands
    /// again, and is returned.
    pub(super) fn check_climb(&mut self, slot: Slot, up_m: f64) -> Option<DroneId> {
        let drone = self.fleet.id(slot);
        match self.reachable_m(slot, up_m) {
            Some(reachable_m) if reachable_m == up_m => {}
            Some(reachable_m) => self.climb(slot, reachable_m),
            // From here it can leave the zone sideways, like any drone that a zone closes over.
            None if self.fleet.position(slot).z >= self.lowest_m(slot) => {
                self.climb(slot, self.lowest_m(slot))
            }
            // It is calling off a landing, because of such a zone or a drone below it.
            None if self.sorties.queues.progress(drone).target.is_some() => {}
            None => {
                self.sorties.queues.insert(drone, Step::Land(Site::Here));
                return Some(drone);
            }
        }
        None
    }

    /// The least height at which a climb may end.
    pub(super) fn lowest_m(&self, slot: Slot) -> f64 {
        let profile = self.fleet.profile(slot);
        let limits = self.params.limits.for_drone(profile.ignores);
        (limits.floor_m + ABOVE_FLOOR_M)
            .max(profile.ground_m + CLEARANCE_M)
            .min(limits.ceiling_m - BELOW_CEILING_M)
    }

    /// The nearest height to the wanted one that a drone can climb straight to, if it can get into the
    /// airspace at all.
    fn reachable_m(&self, slot: Slot, wanted_m: f64) -> Option<f64> {
        let (position, ignores) = (self.fleet.position(slot), self.fleet.profile(slot).ignores);
        let (lowest_m, ceiling_m) =
            (self.lowest_m(slot), self.params.limits.for_drone(ignores).ceiling_m);
        let up_m = wanted_m.min(ceiling_m - BELOW_CEILING_M).max(lowest_m);
        let top = position.with_z(up_m.max(position.z) + CLEARANCE_M);
        let in_the_way = self.zones.view(ignores).touching(position, top, BESIDE_M);
        let up_m = in_the_way.fold(up_m, |up_m, zone| up_m.min(zone.floor_m - CLEARANCE_M));
        (up_m >= lowest_m).then_some(up_m)
    }
}
