//! The shapes that drones cross: zones, and the outside of the airspace.

use std::sync::Arc;

use geo::LinesIter;
use glam::{DVec2, DVec3};
use rstar::primitives::Line;
use rstar::{AABB, PointDistance, RTree};
use swarmtrack_model::{Airspace, Region, Zone};

use crate::parabola::Parabola;

/// A part of space whose visits are recorded.
#[derive(Debug, Serialize, Deserialize)]
pub struct Geofence {
    /// The layers of one zone. With none, it is everything outside the airspace.
    #[serde(with = "swarmtrack_model::snapshot::shared")]
    pub zones: Vec<Arc<Zone>>,
    prisms: Vec<Prism>,
}

impl Geofence {
    /// The space in any of these layers.
    pub fn around(zones: Vec<Arc<Zone>>) -> Self {
        let prism = |zone: &Arc<Zone>| Prism::new(&zone.region, zone.floor_m, zone.ceiling_m);
        Self { prisms: zones.iter().map(prism).collect(), zones }
    }

    /// All that is outside the airspace.
    pub fn outside(airspace: &Airspace) -> Self {
        let circle = Region::Circle { center: DVec2::ZERO, radius_m: airspace.radius_m };
        let region = airspace.boundary.as_ref().unwrap_or(&circle);
        let prism = Prism::new(region, airspace.floor_m, airspace.ceiling_m);
        Self { zones: Vec::new(), prisms: vec![prism] }
    }

    pub(crate) fn zone_name(&self) -> Option<&str> {
        self.zones.first().map(|zone| zone.name.as_str())
    }

    /// How far inside the point is; negative outside. Moving 1 m changes it by at most 1 m.
    pub fn depth_m(&self, point: DVec3) -> f64 {
        self.stretched_depth_m(point, 1.0)
    }

    /// The same, if heights were so many times as large.
    pub(crate) fn stretched_depth_m(&self, point: DVec3, stretch: f64) -> f64 {
        let depths = self.prisms.iter().map(|prism| prism.depth_m(point, stretch));
        let depth_m = depths.fold(f64::NEG_INFINITY, f64::max);
        if self.zones.is_empty() { -depth_m } else { depth_m }
    }

    /// Adds every time at which the path may cross it, and perhaps a few more.
    pub(crate) fn cut(&self, path: &Parabola, cuts: &mut Vec<f64>) {
        for Prism { outline, floor_m, ceiling_m } in &self.prisms {
            path.cut_at_height(*floor_m, cuts);
            path.cut_at_height(*ceiling_m, cuts);
            match outline {
                Outline::Circle { center, radius_m } => {
                    path.cut_at_circle(*center, *radius_m, cuts)
                }
                Outline::Edges(edges) => {
                    let swept = square(path.start.truncate(), path.reach_m());
                    for edge in edges.locate_in_envelope_intersecting(swept) {
                        path.cut_at_line(edge.from.into(), edge.to.into(), cuts);
                    }
                }
            }
        }
    }
}

pub(crate) fn square(center: DVec2, half_side_m: f64) -> AABB<[f64; 2]> {
    AABB::from_corners((center - half_side_m).into(), (center + half_side_m).into())
}

#[derive(Debug, Serialize, Deserialize)]
struct Prism {
    outline: Outline,
    floor_m: f64,
    ceiling_m: f64,
}

#[derive(Debug, Serialize, Deserialize)]
enum Outline {
    Circle {
        center: DVec2,
        radius_m: f64,
    },
    /// The edges of all rings, holes included.
    Edges(RTree<Line<[f64; 2]>>),
}

impl Prism {
    fn new(region: &Region, floor_m: f64, ceiling_m: f64) -> Self {
        let outline = match region {
            &Region::Circle { center, radius_m } => Outline::Circle { center, radius_m },
            Region::Polygons(polygons) => {
                let edges = polygons.lines_iter().filter(|edge| edge.start != edge.end);
                let edges = edges.map(|edge| Line::new(edge.start.into(), edge.end.into()));
                Outline::Edges(RTree::bulk_load(edges.collect()))
            }
        };
        Self { outline, floor_m, ceiling_m }
    }

    fn depth_m(&self, point: DVec3, stretch: f64) -> f64 {
        let ground = point.truncate();
        let sideways_m = match &self.outline {
            Outline::Circle { center, radius_m } => radius_m - center.distance(ground),
            Outline::Edges(edges) => {
                let at: [f64; 2] = ground.into();
                let nearest = edges.nearest_neighbor(at);
                let distance_m = nearest.map_or(f64::INFINITY, |edge| edge.distance_2(&at).sqrt());
                if encloses(edges, ground) { distance_m } else { -distance_m }
            }
        };
        sideways_m.min(stretch * (point.z - self.floor_m).min(self.ceiling_m - point.z))
    }
}

/// Whether a ray to the east crosses an odd number of edges.
fn encloses(edges: &RTree<Line<[f64; 2]>>, point: DVec2) -> bool {
    let ray = AABB::from_corners(point.into(), [f64::MAX, point.y]);
    let crossed = edges.locate_in_envelope_intersecting(ray).filter(|edge| {
        let (from, to) = (DVec2::from(edge.from), DVec2::from(edge.to));
        (from.y > point.y) != (to.y > point.y)
            && point.x < from.x + (to.x - from.x) * (point.y - from.y) / (to.y - from.y)
    });
    crossed.count() % 2 == 1
}
