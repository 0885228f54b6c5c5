//! Brings a roaming flock together again after it has split.
//!
//! Cohesion reaches only as far as a drone sees. Beyond that, a drone that is far from the center of its
//! flock is drawn toward it, as starlings are to their roost (Hildenbrandt, Carere and Hemelrijk 2010).

use std::collections::HashMap;
use std::ops::Range;

use glam::Vec3;
use rayon::prelude::*;
use swarmtrack_model::FlockId;
use swarmtrack_spatial::{Bounds, Triples};

use super::context::BehaviorContext;
use crate::fleet::{Fleet, Mode};

/// The full pull at cohesion 1.
const PULL_MPS: f32 = 4.5;

/// The pull starts at this many times the flock's radius from its center, and grows over this distance.
const FREE_RADII: f32 = 1.6;
const RAMP_M: f32 = 14.0;

/// The roaming drones of one flock.
#[derive(Clone, Copy, Default)]
struct Roamers {
    count: f32,
    /// Positions are summed from the first drone's, to keep their precision.
    first: Vec3,
    offset_sum: Vec3,
    kind: u32,
    /// A flock whose drones no longer look alike is meant to stay apart.
    is_mixed: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Rejoining {
    /// For each batch that has a drone to pull, each drone's pull.
    pulls: Vec<Option<Box<Triples>>>,
    /// The fleet's layout that they are for.
    layout: u64,
}

impl Rejoining {
    pub fn pulls(&self) -> &[Option<Box<Triples>>] {
        &self.pulls
    }

    /// Works the pulls out anew each second, and whenever drones have changed their slots.
    pub(super) fn refresh(
        &mut self,
        BehaviorContext { fleet, is_whole_second, .. }: BehaviorContext,
    ) {
        if std::mem::replace(&mut self.layout, fleet.layout) == fleet.layout && !is_whole_second {
            return;
        }
        self.pulls.clear();
        let rejoins = |&profile: &u32| fleet.profiles.tunings()[profile as usize].rejoin_gain > 0.0;
        if !fleet.states.iter().flat_map(|states| &states.profile).any(rejoins) {
            return;
        }
        let places = FlockPlaces::of(fleet);
        let roams =
            |(at, lanes): &(usize, Range<usize>)| fleet.states[*at].mode(lanes.start) == Mode::Roam;
        let runs: Vec<_> =
            fleet.runs().filter(roams).map(|run| Run::of(fleet, run, &places)).collect();
        let mut flocks = vec![Roamers::default(); places.count()];
        runs.iter().for_each(|run| flocks[run.flock].add(run));
        self.pulls.resize(fleet.states.len(), None);
        for run in &runs {
            let (flock, tuning) =
                (&flocks[run.flock], &fleet.profiles.tunings()[run.profile as usize]);
            let center = flock.first - run.anchor + flock.offset_sum / flock.count;
            let free_m = FREE_RADII * tuning.flock_radius_m;
            let farthest = (center - run.bounds.low).max(run.bounds.high - center);
            if flock.is_mixed
                || tuning.rejoin_gain <= 0.0
                || farthest.length_squared() <= free_m * free_m
            {
                continue;
            }
            for lane in run.lanes.clone() {
                let home = center - fleet.index.batches()[run.at].offset.get(lane);
                if home.length_squared() > free_m * free_m {
                    let share = ((home.length() - free_m) / RAMP_M).min(1.0);
                    let pull = home.normalize() * (share * tuning.rejoin_gain * PULL_MPS);
                    self.pulls[run.at].get_or_insert_default().set(lane, pull);
                }
            }
        }
    }
}

/// Roaming drones of one flock that are in consecutive lanes of one batch.
struct Run {
    at: usize,
    lanes: Range<usize>,
    /// Its flock's place in the table.
    flock: usize,
    profile: u32,
    kind: u32,
    anchor: Vec3,
    /// These are of their offsets from the anchor.
    offset_sum: Vec3,
    bounds: Bounds,
}

impl Run {
    fn of(fleet: &Fleet, (at, lanes): (usize, Range<usize>), places: &FlockPlaces) -> Self {
        let (batch, states, first) = (&fleet.index.batches()[at], &fleet.states[at], lanes.start);
        let (offset_sum, bounds) = batch.sum_and_bounds(lanes.clone());
        let (flock, profile) = (places.get(states.id[first].flock), states.profile[first]);
        Self {
            at,
            lanes,
            flock,
            profile,
            kind: batch.kind[first],
            anchor: batch.anchor,
            offset_sum,
            bounds,
        }
    }
}

impl Roamers {
    fn add(&mut self, run: &Run) {
        if self.count == 0.0 {
            (self.first, self.kind) = (run.anchor, run.kind);
        }
        self.count += run.lanes.len() as f32;
        self.offset_sum += (run.anchor - self.first) * run.lanes.len() as f32 + run.offset_sum;
        self.is_mixed |= self.kind != run.kind;
    }
}

/// Where each flock in the air is in a table of flocks.
enum FlockPlaces {
    /// Each at its id. This many have been declared.
    ById(usize),
    /// Where most flocks have gone or are yet to come, only the others have a place.
    Listed(HashMap<FlockId, usize>),
}

impl FlockPlaces {
    fn of(fleet: &Fleet) -> Self {
        let declared = fleet.roster.entries().last().map_or(0, |last| last.flocks.end as usize);
        if declared <= 4 * fleet.count() {
            return Self::ById(declared);
        }
        let mut places = HashMap::new();
        for slot in fleet.index.slots() {
            let next = places.len();
            places.entry(fleet.id(slot).flock).or_insert(next);
        }
        Self::Listed(places)
    }

    fn count(&self) -> usize {
        match self {
            Self::ById(count) => *count,
            Self::Listed(places) => places.len(),
        }
    }

    fn get(&self, flock: FlockId) -> usize {
        match self {
            Self::ById(_) => flock.0 as usize,
            Self::Listed(places) => places[&flock],
        }
    }
}
