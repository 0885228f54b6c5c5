//! The few parameters that clients set before a flight.

use mavlink::dialects::common::{MavParamError, MavParamType, PARAM_ERROR_DATA, PARAM_VALUE_DATA};
use swarmtrack_model::DroneStatus;

use crate::actions::Asker;
use crate::autopilot::Autopilot;
use crate::request::{Station, decimal};
use crate::vehicle::{Context, Vehicle};

#[derive(Clone, Copy, Debug)]
enum Setting {
    TakeoffHeight,
    Speed,
    ReturnHeight,
}

/// Each name, with its units in one meter or one m/s. Some clients use PX4's names for either autopilot.
const PARAMETERS: [(&str, Setting, f64); 6] = [
    ("MIS_TAKEOFF_ALT", Setting::TakeoffHeight, 1.0),
    ("MPC_XY_CRUISE", Setting::Speed, 1.0),
    ("RTL_RETURN_ALT", Setting::ReturnHeight, 1.0),
    ("WPNAV_SPEED", Setting::Speed, 100.0),
    ("RTL_ALT", Setting::ReturnHeight, 100.0),
    ("RTL_ALT_M", Setting::ReturnHeight, 1.0),
];

fn offered(autopilot: Autopilot) -> &'static [(&'static str, Setting, f64)] {
    if autopilot == Autopilot::Px4 { &PARAMETERS[..3] } else { &PARAMETERS }
}

/// Heights are above home. The cruise speed is the drone's own.
#[derive(Debug)]
pub struct Parameters {
    pub takeoff_m: f64,
    pub return_m: f64,
    /// The cruise speed that it appeared with.
    pub first_speed_mps: f64,
}

impl Parameters {
    pub fn new(status: &DroneStatus, context: &Context) -> Self {
        /// PX4's.
        const TAKEOFF_M: f64 = 2.5;
        let floor_m = (context.floor_m - status.home.z).max(0.0);
        Self { takeoff_m: TAKEOFF_M, return_m: floor_m, first_speed_mps: status.speed_mps }
    }
}

impl Vehicle {
    pub fn send_parameter(&self, index: usize, context: &mut Context) {
        let all = offered(context.autopilot);
        let (name, setting, units) = all[index];
        let value = match setting {
            Setting::TakeoffHeight => self.parameters.takeoff_m,
            Setting::Speed => self.status.speed_mps,
            Setting::ReturnHeight => self.parameters.return_m,
        };
        // Clients refuse an answer whose type is not the real autopilot's.
        let (value, param_type) = match name {
            "RTL_ALT" => ((value * units).round(), MavParamType::MAV_PARAM_TYPE_INT32),
            _ => (value * units, MavParamType::MAV_PARAM_TYPE_REAL32),
        };
        let message = PARAM_VALUE_DATA {
            param_value: value as f32,
            param_count: all.len() as u16,
            param_index: index as u16,
            param_id: name.into(),
            param_type,
        };
        self.send(&message, context);
    }

    pub fn list_parameters(&self, context: &mut Context) {
        (0..offered(context.autopilot).len()).for_each(|index| self.send_parameter(index, context));
    }

    /// A negative index means that the name counts.
    pub fn read_parameter(&self, from: Station, name: &str, index: i16, context: &mut Context) {
        let all = offered(context.autopilot);
        let found = usize::try_from(index).ok().or_else(|| all.iter().position(|it| it.0 == name));
        match found.filter(|&index| index < all.len()) {
            Some(index) => self.send_parameter(index, context),
            None => self.send(&unknown(from, name, index), context),
        }
    }

    /// The answer is the value that holds afterward, which tells the client whether it was taken.
    pub fn set_parameter(&mut self, from: Station, name: &str, value: f32, context: &mut Context) {
        let all = offered(context.autopilot);
        let Some(index) = all.iter().position(|it| it.0 == name) else {
            self.warn(&format!("Parameter {name} is not simulated"), context);
            return self.send(&unknown(from, name, -1), context);
        };
        let (_, setting, units) = all[index];
        let (value, highest_m) = (decimal(value) / units, context.ceiling_m - self.status.home.z);
        let decision = match setting {
            _ if !(value.is_finite() && value >= 0.0) => {
                Err(format!("{name} must be a number from 0"))
            }
            Setting::Speed => Ok((value != self.status.speed_mps).then(|| Self::set_speed(value))),
            _ if value > highest_m => {
                Err(format!("{name} is over the ceiling, {highest_m:.0} m above home"))
            }
            Setting::TakeoffHeight => {
                self.parameters.takeoff_m = value;
                Ok(None)
            }
            Setting::ReturnHeight => {
                self.parameters.return_m = value;
                Ok(None)
            }
        };
        self.begin(decision, Asker::Parameter(index), context);
    }
}

fn unknown(to: Station, name: &str, param_index: i16) -> PARAM_ERROR_DATA {
    PARAM_ERROR_DATA {
        param_index,
        target_system: to.system,
        target_component: to.component,
        param_id: name.into(),
        error: MavParamError::MAV_PARAM_ERROR_DOES_NOT_EXIST,
    }
}
