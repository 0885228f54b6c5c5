//! Trips: the seed draws a point, and the trip is a route that lands there and returns.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3};
use swarmtrack_airspace::{PathRequirements, Planner};
use swarmtrack_model::{
    AtEnd, Battery, Destinations, DroneId, FlockSpec, Refusal, Rng, Start, TripSize, Trips,
    WaypointOptions, Wind,
};
use swarmtrack_spatial::Slot;

use super::autopilot::Autopilot;
use super::steps::{Step, StopId};
use super::warnings::Warning;
use crate::fleet::{Profile, Profiles};
use crate::navigation::{GroupSpec, Route};
use crate::params::Params;
use crate::placement::scatter_in;
use crate::zones::Zones;

/// How many points are drawn for one trip, and for how many of them a path is searched in vain.
const MOST_DRAWS: usize = 400;
const MOST_SEARCHES: usize = 12;

/// A point keeps this far from zones and from the edge.
const MARGIN_M: f64 = 4.0;

/// A drone that finds no trip, or has no link, tries again after this long.
const NO_TRIP_RETRY_S: f64 = 60.0;
const NO_LINK_RETRY_S: f64 = 1.0;

/// Why a point will not do.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Unfit {
    /// It is in a zone or outside the airspace, or no path leads to it.
    Barred,
    /// The trip would take this charge.
    TooFar { needed_pct: f64 },
}

struct Trip {
    /// At the trip's height.
    to: DVec3,
    needed_pct: f64,
    /// Whether a Place of a list was drawn and passed over.
    has_skipped: bool,
}

/// All that decides where one flock can fly to.
struct TripSearch<'a> {
    trips: &'a Trips,
    battery: Option<Battery>,
    profile: &'a Profile,
    requirements: PathRequirements,
    wind: Wind,
    zones: &'a Zones,
}

impl<'a> TripSearch<'a> {
    fn new(
        (trips, battery): (&'a Trips, Option<Battery>),
        (profile, profiles): (&'a Profile, &Profiles),
        (zones, params): (&'a Zones, &Params),
        wind: Wind,
    ) -> Self {
        let requirements = GroupSpec::of(profiles, profile, profile.flock_size, params)
            .requirements(&params.limits);
        Self { trips, battery, profile, requirements, wind, zones }
    }

    /// If no point will do, the error is that of the one that came nearest to it.
    fn draw(&self, home: DVec2, mut rng: Rng, planner: &mut Planner) -> Result<Trip, Unfit> {
        let (mut searches_left, mut least_pct) = (MOST_SEARCHES, None::<f64>);
        let listed =
            if let Destinations::Among(places) = &self.trips.to { &places[..] } else { &[] };
        // After the draws, a list is gone through, in case only a few of its Places will do.
        for draw in 0..MOST_DRAWS + listed.len() {
            swarmtrack_cancel::checkpoint();
            let point = match &self.trips.to {
                Destinations::Among(_) if draw >= MOST_DRAWS => Some(listed[draw - MOST_DRAWS]),
                Destinations::Among(_) => Some(listed[(rng.unit() * listed.len() as f64) as usize]),
                // An Area may be far larger than the range, so every other point is drawn from that.
                Destinations::Within(region) if draw % 2 == 1 => self
                    .range_m()
                    .map(|range_m| home + rng.in_disk() * range_m)
                    .filter(|&it| region.contains(it)),
                Destinations::Within(region) => {
                    let radius_m = self.requirements.limits.radius_m.min(1e6);
                    Some(
                        scatter_in(region, self.zones.sector, radius_m, &mut rng)
                            .ok_or(Unfit::Barred)?,
                    )
                }
            };
            let [low_m, high_m] = self.trips.up_m;
            let Some(to) = point.map(|it| it.extend(low_m + rng.unit() * (high_m - low_m))) else {
                continue;
            };
            match self.measure(home, to, (planner, &mut searches_left)) {
                Ok(needed_pct) => {
                    return Ok(Trip {
                        to,
                        needed_pct,
                        has_skipped: draw > 0 && !listed.is_empty(),
                    });
                }
                Err(Unfit::TooFar { needed_pct }) => {
                    least_pct = Some(least_pct.map_or(needed_pct, |it| it.min(needed_pct)))
                }
                Err(Unfit::Barred) => {}
            }
        }
        Err(least_pct.map_or(Unfit::Barred, |needed_pct| Unfit::TooFar { needed_pct }))
    }

    /// No trip reaches further.
    fn range_m(&self) -> Option<f64> {
        self.battery
            .map(|it| self.profile.speed_mps * it.endurance_s * (100.0 - it.low_pct) / 200.0)
    }

    /// The charge that a trip takes.
    fn measure(
        &self,
        home: DVec2,
        to: DVec3,
        (planner, searches_left): (&mut Planner, &mut usize),
    ) -> Result<f64, Unfit> {
        let Profile { ignores, ground_m, speed_mps, ref airframe, .. } = *self.profile;
        let (view, from) = (self.zones.view(ignores), home.extend(to.z));
        if self.requirements.limits.room_m(to).z < MARGIN_M
            || !view.is_clear(to.with_z(ground_m), to, MARGIN_M)
        {
            return Err(Unfit::Barred);
        }
        let charge_for = |distance_m| {
            let size = TripSize {
                distance_m,
                height_m: to.z - ground_m,
                speed_mps: speed_mps.max(0.01),
                wind: self.wind,
            };
            let needed_pct =
                self.battery.map_or(0.0, |battery| battery.needed_pct(&size, airframe));
            if needed_pct <= 100.0 { Ok(needed_pct) } else { Err(Unfit::TooFar { needed_pct }) }
        };
        let straight = charge_for(from.distance(to))?;
        // Under a zone, a drone climbs only as far as it can, and finds its way from there.
        if view.is_clear(from, to, MARGIN_M) || view.free_point(from).is_err() {
            return Ok(straight);
        }
        *searches_left = searches_left.checked_sub(1).ok_or(Unfit::Barred)?;
        charge_for(
            planner.plan(view, from, to, &self.requirements).map_err(|_| Unfit::Barred)?.length_m(),
        )
    }
}

/// Refuses a flock that could fly no trip at all.
pub(crate) fn check_trips(
    spec: &FlockSpec,
    profiles: &Profiles,
    (zones, params): (&Zones, &Params),
    wind: Wind,
    planner: &mut Planner,
) -> Result<(), Refusal> {
    /// How many homes stand for all those in an Area.
    const HOMES: usize = 32;
    let Some(trips) = spec.trips.as_deref().filter(|_| spec.flying_copies().next().is_some())
    else {
        return Ok(());
    };
    let (profile, mut rng) = (Profile::of(spec), Rng::new(0));
    let search =
        TripSearch::new((trips, spec.battery), (&profile, profiles), (zones, params), wind);
    let homes: Vec<DVec2> = match &spec.start {
        Start::At(home) => vec![home.truncate()],
        Start::Within(region) => (0..HOMES)
            .map_while(|_| scatter_in(region, zones.sector, params.limits.radius_m, &mut rng))
            .collect(),
        Start::Seeded => Vec::new(),
    };
    let mut why = None;
    for home in homes {
        match search.draw(home, rng, planner) {
            Ok(_) => return Ok(()),
            Err(unfit) => why = Some(unfit),
        }
    }
    let (name, sector) = (&spec.name, if zones.sector.is_some() { " and its sector" } else { "" });
    let message = match why {
        None => return Ok(()),
        Some(Unfit::Barred) => format!(
            "{name} can fly to no point of it that is inside the airspace{sector} and clear of no-fly zones; move it"
        ),
        Some(Unfit::TooFar { needed_pct }) => format!(
            "no battery of {name} can fly a trip: even a short one needs about {needed_pct:.0}% to be home above \
             low_pct; raise battery.endurance_s or speed_mps, or bring the points nearer to home"
        ),
    };
    Err(Refusal { field: "trips.to", message })
}

impl Autopilot<'_> {
    /// Sends parked drones of one flock on a trip, or has them rest until they can fly it. Returns
    /// those that have a new present step.
    pub(super) fn start_trip(&mut self, slots: &[Slot], number: u32) -> Vec<DroneId> {
        let (slots, away): (Vec<Slot>, Vec<Slot>) =
            slots.iter().partition(|&&slot| self.is_parked_at_home(slot));
        let returning = self.return_first(&away);
        let drones = self.fleet.ids(&slots);
        let Some(&first) = drones.first() else { return returning };
        let spec = std::sync::Arc::clone(self.sorties.spec(first, &self.fleet.roster));
        // A drone of another flock may have taken the lead of one that flies trips.
        let Some(trips) = &spec.trips else {
            return [returning, self.finish_step(&slots)].concat();
        };

        let (linked, unlinked): (Vec<DroneId>, Vec<DroneId>) =
            drones.iter().partition(|&&it| self.sorties.obeys(it));
        self.rest(&unlinked, NO_LINK_RETRY_S);
        if linked.is_empty() {
            return returning;
        }
        let trip = match self.draw_trip(&slots, (&spec, trips), number) {
            Ok(trip) => trip,
            Err(_) => {
                self.warn(first, Warning::NoTrip);
                self.sorties.queues.update_progress(first, |progress| progress.failures += 1);
                self.rest(&linked, NO_TRIP_RETRY_S);
                return returning;
            }
        };
        if trip.has_skipped {
            self.warn(first, Warning::PlaceSkipped);
        }
        let charges = linked.iter().filter_map(|drone| self.sorties.charges.get(drone));
        let charging_s = charges
            .map(|it| (trip.needed_pct - it.pct) * it.battery.charge_s / 100.0)
            .fold(0.0, f64::max);
        if charging_s > 0.0 {
            self.rest(&linked, charging_s.ceil());
            return returning;
        }

        let stop = BTreeMap::from([(
            0,
            WaypointOptions { speed_mps: None, wait_s: trips.wait_s, land: true },
        )]);
        let mut steps: Vec<_> = Route::new(&[trip.to], &stop, AtEnd::Return)
            .map(|route| Step::Route { route, next: 0 })
            .into_iter()
            .collect();
        if let Some(next) =
            number.checked_add(1).filter(|&next| trips.count.is_none_or(|count| next < count))
        {
            let (ticks, stop) =
                (self.params.tick_at(trips.turnaround_s), StopId::Turnaround(number));
            steps.extend([Step::Wait { ticks, stop, place: None }, Step::Trip { number: next }]);
        }
        for &drone in &linked {
            self.sorties.interrupted.remove(&drone);
            self.sorties.queues.replace(drone, steps.iter().cloned());
        }
        [returning, linked].concat()
    }

    /// The draw depends on the seed, the flock and the trip's number, but not on other flocks.
    fn draw_trip(
        &mut self,
        slots: &[Slot],
        (spec, trips): (&FlockSpec, &Trips),
        number: u32,
    ) -> Result<Trip, Unfit> {
        let (drone, fleet) = (self.fleet.id(slots[0]), &*self.fleet);
        let copy = drone.flock.0 - fleet.roster.entry(drone.flock).flocks.start;
        let failures = self.sorties.queues.progress(drone).failures;
        let rng = self.rng.named(&spec.name).numbered(copy.into()).named("trips");
        let home = slots.iter().map(|&slot| fleet.home(slot)).sum::<DVec2>() / slots.len() as f64;
        let battery = self.sorties.charges.get(&drone).map(|charge| charge.battery);
        let profiles = (fleet.profile(slots[0]), &fleet.profiles);
        TripSearch::new((trips, battery), profiles, (self.zones, self.params), self.wind).draw(
            home,
            rng.numbered(number.into()).numbered(failures.into()),
            &mut self.sorties.planner,
        )
    }

    fn rest(&mut self, drones: &[DroneId], for_s: f64) {
        let tick = self.tick + self.params.tick_at(for_s);
        drones.iter().for_each(|&drone| self.sorties.queues.wake_at(drone, tick));
    }
}
