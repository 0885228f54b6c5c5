//! The room that flocks have taken, as disks, so that most need no test drone by drone.

use std::ops::Range;

use glam::DVec2;
use rstar::AABB;
use rstar::primitives::{GeomWithData, Rectangle};

use super::{Flying, Ground};
use crate::guard::Terms;

/// The disk that some drones and their braking paths cover.
pub(super) struct Claim {
    center: DVec2,
    radius_m: f64,
    /// Its drones, until the crowd has been told of them.
    unlisted: Option<Claimants>,
}

enum Claimants {
    Placed(Range<usize>),
    Flying { batch: usize },
}

impl Claim {
    /// One for each batch that is in the air.
    pub fn of_all(flying: Flying, terms: &Terms) -> Vec<Self> {
        let claim = |batch: usize| {
            let center = flying.paths(batch).next()?.position.truncate();
            let reach_m = flying
                .paths(batch)
                .map(|path| path.position.truncate().distance(center) + path.reach_m(terms.dt));
            let radius_m = reach_m.fold(0.0, f64::max) + terms.min_separation_m / 2.0 + 0.1;
            Some(Self { center, radius_m, unlisted: Some(Claimants::Flying { batch }) })
        };
        (0..flying.fleet.pilots.len()).filter_map(claim).collect()
    }

    pub fn square(&self, at: usize) -> GeomWithData<Rectangle<[f64; 2]>, usize> {
        let (low, high) = (self.center - self.radius_m, self.center + self.radius_m);
        GeomWithData::new(Rectangle::from_corners(low.into(), high.into()), at)
    }
}

impl Ground<'_> {
    /// Claims the room of the drones from `first` on.
    pub(super) fn stake(&mut self, center: DVec2, first: usize, padding_m: f64) {
        let spread_m2 = self.drones[first..]
            .iter()
            .map(|drone| drone.position.truncate().distance_squared(center));
        let radius_m = spread_m2.fold(0.0, f64::max).sqrt() + padding_m;
        let is_contested = self.list_claims_near(center, radius_m);
        self.claim(center, radius_m, first..self.drones.len());
        let is_slowed = self.drones[first..]
            .iter_mut()
            .fold(false, |any, drone| self.crowd.slow_for_walls(drone) | any);
        if self.slow_for_zones(first) || is_contested || is_slowed {
            self.list_claim(self.claims.len() - 1);
        }
    }

    pub(super) fn claim(&mut self, center: DVec2, radius_m: f64, drones: Range<usize>) {
        let claim = Claim { center, radius_m, unlisted: Some(Claimants::Placed(drones)) };
        self.disks.insert(claim.square(self.claims.len()));
        self.claims.push(claim);
    }

    pub(super) fn claims_near(&self, center: DVec2, radius_m: f64) -> impl Iterator<Item = usize> {
        let square = AABB::from_corners((center - radius_m).into(), (center + radius_m).into());
        let claims = self.disks.locate_in_envelope_intersecting(square).map(|disk| disk.data);
        claims.filter(move |&at| {
            self.claims[at].center.distance(center) < self.claims[at].radius_m + radius_m
        })
    }

    /// Tells the crowd of every drone whose claim touches this disk. Returns whether any does.
    pub(super) fn list_claims_near(&mut self, center: DVec2, radius_m: f64) -> bool {
        if !self.terms.separates() {
            return false;
        }
        let claims: Vec<usize> = self.claims_near(center, radius_m).collect();
        claims.iter().for_each(|&at| self.list_claim(at));
        !claims.is_empty()
    }

    pub(super) fn list_claim(&mut self, at: usize) {
        match self.claims[at].unlisted.take() {
            Some(Claimants::Placed(drones)) => {
                drones.for_each(|drone| self.crowd.list(drone, &self.drones[drone]))
            }
            Some(Claimants::Flying { batch }) => {
                self.flying
                    .iter()
                    .flat_map(|flying| flying.paths(batch))
                    .for_each(|path| self.crowd.list_flying(path));
            }
            None => {}
        }
    }
}
