//! Flies a scenario under the checker, and measures the result.

use std::collections::BTreeMap;

use glam::DVec3;
use swarmtrack_engine::{Stats, Watch, World};
use swarmtrack_model::{DroneId, FlightEvent, FlightEventKind, Sample, Scenario};

use crate::checker::{Checker, LOOKS, position, velocity};

pub struct Flight {
    /// One for each tick.
    pub samples: Vec<Sample>,
    pub stats: Stats,
    pub events: Vec<FlightEvent>,
    pub warnings: Vec<String>,
}

/// Panics if the guarantee is broken.
pub fn fly(scenario: &Scenario, seconds: u32) -> Flight {
    fly_with(scenario, seconds, |_| ())
}

/// `command` is called before each tick is decided.
pub fn fly_with(scenario: &Scenario, seconds: u32, mut command: impl FnMut(&mut World)) -> Flight {
    let watch = Watch { groups: true, details: true, events: true };
    let mut world = World::watching(scenario, watch)
        .unwrap_or_else(|error| panic!("seed {}: {error}", scenario.seed));
    let (mut checker, mut samples, mut events) = (Checker::new(scenario), Vec::new(), Vec::new());
    for tick in 0..=seconds * scenario.tick_hz {
        command(&mut world);
        checker.note_zones(world.zones());
        world.decide();
        let new_events = world.take_events();
        checker.note_events(&new_events);
        events.extend(new_events);
        for look in 0..LOOKS {
            let sample = world.sample(look as f64 / (LOOKS as f64 * f64::from(scenario.tick_hz)));
            checker
                .look(sample)
                .unwrap_or_else(|why| panic!("seed {}, tick {tick}, {why}", scenario.seed));
        }
        samples.push(world.sample(0.0));
        world.advance();
    }
    Flight {
        samples,
        stats: world.stats(),
        events: [events, world.take_events()].concat(),
        warnings: world.warnings(),
    }
}

pub fn positions(sample: &Sample) -> Vec<DVec3> {
    (0..sample.drones.len()).map(|row| position(sample, row)).collect()
}

pub fn velocities(sample: &Sample) -> Vec<DVec3> {
    (0..sample.drones.len()).map(|row| velocity(sample, row)).collect()
}

pub fn mean(vectors: &[DVec3]) -> DVec3 {
    vectors.iter().sum::<DVec3>() / vectors.len() as f64
}

impl Flight {
    pub fn last(&self) -> &Sample {
        self.samples.last().unwrap()
    }

    /// The tick at which each drone arrived.
    pub fn arrivals(&self) -> BTreeMap<DroneId, u64> {
        let events = self.events.iter().filter(|event| event.kind == FlightEventKind::Arrived);
        events.flat_map(|event| event.drones.iter().map(|&drone| (drone, event.tick))).collect()
    }

    /// The numbers in the `waypoint_reached` events.
    pub fn waypoints(&self) -> Vec<usize> {
        let number = |event: &FlightEvent| match event.kind {
            FlightEventKind::WaypointReached { waypoint } => Some(waypoint),
            _ => None,
        };
        self.events.iter().filter_map(number).collect()
    }

    /// The mean position at each tick with anybody in the air.
    pub fn centers(&self) -> impl Iterator<Item = DVec3> {
        self.samples
            .iter()
            .filter(|sample| !sample.drones.is_empty())
            .map(|sample| mean(&positions(sample)))
    }

    /// The distance between the first two drones at each tick.
    pub fn gaps_m(&self) -> Vec<f64> {
        self.samples
            .iter()
            .map(|sample| position(sample, 0).distance(position(sample, 1)))
            .collect()
    }
}

pub fn least(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(f64::MAX, f64::min)
}

pub fn closest_pair_m(sample: &Sample) -> f64 {
    let all = &positions(sample);
    least((0..all.len()).flat_map(|one| (0..one).map(move |other| all[one].distance(all[other]))))
}
