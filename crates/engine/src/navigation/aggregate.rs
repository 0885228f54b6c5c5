//! Sums up the drones of each group: navigation steers a group as one vehicle at their center.

use std::ops::Range;

use glam::{DVec3, Vec3};
use rayon::prelude::*;
use swarmtrack_model::{FlockId, Footprint, Ignores};
use swarmtrack_spatial::{Slot, prefetch};

use crate::fleet::{Fleet, Mode, NO_GROUP};

/// A group's drones at the start of this tick.
#[derive(Clone, Copy, Debug)]
pub(super) struct GroupAggregate {
    pub count: u32,
    position_sum: DVec3,
    velocity_sum: DVec3,
    /// Where one of its drones is. The center may be in a zone, but a drone is not.
    pub member: DVec3,
    pub flock: FlockId,
    pub profile: u32,
    /// The room that its drones take at their ease. The group fills this in, from its cache.
    pub footprint: Footprint,
    /// The corners of the box around its drones.
    low: DVec3,
    high: DVec3,
    pub is_holding: bool,
    /// These are the least among its drones, so that all can keep up.
    pub cruise_mps: f32,
    pub accel_mps2: f32,
    pub climb_mps: f32,
    pub descent_mps: f32,
    pub turn_mps2: f32,
    /// The greatest among its wings, or 0 if it has none.
    pub loiter_radius_m: f32,
    /// What all of its drones ignore.
    pub ignores: Ignores,
}

impl GroupAggregate {
    const EMPTY: Self = Self {
        count: 0,
        position_sum: DVec3::ZERO,
        velocity_sum: DVec3::ZERO,
        member: DVec3::ZERO,
        flock: FlockId(0),
        profile: 0,
        footprint: Footprint { radius_m: 0.0, half_height_m: 0.0 },
        low: DVec3::MAX,
        high: DVec3::MIN,
        is_holding: false,
        cruise_mps: f32::MAX,
        accel_mps2: f32::MAX,
        climb_mps: f32::MAX,
        descent_mps: f32::MAX,
        turn_mps2: f32::MAX,
        loiter_radius_m: 0.0,
        ignores: Ignores { drones: true, zones: true, airspace: true },
    };

    /// One for each group number, which is empty for a group that is not wanted. It adds
    /// in the order of the batches, which no thread count changes.
    pub fn of_all(
        fleet: &Fleet,
        group_count: usize,
        is_wanted: impl Fn(usize) -> bool + Sync,
    ) -> Vec<Self> {
        let mut aggregates = vec![Self::EMPTY; group_count];
        let runs =
            fleet.runs().map(|(at, lanes)| (fleet.states[at].groups()[lanes.start], at, lanes));
        let runs: Vec<_> =
            runs.filter(|&(group, ..)| group != NO_GROUP && is_wanted(group as usize)).collect();
        for (place, (group, at, lanes)) in runs.iter().enumerate() {
            // Groups are numbered in the mission's order, and so lie all over the table.
            if let Some(&(group, at, _)) = runs.get(place + 4) {
                prefetch(&aggregates[group as usize]);
                fleet.prefetch(Slot::new(at, 0));
            }
            if let Some((_, at, lanes)) = runs.get(place + 2) {
                fleet.profiles.prefetch(fleet.states[*at].profile[lanes.start]);
            }
            aggregates[*group as usize].add_lanes(fleet, *at, lanes.clone());
        }
        aggregates
    }

    /// Adds some drones of one batch, which have the same profile.
    fn add_lanes(&mut self, fleet: &Fleet, at: usize, lanes: Range<usize>) {
        let (batch, slot) = (&fleet.index.batches()[at], Slot::new(at, lanes.start));
        if self.count == 0 || self.profile != fleet.profile_number(slot) {
            self.add_profile(fleet, fleet.profile_number(slot));
            (self.member, self.flock) = (fleet.position(slot), fleet.id(slot).flock);
            self.is_holding = matches!(fleet.mode(slot), Mode::Hold(_));
        }
        let (offsets, bounds) = batch.sum_and_bounds(lanes.clone());
        let velocities: Vec3 = lanes.clone().map(|lane| batch.velocity.get(lane)).sum();
        let anchor = batch.anchor.as_dvec3();
        self.count += lanes.len() as u32;
        self.position_sum += anchor * lanes.len() as f64 + offsets.as_dvec3();
        self.velocity_sum += velocities.as_dvec3();
        self.low = self.low.min(anchor + bounds.low.as_dvec3());
        self.high = self.high.max(anchor + bounds.high.as_dvec3());
    }

    /// Of some drones that need not be a group yet. It has no footprint and no extent.
    pub fn of(slots: &[Slot], fleet: &Fleet) -> Self {
        let (member, flock) = (fleet.position(slots[0]), fleet.id(slots[0]).flock);
        let mut sum = Self { count: slots.len() as u32, member, flock, ..Self::EMPTY };
        for &slot in slots {
            sum.add_profile(fleet, fleet.profile_number(slot));
            sum.position_sum += fleet.position(slot);
            sum.velocity_sum += fleet.index.body(slot).velocity.as_dvec3();
        }
        sum
    }

    /// The same group, as if it were at this point.
    pub fn at(&self, point: DVec3) -> Self {
        Self { position_sum: point * f64::from(self.count), member: point, ..*self }
    }

    fn add_profile(&mut self, fleet: &Fleet, profile: u32) {
        let tuning = &fleet.profiles.tunings()[profile as usize];
        self.profile = profile;
        self.cruise_mps = self.cruise_mps.min(tuning.cruise_mps);
        self.accel_mps2 = self.accel_mps2.min(tuning.max_accel_mps2);
        self.climb_mps = self.climb_mps.min(tuning.max_climb_mps);
        self.descent_mps = self.descent_mps.min(tuning.max_descent_mps);
        self.turn_mps2 = self.turn_mps2.min(tuning.max_turn_mps2);
        self.loiter_radius_m = self.loiter_radius_m.max(tuning.loiter_radius_m);
        let ignores = fleet.profiles.get(profile).ignores;
        self.ignores.drones &= ignores.drones;
        self.ignores.zones &= ignores.zones;
        self.ignores.airspace &= ignores.airspace;
    }

    /// Its greatest vertical speed: downward if `direction` is negative, and else upward.
    pub fn vertical_mps(&self, direction: f64) -> f64 {
        (if direction < 0.0 { self.descent_mps } else { self.climb_mps }).into()
    }

    pub fn has_wings(&self) -> bool {
        self.loiter_radius_m > 0.0
    }

    /// No two of its drones are further apart.
    pub fn extent_m(&self) -> f64 {
        self.low.distance(self.high)
    }

    pub fn center(&self) -> DVec3 {
        self.position_sum / f64::from(self.count)
    }

    pub fn velocity(&self) -> DVec3 {
        self.velocity_sum / f64::from(self.count)
    }
}
