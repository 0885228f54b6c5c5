//! Followers land when their leader lands, and take off when it takes off.

use swarmtrack_model::DroneId;
use swarmtrack_spatial::Slot;

use super::autopilot::Autopilot;
use super::steps::{Site, Step};
use crate::fleet::{Mode, Trigger};

impl Autopilot<'_> {
    /// Gives each new leader the steps of the one that it replaces. Returns those that have one to start.
    pub(super) fn take_over_from_leaders(&mut self) -> Vec<DroneId> {
        let mut ready = Vec::new();
        for (previous, successor) in std::mem::take(&mut self.leaders.successions) {
            if let Some(steps) = self.sorties.interrupted.get(&previous).cloned() {
                self.sorties.interrupted.insert(successor, steps);
            }
            if self.sorties.queues.copy(previous, successor) {
                ready.push(successor);
            }
        }
        ready
    }

    /// Takes these drones out of their leader groups. A follower takes the place of each leader.
    pub(super) fn leave_leader_groups(&mut self, slots: &[Slot]) -> Vec<DroneId> {
        self.leaders.remove(slots, self.fleet, self.events);
        self.fleet.trigger(slots, Trigger::LeftLeader);
        self.take_over_from_leaders()
    }

    /// Returns the followers that have been given a step.
    pub(super) fn keep_followers_in_step(&mut self) -> Vec<DroneId> {
        let mut ready = Vec::new();
        if !self.sorties.uses_ground {
            return ready;
        }
        self.leaders.despawn_finished(self.fleet, self.events);
        let Self { leaders, fleet, sorties, .. } = self;
        for (leader, followers) in leaders.members() {
            let leader_is_down =
                matches!(fleet.mode(leader.slot), Mode::Approach | Mode::Descent | Mode::Ground);
            let mut has_late_followers = false;
            for follower in followers {
                let mode = fleet.mode(follower.slot);
                if mode == Mode::Follow && !leader_is_down {
                    continue;
                }
                let step = sorties.queues.present(follower.id);
                let is_down =
                    step.map_or(mode == Mode::Ground, |step| matches!(step, Step::Land(_)));
                let can_land = fleet.profile(follower.slot).airframe.wing.is_none();
                has_late_followers |= can_land && mode != Mode::Ground;
                if leader_is_down && !is_down && can_land {
                    let is_home = match sorties.queues.present(leader.id) {
                        Some(Step::Land(site)) => matches!(site, Site::Home(_)),
                        _ => !sorties.away.contains(&leader.id),
                    };
                    sorties.queues.replace(
                        follower.id,
                        [Step::Land(if is_home { Site::Home(None) } else { Site::Here })],
                    );
                    fleet.trigger(&[follower.slot], Trigger::LeftLeader);
                    ready.push(follower.id);
                } else if !leader_is_down && is_down {
                    let up_m = sorties
                        .maneuvers
                        .climb_end_m(leader.id)
                        .unwrap_or(fleet.position(leader.slot).z);
                    sorties.queues.replace(follower.id, [Step::Takeoff(up_m), Step::Roam]);
                    ready.push(follower.id);
                } else if !leader_is_down && step.is_none() {
                    fleet.trigger(&[follower.slot], Trigger::GainedLeader);
                }
            }
            if leader_is_down {
                sorties
                    .queues
                    .update_progress(leader.id, |it| it.has_late_followers = has_late_followers);
            }
        }
        ready
    }
}
