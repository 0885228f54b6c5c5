//! Sorts the drones that file in one tick into parties, and makes a plan for each.

use std::collections::BTreeSet;
use std::sync::Arc;

use swarmtrack_model::{DroneId, FlightEventKind, PlanMargins, PlanVolume};
use swarmtrack_spatial::Slot;

use super::Followers;
use super::itinerary::Itinerary;
use crate::navigation::{Conditions, Forecast, PatternPlace, flying_together};
use crate::open_plans::{FlightPlans, OpenPlan};
use crate::sorties::Step;
use crate::state::SavedState;

/// The most legs and volumes of one plan. F3548 allows a plan 10,000 vertices.
const MOST_LEGS: usize = 2000;
const MOST_VOLUMES: usize = 500;

/// The most of all plans in one tick. If very many flocks set out at once, each plan is shorter and coarser.
const LEGS_PER_TICK: usize = 1_000_000;
const VOLUMES_PER_TICK: usize = 400_000;

/// A drone that faces the wrong way on its pattern overshoots by about what it flies in this time.
const TURNABOUT_S: f64 = 3.0;

/// Drones of one flock that are about to do the same.
struct Party {
    slots: Vec<Slot>,
    steps: Vec<Step>,
    /// For a pattern, each drone's place on it.
    places: Vec<PatternPlace>,
    margins: PlanMargins,
}

impl FlightPlans {
    /// Files for those of these drones whose flock files plans, and that have a route, a pattern or a trip ahead.
    pub(super) fn file(
        &mut self,
        drones: BTreeSet<DroneId>,
        followers: &Followers,
        state: &mut SavedState,
    ) {
        let drones = Vec::from_iter(drones);
        let flocks = drones.chunk_by(|one, next| one.flock == next.flock);
        let parties = Vec::from_iter(flocks.flat_map(|flock| self.parties_of(flock, state)));
        let share = |per_tick: usize, most: usize| (per_tick / parties.len().max(1)).clamp(1, most);
        let bounds = (share(LEGS_PER_TICK, MOST_LEGS), share(VOLUMES_PER_TICK, MOST_VOLUMES));
        for party in &parties {
            let own = party.slots.iter().filter_map(|&slot| followers.get(&state.fleet.id(slot)));
            let followers = Vec::from_iter(own.flatten().copied());
            if let Some(volumes) = self.file_one(party, &followers, bounds, state) {
                let drones = || state.fleet.ids(&[&party.slots[..], &followers].concat());
                state.events.record(FlightEventKind::PlanFiled(volumes), drones);
            }
        }
    }

    fn parties_of(&self, flock: &[DroneId], state: &SavedState) -> Vec<Party> {
        let SavedState { fleet, sorties, navigation, .. } = state;
        let Some(margins) = sorties.spec(flock[0], &fleet.roster).flight_plan else {
            return Vec::new();
        };
        let stage = |slot| (fleet.mode(slot).is_in_airspace(), fleet.mode(slot).is_pattern());
        let mut parties: Vec<Party> = Vec::new();
        for &drone in flock {
            let Some(slot) = fleet.rows().slot_of(drone) else { continue };
            let steps = sorties.remaining_steps(slot, fleet, navigation);
            // The way home at the end of a route is planned too, though no step says so any more.
            let is_renewal = self.open.get(&drone).is_some_and(|plan| !plan.is_diverted);
            if !is_renewal && !steps.iter().any(Step::is_planned) {
                continue;
            }
            let place = if let Some(Step::Pattern(place)) = steps.first() {
                Some((**place).clone())
            } else {
                None
            };
            let is_like = |party: &&mut Party| {
                let is_same_way = if place.is_some() {
                    !party.places.is_empty()
                } else {
                    party.steps.first() == steps.first()
                };
                is_same_way && stage(party.slots[0]) == stage(slot)
            };
            match parties.iter_mut().rev().take(8).find(is_like) {
                Some(party) => {
                    party.slots.push(slot);
                    party.places.extend(place);
                }
                None => parties.push(Party {
                    slots: vec![slot],
                    steps,
                    places: Vec::from_iter(place),
                    margins,
                }),
            }
        }
        // As in navigation, drones that are far apart fly a route separately.
        let (patterns, routes): (Vec<_>, Vec<_>) =
            parties.into_iter().partition(|it| !it.places.is_empty());
        let parts = routes.iter().flat_map(|party| {
            let part =
                |slots| Party { slots, steps: party.steps.clone(), places: Vec::new(), margins };
            flying_together(fleet, &party.slots).into_iter().map(part)
        });
        parts.chain(patterns).collect()
    }

    fn file_one(
        &mut self,
        Party { slots, steps, places, margins }: &Party,
        followers: &[Slot],
        (most_legs, most_volumes): (usize, usize),
        state: &SavedState,
    ) -> Option<Arc<[PlanVolume]>> {
        let SavedState { fleet, navigation, sorties, zones, params, behaviors, tick, .. } = state;
        let conditions = Conditions { zones, params, drag: behaviors.drag };
        let mut forecast = Forecast::new(
            (slots, followers),
            fleet,
            (conditions, &mut self.planner),
            params.time_s(*tick),
        );
        let (mode, all) = (fleet.mode(slots[0]), || slots.iter().chain(followers).copied());
        let climb_m = sorties.ordered_climb_m(fleet.id(slots[0]));
        climb_m.into_iter().for_each(|up_m| forecast.take_off(up_m));
        let astray_m = |(&slot, place): (&Slot, &PatternPlace)| {
            let body = fleet.index.body(slot);
            let velocity = body.velocity.as_dvec3();
            let wrong_mps = velocity.distance(place.direction() * velocity.length());
            body.position.distance(place.position) + wrong_mps * TURNABOUT_S
        };
        let on_pattern = slots.iter().zip(places).filter(|_| mode.is_pattern());
        let itinerary = Itinerary {
            steps,
            places,
            is_on_pattern: mode.is_pattern(),
            astray_m: on_pattern.map(astray_m).fold(0.0, f64::max),
            is_grounded: !mode.is_in_airspace() && climb_m.is_none(),
            can_land: fleet.profile(slots[0]).airframe.wing.is_none(),
            homes: &Vec::from_iter(all().map(|slot| fleet.home(slot))),
            known_path: navigation
                .path_of(mode)
                .filter(|_| places.is_empty())
                .map(|path| path.points()),
            most_legs,
        };
        let ending = itinerary.forecast(&mut forecast)?;
        let radius_m = forecast.radius_m;
        let volumes: Arc<[PlanVolume]> =
            forecast.corridor.into_volumes(*margins, most_volumes).into();
        let plan = OpenPlan {
            volumes: Arc::clone(&volumes),
            ending,
            is_diverted: false,
            zones: zones.obstacles.newest(),
            radius_m,
            waypoint: if let Step::Route { next, .. } = steps[0] { next } else { 0 },
            lap_end_m: f64::INFINITY,
            checked_path_m: navigation.path_of(mode).map_or(0.0, |path| path.length_m()),
        };
        for (at, slot) in all().enumerate() {
            let lap_end_m =
                places.get(at).map_or(plan.lap_end_m, |it| it.distance_m() + it.track().length_m);
            self.open.insert(fleet.id(slot), OpenPlan { lap_end_m, ..plan.clone() });
        }
        Some(volumes)
    }
}
