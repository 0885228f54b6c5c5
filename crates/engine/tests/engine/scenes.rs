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

/// A flock that appears on the ground, and takes off at once.
pub fn parked(name: &str, size: u32, east_m: f64, north_m: f64) -> FlockSpec {
    let start = Start::At(DVec3::new(east_m, north_m, 0.0));
    FlockSpec { start, takeoff: Some(Takeoff::Auto), color: name.into(), ..flock(name, size) }
}

/// Short trips, at low heights, to anywhere in a disk.
pub fn trips(center: DVec3, radius_m: f64, count: Option<u32>) -> Option<std::sync::Arc<Trips>> {
    let to = Destinations::Within(Region::Circle { center: center.truncate(), radius_m });
    Some(Trips { to, up_m: [32.0, 50.0], wait_s: 3.0, turnaround_s: 5.0, count }.into())
}

pub fn goto(place: DVec3) -> Action {
    let (kept_heights, options) = Default::default();
    Action::Route { is_goto: true, route: vec![place], kept_heights, options, at_end: AtEnd::Hold }
}

pub fn scenario(radius_m: f64, flocks: Vec<FlockSpec>) -> Scenario {
    Scenario::new(Airspace::cylinder(30.0, 120.0, radius_m), flocks)
}

pub fn polygon(corners: &[(f64, f64)]) -> Region {
    Region::Polygons(geo::Polygon::new(corners.to_vec().into(), Vec::new()).into())
}

pub fn rectangle(west: f64, south: f64, east: f64, north: f64) -> Region {
    polygon(&[(west, south), (east, south), (east, north), (west, north)])
}

pub fn layer(name: &str, region: Region, floor_m: f64, ceiling_m: f64) -> Thing {
    Thing::Zone(
        Zone { name: name.into(), kind: ZoneKind::NoFly, region, floor_m, ceiling_m }.into(),
    )
}

pub fn zone(name: &str, region: Region) -> Thing {
    layer(name, region, f64::NEG_INFINITY, f64::INFINITY)
}

/// A circle, a wall 1 m thick or a star, perhaps with a floor or a ceiling, within `reach_m`.
pub fn any_zone(name: &str, rng: &mut fastrand::Rng, reach_m: f64) -> Thing {
    let (center, size_m) =
        (ray(rng.f64()) * reach_m * rng.f64().sqrt(), 10.0 + 0.2 * reach_m * rng.f64());
    let along = ray(rng.f64());
    let region = match rng.u8(..3) {
        0 => Region::Circle { center, radius_m: size_m },
        1 => polygon(
            &[(-size_m, 0.0), (size_m, 0.0), (size_m, 1.0), (-size_m, 1.0)]
                .map(|corner| (center + along.rotate(corner.into())).into()),
        ),
        _ => star(rng, center, size_m),
    };
    let (floor_m, ceiling_m) =
        [(-1e3, 1e3), (-1e3, 1e3), (-1e3, 50.0), (55.0, 1e3), (45.0, 46.0)][rng.usize(..5)];
    layer(name, region, floor_m, ceiling_m)
}

pub fn star(rng: &mut fastrand::Rng, center: glam::DVec2, radius_m: f64) -> Region {
    let count = rng.u32(5..30);
    let corner = |at: u32| {
        (center + ray(f64::from(at) / f64::from(count)) * radius_m * (1.0 - 0.4 * rng.f64())).into()
    };
    polygon(&(0..count).map(corner).collect::<Vec<_>>())
}

fn ray(turns: f64) -> glam::DVec2 {
    glam::DVec2::from_angle(std::f64::consts::TAU * turns)
}
