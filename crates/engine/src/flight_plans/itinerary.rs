//! Goes through the steps that some drones have still to take, as far as one flight plan reaches.

use glam::{DVec2, DVec3};
use swarmtrack_model::AtEnd;

use crate::navigation::{Forecast, PatternPlace, Route};
use crate::open_plans::Ending;
use crate::sorties::{Site, Step};

/// A plan that will be renewed goes on this far past that point, since renewals wait for a whole second.
const OVERLAP_M: f64 = 100.0;
const MOST_OVERLAP_LEGS: usize = 200;

/// The drones that file one plan together, and what they are about to do.
pub(super) struct Itinerary<'a> {
    /// The first is a route, a pattern or a landing at home.
    pub steps: &'a [Step],
    /// For a pattern, where each drone is on it or will join it.
    pub places: &'a [PatternPlace],
    /// Whether all are flying that pattern already.
    pub is_on_pattern: bool,
    /// If so, how far they are from their places on it, or will swing out.
    pub astray_m: f64,
    pub is_grounded: bool,
    pub can_land: bool,
    pub homes: &'a [DVec2],
    /// The path that navigation has planned for the present leg.
    pub known_path: Option<&'a [DVec3]>,
    /// A longer route is filed in parts.
    pub most_legs: usize,
}

impl Itinerary<'_> {
    /// Adds it all to the forecast. `None` if its first step is not one to file a plan for.
    pub fn forecast(&self, forecast: &mut Forecast) -> Option<Ending> {
        match *self.steps.first()? {
            Step::Route { ref route, next } => Some(self.route(route, next, forecast)),
            Step::Pattern(ref place) => {
                if self.is_grounded {
                    forecast.take_off(place.position.z);
                }
                if !self.is_on_pattern {
                    forecast.join_pattern(self.places);
                }
                forecast.fly_pattern(self.places, self.astray_m);
                let is_closed = place.track().is_closed;
                Some(if is_closed { Ending::Lap } else { self.finish(place.at_end, 0, forecast) })
            }
            Step::Land(Site::Home(up_m)) if self.can_land => {
                let up_m = up_m.unwrap_or(forecast.corridor.end.z);
                if self.is_grounded {
                    forecast.take_off(up_m);
                }
                let aside_m = forecast.fly_home(self.homes, up_m, self.known_path);
                forecast.land(aside_m, 0.0);
                Some(Ending::Landings(1))
            }
            _ => None,
        }
    }

    fn route(&self, route: &Route, first: usize, forecast: &mut Forecast) -> Ending {
        let own_legs = (route.waypoints.len() - first).min(self.most_legs);
        let (mut is_grounded, mut known_path) = (self.is_grounded, self.known_path);
        let (mut landings, mut overlap_m) = (0, 0.0);
        let waypoints = std::iter::successors(Some(first), |&at| route.following(at));
        for (leg, at) in waypoints.enumerate() {
            let (waypoint, options) = (route.waypoints[at], route.options(at));
            if leg >= own_legs {
                if overlap_m > OVERLAP_M || leg > own_legs + MOST_OVERLAP_LEGS {
                    return Ending::Waypoints(own_legs);
                }
                overlap_m += forecast.corridor.end.distance(waypoint);
            }
            if std::mem::take(&mut is_grounded) {
                forecast.take_off(waypoint.z);
            }
            forecast.fly_to(waypoint, options.speed_mps, known_path.take());
            if options.land {
                forecast.land(0.0, options.wait_s);
                (is_grounded, landings) = (true, landings + 1);
            } else if options.is_stop() {
                forecast.wait(options.wait_s);
            }
        }
        match route.at_end {
            AtEnd::Land if is_grounded => return Ending::Landings(landings),
            AtEnd::Return if is_grounded => {
                forecast.take_off(route.waypoints[route.waypoints.len() - 1].z)
            }
            _ => {}
        }
        self.finish(route.at_end, landings, forecast)
    }

    /// Adds what follows the last waypoint. The drones have landed so many times before.
    fn finish(&self, at_end: AtEnd, landings: u32, forecast: &mut Forecast) -> Ending {
        let aside_m = match at_end {
            AtEnd::Land => 0.0,
            AtEnd::Return if self.can_land => {
                forecast.fly_through();
                forecast.fly_home(self.homes, forecast.corridor.end.z, None)
            }
            AtEnd::Hold | AtEnd::Loop | AtEnd::Roam | AtEnd::Despawn | AtEnd::Return => {
                forecast.wait(0.0);
                return Ending::Arrival;
            }
        };
        forecast.land(aside_m, 0.0);
        Ending::Landings(landings + 1)
    }
}
