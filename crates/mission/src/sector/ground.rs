//! Measures open ground by counting evenly spread spots on it, which works for any outline.

use geo::indexed::IntervalTreeMultiPolygon;
use geo::{Coord, Intersects};
use glam::DVec2;
use swarmtrack_model::{Airspace, Region, Scenario, Zone};

use crate::ground::Barriers;

/// The steps of the R2 sequence, which fills a square more evenly than random points.
const STEP: DVec2 = DVec2::new(0.754_877_666_246_692_7, 0.569_840_290_998_053_2);

/// Ground that fills less of its box than one part in this yields fewer spots than were asked for.
const DARTS_PER_SPOT: usize = 64;
const SPARE_DARTS: usize = 256;

/// Where flocks can start: in the airspace, and not under a no-fly zone that fills its height.
pub(super) struct Ground<'a> {
    airspace: &'a Airspace,
    barriers: Barriers,
}

impl<'a> Ground<'a> {
    pub fn of(scenario: &'a Scenario) -> Self {
        let airspace = &scenario.airspace;
        Self { airspace, barriers: Barriers::new(airspace, &scenario.things) }
    }

    /// Up to `count` spots, within a region if there is one. Another `first` gives other spots.
    pub fn spots(&self, within: Option<&Region>, first: u64, count: usize) -> Vec<DVec2> {
        let (mut low, mut high) = bounds(self.airspace);
        if let Some((south_west, north_east)) = within.map(Region::bounds) {
            (low, high) = (low.max(south_west), high.min(north_east));
        }
        // Each dart comes with its mirror images, so that a symmetric shape is cut on its axes.
        let dart = |number: u64| {
            let mirror =
                DVec2::new([1.0, -1.0][number as usize % 2], [1.0, -1.0][number as usize / 2 % 2]);
            let unit = (0.5 + STEP * (number / 4) as f64).fract();
            low.midpoint(high) + (high - low) / 2.0 * unit * mirror
        };
        let edges = match within {
            Some(Region::Polygons(polygons)) => Some(IntervalTreeMultiPolygon::new(polygons)),
            _ => None,
        };
        let is_within = |spot: &DVec2| match &edges {
            Some(edges) => edges.intersects(&Coord { x: spot.x, y: spot.y }),
            None => within.is_none_or(|region| region.contains(*spot)),
        };
        let darts = (first..).take(count * DARTS_PER_SPOT + SPARE_DARTS).map(dart);
        darts.filter(is_within).filter(|&spot| self.is_open(spot)).take(count).collect()
    }

    fn is_open(&self, spot: DVec2) -> bool {
        let Airspace { floor_m, ceiling_m, radius_m, .. } = *self.airspace;
        let is_tall = |zone: &Zone| zone.floor_m <= floor_m && zone.ceiling_m >= ceiling_m;
        spot.length() <= radius_m
            && !self.barriers.is_beyond(spot)
            && !self.barriers.around(spot.extend(self.airspace.middle_m())).any(is_tall)
    }
}

/// The south-west and north-east corners of the box around an airspace.
pub(super) fn bounds(airspace: &Airspace) -> (DVec2, DVec2) {
    let corner = DVec2::splat(airspace.radius_m);
    airspace.boundary.as_ref().map_or((-corner, corner), Region::bounds)
}
