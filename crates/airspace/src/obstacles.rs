//! All the obstacles of a run, in a spatial index.

use std::collections::VecDeque;
use std::sync::Arc;

use glam::{DVec2, DVec3};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};
use swarmtrack_model::{Ignores, Region, Zone, ZoneKind};

use crate::corridor::Corridor;
use crate::{Obstacle, ObstacleId};

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Shared(#[serde(with = "swarmtrack_model::snapshot::shared")] Arc<Obstacle>);

impl PartialEq for Shared {
    fn eq(&self, other: &Self) -> bool {
        self.0.id == other.0.id
    }
}

type Entry = GeomWithData<Rectangle<[f64; 2]>, Shared>;

/// Whoever has missed more changes than this must assume that one of them matters.
const KEPT_CHANGES: usize = 1024;

/// A zone that has come or gone.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ZoneChange {
    low: DVec2,
    high: DVec2,
    /// Whether it has gone.
    pub is_removal: bool,
}

impl ZoneChange {
    /// No part of the zone is nearer to this point over the ground.
    pub fn gap_m(&self, point: DVec2) -> f64 {
        point.clamp(self.low, self.high).distance(point)
    }

    /// Whether the zone may be within `range_m` of a segment over the ground.
    pub fn is_along(&self, from: DVec2, to: DVec2, range_m: f64) -> bool {
        Corridor::new(from, to, range_m)
            .meets(&AABB::from_corners(self.low.into(), self.high.into()))
    }
}

/// The no-fly zones and the boundary. A clone shares their outlines.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Obstacles {
    #[serde(with = "swarmtrack_model::snapshot::shared")]
    boundary: Option<Arc<Obstacle>>,
    zones: RTree<Entry>,
    /// Rises with every change. An obstacle's id is the revision that brought it.
    revision: u64,
    /// The last revisions, except for those that it started with.
    changes: VecDeque<ZoneChange>,
}

/// Which obstacles count for a drone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ObstacleFilter {
    /// No-fly zones.
    pub zones: bool,
    /// The boundary.
    pub boundary: bool,
}

impl ObstacleFilter {
    /// Every obstacle.
    pub const ALL: Self = Self { zones: true, boundary: true };

    /// All that is not ignored.
    pub fn of(ignores: Ignores) -> Self {
        Self { zones: !ignores.zones, boundary: !ignores.airspace }
    }
}

impl Obstacles {
    /// A boundary, and those of these zones that keep drones out.
    pub fn new<'a>(
        boundary: Option<&Region>,
        zones: impl IntoIterator<Item = &'a Arc<Zone>>,
    ) -> Self {
        let boundary = boundary.map(|region| Arc::new(Obstacle::new(ObstacleId(0), region, None)));
        let mut obstacles = Self { boundary, ..Self::default() };
        let entries = zones.into_iter().filter_map(|zone| obstacles.entry(zone)).collect();
        obstacles.zones = RTree::bulk_load(entries);
        obstacles
    }

    fn entry(&mut self, zone: &Arc<Zone>) -> Option<Entry> {
        (zone.kind != ZoneKind::Watch).then(|| {
            self.revision += 1;
            let obstacle = Obstacle::new(self.newest(), &zone.region, Some(zone));
            let (low, high) = zone.region.bounds();
            Entry::new(Rectangle::from_corners(low.into(), high.into()), Shared(Arc::new(obstacle)))
        })
    }

    /// Adds a zone, if it keeps drones out.
    pub fn add(&mut self, zone: &Arc<Zone>) {
        if let Some(entry) = self.entry(zone) {
            self.zones.insert(entry);
            self.record(zone, false);
        }
    }

    /// Takes away the obstacle that was made from this very zone.
    pub fn remove(&mut self, zone: &Arc<Zone>) {
        let (low, high) = zone.region.bounds();
        let mut entries =
            self.zones.locate_in_envelope(AABB::from_corners(low.into(), high.into()));
        let is_it =
            |entry: &&Entry| entry.data.0.zone.as_ref().is_some_and(|own| Arc::ptr_eq(own, zone));
        let entry = entries.find(is_it).cloned();
        drop(entries);
        if let Some(entry) = entry {
            self.zones.remove(&entry);
            self.revision += 1;
            self.record(zone, true);
        }
    }

    fn record(&mut self, zone: &Zone, is_removal: bool) {
        if self.changes.len() == KEPT_CHANGES {
            self.changes.pop_front();
        }
        let (low, high) = zone.region.bounds();
        self.changes.push_back(ZoneChange { low, high, is_removal });
    }

    /// Whether any change that `matters` has been made since [`Self::newest`] was `then`.
    pub fn changed_since(&self, then: ObstacleId, matters: impl Fn(&ZoneChange) -> bool) -> bool {
        let count = (self.revision - then.0) as usize;
        count > self.changes.len() || self.changes.iter().rev().take(count).any(matters)
    }

    /// No obstacle so far has a greater id. It changes whenever one comes or goes.
    pub fn newest(&self) -> ObstacleId {
        ObstacleId(self.revision)
    }

    /// Whether there is neither a zone nor a boundary.
    pub fn is_empty(&self) -> bool {
        self.boundary.is_none() && self.zones.size() == 0
    }

    /// The obstacles that count for one drone.
    pub fn view(&self, filter: ObstacleFilter) -> View<'_> {
        View { obstacles: self, filter }
    }
}

/// Some of the [`Obstacles`], to ask questions of.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub(crate) obstacles: &'a Obstacles,
    pub(crate) filter: ObstacleFilter,
}

impl<'a> View<'a> {
    /// Every obstacle that may come within `range_m` of the box with these opposite corners.
    pub fn near(
        self,
        one: DVec2,
        other: DVec2,
        range_m: f64,
    ) -> impl Iterator<Item = &'a Arc<Obstacle>> {
        let (low, high) = (one.min(other) - range_m, one.max(other) + range_m);
        let bounds = AABB::from_corners(low.into(), high.into());
        self.filtered(self.obstacles.zones.locate_in_envelope_intersecting(bounds))
    }

    /// These zones and the boundary, as far as they count.
    fn filtered(
        self,
        zones: impl Iterator<Item = &'a Entry>,
    ) -> impl Iterator<Item = &'a Arc<Obstacle>> {
        let zones = zones.take_while(move |_| self.filter.zones).map(|entry| &entry.data.0);
        zones.chain(self.obstacles.boundary.iter().filter(move |_| self.filter.boundary))
    }

    /// Every obstacle that a point is inside of.
    pub fn containing(self, point: DVec3) -> impl Iterator<Item = &'a Arc<Obstacle>> {
        self.near(point.truncate(), point.truncate(), 0.0)
            .filter(move |obstacle| obstacle.contains(point))
    }

    /// Every obstacle that a segment touches. See [`Obstacle::touches`].
    pub fn touching(
        self,
        from: DVec3,
        to: DVec3,
        margin_m: f64,
    ) -> impl Iterator<Item = &'a Arc<Obstacle>> {
        let corridor = Corridor::new(from.truncate(), to.truncate(), margin_m);
        self.filtered(self.obstacles.zones.locate_with_selection_function(corridor))
            .filter(move |obstacle| obstacle.touches(from, to, margin_m))
    }

    /// Whether a segment touches no obstacle.
    pub fn is_clear(self, from: DVec3, to: DVec3, margin_m: f64) -> bool {
        self.touching(from, to, margin_m).next().is_none()
    }

    /// How far a point is from any obstacle, or `most_m` if that is less.
    pub fn clearance_m(self, point: DVec3, most_m: f64) -> f64 {
        self.near(point.truncate(), point.truncate(), most_m)
            .fold(most_m, |least_m, obstacle| obstacle.clearance_m(point, least_m))
    }
}
