//! One drone as a vehicle: what the link knows of it, and how that follows the flight.

use std::collections::VecDeque;
use std::time::Duration;

use mavlink::MessageData;
use mavlink::dialects::common::{FILE_TRANSFER_PROTOCOL_DATA, MavFtpErr, MavFtpOpcode};
use swarmtrack_geodesy::LocalFrame;
use swarmtrack_model::{DroneStatus, FlightMode};
use swarmtrack_run::EventKind;

use crate::actions::{Asker, Pending};
use crate::autopilot::{Autopilot, Mode};
use crate::commands::LastCommand;
use crate::mission::StoredMission;
use crate::outbox::{Outbox, Source};
use crate::parameters::Parameters;
use crate::request::{Request, Station};
use crate::telemetry::Telemetry;
use crate::vehicles::Order;

/// An armed vehicle that stays on the ground disarms after this long. After a landing, PX4 is quicker.
const IDLE_DISARM: Duration = Duration::from_secs(10);
const PX4_LANDED_DISARM: Duration = Duration::from_secs(2);

/// So many requests may wait for the outcome of the one before. Clients repeat what is not answered.
const MAX_WAITING: usize = 32;

/// What all vehicles share.
#[derive(Debug)]
pub struct Context {
    /// By the wall clock, since the link began.
    pub now: Duration,
    pub autopilot: Autopilot,
    pub frame: LocalFrame,
    pub floor_m: f64,
    pub ceiling_m: f64,
    pub sample_hz: f64,
    pub outbox: Outbox,
    /// Each vehicle has at most one here.
    pub orders: VecDeque<Order>,
}

#[derive(Debug)]
pub struct Vehicle {
    pub source: Source,
    pub name: String,
    pub is_fixed_wing: bool,
    /// As of the last tick or command.
    pub status: DroneStatus,
    pub mode: Mode,
    pub is_armed: bool,
    pub disarms_at: Duration,
    pub telemetry: Telemetry,
    pub parameters: Parameters,
    pub mission: StoredMission,
    /// The action that the flight has yet to apply or refuse.
    pub pending: Option<Pending>,
    pub last_command: Option<LastCommand>,
    waiting: VecDeque<(Station, Request)>,
    has_refused_steering: bool,
}

impl Vehicle {
    pub fn new(
        source: Source,
        (name, is_fixed_wing): (String, bool),
        status: DroneStatus,
        context: &Context,
    ) -> Self {
        let mut vehicle = Self {
            source,
            name,
            is_fixed_wing,
            mode: Mode::Hold,
            is_armed: status.mode != FlightMode::Ground,
            disarms_at: Duration::ZERO,
            telemetry: Telemetry::default(),
            parameters: Parameters::new(&status, context),
            mission: StoredMission::default(),
            pending: None,
            last_command: None,
            waiting: VecDeque::new(),
            has_refused_steering: false,
            status,
        };
        vehicle.mode = vehicle.mode_of_flight();
        vehicle
    }

    pub fn send(&self, message: &impl MessageData, context: &mut Context) {
        context.outbox.send(&self.source, message);
    }

    pub fn warn(&self, text: &str, context: &mut Context) {
        context.outbox.warn(&self.source, text);
    }

    pub fn is_parked(&self) -> bool {
        self.status.mode == FlightMode::Ground
    }

    pub fn check_before_arming(&self) -> Result<(), String> {
        match self.status {
            DroneStatus { has_failed: true, .. } => Err("The vehicle has failed for good".into()),
            DroneStatus { has_charge_to_take_off: false, .. } => {
                Err("The battery is too low to fly".into())
            }
            _ => Ok(()),
        }
    }

    pub fn arm(&mut self, context: &Context) {
        (self.is_armed, self.disarms_at) = (true, context.now + IDLE_DISARM);
    }

    pub fn disarm(&mut self) {
        self.is_armed = false;
        // Or else arming again would take up what it has just finished.
        if matches!(self.mode, Mode::Takeoff | Mode::Mission | Mode::Return | Mode::Land) {
            self.mode = Mode::Hold;
        }
    }

    /// Follows what the drone does by itself, or at another's command.
    pub fn observe(&mut self, status: DroneStatus, context: &mut Context) {
        let before = std::mem::replace(&mut self.status, status);
        self.mission.follow(&self.status);
        if before.mode != self.status.mode
            || (self.status.route.is_some() && !before.has_route_of(&self.status))
        {
            self.mode = self.mode_of_flight();
        }
        if !self.is_parked() {
            let delay =
                if context.autopilot == Autopilot::Px4 { PX4_LANDED_DISARM } else { IDLE_DISARM };
            (self.is_armed, self.disarms_at) = (true, context.now + delay);
        }
        self.announce_changes(context);
    }

    /// The mode that fits what the drone has begun to do. The selected one stays if it fits too.
    fn mode_of_flight(&self) -> Mode {
        match (self.status.mode, self.mode) {
            _ if self.mission.is_being_flown() => Mode::Mission,
            (FlightMode::Ground | FlightMode::Emergency, mode)
            | (FlightMode::Takeoff | FlightMode::Landing, mode @ Mode::Return)
            | (FlightMode::Takeoff | FlightMode::Hold, mode @ Mode::Guided)
            | (FlightMode::Hold, mode @ Mode::Brake) => mode,
            (FlightMode::Takeoff, _) => Mode::Takeoff,
            (FlightMode::Hold, Mode::Takeoff) => Mode::Guided,
            (FlightMode::Hold, _) => Mode::Hold,
            (FlightMode::Route, _) if self.status.route.is_none() => Mode::Guided,
            (
                FlightMode::Route | FlightMode::Pattern | FlightMode::Roam | FlightMode::Follow,
                _,
            ) => Mode::Mission,
            (FlightMode::Return, _) => Mode::Return,
            (FlightMode::Landing, _) => Mode::Land,
        }
    }

    /// Tells the station of an event, as far as a real vehicle would.
    pub fn notice(&mut self, event: &EventKind, context: &mut Context) {
        let text = match event {
            EventKind::WaypointReached { waypoint } => {
                return self.reach_waypoint(*waypoint, context);
            }
            EventKind::BatteryLow {} => "Battery low".into(),
            EventKind::BatteryCritical {} => "Battery critical".into(),
            EventKind::Failsafe { cause, action } => format!("Failsafe for {cause}: {action}"),
            EventKind::Failed { what } if what != "link" => format!("Failure: {what}"),
            EventKind::Stalled { cause } => format!("Stalled: {cause}"),
            _ => return,
        };
        if self.status.has_link {
            self.warn(&text, context);
        }
    }

    /// Does what is due by the wall clock.
    pub fn poll(&mut self, context: &mut Context) {
        // One that has a route ahead is only waiting on the ground.
        if self.is_armed
            && self.is_parked()
            && self.status.route.is_none()
            && context.now >= self.disarms_at
        {
            self.disarm();
            self.announce_changes(context);
        }
        if self.status.has_link {
            self.send_timed(context);
            self.keep_uploading(context);
        }
    }

    /// Requests are handled in the order in which they came. Returns false if this one was not taken.
    pub fn receive(&mut self, from: Station, request: Request, context: &mut Context) -> bool {
        if self.waiting.len() == MAX_WAITING {
            return false;
        }
        if self.status.has_link {
            self.waiting.push_back((from, request));
            self.handle_waiting(context);
        }
        true
    }

    pub fn handle_waiting(&mut self, context: &mut Context) {
        while self.pending.is_none()
            && let Some((from, request)) = self.waiting.pop_front()
        {
            match request {
                Request::Command(command) => self.handle_command(from, command, context),
                Request::SetMode(custom_mode) => {
                    let action = self.select_mode(custom_mode, context);
                    self.begin(action, Asker::Nobody, context);
                }
                Request::ListParameters => self.list_parameters(context),
                Request::ReadParameter { name, index } => {
                    self.read_parameter(from, &name, index, context)
                }
                Request::SetParameter { name, value } => {
                    self.set_parameter(from, &name, value, context)
                }
                Request::Transfer(kind, step) => self.transfer(from, kind, step, context),
                Request::SetCurrentItem(seq) => {
                    let action = self.set_current_item(seq.into(), context);
                    self.begin(action, Asker::Nobody, context);
                }
                Request::File(payload) => self.send(&file_answer(from, &payload), context),
                // Such messages come many times a second.
                Request::Steering(name)
                    if !std::mem::replace(&mut self.has_refused_steering, true) =>
                {
                    self.warn(&format!("{name} is not simulated; use DO_REPOSITION"), context);
                }
                Request::Steering(_) => {}
            }
        }
    }
}

/// A vehicle has no files. Saying so spares a client the wait before it asks for parameters instead.
fn file_answer(to: Station, request: &[u8; 251]) -> FILE_TRANSFER_PROTOCOL_DATA {
    let [low, high, session, opcode, ..] = *request;
    let [low, high] = u16::from_le_bytes([low, high]).wrapping_add(1).to_le_bytes();
    let ends_session =
        [MavFtpOpcode::MAV_FTP_OPCODE_TERMINATESESSION, MavFtpOpcode::MAV_FTP_OPCODE_RESETSESSION];
    let (answer, size) = match ends_session.iter().any(|&it| it as u8 == opcode) {
        true => (MavFtpOpcode::MAV_FTP_OPCODE_ACK, 0),
        false => (MavFtpOpcode::MAV_FTP_OPCODE_NAK, 1),
    };
    let mut payload = [0; 251];
    payload[..6].copy_from_slice(&[low, high, session, answer as u8, size, opcode]);
    payload[12] = size * MavFtpErr::MAV_FTP_ERR_FILENOTFOUND as u8;
    FILE_TRANSFER_PROTOCOL_DATA {
        target_network: 0,
        target_system: to.system,
        target_component: to.component,
        payload,
    }
}
