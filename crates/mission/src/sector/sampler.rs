//! Spreads sample points evenly over the open part of an airspace. Counting them measures the area
//! of any outline.

use geo::indexed::IntervalTreeMultiPolygon;
use geo::{Coord, Intersects};
use glam::DVec2;
use swarmtrack_model::{Airspace, Region, Scenario, Zone};

use crate::geometry::Restrictions;

/// The steps of the R2 sequence, which fills a square more evenly than random points.
const STEP: DVec2 = DVec2::new(0.754_877_666_246_692_7, 0.569_840_290_998_053_2);

/// Bounds the search. An area that fills less than 1/64 of its bounding box gets fewer samples.
const CANDIDATES_PER_SAMPLE: usize = 64;
const SPARE_CANDIDATES: usize = 256;

/// Samples where flocks can start: in the airspace, and not under a no-fly zone that fills its
/// height.
pub(super) struct AreaSampler<'a> {
    airspace: &'a Airspace,
    restrictions: Restrictions,
}

impl<'a> AreaSampler<'a> {
    pub fn of(scenario: &'a Scenario) -> Self {
        let airspace = &scenario.airspace;
        Self { airspace, restrictions: Restrictions::new(airspace, &scenario.things) }
    }

    /// Up to `count` points, within a region if there is one. `first` is where the sequence starts.
    pub fn samples(&self, within: Option<&Region>, first: u64, count: usize) -> Vec<DVec2> {
        let (mut low, mut high) = bounds(self.airspace);
        if let Some((south_west, north_east)) = within.map(Region::bounds) {
            (low, high) = (low.max(south_west), high.min(north_east));
        }
        // Each candidate comes with its mirror images, so that a symmetric shape is cut on its
        // axes.
        let candidate = |number: u64| {
            let mirror =
                DVec2::new([1.0, -1.0][number as usize % 2], [1.0, -1.0][number as usize / 2 % 2]);
            let unit = (0.5 + STEP * (number / 4) as f64).fract();
            low.midpoint(high) + (high - low) / 2.0 * unit * mirror
        };
        let edges = match within {
            Some(Region::Polygons(polygons)) => Some(IntervalTreeMultiPolygon::new(polygons)),
            _ => None,
        };
        let is_within = |sample: &DVec2| match &edges {
            Some(edges) => edges.intersects(&Coord { x: sample.x, y: sample.y }),
            None => within.is_none_or(|region| region.contains(*sample)),
        };
        let candidates =
            (first..).take(count * CANDIDATES_PER_SAMPLE + SPARE_CANDIDATES).map(candidate);
        candidates.filter(is_within).filter(|&sample| self.is_open(sample)).take(count).collect()
    }

    fn is_open(&self, sample: DVec2) -> bool {
        let Airspace { floor_m, ceiling_m, radius_m, .. } = *self.airspace;
        let is_tall = |zone: &Zone| zone.floor_m <= floor_m && zone.ceiling_m >= ceiling_m;
        sample.length() <= radius_m
            && !self.restrictions.is_outside_boundary(sample)
            && !self
                .restrictions
                .zones_containing(sample.extend(self.airspace.middle_m()))
                .any(is_tall)
    }
}

/// The south-west and north-east corners of the box around an airspace.
pub(super) fn bounds(airspace: &Airspace) -> (DVec2, DVec2) {
    let corner = DVec2::splat(airspace.radius_m);
    airspace.boundary.as_ref().map_or((-corner, corner), Region::bounds)
}
