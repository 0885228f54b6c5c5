//! Checks Places against the boundary and the no-fly zones that a mission starts with.
//!
//! The geometry is the engine's own. A mission may put a Place exactly on an edge, a floor or a
//! ceiling, so these checks count only what is strictly inside an obstacle.

use geo::{Intersects, LinesIter, Rect};
use glam::{DVec2, DVec3};
use swarmtrack_airspace::{Obstacle, ObstacleFilter, Obstacles, View};
use swarmtrack_model::{Airspace, Region, Thing, Zone};

/// A point this close to an outline is on it. It only has to cover rounding.
const ON_EDGE_M: f64 = 1e-9;

/// The margin for legs, which must be above zero. It is too small to change any sum, so a leg that
/// is tangent to a circle stays clear of it.
const NO_MARGIN_M: f64 = 1e-100;

#[derive(Debug)]
pub(crate) struct Restrictions {
    obstacles: Obstacles,
    is_boundary_round: bool,
}

impl Restrictions {
    pub fn new(airspace: &Airspace, things: &[Thing]) -> Self {
        let zones = things
            .iter()
            .filter_map(|it| if let Thing::Zone(zone) = it { Some(zone) } else { None });
        let is_boundary_round = matches!(airspace.boundary, Some(Region::Circle { .. }));
        Self { obstacles: Obstacles::new(airspace.boundary.as_ref(), zones), is_boundary_round }
    }

    fn boundary(&self) -> View<'_> {
        self.obstacles.view(ObstacleFilter { zones: false, boundary: true })
    }

    fn zones(&self) -> View<'_> {
        self.obstacles.view(ObstacleFilter { zones: true, boundary: false })
    }

    pub fn is_outside_boundary(&self, point: DVec2) -> bool {
        self.boundary().containing(point.extend(0.0)).any(|it| !is_on_edge(it, point))
    }

    /// Whether a leg touches or crosses the boundary.
    pub fn leaves_boundary(&self, from: DVec2, to: DVec2) -> bool {
        // A circle is convex, so a leg whose ends are on its edge stays inside.
        let is_clear = || self.boundary().is_clear(from.extend(0.0), to.extend(0.0), NO_MARGIN_M);
        self.is_outside_boundary(from)
            || self.is_outside_boundary(to)
            || !(self.is_boundary_round || is_clear())
    }

    pub fn zones_containing(&self, point: DVec3) -> impl Iterator<Item = &Zone> {
        let obstacles = self.zones().containing(point);
        let zones = obstacles.filter(move |it| !is_on_edge(it, point.truncate()));
        let zones = zones.filter_map(|it| it.zone.as_deref());
        zones.filter(move |zone| zone.floor_m < point.z && point.z < zone.ceiling_m)
    }

    /// The zones that a leg touches.
    pub fn zones_along(&self, from: DVec3, to: DVec3) -> impl Iterator<Item = &Zone> {
        let zones =
            self.zones().touching(from, to, NO_MARGIN_M).filter_map(|it| it.zone.as_deref());
        zones.filter(move |zone| {
            zone.floor_m < from.z.max(to.z) && from.z.min(to.z) < zone.ceiling_m
        })
    }

    /// The zones that fill a region's whole bounding box, from the airspace's floor to its ceiling.
    pub fn zones_covering(
        &self,
        region: &Region,
        airspace: &Airspace,
    ) -> impl Iterator<Item = &Zone> {
        let (low, high) = region.bounds();
        let corners = [low, low.with_x(high.x), high, high.with_x(low.x)];
        let bounds = Rect::new(low.to_array(), high.to_array());
        self.zones_containing(low.extend(airspace.middle_m())).filter(move |zone| {
            let is_tall = zone.floor_m <= airspace.floor_m && zone.ceiling_m >= airspace.ceiling_m;
            is_tall
                && match &zone.region {
                    Region::Circle { .. } => corners.iter().all(|it| zone.region.contains(*it)),
                    Region::Polygons(it) => !it.lines_iter().any(|edge| bounds.intersects(&edge)),
                }
        })
    }
}

fn is_on_edge(obstacle: &Obstacle, point: DVec2) -> bool {
    obstacle.nearest_wall(point, ON_EDGE_M).is_some()
}
