//! What the behaviors ask of each drone in one tick, and how that enters its desired velocity.

use fearless_simd::prelude::*;
use glam::Vec3;
use swarmtrack_spatial::{F32s, LANES, Slot, Triples, Vec3s, prefetch};

use super::context::BehaviorContext;
use crate::batch::BatchContext;
use crate::wind::WindDrag;

/// Before avoidance, a drone's desired velocity is
/// `goal velocity × goal_weight + flocking × flocking_weight + wander × wander_gain + desired`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SteeringOverride {
    /// Scales the velocity that its route or its roaming asks for.
    pub goal_weight: f32,
    /// Scales alignment and cohesion.
    pub flocking_weight: f32,
    /// Makes up for the wander that it loses along with its goal velocity.
    pub wander_gain: f32,
    /// The velocity that the behaviors add.
    pub desired: Vec3,
    /// The share of the wind's drag that it is spared.
    pub drag_relief: f32,
}

impl SteeringOverride {
    const NONE: Self = Self {
        goal_weight: 1.0,
        flocking_weight: 1.0,
        wander_gain: 0.0,
        desired: Vec3::ZERO,
        drag_relief: 0.0,
    };

    /// Replaces the share `weight` of its goal velocity by this velocity.
    pub fn take_over(&mut self, weight: f32, desired: Vec3, wander_gain: f32) {
        self.goal_weight *= 1.0 - weight;
        self.wander_gain += (wander_gain - self.wander_gain) * weight;
        self.desired += (desired - self.desired) * weight;
    }
}

/// The overrides of one batch.
#[derive(Clone, Debug)]
pub(super) struct BatchOverrides {
    desired: Triples,
    goal_weight: [f32; LANES],
    flocking_weight: [f32; LANES],
    wander_gain: [f32; LANES],
    drag_relief: [f32; LANES],
}

impl BatchOverrides {
    const NONE: Self = Self {
        desired: Triples::splat(0.0),
        goal_weight: [SteeringOverride::NONE.goal_weight; LANES],
        flocking_weight: [SteeringOverride::NONE.flocking_weight; LANES],
        wander_gain: [SteeringOverride::NONE.wander_gain; LANES],
        drag_relief: [SteeringOverride::NONE.drag_relief; LANES],
    };

    fn get(&self, lane: usize) -> SteeringOverride {
        SteeringOverride {
            goal_weight: self.goal_weight[lane],
            flocking_weight: self.flocking_weight[lane],
            wander_gain: self.wander_gain[lane],
            desired: self.desired.get(lane),
            drag_relief: self.drag_relief[lane],
        }
    }

    #[inline]
    pub fn change(&mut self, lane: usize, change: impl FnOnce(&mut SteeringOverride)) {
        let mut steering = self.get(lane);
        change(&mut steering);
        (self.goal_weight[lane], self.flocking_weight[lane], self.wander_gain[lane]) =
            (steering.goal_weight, steering.flocking_weight, steering.wander_gain);
        self.drag_relief[lane] = steering.drag_relief;
        self.desired.set(lane, steering.desired);
    }
}

/// The overrides of this tick. Only a batch that has one takes up memory.
#[derive(Clone, Debug, Default)]
pub(crate) struct Overrides {
    /// For each batch, its place in `stored`. It stays empty until the first override.
    places: Vec<Option<u32>>,
    stored: Vec<BatchOverrides>,
}

impl Overrides {
    pub fn clear(&mut self) {
        self.places.clear();
        self.stored.clear();
    }

    pub(super) fn get(&self, slot: Slot) -> SteeringOverride {
        self.of_batch(slot.batch()).get(slot.lane())
    }

    #[inline(always)]
    fn of_batch(&self, at: usize) -> &BatchOverrides {
        match self.places.get(at) {
            Some(&Some(place)) => &self.stored[place as usize],
            _ => &BatchOverrides::NONE,
        }
    }

    /// Those of every batch, in order.
    pub(super) fn all_batches(&mut self, ctx: BehaviorContext) -> &mut [BatchOverrides] {
        let count = ctx.fleet.states.len();
        self.stored = (0..count).map(|at| self.of_batch(at).clone()).collect();
        self.places = (0..count as u32).map(Some).collect();
        &mut self.stored
    }

    #[inline]
    pub(super) fn change(
        &mut self,
        ctx: BehaviorContext,
        slot: Slot,
        change: impl FnOnce(&mut SteeringOverride),
    ) {
        if self.places.is_empty() {
            self.places.resize(ctx.fleet.states.len(), None);
        }
        let place = *self.places[slot.batch()].get_or_insert_with(|| {
            self.stored.push(BatchOverrides::NONE);
            self.stored.len() as u32 - 1
        });
        self.stored[place as usize].change(slot.lane(), change);
    }
}

/// The wind and the overrides, as the steering reads them.
#[derive(Clone, Copy)]
pub(crate) struct SteeringInputs<'a> {
    drag: WindDrag,
    overrides: &'a Overrides,
}

impl<'a> SteeringInputs<'a> {
    /// None if they change nothing.
    pub fn new(drag: WindDrag, overrides: &'a Overrides) -> Option<Self> {
        (!drag.is_still() || !overrides.stored.is_empty()).then_some(Self { drag, overrides })
    }

    /// Starts to load the overrides of a batch that comes soon.
    #[inline(always)]
    pub fn prefetch_after(&self, at: usize) {
        prefetch(self.overrides.of_batch(at + 2));
    }

    /// Scales the wander in a drone's goal velocity. A leader has no flocking to steady it, so at full
    /// wander its followers could not keep their places.
    #[inline(always)]
    pub fn wander_scale<S: Simd>(&self, ctx: &BatchContext<S>) -> F32s<S> {
        let overrides = self.overrides.of_batch(ctx.at);
        F32s::load_array_ref(ctx.simd, &overrides.flocking_weight) * 0.75 + 0.25
    }

    /// See [`SteeringOverride`]. Returns the part that leads somewhere, which wind scales too, and the rest.
    #[inline(always)]
    pub fn blend<S: Simd>(
        &self,
        ctx: &BatchContext<S>,
        goal_velocity: Vec3s<S>,
        flocking: Vec3s<S>,
        drift: Vec3s<S>,
    ) -> (Vec3s<S>, Vec3s<S>) {
        let (simd, overrides) = (ctx.simd, self.overrides.of_batch(ctx.at));
        let exposure = 1.0 - F32s::load_array_ref(simd, &overrides.drag_relief);
        let pace = self.drag.lane_pace(goal_velocity, ctx.tuning.cruise_mps, exposure);
        let goal = goal_velocity * (pace * F32s::load_array_ref(simd, &overrides.goal_weight));
        let flocking = flocking * F32s::load_array_ref(simd, &overrides.flocking_weight);
        (
            goal + overrides.desired.load(simd),
            flocking + drift * F32s::load_array_ref(simd, &overrides.wander_gain),
        )
    }
}
