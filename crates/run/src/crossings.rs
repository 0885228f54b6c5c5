//! Gives zone and proximity events their position on the Earth.

use glam::DVec3;
use swarmtrack_answer_key::{Event, to_thousandths};
use swarmtrack_engine::World;
use swarmtrack_geodesy::LocalFrame;

/// Fills in the positions of the events of the tick that starts at `start_s`, and has been decided.
pub(crate) fn locate(events: &mut [Event], world: &World, start_s: f64, frame: &LocalFrame) {
    for Event { t_s, drones, kind, .. } in events {
        let Some(position) = kind.crossing_position_mut() else { continue };
        let place = |drone| match world.drones().binary_search(drone) {
            Ok(row) => Some(world.motion(row).at(*t_s - start_s)),
            Err(_) => world.last_position(*drone),
        };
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
