//! The steering rules. Each returns a desired change of velocity, in meters per second, and their sum
//! is the velocity that a drone would like. They also try to keep the guard idle, since a drone that
//! the guard has stopped looks unnatural.

mod alignment;
mod avoidance;
mod cohesion;
mod containment;
mod migration;
mod noise;
mod separation;
mod standstill;
mod wander;
mod zones;

use fearless_simd::prelude::*;
use swarmtrack_spatial::{
    LANES, Mask, Nearby, Shortlists, Sight, Sums, Triples, Vec3s, neighbor_sums, splat,
};

use self::avoidance::Avoidance;
use self::standstill::{HeightChange, Jam};
use self::wander::WanderClock;
use crate::airframe;
use crate::batch::{BatchContext, Neighbors};
use crate::behaviors::SteeringInputs;
use crate::control::{Controller, Proposal, SearchStats};
use crate::fleet::{Profiles, StateBatch};
use crate::navigation::{NavOutput, PATTERN_RESPONSE_S, PathVelocities, Setpoint};
use crate::params::Params;
use crate::schedule::Schedule;
use crate::sorties::SoloVelocities;

/// A multirotor that is within this of the guaranteed distance from another is steered in every tick.
const CLOSE_M: f32 = 1.5;

/// Everything that the rules read in one tick, apart from the drones.
pub(crate) struct Steering<'a> {
    params: Params,
    schedule: &'a Schedule,
    setpoints: &'a [Setpoint],
    /// For each batch, or none at all.
    path_velocities: &'a [PathVelocities],
    pulls: &'a [Option<Box<Triples>>],
    inputs: Option<SteeringInputs<'a>>,
    clock: WanderClock,
    /// For each batch, or none at all.
    solo: &'a [SoloVelocities],
    avoider: Option<Avoidance<'a>>,
    /// None if there are no wings.
    height_change: Option<HeightChange>,
    watched_m: f32,
}

impl<'a> Steering<'a> {
    pub fn new(
        (params, tick, schedule): (Params, u64, &'a Schedule),
        profiles: &Profiles,
        NavOutput { setpoints, files, .. }: &'a NavOutput,
        solo: &'a [SoloVelocities],
        path_velocities: &'a [PathVelocities],
        pulls: &'a [Option<Box<Triples>>],
        inputs: Option<SteeringInputs<'a>>,
    ) -> Self {
        let clock = WanderClock::at(params.time_s(tick));
        let avoider = params
            .separates()
            .then(|| Avoidance::new(profiles, params.min_separation_m as f32, files));
        let height_change = HeightChange::at(tick, params.tick_hz).filter(|_| profiles.has_wings);
        let watched_m = params.watched_m() as f32;
        Self {
            params,
            schedule,
            setpoints,
            path_velocities,
            pulls,
            inputs,
            clock,
            solo,
            avoider,
            height_change,
            watched_m,
        }
    }
}

#[derive(Default)]
pub(crate) struct Scratch {
    blocks: Shortlists,
    nearby: Nearby,
}

impl Controller for Steering<'_> {
    type Scratch = Scratch;

    fn looks_around(&self) -> bool {
        self.avoider.is_some() && self.schedule.steers_any()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn enter_block<S: Simd>(
        &self,
        simd: S,
        neighbors: Neighbors,
        block: usize,
        (states, profiles): (&[StateBatch], &Profiles),
        scratch: &mut Scratch,
    ) {
        let is_steered = |place: &usize| self.schedule.lanes(block * LANES + place) != 0;
        let places = (0..states.len()).filter(is_steered).fold(0, |all, place| all | 1 << place);
        if places == 0 {
            return;
        }
        let range_m = self.avoider.map_or(0.0, |avoider| avoider.range_m).max(self.watched_m);
        let range_m = range_m.max(greatest_radius_m(states, profiles));
        scratch.blocks.fill_some(simd, neighbors.index, (block, places), range_m);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn propose<S: Simd>(
        &self,
        neighbors: Neighbors,
        ctx: &BatchContext<S>,
        scratch: &mut Scratch,
        search: &mut SearchStats,
    ) -> Proposal<S> {
        let (steered, kept) = (self.schedule.lanes(ctx.at), ctx.states.desired.load(ctx.simd));
        if steered == 0 {
            return Proposal { accel: airframe::pursue(ctx, kept, self.params.dt), kept: None };
        }
        self.inputs.iter().for_each(|inputs| inputs.prefetch_after(ctx.at));
        let batches = neighbors.index.batches();
        scratch.blocks.for_each_foreign_batch_near(ctx.at + 1, |other| batches[other].prefetch());
        let seen = self.sum_neighbors(neighbors, ctx, scratch, search);
        let drift = wander::drift(ctx, &seen, self.clock);
        let goal_velocity = self.goal_velocity(ctx, &seen, drift);
        let mut flocking = alignment::alignment(ctx, &seen) + cohesion::cohesion(ctx, &seen);
        if let Some(Some(pulls)) = self.pulls.get(ctx.at) {
            flocking += pulls.load(ctx.simd);
        }
        let separation = separation::separation(ctx, &seen);
        let (mut goal, mut desired) = (goal_velocity, goal_velocity + flocking + separation);
        if let Some(inputs) = &self.inputs {
            let wander_and_flocking;
            (goal, wander_and_flocking) = inputs.blend(ctx, goal_velocity, flocking, drift);
            desired = goal + wander_and_flocking + separation;
        }

        // Navigation has stored the acceleration that keeps a drone on its pattern.
        let on_pattern = ctx.states.on_pattern();
        if on_pattern != 0 {
            let along = ctx.velocity + ctx.states.accel.load(ctx.simd) * PATTERN_RESPONSE_S as f32;
            goal = Vec3s::select(Mask::from_bitmask(ctx.simd, on_pattern), along, goal);
            desired = Vec3s::select(Mask::from_bitmask(ctx.simd, on_pattern), along, desired);
        }
        let solo = self.solo.get(ctx.at).filter(|solo| solo.lanes != 0);
        if let Some(solo) = solo {
            let (lanes, own) =
                (Mask::from_bitmask(ctx.simd, solo.lanes), solo.velocity.load(ctx.simd));
            (goal, desired) = (Vec3s::select(lanes, own, goal), Vec3s::select(lanes, own, desired));
        }
        // The guard may have stopped it at a wall, which it then has to slide along.
        let mut disturbed = ctx.velocity.length_squared().simd_lt(0.1).to_bitmask() & on_pattern;
        if let Some((lanes, outward)) = zones::escaping(ctx) {
            goal = Vec3s::select(lanes, outward, goal);
            desired = Vec3s::select(lanes, outward + separation, desired);
            disturbed |= lanes.to_bitmask();
        }
        let (min_separation_m, mut jammed) = (self.params.min_separation_m as f32, 0);
        let (solo_lanes, mut jammed_vertical) = (solo.map_or(0, |solo| solo.lanes), 0);
        if let Some(avoider) = &self.avoider {
            avoider.gather(neighbors, ctx, scratch.blocks.of(ctx.at), &mut scratch.nearby);
            let dodge = avoider.avoidance(neighbors, ctx, &scratch.nearby, on_pattern | solo_lanes);
            desired += dodge;
            jammed = standstill::jammed(ctx, &seen, goal, min_separation_m);
            if jammed != 0 {
                jammed_vertical = jammed & solo.map_or(0, |solo| solo.vertical);
                jammed &= !(ctx.states.parked() | jammed_vertical);
            }
            if on_pattern != 0 {
                // In a file, waiting for the drone ahead at a corner is no standstill.
                jammed &= !on_pattern
                    | ctx.velocity.length_squared().simd_lt(0.1).to_bitmask()
                    | dodge.length_squared().simd_gt(0.0).to_bitmask();
                disturbed |= jammed | dodge.length_squared().simd_gt(0.0).to_bitmask();
            }
        }
        let jam =
            Jam { lanes: jammed, at: ctx.at, batches, nearby: &scratch.nearby, min_separation_m };
        if jammed != 0 {
            let mut lanes = Triples::of(desired);
            jam.step_aside(&Triples::of(goal), ctx.tuning.miss_m.as_slice(), &mut lanes);
            desired = lanes.load(ctx.simd);
        }
        if let Some(height_change) = self.height_change {
            let (lanes, vertical) = height_change.apply(ctx, goal);
            desired = Vec3s::select(lanes, vertical, desired);
            disturbed |= lanes.to_bitmask();
        }
        let mut at_a_wall = 0;
        // Walls and neighbors each cut the velocity, and one cut can undo the other.
        for _ in 0..if jammed == 0 { 1 } else { 3 } {
            if jammed != 0 {
                let mut lanes = Triples::of(desired);
                let vertical_mps = [&ctx.tuning.max_climb_mps, &ctx.tuning.max_descent_mps];
                jam.slide(vertical_mps.map(|it| it.as_slice()), &mut lanes);
                desired = lanes.load(ctx.simd);
            }
            if let Some(obstacles) = ctx.obstacles {
                let slowed = zones::slow_down(ctx, obstacles, desired);
                let cut_m2ps2 =
                    (slowed - desired.capped(ctx.tuning.max_speed_mps)).length_squared();
                (desired, at_a_wall) = (slowed, cut_m2ps2.simd_gt(0.01).to_bitmask());
            }
            desired = containment::slow_down(ctx, &self.params.limits, desired);
        }
        // A drone flies the same whether or not it shares its batch with an urgent one.
        let desired = Vec3s::select(Mask::from_bitmask(ctx.simd, steered), desired, kept);
        let is_close = seen.nearest_m2.simd_lt((min_separation_m + CLOSE_M).powi(2)) & !ctx.wings();
        let ignores_drones = ctx.tuning.avoids_drones.simd_eq(0.0).to_bitmask();
        let urgent =
            (jammed | is_close.to_bitmask() | at_a_wall | on_pattern | solo_lanes | ignores_drones)
                & steered
                & ctx.batch.live(ctx.simd).to_bitmask()
                & !ctx.states.parked();
        let kept = Some((desired, urgent as u16));
        let mut accel = airframe::pursue(ctx, desired, self.params.dt);
        if let Some(solo) = solo {
            // Over its spot a drone dodges nobody. If one is in its way, it waits.
            let mut wanted = solo.velocity.load(ctx.simd);
            if jammed_vertical != 0 {
                let waiting = jam.pressing(jammed_vertical, &solo.velocity);
                wanted = wanted.only(!Mask::from_bitmask(ctx.simd, waiting));
            }
            let exact = (wanted - ctx.velocity) * (1.0 / self.params.dt);
            accel = Vec3s::select(Mask::from_bitmask(ctx.simd, solo.vertical), exact, accel);
        }
        if on_pattern == 0 {
            return Proposal { accel, kept };
        }
        let dodging = (desired - ctx.velocity) * (1.0 / PATTERN_RESPONSE_S as f32);
        let along_pattern = Vec3s::select(
            Mask::from_bitmask(ctx.simd, disturbed),
            dodging,
            ctx.states.accel.load(ctx.simd),
        );
        let accel = Vec3s::select(Mask::from_bitmask(ctx.simd, on_pattern), along_pattern, accel);
        Proposal { accel, kept }
    }
}

/// At least the radius of any of these drones. One far-sighted flock must not slow all the others.
fn greatest_radius_m(states: &[StateBatch], profiles: &Profiles) -> f32 {
    const ORDINARY_M: f32 = 150.0;
    if profiles.greatest_radius_m <= ORDINARY_M {
        return profiles.greatest_radius_m;
    }
    let numbers = states.iter().flat_map(|states| states.profile);
    numbers.map(|number| profiles.tunings()[number as usize].radius_m).fold(0.0, f32::max)
}

impl Steering<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn sum_neighbors<S: Simd>(
        &self,
        neighbors: Neighbors,
        ctx: &BatchContext<S>,
        scratch: &mut Scratch,
        search: &mut SearchStats,
    ) -> Sums<S> {
        let BatchContext { simd, tuning, batch, .. } = *ctx;
        let range_m = tuning.radius_m.reduce_max().max(self.watched_m);
        neighbors.index.gather(
            simd,
            ctx.at,
            scratch.blocks.of(ctx.at),
            range_m,
            &mut scratch.nearby,
        );

        // A drone that drifts about one spot has no front, so it looks all around.
        let flying =
            ctx.velocity.length_squared().simd_gt(tuning.cruise_mps * tuning.cruise_mps * 0.04);
        let spacing_m2 = tuning.spacing_m * tuning.spacing_m;
        let sight = Sight {
            facing: Vec3s::select(flying, ctx.velocity, ctx.course),
            view: flying.select(tuning.view, splat(simd, -2.0)),
            radius_m2: tuning.radius_m * tuning.radius_m,
            spacing_m2,
            fade_per_m2: 1.0 / spacing_m2,
            kind: Profiles::sought(batch.kind.simd_into(simd)),
        };
        let seen = neighbor_sums(
            simd,
            neighbors.index.batches(),
            batch,
            &sight,
            (&scratch.nearby, range_m),
        );

        let nearest_m2 = batch.live(simd).select(seen.nearest_m2, splat(simd, f32::MAX));
        search.closest_m2 = search.closest_m2.min(nearest_m2.reduce_min());
        search.steps += (scratch.nearby.len() + scratch.blocks.of(ctx.at).len()) as u64;
        seen
    }

    /// The velocity that a drone would fly with nobody around: its group's, or straight on if it roams.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn goal_velocity<S: Simd>(
        &self,
        ctx: &BatchContext<S>,
        seen: &Sums<S>,
        drift: Vec3s<S>,
    ) -> Vec3s<S> {
        let roams = ctx.states.without_goal(ctx.simd);
        let wander_scale = match &self.inputs {
            Some(inputs) => inputs.wander_scale(ctx),
            None => splat(ctx.simd, 1.0),
        };
        let drift = drift * wander_scale;
        let mut goal_velocity = Vec3s::zero(ctx.simd);
        if roams.any_true() {
            let mut turn = containment::turn_away(ctx, &self.params.limits, seen);
            if let Some(obstacles) = ctx.obstacles {
                turn = zones::turn_away(ctx, obstacles, &self.params.limits, seen, turn);
            }
            goal_velocity = ctx.course * ctx.tuning.cruise_mps
                + drift
                + (wander::shared_wander(ctx, self.clock, &self.params.limits)
                    + wander::impulse(ctx, self.clock))
                    * wander_scale
                + turn;
        }
        if roams.any_false() {
            goal_velocity = Vec3s::select(
                roams,
                goal_velocity,
                migration::migration(ctx, self.setpoints, self.path_velocities.get(ctx.at), drift),
            );
        }
        goal_velocity
    }
}
