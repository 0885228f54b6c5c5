//! How much room a mission needs, which gives the default `airspace.radius_m`.

use geo::CoordsIter;
use glam::{DVec2, DVec3};
use swarmtrack_model::{
    Action, Destinations, Footprint, Region, Start, Thing, pad_gap_m, start_gap_m,
};

use crate::fixed_wing;
use crate::flight::Flight;
use crate::flock::trace;
use crate::limits::REACH_M;

const LEAST_RADIUS_M: f64 = 1000.0;
/// Around each flock.
const PADDING_M: f64 = 30.0;
/// The share of the disk that padded flocks may cover and still roam freely.
const COVER: f64 = 0.05;
const DETOURS: f64 = 1.25;

#[derive(Debug, Default)]
pub(crate) struct Extent {
    farthest_m: f64,
    /// The area of all padded flocks, divided by pi.
    covered_m2: f64,
    widest_circle_m: f64,
}

impl Extent {
    /// `placed` are the things, from the start or added, that are written with Places.
    pub fn of(flight: &Flight, placed: &[Thing]) -> Self {
        let scenario = &flight.scenario;
        let padding_m = PADDING_M.max(scenario.min_separation_m);
        let mut extent = Self::default();
        // A command may send any flock to its Places.
        let mut widest_m: f64 = 0.0;
        for flock in &flight.all_flocks {
            let gap_m = start_gap_m(flock.rules.spacing_m, scenario.min_separation_m);
            let own_m = Footprint::of(flock.size, gap_m, scenario.airspace.band_m()).radius_m;
            let circle_m = fixed_wing::circle_m(&flock.airframe);
            let padded_m = own_m + padding_m.max(circle_m);
            let all_m2 = f64::from(flock.copies) * padded_m * padded_m;
            // Copies that share a Place gather around it, and a wing turns around beyond it.
            let spread_m =
                2.0 * circle_m + if flock.copies > 1 { (2.0 * all_m2).sqrt() } else { own_m };
            let start_m = match &flock.start {
                Start::Seeded => 0.0,
                Start::At(point) => point.truncate().length(),
                Start::Within(region) => farthest_in_m(region),
            };
            extent.reach(start_m.max(farthest_of_m(&flock.route)) + spread_m);
            if flock.takeoff.is_some() {
                // A hexagon that reaches so many gaps out has about three times the square of that in pads.
                let gaps = (flock.drone_count() as f64 / 3.0).sqrt() + 1.0;
                extent.reach(start_m + gaps * pad_gap_m(scenario.min_separation_m));
            }
            match flock.trips.as_ref().map(|trips| &trips.to) {
                Some(Destinations::Within(region)) => extent.reach(farthest_in_m(region) + own_m),
                Some(Destinations::Among(points)) => {
                    points.iter().for_each(|it| extent.reach(it.length() + own_m))
                }
                None => {}
            }
            if let Some(pattern) = &flock.pattern {
                extent.reach(farthest_of_m(&trace(flock, pattern)) + 2.0 * circle_m + padding_m);
            }
            extent.covered_m2 += all_m2;
            extent.widest_circle_m = extent.widest_circle_m.max(circle_m);
            widest_m = widest_m.max(spread_m);
        }
        for thing in placed {
            let own_m = match thing {
                Thing::Zone(zone) => farthest_in_m(&zone.region),
                Thing::ModifierPad(pad) => farthest_in_m(&pad.region),
                Thing::Effector(effector) => farthest_of_m(effector.at.as_slice()),
                Thing::Tether(_) => 0.0,
            };
            extent.reach(own_m + widest_m);
        }
        for scheduled in &flight.commands {
            if let Action::Route { route, .. } = &scheduled.command.action {
                extent.reach(farthest_of_m(route) + widest_m);
            }
        }
        extent
    }

    fn reach(&mut self, distance_m: f64) {
        self.farthest_m = self.farthest_m.max(distance_m);
    }

    pub fn radius_m(&self) -> f64 {
        /// A roaming wing flies straight for a while between its turns.
        const CIRCLES: f64 = 6.0;
        let roaming_m = (self.covered_m2 / COVER).sqrt().max(CIRCLES * self.widest_circle_m);
        let radius_m = (DETOURS * self.farthest_m).max(roaming_m);
        ((radius_m / 10.0).ceil() * 10.0).clamp(LEAST_RADIUS_M, REACH_M)
    }
}

fn farthest_of_m(points: &[DVec3]) -> f64 {
    points.iter().map(|point| point.truncate().length()).fold(0.0, f64::max)
}

/// How far from the origin a region reaches.
pub(crate) fn farthest_in_m(region: &Region) -> f64 {
    match region {
        Region::Circle { center, radius_m } => center.length() + radius_m,
        Region::Polygons(polygons) => {
            polygons.coords_iter().map(|at| DVec2::new(at.x, at.y).length()).fold(0.0, f64::max)
        }
    }
}
