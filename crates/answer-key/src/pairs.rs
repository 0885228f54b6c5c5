//! The pairs of drones that may come within some distance during a tick.

use std::sync::atomic::{AtomicUsize, Ordering};

use glam::DVec3;
use rayon::prelude::*;
use swarmtrack_model::Members;

use crate::Tick;
use crate::path::Path;

/// The most pairs that one rule follows at once.
pub const MAX_PAIRS: usize = 2_000_000;
const ROWS_PER_TASK: usize = 2048;

/// A drone in a strip that runs west to east.
#[derive(Clone, Copy)]
struct Spot {
    strip: i32,
    row: u32,
    position: DVec3,
}

impl Spot {
    fn is_before(&self, strip: i32, east_m: f64) -> bool {
        (self.strip, self.position.x) < (strip, east_m)
    }
}

/// The rows, lesser first and in rising order, of the pairs with a drone from each side that may
/// get within `range_m` along every axis and that `may_meet`. `None` if there are too many.
pub(crate) fn near_pairs(
    tick: &Tick<'_>,
    [one, other]: &[Members; 2],
    range_m: DVec3,
    may_meet: impl Fn(usize, usize) -> bool + Sync,
) -> Option<Vec<(u32, u32)>> {
    let drones = &tick.motion.drones;
    let rows = || (0..drones.len()).into_par_iter().with_min_len(ROWS_PER_TASK);
    let reach = |row| Path::of(tick.motion, row, tick.length_s).reach_m();
    let range_m = range_m + 2.0 * rows().map(reach).reduce(|| 0.0, f64::max);
    let sorted = |members: &Members| {
        let spots = rows().filter(|&row| members.contains(drones[row])).map(|row| {
            let position = tick.motion.position[row];
            Spot { strip: (position.y / range_m.y).floor() as i32, row: row as u32, position }
        });
        let mut spots: Vec<_> = spots.collect();
        spots.par_sort_unstable_by(|one, other| {
            one.strip.cmp(&other.strip).then(one.position.x.total_cmp(&other.position.x))
        });
        spots
    };
    let seekers = sorted(one);
    let others = (one != other).then(|| sorted(other));
    // Among equals, the drone in the southern strip finds the pair.
    let strips: &[i32] = if others.is_some() { &[-1, 0, 1] } else { &[0, 1] };
    let targets = others.as_ref().unwrap_or(&seekers);
    let is_found_by_other = |seeker: &Spot, target: &Spot| match others {
        Some(_) => {
            target.row <= seeker.row
                && one.contains(drones[target.row as usize])
                && other.contains(drones[seeker.row as usize])
        }
        None => target.strip == seeker.strip && target.row <= seeker.row,
    };

    // Whether the count passes the bound does not depend on the order of the tasks.
    let count = AtomicUsize::new(0);
    let tasks = seekers.par_chunks(ROWS_PER_TASK).map(|seekers| {
        let mut pairs = Vec::new();
        for step in strips {
            let window = |spot: &Spot| (spot.strip + step, spot.position.x - range_m.x);
            let (strip, west_m) = window(&seekers[0]);
            let mut first = targets.partition_point(|target| target.is_before(strip, west_m));
            for seeker in seekers {
                let (strip, west_m) = window(seeker);
                first +=
                    targets[first..].iter().take_while(|it| it.is_before(strip, west_m)).count();
                let east_m = seeker.position.x + range_m.x;
                let before = pairs.len();
                for target in targets[first..].iter().take_while(|it| it.is_before(strip, east_m)) {
                    if (target.position - seeker.position).abs().cmple(range_m).all()
                        && !is_found_by_other(seeker, target)
                        && may_meet(seeker.row as usize, target.row as usize)
                    {
                        pairs.push((seeker.row.min(target.row), seeker.row.max(target.row)));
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
    let mut pairs = tasks.collect::<Option<Vec<_>>>()?.concat();
    pairs.par_sort_unstable();
    Some(pairs)
}
