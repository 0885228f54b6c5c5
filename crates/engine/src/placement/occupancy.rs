//! The room that drones have taken.
//!
//! Each flock claims a disk. A new flock whose disk touches no other needs no test drone by drone, and
//! that is almost every one. The drones of a claim are listed in the [`Crowd`] only once it is touched.
//! A batch in the air gets its claim only once a search comes near, so one spawn costs the same among
//! any number of drones.

use std::collections::HashSet;
use std::ops::Range;

use glam::DVec2;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};
use swarmtrack_spatial::Bounds;

use super::crowd::Crowd;
use super::placed::Placed;
use super::request::NoRoom;
use crate::fleet::Fleet;
use crate::params::Params;
use crate::safety::Trajectory;
use crate::zones::Zones;

/// The disk that some drones and their fallbacks cover.
struct Claim {
    center: DVec2,
    radius_m: f64,
    /// Its drones, until they have been listed in the crowd.
    unlisted: Option<Claimants>,
}

enum Claimants {
    Placed(Range<usize>),
    Flying { batch: usize },
}

impl Claim {
    fn square(&self, at: usize) -> GeomWithData<Rectangle<[f64; 2]>, usize> {
        let (low, high) = (self.center - self.radius_m, self.center + self.radius_m);
        GeomWithData::new(Rectangle::from_corners(low.into(), high.into()), at)
    }
}

pub(super) struct Occupancy<'a> {
    fleet: &'a Fleet,
    pub zones: &'a Zones,
    pub params: Params,
    /// The new drones so far.
    pub drones: Vec<Placed>,
    pub crowd: Crowd,
    claims: Vec<Claim>,
    squares: RTree<GeomWithData<Rectangle<[f64; 2]>, usize>>,
    /// The batches in the air that have been looked at.
    seen_batches: HashSet<u32>,
}

impl<'a> Occupancy<'a> {
    pub fn new(fleet: &'a Fleet, zones: &'a Zones, params: Params) -> Self {
        let (drones, claims, squares, seen_batches) = Default::default();
        let crowd = Crowd::new(params, fleet.profiles.has_wings);
        Self { fleet, zones, params, drones, crowd, claims, squares, seen_batches }
    }

    /// Makes a claim for each batch in the air whose fallbacks could reach into this disk.
    fn claim_flying_near(&mut self, center: DVec2, radius_m: f64) {
        let (fleet, params, mut near) = (self.fleet, self.params, Vec::new());
        let padding_m = params.min_separation_m / 2.0 + 0.1;
        let [low, high] = [-1e9, 1e9].map(|up_m| center.extend(up_m).as_vec3());
        // The meter covers the rounding to f32.
        let range_m = radius_m + fleet.profiles.greatest_reach_m + padding_m + 1.0;
        fleet.index.batches_near(Bounds { low, high }, range_m as f32, &mut near);
        near.retain(|&batch| self.seen_batches.insert(batch));
        let claim = |batch: usize| {
            let center = fallbacks(fleet, batch).next()?.position.truncate();
            let reach_m = fallbacks(fleet, batch)
                .map(|it| it.position.truncate().distance(center) + it.reach_m(params.dt));
            let radius_m = reach_m.fold(0.0, f64::max) + padding_m;
            Some(Claim { center, radius_m, unlisted: Some(Claimants::Flying { batch }) })
        };
        for claim in near.into_iter().filter_map(|batch| claim(batch as usize)) {
            self.squares.insert(claim.square(self.claims.len()));
            self.claims.push(claim);
        }
    }

    /// Adds a drone that must start exactly where it is, and claims its room.
    pub fn pin(&mut self, drone: Placed, padding_m: f64) -> Result<(), NoRoom> {
        // A stated place may lie on a wall, give or take the rounding of its projection.
        if !drone.fits(&self.params, -1e-3) {
            return Err(NoRoom::Outside);
        }
        drone.check_zones(self.zones, self.params.dt)?;
        self.list_claims_near(drone.position.truncate(), padding_m);
        if !self.crowd.has_room(&self.drones, &drone, self.params.min_separation_m - 1e-6) {
            return Err(NoRoom::SpotTaken);
        }
        self.drones.push(drone);
        self.claim_room(drone.position.truncate(), self.drones.len() - 1, padding_m, 0.0);
        Ok(())
    }

    /// Adds a drone at rest, unless another is in its way. Returns whether it did.
    pub fn park(&mut self, drone: Placed) -> bool {
        let (spot, apart_m) = (drone.position.truncate(), self.params.min_separation_m);
        let padding_m = apart_m / 2.0 + 0.1;
        self.list_claims_near(spot, padding_m);
        let has_room = self.crowd.has_room(&self.drones, &drone, apart_m + 0.05);
        if has_room {
            self.drones.push(drone);
            self.claim_room(spot, self.drones.len() - 1, padding_m, 0.0);
        }
        has_room
    }

    /// Claims the room of the drones from `first` on, and slows those that are near a wall.
    /// `clear_m` is the radius around `center` that is known to touch no claim.
    pub fn claim_room(&mut self, center: DVec2, first: usize, padding_m: f64, clear_m: f64) {
        let spread_m2 = self.drones[first..]
            .iter()
            .map(|drone| drone.position.truncate().distance_squared(center));
        let radius_m = spread_m2.fold(0.0, f64::max).sqrt() + padding_m;
        let mut needs_pair_tests = radius_m > clear_m && self.list_claims_near(center, radius_m);
        let claim =
            Claim { center, radius_m, unlisted: Some(Claimants::Placed(first..self.drones.len())) };
        self.squares.insert(claim.square(self.claims.len()));
        self.claims.push(claim);
        for drone in &mut self.drones[first..] {
            needs_pair_tests |= drone.slow_for_walls(self.zones, &self.params);
        }
        if needs_pair_tests {
            self.list_claim(self.claims.len() - 1);
        }
    }

    pub fn claims_near(&mut self, center: DVec2, radius_m: f64) -> impl Iterator<Item = usize> {
        self.claim_flying_near(center, radius_m);
        let all = &self.claims;
        let square = AABB::from_corners((center - radius_m).into(), (center + radius_m).into());
        let claims = self.squares.locate_in_envelope_intersecting(square).map(|it| it.data);
        claims.filter(move |&at| all[at].center.distance(center) < all[at].radius_m + radius_m)
    }

    /// Lists in the crowd every drone whose claim touches this disk. Returns whether any does.
    pub fn list_claims_near(&mut self, center: DVec2, radius_m: f64) -> bool {
        if !self.params.separates() {
            return false;
        }
        let claims: Vec<usize> = self.claims_near(center, radius_m).collect();
        claims.iter().for_each(|&at| self.list_claim(at));
        !claims.is_empty()
    }

    fn list_claim(&mut self, at: usize) {
        match self.claims[at].unlisted.take() {
            Some(Claimants::Placed(drones)) => {
                drones.for_each(|drone| self.crowd.list(drone, &self.drones[drone]))
            }
            Some(Claimants::Flying { batch }) => {
                fallbacks(self.fleet, batch).for_each(|it| self.crowd.list_flying(it))
            }
            None => {}
        }
    }
}

/// The fallbacks of one batch's drones, except of those that ignore other drones.
fn fallbacks(fleet: &Fleet, at: usize) -> impl Iterator<Item = Trajectory> {
    let (batch, profile) = (&fleet.index.batches()[at], &fleet.states[at].profile);
    (0..batch.len()).filter(|&lane| !fleet.profiles.get(profile[lane]).ignores.drones).map(|lane| {
        Trajectory::new(
            batch.position(lane),
            batch.velocity.get(lane),
            fleet.profiles.fallback(profile[lane]),
        )
    })
}
