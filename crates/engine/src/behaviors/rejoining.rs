//! Brings a roaming flock together again after it has split.
//!
//! Cohesion reaches only as far as a drone sees. Beyond that, a drone that is far from the center of its
//! flock is drawn toward it, as starlings are to their roost (Hildenbrandt, Carere and Hemelrijk 2010).

use std::collections::HashMap;

use glam::Vec3;
use swarmtrack_model::FlockId;
use swarmtrack_spatial::Triples;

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
        let flocks = sum_up(fleet, &places);
        self.pulls.extend(fleet.index.batches().iter().zip(&fleet.states).map(
            |(batch, states)| {
                let mut pulls: Option<Box<Triples>> = None;
                for lane in (0..batch.len()).filter(|&lane| states.mode(lane) == Mode::Roam) {
                    let flock = &flocks[places.get(states.id[lane].flock)];
                    let tuning = &fleet.profiles.tunings()[states.profile[lane] as usize];
                    let home = flock.first - batch.anchor + flock.offset_sum / flock.count
                        - batch.offset.get(lane);
                    let free_m = FREE_RADII * tuning.flock_radius_m;
                    if home.length_squared() > free_m * free_m
                        && !flock.is_mixed
                        && tuning.rejoin_gain > 0.0
                    {
                        let share = ((home.length() - free_m) / RAMP_M).min(1.0);
                        pulls
                            .get_or_insert_default()
                            .set(lane, home.normalize() * (share * tuning.rejoin_gain * PULL_MPS));
                    }
                }
                pulls
            },
        ));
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

fn sum_up(fleet: &Fleet, places: &FlockPlaces) -> Vec<Roamers> {
    let mut flocks = vec![Roamers::default(); places.count()];
    for (batch, states) in fleet.index.batches().iter().zip(&fleet.states) {
        for lane in (0..batch.len()).filter(|&lane| states.mode(lane) == Mode::Roam) {
            let flock = &mut flocks[places.get(states.id[lane].flock)];
            if flock.count == 0.0 {
                (flock.first, flock.kind) = (batch.anchor, batch.kind[lane]);
            }
            flock.count += 1.0;
            flock.offset_sum += batch.anchor - flock.first + batch.offset.get(lane);
            flock.is_mixed |= flock.kind != batch.kind[lane];
        }
    }
    flocks
}
