//! Who leads whom. A drone is in at most one leader group, and is in [`Mode::Follow`] exactly while it
//! is one of the followers there and is not landing, parked or taking off. Only the leader navigates.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;
use swarmtrack_model::{DroneId, FlightEventKind};
use swarmtrack_spatial::{Slot, prefetch, prefetch_list};

use super::PREFETCH_AHEAD;
use super::context::BehaviorContext;
use super::trail::Trail;
use crate::events::EventLog;
use crate::fleet::{DroneRef, Fleet, Mode, Trigger};
use crate::navigation::{Navigation, ProgressTimer};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct LeaderGroup {
    pub leader: DroneRef,
    /// By rising id.
    pub followers: Vec<DroneRef>,
    pub trail: Trail,
    /// The followers that are far from the leader, each with a goal and the time since it neared that.
    pub lost: BTreeMap<DroneId, (DVec3, ProgressTimer)>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Leaders {
    /// By a number that rises with each new group.
    groups: BTreeMap<u64, LeaderGroup>,
    /// The group of each member, so that a command looks only at the groups that it touches.
    numbers: BTreeMap<DroneId, u64>,
    /// The fleet's layout that the members' slots are from.
    layout: u64,
    /// Each leader that has been replaced, and its successor, until the successor has taken over
    /// what the leader was going to do.
    pub successions: Vec<(DroneId, DroneId)>,
}

impl Leaders {
    pub fn is_follower(&self, drone: DroneId) -> bool {
        let group = self.numbers.get(&drone).and_then(|number| self.groups.get(number));
        group.is_some_and(|group| group.leader.id != drone)
    }

    /// Each leader with its followers. Their slots are good after [`Self::despawn_finished`].
    pub fn members(&self) -> impl Iterator<Item = (DroneRef, &[DroneRef])> {
        self.groups.values().map(|group| (group.leader, &group.followers[..]))
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &LeaderGroup> {
        self.groups.values()
    }

    /// Visits the groups that have a drone which is steered in this tick, in order.
    pub(super) fn for_each_steered(
        &mut self,
        ctx: BehaviorContext,
        mut visit: impl FnMut(&mut LeaderGroup),
    ) {
        if let Some(urgent) = ctx.schedule.urgent().filter(|_| !self.groups.is_empty()) {
            let numbers: BTreeSet<_> =
                urgent.filter_map(|slot| self.numbers.get(&ctx.fleet.id(slot))).collect();
            for number in numbers {
                self.groups.get_mut(number).map(&mut visit);
            }
            return;
        }
        let mut groups: Vec<_> = self.groups.values_mut().collect();
        for at in 0..groups.len() {
            // Each of these holds the address of the next.
            groups.get(at + 3 * PREFETCH_AHEAD).inspect(|later| prefetch::<LeaderGroup>(&***later));
            groups.get(at + 2 * PREFETCH_AHEAD).inspect(|later| prefetch_list(&later.followers));
            groups.get(at + PREFETCH_AHEAD).inspect(|later| ctx.fleet.prefetch(later.leader.slot));
            visit(groups[at]);
        }
    }

    fn add_group(&mut self, leader: DroneRef, followers: Vec<DroneRef>) {
        let number = self.groups.last_key_value().map_or(0, |(last, _)| last + 1);
        self.numbers.extend(followers.iter().chain([&leader]).map(|member| (member.id, number)));
        let (trail, lost) = Default::default();
        self.groups.insert(number, LeaderGroup { leader, followers, trail, lost });
    }

    /// The groups that any of these drones is in.
    fn numbers_of(&self, drones: &[DroneRef]) -> BTreeSet<u64> {
        drones.iter().filter_map(|drone| self.numbers.get(&drone.id).copied()).collect()
    }

    /// Makes a group of drones that are about to spawn. The first one leads.
    pub fn add_flock(&mut self, drones: impl Iterator<Item = DroneId>) {
        let mut members = drones.map(DroneRef::new);
        if let Some(leader) = members.next() {
            self.add_group(leader, members.collect());
        }
    }

    /// Adds drones that are about to spawn to the group of `member`. Returns false if it is in none.
    pub fn add_followers(
        &mut self,
        member: DroneId,
        drones: impl Iterator<Item = DroneId>,
    ) -> bool {
        let Some(&number) = self.numbers.get(&member) else { return false };
        let Some(group) = self.groups.get_mut(&number) else { return false };
        for drone in drones {
            group.followers.push(DroneRef::new(drone));
            self.numbers.insert(drone, number);
        }
        group.followers.sort_by_key(|member| member.id);
        true
    }

    /// Has one drone lead the others, and whoever it leads already. It carries on with the route of
    /// the drone that it has been following.
    pub fn appoint(
        &mut self,
        slot: Slot,
        others: &[Slot],
        fleet: &mut Fleet,
        navigation: &mut Navigation,
        events: &mut EventLog,
    ) {
        let (leader, mut followers) = (DroneRef { id: fleet.id(slot), slot }, by_id(others, fleet));
        let own = self.numbers.get(&leader.id).copied();
        let leader_of = |number: u64| self.groups[&number].leader.id;
        let previous = own.map(leader_of).or_else(|| {
            self.numbers_of(&followers)
                .into_iter()
                .map(leader_of)
                .find(|&it| is_among(&followers, it))
        });
        let navigator = own.and_then(|number| fleet.slot_of(leader_of(number))).unwrap_or(slot);
        let kept = own
            .filter(|_| navigator == slot)
            .and_then(|number| Some(self.groups.remove(&number)?.followers));
        fleet.trigger(&[slot], Trigger::TookLead(navigation.fork(fleet.mode(navigator))));
        self.successions.extend((navigator != slot).then(|| (fleet.id(navigator), leader.id)));

        self.remove(&[others, &[slot]].concat(), fleet, events);
        fleet.trigger(others, Trigger::GainedLeader);
        followers.extend(kept.into_iter().flatten());
        followers.sort_by_key(|member| member.id);
        followers.dedup_by_key(|member| member.id);
        if previous != Some(leader.id) {
            events.record(FlightEventKind::LeaderChanged { previous }, || vec![leader.id]);
        }
        self.add_group(leader, followers);
    }

    /// Takes these drones out of their groups. The nearest follower takes a leader's place and route.
    pub fn remove(&mut self, slots: &[Slot], fleet: &mut Fleet, events: &mut EventLog) {
        if self.numbers.is_empty() {
            return;
        }
        let leaving = by_id(slots, fleet);
        let numbers: BTreeSet<_> =
            leaving.iter().filter_map(|it| self.numbers.remove(&it.id)).collect();
        for number in numbers {
            let Some(LeaderGroup { leader, followers, .. }) = self.groups.get_mut(&number) else {
                continue;
            };
            followers.retain(|member| !is_among(&leaving, member.id));
            if !is_among(&leaving, leader.id) {
                continue;
            }
            // Earlier commands of this tick may have moved them to other slots.
            for member in followers.iter_mut().chain([&mut *leader]) {
                member.slot = fleet.slot_of(member.id).unwrap_or(member.slot);
            }
            let distance_m = |&at: &usize| {
                fleet.position(followers[at].slot).distance(fleet.position(leader.slot))
            };
            let nearest =
                (0..followers.len()).min_by(|a, b| distance_m(a).total_cmp(&distance_m(b)));
            let Some(successor) = nearest.map(|at| followers.remove(at)) else {
                self.groups.remove(&number);
                continue;
            };
            fleet.trigger(&[successor.slot], Trigger::TookLead(fleet.mode(leader.slot)));
            self.successions.push((leader.id, successor.id));
            let previous = Some(std::mem::replace(leader, successor).id);
            events.record(FlightEventKind::LeaderChanged { previous }, || vec![successor.id]);
        }
    }

    /// Of drones that a command sends somewhere, releases the followers whose leader it does not send.
    pub fn release(&mut self, slots: &[Slot], fleet: &mut Fleet) {
        if self.groups.is_empty() {
            return;
        }
        let sent = by_id(slots, fleet);
        for number in self.numbers_of(&sent) {
            let group = self.groups.get_mut(&number);
            let Some(group) = group.filter(|group| !is_among(&sent, group.leader.id)) else {
                continue;
            };
            group.followers.retain(|member| {
                let Ok(at) = sent.binary_search_by_key(&member.id, |it| it.id) else { return true };
                fleet.trigger(&[sent[at].slot], Trigger::LeftLeader);
                self.numbers.remove(&member.id);
                false
            });
        }
    }

    /// Catches up with navigation, which despawns a leader at the end of its route. That was the route
    /// of its whole flock, so the followers from that flock despawn too.
    pub fn despawn_finished(&mut self, fleet: &mut Fleet, events: &mut EventLog) {
        let finished = self.relocate(fleet, events);
        if !finished.is_empty() {
            events.record_by_flock(&FlightEventKind::Despawned, fleet.remove(finished));
            self.relocate(fleet, events);
        }
    }

    /// Brings every member's slot up to date. Where a leader is gone, it takes out and returns the
    /// followers of the same flock, and the first of the others takes the lead.
    fn relocate(&mut self, fleet: &mut Fleet, events: &mut EventLog) -> Vec<Slot> {
        let mut finished = Vec::new();
        if std::mem::replace(&mut self.layout, fleet.layout) == fleet.layout {
            return finished;
        }
        self.groups.retain(|_, LeaderGroup { leader, followers, .. }| {
            let rows = fleet.rows();
            if rows.relocate([&mut *leader].into_iter().chain(&mut *followers)) {
                return true;
            }
            for gone in followers.extract_if(.., |member| !member.relocate(rows)) {
                self.numbers.remove(&gone.id);
            }
            if leader.relocate(rows) {
                return true;
            }
            self.numbers.remove(&leader.id);
            let flockmates = followers.extract_if(.., |member| member.id.flock == leader.id.flock);
            for member in flockmates {
                self.numbers.remove(&member.id);
                finished.push(member.slot);
            }
            if followers.is_empty() {
                return false;
            }
            let previous = Some(std::mem::replace(leader, followers.remove(0)).id);
            fleet.trigger(&[leader.slot], Trigger::TookLead(Mode::Roam));
            events.record(FlightEventKind::LeaderChanged { previous }, || vec![leader.id]);
            true
        });
        finished
    }
}

fn by_id(slots: &[Slot], fleet: &Fleet) -> Vec<DroneRef> {
    let mut drones: Vec<_> =
        slots.iter().map(|&slot| DroneRef { id: fleet.id(slot), slot }).collect();
    drones.sort_unstable_by_key(|drone| drone.id);
    drones
}

fn is_among(sorted: &[DroneRef], id: DroneId) -> bool {
    sorted.binary_search_by_key(&id, |drone| drone.id).is_ok()
}
