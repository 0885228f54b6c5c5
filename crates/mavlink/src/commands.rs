//! COMMAND_LONG and COMMAND_INT: what each number asks for, and its ACK.

use std::time::Duration;

use mavlink::MessageData;
use mavlink::dialects::common::{
    AUTOPILOT_VERSION_DATA, COMMAND_ACK_DATA, HOME_POSITION_DATA, MESSAGE_INTERVAL_DATA, MavResult,
};
use serde_json::json;
use swarmtrack_model::mav_cmd::*;

use crate::actions::{Action, Asker, Decision};
use crate::autopilot::{Autopilot, Mode, px4_mode};
use crate::places::Datum;
use crate::request::{Command, Station};
use crate::vehicle::{Context, Vehicle};
use crate::with_command::WithCommand;

/// The second parameter of a disarming that must happen even in flight.
const FORCE: f64 = 21196.0;

/// As a speed, this means the default one.
pub const DEFAULT_SPEED: f64 = -2.0;

/// A client that has lost an ACK sends its command again well within this time.
const REPEAT_TIME: Duration = Duration::from_secs(3);

/// The last command that changed the flight.
#[derive(Clone, Copy, Debug)]
pub struct LastCommand {
    from: Station,
    command: Command,
    heard: Duration,
}

impl Vehicle {
    pub fn handle_command(&mut self, from: Station, command: Command, context: &mut Context) {
        let is_repeat = |last: &&mut LastCommand| {
            last.from == from
                && last.command.is_same_as(&command)
                && context.now < last.heard + REPEAT_TIME
        };
        if let Some(last) = self.last_command.as_mut().filter(is_repeat) {
            last.heard = context.now;
            return self.send_ack(from, command.number, MavResult::MAV_RESULT_ACCEPTED, context);
        }
        if let Some(result) = self.answer_query(&command, context) {
            return self.send_ack(from, command.number, result, context);
        }
        let Some(decision) = self.decide(&command, context) else {
            return self.send_ack(from, command.number, MavResult::MAV_RESULT_UNSUPPORTED, context);
        };
        let was_armed_now =
            command.number == ARM_DISARM && matches!(decision, Ok(None)) && self.is_armed;
        self.begin(decision, Asker::Command(from, command), context);
        if was_armed_now && self.is_parked() && self.mode == Mode::Mission {
            let start = self.fly_mission(context);
            self.begin(start, Asker::Nobody, context);
        }
    }

    pub fn acknowledge(
        &mut self,
        from: Station,
        command: Command,
        is_accepted: bool,
        context: &mut Context,
    ) {
        if is_accepted {
            self.last_command = Some(LastCommand { from, command, heard: context.now });
        }
        let result =
            if is_accepted { MavResult::MAV_RESULT_ACCEPTED } else { MavResult::MAV_RESULT_DENIED };
        self.send_ack(from, command.number, result, context);
    }

    fn send_ack(&self, to: Station, number: u16, result: MavResult, context: &mut Context) {
        let ack = COMMAND_ACK_DATA {
            result,
            target_system: to.system,
            target_component: to.component,
            ..COMMAND_ACK_DATA::default()
        };
        self.send(&WithCommand(number, ack), context);
    }

    /// The result of a command that concerns only telemetry, or `None` for any other.
    fn answer_query(&mut self, command: &Command, context: &mut Context) -> Option<MavResult> {
        let [first, second, ..] = command.parameters;
        let is_done = match (command.number, first as u32) {
            (GET_HOME_POSITION, _) => self.send_message(HOME_POSITION_DATA::ID, context),
            (REQUEST_CAPABILITIES, _) => self.send_message(AUTOPILOT_VERSION_DATA::ID, context),
            (GET_MESSAGE_INTERVAL, id) => {
                self.send_interval(id, context);
                true
            }
            (REQUEST_MESSAGE, MESSAGE_INTERVAL_DATA::ID) => {
                self.send_interval(second as u32, context);
                true
            }
            // Clients probe for many messages as they connect, so a refusal gets no text.
            (REQUEST_MESSAGE, id) => self.send_message(id, context),
            (SET_MESSAGE_INTERVAL, id) => self
                .set_interval(id, second, context)
                .map_err(|why| self.warn(&why, context))
                .is_ok(),
            _ => return None,
        };
        Some(if is_done { MavResult::MAV_RESULT_ACCEPTED } else { MavResult::MAV_RESULT_DENIED })
    }

    /// `None` if the command is not supported.
    fn decide(&mut self, command: &Command, context: &mut Context) -> Option<Decision> {
        let [first, second, third, ..] = command.parameters;
        Some(match command.number {
            ARM_DISARM => self.set_armed(first == 1.0, second == FORCE, context),
            TAKEOFF => {
                let datum =
                    if context.autopilot == Autopilot::Px4 { Datum::Sea } else { Datum::Home };
                height(command, datum).and_then(|height| self.take_off(height, context))
            }
            REPOSITION => (command.position())
                .and_then(|position| Ok((position, height(command, Datum::Sea)?)))
                .and_then(|place| self.go_to(place, Some(first).filter(|it| *it > 0.0), context)),
            LAND => self.enter(Mode::Land, context),
            RETURN_TO_LAUNCH => self.enter(Mode::Return, context),
            LOITER_UNLIMITED => self.enter(Mode::Hold, context),
            PAUSE_CONTINUE => {
                self.enter(if first == 1.0 { Mode::Mission } else { Mode::Hold }, context)
            }
            SET_MODE if context.autopilot == Autopilot::Px4 => {
                self.select_mode(px4_mode((second as u8).into(), (third as u8).into()), context)
            }
            SET_MODE => self.select_mode(second as u32, context),
            MISSION_START if first >= 1.0 => self.require_armed().and_then(|()| {
                self.set_current_item(first as usize, context)?
                    .map_or_else(|| self.fly_mission(context), |it| Ok(Some(it)))
            }),
            MISSION_START => self.require_armed().and_then(|()| self.fly_mission(context)),
            SET_MISSION_CURRENT if first >= 0.0 => self.set_current_item(first as usize, context),
            SET_MISSION_CURRENT => Ok(None),
            CHANGE_SPEED if first > 1.0 => {
                Err("Only the speed along the way can be changed".into())
            }
            CHANGE_SPEED if second == DEFAULT_SPEED => {
                Ok(Some(Self::set_speed(self.parameters.first_speed_mps)))
            }
            CHANGE_SPEED => Ok((second > 0.0).then(|| Self::set_speed(second))),
            _ => return None,
        })
    }

    fn set_armed(&mut self, wants_armed: bool, is_forced: bool, context: &Context) -> Decision {
        match (wants_armed, self.is_parked()) {
            (true, true) => self.check_before_arming().map(|()| self.arm(context))?,
            (true, false) => {}
            // A route that it has ahead would lift it off again.
            (false, true) => {
                self.disarm();
                return Ok(self
                    .status
                    .route
                    .is_some()
                    .then(|| Action::new(json!({"do": "hold"}), None)));
            }
            (false, false) if is_forced => {
                return Ok(Some(Action::new(json!({"do": "fail", "what": "motor"}), None)));
            }
            (false, false) => return Err("The vehicle is in the air; land it first".into()),
        }
        Ok(None)
    }
}

/// A COMMAND_LONG has no frame, so its height counts from `usual`.
fn height(command: &Command, usual: Datum) -> Result<Option<(f64, Datum)>, String> {
    let datum = command.frame.map_or(Ok(usual), Datum::of)?;
    Ok(command.height_m().map(|height_m| (height_m, datum)))
}
