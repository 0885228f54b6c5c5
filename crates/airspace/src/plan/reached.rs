//! Spares the search when all that is asked is whether there is a way.

use glam::DVec3;
use rstar::RTree;

use super::PathRequirements;
use crate::View;

/// A place is tested against this many of the nearest.
const MOST_TRIED: usize = 8;

/// Places that are known to be connected, such as the waypoints of a route so far. Any place in sight
/// of one of them can be reached from them all, so a long route needs few searches.
#[derive(Debug, Default)]
pub struct ReachedPlaces(RTree<[f64; 3]>);

impl ReachedPlaces {
    /// Adds a place to which there is a path from the others.
    pub fn add(&mut self, place: DVec3) {
        if !self.0.contains(&place.to_array()) {
            self.0.insert(place.to_array());
        }
    }

    /// Whether a straight line with the least clearance leads from one of them to `place`.
    pub fn sees(&self, view: View, place: DVec3, requirements: &PathRequirements) -> bool {
        let [.., least] = requirements.clearances;
        let mut nearest = self.0.nearest_neighbor_iter(place.to_array()).take(MOST_TRIED);
        nearest.any(|&other| view.is_clear(other.into(), place, least.side_m.max(least.height_m)))
    }
}
