//! Scenarios for tests.

use glam::DVec3;
use swarmtrack_model::*;

pub const NO_RULES: Rules =
    Rules { separation: 0.0, alignment: 0.0, cohesion: 0.0, wander: 0.0, ..Rules::MULTIROTOR };

pub fn flock(name: &str, size: u32) -> FlockSpec {
    FlockSpec::new(name, size)
}

pub fn wings(name: &str, size: u32) -> FlockSpec {
    FlockSpec {
        airframe: Airframe::FIXED_WING,
        speed_mps: 18.0,
        rules: Rules::FIXED_WING,
        ..flock(name, size)
    }
}

/// At the middle of the default band.
pub fn at(east_m: f64, north_m: f64) -> DVec3 {
    DVec3::new(east_m, north_m, 75.0)
}

/// A flock of one that flies straight unless it is given a reason not to.
pub fn lone(name: &str, start: DVec3, heading_deg: f64) -> FlockSpec {
    FlockSpec {
        start: Start::At(start),
        heading_deg: Some(heading_deg),
        rules: NO_RULES,
        ..flock(name, 1)
    }
}

pub fn scenario(radius_m: f64, flocks: Vec<FlockSpec>) -> Scenario {
    Scenario::new(Airspace::cylinder(30.0, 120.0, radius_m), flocks)
}
