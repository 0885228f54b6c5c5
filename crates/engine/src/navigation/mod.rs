//! Navigation: takes the drones that have a goal along their routes and patterns.
//!
//! Drones that fly one route together are a *route group*. Its center follows the waypoints, and its
//! drones share one [`Setpoint`]. On a pattern each drone follows the track by itself.

mod aggregate;
mod checks;
mod guidance;
mod parts;
mod pattern;
mod planned_path;
mod route_group;
mod setpoint;
mod track;
mod traffic;
mod wings;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;
use swarmtrack_airspace::{Blocked, Planner};
use swarmtrack_model::{AtEnd, DroneId, FlightEventKind, FlockId, Roster, RouteState};
use swarmtrack_spatial::Slot;

use self::aggregate::GroupAggregate;
pub(crate) use self::checks::{check_flock, check_route, why_blocked};
use self::guidance::Guidance;
pub(crate) use self::guidance::PathVelocities;
pub(crate) use self::parts::flying_together;
pub(crate) use self::pattern::{PatternGroup, PatternSlot};
pub(crate) use self::planned_path::GroupSpec;
use self::route_group::{Destination, Ending, HoldPoint, RouteGroup, RouteProgress};
pub(crate) use self::setpoint::{Setpoint, Setpoints};
pub(crate) use self::track::Track;
use crate::events::EventLog;
use crate::fleet::{Fleet, Mode, NavGroupId, Trigger};
use crate::params::Params;
use crate::zones::Zones;

/// Every group, by number. A number is used again once its drones are gone.
#[derive(Clone, Debug)]
pub(crate) struct Navigation {
    /// None for a free number, and for one that a pattern has.
    routes: Vec<Option<RouteGroup>>,
    patterns: BTreeMap<NavGroupId, PatternGroup>,
    free: Vec<NavGroupId>,
    planner: Planner,
    guidance: Guidance,
    /// The first flock that zones have cut off from a waypoint in flight, that waypoint, and how.
    cut_off: Option<(FlockId, usize, Blocked)>,
}

impl Navigation {
    pub fn new() -> Self {
        let (patterns, free, planner, guidance, cut_off) = Default::default();
        // The first number stands for no group.
        Self { routes: vec![None], patterns, free, planner, guidance, cut_off }
    }

    /// Starts a group on a route, and returns the mode for its drones. Without waypoints they roam.
    pub fn start_route(&mut self, route: &Arc<[DVec3]>, at_end: AtEnd) -> Mode {
        if route.is_empty() {
            return Mode::Roam;
        }
        Mode::Route(self.insert(Some(RouteGroup::new(Arc::clone(route), at_end))))
    }

    /// Starts a group that holds at a place, or without one wherever it can stop.
    pub fn start_hold(&mut self, place: Option<DVec3>) -> Mode {
        Mode::Hold(self.insert(Some(RouteGroup::new(place.into_iter().collect(), AtEnd::Hold))))
    }

    pub fn start_pattern(&mut self, group: PatternGroup) -> Mode {
        let number = self.insert(None);
        self.patterns.insert(number, group);
        Mode::Pattern(number)
    }

    /// The same mode with its own copy of any route group, for a drone that is to go on alone.
    pub fn fork(&mut self, mode: Mode) -> Mode {
        match mode.group().and_then(|number| self.routes[number as usize].clone()) {
            Some(copy) => mode.after(Trigger::Regrouped(self.insert(Some(copy)))),
            None => mode,
        }
    }

    fn insert(&mut self, group: Option<RouteGroup>) -> NavGroupId {
        let number = self.free.pop().unwrap_or_else(|| {
            self.routes.push(None);
            self.routes.len() as u32 - 1
        });
        self.routes[number as usize] = group;
        number
    }

    /// For each batch, or none at all: the velocities of drones that follow a path on their own.
    pub fn path_velocities(&self) -> &[PathVelocities] {
        &self.guidance.velocities
    }

    /// What a group flies, for a client that draws it.
    pub fn describe(&self, number: NavGroupId, flock: FlockId) -> Option<RouteState> {
        if let Some(PatternGroup { pattern, at_end, .. }) = self.patterns.get(&number) {
            let pattern = Some((**pattern).clone());
            return Some(RouteState { flock, waypoints: Arc::new([]), pattern, at_end: *at_end });
        }
        let RouteGroup { route, at_end, .. } = self.routes[number as usize].as_ref()?;
        let waypoints = Some(Arc::clone(route)).filter(|route| !route.is_empty())?;
        Some(RouteState { flock, waypoints, pattern: None, at_end: *at_end })
    }

    pub fn warning(&self, roster: &Roster) -> Option<String> {
        let (flock, waypoint, why) = self.cut_off.as_ref()?;
        let why = why_blocked(&roster.flock_name(*flock), *waypoint, why).message;
        Some(format!("drones had to wait for the zones to change: {why}"))
    }

    /// Moves every group on by one tick, and leaves each route group's setpoint in `setpoints`.
    /// Drones that have finished change their mode, or despawn.
    pub fn update(
        &mut self,
        fleet: &mut Fleet,
        (zones, params): (&Zones, &Params),
        is_whole_second: bool,
        setpoints: &mut Vec<Setpoint>,
        events: &mut EventLog,
    ) {
        if self.routes.len() == self.free.len() + 1 {
            return setpoints.resize(1, Setpoint::default());
        }
        if !self.patterns.is_empty() {
            self.fly_patterns(fleet, params.dt.into(), events);
        }
        let aggregates = GroupAggregate::of_all(fleet, self.routes.len());
        let empty =
            self.patterns.extract_if(.., |&number, _| aggregates[number as usize].count == 0);
        self.free.extend(empty.map(|(number, _)| number));

        setpoints.resize(self.routes.len(), Setpoint::default());
        let progress =
            self.fly_routes(fleet, &aggregates, (zones, params), setpoints, events.is_on);
        if is_whole_second && params.separates() {
            let groups = self.routes.iter_mut().flatten();
            traffic::give_way(groups.map(|group| (group.intent, &mut group.swerve)).collect());
        }
        if !progress.is_empty() {
            apply_progress(&progress, fleet, events);
        }
        let enclosed = self.guidance.update(
            &mut self.routes,
            &aggregates,
            fleet,
            (zones, params),
            &mut self.planner,
        );
        // Drones that are walled in wait as a group of their own, so as not to hold the others back.
        for (parent, slots) in enclosed {
            let group = self.routes[parent as usize].as_ref().map(RouteGroup::split_off);
            let number = self.insert(group);
            setpoints.resize(self.routes.len(), Setpoint::default());
            setpoints[number as usize] = setpoints[parent as usize];
            fleet.trigger(&slots, Trigger::Regrouped(number));
        }
    }

    /// Stores the acceleration of each drone on a pattern in its state.
    fn fly_patterns(&mut self, fleet: &mut Fleet, dt: f64, events: &mut EventLog) {
        let slots: Vec<_> =
            fleet.index.slots().filter(|&slot| fleet.mode(slot).is_pattern()).collect();
        let mut passed: BTreeMap<usize, Vec<DroneId>> = BTreeMap::new();
        let (mut arrived, mut finished) = (Vec::new(), Vec::new());
        for slot in slots {
            let group = fleet.mode(slot).group().and_then(|number| self.patterns.get_mut(&number));
            let Some(group) = group else { continue };
            let (id, profile) = (fleet.id(slot), fleet.profile(slot));
            let step = group.steer(id.number, fleet.index.body(slot), profile, dt);
            if let Some(waypoint) = step.passed {
                passed.entry(waypoint).or_default().push(id);
            }
            if step.arrives {
                arrived.push(id);
                finished.extend((!group.stops(profile)).then(|| (slot, group.at_end, group.end())));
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
                AtEnd::Hold | AtEnd::Loop => {
                    fleet.trigger(&[slot], Trigger::Finished(self.start_hold(Some(end))))
                }
            }
        }
        events.record_by_flock(&FlightEventKind::Despawned, fleet.remove(leaving));
    }

    /// Returns the progress that the groups' drones, or the event log, have to be told of.
    fn fly_routes(
        &mut self,
        fleet: &Fleet,
        aggregates: &[GroupAggregate],
        (zones, params): (&Zones, &Params),
        setpoints: &mut [Setpoint],
        logs_events: bool,
    ) -> BTreeMap<NavGroupId, RouteProgress> {
        let (hold_points, mut notable) = (self.hold_points(aggregates), BTreeMap::new());
        let (limits, dt) = (&params.limits, f64::from(params.dt));
        for (number, aggregate) in (0..).zip(aggregates) {
            let Some(group) = &mut self.routes[number as usize] else { continue };
            if aggregate.count > 0 {
                let footprint = group.footprint(aggregate, &fleet.profiles);
                if let Some((waypoint, why)) =
                    group.plan_path(aggregate, footprint, (zones, params), &mut self.planner)
                {
                    self.cut_off.get_or_insert((aggregate.flock, waypoint, why));
                }
                let hold_point = (group.destination().and_then(|place| hold_points.get(&place)))
                    .filter(|other| other.group != number && !aggregate.has_wings());
                let progress = group.progress(aggregate, footprint, hold_point, limits, dt);
                if progress.ending.is_some()
                    || progress.has_arrived
                    || (logs_events && progress.reached.is_some())
                {
                    notable.insert(number, progress);
                }
                if progress.ending.is_none() {
                    let is_holding = aggregate.is_holding || progress.has_arrived;
                    setpoints[number as usize] =
                        group.setpoint(aggregate, footprint, is_holding, limits, dt);
                    continue;
                }
            }
            self.routes[number as usize] = None;
            self.free.push(number);
        }
        notable
    }

    /// For each place where groups hold, the first of them. Later arrivals join that one, since as
    /// groups of their own they would all press toward the very center.
    fn hold_points(&self, aggregates: &[GroupAggregate]) -> BTreeMap<Destination, HoldPoint> {
        let mut points = BTreeMap::new();
        for ((number, group), aggregate) in (0..).zip(&self.routes).zip(aggregates) {
            if let Some(group) =
                group.as_ref().filter(|_| aggregate.is_holding && !aggregate.has_wings())
                && let Some(place) = group.destination()
            {
                let radius_m = group.intent.footprint.radius_m;
                points.entry(place).or_insert(HoldPoint { group: number, radius_m });
            }
        }
        points
    }
}

/// Records what these groups have done, and changes the mode of the drones that have finished.
fn apply_progress(
    progress: &BTreeMap<NavGroupId, RouteProgress>,
    fleet: &mut Fleet,
    events: &mut EventLog,
) {
    let mut members: BTreeMap<NavGroupId, Vec<Slot>> = BTreeMap::new();
    for slot in fleet.index.slots() {
        if let Some(number) = fleet.mode(slot).group().filter(|it| progress.contains_key(it)) {
            members.entry(number).or_default().push(slot);
        }
    }
    let mut leaving = Vec::new();
    for (number, slots) in members {
        let RouteProgress { reached, has_arrived, ending } = progress[&number];
        if let Some(waypoint) = reached {
            events.record(FlightEventKind::WaypointReached { waypoint }, || fleet.ids(&slots));
        }
        if has_arrived {
            events.record(FlightEventKind::Arrived, || fleet.ids(&slots));
            let next = if ending == Some(Ending::Roam) { Mode::Roam } else { Mode::Hold(number) };
            fleet.trigger(&slots, Trigger::Finished(next));
        }
        match ending {
            Some(Ending::Join(other)) => fleet.trigger(&slots, Trigger::Regrouped(other)),
            Some(Ending::Despawn) => leaving.extend(slots),
            Some(Ending::Roam) | None => {}
        }
    }
    events.record_by_flock(&FlightEventKind::Despawned, fleet.remove(leaving));
}
