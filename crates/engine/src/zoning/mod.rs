//! The zones and the boundary that are in force, and how they change in flight.

mod borders;
mod outlook;
mod refusals;

use std::sync::Arc;

use glam::DVec3;
use swarmtrack_airspace::{Heed, Obstacle, ObstacleId, Obstacles, View};
use swarmtrack_model::{Ignores, Region, Scenario, Sector, Thing, Zone};

pub(crate) use self::outlook::{Fence, Outlook, look_out};
pub(crate) use self::refusals::why_blocked;
use crate::World;

#[derive(Clone, Debug)]
pub(crate) struct Zoning {
    pub obstacles: Obstacles,
    pub boundary: Option<Arc<Region>>,
    pub sector: Option<Sector>,
    /// Of both kinds, in the order in which they came.
    zones: Vec<Arc<Zone>>,
    /// The newest obstacle that was there before any drone.
    original: ObstacleId,
}

impl Zoning {
    pub fn new(scenario: &Scenario) -> Self {
        let zones: Vec<Arc<Zone>> = zones_among(&scenario.things).cloned().collect();
        let boundary = scenario.airspace.boundary.clone().map(Arc::new);
        let obstacles =
            Obstacles::new(boundary.as_deref(), zones.iter().chain(&borders::of(scenario)));
        Self { original: obstacles.newest(), obstacles, boundary, sector: scenario.sector, zones }
    }

    /// The obstacles that count for drones that ignore this much.
    pub fn view(&self, ignores: Ignores) -> View<'_> {
        self.obstacles.view(Heed::of(ignores))
    }

    /// Whether an obstacle came in flight. Only such a one can have caught a drone unawares.
    pub fn is_late(&self, obstacle: &Obstacle) -> bool {
        obstacle.id > self.original
    }

    /// Adds the zones among these things.
    pub fn add(&mut self, things: &[Thing]) {
        for zone in zones_among(things) {
            self.obstacles.add(zone);
            self.zones.push(Arc::clone(zone));
        }
    }

    /// Takes away every layer of the zone with this name.
    pub fn remove(&mut self, name: &str) {
        for zone in self.zones.extract_if(.., |zone| zone.name == name) {
            self.obstacles.remove(&zone);
        }
    }

    /// Whether a no-fly zone lies across the line between two points.
    pub fn comes_between(&self, one: DVec3, other: DVec3) -> bool {
        !self.obstacles.view(Heed { zones: true, boundary: false }).is_clear(one, other, 1e-6)
    }
}

fn zones_among(things: &[Thing]) -> impl Iterator<Item = &Arc<Zone>> {
    things.iter().filter_map(|thing| if let Thing::Zone(zone) = thing { Some(zone) } else { None })
}

impl World {
    /// The zones that are in force, of both kinds, in the order in which they came.
    pub fn zones(&self) -> &[Arc<Zone>] {
        &self.guard.zoning.zones
    }
}
