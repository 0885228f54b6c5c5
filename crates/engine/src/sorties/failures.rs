//! What the command `fail` breaks, and the failsafes: commands that a drone gives itself.

use swarmtrack_model::{DroneId, FailsafeAction, FailsafeCause, Failure, FlightEventKind, Roster};
use swarmtrack_spatial::Slot;

use super::Sorties;
use super::autopilot::Autopilot;
use super::maneuver::Goal;
use super::steps::{Site, Step};
use crate::fleet::{Mode, Trigger};
use crate::spots::SpotKind;

/// A failure that a drone never recovers from. A flyaway can still come down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Emergency {
    Flyaway,
    Down,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct LostLink {
    /// None if it is lost for good.
    restore_tick: Option<u64>,
    /// None once the drone has acted.
    failsafe_tick: Option<u64>,
}

impl LostLink {
    fn is_due(&self, tick: u64) -> bool {
        self.failsafe_tick.is_some_and(|due| due <= tick)
    }
}

impl Sorties {
    /// Whether a drone hears commands, and can obey them.
    pub fn obeys(&self, drone: DroneId) -> bool {
        !self.lost_links.contains_key(&drone) && !self.emergencies.contains_key(&drone)
    }

    /// Whether its failsafe for a lost link ends on the ground.
    pub fn lands_without_link(&self, drone: DroneId, roster: &Roster) -> bool {
        matches!(
            self.spec(drone, roster).failsafe.lost_link,
            FailsafeAction::Return | FailsafeAction::Land
        )
    }

    /// The drones that send no reports, in rising order.
    pub fn unlinked(&self) -> Vec<DroneId> {
        self.lost_links.keys().copied().collect()
    }
}

impl Autopilot<'_> {
    pub fn fail(&mut self, slots: &[Slot], failure: Failure) {
        self.events.record_by_flock(&FlightEventKind::Failed(failure), self.fleet.ids(slots));
        match failure {
            Failure::Link { for_s } => self.lose_link(slots, for_s),
            Failure::Battery { to_pct } => self.drain_to(slots, to_pct),
            Failure::Motor => self.come_down(slots),
            Failure::Flyaway => self.start_emergency(slots, Emergency::Flyaway, Step::Flyaway),
        }
    }

    fn lose_link(&mut self, slots: &[Slot], for_s: Option<f64>) {
        let restore_tick = for_s.map(|for_s| self.tick + self.params.tick_at(for_s).max(1));
        let mut lost = Vec::new();
        for drone in self.fleet.ids(slots) {
            let delay_s = self.sorties.spec(drone, &self.fleet.roster).failsafe.lost_link_s;
            let failsafe_tick = Some(self.tick + self.params.tick_at(delay_s));
            let link = self.sorties.lost_links.entry(drone).or_insert_with(|| {
                lost.push(drone);
                LostLink { restore_tick, failsafe_tick }
            });
            link.restore_tick = restore_tick;
        }
        self.events.record_by_flock(&FlightEventKind::LinkLost, lost);
        // A follower needs no link to follow, so it does until its failsafe.
        let leads = |&slot: &Slot| !self.leaders.is_follower(self.fleet.id(slot));
        let ready =
            self.leave_leader_groups(&slots.iter().copied().filter(leads).collect::<Vec<_>>());
        let mut drones = self.fleet.ids(slots);
        drones.sort_unstable();
        self.proceed(ready);
        drones.retain(|drone| self.sorties.lost_links[drone].is_due(self.tick));
        self.act_without_link(&drones);
    }

    pub(super) fn restore_links(&mut self) {
        let is_back = |_: &DroneId, link: &mut LostLink| {
            link.restore_tick.is_some_and(|tick| tick <= self.tick)
        };
        let restored =
            self.sorties.lost_links.extract_if(.., is_back).map(|(drone, _)| drone).collect();
        self.events.record_by_flock(&FlightEventKind::LinkRestored, restored);
    }

    pub(super) fn run_link_failsafes(&mut self) {
        let due = self.sorties.lost_links.iter().filter(|(_, link)| link.is_due(self.tick));
        self.act_without_link(&due.map(|(&drone, _)| drone).collect::<Vec<_>>());
    }

    /// Runs the failsafes of drones whose link has been lost for long enough.
    fn act_without_link(&mut self, due: &[DroneId]) {
        let mut failsafes = Vec::new();
        for slot in self.slots_of(due) {
            let (drone, must_act) = (self.fleet.id(slot), self.is_under_way(slot));
            let next_second = self.tick + u64::from(self.params.tick_hz);
            self.sorties
                .lost_links
                .entry(drone)
                .and_modify(|it| it.failsafe_tick = (!must_act).then_some(next_second));
            let action = self.sorties.spec(drone, &self.fleet.roster).failsafe.lost_link;
            if must_act && action != FailsafeAction::None {
                failsafes.push((FailsafeCause::LostLink, action, drone));
            }
        }
        self.run_failsafes(failsafes);
    }

    /// Whether a failsafe has anything to act on: the drone flies, or is parked on its way somewhere.
    pub(super) fn is_under_way(&self, slot: Slot) -> bool {
        self.fleet.mode(slot) != Mode::Ground
            || (!self.is_parked_at_home(slot)
                && self.sorties.queues.present(self.fleet.id(slot)).is_some())
    }

    pub(super) fn run_failsafes(
        &mut self,
        mut failsafes: Vec<(FailsafeCause, FailsafeAction, DroneId)>,
    ) {
        failsafes.retain(|&(_, _, drone)| {
            !self.sorties.emergencies.contains_key(&drone) && !self.is_ending_flight(drone)
        });
        failsafes.sort_unstable();
        for alike in failsafes.chunk_by(|one, next| (one.0, one.1) == (next.0, next.1)) {
            let ((cause, action, _), drones) =
                (alike[0], alike.iter().map(|it| it.2).collect::<Vec<_>>());
            self.events.record_by_flock(&FlightEventKind::Failsafe(cause, action), drones.clone());
            let slots = self.slots_of(&drones);
            let successors = self.leave_leader_groups(&slots);
            self.keep_for_resume(&slots);
            for &drone in &drones {
                let steps = self.sorties.queues.steps(drone);
                let later_trips: Vec<_> =
                    steps.skip_while(|step| !step.is_between_trips()).cloned().collect();
                let steps = match action {
                    FailsafeAction::Return => {
                        [vec![Step::Land(Site::Home(None))], later_trips].concat()
                    }
                    FailsafeAction::Land => vec![Step::Land(Site::Here)],
                    FailsafeAction::Hold | FailsafeAction::None => vec![Step::Hold(None)],
                };
                self.sorties.queues.replace(drone, steps);
            }
            self.proceed([drones, successors].concat());
        }
    }

    /// Whether a drone is coming down, to stay or to rest. No failsafe could do better.
    fn is_ending_flight(&self, drone: DroneId) -> bool {
        let is_landing = |slot| matches!(self.fleet.mode(slot), Mode::Approach | Mode::Descent);
        let is_follower = || self.leaders.is_follower(drone);
        self.fleet.slot_of(drone).is_some_and(is_landing)
            && self.sorties.queues.steps(drone).nth(1).is_none_or(Step::is_between_trips)
            && !is_follower()
    }

    /// Has these drones fall, and stay down.
    pub(super) fn come_down(&mut self, slots: &[Slot]) {
        self.start_emergency(slots, Emergency::Down, Step::Land(Site::Here));
    }

    fn start_emergency(&mut self, slots: &[Slot], emergency: Emergency, step: Step) {
        let is_new = |&slot: &Slot| {
            let earlier = self.sorties.emergencies.get(&self.fleet.id(slot));
            earlier.is_none_or(|&earlier| earlier != emergency && earlier != Emergency::Down)
        };
        let slots: Vec<_> = slots.iter().copied().filter(is_new).collect();
        if slots.is_empty() {
            return;
        }
        let (drones, successors) = (self.fleet.ids(&slots), self.leave_leader_groups(&slots));
        if emergency == Emergency::Flyaway {
            self.fleet.change_profiles(&slots, |it| {
                (it.ignores.zones, it.ignores.airspace) = (true, true)
            });
        }
        for &drone in &drones {
            self.sorties.emergencies.insert(drone, emergency);
            self.sorties.queues.replace(drone, [step.clone()]);
        }
        self.proceed([drones, successors].concat());
    }

    pub(super) fn fly_away(&mut self, slot: Slot) {
        let (course, up_m) = (self.fleet.course(slot).as_dvec2(), self.fleet.position(slot).z);
        self.sorties.spots.release(self.fleet.id(slot), SpotKind::Landing);
        self.fleet.trigger(&[slot], Trigger::FlewAway);
        self.sorties.maneuvers.start(self.fleet, slot, Goal::Flyaway { course, up_m });
    }

    pub(super) fn is_falling(&self, slot: Slot) -> bool {
        self.sorties.emergencies.get(&self.fleet.id(slot)) == Some(&Emergency::Down)
    }

    /// The slots of those of these drones that have not despawned.
    pub(super) fn slots_of(&self, drones: &[DroneId]) -> Vec<Slot> {
        drones.iter().filter_map(|&drone| self.fleet.slot_of(drone)).collect()
    }
}
