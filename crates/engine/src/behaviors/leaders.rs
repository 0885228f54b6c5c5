//! Who leads whom. A leader and its followers are a band, and a drone is in at most one.
//!
//! Only the leader is in a squad, so only it flies the route. Followers roam, as far as squads know.

use std::ops::Range;

use swarmtrack_model::{DroneId, EventKind, FlockId, Refusal, Selection};
use swarmtrack_spatial::Slot;

use super::roll::Member;
use super::trail::Trail;
use crate::World;
use crate::squad::ROAMING;

#[derive(Clone, Debug)]
pub(super) struct Band {
    pub leader: Member,
    /// By rising id.
    pub followers: Vec<Member>,
    pub trail: Trail,
}

impl Band {
    fn has(&self, id: DroneId) -> bool {
        self.leader.id == id || self.followers.binary_search_by_key(&id, |member| member.id).is_ok()
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Bands {
    bands: Vec<Band>,
    /// The fleet's layout that the members' slots are from.
    layout: u64,
}

impl Bands {
    pub fn all(&self) -> &[Band] {
        &self.bands
    }

    pub fn all_mut(&mut self) -> &mut [Band] {
        &mut self.bands
    }
}

impl World {
    /// Makes a band of a new flock, which its first drone leads.
    pub(crate) fn appoint_first(&mut self, flock: FlockId, numbers: Range<u32>) {
        let mut members = numbers.map(|number| Member::new(DroneId { flock, number }));
        let band = members.next().map(|leader| Band {
            leader,
            followers: members.collect(),
            trail: Trail::default(),
        });
        self.behaviors.bands.bands.extend(band);
    }

    /// Has the drones that a flock gains follow whoever leads its newest.
    pub(crate) fn admit_growth(&mut self, flock: FlockId, numbers: Range<u32>) {
        if self.behaviors.bands.bands.is_empty() {
            return;
        }
        self.rows.refresh(&self.fleet);
        let drones = self.rows.drones();
        let Some(&model) = drones[..drones.partition_point(|drone| drone.flock <= flock)].last()
        else {
            return;
        };
        if let Some(band) = self.behaviors.bands.bands.iter_mut().find(|band| band.has(model)) {
            band.followers.extend(numbers.map(|number| Member::new(DroneId { number, ..model })));
            band.followers.sort_by_key(|member| member.id);
        }
    }

    /// The command `lead`. Drones on a pattern stay on it, though one of them may lead.
    pub(super) fn lead(&mut self, name: &String, select: &Selection) -> Result<usize, Refusal> {
        let slot = self.find_drones(std::slice::from_ref(name), "drone")?[0];
        let mut slots = self.select_slots(select)?;
        slots.retain(|&other| {
            other != slot && !self.squads.is_pattern(self.fleet.pilot(other).squad)
        });
        self.call_bands();
        let leader = Member { id: self.fleet.id(slot), slot };
        let mut followers = self.members(&slots);

        let bands = &mut self.behaviors.bands.bands;
        let own_band = bands.iter().position(|band| band.has(leader.id));
        let replaced =
            own_band.or_else(|| bands.iter().position(|band| is_among(&followers, band.leader.id)));
        let previous = replaced.map(|at| bands[at].leader.id);
        // It carries on with the route of the one that it followed. Its own copy lets it fly that alone.
        let guide = own_band.map_or(slot, |at| bands[at].leader.slot);
        let kept = own_band.filter(|_| guide == slot).map(|at| bands.remove(at).followers);
        let squad = self.fleet.pilot(guide).squad;
        if !self.squads.is_pattern(squad) {
            let squad = self.squads.fork(squad);
            self.fleet.enlist(&[slot], squad);
        }

        slots.push(slot);
        self.leave_bands(&slots);
        followers.extend(kept.into_iter().flatten());
        followers.sort_by_key(|member| member.id);
        followers.dedup_by_key(|member| member.id);
        if previous != Some(leader.id) {
            self.log.record(EventKind::LeaderChanged { previous }, || vec![leader.id]);
        }
        self.behaviors.bands.bands.push(Band { leader, followers, trail: Trail::default() });
        Ok(slots.len())
    }

    /// Takes these drones out of their bands. The nearest follower takes a leader's place and route.
    pub(crate) fn leave_bands(&mut self, slots: &[Slot]) {
        if self.behaviors.bands.bands.is_empty() {
            return;
        }
        self.call_bands();
        let leaving = self.members(slots);
        self.behaviors.bands.bands.retain_mut(|Band { leader, followers, .. }| {
            followers.retain(|member| !is_among(&leaving, member.id));
            if !is_among(&leaving, leader.id) {
                return true;
            }
            let place = |member: &Member| self.fleet.index.body(member.slot).position;
            let distance_m = |&at: &usize| place(&followers[at]).distance(place(leader));
            let nearest =
                (0..followers.len()).min_by(|a, b| distance_m(a).total_cmp(&distance_m(b)));
            let Some(heir) = nearest.map(|at| followers.remove(at)) else { return false };
            let squad = self.fleet.pilot(leader.slot).squad;
            if !self.squads.is_pattern(squad) {
                self.fleet.enlist(&[heir.slot], squad);
            }
            self.log
                .record(EventKind::LeaderChanged { previous: Some(leader.id) }, || vec![heir.id]);
            *leader = heir;
            true
        });
    }

    /// Followers that are sent somewhere without their leader stop following it.
    pub(crate) fn release_followers(&mut self, slots: &[Slot]) {
        if self.behaviors.bands.bands.is_empty() {
            return;
        }
        let sent = self.members(slots);
        for band in
            self.behaviors.bands.bands.iter_mut().filter(|band| !is_among(&sent, band.leader.id))
        {
            band.followers.retain(|member| !is_among(&sent, member.id));
        }
    }

    /// Takes followers out of the squads that they were launched or commanded into with their leader.
    pub(crate) fn unlist_followers(&mut self) {
        self.call_bands();
        for Member { slot, .. } in
            self.behaviors.bands.bands.iter().flat_map(|band| &band.followers)
        {
            if self.fleet.pilots[slot.batch()].squad[slot.lane()] != ROAMING {
                self.fleet.enlist(&[*slot], ROAMING);
            }
        }
    }

    /// A leader that is gone with no heir has despawned at the end of its route. That was its whole
    /// flock's route, so those of its flock go too.
    pub(super) fn end_finished_bands(&mut self) {
        let finished = self.call_bands();
        if !finished.is_empty() {
            self.despawn(&finished);
            self.call_bands();
        }
    }

    /// Brings every member's slot up to date. Where a leader is gone, it returns the followers of the
    /// same flock, and the first of the others takes the lead.
    fn call_bands(&mut self) -> Vec<Slot> {
        let (Bands { bands, layout }, mut finished) = (&mut self.behaviors.bands, Vec::new());
        if std::mem::replace(layout, self.fleet.layout) == self.fleet.layout || bands.is_empty() {
            return finished;
        }
        self.rows.refresh(&self.fleet);
        bands.retain_mut(|Band { leader, followers, .. }| {
            followers.retain_mut(|member| member.answers(&self.rows));
            if leader.answers(&self.rows) {
                return true;
            }
            let flockmates = followers.extract_if(.., |member| member.id.flock == leader.id.flock);
            finished.extend(flockmates.map(|member| member.slot));
            if followers.is_empty() {
                return false;
            }
            let previous = Some(std::mem::replace(leader, followers.remove(0)).id);
            self.log.record(EventKind::LeaderChanged { previous }, || vec![leader.id]);
            true
        });
        finished
    }

    /// By rising id.
    fn members(&self, slots: &[Slot]) -> Vec<Member> {
        let mut members: Vec<_> =
            slots.iter().map(|&slot| Member { id: self.fleet.id(slot), slot }).collect();
        members.sort_unstable_by_key(|member| member.id);
        members
    }
}

fn is_among(members: &[Member], id: DroneId) -> bool {
    members.binary_search_by_key(&id, |member| member.id).is_ok()
}
