//! Starts each drone's next step when it has finished the last.

use swarmtrack_model::{AtEnd, DroneId, FlightEventKind, Rng, Wind};
use swarmtrack_spatial::Slot;

use super::Sorties;
use super::steps::{Site, Step, StopId};
use crate::behaviors::Leaders;
use crate::events::EventLog;
use crate::fleet::{Fleet, Mode, Trigger};
use crate::navigation::{Navigation, PatternPlace, Route, Stop, flying_together};
use crate::params::Params;
use crate::spots::SpotKind;
use crate::zones::Zones;

/// A drone that is this near its place on a pattern flies straight onto it.
const JOINING_M: f64 = 13.0;

/// Navigation reports a stop while drones still glide to it. A wait in the air starts this much later.
const SETTLING_S: f64 = 2.0;

/// All that sorties read and change, at one tick.
pub(crate) struct Autopilot<'a> {
    pub tick: u64,
    pub rng: Rng,
    pub wind: Wind,
    pub params: &'a Params,
    pub zones: &'a Zones,
    pub sorties: &'a mut Sorties,
    pub fleet: &'a mut Fleet,
    pub navigation: &'a mut Navigation,
    pub leaders: &'a mut Leaders,
    pub events: &'a mut EventLog,
}

impl Autopilot<'_> {
    /// Runs at the start of a tick. `stops` are those that navigation reported in the last one.
    pub fn update(&mut self, stops: &[Stop]) {
        let mut ready = self.take_over_from_leaders();
        for drone in std::mem::take(&mut self.fleet.despawned) {
            self.sorties.forget(drone);
        }
        stops.iter().for_each(|stop| ready.extend(self.take_stop(stop)));
        ready.extend(self.check_maneuvers());
        self.proceed(ready);

        self.restore_links();
        self.run_link_failsafes();
        if self.params.is_whole_second(self.tick) {
            self.run_batteries();
        }
        let mut ready = self.sorties.queues.take_due(self.tick);
        ready.extend(self.keep_followers_in_step());
        self.proceed(ready);
    }

    /// Starts the present step of each of these drones, and the next whenever one is done at once.
    /// Each round takes a step off or ends in one that takes time, so the loop ends.
    pub(super) fn proceed(&mut self, mut drones: Vec<DroneId>) {
        let mut leaving = Vec::new();
        while !drones.is_empty() {
            drones.sort_unstable();
            drones.dedup();
            let start = |&drone: &DroneId| {
                Some((self.fleet.slot_of(drone)?, self.sorties.queues.present(drone)?.clone()))
            };
            let starts: Vec<(Slot, Step)> = drones.iter().filter_map(start).collect();
            // Drones of one flock that start the same step do so together.
            let key = |slot| (self.fleet.id(slot).flock, self.fleet.mode(slot).is_in_airspace());
            let parts: Vec<_> =
                starts.chunk_by(|one, next| key(one.0) == key(next.0) && one.1 == next.1).collect();
            drones.clear();
            for part in parts {
                let (slots, step): (Vec<_>, _) = (part.iter().map(|it| it.0).collect(), &part[0].1);
                swarmtrack_cancel::checkpoint();
                if *step == Step::Despawn {
                    leaving.extend(slots);
                } else if self.fleet.mode(slots[0]).is_in_airspace() {
                    drones.extend(self.start_in_airspace(&slots, step));
                } else {
                    drones.extend(self.start_over_spot(&slots, step));
                }
            }
        }
        if !leaving.is_empty() {
            leaving.sort_unstable();
            leaving.dedup();
            self.events.record_by_flock(&FlightEventKind::Despawned, self.fleet.remove(leaving));
            self.leaders.despawn_finished(self.fleet, self.events);
        }
    }

    /// Returns the drones that have a new present step.
    fn start_in_airspace(&mut self, slots: &[Slot], step: &Step) -> Vec<DroneId> {
        match step {
            Step::Route { .. } | Step::Hold(_) | Step::Roam => {
                self.navigate(slots, step);
                for drone in self.fleet.ids(slots) {
                    self.sorties.queues.hand_to_navigation(drone);
                }
            }
            Step::Pattern(place) => self.make_for_pattern(slots, place),
            Step::Land(site) => self.start_landing(slots, *site),
            Step::Flyaway => slots.iter().for_each(|&slot| self.fly_away(slot)),
            &Step::Wait { ticks, stop, place } => {
                self.navigate_if_unsettled(slots, place);
                return self.wait(slots, ticks, stop);
            }
            Step::Trip { .. } => return self.return_first(slots),
            Step::Navigating | Step::Takeoff(_) | Step::Despawn => return self.finish_step(slots),
        }
        Vec::new()
    }

    /// The same for drones that are parked, climbing from a spot or coming down to one.
    fn start_over_spot(&mut self, slots: &[Slot], step: &Step) -> Vec<DroneId> {
        let (parked, moving): (Vec<Slot>, Vec<Slot>) =
            slots.iter().partition(|&&slot| self.fleet.mode(slot) == Mode::Ground);
        let (ready, climbing) = match *step {
            Step::Navigating => (self.finish_step(slots), Vec::new()),
            Step::Hold(None) => (self.finish_step(&parked), moving),
            Step::Wait { ticks, stop, .. } => (self.wait(&parked, ticks, stop), moving),
            Step::Trip { number } => (
                [self.start_trip(&parked, number), self.return_first(&moving)].concat(),
                Vec::new(),
            ),
            Step::Land(site) => {
                let (there, elsewhere): (Vec<Slot>, Vec<Slot>) =
                    slots.iter().partition(|&&slot| self.is_over(slot, site));
                (self.land_on_own_spot(&there), elsewhere)
            }
            Step::Route { .. } | Step::Pattern(_) | Step::Hold(Some(_)) | Step::Roam => {
                (Vec::new(), slots.to_vec())
            }
            Step::Takeoff(_) | Step::Flyaway | Step::Despawn => (Vec::new(), slots.to_vec()),
        };
        climbing.into_iter().for_each(|slot| self.take_off(slot, step));
        ready
    }

    pub(super) fn finish_step(&mut self, slots: &[Slot]) -> Vec<DroneId> {
        let drones = self.fleet.ids(slots);
        drones.iter().for_each(|&drone| self.sorties.queues.finish(drone, &[]));
        drones
    }

    /// Has these drones fly home and land before their present step.
    pub(super) fn return_first(&mut self, slots: &[Slot]) -> Vec<DroneId> {
        let drones = self.fleet.ids(slots);
        drones
            .iter()
            .for_each(|&drone| self.sorties.queues.insert(drone, Step::Land(Site::Home(None))));
        drones
    }

    /// Hands flying drones to navigation, for a route, a hold or roaming.
    pub(super) fn navigate(&mut self, slots: &[Slot], step: &Step) {
        let parts = match step {
            Step::Roam => vec![slots.to_vec()],
            _ => flying_together(self.fleet, slots),
        };
        for part in parts {
            let mode = match step {
                Step::Route { route, next } => self.navigation.start_route(route, *next),
                Step::Hold(place) => self.navigation.start_hold(*place),
                _ => Mode::Roam,
            };
            self.send(&part, mode);
        }
    }

    /// Has navigation take these drones to a place as one group. It reports a [`Stop::Transit`] there.
    pub(super) fn start_transit(&mut self, slots: &[Slot], place: glam::DVec3) {
        let mode = self.navigation.start_route(&Route::transit(place), 0);
        self.send(slots, mode);
        for drone in self.fleet.ids(slots) {
            self.sorties.queues.update_progress(drone, |progress| progress.transits += 1);
        }
    }

    /// Puts flying drones in a mode of navigation. That calls off any approach.
    fn send(&mut self, slots: &[Slot], mode: Mode) {
        for &slot in slots.iter().filter(|&&slot| self.fleet.mode(slot) == Mode::Approach) {
            self.sorties.maneuvers.remove(self.fleet.id(slot));
            self.sorties.spots.release(self.fleet.id(slot), SpotKind::Landing);
        }
        self.fleet.trigger(slots, Trigger::Commanded(mode));
    }

    /// Has those of these drones hold whose wait is only starting.
    fn navigate_if_unsettled(&mut self, slots: &[Slot], place: Option<glam::DVec3>) {
        let is_new =
            |&slot: &Slot| self.sorties.queues.progress(self.fleet.id(slot)).ready_tick.is_none();
        self.navigate(
            &slots.iter().copied().filter(is_new).collect::<Vec<_>>(),
            &Step::Hold(place),
        );
    }

    fn make_for_pattern(&mut self, slots: &[Slot], place: &PatternPlace) {
        for &slot in slots {
            let drone = self.fleet.id(slot);
            let is_near = self.fleet.position(slot).distance(place.position) < JOINING_M;
            if !is_near && self.sorties.queues.progress(drone).transits == 0 {
                self.start_transit(&[slot], place.position);
                continue;
            }
            let flockmate = self.fleet.modes_of_flock(drone.flock).find(|mode| mode.is_pattern());
            let mode = self.navigation.join_pattern(place, drone.number, flockmate);
            self.send(&[slot], mode);
            self.sorties.queues.hand_to_navigation(drone);
        }
    }

    /// Gives drones that navigation has brought to a stop the steps that follow from it.
    fn take_stop(&mut self, stop: &Stop) -> Vec<DroneId> {
        let (drones, steps) = match *stop {
            Stop::Transit(ref drones) => return drones.clone(),
            Stop::End { ref drones, at_end, place } => (drones, vec![Step::at_end(at_end, place)]),
            Stop::Waypoint { ref drones, ref route, waypoint, place } => {
                let options = route.options(waypoint);
                let wait_s = options.wait_s + if options.land { 0.0 } else { SETTLING_S };
                let (ticks, stop) = (self.params.tick_at(wait_s), StopId::Waypoint(waypoint));
                let onward = match route.following(waypoint) {
                    Some(next) => Some(Step::Route { route: route.clone(), next }),
                    None if options.land && route.at_end == AtEnd::Land => None,
                    None => Some(Step::at_end(route.at_end, place)),
                };
                let landing = options.land.then_some(Step::Land(Site::Under(place)));
                let wait = Step::Wait { ticks, stop, place: Some(place) };
                (drones, landing.into_iter().chain([wait]).chain(onward).collect())
            }
        };
        let is_present = |&drone: &DroneId| self.fleet.slot_of(drone).is_some();
        let drones: Vec<_> = drones.iter().copied().filter(is_present).collect();
        drones.iter().for_each(|&drone| self.sorties.queues.finish(drone, &steps));
        drones
    }
}
