//! Finds the effectors that may act on a batch: by whom they select first, and then by where they reach.

use std::collections::BTreeMap;

use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};
use swarmtrack_model::{DroneId, Effector, FlockId, Members};

use crate::fleet::Fleet;
use crate::named_list::Key;

/// The half side of the box of an effector that reaches everywhere.
const EVERYWHERE_M: f64 = 1e8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Target {
    Everyone,
    /// All copies of the entry whose first flock this is.
    Copies(FlockId),
    Flock(FlockId),
    Drone(DroneId),
}

type Reach = GeomWithData<Rectangle<[f64; 2]>, Key>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct EffectorIndex(BTreeMap<Target, RTree<Reach>>);

impl EffectorIndex {
    pub fn insert(&mut self, key: Key, effector: &Effector, members: &Members) {
        for target in targets(members) {
            self.0.entry(target).or_default().insert(reach(key, effector));
        }
    }

    pub fn remove(&mut self, key: Key, effector: &Effector, members: &Members) {
        for target in targets(members) {
            let Some(reaches) = self.0.get_mut(&target) else { continue };
            reaches.remove(&reach(key, effector));
            if reaches.size() == 0 {
                self.0.remove(&target);
            }
        }
    }

    /// Lists, in rising order, the effectors that select a drone of this batch and may reach it.
    pub fn find(&self, fleet: &Fleet, batch: usize, found: &mut Vec<Key>) {
        found.clear();
        let ids = &fleet.states[batch].id[..fleet.index.batches()[batch].len()];
        let bounds = fleet.index.places().bounds(batch);
        let [low, high] = [bounds.low, bounds.high].map(|it| it.truncate().as_dvec2().to_array());
        let mut look_up = |target| {
            if let Some(reaches) = self.0.get(&target) {
                let near = reaches.locate_in_envelope_intersecting(AABB::from_corners(low, high));
                found.extend(near.map(|reach| reach.data));
            }
        };
        look_up(Target::Everyone);
        // Targets sort from the widest to the narrowest, so the last tells which kinds to look for.
        let narrowest = self.0.last_key_value().map_or(Target::Everyone, |(&target, _)| target);
        if narrowest != Target::Everyone {
            for flock in ids.chunk_by(|one, next| one.flock == next.flock).map(|run| run[0].flock) {
                look_up(Target::Copies(FlockId(fleet.roster.entry(flock).flocks.start)));
                look_up(Target::Flock(flock));
            }
        }
        if matches!(narrowest, Target::Drone(_)) {
            ids.iter().for_each(|&drone| look_up(Target::Drone(drone)));
        }
        found.sort_unstable();
        found.dedup();
    }
}

fn targets(members: &Members) -> Vec<Target> {
    match members {
        Members::Everyone => vec![Target::Everyone],
        Members::Flocks(flocks) => match flocks.len() {
            0 => Vec::new(),
            1 => vec![Target::Flock(FlockId(flocks.start))],
            _ => vec![Target::Copies(FlockId(flocks.start))],
        },
        Members::Drones(drones) => drones.iter().copied().map(Target::Drone).collect(),
    }
}

fn reach(key: Key, effector: &Effector) -> Reach {
    let (at, radius_m) =
        effector.at.zip(effector.radius_m).unwrap_or((Default::default(), EVERYWHERE_M));
    let (low, high) = (at.truncate() - radius_m, at.truncate() + radius_m);
    Reach::new(Rectangle::from_corners(low.into(), high.into()), key)
}
