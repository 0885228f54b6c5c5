//! The messages that a vehicle sends by itself, and how often.

use std::time::Duration;

use mavlink::MessageData;
use mavlink::dialects::common::*;
use swarmtrack_geodesy::{Geodetic, geoid_height_m};
use swarmtrack_model::FlightMode;

use crate::autopilot::{Autopilot, Mode};
use crate::report::{Report, degrees_e7, millimeters};
use crate::vehicle::{Context, Vehicle};

/// The messages that go by the wall clock, each with its default interval in milliseconds.
const TIMED: [(u32, u64); 6] = [
    (HEARTBEAT_DATA::ID, 1000),
    (SYS_STATUS_DATA::ID, 1000),
    (EXTENDED_SYS_STATE_DATA::ID, 1000),
    (BATTERY_STATUS_DATA::ID, 1000),
    (MISSION_CURRENT_DATA::ID, 1000),
    (HOME_POSITION_DATA::ID, 2000),
];

/// Those that go with reports, and so by the flight's clock. With 0, each report has one.
const REPORTED: [(u32, u64); 4] = [
    (GLOBAL_POSITION_INT_DATA::ID, 0),
    (ATTITUDE_DATA::ID, 0),
    (VFR_HUD_DATA::ID, 1000),
    (GPS_RAW_INT_DATA::ID, 1000),
];

/// Four lithium cells, from empty to full.
const CELLS: usize = 4;
const CELL_MV: [f32; 2] = [3400.0, 4200.0];

#[derive(Clone, Copy, Debug)]
struct Stream {
    id: u32,
    default_ms: u64,
    /// `None` while it is switched off.
    interval_ms: Option<u64>,
    /// The number of the interval in which it was last sent.
    last_period: Option<u64>,
}

impl Stream {
    fn is_due(&mut self, t_ms: u64) -> bool {
        match self.interval_ms.map(|interval_ms| t_ms.checked_div(interval_ms)) {
            None => false,
            Some(None) => true,
            Some(period) => std::mem::replace(&mut self.last_period, period) != period,
        }
    }
}

#[derive(Debug)]
pub struct Telemetry {
    timed: [Stream; TIMED.len()],
    reported: [Stream; REPORTED.len()],
    last_report: Option<Report>,
    /// What the last heartbeat and landed state said.
    announced: Option<(HEARTBEAT_DATA, MavLandedState)>,
}

impl Default for Telemetry {
    fn default() -> Self {
        let stream = |(id, default_ms)| Stream {
            id,
            default_ms,
            interval_ms: Some(default_ms),
            last_period: None,
        };
        Self {
            timed: TIMED.map(stream),
            reported: REPORTED.map(stream),
            last_report: None,
            announced: None,
        }
    }
}

impl Telemetry {
    fn stream(&mut self, id: u32) -> Option<&mut Stream> {
        self.timed.iter_mut().chain(&mut self.reported).find(|stream| stream.id == id)
    }
}

impl Vehicle {
    /// Sends what is due by the wall clock.
    pub fn send_timed(&mut self, context: &mut Context) {
        // Each vehicle has its own phase, so that a lot does not send in one burst.
        let phase = Duration::from_millis(u64::from(self.source.system) * 97);
        let t_ms = (context.now + phase).as_millis() as u64;
        let due = self.telemetry.timed.each_mut().map(|it| it.is_due(t_ms).then_some(it.id));
        due.into_iter().flatten().for_each(|id| _ = self.send_message(id, context));
    }

    pub fn send_report(&mut self, report: Report, context: &mut Context) {
        self.telemetry.last_report = Some(report);
        let due =
            self.telemetry.reported.each_mut().map(|it| it.is_due(report.t_ms).then_some(it.id));
        due.into_iter().flatten().for_each(|id| _ = self.send_message(id, context));
    }

    /// Tells of a change of mode, of arming or of the landed state without waiting for their turn.
    pub fn announce_changes(&mut self, context: &mut Context) {
        let now = Some((self.heartbeat(context.autopilot), self.landed_state()));
        if self.status.has_link && self.telemetry.announced != now {
            self.telemetry.announced = now;
            self.send_message(HEARTBEAT_DATA::ID, context);
            self.send_message(EXTENDED_SYS_STATE_DATA::ID, context);
        }
    }

    /// A negative interval switches a message off, and 0 restores its default.
    pub fn set_interval(
        &mut self,
        id: u32,
        interval_us: f64,
        context: &mut Context,
    ) -> Result<(), String> {
        let stream = self.telemetry.stream(id).ok_or(format!("Message {id} is not simulated"))?;
        stream.interval_ms = match interval_us {
            ..0.0 => None,
            1.0.. => Some((interval_us / 1e3).round() as u64),
            _ => Some(stream.default_ms),
        };
        let is_too_often = (1.0..0.999e6 / context.sample_hz).contains(&interval_us);
        if is_too_often && REPORTED.iter().any(|it| it.0 == id) {
            self.warn(
                &format!("Positions come at sample_hz, which is {}", context.sample_hz),
                context,
            );
        }
        Ok(())
    }

    pub fn send_interval(&mut self, id: u32, context: &mut Context) {
        let least_us =
            if REPORTED.iter().any(|it| it.0 == id) { 1e6 / context.sample_hz } else { 1.0 };
        let interval_us = match self.telemetry.stream(id).map(|stream| stream.interval_ms) {
            Some(Some(interval_ms)) => (interval_ms as f64 * 1e3).max(least_us) as i32,
            Some(None) => -1,
            None => 0,
        };
        self.send(&MESSAGE_INTERVAL_DATA { interval_us, message_id: id as u16 }, context);
    }

    /// Returns whether it has that message to send.
    pub fn send_message(&self, id: u32, context: &mut Context) -> bool {
        let (status, report) = (&self.status, self.telemetry.last_report);
        match (id, report) {
            (HEARTBEAT_DATA::ID, _) => self.send(&self.heartbeat(context.autopilot), context),
            (SYS_STATUS_DATA::ID, _) => self.send(&self.system_status(), context),
            (EXTENDED_SYS_STATE_DATA::ID, _) => {
                let (vtol_state, landed_state) =
                    (MavVtolState::MAV_VTOL_STATE_UNDEFINED, self.landed_state());
                self.send(&EXTENDED_SYS_STATE_DATA { vtol_state, landed_state }, context);
            }
            (BATTERY_STATUS_DATA::ID, _) => self.send(&self.battery(), context),
            (MISSION_CURRENT_DATA::ID, _) => self.send(&self.mission.current_message(), context),
            (HOME_POSITION_DATA::ID, _) => self.send(&self.home(context), context),
            (AUTOPILOT_VERSION_DATA::ID, _) => self.send(&self.version(context.autopilot), context),
            (GLOBAL_POSITION_INT_DATA::ID, Some(report)) => {
                self.send(&report.position(status), context)
            }
            (ATTITUDE_DATA::ID, Some(report)) => {
                self.send(&report.attitude(status, self.is_fixed_wing), context)
            }
            (VFR_HUD_DATA::ID, Some(report)) => self.send(&report.hud(status), context),
            (GPS_RAW_INT_DATA::ID, Some(report)) => self.send(&report.gps(), context),
            _ => return false,
        }
        true
    }

    fn heartbeat(&self, autopilot: Autopilot) -> HEARTBEAT_DATA {
        let mut base_mode = MavModeFlag::MAV_MODE_FLAG_CUSTOM_MODE_ENABLED
            | MavModeFlag::MAV_MODE_FLAG_STABILIZE_ENABLED
            | MavModeFlag::MAV_MODE_FLAG_GUIDED_ENABLED;
        base_mode.set(
            MavModeFlag::MAV_MODE_FLAG_AUTO_ENABLED,
            autopilot == Autopilot::Px4 || self.mode == Mode::Mission,
        );
        base_mode.set(MavModeFlag::MAV_MODE_FLAG_SAFETY_ARMED, self.is_armed);
        HEARTBEAT_DATA {
            custom_mode: autopilot.custom_mode(self.mode, self.is_fixed_wing),
            mavtype: if self.is_fixed_wing {
                MavType::MAV_TYPE_FIXED_WING
            } else {
                MavType::MAV_TYPE_QUADROTOR
            },
            autopilot: autopilot.id(),
            base_mode,
            system_status: match (self.status.has_failed, self.is_armed) {
                (true, _) => MavState::MAV_STATE_EMERGENCY,
                (false, true) => MavState::MAV_STATE_ACTIVE,
                (false, false) => MavState::MAV_STATE_STANDBY,
            },
            mavlink_version: 3,
        }
    }

    fn landed_state(&self) -> MavLandedState {
        match self.status.mode {
            FlightMode::Ground => MavLandedState::MAV_LANDED_STATE_ON_GROUND,
            FlightMode::Takeoff => MavLandedState::MAV_LANDED_STATE_TAKEOFF,
            FlightMode::Landing => MavLandedState::MAV_LANDED_STATE_LANDING,
            _ => MavLandedState::MAV_LANDED_STATE_IN_AIR,
        }
    }

    fn cell_mv(&self) -> u16 {
        (CELL_MV[0] + (CELL_MV[1] - CELL_MV[0]) * self.status.battery_pct / 100.0) as u16
    }

    fn system_status(&self) -> SYS_STATUS_DATA {
        type Sensor = MavSysStatusSensor;
        let present = Sensor::MAV_SYS_STATUS_SENSOR_3D_GYRO
            | Sensor::MAV_SYS_STATUS_SENSOR_3D_ACCEL
            | Sensor::MAV_SYS_STATUS_SENSOR_3D_MAG
            | Sensor::MAV_SYS_STATUS_SENSOR_ABSOLUTE_PRESSURE
            | Sensor::MAV_SYS_STATUS_SENSOR_GPS
            | Sensor::MAV_SYS_STATUS_SENSOR_MOTOR_OUTPUTS
            | Sensor::MAV_SYS_STATUS_SENSOR_BATTERY
            | Sensor::MAV_SYS_STATUS_AHRS
            | Sensor::MAV_SYS_STATUS_PREARM_CHECK;
        let mut healthy = present;
        healthy.set(Sensor::MAV_SYS_STATUS_SENSOR_MOTOR_OUTPUTS, !self.status.has_failed);
        healthy.set(Sensor::MAV_SYS_STATUS_SENSOR_BATTERY, self.status.has_charge_to_take_off);
        healthy.set(Sensor::MAV_SYS_STATUS_PREARM_CHECK, self.check_before_arming().is_ok());
        SYS_STATUS_DATA {
            onboard_control_sensors_present: present,
            onboard_control_sensors_enabled: present,
            onboard_control_sensors_health: healthy,
            onboard_control_sensors_present_extended: MavSysStatusSensorExtended::empty(),
            onboard_control_sensors_enabled_extended: MavSysStatusSensorExtended::empty(),
            onboard_control_sensors_health_extended: MavSysStatusSensorExtended::empty(),
            voltage_battery: CELLS as u16 * self.cell_mv(),
            current_battery: -1,
            battery_remaining: self.status.battery_pct.round() as i8,
            ..SYS_STATUS_DATA::default()
        }
    }

    /// What is not simulated has the standard's value for unknown.
    fn battery(&self) -> BATTERY_STATUS_DATA {
        BATTERY_STATUS_DATA {
            current_consumed: -1,
            energy_consumed: -1,
            temperature: i16::MAX,
            voltages: std::array::from_fn(
                |cell| if cell < CELLS { self.cell_mv() } else { u16::MAX },
            ),
            current_battery: -1,
            battery_function: MavBatteryFunction::MAV_BATTERY_FUNCTION_ALL,
            mavtype: MavBatteryType::MAV_BATTERY_TYPE_LIPO,
            battery_remaining: self.status.battery_pct.round() as i8,
            fault_bitmask: MavBatteryFault::empty(),
            ..BATTERY_STATUS_DATA::default()
        }
    }

    fn home(&self, context: &Context) -> HOME_POSITION_DATA {
        let Geodetic { lat_deg, lon_deg, height_m } = context.frame.to_geodetic(self.status.home);
        HOME_POSITION_DATA {
            latitude: degrees_e7(lat_deg),
            longitude: degrees_e7(lon_deg),
            altitude: millimeters(height_m - geoid_height_m(lat_deg, lon_deg)),
            q: [1.0, 0.0, 0.0, 0.0],
            ..HOME_POSITION_DATA::default()
        }
    }

    fn version(&self, autopilot: Autopilot) -> AUTOPILOT_VERSION_DATA {
        type Capability = MavProtocolCapability;
        // Clients choose features by the version, so it is that of a recent official release.
        let (version, encoding) = match autopilot {
            Autopilot::Px4 => {
                ([1, 15, 0, 255], Capability::MAV_PROTOCOL_CAPABILITY_PARAM_ENCODE_BYTEWISE)
            }
            Autopilot::ArduPilot => {
                ([4, 5, 0, 255], Capability::MAV_PROTOCOL_CAPABILITY_PARAM_ENCODE_C_CAST)
            }
        };
        AUTOPILOT_VERSION_DATA {
            capabilities: encoding
                | Capability::MAV_PROTOCOL_CAPABILITY_MISSION_INT
                | Capability::MAV_PROTOCOL_CAPABILITY_COMMAND_INT
                | Capability::MAV_PROTOCOL_CAPABILITY_MAVLINK2,
            uid: u64::from(self.source.lot) << 8 | u64::from(self.source.system),
            flight_sw_version: u32::from_be_bytes(version),
            flight_custom_version: *b"swarmtrk",
            ..AUTOPILOT_VERSION_DATA::default()
        }
    }
}
