//! Who leads whom. A drone is in at most one leader group, and is in [`Mode::Follow`] exactly while it
//! is one of the followers there and is not landing, parked or taking off. Only the leader navigates.

use std::collections::BTreeMap;

use glam::DVec3;
use swarmtrack_model::{DroneId, FlightEventKind};
use swarmtrack_spatial::Slot;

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

impl LeaderGroup {
    fn has(&self, id: DroneId) -> bool {
        self.leader.id == id || is_among(&self.followers, id)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Leaders {
    groups: Vec<LeaderGroup>,
    /// The fleet's layout that the members' slots are from.
    layout: u64,
    /// Each leader that has been replaced, and its successor, until the successor has taken over
    /// what the leader was going to do.
    pub successions: Vec<(DroneId, DroneId)>,
}

impl Leaders {
    /// Every drone that follows another, in rising order.
    pub fn all_followers(&self) -> Vec<DroneId> {
        let followers = self.groups.iter().flat_map(|group| &group.followers);
        let mut ids: Vec<_> = followers.map(|member| member.id).collect();
        ids.sort_unstable();
        ids
    }

    pub fn is_follower(&self, drone: DroneId) -> bool {
        self.groups.iter().any(|group| is_among(&group.followers, drone))
    }

    /// Each leader with its followers. Their slots are good after [`Self::despawn_finished`].
    pub fn members(&self) -> impl Iterator<Item = (DroneRef, &[DroneRef])> {
        self.groups.iter().map(|group| (group.leader, &group.followers[..]))
    }

    pub(super) fn all(&self) -> &[LeaderGroup] {
        &self.groups
    }

    pub(super) fn all_mut(&mut self) -> &mut [LeaderGroup] {
        &mut self.groups
    }

    /// Makes a group of drones that are about to spawn. The first one leads.
    pub fn add_flock(&mut self, drones: impl Iterator<Item = DroneId>) {
        let mut members = drones.map(DroneRef::new);
        if let Some(leader) = members.next() {
            self.groups.push(LeaderGroup {
                leader,
                followers: members.collect(),
                trail: Trail::default(),
                lost: BTreeMap::new(),
            });
        }
    }

    /// Adds drones that are about to spawn to the group of `member`. Returns false if it is in none.
    pub fn add_followers(
        &mut self,
        member: DroneId,
        drones: impl Iterator<Item = DroneId>,
    ) -> bool {
        let Some(group) = self.groups.iter_mut().find(|group| group.has(member)) else {
            return false;
        };
        group.followers.extend(drones.map(DroneRef::new));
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
        self.relocate(fleet, events);
        let (leader, mut followers) = (DroneRef { id: fleet.id(slot), slot }, by_id(others, fleet));
        let own = self.groups.iter().position(|group| group.has(leader.id));
        let replaced =
            own.or_else(|| self.groups.iter().position(|it| is_among(&followers, it.leader.id)));
        let previous = replaced.map(|at| self.groups[at].leader.id);
        let navigator = own.map_or(slot, |at| self.groups[at].leader.slot);
        let kept = own.filter(|_| navigator == slot).map(|at| self.groups.remove(at).followers);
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
        self.groups.push(LeaderGroup {
            leader,
            followers,
            trail: Trail::default(),
            lost: BTreeMap::new(),
        });
    }

    /// Takes these drones out of their groups. The nearest follower takes a leader's place and route.
    pub fn remove(&mut self, slots: &[Slot], fleet: &mut Fleet, events: &mut EventLog) {
        if self.groups.is_empty() {
            return;
        }
        self.relocate(fleet, events);
        let leaving = by_id(slots, fleet);
        self.groups.retain_mut(|LeaderGroup { leader, followers, .. }| {
            followers.retain(|member| !is_among(&leaving, member.id));
            if !is_among(&leaving, leader.id) {
                return true;
            }
            let distance_m = |&at: &usize| {
                fleet.position(followers[at].slot).distance(fleet.position(leader.slot))
            };
            let nearest =
                (0..followers.len()).min_by(|a, b| distance_m(a).total_cmp(&distance_m(b)));
            let Some(successor) = nearest.map(|at| followers.remove(at)) else { return false };
            fleet.trigger(&[successor.slot], Trigger::TookLead(fleet.mode(leader.slot)));
            self.successions.push((leader.id, successor.id));
            let previous = Some(std::mem::replace(leader, successor).id);
            events.record(FlightEventKind::LeaderChanged { previous }, || vec![successor.id]);
            true
        });
    }

    /// Of drones that a command sends somewhere, releases the followers whose leader it does not send.
    pub fn release(&mut self, slots: &[Slot], fleet: &mut Fleet) {
        if self.groups.is_empty() {
            return;
        }
        let sent = by_id(slots, fleet);
        for group in self.groups.iter_mut().filter(|group| !is_among(&sent, group.leader.id)) {
            group.followers.retain(|member| {
                let Ok(at) = sent.binary_search_by_key(&member.id, |it| it.id) else { return true };
                fleet.trigger(&[sent[at].slot], Trigger::LeftLeader);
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
        self.groups.retain_mut(|LeaderGroup { leader, followers, .. }| {
            let rows = fleet.rows();
            followers.retain_mut(|member| member.relocate(rows));
            if leader.relocate(rows) {
                return true;
            }
            let flockmates = followers.extract_if(.., |member| member.id.flock == leader.id.flock);
            finished.extend(flockmates.map(|member| member.slot));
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
