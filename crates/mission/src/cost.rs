//! How much work a mission is, known before any of it is done.

use std::collections::HashMap;

use serde::Serialize;
use swarmtrack_model::{
    Action, Command, FlockSpec, ProximityRule, Scenario, Selection, Thing, Volume,
};
use utoipa::ToSchema;

use crate::crowding::{mean_neighbors, things_per_drone};
use crate::flight::Flight;
use crate::limits::MAX_FAULTS;
use crate::planning_cost::{planned_legs, vertices};

/// Costs relative to one pair of neighbors: a pair that the answer key follows, one fault applied
/// to one report, and one thing near one drone. All are underestimates, so that only missions far
/// over a limit are refused.
const WATCH_WEIGHT: u64 = 30;
const FAULT_WEIGHT: u64 = 10;
const THING_WEIGHT: u64 = 10;

/// The answer key gives up on a rule that has more pairs than this.
const MOST_WATCHED_PAIRS: f64 = 2e6;

/// The work that a run does besides flying: proximity rules and faults.
#[derive(Clone, Copy, Debug)]
pub struct Observers<'a> {
    /// The answer key's rules.
    pub proximity: &'a [ProximityRule],
    /// How many faults may be in force.
    pub faults: usize,
    /// Each sample goes through the faults.
    pub sample_hz: f64,
}

/// The most that one command adds to a flight, or changes in it.
#[derive(Clone, Copy, Debug)]
pub struct Growth {
    /// Drones that it adds.
    pub new_drones: u64,
    /// Drones whose rules or goal it changes.
    pub changed_drones: u64,
    /// The things that are there already.
    pub things: u64,
    /// Things that it adds.
    pub new_things: u64,
}

/// The size of a run. Counts that grow with time are null for an endless one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
pub struct Cost {
    /// Drones in all flocks, copies and spawns, each flock at its greatest size.
    pub drones: u64,
    /// Steps of the physics.
    #[schema(required)]
    pub ticks: Option<u64>,
    /// `drones` times `ticks`.
    #[schema(required)]
    pub drone_ticks: Option<u64>,
    /// `drones` times the number of samples. Fewer are written if drones despawn.
    #[schema(required)]
    pub positions: Option<u64>,
    /// An estimate of how many others the average drone must consider at each tick.
    pub neighbors_per_drone: f64,
    /// An estimate of the pairs that `proximity` rules follow at each tick of an answer key.
    pub watched_pairs: u64,
    /// The reports in an average tick, times the faults.
    pub fault_checks: u64,
    /// An estimate of the drones times the zones, effectors and pads that each is near.
    pub thing_checks: u64,
    /// An estimate of the tests, at each tick, of whether a drone has cut a tether.
    pub tether_checks: u64,
    /// `drones` times the scheduled commands, each of which may select them all.
    pub drone_commands: u64,
    /// The waypoints, and the vertices of zones, pads and the boundary, that are read and projected.
    pub vertices: u64,
    /// The legs of all flocks' routes, commanded ones included, for which a path may have to be
    /// planned. It is 0 without a no-fly zone or a boundary.
    pub planned_legs: u64,
}

impl Cost {
    /// The cost of one tick of these flocks among these things. It leaves out the totals over time,
    /// and the work before the first tick.
    pub fn of_tick<'a>(
        scenario: &Scenario,
        flocks: &[FlockSpec],
        things: impl Iterator<Item = &'a Thing> + Clone,
        observers: Observers,
    ) -> Self {
        let drones = drone_count(flocks);
        let reports = drones as f64 * observers.sample_hz / f64::from(scenario.tick_hz);
        let watched = observers.proximity.iter().map(|rule| watched_pairs(scenario, flocks, rule));
        Self {
            drones,
            ticks: None,
            drone_ticks: None,
            positions: None,
            neighbors_per_drone: mean_neighbors(scenario, flocks, None),
            watched_pairs: watched.sum(),
            fault_checks: (reports * observers.faults as f64) as u64,
            tether_checks: tether_checks(drones, things.clone()),
            thing_checks: (drones as f64 * things_per_drone(&scenario.airspace, flocks, things))
                as u64,
            drone_commands: 0,
            vertices: 0,
            planned_legs: 0,
        }
    }

    /// A bound on the cost of a tick after a command, from this cost before it. It assumes that each
    /// new or changed drone is near every other drone and every thing.
    pub fn at_most_after(self, growth: Growth, scenario: &Scenario, observers: Observers) -> Self {
        let drones = self.drones.saturating_add(growth.new_drones);
        let everyone = drones as f64;
        let new_pairs = (growth.new_drones as f64 + growth.changed_drones as f64) * everyone;
        let neighbors = self.drones as f64 * self.neighbors_per_drone + 2.0 * new_pairs;
        let rules = observers.proximity.iter().filter(|it| range_m(it) > scenario.min_separation_m);
        let thing_checks =
            growth.new_drones as f64 * growth.things as f64 + everyone * growth.new_things as f64;
        let reports = everyone * observers.sample_hz / f64::from(scenario.tick_hz);
        Self {
            drones,
            neighbors_per_drone: (neighbors / everyone.max(1.0)).min(everyone),
            watched_pairs: (self.watched_pairs as f64 + new_pairs * rules.count() as f64) as u64,
            fault_checks: (reports * observers.faults as f64) as u64,
            thing_checks: (self.thing_checks as f64 + thing_checks) as u64,
            ..self
        }
    }

    /// The cost of only `drones` of its drones, at the same density.
    pub(crate) fn of_part(&self, drones: u64) -> Self {
        let scale = |all: u64| (all / self.drones.max(1)).saturating_mul(drones);
        let share = |all: u64| (all as f64 * drones as f64 / self.drones.max(1) as f64) as u64;
        Self {
            drones,
            drone_ticks: self.drone_ticks.map(scale),
            positions: self.positions.map(scale),
            watched_pairs: share(self.watched_pairs),
            fault_checks: share(self.fault_checks),
            thing_checks: share(self.thing_checks),
            tether_checks: share(self.tether_checks),
            drone_commands: scale(self.drone_commands),
            planned_legs: share(self.planned_legs),
            ..*self
        }
    }

    pub(crate) fn of(flight: &Flight, duration_s: Option<f64>, observers: Observers) -> Self {
        // Keeps 0.3 s at 10 Hz from counting as a little more, or less, than 3.
        const SLACK: f64 = 1e-6;
        let scenario = &flight.scenario;
        let added =
            flight.commands.iter().filter(|it| matches!(it.command.action, Action::AddFault(_)));
        let faults = (observers.faults + added.count()).min(MAX_FAULTS);
        let things = scenario
            .things
            .iter()
            .chain(&flight.later_zones)
            .chain(flight.commands.iter().flat_map(|it| added_things(&it.command)));
        let tick =
            Self::of_tick(scenario, &at_densest(flight), things, Observers { faults, ..observers });
        let ticks = duration_s.map(|s| (s * f64::from(scenario.tick_hz) - SLACK).ceil() as u64);
        let samples = duration_s.map(|s| (s * observers.sample_hz + SLACK) as u64 + 1);
        Self {
            ticks,
            drone_ticks: ticks.map(|ticks| ticks.saturating_mul(tick.drones)),
            positions: samples.map(|samples| samples.saturating_mul(tick.drones)),
            neighbors_per_drone: (tick.neighbors_per_drone * 10.0).round() / 10.0,
            drone_commands: tick.drones.saturating_mul(flight.commands.len() as u64),
            vertices: vertices(flight),
            planned_legs: planned_legs(flight),
            ..tick
        }
    }

    /// The work of one tick, in pairs of neighbors.
    pub fn pairs_per_tick(&self, keeps_key: bool) -> u64 {
        let watching = if keeps_key { self.watched_pairs.saturating_mul(WATCH_WEIGHT) } else { 0 };
        let neighbors = (self.drones as f64 * self.neighbors_per_drone) as u64;
        (neighbors.saturating_add(watching))
            .saturating_add(self.fault_checks.saturating_mul(FAULT_WEIGHT))
            .saturating_add(self.thing_checks.saturating_mul(THING_WEIGHT))
    }

    /// The work of so many ticks, in pairs of neighbors. Tethers count only here: their length is
    /// seldom known in advance, so their estimate is too rough to refuse a short mission by.
    pub fn pairs(&self, keeps_key: bool, ticks: u64) -> u64 {
        let tethers = self.tether_checks * THING_WEIGHT;
        self.pairs_per_tick(keeps_key).saturating_add(tethers).saturating_mul(ticks)
    }

    /// The field that adds the most to [`Self::pairs_per_tick`], and how to make it add less.
    /// Things are in several fields, so their path is empty.
    pub fn heaviest(&self, keeps_key: bool) -> (&'static str, &'static str) {
        let all = self.pairs_per_tick(keeps_key);
        if (all - self.pairs_per_tick(false)).saturating_mul(2) > all {
            ("proximity", "shorten the distances in proximity, narrow its rules with between")
        } else if 2 * self.fault_checks * FAULT_WEIGHT > all {
            ("faults", "use fewer faults, lower sample_hz")
        } else if 2 * self.thing_checks * THING_WEIGHT > all {
            ("", "use fewer or smaller zones, effectors and modifier_pads")
        } else {
            ("flocks", "lower rules.radius_m, spread the drones out")
        }
    }
}

/// The things that a command puts in the airspace.
pub fn added_things(command: &Command) -> &[Thing] {
    if let Action::Add(things) = &command.action { things } else { &[] }
}

/// A tether across a swarm passes about the square root of its batches, which hold 16 drones each.
/// At most one counts for each drone, since tethers that break cost nothing afterward.
fn tether_checks<'a>(drones: u64, things: impl Iterator<Item = &'a Thing>) -> u64 {
    let tethers = things.filter(|thing| matches!(thing, Thing::Tether(_))).count() as u64;
    tethers.min(drones) * (drones / 16).isqrt().max(1)
}

fn range_m(rule: &ProximityRule) -> f64 {
    let (Volume::Sphere { distance_m: range_m } | Volume::Cylinder { horizontal_m: range_m, .. }) =
        rule.volume;
    range_m
}

fn watched_pairs(scenario: &Scenario, flocks: &[FlockSpec], rule: &ProximityRule) -> u64 {
    let range_m = range_m(rule);
    if range_m <= scenario.min_separation_m {
        return 0;
    }
    let everyone = drone_count(flocks) as f64;
    let side = |selection: &Selection| match selection {
        Selection::Drones(ids) => everyone.min(ids.len() as f64),
        Selection::Flock(name) => match flocks.iter().find(|flock| flock.name == *name) {
            Some(flock) => drone_count(std::slice::from_ref(flock)) as f64,
            None => everyone,
        },
        _ => everyone,
    };
    let [one, other] = rule.between.as_ref().map_or([everyone; 2], |it| it.each_ref().map(side));
    let near = mean_neighbors(scenario, flocks, Some(range_m));
    let pairs = (everyone * near / 2.0).min(one.min(other) * near.min(one.max(other)));
    pairs.min(MOST_WATCHED_PAIRS) as u64
}

/// The worst case: all flocks with the largest `radius_m` and the tightest spacing that any command
/// sets, flying to where commands send them. It is applied to all of them because a command's
/// selection is not always known before the flight.
fn at_densest(flight: &Flight) -> Vec<FlockSpec> {
    let (mut radius_m, mut spacing_m, mut separation) = (0.0_f64, f64::MAX, f64::MAX);
    let (mut goal_of_all, mut goals) = (None, HashMap::new());
    for Command { select, action } in flight.commands.iter().map(|it| &it.command) {
        if let Action::Route { route, .. } = action {
            match select {
                Selection::Everyone => goal_of_all = route.last(),
                Selection::Flock(name) => goals.extend(route.last().map(|goal| (name, goal))),
                // A group is dense already, and a list of ids is bounded by the mission's size.
                _ => {}
            }
        }
        if let Action::Set(changes) = action {
            radius_m = radius_m.max(changes.rules.radius_m.unwrap_or(0.0));
            spacing_m = spacing_m.min(changes.rules.spacing_m.unwrap_or(f64::MAX));
            separation = separation.min(changes.rules.separation.unwrap_or(f64::MAX));
        }
    }
    let mut everyone = flight.all_flocks.clone();
    for FlockSpec { name, rules, route, .. } in &mut everyone {
        route.extend(goal_of_all.or(goals.get(name).copied()));
        rules.radius_m = rules.radius_m.max(radius_m);
        rules.spacing_m = rules.spacing_m.min(spacing_m);
        rules.separation = rules.separation.min(separation);
    }
    everyone
}

pub(crate) fn drone_count(flocks: &[FlockSpec]) -> u64 {
    flocks.iter().map(FlockSpec::drone_count).fold(0, u64::saturating_add)
}
