//! Estimates of what is near the average drone: other drones, and things.

use std::collections::HashMap;
use std::f64::consts::PI;

use glam::DVec2;
use swarmtrack_model::{
    Airspace, FlockSpec, Scenario, Selection, Start, Thing, split_number, start_gap_m,
};

use crate::airspace::area_m2;
use crate::cost::drone_count;

/// The expected number of things whose bounding box holds a random point of the airspace, and that
/// act on a random drone.
pub fn things_per_drone<'a>(
    airspace: &Airspace,
    flocks: &[FlockSpec],
    things: impl Iterator<Item = &'a Thing>,
) -> f64 {
    let everyone = drone_count(flocks).max(1) as f64;
    let by_name: HashMap<_, _> = flocks.iter().map(|flock| (flock.name.as_str(), flock)).collect();
    let selected = |thing: &Thing| {
        let Thing::Effector(effector) = thing else { return None };
        match &effector.select {
            Selection::Flock(name) => (by_name.get(name.as_str()).map(|all| all.drone_count()))
                .or_else(|| Some(by_name.get(split_number(name)?.0)?.size.into())),
            Selection::Drones(ids) => Some(ids.len() as u64),
            Selection::Everyone | Selection::Group(_) | Selection::GroupOf(_) => None,
        }
    };
    let around = |center: DVec2, radius_m: f64| (center - radius_m, center + radius_m);
    let all = around(DVec2::ZERO, airspace.radius_m);
    let all = airspace.boundary.as_ref().map_or(all, |boundary| boundary.bounds());
    let share = |thing: &Thing| {
        let (low, high) = match thing {
            Thing::Zone(zone) => zone.region.bounds(),
            Thing::ModifierPad(pad) => pad.region.bounds(),
            Thing::Effector(it) => match it.at.zip(it.radius_m) {
                Some((at, radius_m)) => around(at.truncate(), radius_m),
                None => all,
            },
            Thing::Tether(_) => return 0.0,
        };
        let overlap = (high.min(all.1) - low.max(all.0)).max(DVec2::ZERO);
        (overlap / (all.1 - all.0)).element_product()
            * selected(thing).map_or(1.0, |drones| (drones as f64 / everyone).min(1.0))
    };
    things.map(share).sum()
}

/// The mean number of other drones within `range_m` of a drone, or without it, of those that it
/// sees or must brake for. Each drone counts with the densest of three cases: its own flock plus
/// all others spread evenly, all flocks at their stated starts, or all at their last waypoints.
pub(crate) fn mean_neighbors(
    scenario: &Scenario,
    flocks: &[FlockSpec],
    range_m: Option<f64>,
) -> f64 {
    let airspace = &scenario.airspace;
    let everywhere_m2 = area_m2(airspace, 0.0);
    let everyone = drone_count(flocks) as f64;
    let crowds = [Crowd::around(flocks, start_bounds), Crowd::around(flocks, goal_bounds)];
    let mut seen = 0.0;
    for flock in flocks {
        let share = |crowd: Crowd| crowd.share_seen(flock, scenario, everywhere_m2, range_m);
        let size = flock.drone_count() as f64 / f64::from(flock.copies);
        let mut most = (size - 1.0) * share(Crowd { drones: size, area_m2: 0.0 })
            + (everyone - size) * share(Crowd { drones: everyone, area_m2: everywhere_m2 });
        for (crowd, bounds) in crowds.into_iter().zip([start_bounds, goal_bounds]) {
            if bounds(flock).is_some() {
                most = most.max((crowd.drones - 1.0) * share(crowd));
            }
        }
        seen += size * f64::from(flock.copies) * most;
    }
    seen / everyone.max(1.0)
}

/// The south-west and north-east corners of a box.
type Bounds = Option<(DVec2, DVec2)>;

fn start_bounds(flock: &FlockSpec) -> Bounds {
    match &flock.start {
        Start::Seeded => None,
        Start::At(point) => Some((point.truncate(), point.truncate())),
        Start::Within(region) => Some(region.bounds()),
    }
}

fn goal_bounds(flock: &FlockSpec) -> Bounds {
    flock.route.last().map(|point| (point.truncate(), point.truncate()))
}

/// Drones spread evenly over an area, or over as much more as they need.
#[derive(Clone, Copy)]
struct Crowd {
    drones: f64,
    area_m2: f64,
}

impl Crowd {
    fn around(flocks: &[FlockSpec], bounds: fn(&FlockSpec) -> Bounds) -> Self {
        let (mut drones, mut low, mut high) = (0.0, DVec2::MAX, DVec2::MIN);
        for flock in flocks {
            if let Some((south_west, north_east)) = bounds(flock) {
                drones += flock.drone_count() as f64;
                (low, high) = (low.min(south_west), high.max(north_east));
            }
        }
        Self { drones, area_m2: (high - low).max(DVec2::ZERO).element_product() }
    }

    /// How much of the crowd is near enough to matter to one of `flock`'s drones inside it.
    fn share_seen(
        self,
        flock: &FlockSpec,
        scenario: &Scenario,
        most_m2: f64,
        range_m: Option<f64>,
    ) -> f64 {
        let FlockSpec { airframe, rules, .. } = flock;
        let (min_separation_m, band_m) = (scenario.min_separation_m, scenario.airspace.band_m());
        // The guard looks as far as a drone needs to stop, whatever the drone sees.
        let top_mps = airframe.max_speed_mps;
        let stop_m = top_mps * top_mps / (2.0 * airframe.max_accel_mps2);
        let guard_m = if min_separation_m > 0.0 { stop_m + min_separation_m } else { 0.0 };
        let sight_m = range_m.unwrap_or(rules.radius_m.max(guard_m));
        // With nothing to push back, cohesion draws a flock together as far as the guard allows.
        let gap_m = if rules.separation == 0.0 && rules.cohesion > 0.0 {
            min_separation_m.max(1.0)
        } else {
            start_gap_m(rules.spacing_m, min_separation_m)
        };
        let needed_m2 = self.drones * gap_m * gap_m * gap_m / band_m.max(gap_m);
        let seen_m2 = PI * sight_m * sight_m * (4.0 / 3.0 * sight_m / band_m).min(1.0);
        (seen_m2 / self.area_m2.max(needed_m2).min(most_m2)).min(1.0)
    }
}
