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
}

impl Cost {
    /// The cost of one tick of these flocks among these things. The totals over time are `None`.
    pub fn of_tick<'a>(
        scenario: &Scenario,
        flocks: &[FlockSpec],
        things: impl Iterator<Item = &'a Thing>,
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
            thing_checks: (drones as f64 * things_per_drone(&scenario.airspace, things)) as u64,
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
            ..tick
        }
    }

    /// The work of one tick, in pairs of neighbors.
    pub fn pairs_per_tick(&self, keeps_key: bool) -> u64 {
        let watching = if keeps_key { self.watched_pairs * WATCH_WEIGHT } else { 0 };
        let neighbors = (self.drones as f64 * self.neighbors_per_drone) as u64;
        neighbors + watching + self.fault_checks * FAULT_WEIGHT + self.thing_checks * THING_WEIGHT
    }

    /// The field that adds the most to [`Self::pairs_per_tick`], and how to make it add less.
    /// Things are in several fields, so their path is empty.
    pub fn heaviest(&self, keeps_key: bool) -> (&'static str, &'static str) {
        let all = self.pairs_per_tick(keeps_key);
        if 2 * (all - self.pairs_per_tick(false)) > all {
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

fn watched_pairs(scenario: &Scenario, flocks: &[FlockSpec], rule: &ProximityRule) -> u64 {
    let (Volume::Sphere { distance_m: range_m } | Volume::Cylinder { horizontal_m: range_m, .. }) =
        rule.volume;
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
