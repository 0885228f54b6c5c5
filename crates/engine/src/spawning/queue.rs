//! The flocks that are yet to appear or to disappear.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use swarmtrack_model::{FlockId, FlockSpec};

use crate::navigation::Route;
use crate::params::Params;

/// A roster entry, with what its copies share.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct SpawnEntry {
    #[serde(with = "swarmtrack_model::snapshot::shared")]
    pub spec: Arc<FlockSpec>,
    #[serde(with = "swarmtrack_model::snapshot::shared")]
    pub route: Option<Arc<Route>>,
    pub profile: u32,
}

/// Drones of one flock that wait for their time, or for room.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct PendingSpawn {
    pub flock: FlockId,
    /// How many join a flock that is in the air. Without it, the flock itself is to appear.
    pub growth: Option<u32>,
    /// How often they have found no room.
    pub failures: u32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct SpawnQueue {
    /// It is only ever shared while flocks are being placed.
    pub(super) entries: Arc<Vec<SpawnEntry>>,
    /// Flocks that have not tried yet, by the tick of their start, which is before their end.
    scheduled: BTreeMap<u64, Vec<PendingSpawn>>,
    /// Growth, and flocks that have found no room, by the tick of their next try. Only these can be
    /// overtaken by their end or by a `resize`.
    pending: BTreeMap<u64, Vec<PendingSpawn>>,
    endings: BTreeMap<u64, Vec<Range<u32>>>,
    /// For flocks that have grown. A number is never used twice, or two tracks would share an id.
    last_numbers: BTreeMap<FlockId, u32>,
}

impl SpawnQueue {
    /// Queues each copy of an entry. `flocks` are their ids.
    pub(super) fn add(&mut self, entry: SpawnEntry, flocks: Range<u32>, now: u64, params: &Params) {
        let FlockSpec { start_s, stagger_s, end_s, .. } = *entry.spec;
        let start_s = start_s.max(params.time_s(now));
        let end = end_s.map_or(u64::MAX, |end_s| params.tick_at(end_s));
        for copy in entry.spec.flying_copies() {
            let flock = flocks.start + copy;
            let due = params.tick_at(start_s + f64::from(copy) * stagger_s).max(now);
            if due < end {
                let first_try = PendingSpawn { flock: FlockId(flock), growth: None, failures: 0 };
                self.scheduled.entry(due).or_default().push(first_try);
            }
        }
        if end_s.is_some() {
            self.endings.entry(end).or_default().push(flocks);
        }
        Arc::make_mut(&mut self.entries).push(entry);
    }

    /// The profile of each entry.
    pub fn profiles(&self) -> impl ExactSizeIterator<Item = u32> {
        self.entries.iter().map(|entry| entry.profile)
    }

    /// Has each of these flocks, which are in rising order, gain so many drones. That replaces any
    /// growth that it still waits for.
    pub fn grow(&mut self, growth: &[(FlockId, u32)], now: u64) {
        self.cancel(|pending| {
            growth.binary_search_by_key(&pending.flock, |&(flock, _)| flock).is_ok()
        });
        for &(flock, count) in growth.iter().filter(|&&(_, count)| count > 0) {
            self.postpone(PendingSpawn { flock, growth: Some(count), failures: 0 }, now);
        }
    }

    pub(super) fn postpone(&mut self, pending: PendingSpawn, until: u64) {
        self.pending.entry(until).or_default().push(pending);
    }

    fn cancel(&mut self, picks: impl Fn(&PendingSpawn) -> bool) {
        self.pending.values_mut().for_each(|all| all.retain(|pending| !picks(pending)));
    }

    pub(super) fn take_due(&mut self, now: u64) -> Vec<PendingSpawn> {
        self.scheduled.remove(&now).into_iter().chain(self.pending.remove(&now)).flatten().collect()
    }

    /// The flocks whose time is over, and those of them that never found room.
    pub(super) fn take_ended(&mut self, now: u64) -> (Vec<Range<u32>>, Vec<PendingSpawn>) {
        let Some(ended) = self.endings.remove(&now) else { return Default::default() };
        // Entries are added in the order of their ids.
        let is_over = |&PendingSpawn { flock, .. }: &PendingSpawn| {
            let next = ended.get(ended.partition_point(|flocks| flocks.end <= flock.0));
            next.is_some_and(|flocks| flocks.contains(&flock.0))
        };
        let crowded_out = self.crowded_out().filter(is_over).collect();
        self.cancel(is_over);
        (ended, crowded_out)
    }

    /// Those whose time has come, but not their room.
    pub(super) fn crowded_out(&self) -> impl Iterator<Item = PendingSpawn> {
        self.pending.values().flatten().copied().filter(|pending| pending.failures > 0)
    }

    /// The numbers of so many more drones of a flock that was declared with `size`.
    pub(super) fn new_numbers(&mut self, flock: FlockId, size: u32, count: u32) -> Range<u32> {
        let last = self.last_numbers.entry(flock).or_insert(size);
        let first = last.saturating_add(1);
        *last = last.saturating_add(count);
        first..last.saturating_add(1)
    }
}
