//! Drone-by-drone tests, for flocks that start near each other or near a wall.

use std::collections::VecDeque;

use glam::{DVec3, Vec3};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use super::Placed;
use crate::guard::{Terms, stay_apart};

/// The drones that could be in each other's way, by the box around their braking path.
pub(super) struct Crowd {
    terms: Terms,
    paths: RTree<GeomWithData<Rectangle<[f64; 3]>, usize>>,
    listed: Vec<usize>,
}

impl Crowd {
    pub fn new(terms: Terms) -> Self {
        Self { terms, paths: RTree::new(), listed: Vec::new() }
    }

    /// Slowing down only shortens a path, so its box stays good.
    pub fn list(&mut self, at: usize, drone: &Placed) {
        if self.terms.separates() {
            let (low, high) = self.sweep(drone);
            self.paths
                .insert(GeomWithData::new(Rectangle::from_corners(low.into(), high.into()), at));
            self.listed.push(at);
        }
    }

    fn sweep(&self, drone: &Placed) -> (DVec3, DVec3) {
        let stop = drone.position
            + drone.velocity.as_dvec3().normalize_or_zero() * drone.path().reach_m(self.terms.dt);
        (drone.position.min(stop), drone.position.max(stop))
    }

    fn near(&self, (low, high): (DVec3, DVec3), range_m: f64) -> impl Iterator<Item = usize> {
        let envelope = AABB::from_corners((low - range_m).into(), (high + range_m).into());
        self.paths.locate_in_envelope_intersecting(envelope).map(|path| path.data)
    }

    /// Whether a drone could stand here, at least `clearance_m` from every listed one.
    pub fn has_room(&self, drones: &[Placed], drone: &Placed, clearance_m: f64) -> bool {
        let spot = drone.position;
        self.near((spot, spot), clearance_m)
            .all(|other| drones[other].position.distance(spot) >= clearance_m)
    }

    /// Slows a drone until it can stop inside the airspace. Returns whether it had to.
    pub fn slow_for_walls(&self, drone: &mut Placed) -> bool {
        let Terms { walls, dt, .. } = self.terms;
        let wanted = drone.velocity;
        let (low, high) = self.sweep(drone);
        let is_far = [low, high].iter().all(|&corner| {
            walls.room_m(low.abs().max(high.abs()).with_z(corner.z)).min_element() > 1.0
        });
        while !is_far && !walls.admit(drone.path(), dt) && slow(drone) {}
        drone.velocity != wanted
    }

    /// Slows drones until every pair can stop apart. It ends, because all can stand still.
    pub fn settle_speeds(&self, drones: &mut [Placed]) {
        let Terms { min_separation_m, dt, .. } = self.terms;
        let mut unsettled: VecDeque<usize> = self.listed.iter().copied().collect();
        let mut is_queued = vec![false; drones.len()];
        self.listed.iter().for_each(|&at| is_queued[at] = true);
        while let Some(at) = unsettled.pop_front() {
            is_queued[at] = false;
            for other in self.near(self.sweep(&drones[at]), min_separation_m + 0.1) {
                let (one, two) = (drones[at], drones[other]);
                let in_step = (one.velocity, one.fallback) == (two.velocity, two.fallback);
                if in_step || stay_apart(one.path(), two.path(), min_separation_m, dt) {
                    continue;
                }
                // Whoever flies toward the other gives way. A drone that is being caught up keeps its speed.
                let toward = (two.position - one.position).as_vec3();
                let closes = [one.velocity.dot(toward) > 0.0, two.velocity.dot(toward) < 0.0];
                for (drone, closes_in) in [at, other].into_iter().zip(closes) {
                    if (closes_in || closes == [false; 2])
                        && slow(&mut drones[drone])
                        && !is_queued[drone]
                    {
                        is_queued[drone] = true;
                        unsettled.push_back(drone);
                    }
                }
            }
        }
    }
}

/// Takes a step off a drone's speed. Returns false if it already stands still.
fn slow(drone: &mut Placed) -> bool {
    let moved = drone.velocity != Vec3::ZERO;
    drone.velocity = if drone.velocity.length() > 1.0 { drone.velocity * 0.8 } else { Vec3::ZERO };
    moved
}
