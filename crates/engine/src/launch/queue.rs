//! The flocks that are yet to appear or to disappear.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use glam::DVec3;
use swarmtrack_model::{FlockId, FlockSpec};

/// A roster entry, with what its copies share.
#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub spec: Arc<FlockSpec>,
    pub route: Arc<[DVec3]>,
    pub profile: u32,
}

/// Drones of one flock that wait for their time, or for room.
#[derive(Clone, Copy, Debug)]
pub(super) struct Waiting {
    pub flock: FlockId,
    /// How many join a flock that is in the air. Without it, the flock itself is to appear.
    pub growth: Option<u32>,
    /// How often they have found no room.
    pub failures: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Launches {
    pub(super) entries: Vec<Entry>,
    /// By the tick of their next try.
    waiting: BTreeMap<u64, Vec<Waiting>>,
    endings: BTreeMap<u64, Vec<Range<u32>>>,
    /// For flocks that have grown. A number is never used twice, or two tracks would share an id.
    last_numbers: BTreeMap<FlockId, u32>,
}

impl Launches {
    pub(super) fn add(&mut self, entry: Entry, flocks: Range<u32>, now: u64, tick_hz: u32) {
        // A time that is a tick's but for rounding means that tick.
        let tick_at = |t_s: f64| (t_s * f64::from(tick_hz) - 1e-6).ceil() as u64;
        let FlockSpec { start_s, stagger_s, end_s, .. } = *entry.spec;
        let start_s = start_s.max(now as f64 / f64::from(tick_hz));
        let end = end_s.map_or(u64::MAX, tick_at);
        for copy in entry.spec.flying_copies() {
            let flock = flocks.start + copy;
            let due = tick_at(start_s + f64::from(copy) * stagger_s).max(now);
            if due < end {
                self.postpone(Waiting { flock: FlockId(flock), growth: None, failures: 0 }, due);
            }
        }
        if end_s.is_some() {
            self.endings.entry(end).or_default().push(flocks);
        }
        self.entries.push(entry);
    }

    /// Has each of these flocks, which are in rising order, gain so many drones. That replaces any
    /// growth that it still waits for.
    pub fn grow(&mut self, growth: &[(FlockId, u32)], now: u64) {
        self.cancel(|waiting| {
            growth.binary_search_by_key(&waiting.flock, |&(flock, _)| flock).is_ok()
        });
        for &(flock, count) in growth.iter().filter(|&&(_, count)| count > 0) {
            self.postpone(Waiting { flock, growth: Some(count), failures: 0 }, now);
        }
    }

    pub(super) fn postpone(&mut self, waiting: Waiting, until: u64) {
        self.waiting.entry(until).or_default().push(waiting);
    }

    fn cancel(&mut self, picks: impl Fn(&Waiting) -> bool) {
        self.waiting.values_mut().for_each(|all| all.retain(|waiting| !picks(waiting)));
    }

    pub(super) fn take_due(&mut self, now: u64) -> Vec<Waiting> {
        self.waiting.remove(&now).unwrap_or_default()
    }

    /// The flocks whose time is over, and those of them that never found room.
    pub(super) fn take_ended(&mut self, now: u64) -> (Vec<Range<u32>>, Vec<Waiting>) {
        let Some(ended) = self.endings.remove(&now) else { return Default::default() };
        let is_over =
            |waiting: &Waiting| ended.iter().any(|flocks| flocks.contains(&waiting.flock.0));
        let crowded_out = self.crowded_out().filter(is_over).collect();
        self.cancel(is_over);
        (ended, crowded_out)
    }

    /// Those whose time has come, but not their room.
    pub(super) fn crowded_out(&self) -> impl Iterator<Item = Waiting> {
        self.waiting.values().flatten().copied().filter(|waiting| waiting.failures > 0)
    }

    /// The numbers of so many more drones of a flock that was declared with `size`.
    pub(super) fn number(&mut self, flock: FlockId, size: u32, count: u32) -> Range<u32> {
        let last = self.last_numbers.entry(flock).or_insert(size);
        let first = last.saturating_add(1);
        *last = last.saturating_add(count);
        first..last.saturating_add(1)
    }
}
