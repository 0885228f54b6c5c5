//! A drone's report, after any faults, as the messages that carry a position.

use glam::DVec2;
use mavlink::dialects::common::{
    ATTITUDE_DATA, GLOBAL_POSITION_INT_DATA, GPS_RAW_INT_DATA, GpsFixType, VFR_HUD_DATA,
};
use swarmtrack_model::{DroneStatus, FlightMode};
use swarmtrack_output::{Altitude, Frame};

const GRAVITY_MPS2: f64 = 9.806_65;

/// The drag that a multirotor leans against, for each m/s. It gives about 10° at 12 m/s.
const DRAG_PER_S: f64 = 0.15;

/// The least error that a report admits to.
const LEAST_ERROR_MM: u32 = 400;

#[derive(Clone, Copy, Debug)]
pub struct Report {
    /// When it was truly taken, since the mission's start.
    pub t_ms: u64,
    /// The same by the vehicle's clock. It wraps after 49 days, as a real one does.
    boot_ms: u32,
    unix_ms: i64,
    lat_deg: f64,
    lon_deg: f64,
    msl_m: f64,
    ellipsoid_m: f64,
    up_m: f64,
    speed_mps: f64,
    course_deg: f64,
    climb_mps: f64,
    stated_noise_mm: [u32; 2],
}

pub fn degrees_e7(degrees: f64) -> i32 {
    (degrees * 1e7).round() as i32
}

pub fn millimeters(meters: f64) -> i32 {
    (meters * 1e3).round() as i32
}

impl Report {
    pub fn new(frame: &Frame, row: usize, unix_ms: i64) -> Self {
        let provenance = frame.provenance(row);
        let [lon_deg, lat_deg, msl_m] = frame.coordinates(row, Altitude::Msl);
        let [speed_mps, course_deg, climb_mps] = frame.motion(row).map(f64::from);
        Self {
            t_ms: provenance.t_ms,
            boot_ms: provenance.t_ms.saturating_add_signed(provenance.skew_ms) as u32,
            unix_ms: unix_ms.saturating_add(provenance.skew_ms),
            lat_deg,
            lon_deg,
            msl_m,
            ellipsoid_m: frame.coordinates(row, Altitude::Ellipsoid)[2],
            up_m: frame.coordinates(row, Altitude::Origin)[2],
            speed_mps,
            course_deg,
            climb_mps,
            stated_noise_mm: provenance.stated_noise_mm,
        }
    }

    /// East and north.
    fn forward(&self) -> DVec2 {
        self.course_deg.to_radians().sin_cos().into()
    }

    fn course_cdeg(&self) -> u16 {
        (self.course_deg * 100.0).round() as u16 % 36_000
    }

    pub fn position(&self, status: &DroneStatus) -> GLOBAL_POSITION_INT_DATA {
        let velocity = self.forward() * self.speed_mps;
        let [vx, vy, vz] =
            [velocity.y, velocity.x, -self.climb_mps].map(|it| (it * 100.0).round() as i16);
        GLOBAL_POSITION_INT_DATA {
            time_boot_ms: self.boot_ms,
            lat: degrees_e7(self.lat_deg),
            lon: degrees_e7(self.lon_deg),
            alt: millimeters(self.msl_m),
            relative_alt: millimeters(self.up_m - status.home.z),
            vx,
            vy,
            vz,
            hdg: self.course_cdeg(),
        }
    }

    /// The engine flies points, so this is the attitude that the motion implies: a drone faces along
    /// its course and banks into turns, and a multirotor leans to speed up.
    pub fn attitude(&self, status: &DroneStatus, is_fixed_wing: bool) -> ATTITUDE_DATA {
        let (forward, accel) = (self.forward(), status.accel.truncate().as_dvec2());
        let (ahead_mps2, right_mps2) = (accel.dot(forward), accel.perp_dot(forward));
        let pitch = match is_fixed_wing {
            true => self.climb_mps.atan2(self.speed_mps),
            false => -(ahead_mps2 + DRAG_PER_S * self.speed_mps).atan2(GRAVITY_MPS2),
        };
        ATTITUDE_DATA {
            time_boot_ms: self.boot_ms,
            roll: right_mps2.atan2(GRAVITY_MPS2) as f32,
            pitch: pitch as f32,
            yaw: forward.x.atan2(forward.y) as f32,
            yawspeed: if self.speed_mps > 1.0 { (right_mps2 / self.speed_mps) as f32 } else { 0.0 },
            ..ATTITUDE_DATA::default()
        }
    }

    pub fn hud(&self, status: &DroneStatus) -> VFR_HUD_DATA {
        VFR_HUD_DATA {
            airspeed: self.speed_mps as f32,
            groundspeed: self.speed_mps as f32,
            alt: self.msl_m as f32,
            climb: self.climb_mps as f32,
            heading: (self.course_cdeg() / 100) as i16,
            throttle: if status.mode == FlightMode::Ground { 0 } else { 50 },
        }
    }

    pub fn gps(&self) -> GPS_RAW_INT_DATA {
        let [h_acc, v_acc] = self.stated_noise_mm.map(|it| it.max(LEAST_ERROR_MM));
        GPS_RAW_INT_DATA {
            time_usec: self.unix_ms.max(0).cast_unsigned().saturating_mul(1000),
            lat: degrees_e7(self.lat_deg),
            lon: degrees_e7(self.lon_deg),
            alt: millimeters(self.msl_m),
            alt_ellipsoid: millimeters(self.ellipsoid_m),
            vel: (self.speed_mps * 100.0).round() as u16,
            cog: self.course_cdeg(),
            // A good fix under an open sky.
            fix_type: GpsFixType::GPS_FIX_TYPE_3D_FIX,
            satellites_visible: 14,
            eph: 70,
            epv: 110,
            h_acc,
            v_acc,
            ..GPS_RAW_INT_DATA::default()
        }
    }
}
