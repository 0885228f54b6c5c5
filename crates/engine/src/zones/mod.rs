//! The zones and the boundary that are in force, and how they change in flight.

mod borders;

use std::sync::Arc;

use glam::DVec3;
use swarmtrack_airspace::{Obstacle, ObstacleFilter, ObstacleId, Obstacles, View};
use swarmtrack_model::{Ignores, Region, Scenario, Sector, Thing, Zone};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Zones {
    pub obstacles: Obstacles,
    #[serde(with = "swarmtrack_model::snapshot::shared")]
    pub boundary: Option<Arc<Region>>,
    pub sector: Option<Sector>,
    #[serde(with = "swarmtrack_model::snapshot::shared")]
    zones: Vec<Arc<Zone>>,
    /// The newest obstacle that was there before any drone.
    original: ObstacleId,
}

impl Zones {
    pub fn new(scenario: &Scenario) -> Self {
        let zones: Vec<Arc<Zone>> = zones_among(&scenario.things).cloned().collect();
        let boundary = scenario.airspace.boundary.clone().map(Arc::new);
        let obstacles =
            Obstacles::new(boundary.as_deref(), zones.iter().chain(&borders::of(scenario)));
        Self { original: obstacles.newest(), obstacles, boundary, sector: scenario.sector, zones }
    }

    /// The obstacles that count for drones that ignore this much.
    pub fn view(&self, ignores: Ignores) -> View<'_> {
        self.obstacles.view(ObstacleFilter::of(ignores))
    }

    /// Whether an obstacle was added in flight. Only such a one can have a drone inside it.
    pub fn is_late(&self, obstacle: &Obstacle) -> bool {
        obstacle.id > self.original
    }

    /// No-fly and watch zones alike, in the order in which they came.
    pub fn all(&self) -> &[Arc<Zone>] {
        &self.zones
    }

    pub fn add(&mut self, zone: &Arc<Zone>) {
        self.obstacles.add(zone);
        self.zones.push(Arc::clone(zone));
    }

    /// Takes away every layer of the zone with this name.
    pub fn remove(&mut self, name: &str) {
        for zone in self.zones.extract_if(.., |zone| zone.name == name) {
            self.obstacles.remove(&zone);
        }
    }

    /// Whether a no-fly zone lies across the line between two points.
    pub fn comes_between(&self, one: DVec3, other: DVec3) -> bool {
        !self
            .obstacles
            .view(ObstacleFilter { zones: true, boundary: false })
            .is_clear(one, other, 1e-6)
    }
}

fn zones_among(things: &[Thing]) -> impl Iterator<Item = &Arc<Zone>> {
    things.iter().filter_map(|thing| if let Thing::Zone(zone) = thing { Some(zone) } else { None })
}
