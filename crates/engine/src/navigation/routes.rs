//! All route groups: each tick's work for them, and how they split, join and end.

use std::collections::BTreeMap;
use std::sync::Arc;

use swarmtrack_airspace::{Blocked, Planner};
use swarmtrack_model::{AtEnd, FlightEventKind, FlockId};
use swarmtrack_spatial::{Slot, prefetch};

use super::aggregate::GroupAggregate;
use super::context::NavContext;
use super::group_table::GroupTable;
use super::guidance::Guidance;
use super::output::{NavOutput, Stop};
use super::parts::flying_together;
use super::progress::Stalls;
use super::route::Purpose;
use super::route_group::{Destination, HoldPoint, RouteGroup, RouteProgress};
use super::setpoint::Setpoint;
use super::stragglers::Stragglers;
use super::{holding_stack, traffic, wings};
use crate::events::EventLog;
use crate::fleet::{Fleet, Mode, NavGroupId, Trigger};

/// A group is checked for parts that have lost touch once it is this much wider than its spread.
const SCATTERED_M: f64 = 150.0;

/// How many groups early a route is fetched.
const PREFETCH_AHEAD: usize = 4;

/// What route groups share.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Routes {
    planner: Planner,
    pub guidance: Guidance,
    stragglers: Stragglers,
    /// The first flock that zones have cut off from a waypoint in flight, that waypoint, and how.
    pub cut_off: Option<(FlockId, usize, Blocked)>,
}

/// A group whose drones have to be looked at one by one.
struct Outcome {
    progress: RouteProgress,
    is_scattered: bool,
    slots: Vec<Slot>,
}

impl Routes {
    /// Moves every route group on by one tick, and leaves its setpoint in `setpoints`. `aggregates`
    /// may be empty if all groups keep their setpoints.
    pub fn update(
        &mut self,
        (groups, stalls): (&mut GroupTable, &mut Stalls),
        aggregates: &mut [GroupAggregate],
        ctx: NavContext,
        fleet: &mut Fleet,
        NavOutput { setpoints, stops, .. }: &mut NavOutput,
        events: &mut EventLog,
    ) {
        setpoints.resize(groups.routes.len(), Setpoint::default());
        let mut outcomes = self.fly(groups, aggregates, ctx, fleet, setpoints, events.is_on);
        if ctx.is_whole_second && ctx.params.separates() {
            let states = groups.routes.iter_mut().map(|it| Some(&mut it.as_mut()?.traffic));
            traffic::give_way(states.collect(), ctx.second);
            holding_stack::assign_levels(&mut groups.routes, aggregates, &ctx.params.limits);
        }
        let enclosed = self.guidance.update(
            &mut groups.routes,
            aggregates,
            fleet,
            (ctx.zones, ctx.params),
            &mut self.planner,
        );
        if ctx.is_whole_second {
            self.stragglers.update(fleet, ctx.params.tick_hz, events);
        }
        // Drones that are walled in wait as a group of their own, so as not to hold the others back.
        enclosed
            .into_iter()
            .for_each(|(parent, slots)| split(groups, parent, &slots, fleet, setpoints));
        if outcomes.is_empty() {
            return;
        }

        let mut is_wanted = vec![false; groups.routes.len()];
        outcomes.keys().for_each(|&number| is_wanted[number as usize] = true);
        for slot in fleet.index.slots() {
            let number = fleet.mode(slot).group().filter(|&number| is_wanted[number as usize]);
            if let Some(outcome) = number.and_then(|number| outcomes.get_mut(&number)) {
                outcome.slots.push(slot);
            }
        }
        let mut leaving = Vec::new();
        for (number, Outcome { progress, is_scattered, mut slots }) in outcomes {
            let Some(group) = &groups.routes[number as usize] else { continue };
            let Some(route) = group.route.clone() else { continue };
            if progress.has_stalled {
                stalls.record(&slots, group.is_cut_off(), fleet, (ctx.zones, ctx.params), events);
            }
            if events.is_on {
                progress
                    .passed
                    .iter()
                    .for_each(|&it| self.stragglers.pass(it, &slots, fleet, events));
            }
            if let Some(visit) = progress.arrival {
                // Those that are not there yet fly on, and arrive by themselves.
                let (there, late) = visit.divide(&slots, fleet);
                for part in flying_together(fleet, &late) {
                    split(groups, number, &part, fleet, setpoints);
                }
                slots = there;
                let (waypoint, drones) = (visit.waypoint, fleet.ids(&slots));
                if route.purpose != Purpose::Transit {
                    events.record_by_flock(
                        &FlightEventKind::WaypointReached { waypoint },
                        drones.clone(),
                    );
                    if route.following(waypoint).is_none() {
                        events.record_by_flock(&FlightEventKind::Arrived, drones.clone());
                    }
                }
                match route.at_end {
                    _ if route.purpose == Purpose::Transit => stops.push(Stop::Transit(drones)),
                    _ if route.options(waypoint).is_stop() => {
                        stops.push(Stop::Waypoint { drones, route, waypoint, place: visit.place })
                    }
                    AtEnd::Land | AtEnd::Return => {
                        stops.push(Stop::End { drones, at_end: route.at_end, place: visit.place })
                    }
                    AtEnd::Hold | AtEnd::Loop => {
                        fleet.trigger(&slots, Trigger::Finished(Mode::Hold(number)))
                    }
                    AtEnd::Roam => fleet.trigger(&slots, Trigger::Finished(Mode::Roam)),
                    AtEnd::Despawn => leaving.extend_from_slice(&slots),
                }
            } else if is_scattered {
                // A center means nothing for parts that are far apart, so each steers by its own.
                let mut parts = flying_together(fleet, &slots);
                parts.sort_by_key(Vec::len);
                parts.pop();
                parts.iter().for_each(|part| split(groups, number, part, fleet, setpoints));
            }
            if let Some(other) = progress.joins {
                fleet.trigger(&slots, Trigger::Regrouped(other));
            }
        }
        events.record_by_flock(&FlightEventKind::Despawned, fleet.remove(leaving));
    }

    fn fly(
        &mut self,
        groups: &mut GroupTable,
        aggregates: &mut [GroupAggregate],
        ctx: NavContext,
        fleet: &Fleet,
        setpoints: &mut [Setpoint],
        logs_events: bool,
    ) -> BTreeMap<NavGroupId, Outcome> {
        let (hold_points, mut outcomes) = (hold_points(groups, aggregates), BTreeMap::new());
        for (setpoint, kept) in setpoints.iter_mut().zip(&groups.kept) {
            *setpoint = kept.unwrap_or(*setpoint);
        }
        for (number, aggregate) in (0..).zip(aggregates) {
            if groups.kept[number as usize].is_some() {
                continue;
            }
            // Routes lie all over the heap, and waiting for each would take longer than flying it.
            if let Some(Some(later)) = groups.routes.get(number as usize + PREFETCH_AHEAD)
                && later.steady_flight.is_none()
                && let Some(route) = &later.route
            {
                prefetch(Arc::as_ptr(route));
            }
            if let Some(Some(later)) = groups.routes.get(number as usize + PREFETCH_AHEAD / 2)
                && later.steady_flight.is_none()
                && let Some(route) = &later.route
            {
                prefetch(route.waypoints.as_ptr().wrapping_add(later.next));
            }
            let Some(group) = &mut groups.routes[number as usize] else { continue };
            if aggregate.count == 0 {
                groups.free(number);
                continue;
            }
            if let Some(setpoint) = group.steady_flight.and_then(|it| it.setpoint(aggregate, ctx))
                && group.traffic.is_undisturbed()
            {
                (setpoints[number as usize], groups.kept[number as usize]) =
                    (setpoint, Some(setpoint));
                continue;
            }
            aggregate.footprint = group.footprint(aggregate, &fleet.profiles);
            let route = group.route(aggregate, ctx.zones);
            let own_mps = aggregate.cruise_mps;
            let leg_mps =
                |waypoint| route.options(waypoint).speed_mps.map_or(own_mps, |it| it as f32);
            aggregate.cruise_mps = leg_mps(group.next);
            let is_stuck = ctx.is_whole_second && group.drop_failed_path(aggregate);
            if let Some((waypoint, why)) =
                group.plan_path(&route, aggregate, ctx, &mut self.planner)
            {
                self.cut_off.get_or_insert((aggregate.flock, waypoint, why));
            }
            let destination = if hold_points.is_empty() { None } else { group.destination() };
            let hold_point = (destination.and_then(|place| hold_points.get(&place)))
                .filter(|other| other.group != number && !aggregate.has_wings());
            let spread_m = spread_m(aggregate, fleet, ctx);
            let progress = group.advance(&route, aggregate, spread_m, hold_point, ctx);
            aggregate.cruise_mps = leg_mps(group.next);
            let is_holding =
                aggregate.is_holding || (progress.arrival.is_some() && route.stops_at(group.next));
            setpoints[number as usize] = group.setpoint(&route, aggregate, is_holding, ctx);
            groups.kept[number as usize] = Some(setpoints[number as usize]);

            let is_scattered = ctx.is_whole_second
                && !is_holding
                && (is_stuck || aggregate.extent_m() > 2.0 * spread_m + SCATTERED_M);
            let RouteProgress { passed, arrival, joins, has_stalled } = &progress;
            if is_scattered
                || *has_stalled
                || arrival.is_some()
                || joins.is_some()
                || (logs_events && !passed.is_empty())
            {
                outcomes.insert(number, Outcome { progress, is_scattered, slots: Vec::new() });
            }
        }
        outcomes
    }
}

/// How far from a waypoint a group's drones ordinarily are as the group passes it.
fn spread_m(aggregate: &GroupAggregate, fleet: &Fleet, ctx: NavContext) -> f64 {
    let flock_m = 1.5 * aggregate.footprint.radius_m;
    let flies_v = ctx.is_windy && fleet.profiles.get(aggregate.profile).rules.slipstream > 0.0;
    let v_m = if flies_v { 0.5 * aggregate.extent_m() } else { 0.0 };
    flock_m.max(v_m) + if aggregate.has_wings() { wings::lookahead_m(aggregate) } else { 13.0 }
}

/// Moves these drones from their group to a new one that heads for the same waypoint.
fn split(
    groups: &mut GroupTable,
    parent: NavGroupId,
    slots: &[Slot],
    fleet: &mut Fleet,
    setpoints: &mut Vec<Setpoint>,
) {
    let number = groups.insert(groups.routes[parent as usize].as_ref().map(RouteGroup::split_off));
    setpoints.resize(groups.routes.len(), Setpoint::default());
    setpoints[number as usize] = setpoints[parent as usize];
    fleet.trigger(slots, Trigger::Regrouped(number));
}

/// For each place where groups hold, the first of them. Later arrivals join that one, since as groups of
/// their own they would all press toward the very center.
fn hold_points(
    groups: &GroupTable,
    aggregates: &[GroupAggregate],
) -> BTreeMap<Destination, HoldPoint> {
    let mut points = BTreeMap::new();
    for ((number, group), aggregate) in (0..).zip(&groups.routes).zip(aggregates) {
        if aggregate.is_holding
            && !aggregate.has_wings()
            && let Some(group) = group
            && let Some(place) = group.destination()
        {
            let radius_m = group.traffic.intent.footprint.radius_m;
            points.entry(place).or_insert(HoldPoint { group: number, radius_m });
        }
    }
    points
}
