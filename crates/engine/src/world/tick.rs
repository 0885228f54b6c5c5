//! One tick. Every drone decides from the state at the tick's start, and only then does anything move.

use crate::behaviors::{BehaviorContext, Overrides, SteeringInputs};
use crate::control::{ControlScratch, choose_accelerations};
use crate::navigation::{NavContext, NavOutput};
use crate::schedule::Schedule;
use crate::sorties::SoloVelocities;
use crate::state::SavedState;
use crate::steering::Steering;
use crate::{flight_plans, guard, obstacle_cache};

/// Working memory. Each tick writes it before reading it, so it is no part of the saved state.
#[derive(Clone, Debug, Default)]
pub(super) struct Scratch {
    navigation: NavOutput,
    solo: Vec<SoloVelocities>,
    schedule: Schedule,
    overrides: Overrides,
    pub control: ControlScratch,
    /// What finding neighbors costs until all drones are steered again, if they were in this tick.
    pub search_steps: Option<u64>,
}

/// Chooses every drone's acceleration.
pub(super) fn decide(state: &mut SavedState, scratch: &mut Scratch) {
    navigate(state, scratch);
    flight_plans::update(state);
    choose_whom_to_steer(state, scratch);
    apply_behaviors(state, scratch);
    steer(state, scratch);
    enforce_guarantee(state, &mut scratch.control);
}

/// Moves the drones, and starts the next tick.
pub(super) fn advance(state: &mut SavedState, scratch: &Scratch) {
    integrate(state, scratch);
    handle_crossings(state);
    despawn_and_spawn(state);
    continue_sorties(state, scratch);
    update_groups(state);
}

/// Takes groups along their routes and patterns, and single drones up and down. Drones that have
/// finished a route change mode or despawn.
fn navigate(state: &mut SavedState, scratch: &mut Scratch) {
    let is_whole_second = state.is_whole_second();
    let steering_period_s = state.params.steering_period_s(state.tick);
    let second = state.second();
    let SavedState { fleet, zones, params, navigation, behaviors, groups, events, .. } = state;
    let is_windy = !behaviors.drag.is_still();
    let ctx = NavContext { zones, params, is_whole_second, steering_period_s, second, is_windy };
    navigation.update(fleet, ctx, &mut scratch.navigation, events);
    // Commands and navigation may have added or removed drones since the tick began.
    behaviors.leaders.despawn_finished(fleet, events);
    behaviors.tethers.refresh(fleet, events);
    groups.add_newcomers(fleet);
    navigation.list_files(fleet, &mut scratch.navigation);
    state.sorties.steer(fleet, params, &mut scratch.solo);
}

/// All drones in every other tick, and in between only the urgent ones.
fn choose_whom_to_steer(state: &SavedState, scratch: &mut Scratch) {
    scratch.schedule.update(state.params.steering_period_s(state.tick), &state.fleet);
}

/// Lets leaders, Vs, tethers and effectors adjust the velocities that navigation asks for.
fn apply_behaviors(state: &mut SavedState, scratch: &mut Scratch) {
    let (is_whole_second, second) = (state.is_whole_second(), state.second());
    let SavedState { fleet, zones, params, behaviors, navigation, events, .. } = state;
    let (setpoints, schedule) = (&scratch.navigation.setpoints, &scratch.schedule);
    let ctx =
        BehaviorContext { fleet, zones, params, setpoints, schedule, is_whole_second, second };
    behaviors.steer(ctx, &mut scratch.overrides, &mut navigation.stalls, events);
}

/// Adds flocking and avoidance, and limits the result to what each airframe can fly.
fn steer(state: &mut SavedState, scratch: &mut Scratch) {
    let SavedState { fleet, zones, params, obstacle_caches, totals, .. } = state;
    obstacle_cache::refresh(obstacle_caches, fleet, zones, params);
    let steering = Steering::new(
        (*params, state.tick, &scratch.schedule),
        &fleet.profiles,
        &scratch.navigation,
        &scratch.solo,
        state.navigation.path_velocities(),
        state.behaviors.rejoining.pulls(),
        SteeringInputs::new(state.behaviors.drag, &scratch.overrides),
    );
    scratch.control.guard.finds_closest = !scratch.schedule.steers_all();
    let search =
        choose_accelerations(&steering, fleet, obstacle_caches, params, &mut scratch.control);
    totals.closest_m2 = totals.closest_m2.min(search.closest_m2);
    // The guard searches in every tick of the period, and suffers from stale batches as steering does.
    let ticks = scratch.schedule.period_s.map(|period_s| (period_s / params.dt).round() as u64);
    scratch.search_steps = ticks.map(|ticks| ticks * search.steps);
}

/// Replaces each unsafe acceleration by braking or circling.
pub(super) fn enforce_guarantee(state: &mut SavedState, control: &mut ControlScratch) {
    let SavedState { fleet, params, totals, .. } = state;
    totals.guard_overrides +=
        guard::enforce(fleet, params, &mut control.guard, &mut totals.closest_m2);
    totals.drone_ticks += fleet.count() as u64;
}

fn integrate(state: &mut SavedState, scratch: &Scratch) {
    state.fleet.integrate(state.params.dt, scratch.search_steps);
    state.tick += 1;
    state.events.tick = state.tick;
}

/// Applies the modifier pads that drones have flown over, and breaks the tethers that they have cut.
fn handle_crossings(state: &mut SavedState) {
    let SavedState { fleet, zones, params, behaviors, events, .. } = state;
    behaviors.modifier_pads.apply(fleet, params.dt, events);
    behaviors.tethers.remove_broken(fleet, zones, params.dt, events);
}

fn despawn_and_spawn(state: &mut SavedState) {
    let warning = state.spawner().despawn_due();
    state.warnings.extend(warning);
    state.spawner().spawn_due();
}

/// Starts the next step of each drone that has taken off, stopped, landed or waited, and runs the
/// batteries and the failsafes.
fn continue_sorties(state: &mut SavedState, scratch: &Scratch) {
    state.autopilot().update(&scratch.navigation.stops);
}

/// Finds who flies with whom, so that this tick's commands can select by group.
pub(super) fn update_groups(state: &mut SavedState) {
    let is_whole_second = state.is_whole_second();
    let SavedState { fleet, behaviors, groups, events, .. } = state;
    behaviors.tethers.refresh(fleet, events);
    if is_whole_second {
        groups.refresh(fleet, behaviors.tethers.pairs(), events);
    }
    groups.add_newcomers(fleet);
}
