//! Where a drone is.

use swarmtrack_geodesy::{GeodeticColumns, LocalColumns, LocalFrame};
use swarmtrack_model::Sample;

/// One drone's true state at one instant, without faults and not rounded.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Position {
    /// The drone's id, such as `patrol-3`.
    pub drone: String,
    /// Its flock's name.
    pub flock: String,
    /// Degrees north, on WGS 84.
    pub lat: f64,
    /// Degrees east, on WGS 84.
    pub lon: f64,
    /// Above the ellipsoid.
    pub alt_m: f64,
    /// From the mission's origin.
    pub east_m: f64,
    /// From the mission's origin.
    pub north_m: f64,
    /// Above the mission's origin.
    pub up_m: f64,
    /// Horizontal.
    pub speed_mps: f64,
    /// Clockwise from true north.
    pub course_deg: f64,
    /// Positive upward.
    pub climb_mps: f64,
    /// What it is doing, as in the field `mode`: `ground`, `takeoff`, `route` and so on.
    pub mode: &'static str,
    /// Its charge. Without a battery it is 100.
    pub battery_pct: f64,
}

/// Projects a sample with the routine that the tracks use, so that both have the same digits.
pub(crate) fn positions_of(sample: &Sample, frame: &LocalFrame) -> Vec<Position> {
    let Sample { east_m, north_m, up_m, course_east, course_north, roster, .. } = sample;
    let mut geodetic = GeodeticColumns::default();
    frame.project(LocalColumns { east_m, north_m, up_m, course_east, course_north }, &mut geodetic);
    let positions = sample.drones.iter().enumerate().map(|(row, &drone)| Position {
        drone: roster.drone_name(drone),
        flock: roster.flock_name(drone.flock),
        lat: geodetic.lat_deg[row],
        lon: geodetic.lon_deg[row],
        alt_m: geodetic.height_m[row],
        east_m: east_m[row],
        north_m: north_m[row],
        up_m: up_m[row],
        speed_mps: sample.speed_mps[row].into(),
        course_deg: geodetic.course_deg[row].into(),
        climb_mps: sample.climb_mps[row].into(),
        mode: sample.detail_row(row).mode.keyword(),
        battery_pct: sample.detail_row(row).battery_pct.into(),
    });
    positions.collect()
}
