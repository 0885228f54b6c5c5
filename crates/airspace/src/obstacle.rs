//! One prism that must not be entered, and the exact tests against it.

use std::fmt;
use std::sync::Arc;

use glam::{DVec2, DVec3};
use swarmtrack_model::{Region, Zone, ZoneKind};

use crate::Wall;
use crate::outline::{Node, Outline, Visit, walk_circle};

/// Names an obstacle for the whole run. Later obstacles have greater ids.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct ObstacleId(pub(crate) u64);

#[derive(Debug, Serialize, Deserialize)]
enum Shape {
    Circle { center: DVec2, radius_m: f64 },
    Polygons(Outline),
}

/// A no-fly zone, or all that lies outside the boundary. It prints as a message would name it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Obstacle {
    /// See [`ObstacleId`].
    pub id: ObstacleId,
    /// None for the boundary.
    #[serde(with = "swarmtrack_model::snapshot::shared")]
    pub zone: Option<Arc<Zone>>,
    /// Perhaps minus infinity.
    pub floor_m: f64,
    /// Perhaps infinity.
    pub ceiling_m: f64,
    shape: Shape,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.zone {
            Some(zone) if self.is_border() => write!(out, "the border of sector {}", zone.name),
            Some(zone) => write!(out, "the no-fly zone {:?}", zone.name),
            None => write!(out, "the airspace's boundary"),
        }
    }
}

impl Obstacle {
    pub(crate) fn new(id: ObstacleId, region: &Region, zone: Option<&Arc<Zone>>) -> Self {
        let shape = match region {
            &Region::Circle { center, radius_m } => Shape::Circle { center, radius_m },
            Region::Polygons(polygons) => Shape::Polygons(Outline::new(polygons, zone.is_none())),
        };
        let (floor_m, ceiling_m) =
            zone.map_or((f64::NEG_INFINITY, f64::INFINITY), |zone| (zone.floor_m, zone.ceiling_m));
        Self { id, zone: zone.cloned(), floor_m, ceiling_m, shape }
    }

    /// Whether it is the outside of the boundary.
    pub fn is_boundary(&self) -> bool {
        self.zone.is_none()
    }

    /// Whether it is what lies beyond one side of a sector.
    pub fn is_border(&self) -> bool {
        self.zone.as_ref().is_some_and(|zone| zone.kind == ZoneKind::Border)
    }

    /// Whether it stands on this point of the ground, at whatever height.
    pub fn covers(&self, point: DVec2) -> bool {
        self.is_boundary()
            != match &self.shape {
                Shape::Circle { center, radius_m } => center.distance(point) < *radius_m,
                Shape::Polygons(outline) => outline.encloses(point),
            }
    }

    /// Whether the point is inside it.
    pub fn contains(&self, point: DVec3) -> bool {
        self.spans(point.z, point.z) && self.covers(point.truncate())
    }

    /// Whether it takes up any height between these two.
    pub fn spans(&self, low_m: f64, high_m: f64) -> bool {
        self.floor_m <= high_m && low_m <= self.ceiling_m
    }

    /// The nearest point of its outline, if any is nearer than `within_m`, and the unit vector that
    /// leads from there into the open.
    pub fn nearest_wall(&self, point: DVec2, within_m: f64) -> Option<(DVec2, DVec2)> {
        match &self.shape {
            Shape::Circle { center, radius_m } => {
                let radial = (point - center).normalize_or(DVec2::X);
                let (wall, outward) = (
                    center + radial * *radius_m,
                    if self.is_boundary() { -radial } else { radial },
                );
                (wall.distance(point) < within_m).then_some((wall, outward))
            }
            Shape::Polygons(outline) => {
                let edge = outline.nearest_edge(point, within_m)?;
                let wall = edge.nearest(point);
                let (away, gap_m) = (point - wall).normalize_and_length();
                let outward = match gap_m {
                    ..1e-6 => edge.outward(),
                    _ if self.covers(point) => -away,
                    _ => away,
                };
                Some((wall, outward))
            }
        }
    }

    /// How far a point is from it, or `most_m` if that is less. It is 0 inside.
    pub fn clearance_m(&self, point: DVec3, most_m: f64) -> f64 {
        let above_or_below_m = (self.floor_m - point.z).max(point.z - self.ceiling_m).max(0.0);
        let level = point.truncate();
        if above_or_below_m >= most_m || self.covers(level) {
            return above_or_below_m.min(most_m);
        }
        let beside_m = match &self.shape {
            Shape::Circle { center, radius_m } => (center.distance(level) - radius_m).abs(),
            Shape::Polygons(outline) => {
                outline.nearest_edge(level, most_m).map_or(most_m, |edge| edge.gap_m2(level).sqrt())
            }
        };
        beside_m.max(above_or_below_m).min(most_m)
    }

    /// Whether any point of a segment has less clearance than `margin_m`, which is above zero.
    pub fn touches(&self, from: DVec3, to: DVec3, margin_m: f64) -> bool {
        let (low_m, high_m) = (self.floor_m - margin_m, self.ceiling_m + margin_m);
        if from.z.max(to.z) <= low_m || from.z.min(to.z) >= high_m {
            return false;
        }
        let clip = |end: DVec3, other: DVec3| match end.z.clamp(low_m, high_m) - end.z {
            0.0 => end.truncate(),
            rise_m => end.lerp(other, rise_m / (other.z - end.z)).truncate(),
        };
        let (from, to) = (clip(from, to), clip(to, from));
        self.ring_near(from, to, margin_m).is_some() || self.covers(from)
    }

    /// The same for the line of a level circle, at every height from `low_m` to `high_m`.
    /// An obstacle that the circle goes around does not touch it.
    pub fn touches_circle(
        &self,
        center: DVec2,
        radius_m: f64,
        (low_m, high_m): (f64, f64),
        margin_m: f64,
    ) -> bool {
        if high_m <= self.floor_m - margin_m || low_m >= self.ceiling_m + margin_m {
            return false;
        }
        let overlaps = |nearest_m: f64, farthest_m: f64| {
            nearest_m < radius_m + margin_m && farthest_m > radius_m - margin_m
        };
        let meets_outline = match &self.shape {
            Shape::Circle { center: own, radius_m: own_m } => {
                let apart_m = own.distance(center);
                overlaps((apart_m - own_m).abs(), apart_m + own_m)
            }
            Shape::Polygons(outline) => {
                let meets = |wall: &Wall| {
                    let far_m2 =
                        wall.from.distance_squared(center).max(wall.to.distance_squared(center));
                    overlaps(
                        wall.gap_m2(center).sqrt() - wall.thickness_m,
                        far_m2.sqrt() + wall.thickness_m,
                    )
                };
                outline.walk(None, |node| find_edge(node, meets(&node.wall))).is_some()
            }
        };
        meets_outline || self.covers(center + DVec2::X * radius_m)
    }

    /// The number of a ring of its outline that comes closer to a level segment than `margin_m`.
    pub(crate) fn ring_near(&self, from: DVec2, to: DVec2, margin_m: f64) -> Option<u32> {
        let segment = Wall::edge(from, to);
        match &self.shape {
            Shape::Circle { center, radius_m } => {
                let farthest_m = center.distance(from).max(center.distance(to));
                (segment.gap_m2(*center).sqrt() < radius_m + margin_m
                    && farthest_m > radius_m - margin_m)
                    .then_some(0)
            }
            Shape::Polygons(outline) => outline
                .walk(None, |node| find_edge(node, node.wall.comes_within(margin_m, &segment)))
                .map(|node| node.ring),
        }
    }

    /// The same, and the first from `from`. A ring behind another, such as a hole, offers no way around.
    pub(crate) fn first_ring_near(
        &self,
        mut from: DVec2,
        mut to: DVec2,
        margin_m: f64,
    ) -> Option<u32> {
        let mut ring = self.ring_near(from, to, margin_m)?;
        let has_others =
            matches!(&self.shape, Shape::Polygons(outline) if outline.ring_count() > 1);
        while has_others && from.distance(to) > 0.5 {
            let middle = from.midpoint(to);
            match self.ring_near(from, middle, margin_m) {
                Some(earlier) => (ring, to) = (earlier, middle),
                None => from = middle,
            }
        }
        self.ring_near(from, to, margin_m).or(Some(ring))
    }

    /// See [`Outline::walk`].
    #[inline]
    pub(crate) fn walk(&self, ring: Option<u32>, mut visit: impl FnMut(&Node) -> Visit) {
        match &self.shape {
            Shape::Circle { center, radius_m } => {
                walk_circle(*center, *radius_m, self.is_boundary(), &mut visit);
            }
            Shape::Polygons(outline) => _ = outline.walk(ring, visit),
        }
    }
}

/// The step of a walk that looks for one edge that matches.
#[inline]
fn find_edge(node: &Node, matches: bool) -> Visit {
    match (matches, node.wall.thickness_m > 0.0) {
        (false, _) => Visit::Past,
        (true, true) => Visit::Into,
        (true, false) => Visit::Stop,
    }
}
