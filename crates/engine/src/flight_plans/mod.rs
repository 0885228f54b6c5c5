//! Flight plans: files one for each flock that sets out, renews it, and closes it.
//!
//! Plans only watch. They exist only in a run that keeps events, they have a planner of their own,
//! and nothing in them changes the motion.

mod filing;
mod itinerary;

use std::collections::{BTreeMap, BTreeSet};

use glam::{DVec2, DVec3};
use swarmtrack_airspace::Path;
use swarmtrack_model::{DroneId, FlightEventKind};
use swarmtrack_spatial::Slot;

use crate::events::Cue;
use crate::fleet::NavGroupId;
use crate::navigation::Purpose;
use crate::open_plans::{Ending, FlightPlans, OpenPlan};
use crate::state::SavedState;

/// A path is compared with a plan at points this far apart, or at so many.
const CHECK_STEP_M: f64 = 20.0;
const MOST_CHECKS: f64 = 200.0;

/// Each leader's followers of its own flock. They share its plan.
type Followers = BTreeMap<DroneId, Vec<Slot>>;

/// Runs once a tick, after navigation has planned its paths.
pub(crate) fn update(state: &mut SavedState) {
    let cues = state.events.take_cues();
    let is_due = state.is_whole_second() && !state.flight_plans.open.is_empty();
    if cues.is_empty() && !is_due {
        return;
    }
    let mut plans = std::mem::take(&mut state.flight_plans);
    let followers: Followers = (state.behaviors.leaders.members())
        .map(|(leader, followers)| {
            let own = followers.iter().filter(|it| it.id.flock == leader.id.flock);
            (leader.id, own.filter_map(|it| state.fleet.rows().slot_of(it.id)).collect())
        })
        .collect();
    let (mut filing, closed) = plans.take_cues(&cues, &followers, state);
    state.events.record_by_flock(&FlightEventKind::PlanClosed, closed);
    if is_due {
        filing.extend(plans.find_renewals(state));
    }
    plans.file(filing, &followers, state);
    state.flight_plans = plans;
}

impl FlightPlans {
    /// Returns the drones that are to file a plan if they have a way to fly, and those whose plan has closed.
    fn take_cues(
        &mut self,
        cues: &[(Cue, DroneId)],
        followers: &Followers,
        state: &SavedState,
    ) -> (BTreeSet<DroneId>, Vec<DroneId>) {
        let (mut filing, mut closed, fleet) = (BTreeSet::new(), Vec::new(), &state.fleet);
        for &(cue, drone) in cues.iter().filter(|(_, drone)| fleet.rows().slot_of(*drone).is_some())
        {
            let followers = followers.get(&drone).into_iter().flatten().map(|&slot| fleet.id(slot));
            let party = [drone].into_iter().chain(followers);
            match (cue, self.open.get_mut(&drone)) {
                (Cue::SetOut, None) | (Cue::Rerouted, _) => _ = filing.insert(drone),
                (Cue::Diverted, Some(_)) => {
                    party.for_each(|it| {
                        _ = self.open.entry(it).and_modify(|plan| plan.is_diverted = true)
                    });
                }
                (
                    Cue::Arrived,
                    Some(OpenPlan { ending: Ending::Arrival, is_diverted: false, .. }),
                ) => {
                    closed.extend(party.filter(|it| self.open.remove(it).is_some()));
                }
                (
                    Cue::Landed,
                    Some(OpenPlan {
                        ending: Ending::Landings(left @ 2..), is_diverted: false, ..
                    }),
                ) => {
                    *left -= 1;
                }
                (
                    Cue::Landed,
                    Some(
                        OpenPlan { ending: Ending::Landings(_), .. }
                        | OpenPlan { is_diverted: true, .. },
                    ),
                ) => {
                    self.open.remove(&drone);
                    closed.push(drone);
                }
                _ => {}
            }
        }
        (filing, closed)
    }

    /// The drones that have flown a lap or a part of a long route, and those that navigation takes
    /// another way around a zone than the forecast did. A group renews its plan as one.
    fn find_renewals(&mut self, state: &SavedState) -> Vec<DroneId> {
        let SavedState { fleet, navigation, zones, .. } = state;
        let mut groups: BTreeMap<NavGroupId, (bool, Vec<DroneId>)> = BTreeMap::new();
        self.open.retain(|&drone, plan| {
            let Some(slot) = fleet.rows().slot_of(drone) else { return false };
            let mode = fleet.mode(slot);
            let Some(group) = mode.group().filter(|_| !plan.is_diverted) else { return true };
            let (is_due, drones) = groups.entry(group).or_default();
            let route = navigation.route_of(mode);
            match (&mut plan.ending, route) {
                (Ending::Waypoints(left), Some((route, next)))
                    if route.purpose == Purpose::Waypoints =>
                {
                    let (count, last) =
                        (route.waypoints.len(), std::mem::replace(&mut plan.waypoint, next));
                    *left = left.saturating_sub((next + count - last % count) % count);
                    *is_due |= *left == 0;
                }
                (Ending::Lap, _) => {
                    let place = navigation.pattern_place_of(slot, fleet);
                    *is_due |= place.is_some_and(|place| place.distance_m() >= plan.lap_end_m);
                }
                _ => {}
            }
            // A detour around a zone that came after the plan is a real deviation.
            if let Some(path) =
                navigation.path_of(mode).filter(|_| plan.zones == zones.obstacles.newest())
                && std::mem::replace(&mut plan.checked_path_m, path.length_m()) != path.length_m()
                && route.is_some()
                && drones.is_empty()
            {
                *is_due |= plan.is_left_by(path);
            }
            drones.push(drone);
            true
        });
        groups.into_values().filter(|(is_due, _)| *is_due).flat_map(|(_, drones)| drones).collect()
    }
}

impl OpenPlan {
    /// Whether a path begins inside the plan, and would take some of the drones out of it.
    fn is_left_by(&self, path: &Path) -> bool {
        let holds = |point: DVec3| self.volumes.iter().any(|volume| volume.depth_m(point) > 0.0);
        let steps = (path.length_m() / CHECK_STEP_M).clamp(1.0, MOST_CHECKS).ceil();
        let leaves_at = |step: u32| {
            let (point, direction) = path.at(path.length_m() * f64::from(step) / steps);
            let aside = (direction.truncate().normalize_or(DVec2::X).perp() * 0.7 * self.radius_m)
                .extend(0.0);
            !holds(point + aside) || !holds(point - aside)
        };
        holds(path.points()[0]) && (0..=steps as u32).any(leaves_at)
    }
}
