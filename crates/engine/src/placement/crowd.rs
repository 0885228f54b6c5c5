//! Drone-by-drone tests, for flocks that start near each other.

use std::collections::VecDeque;

use glam::{DVec3, Vec3};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use super::placed::Placed;
use crate::params::Params;
use crate::safety::{Trajectory, fallbacks_are_clear, stay_apart};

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
    params: Params,
    has_wings: bool,
    placed: Sweeps<usize>,
    listed: Vec<usize>,
    /// These cannot be slowed.
    flying: Sweeps<Trajectory>,
}

impl Crowd {
    pub fn new(params: Params, has_wings: bool) -> Self {
        Self { params, has_wings, placed: RTree::new(), listed: Vec::new(), flying: RTree::new() }
    }

    /// Slowing down only shortens a trajectory, so its box stays good.
    pub fn list(&mut self, at: usize, drone: &Placed) {
        if self.params.separates() && !drone.ignores.drones {
            insert(&mut self.placed, drone.trajectory().sweep(self.params.dt), at);
            self.listed.push(at);
        }
    }

    pub fn list_flying(&mut self, trajectory: Trajectory) {
        insert(&mut self.flying, trajectory.sweep(self.params.dt), trajectory);
    }

    /// Whether a drone could start here: `clearance_m` from every listed one, and safe at some speed.
    ///
    /// A wing cannot be slowed, so a pair with one in it must be clear at any speed of the other.
    pub fn has_room(&self, drones: &[Placed], drone: &Placed, clearance_m: f64) -> bool {
        let Params { min_separation_m, dt, .. } = self.params;
        let (trajectory, standing) =
            (drone.trajectory(), Placed { velocity: Vec3::ZERO, ..*drone }.trajectory());
        let is_clear = |other: Trajectory, is_flying: bool| {
            other.position.distance(drone.position) >= clearance_m
                && if trajectory.fallback.turn.is_some() || other.fallback.turn.is_some() {
                    fallbacks_are_clear(&trajectory, &other, min_separation_m, dt)
                } else {
                    !is_flying || stay_apart(standing, other, min_separation_m, dt)
                }
        };
        let (sweep, range_m) =
            (if self.has_wings { trajectory } else { standing }.sweep(dt), clearance_m + 0.3);
        drone.ignores.drones
            || (near(&self.placed, sweep, range_m)
                .all(|other| is_clear(drones[other].trajectory(), false))
                && near(&self.flying, sweep, range_m).all(|other| is_clear(other, true)))
    }

    /// Slows drones until every pair can stop apart. It ends, because all can stand still.
    pub fn settle_speeds(&self, drones: &mut [Placed]) {
        let Params { min_separation_m, dt, .. } = self.params;
        let mut unsettled: VecDeque<usize> = self.listed.iter().copied().collect();
        let mut is_queued = vec![false; drones.len()];
        self.listed.iter().for_each(|&at| is_queued[at] = true);
        while let Some(at) = unsettled.pop_front() {
            is_queued[at] = false;
            let sweep = drones[at].trajectory().sweep(dt);
            let hits_traffic = |drone: &Placed| {
                near(&self.flying, sweep, min_separation_m + 0.1)
                    .any(|other| !stay_apart(drone.trajectory(), other, min_separation_m, dt))
            };
            while hits_traffic(&drones[at]) && drones[at].slow() {}
            for other in near(&self.placed, sweep, min_separation_m + 0.1) {
                let (one, two) = (drones[at], drones[other]);
                let in_step = (one.velocity, one.fallback) == (two.velocity, two.fallback);
                if in_step || stay_apart(one.trajectory(), two.trajectory(), min_separation_m, dt) {
                    continue;
                }
                // Whoever flies toward the other gives way. A drone that is being caught up keeps its speed.
                let toward = (two.position - one.position).as_vec3();
                let closes = [one.velocity.dot(toward) > 0.0, two.velocity.dot(toward) < 0.0];
                for (drone, closes_in) in [at, other].into_iter().zip(closes) {
                    if (closes_in || closes == [false; 2])
                        && drones[drone].slow()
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
