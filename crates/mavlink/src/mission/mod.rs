//! A vehicle's stored mission: MAVLink's word for a list of waypoints and other items.

mod route;
mod transfer;

use mavlink::MessageData;
use mavlink::dialects::common::{MISSION_CURRENT_DATA, MISSION_ITEM_REACHED_DATA, MissionState};
use serde_json::json;
use swarmtrack_model::{DroneStatus, FlightMode};

use self::transfer::Upload;
use crate::actions::{Action, Decision};
use crate::autopilot::Mode;
use crate::request::{MissionItem, Station};
use crate::vehicle::{Context, Vehicle};

#[derive(Debug, Default)]
pub struct StoredMission {
    items: Vec<MissionItem>,
    /// The item that it is making for. It is past the last one once the mission is complete.
    current: usize,
    has_started: bool,
    /// Set while the drone flies these items.
    progress: Option<Progress>,
    upload: Option<Upload>,
    /// Who made the last upload, in case its ACK is lost.
    uploader: Option<Station>,
}

#[derive(Debug)]
struct Progress {
    /// The drone's status when it set out, whose route is the one that the items became.
    start: DroneStatus,
    /// The item that is current after each waypoint.
    next_items: Vec<usize>,
}

impl StoredMission {
    pub fn is_being_flown(&self) -> bool {
        self.progress.is_some()
    }

    /// Notices when a command or a failsafe has taken the drone off the mission.
    pub fn follow(&mut self, status: &DroneStatus) {
        self.progress.take_if(|progress| !progress.start.has_route_of(status));
    }

    pub fn current_message(&self) -> MISSION_CURRENT_DATA {
        let count = self.items.len();
        MISSION_CURRENT_DATA {
            seq: self.current.min(count.saturating_sub(1)) as u16,
            total: if count == 0 { u16::MAX } else { count as u16 },
            mission_state: match self.current {
                _ if count == 0 => MissionState::MISSION_STATE_NO_MISSION,
                _ if self.is_being_flown() => MissionState::MISSION_STATE_ACTIVE,
                current if current == count => MissionState::MISSION_STATE_COMPLETE,
                _ if self.has_started => MissionState::MISSION_STATE_PAUSED,
                _ => MissionState::MISSION_STATE_NOT_STARTED,
            },
            mission_mode: if self.is_being_flown() { 1 } else { 2 },
            ..MISSION_CURRENT_DATA::default()
        }
    }
}

impl Vehicle {
    /// Flies the stored mission from its current item, or again if it is complete. Without one, the
    /// drone takes up its flock's own route, pattern or trips.
    pub fn fly_mission(&mut self, context: &Context) -> Decision {
        let StoredMission { items, current, progress, .. } = &self.mission;
        let is_on_own_way = self.status.route.is_some() || self.status.mode == FlightMode::Pattern;
        if progress.is_some() || (items.is_empty() && is_on_own_way && self.mode == Mode::Mission) {
            return Ok(None);
        }
        if items.is_empty() {
            return match self.status.can_resume {
                true => Ok(Some(Action::new(json!({"do": "resume"}), Some(Mode::Mission)))),
                false => Err("The vehicle has no mission; upload one first".into()),
            };
        }
        let first = if *current == items.len() { 0 } else { *current };
        self.route_from(first, context).map(Some)
    }

    /// A vehicle that is flying its mission makes for that item at once.
    pub fn set_current_item(&mut self, seq: usize, context: &mut Context) -> Decision {
        let count = self.mission.items.len();
        if seq >= count {
            return Err(format!("There is no item {seq}: the mission has {count}"));
        }
        if self.mission.is_being_flown() {
            return self.route_from(seq, context).map(Some);
        }
        self.mission.current = seq;
        self.send_message(MISSION_CURRENT_DATA::ID, context);
        Ok(None)
    }

    /// Call it once an action has applied. Only one that flies the mission has `next_items`.
    pub fn start_progress(&mut self, mut next_items: Vec<usize>, context: &mut Context) {
        if next_items.is_empty() {
            return;
        }
        (self.mission.current, self.mission.has_started) = (next_items.remove(0), true);
        self.mission.progress = Some(Progress { start: self.status.clone(), next_items });
        self.send_message(MISSION_CURRENT_DATA::ID, context);
    }

    pub fn reach_waypoint(&mut self, waypoint: usize, context: &mut Context) {
        let next = self.mission.progress.as_ref().and_then(|it| it.next_items.get(waypoint));
        let Some(&next) = next else { return };
        let reached = std::mem::replace(&mut self.mission.current, next)..next;
        self.mission.progress.take_if(|_| next == self.mission.items.len());
        if self.status.has_link {
            reached
                .for_each(|seq| self.send(&MISSION_ITEM_REACHED_DATA { seq: seq as u16 }, context));
            self.send_message(MISSION_CURRENT_DATA::ID, context);
        }
    }
}
