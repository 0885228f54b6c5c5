//! Gives each drone its number, from which its port and its system id follow.

use std::collections::BTreeMap;
use std::ops::Range;

use swarmtrack_mission::Plan;
use swarmtrack_model::{DroneId, FlockId};

/// The drones of the mission's `flocks` are numbered in its order, whenever they appear. Those that
/// commands add follow, in the order in which they do. No number is used twice.
#[derive(Debug)]
pub struct Numbering {
    listed: BTreeMap<FlockId, Range<u64>>,
    next: u64,
}

impl Numbering {
    pub fn new(plan: &Plan, is_fed: impl Fn(FlockId) -> bool) -> Self {
        let (mut listed, mut next, mut first_flock) = (BTreeMap::new(), 0, 0);
        for spec in &plan.scenario.flocks {
            for copy in spec.flying_copies().filter(|copy| is_fed(FlockId(first_flock + copy))) {
                let end = next + u64::from(spec.size_of(copy));
                listed.insert(FlockId(first_flock + copy), next..end);
                next = end;
            }
            first_flock += spec.copies;
        }
        Self { listed, next }
    }

    /// How many numbers are given or reserved.
    pub fn count(&self) -> u64 {
        self.next
    }

    /// From 0. Call it once for each drone.
    pub fn assign(&mut self, drone: DroneId) -> u64 {
        let numbers = self.listed.get(&drone.flock).cloned();
        numbers.and_then(|mut numbers| numbers.nth(drone.number as usize - 1)).unwrap_or_else(
            || {
                self.next += 1;
                self.next - 1
            },
        )
    }
}
