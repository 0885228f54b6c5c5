//! Navigation: takes the drones that have a goal along their routes and patterns.
//!
//! Drones that fly one route together are a *route group*. Its center follows the line, and its drones
//! share one [`Setpoint`]. On a pattern each drone follows the track by itself.

mod aggregate;
mod checks;
mod context;
mod corridor;
mod forecast;
mod group_table;
mod guidance;
mod holding_stack;
mod multirotors;
mod output;
mod parts;
mod pattern;
mod planned_path;
mod progress;
mod route;
mod route_group;
mod routes;
mod setpoint;
mod steady_flight;
mod stragglers;
mod track;
mod traffic;
mod wings;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;
use swarmtrack_airspace::Path;
use swarmtrack_model::{AtEnd, DroneId, FlightEventKind, FlockId, Roster, RouteState};
use swarmtrack_spatial::Slot;

use self::aggregate::GroupAggregate;
pub(crate) use self::checks::{check_flock, check_route, why_blocked};
pub(crate) use self::context::NavContext;
pub(crate) use self::forecast::{Conditions, Forecast};
use self::group_table::GroupTable;
pub(crate) use self::guidance::PathVelocities;
pub(crate) use self::output::{IGNORES_DRONES, NavOutput, Stop};
pub(crate) use self::parts::flying_together;
pub(crate) use self::pattern::{PATTERN_RESPONSE_S, PatternGroup, PatternPlace, PatternSlot};
pub(crate) use self::planned_path::GroupSpec;
pub(crate) use self::progress::{ProgressTimer, Stalls, least_progress_m};
pub(crate) use self::route::{Purpose, Route};
use self::route_group::RouteGroup;
use self::routes::Routes;
pub(crate) use self::setpoint::{Setpoint, Setpoints};
pub(crate) use self::track::Track;
use crate::events::EventLog;
use crate::fleet::{Fleet, Mode, NavGroupId, Trigger};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Navigation {
    groups: GroupTable,
    routes: Routes,
    pub stalls: Stalls,
}

impl Navigation {
    /// Starts a group toward one waypoint of a route, and returns the mode for its drones.
    pub fn start_route(&mut self, route: &Arc<Route>, next: usize) -> Mode {
        Mode::Route(self.groups.insert(Some(RouteGroup::new(Some(Arc::clone(route)), next))))
    }

    /// Starts a group that holds at a place, or without one wherever it can stop.
    pub fn start_hold(&mut self, place: Option<DVec3>) -> Mode {
        Mode::Hold(self.groups.insert(Some(RouteGroup::new(place.map(Route::to), 0))))
    }

    pub fn start_pattern(&mut self, group: PatternGroup) -> Mode {
        let number = self.groups.insert(None);
        self.groups.patterns.insert(number, group);
        Mode::Pattern(number)
    }

    /// Gives the drone with this number its place on its pattern, and returns the mode for it.
    /// `flockmate` is the mode of a drone of its flock that is on the pattern already.
    pub fn join_pattern(
        &mut self,
        place: &PatternPlace,
        number: u32,
        flockmate: Option<Mode>,
    ) -> Mode {
        let mode = flockmate.unwrap_or_else(|| self.start_pattern(place.empty_group()));
        if let Some(group) = mode.group().and_then(|group| self.groups.patterns.get_mut(&group)) {
            group.admit(number, place);
        }
        mode
    }

    /// The route that a drone is flying, and the waypoint that it makes for.
    pub fn route_of(&self, mode: Mode) -> Option<(&Arc<Route>, usize)> {
        let Mode::Route(number) = mode else { return None };
        let group = self.groups.routes[number as usize].as_ref()?;
        Some((group.route.as_ref()?, group.next))
    }

    /// The path past the zones that a drone's group has planned for its present leg.
    pub fn path_of(&self, mode: Mode) -> Option<&Path> {
        let Mode::Route(number) = mode else { return None };
        Some(&self.groups.routes[number as usize].as_ref()?.planned.as_ref()?.path)
    }

    /// Where on its pattern a drone is, if it has not come to the end.
    pub fn pattern_place_of(&self, slot: Slot, fleet: &Fleet) -> Option<PatternPlace> {
        let group = self.groups.patterns.get(&fleet.mode(slot).group()?)?;
        group.place_of(fleet.id(slot).number, fleet.position(slot))
    }

    /// Whether a drone has come to the end of its pattern, and stays there.
    pub fn has_ended_pattern(&self, slot: Slot, fleet: &Fleet) -> bool {
        let group = fleet.mode(slot).group().and_then(|number| self.groups.patterns.get(&number));
        group.is_some_and(|it| it.at_end == AtEnd::Hold && it.has_arrived(fleet.id(slot).number))
    }

    /// The same mode with its own copy of any route group, for a drone that is to go on alone.
    pub fn fork(&mut self, mode: Mode) -> Mode {
        match mode.group().and_then(|number| self.groups.routes[number as usize].clone()) {
            Some(copy) => mode.after(Trigger::Regrouped(self.groups.insert(Some(copy)))),
            None => mode,
        }
    }

    /// See [`GroupTable::free_unused`].
    pub fn free_unused(&mut self, fleet: &Fleet) {
        self.groups.free_unused(fleet);
    }

    /// For each batch, or none at all: the velocities of drones that follow a path on their own.
    pub fn path_velocities(&self) -> &[PathVelocities] {
        &self.routes.guidance.velocities
    }

    /// What a group flies, for a client that draws it.
    pub fn describe(&self, number: NavGroupId, flock: FlockId) -> Option<RouteState> {
        if let Some(PatternGroup { pattern, at_end, .. }) = self.groups.patterns.get(&number) {
            let pattern = Some((**pattern).clone());
            return Some(RouteState { flock, waypoints: Arc::new([]), pattern, at_end: *at_end });
        }
        let route = self.groups.routes[number as usize].as_ref()?.route.as_ref()?;
        Some(RouteState {
            flock,
            waypoints: Arc::clone(&route.waypoints),
            pattern: None,
            at_end: route.at_end,
        })
    }

    pub fn warnings(&self, roster: &Roster) -> impl Iterator<Item = String> {
        let cut_off = self.routes.cut_off.iter().map(|(flock, waypoint, why)| {
            let why = why_blocked(&roster.flock_name(*flock), *waypoint, why).message;
            format!("drones had to wait for the zones to change: {why}")
        });
        cut_off.chain(self.stalls.warnings(roster))
    }

    /// Moves every group on by one tick. Drones that have finished change their mode, or despawn.
    pub fn update(
        &mut self,
        fleet: &mut Fleet,
        ctx: NavContext,
        output: &mut NavOutput,
        events: &mut EventLog,
    ) {
        output.stops.clear();
        if self.groups.is_empty() {
            return output.setpoints.resize(1, Setpoint::default());
        }
        if !self.groups.patterns.is_empty() {
            self.fly_patterns(fleet, ctx, &mut output.stops, events);
        }
        if ctx.steering_period_s.is_some() {
            self.groups.kept.fill(None);
        }
        let guides =
            !ctx.zones.obstacles.is_empty() && self.routes.guidance.is_due(fleet, ctx.params);
        let is_wanted = |number: usize| guides || self.groups.kept[number].is_none();
        let mut aggregates = if guides || !self.groups.are_all_kept() {
            GroupAggregate::of_all(fleet, self.groups.routes.len(), is_wanted)
        } else {
            Vec::new()
        };
        let is_empty = |number: &NavGroupId| aggregates[*number as usize].count == 0;
        let empty: Vec<_> = self.groups.patterns.keys().copied().filter(is_empty).collect();
        empty.into_iter().for_each(|number| self.groups.free(number));
        self.routes.update(
            (&mut self.groups, &mut self.stalls),
            &mut aggregates,
            ctx,
            fleet,
            output,
            events,
        );
    }

    /// Fills in [`NavOutput::files`]. Call it once no more drones despawn in this tick.
    pub fn list_files(&self, fleet: &Fleet, output: &mut NavOutput) {
        output.files.clear();
        if self.groups.patterns.is_empty() {
            return;
        }
        // Copies of a flock that share a track are one file. Its number is that of their first group.
        let (mut by_track, mut by_group) = (BTreeMap::new(), vec![0; self.groups.routes.len()]);
        for (&number, group) in &self.groups.patterns {
            by_group[number as usize] =
                *by_track.entry(Arc::as_ptr(&group.track)).or_insert(number);
        }
        output.files.extend(fleet.states.iter().map(|states| {
            std::array::from_fn(|lane| {
                match fleet.profiles.get(states.profile[lane]).ignores.drones {
                    true => IGNORES_DRONES,
                    false => by_group[states.groups()[lane] as usize],
                }
            })
        }));
    }

    /// Stores the acceleration of each drone on a pattern in its state.
    fn fly_patterns(
        &mut self,
        fleet: &mut Fleet,
        ctx: NavContext,
        stops: &mut Vec<Stop>,
        events: &mut EventLog,
    ) {
        if ctx.is_whole_second {
            let open = self.groups.patterns.values_mut().filter(|group| !group.track.is_closed);
            open.for_each(PatternGroup::reorder_file);
        }
        let slots: Vec<_> =
            fleet.index.slots().filter(|&slot| fleet.mode(slot).is_pattern()).collect();
        let mut passed: BTreeMap<usize, Vec<DroneId>> = BTreeMap::new();
        let (mut arrived, mut finished) = (Vec::new(), Vec::new());
        for slot in slots {
            let group =
                fleet.mode(slot).group().and_then(|number| self.groups.patterns.get_mut(&number));
            let Some(group) = group else { continue };
            let (id, profile) = (fleet.id(slot), fleet.profile(slot));
            let step = group.steer(id.number, fleet.index.body(slot), profile, ctx.params);
            for waypoint in step.passed {
                passed.entry(waypoint).or_default().push(id);
            }
            if step.has_stalled {
                self.stalls.record(&[slot], false, fleet, (ctx.zones, ctx.params), events);
            }
            if step.arrives {
                arrived.push(id);
                finished.extend(
                    (!group.stops(profile) || group.at_end == AtEnd::Land)
                        .then(|| (slot, group.at_end, group.end_place(id.number, profile))),
                );
            }
            fleet.states[slot.batch()].accel.set(slot.lane(), step.accel);
        }
        for (waypoint, drones) in passed {
            events.record_by_flock(&FlightEventKind::WaypointReached { waypoint }, drones);
        }
        events.record_by_flock(&FlightEventKind::Arrived, arrived);

        let mut leaving = Vec::new();
        for (slot, at_end, end) in finished {
            match at_end {
                AtEnd::Despawn => leaving.push(slot),
                AtEnd::Roam => fleet.trigger(&[slot], Trigger::Finished(Mode::Roam)),
                AtEnd::Land | AtEnd::Return => {
                    stops.push(Stop::End { drones: vec![fleet.id(slot)], at_end, place: end })
                }
                AtEnd::Hold | AtEnd::Loop => {
                    fleet.trigger(&[slot], Trigger::Finished(self.start_hold(Some(end))))
                }
            }
        }
        events.record_by_flock(&FlightEventKind::Despawned, fleet.remove(leaving));
    }
}
