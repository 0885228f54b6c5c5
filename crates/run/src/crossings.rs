//! Gives zone and proximity events their position on the Earth.

use glam::DVec3;
use serde::{Deserialize, Serialize};
use swarmtrack_answer_key::{Event, to_thousandths};
use swarmtrack_geodesy::LocalFrame;
use swarmtrack_model::{DroneId, Motion};

/// Every drone's path through one tick.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct TickPaths {
    pub start_s: f64,
    pub motion: Motion,
}

impl TickPaths {
    fn position(&self, drone: DroneId, t_s: f64) -> Option<DVec3> {
        let Motion { drones, position, velocity, accel, .. } = &self.motion;
        let (row, offset_s) = (drones.binary_search(&drone).ok()?, t_s - self.start_s);
        let mean_velocity = velocity[row].as_dvec3() + 0.5 * offset_s * accel[row].as_dvec3();
        Some(position[row] + offset_s * mean_velocity)
    }
}

/// Fills in the positions of one tick's events. A drone that has just despawned is not in `now`,
/// so it is placed at the end of its path in the tick `before`.
pub(crate) fn locate(
    events: &mut [Event],
    now: &TickPaths,
    before: &TickPaths,
    frame: &LocalFrame,
) {
    for Event { t_s, drones, kind, .. } in events {
        let Some(position) = kind.crossing_position_mut() else { continue };
        let place = |&drone| now.position(drone, *t_s).or_else(|| before.position(drone, *t_s));
        let sum: Option<DVec3> = drones.iter().map(place).sum();
        *position = sum.map(|sum| coordinates(frame, sum / drones.len() as f64));
    }
}

/// A point's longitude, latitude and height above the ellipsoid, to about a millimeter.
pub fn coordinates(frame: &LocalFrame, point: DVec3) -> [f64; 3] {
    let place = frame.to_geodetic(point);
    let rounded = |degrees: f64| (degrees * 1e8).round() / 1e8 + 0.0;
    [rounded(place.lon_deg), rounded(place.lat_deg), to_thousandths(place.height_m) + 0.0]
}
