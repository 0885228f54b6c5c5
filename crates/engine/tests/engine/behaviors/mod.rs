//! Wind and the V, leaders, effectors, tethers, pads and groups.

mod effectors;
mod groups;
mod leaders;
mod pads;
mod tethers;
mod together;
mod v;

use glam::DVec3;
use swarmtrack_model::*;

use crate::flight::*;
use crate::scenes::*;

/// Each command comes with its second, and must be accepted.
fn commanded(scenario: &Scenario, seconds: u32, commands: &[(u32, Selection, Action)]) -> Flight {
    fly_with(scenario, seconds, |world| {
        for (at_s, select, action) in commands.iter().cloned() {
            if u64::from(at_s * scenario.tick_hz) == world.tick() {
                world.apply(&Command { select, action }).unwrap();
            }
        }
    })
}

fn only(names: &[&str]) -> Selection {
    Selection::Drones(names.iter().map(|&name| name.into()).collect())
}

/// A flock over the origin.
fn routed(size: u32, route: &[DVec3]) -> FlockSpec {
    FlockSpec { start: Start::At(at(0.0, 0.0)), route: route.into(), ..flock("a", size) }
}

fn details(sample: &Sample) -> &Details {
    sample.details.as_ref().unwrap()
}

fn leaders(sample: &Sample) -> Vec<usize> {
    (0..sample.drones.len()).filter(|&row| details(sample).leader[row]).collect()
}

fn farthest_m(sample: &Sample, from: DVec3) -> f64 {
    positions(sample).iter().map(|place| place.distance(from)).fold(0.0, f64::max)
}

fn tether(name: &str, one: &str, other: &str, length_m: Option<f64>) -> Thing {
    Thing::Tether(Tether { name: name.into(), drones: [one.into(), other.into()], length_m })
}

fn effector(effect: Effect, at: Option<DVec3>, radius_m: Option<f64>, select: Selection) -> Thing {
    Thing::Effector(Effector {
        name: "effector".into(),
        effect,
        at,
        strength: 1.0,
        radius_m,
        select,
    })
}

/// A pad from far south to far north.
fn stripe(color: &str, west_m: f64, east_m: f64) -> Thing {
    let outline = geo::Rect::new((west_m, -5000.0), (east_m, 5000.0)).to_polygon();
    pad(color, Region::Polygons(outline.into()))
}

fn pad(color: &str, region: Region) -> Thing {
    let set = AppearanceChanges { color: Some(color.into()), ..AppearanceChanges::default() };
    Thing::ModifierPad(ModifierPad { name: color.into(), region, set })
}
