//! The pairs of drones that may come within some distance during a tick.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use glam::DVec3;
use rayon::prelude::*;
use swarmtrack_model::{DroneId, Members};

use crate::Tick;
use crate::parabola::Parabola;

/// The most pairs that one rule follows at once.
pub const MAX_PAIRS: usize = 2_000_000;
const ROWS_PER_TASK: usize = 2048;

/// The caller's search serves the ticks of this long. For longer it would list too many pairs in vain.
const MOST_SPAN_S: f64 = 0.35;

/// What the caller's search last found.
#[derive(Debug, Default)]
pub(crate) struct Shortlist {
    /// None if they were too many.
    pairs: Option<Vec<(u32, u32)>>,
    drones: Arc<[DroneId]>,
    until_s: f64,
}

impl Shortlist {
    /// Searches again if its time is over, or if a drone has come or gone.
    fn pairs(&mut self, tick: &Tick<'_>, range_m: f64) -> Option<&[(u32, u32)]> {
        let Tick { start_s, length_s, drones, near_pairs, .. } = *tick;
        if start_s + length_s > self.until_s || !Arc::ptr_eq(&self.drones, drones) {
            // A microsecond covers the rounding of the ticks' times.
            let span_s = length_s.max(MOST_SPAN_S - MOST_SPAN_S % length_s) + 1e-6;
            let pairs = near_pairs?(range_m, span_s, MAX_PAIRS);
            *self = Self { pairs, drones: Arc::clone(drones), until_s: start_s + span_s };
        }
        self.pairs.as_deref()
    }
}

/// A drone in a strip that runs west to east.
#[derive(Clone, Copy)]
struct StripEntry {
    strip: i32,
    row: u32,
    position: DVec3,
}

impl StripEntry {
    fn is_before(&self, strip: i32, east_m: f64) -> bool {
        (self.strip, self.position.x) < (strip, east_m)
    }
}

/// Finds the pairs that have one drone from each selection, may come within `range_m` along every
/// axis and within `farthest_m` in all, and pass `may_meet`. A pair is two rows, the lower first, and the list is sorted.
/// Returns `None` if there are more than [`MAX_PAIRS`].
pub(crate) fn near_pairs(
    tick: &Tick<'_>,
    (sides, shortlist): (&[Members; 2], &mut Shortlist),
    (range_m, farthest_m): (DVec3, f64),
    may_meet: impl Fn(usize, usize) -> bool + Sync,
) -> Option<Vec<(u32, u32)>> {
    // The caller's search knows no selections, so with them it could list many pairs in vain.
    let is_for_all = sides.iter().all(|side| *side == Members::Everyone);
    let listed = if is_for_all { shortlist.pairs(tick, farthest_m) } else { None };
    let mut pairs = match listed {
        Some(pairs) => (pairs.par_iter().with_min_len(ROWS_PER_TASK).copied())
            .filter(|&(one, other)| may_meet(one as usize, other as usize))
            .collect(),
        None => search_strips(tick, sides, range_m, may_meet)?,
    };
    pairs.par_sort_unstable();
    Some(pairs)
}

/// The same in no order, by sorting the drones into strips.
fn search_strips(
    tick: &Tick<'_>,
    [one, other]: &[Members; 2],
    range_m: DVec3,
    may_meet: impl Fn(usize, usize) -> bool + Sync,
) -> Option<Vec<(u32, u32)>> {
    let drones = tick.drones;
    let rows = || (0..drones.len()).into_par_iter().with_min_len(ROWS_PER_TASK);
    let reach = |row| Parabola::of((tick.motion)(row), tick.length_s).reach_m();
    let range_m = range_m + 2.0 * rows().map(reach).reduce(|| 0.0, f64::max);
    let sorted = |members: &Members| {
        let entries = rows().filter(|&row| members.contains(drones[row])).map(|row| {
            let position = (tick.motion)(row).position;
            StripEntry { strip: (position.y / range_m.y).floor() as i32, row: row as u32, position }
        });
        let mut entries: Vec<_> = entries.collect();
        entries.par_sort_unstable_by(|one, other| {
            one.strip.cmp(&other.strip).then(one.position.x.total_cmp(&other.position.x))
        });
        entries
    };
    let sources = sorted(one);
    let others = (one != other).then(|| sorted(other));
    // With one selection on both sides, only the southern drone looks for the pair, so it is found once.
    let strips: &[i32] = if others.is_some() { &[-1, 0, 1] } else { &[0, 1] };
    let targets = others.as_ref().unwrap_or(&sources);
    let is_found_by_other = |source: &StripEntry, target: &StripEntry| match others {
        Some(_) => {
            target.row <= source.row
                && one.contains(drones[target.row as usize])
                && other.contains(drones[source.row as usize])
        }
        None => target.strip == source.strip && target.row <= source.row,
    };

    // Whether the count passes the bound does not depend on the order of the tasks.
    let count = AtomicUsize::new(0);
    let tasks = sources.par_chunks(ROWS_PER_TASK).map(|sources| {
        let mut pairs = Vec::new();
        for step in strips {
            let window = |entry: &StripEntry| (entry.strip + step, entry.position.x - range_m.x);
            let (strip, west_m) = window(&sources[0]);
            let mut first = targets.partition_point(|target| target.is_before(strip, west_m));
            for source in sources {
                let (strip, west_m) = window(source);
                first +=
                    targets[first..].iter().take_while(|it| it.is_before(strip, west_m)).count();
                let east_m = source.position.x + range_m.x;
                let before = pairs.len();
                for target in targets[first..].iter().take_while(|it| it.is_before(strip, east_m)) {
                    if (target.position - source.position).abs().cmple(range_m).all()
                        && !is_found_by_other(source, target)
                        && may_meet(source.row as usize, target.row as usize)
                    {
                        pairs.push((source.row.min(target.row), source.row.max(target.row)));
                    }
                }
                let added = pairs.len() - before;
                if added > 0 && count.fetch_add(added, Ordering::Relaxed) + added > MAX_PAIRS {
                    return None;
                }
            }
        }
        Some(pairs)
    });
    Some(tasks.collect::<Option<Vec<_>>>()?.concat())
}
