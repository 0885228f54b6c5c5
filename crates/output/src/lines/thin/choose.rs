//! Chooses a track's waypoints, for a tolerance or for a greatest number of them.
//!
//! Each sample is measured against where the waypoints put the drone at that time, so a hover or a
//! change of speed is kept too. Every function takes `required`: the indices that must be among
//! the waypoints, in rising order, from the track's first to its last.

use std::collections::BinaryHeap;

use super::leg::{Track, split_point};

/// Each round halves the range that the least error may be in, so this finds it to within 1%.
const SEARCH_ROUNDS: usize = 8;
/// How often a waypoint is moved afterwards, and how many places are spread out for it to try.
const SHIFT_ROUNDS: usize = 6;
const SHIFT_PLACES: usize = 32;

/// Some of a track's samples.
#[derive(Clone, Debug, Default)]
pub(super) struct Waypoints {
    /// In rising order.
    pub indices: Vec<usize>,
    /// The greatest distance of any sample from them.
    pub error_m: f64,
}

/// Waypoints that stay within `tolerance_m`, by Douglas and Peucker's method.
pub(super) fn within(track: Track<'_>, required: &[usize], tolerance_m: f64) -> Waypoints {
    let mut kept = Waypoints { indices: vec![0], error_m: 0.0 };
    // The ends of the legs that are still to check, the nearest last.
    let mut ends: Vec<usize> = required[1..].iter().rev().copied().collect();
    let mut start = 0;
    while let Some(&end) = ends.last() {
        let (farthest, error_m) = track.farthest(start, end);
        if error_m > tolerance_m {
            ends.push(split_point(start, farthest, end));
        } else {
            kept.indices.push(end);
            kept.error_m = kept.error_m.max(error_m);
            ends.pop();
            start = end;
        }
    }
    kept
}

/// At most `count` waypoints, with nearly the least error that so many allow. It takes fewer once
/// the error is down to `enough_m`.
///
/// The exact answer takes cubic time. Instead this searches for the least limit at which legs that
/// are each as long as possible reach the end in time, and then spends any waypoints left over.
pub(super) fn at_most(
    track: Track<'_>,
    required: &[usize],
    count: usize,
    enough_m: f64,
) -> Waypoints {
    let split = split_worst(track, required, count, enough_m);
    if split.error_m <= enough_m {
        return split;
    }
    let (mut low_m, mut high_m, mut found) = (0.0_f64, split.error_m, None);
    for _ in 0..SEARCH_ROUNDS {
        let limit_m = low_m.midpoint(high_m);
        match longest_legs(track, required, count, limit_m) {
            Some(indices) => (high_m, found) = (limit_m, Some(indices)),
            None => low_m = limit_m,
        }
    }
    let mut best = found.map_or(split, |indices| split_worst(track, &indices, count, enough_m));
    shift_worst_leg(track, required, &mut best);
    // A waypoint is left over if splitting at the farthest sample made things worse. It may still
    // help somewhere else on that leg.
    let has_spare = best.indices.len() < count && best.error_m > enough_m;
    let is_worst = |&[from, to]: &[usize; 2]| track.farthest(from, to).1 >= best.error_m;
    if has_spare && let Some(leg) = best.indices.array_windows().position(is_worst) {
        let mut trial = best.clone();
        trial.indices.insert(leg + 1, best.indices[leg].midpoint(best.indices[leg + 1]));
        shift_worst_leg(track, required, &mut trial);
        if trial.error_m < best.error_m {
            return trial;
        }
    }
    best
}

/// Moves an end of the worst leg to a better place between its neighbors, a few times. On a track
/// that doubles back, a longer leg can fit where a shorter one did not, and the search misses that.
fn shift_worst_leg(track: Track<'_>, required: &[usize], waypoints: &mut Waypoints) {
    let leg_m = |start, end| track.farthest(start, end).1;
    let indices = &mut waypoints.indices;
    let mut legs_m: Vec<f64> = indices.array_windows().map(|&[from, to]| leg_m(from, to)).collect();
    for _ in 0..SHIFT_ROUNDS {
        let Some(worst) = (0..legs_m.len()).max_by(|&a, &b| legs_m[a].total_cmp(&legs_m[b])) else {
            return;
        };
        let (mut limit_m, mut best) = (legs_m[worst], None);
        for end in [worst, worst + 1]
            .into_iter()
            .filter(|&end| required.binary_search(&indices[end]).is_err())
        {
            let (before, after) = (indices[end - 1], indices[end + 1]);
            let (now, stride) = (indices[end], (after - before).div_ceil(SHIFT_PLACES));
            // Places all along, and places nearby that refine the last round's choice.
            let nearby = (0..=stride.ilog2())
                .flat_map(|power| [now.saturating_sub(1 << power), now + (1 << power)]);
            let places = (before + 1..after).step_by(stride).chain(nearby);
            for place in places.filter(|&place| before < place && place < after) {
                if track.fits(before, place, limit_m) && track.fits(place, after, limit_m) {
                    let errors_m = [leg_m(before, place), leg_m(place, after)];
                    if errors_m[0].max(errors_m[1]) < limit_m {
                        (limit_m, best) =
                            (errors_m[0].max(errors_m[1]), Some((end, place, errors_m)));
                    }
                }
            }
        }
        let Some((end, place, errors_m)) = best else { break };
        indices[end] = place;
        legs_m[end - 1..=end].copy_from_slice(&errors_m);
    }
    waypoints.error_m = legs_m.into_iter().fold(0.0, f64::max);
}

/// Splits the leg with the greatest error again and again, up to `count` waypoints or until the
/// error is down to `enough_m`. A split can make the error worse, so it returns the best stage.
pub(super) fn split_worst(
    track: Track<'_>,
    required: &[usize],
    count: usize,
    enough_m: f64,
) -> Waypoints {
    // The bits of a float that is not negative sort as the float does.
    let leg = |start, end| {
        let (farthest, error_m) = track.farthest(start, end);
        (error_m.to_bits(), start, farthest, end)
    };
    let mut legs: BinaryHeap<_> =
        required.array_windows().map(|&[from, to]| leg(from, to)).collect();
    let mut indices = required.to_vec();
    let (mut best_count, mut best_m) = (indices.len(), f64::INFINITY);
    loop {
        // A track of one vertex has no leg, and no error.
        let (error_bits, start, farthest, end) = legs.pop().unwrap_or_default();
        let error_m = f64::from_bits(error_bits);
        if error_m <= best_m {
            (best_count, best_m) = (indices.len(), error_m);
        }
        if indices.len() >= count || error_m <= enough_m {
            break;
        }
        let split = split_point(start, farthest, end);
        indices.push(split);
        legs.extend([leg(start, split), leg(split, end)]);
    }
    indices.truncate(best_count);
    indices.sort_unstable();
    Waypoints { indices, error_m: best_m }
}

/// Makes each leg in turn as long as `limit_m` allows. `None` if that takes over `count` waypoints.
fn longest_legs(
    track: Track<'_>,
    required: &[usize],
    count: usize,
    limit_m: f64,
) -> Option<Vec<usize>> {
    let (mut indices, mut start) = (vec![0], 0);
    for &stop in &required[1..] {
        while start < stop {
            if indices.len() == count {
                return None;
            }
            start = farthest_end(track, start, stop, limit_m);
            indices.push(start);
        }
    }
    Some(indices)
}

/// A late sample, up to `stop`, that one leg from `start` reaches within `limit_m`. It doubles the
/// leg until that fails, and then bisects.
fn farthest_end(track: Track<'_>, start: usize, stop: usize, limit_m: f64) -> usize {
    let (mut reached, mut failed) = (start + 1, None);
    while reached + 1 < failed.unwrap_or(stop + 1) {
        let end = match failed {
            Some(failed) => reached.midpoint(failed),
            None => stop.min(2 * reached - start),
        };
        if track.fits(start, end, limit_m) {
            reached = end;
        } else {
            failed = Some(end);
        }
    }
    reached
}
