//! The zones and the boundary that are in force, and how they change in flight.

mod borders;

use std::fmt;
use std::sync::{Arc, OnceLock};

use glam::DVec3;
use swarmtrack_airspace::{Obstacle, ObstacleFilter, ObstacleId, Obstacles, View};
use swarmtrack_model::{Ignores, Region, Scenario, Sector, Thing, Zone};

use crate::named_list::NamedList;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Zones {
    pub obstacles: Obstacles,
    #[serde(with = "swarmtrack_model::snapshot::shared")]
    pub boundary: Option<Arc<Region>>,
    pub sector: Option<Sector>,
    zones: NamedList<SharedZone>,
    #[serde(skip)]
    listed: Listed,
    /// The newest obstacle that was there before any drone.
    original: ObstacleId,
}

/// A snapshot must keep it the very zone that the obstacles and the answer key hold.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct SharedZone(#[serde(with = "swarmtrack_model::snapshot::shared")] Arc<Zone>);

/// The zones as a slice, which is made when it is next needed.
#[derive(Clone, Default)]
struct Listed(OnceLock<Vec<Arc<Zone>>>);

/// It follows from the zones, so two states that differ only here print alike.
impl fmt::Debug for Listed {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("Listed")
    }
}

impl Zones {
    pub fn new(scenario: &Scenario) -> Self {
        let mut zones = NamedList::default();
        for zone in zones_among(&scenario.things) {
            zones.push(zone.name.clone(), SharedZone(Arc::clone(zone)));
        }
        let boundary = scenario.airspace.boundary.clone().map(Arc::new);
        let obstacles = Obstacles::new(
            boundary.as_deref(),
            zones_among(&scenario.things).chain(&borders::of(scenario)),
        );
        Self {
            original: obstacles.newest(),
            obstacles,
            boundary,
            sector: scenario.sector,
            zones,
            listed: Listed::default(),
        }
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
        self.listed.0.get_or_init(|| self.zones.iter().map(|zone| Arc::clone(&zone.0)).collect())
    }

    pub fn count(&self) -> usize {
        self.zones.len()
    }

    pub fn has(&self, name: &str) -> bool {
        self.zones.has(name)
    }

    pub fn add(&mut self, zone: &Arc<Zone>) {
        self.obstacles.add(zone);
        self.zones.push(zone.name.clone(), SharedZone(Arc::clone(zone)));
        if let Some(listed) = self.listed.0.get_mut() {
            listed.push(Arc::clone(zone));
        }
    }

    /// Takes away every layer of the zone with this name.
    pub fn remove(&mut self, name: &str) {
        for (_, SharedZone(zone)) in self.zones.remove(name) {
            self.obstacles.remove(&zone);
            self.listed.0.take();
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
