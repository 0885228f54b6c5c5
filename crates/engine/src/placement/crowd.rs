//! Drone-by-drone tests, for flocks that start near each other or near a wall.

use std::collections::VecDeque;

use glam::{DVec3, Vec3};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use super::Placed;
use crate::guard::{Path, Terms, fallbacks_are_clear, stay_apart};

/// Things by the box around a drone's fallback.
type Sweeps<T> = RTree<GeomWithData<Rectangle<[f64; 3]>, T>>;

fn insert<T>(sweeps: &mut Sweeps<T>, (low, high): (DVec3, DVec3), thing: T) {
    sweeps.insert(GeomWithData::new(Rectangle::from_corners(low.into(), high.into()), thing));
}

fn near<T: Copy>(
    sweeps: &Sweeps<T>,
    (low, high): (DVec3, DVec3),
    range_m: f64,
) -> impl Iterator<Item = T> {
    let envelope = AABB::from_corners((low - range_m).into(), (high + range_m).into());
    sweeps.locate_in_envelope_intersecting(envelope).map(|sweep| sweep.data)
}

/// The drones that could be in each other's way.
pub(super) struct Crowd {
    terms: Terms,
    placed: Sweeps<usize>,
    listed: Vec<usize>,
    /// These cannot be slowed.
    flying: Sweeps<Path>,
}

impl Crowd {
    pub fn new(terms: Terms) -> Self {
        Self { terms, placed: RTree::new(), listed: Vec::new(), flying: RTree::new() }
    }

    /// Slowing down only shortens a path, so its box stays good.
    pub fn list(&mut self, at: usize, drone: &Placed) {
        if self.terms.separates() && !drone.ignores.drones {
            insert(&mut self.placed, drone.path().sweep(self.terms.dt), at);
            self.listed.push(at);
        }
    }

    pub fn list_flying(&mut self, path: Path) {
        insert(&mut self.flying, path.sweep(self.terms.dt), path);
    }

    /// Whether a drone could start here: `clearance_m` from every listed one, and safe at some speed.
    ///
    /// A wing cannot be slowed, so a pair with one in it must be clear at any speed of the other.
    pub fn has_room(&self, drones: &[Placed], drone: &Placed, clearance_m: f64) -> bool {
        let Terms { min_separation_m, dt, has_wings, .. } = self.terms;
        let (path, standing) = (drone.path(), Placed { velocity: Vec3::ZERO, ..*drone }.path());
        let is_clear = |other: Path, is_flying: bool| {
            other.position.distance(drone.position) >= clearance_m
                && if path.fallback.turn.is_some() || other.fallback.turn.is_some() {
                    fallbacks_are_clear(&path, &other, min_separation_m, dt)
                } else {
                    !is_flying || stay_apart(standing, other, min_separation_m, dt)
                }
        };
        let (sweep, range_m) =
            (if has_wings { path } else { standing }.sweep(dt), clearance_m + 0.3);
        drone.ignores.drones
            || (near(&self.placed, sweep, range_m)
                .all(|other| is_clear(drones[other].path(), false))
                && near(&self.flying, sweep, range_m).all(|other| is_clear(other, true)))
    }

    /// Slows a drone until it can stop inside the airspace. Returns whether it had to.
    pub fn slow_for_walls(&self, drone: &mut Placed) -> bool {
        let Terms { walls, dt, .. } = self.terms;
        let wanted = drone.velocity;
        let (low, high) = drone.path().sweep(dt);
        let is_far = [low, high].iter().all(|&corner| {
            walls.room_m(low.abs().max(high.abs()).with_z(corner.z)).min_element() > 1.0
        });
        while !is_far && !drone.ignores.airspace && !walls.admit(drone.path(), dt) && slow(drone) {}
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
            let sweep = drones[at].path().sweep(dt);
            let hits_traffic = |drone: &Placed| {
                near(&self.flying, sweep, min_separation_m + 0.1)
                    .any(|other| !stay_apart(drone.path(), other, min_separation_m, dt))
            };
            while hits_traffic(&drones[at]) && slow(&mut drones[at]) {}
            for other in near(&self.placed, sweep, min_separation_m + 0.1) {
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

/// Takes a step off a drone's speed. Returns false if it already stands still, or is a wing.
pub(super) fn slow(drone: &mut Placed) -> bool {
    if drone.fallback.turn.is_some() {
        return false;
    }
    let moved = drone.velocity != Vec3::ZERO;
    drone.velocity = if drone.velocity.length() > 1.0 { drone.velocity * 0.8 } else { Vec3::ZERO };
    moved
}
