//! Upload and download, by MAVLink's mission protocol. The receiver asks for each item, and asks
//! again if it does not come.

use std::collections::BTreeSet;
use std::time::Duration;

use mavlink::MessageData;
use mavlink::dialects::common::MavMissionResult::{self, *};
use mavlink::dialects::common::{
    MISSION_ACK_DATA, MISSION_COUNT_DATA, MISSION_CURRENT_DATA, MISSION_ITEM_INT_DATA,
    MISSION_REQUEST_INT_DATA, MavMissionType,
};

use super::StoredMission;
use super::route::Role;
use crate::actions::Asker;
use crate::autopilot::Mode;
use crate::request::{Command, MissionItem, Station, Transfer};
use crate::vehicle::{Context, Vehicle};
use crate::with_command::WithCommand;

const MAX_ITEMS: usize = 2000;

/// The protocol's time to wait for an item. It asks more often than the protocol's five times, since
/// a link that loses one datagram in five would fail that on a long mission.
const ITEM_TIMEOUT: Duration = Duration::from_millis(250);
const MAX_TRIES: u32 = 20;

/// A warning names so many kinds of skipped item.
const NAMED_COMMANDS: usize = 10;

const WAYPOINTS: MavMissionType = MavMissionType::MAV_MISSION_TYPE_MISSION;

#[derive(Debug)]
pub(super) struct Upload {
    from: Station,
    count: usize,
    items: Vec<MissionItem>,
    /// For the item that is due.
    tries: u32,
    ask_at: Duration,
}

impl Vehicle {
    pub fn transfer(
        &mut self,
        from: Station,
        kind: MavMissionType,
        step: Transfer,
        context: &mut Context,
    ) {
        let (target_system, target_component) = (from.system, from.component);
        let is_waypoints = kind == WAYPOINTS;
        let result = match step {
            Transfer::Clear | Transfer::BeginUpload { count: 0 } => {
                if is_waypoints || kind == MavMissionType::MAV_MISSION_TYPE_ALL {
                    self.store(Vec::new(), from, context);
                }
                MAV_MISSION_ACCEPTED
            }
            Transfer::BeginDownload => {
                let count = if is_waypoints { self.mission.items.len() as u16 } else { 0 };
                let message = MISSION_COUNT_DATA {
                    count,
                    target_system,
                    target_component,
                    mission_type: kind,
                    opaque_id: 0,
                };
                return self.send(&message, context);
            }
            Transfer::Cancel => {
                return drop(self.mission.upload.take_if(|it| it.from == from && is_waypoints));
            }
            _ if !is_waypoints => {
                self.warn(
                    "Fences and rally points are not simulated; put zones in the mission",
                    context,
                );
                MAV_MISSION_UNSUPPORTED
            }
            Transfer::BeginUpload { count } if usize::from(count) > MAX_ITEMS => {
                self.warn(&format!("A mission holds at most {MAX_ITEMS} items"), context);
                MAV_MISSION_NO_SPACE
            }
            Transfer::BeginUpload { count } => {
                let upload = Upload {
                    from,
                    count: count.into(),
                    items: Vec::new(),
                    tries: 0,
                    ask_at: context.now,
                };
                (self.mission.upload, self.mission.uploader) = (Some(upload), None);
                return self.keep_uploading(context);
            }
            Transfer::Item(item) => match self.take_item(from, item, context) {
                Some(result) => result,
                None => return,
            },
            Transfer::RequestItem { seq } => match self.mission.items.get(usize::from(seq)) {
                Some(WithCommand(number, item)) => {
                    let current = u8::from(usize::from(seq) == self.mission.current);
                    let item = MISSION_ITEM_INT_DATA {
                        target_system,
                        target_component,
                        current,
                        ..item.clone()
                    };
                    return self.send(&WithCommand(*number, item), context);
                }
                None => MAV_MISSION_INVALID_SEQUENCE,
            },
        };
        self.end_transfer(from, kind, result, context);
    }

    fn end_transfer(
        &self,
        to: Station,
        mission_type: MavMissionType,
        mavtype: MavMissionResult,
        context: &mut Context,
    ) {
        let (target_system, target_component) = (to.system, to.component);
        self.send(
            &MISSION_ACK_DATA {
                target_system,
                target_component,
                mavtype,
                mission_type,
                opaque_id: 0,
            },
            context,
        );
    }

    /// Asks for the item that is due, if it is time to.
    pub fn keep_uploading(&mut self, context: &mut Context) {
        let Some(upload) = self.mission.upload.as_mut().filter(|it| context.now >= it.ask_at)
        else {
            return;
        };
        (upload.tries, upload.ask_at) = (upload.tries + 1, context.now + ITEM_TIMEOUT);
        let (from, seq) = (upload.from, upload.items.len() as u16);
        if upload.tries > MAX_TRIES {
            self.mission.upload = None;
            self.warn(&format!("Upload canceled: item {seq} did not come"), context);
            return self.end_transfer(from, WAYPOINTS, MAV_MISSION_OPERATION_CANCELLED, context);
        }
        let (target_system, target_component) = (from.system, from.component);
        self.send(
            &MISSION_REQUEST_INT_DATA {
                seq,
                target_system,
                target_component,
                mission_type: WAYPOINTS,
            },
            context,
        );
    }

    /// Returns the upload's result, if this item ends it.
    fn take_item(
        &mut self,
        from: Station,
        item: MissionItem,
        context: &mut Context,
    ) -> Option<MavMissionResult> {
        let seq = usize::from(item.1.seq);
        let Some(upload) = self.mission.upload.as_mut().filter(|it| it.from == from) else {
            // The last item comes again if the ACK was lost, and an earlier one if it was asked for twice.
            let (count, is_echo) = (self.mission.items.len(), self.mission.uploader == Some(from));
            if is_echo && seq < count && item.1.current <= 1 {
                return (seq + 1 == count).then_some(MAV_MISSION_ACCEPTED);
            }
            self.warn("No upload is under way; begin with MISSION_COUNT", context);
            return Some(MAV_MISSION_ERROR);
        };
        if seq != upload.items.len() {
            return None;
        }
        if seq >= context.autopilot.first_item()
            && let Err(why) = Role::of(&Command::of_item(&item))
        {
            self.mission.upload = None;
            self.warn(&format!("Item {seq}: {why}"), context);
            return Some(MAV_MISSION_UNSUPPORTED);
        }
        upload.items.push(item);
        (upload.tries, upload.ask_at) = (0, context.now);
        if upload.items.len() < upload.count {
            self.keep_uploading(context);
            return None;
        }
        let items = std::mem::take(&mut upload.items);
        self.store(items, from, context);
        Some(MAV_MISSION_ACCEPTED)
    }

    /// A vehicle that is flying the old items changes to the new ones, or holds if there are none.
    fn store(&mut self, items: Vec<MissionItem>, from: Station, context: &mut Context) {
        let is_skipped =
            |item: &&MissionItem| Role::of(&Command::of_item(item)) == Ok(Role::Skipped);
        let skipped: BTreeSet<u16> = items.iter().filter(is_skipped).map(|item| item.0).collect();
        if !skipped.is_empty() {
            let numbers = Vec::from_iter(skipped.iter().take(NAMED_COMMANDS).map(u16::to_string));
            self.warn(
                &format!("Stored, but not simulated: command {}", numbers.join(", ")),
                context,
            );
        }
        let was_being_flown = self.mission.is_being_flown();
        self.mission = StoredMission { items, uploader: Some(from), ..StoredMission::default() };
        self.send_message(MISSION_CURRENT_DATA::ID, context);
        if was_being_flown {
            let mode = if self.mission.items.is_empty() { Mode::Hold } else { Mode::Mission };
            let decision = self.enter(mode, context);
            self.begin(decision, Asker::Nobody, context);
        }
    }
}
