//! Commands: they replace a drone's steps, and keep the old ones for `resume`.

use std::sync::Arc;

use swarmtrack_model::DroneId;
use swarmtrack_spatial::Slot;

use super::Sorties;
use super::autopilot::Autopilot;
use super::steps::{Site, Step};
use crate::events::Cue;
use crate::fleet::{Fleet, Mode};
use crate::navigation::{Navigation, Purpose};

impl Sorties {
    pub fn can_resume(&self, drone: DroneId) -> bool {
        self.interrupted.contains_key(&drone)
    }

    /// All that a drone has still to do, but for any wait that it is in.
    pub fn remaining_steps(&self, slot: Slot, fleet: &Fleet, navigation: &Navigation) -> Vec<Step> {
        let route = navigation.route_of(fleet.mode(slot));
        let route = route.filter(|(route, _)| route.purpose != Purpose::Transit);
        let flown = (route.map(|(route, next)| Step::Route { route: Arc::clone(route), next }))
            .or_else(|| Some(Step::Pattern(navigation.pattern_place_of(slot, fleet)?.into())));
        let queued = self.queues.steps(fleet.id(slot));
        let queued = queued.skip_while(|step| {
            matches!(step, Step::Navigating | Step::Wait { .. } | Step::Takeoff(_))
        });
        flown.into_iter().chain(queued.cloned()).collect()
    }

    /// The height that `takeoff` has told a drone to climb to first.
    pub fn ordered_climb_m(&self, drone: DroneId) -> Option<f64> {
        if let Step::Takeoff(up_m) = self.queues.present(drone)? { Some(*up_m) } else { None }
    }
}

impl Autopilot<'_> {
    /// Sends drones off on one step.
    pub fn order(&mut self, slots: &[Slot], step: &Step) {
        let slots = self.without_followers(slots);
        self.keep_for_resume(&slots);
        if step.is_planned() {
            self.events.cue(Cue::Rerouted, slots.iter().map(|&slot| self.fleet.id(slot)));
        }
        // Most commands send flying drones somewhere, which takes no queue.
        let is_navigation = matches!(step, Step::Route { .. } | Step::Hold(_) | Step::Roam);
        let (direct, queued): (Vec<Slot>, Vec<Slot>) = slots
            .iter()
            .partition(|&&slot| is_navigation && self.fleet.mode(slot).is_in_airspace());
        direct.iter().for_each(|&slot| self.sorties.queues.replace(self.fleet.id(slot), []));
        self.navigate(&direct, step);
        let queued = self.fleet.ids(&queued);
        queued.iter().for_each(|&drone| self.sorties.queues.replace(drone, [step.clone()]));
        self.proceed(queued);
    }

    /// Has the parked ones among these drones climb. They go on with what they were waiting to do,
    /// or else fly their flock's route, or else hold.
    pub fn order_takeoff(&mut self, slots: &[Slot], up_m: Option<f64>) {
        let parked: Vec<_> =
            slots.iter().copied().filter(|&slot| self.fleet.mode(slot) == Mode::Ground).collect();
        let slots = self.without_followers(&parked);
        for &slot in &slots {
            let (drone, limits) = (self.fleet.id(slot), &self.params.limits);
            let mut steps = self.sorties.remaining_steps(slot, self.fleet, self.navigation);
            if let Some(own) =
                self.sorties.own_step(drone, &self.fleet.roster).filter(|_| steps.is_empty())
            {
                let interrupted = self.sorties.interrupted.remove(&drone);
                let planned = interrupted.filter(|steps| steps.iter().any(Step::is_planned));
                steps = planned.map_or(vec![own], |steps| steps.to_vec());
            }
            match (steps.first(), up_m) {
                (None, _) => {
                    let up_m = up_m.unwrap_or(limits.floor_m.midpoint(limits.ceiling_m));
                    steps.push(Step::Hold(Some(self.fleet.position(slot).with_z(up_m))));
                }
                // A trip chooses its own height, and starts from the ground.
                (Some(Step::Trip { .. }), _) | (_, None) => {}
                (Some(_), Some(up_m)) => steps.insert(0, Step::Takeoff(up_m)),
            }
            self.sorties.queues.replace(drone, steps);
        }
        self.proceed(self.fleet.ids(&slots));
    }

    pub fn order_resume(&mut self, slots: &[Slot]) {
        let can_resume = |&slot: &Slot| self.sorties.can_resume(self.fleet.id(slot));
        let slots =
            self.without_followers(&slots.iter().copied().filter(can_resume).collect::<Vec<_>>());
        let drones = self.fleet.ids(&slots);
        self.events.cue(Cue::Rerouted, drones.iter().copied());
        for &drone in &drones {
            let steps = self.sorties.interrupted.remove(&drone).unwrap_or_default();
            self.sorties.queues.replace(drone, steps.iter().cloned());
        }
        self.proceed(drones);
    }

    /// Makes one drone the leader of others.
    pub fn order_lead(&mut self, leader: Slot, followers: &[Slot]) {
        self.keep_for_resume(followers);
        let flying = followers.iter().filter(|&&slot| self.fleet.mode(slot) == Mode::Approach);
        self.navigate(&flying.copied().collect::<Vec<_>>(), &Step::Roam);
        self.leaders.appoint(leader, followers, self.fleet, self.navigation, self.events);
        let mut ready = self.take_over_from_leaders();
        for &slot in followers {
            // One that is between the ground and the airspace goes on the way that it is going.
            let steps = match self.fleet.mode(slot) {
                Mode::Takeoff => vec![Step::Roam],
                Mode::Descent => vec![Step::Land(Site::Here)],
                _ => Vec::new(),
            };
            self.sorties.queues.replace(self.fleet.id(slot), steps);
            ready.retain(|&drone| drone != self.fleet.id(slot));
        }
        self.proceed(ready);
    }

    /// Releases the followers that are sent off without their leader. The others are left out, since
    /// their leader obeys for them.
    fn without_followers(&mut self, slots: &[Slot]) -> Vec<Slot> {
        self.leaders.release(slots, self.fleet);
        slots
            .iter()
            .copied()
            .filter(|&slot| !self.leaders.is_follower(self.fleet.id(slot)))
            .collect()
    }

    /// Notes what these drones are doing. A `goto`, a landing or a return does not displace a route,
    /// a pattern or a trip, so `resume` finds its way back after any number of diversions.
    pub(super) fn keep_for_resume(&mut self, slots: &[Slot]) {
        self.events.cue(Cue::Diverted, slots.iter().map(|&slot| self.fleet.id(slot)));
        let mut last: Arc<[Step]> = Arc::default();
        for &slot in slots {
            let (drone, steps) = (
                self.fleet.id(slot),
                self.sorties.remaining_steps(slot, self.fleet, self.navigation),
            );
            let is_planned = |steps: &[Step]| steps.iter().any(Step::is_planned);
            let is_diversion = matches!(steps.first(), Some(Step::Route { .. } | Step::Land(_)));
            let has_plan =
                self.sorties.interrupted.get(&drone).is_some_and(|steps| is_planned(steps));
            if is_planned(&steps) || (is_diversion && !has_plan) {
                if *last != *steps {
                    last = steps.into();
                }
                self.sorties.interrupted.insert(drone, Arc::clone(&last));
            }
        }
    }
}
