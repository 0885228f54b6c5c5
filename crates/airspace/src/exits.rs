//! Finds free space: the exit from an obstacle, and an open spot near a wall.

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::{DVec2, DVec3};

use crate::{Limits, Obstacle, View};

/// The directions that are tried when the shortest is barred.
const RAYS: u32 = 48;

/// A ray that is still inside after so many steps from wall to wall is given up.
const MOST_STEPS: usize = 64;

/// Closer than this to a wall is on it.
const ON_WALL_M: f64 = 0.005;

fn rays() -> impl Iterator<Item = DVec2> {
    (0..RAYS).map(|ray| DVec2::from_angle(TAU * f64::from(ray) / f64::from(RAYS)))
}

impl<'a> View<'a> {
    /// The point if it is free, or the obstacle that it is inside of. A stated place may lie on a
    /// wall, give or take the rounding of its projection, and is then moved just off it.
    pub fn free_point(self, point: DVec3) -> Result<DVec3, &'a Arc<Obstacle>> {
        let Some(obstacle) = self.touching(point, point, ON_WALL_M).next() else {
            return Ok(point);
        };
        let steps = rays().map(|ray| ray.extend(0.0)).chain([DVec3::Z, -DVec3::Z]);
        let mut spots = steps.map(|step| point + step * (4.0 * ON_WALL_M));
        spots.find(|&spot| self.is_clear(spot, spot, ON_WALL_M)).ok_or(obstacle)
    }

    /// Places about `margin_m` outside the obstacles that a point is in, and clear of all others.
    /// The nearest come first, where a meter of height counts as `steepness` meters of ground.
    pub fn exits(
        self,
        point: DVec3,
        margin_m: f64,
        limits: Limits,
        steepness: f64,
    ) -> impl Iterator<Item = DVec3> {
        let around: Vec<&Arc<Obstacle>> = self.containing(point).collect();
        let level = point.truncate();
        let usable = move |mut exits: Vec<DVec3>| {
            let cost = |exit: &DVec3| ((exit - point) * DVec3::new(1.0, 1.0, steepness)).length();
            exits.sort_by(|one, other| cost(one).total_cmp(&cost(other)));
            exits.into_iter().filter(move |&exit| {
                limits.contain(exit, margin_m / 2.0) && self.is_clear(exit, exit, margin_m / 2.0)
            })
        };
        let mut shortest = Vec::new();
        for obstacle in &around {
            let side = obstacle.nearest_wall(level, f64::MAX);
            shortest
                .extend(side.map(|(wall, outward)| (wall + outward * margin_m).extend(point.z)));
            let heights = [obstacle.floor_m - margin_m, obstacle.ceiling_m + margin_m];
            shortest.extend(heights.into_iter().filter(|z| z.is_finite()).map(|z| point.with_z(z)));
        }
        let others = std::iter::once_with(move || {
            usable(rays().filter_map(|ray| leave_along(&around, point, ray, margin_m)).collect())
        });
        usable(shortest).chain(others.flatten())
    }

    /// The first of the [`Self::exits`] that a straight line reaches with `side_margin_m` from every
    /// further obstacle, or as much as the point itself has.
    pub fn nearest_exit(
        self,
        point: DVec3,
        (margin_m, side_margin_m): (f64, f64),
        limits: Limits,
        steepness: f64,
    ) -> Option<DVec3> {
        self.exits(point, margin_m, limits, steepness).find(|&exit| {
            self.near(point.truncate(), exit.truncate(), side_margin_m).all(|obstacle| {
                let room_m = 0.9 * obstacle.clearance_m(point, side_margin_m);
                room_m == 0.0 || !obstacle.touches(point, exit, room_m)
            })
        })
    }

    /// A place near a free point, at its height and in its sight, that is `margin_m` to the side of
    /// every obstacle at that height.
    pub fn open_spot(self, point: DVec3, margin_m: f64, radius_m: f64) -> Option<DVec3> {
        let level = point.truncate();
        let beside: Vec<&Arc<Obstacle>> = self
            .near(level, level, 6.0 * margin_m)
            .filter(|obstacle| obstacle.spans(point.z, point.z))
            .collect();
        let crowding =
            |spot: DVec2| beside.iter().find_map(|obstacle| obstacle.nearest_wall(spot, margin_m));
        if crowding(level).is_none() {
            return Some(point);
        }
        let pushed = std::iter::successors(Some(level), |&spot| {
            crowding(spot).map(|(wall, outward)| wall + outward * (1.05 * margin_m))
        });
        let rings = [0.5, 1.0, 1.5, 2.0, 3.0, 5.0]
            .into_iter()
            .flat_map(|scale| rays().map(move |ray| level + ray * (scale * margin_m)));
        let is_open = |&spot: &DVec2| {
            spot.length() < radius_m - 1.0
                && beside.iter().all(|obstacle| {
                    obstacle.ring_near(spot, spot, margin_m).is_none()
                        && !obstacle.covers(spot)
                        // The point itself may lie on the wall.
                        && obstacle.ring_near(level.move_towards(spot, 0.01), spot, 1e-6).is_none()
                })
        };
        pushed.take(8).chain(rings).find(is_open).map(|spot| spot.extend(point.z))
    }
}

/// Where a level ray has left these obstacles.
fn leave_along(
    around: &[&Arc<Obstacle>],
    point: DVec3,
    ray: DVec2,
    margin_m: f64,
) -> Option<DVec3> {
    let mut at = point.truncate();
    for step in 0..MOST_STEPS {
        let depths = around.iter().filter_map(|obstacle| {
            let within_m = if obstacle.covers(at) { f64::MAX } else { margin_m };
            obstacle.nearest_wall(at, within_m).map(|(wall, _)| wall.distance(at))
        });
        let Some(depth_m) = depths.reduce(f64::max) else { return Some(at.extend(point.z)) };
        // Steps grow, so that a ray along a wall gets somewhere too.
        at += ray * (depth_m + margin_m * (1 + step * step / 16) as f64);
    }
    None
}
