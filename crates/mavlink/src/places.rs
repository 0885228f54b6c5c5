//! Turns MAVLink's positions and heights into a mission's.

use mavlink::dialects::common::MavFrame;
use swarmtrack_geodesy::{Geodetic, geoid_height_m};

use crate::request::Command;
use crate::vehicle::{Context, Vehicle};

/// Sea level is not quite level, so a client that sends back a height that it was told may miss the
/// floor or the ceiling by this much.
const SLACK_M: f64 = 0.25;

/// Latitude and longitude.
pub type Position = [f64; 2];

/// What a frame's heights count from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Datum {
    Sea,
    Home,
}

impl Datum {
    /// There is no terrain, so a height above it is one above home.
    pub fn of(frame: MavFrame) -> Result<Self, String> {
        use MavFrame::*;
        match frame {
            MAV_FRAME_GLOBAL | MAV_FRAME_GLOBAL_INT => Ok(Self::Sea),
            MAV_FRAME_GLOBAL_RELATIVE_ALT
            | MAV_FRAME_GLOBAL_RELATIVE_ALT_INT
            | MAV_FRAME_GLOBAL_TERRAIN_ALT
            | MAV_FRAME_GLOBAL_TERRAIN_ALT_INT => Ok(Self::Home),
            _ => Err(format!("{frame:?} is not flown; use a global frame")),
        }
    }
}

impl Command {
    /// `None` means wherever the vehicle is.
    pub fn position(&self) -> Result<Option<Position>, String> {
        match self.parameters {
            [.., lat, lon, _] if (lat.is_nan() && lon.is_nan()) || (lat, lon) == (0.0, 0.0) => {
                Ok(None)
            }
            [.., lat, lon, _] if lat.abs() <= 90.0 && lon.abs() <= 180.0 => Ok(Some([lat, lon])),
            [.., lat, lon, _] => Err(format!("{lat}, {lon} is not a latitude and a longitude")),
        }
    }

    /// PX4's clients leave a height out with NaN, and ArduPilot's with 0.
    pub fn height_m(&self) -> Option<f64> {
        Some(self.parameters[6]).filter(|it| it.is_finite() && *it != 0.0)
    }
}

impl Vehicle {
    pub fn position(&self, context: &Context) -> Position {
        let Geodetic { lat_deg, lon_deg, .. } = context.frame.to_geodetic(self.status.position);
        [lat_deg, lon_deg]
    }

    /// A height over a position as the mission's `up_m`, to a centimeter.
    pub fn up_m(
        &self,
        (height_m, datum): (f64, Datum),
        [lat_deg, lon_deg]: Position,
        context: &Context,
    ) -> f64 {
        let up_m = match datum {
            Datum::Home => self.status.home.z + height_m,
            Datum::Sea => {
                let height_m = height_m + geoid_height_m(lat_deg, lon_deg);
                context.frame.to_local(Geodetic { lat_deg, lon_deg, height_m }).z
            }
        };
        let up_m = (up_m * 100.0).round() / 100.0;
        let inside_m = up_m.clamp(context.floor_m, context.ceiling_m);
        if (inside_m - up_m).abs() <= SLACK_M { inside_m } else { up_m }
    }

    /// The height that a take-off to `up_m` climbs to, and what to say if that is another.
    pub fn takeoff_height(&self, up_m: f64, context: &Context) -> (f64, Option<String>) {
        let above_home_m = context.floor_m - self.status.home.z;
        let notice = || format!("Climbing to the floor, {above_home_m:.0} m above home");
        (up_m.max(context.floor_m), (up_m < context.floor_m).then(notice))
    }
}
