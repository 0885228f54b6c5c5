//! What a station can have a vehicle do. Each action is one of the flight's ordinary commands, so it
//! keeps the guarantee and is recorded for the replay.

use serde_json::{Value as Json, json};
use swarmtrack_model::{DroneStatus, FlightMode};

use crate::autopilot::Mode;
use crate::places::{Datum, Position};
use crate::request::{Command, Station};
use crate::vehicle::{Context, Vehicle};
use crate::vehicles::Order;

/// A command for the flight, and what changes on the link once it has applied.
#[derive(Debug, Default)]
pub struct Action {
    /// Without its `select`.
    pub command: Json,
    pub mode: Option<Mode>,
    /// What the station should know.
    pub notices: Vec<String>,
    /// If it flies the stored mission: the item that is current at first, and after each waypoint.
    pub next_items: Vec<usize>,
}

impl Action {
    pub fn new(command: Json, mode: Option<Mode>) -> Self {
        Self { command, mode, ..Self::default() }
    }
}

/// An action to take; or `None` if the link alone has done what was asked; or why it is refused.
pub type Decision = Result<Option<Action>, String>;

/// Who waits for the outcome.
#[derive(Clone, Copy, Debug)]
pub enum Asker {
    Command(Station, Command),
    /// Whoever set the parameter with this index.
    Parameter(usize),
    /// Only a refusal is told, as a STATUSTEXT.
    Nobody,
}

#[derive(Debug)]
pub struct Pending {
    action: Action,
    asker: Asker,
}

impl Vehicle {
    /// Hands an action to the flight, or else answers at once.
    pub fn begin(&mut self, decision: Decision, asker: Asker, context: &mut Context) {
        match decision {
            Ok(Some(mut action)) => {
                let mut command = action.command.take();
                command["select"] = json!({"drones": [self.name]});
                context.orders.push_back(Order::new(self.status.drone, &command));
                self.pending = Some(Pending { action, asker });
            }
            outcome => self.reply(asker, outcome.map(drop), context),
        }
    }

    /// Takes the flight's answer to the pending action, and the drone's status after it.
    pub fn finish(
        &mut self,
        outcome: Result<(), String>,
        status: DroneStatus,
        context: &mut Context,
    ) {
        let Some(Pending { action, asker }) = self.pending.take() else { return };
        if outcome.is_ok() {
            self.status = status;
            self.mode = action.mode.unwrap_or(self.mode);
            self.mission.follow(&self.status);
            self.start_progress(action.next_items, context);
            action.notices.iter().for_each(|notice| self.warn(notice, context));
        }
        self.reply(asker, outcome, context);
        self.handle_waiting(context);
    }

    fn reply(&mut self, asker: Asker, outcome: Result<(), String>, context: &mut Context) {
        // Before the ACK, since a client may look at the mode as soon as it has that.
        self.announce_changes(context);
        if let Err(why) = &outcome {
            self.warn(why, context);
        }
        match asker {
            Asker::Command(station, command) => {
                self.acknowledge(station, command, outcome.is_ok(), context)
            }
            Asker::Parameter(index) => self.send_parameter(index, context),
            Asker::Nobody => {}
        }
    }

    pub fn require_armed(&self) -> Result<(), String> {
        if self.is_armed { Ok(()) } else { Err("The vehicle is disarmed; arm it first".into()) }
    }

    pub fn select_mode(&mut self, custom_mode: u32, context: &mut Context) -> Decision {
        let mode = context.autopilot.mode_of(custom_mode, self.is_fixed_wing);
        self.enter(mode.ok_or(format!("Mode {custom_mode} is not simulated"))?, context)
    }

    pub fn enter(&mut self, mode: Mode, context: &mut Context) -> Decision {
        let verb = match mode {
            Mode::Takeoff => return self.take_off(None, context),
            Mode::Mission if self.is_armed => return self.fly_mission(context),
            // Stations select the mode first, and then arm.
            Mode::Mission => None,
            _ if !self.is_armed => None,
            Mode::Guided if matches!(self.mode, Mode::Guided | Mode::Takeoff) => return Ok(None),
            Mode::Return => return Ok(Some(self.return_home(context))),
            Mode::Land => Some("land"),
            Mode::Hold | Mode::Brake | Mode::Guided => {
                Some("hold").filter(|_| !self.is_parked() || self.status.route.is_some())
            }
        };
        if verb.is_none() {
            self.mode = mode;
        }
        Ok(verb.map(|verb| Action::new(json!({"do": verb}), Some(mode))))
    }

    pub fn take_off(&self, height: Option<(f64, Datum)>, context: &Context) -> Decision {
        self.require_armed()?;
        if !self.is_parked() {
            return Err("The vehicle is already in the air".into());
        }
        let height = height.unwrap_or((self.parameters.takeoff_m, Datum::Home));
        let (up_m, notice) =
            self.takeoff_height(self.up_m(height, self.position(context), context), context);
        let action = Action::new(json!({"do": "takeoff", "up_m": up_m}), Some(Mode::Takeoff));
        Ok(Some(Action { notices: Vec::from_iter(notice), ..action }))
    }

    pub fn go_to(
        &mut self,
        (position, height): (Option<Position>, Option<(f64, Datum)>),
        speed_mps: Option<f64>,
        context: &mut Context,
    ) -> Decision {
        self.require_armed()?;
        if position.is_none() && height.is_none() {
            return self.enter(Mode::Hold, context);
        }
        let position @ [lat, lon] = position.unwrap_or_else(|| self.position(context));
        let up_m =
            height.map_or(json!("keep"), |height| self.up_m(height, position, context).into());
        // Only a route's waypoint has a speed, and one command cannot be half refused.
        let command = match speed_mps {
            Some(speed_mps) => {
                json!({"do": "route", "route": [{"lat": lat, "lon": lon, "up_m": up_m, "speed_mps": speed_mps}]})
            }
            None => json!({"do": "goto", "to": {"lat": lat, "lon": lon, "up_m": up_m}}),
        };
        Ok(Some(Action::new(command, Some(Mode::Guided))))
    }

    pub fn set_speed(speed_mps: f64) -> Action {
        Action::new(json!({"do": "set", "speed_mps": speed_mps}), None)
    }

    /// It first climbs to its return height, if it is below that.
    pub fn return_home(&self, context: &Context) -> Action {
        let DroneStatus { position, home, mode, .. } = self.status;
        let up_m = home.z + self.parameters.return_m;
        let is_ending =
            matches!(mode, FlightMode::Ground | FlightMode::Return) || self.mode == Mode::Return;
        let command = if up_m > position.z.max(context.floor_m) + 1.0 && !is_ending {
            let climb = json!({"east_m": position.x, "north_m": position.y, "up_m": up_m});
            json!({"do": "route", "route": [climb], "at_end": "return"})
        } else {
            json!({"do": "return"})
        };
        Action::new(command, Some(Mode::Return))
    }
}
