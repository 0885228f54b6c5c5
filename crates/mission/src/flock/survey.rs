//! Lays out the parallel lanes of a survey.

use geo::{ConvexHull, CoordsIter, LinesIter};
use glam::DVec2;
use swarmtrack_model::{FlockSpec, Region};

use crate::geometry::ring_around;

pub(super) const MOST_LANES: usize = 10_000;

/// If the outline's corners times the lanes are more than this, its convex hull is covered instead.
const MOST_WORK: usize = 20_000_000;

/// A wing's turns are planned at this share of its limit, as a pattern's are.
const TURN_EFFORT: f64 = 0.7;

/// The corners of a path that passes within half of `lane_m` of every point of a region, in lanes that
/// run along `heading` and back. The error is the number of lanes, if they are too many.
pub(super) fn lanes(
    region: &Region,
    heading: DVec2,
    lane_m: f64,
    flock: &FlockSpec,
) -> Result<Vec<DVec2>, f64> {
    // In these coordinates x is along the lanes, and y is to their right.
    let turned = |point: DVec2| DVec2::new(point.dot(heading), -point.dot(heading.perp()));
    let (low_m, high_m) = match region {
        Region::Circle { center, radius_m } => {
            (turned(*center).y - radius_m, turned(*center).y + radius_m)
        }
        Region::Polygons(polygons) => {
            (polygons.exterior_coords_iter().map(|at| turned(at.x_y().into()).y))
                .fold((f64::MAX, f64::MIN), |(low_m, high_m), y| (low_m.min(y), high_m.max(y)))
        }
    };
    let count = ((high_m - low_m) / lane_m - 1e-6).ceil().max(1.0);
    if count > MOST_LANES as f64 {
        return Err(count);
    }
    let first_m = low_m.midpoint(high_m) - count * lane_m / 2.0;

    // Each lane is as long as the part of the region in its strip.
    let mut ends_m = vec![[f64::MAX, f64::MIN]; count as usize];
    for [from, to] in edges(region, count as usize).into_iter().map(|ends| ends.map(turned)) {
        let strip = |y: f64| (((y - first_m) / lane_m) as usize).min(count as usize - 1);
        let (bottom, top) = if from.y <= to.y { (from, to) } else { (to, from) };
        let crossed = strip(bottom.y)..=strip(top.y);
        for (lane, [least_m, most_m]) in crossed.clone().zip(&mut ends_m[crossed]) {
            let share = |y: f64| ((y - bottom.y) / (top.y - bottom.y)).clamp(0.0, 1.0);
            let sides = [lane, lane + 1].map(|side| first_m + side as f64 * lane_m);
            let shares = if top.y - bottom.y < 1e-9 { [0.0, 1.0] } else { sides.map(share) };
            for x in shares.map(|share| bottom.lerp(top, share).x) {
                (*least_m, *most_m) = (least_m.min(x), most_m.max(x));
            }
        }
    }
    let lanes: Vec<_> =
        (0..ends_m.len()).filter(|&lane| ends_m[lane][0] <= ends_m[lane][1]).collect();

    // A wing has to be out of its turn where a lane begins, and needs room to turn into the next.
    let turn_m = flock
        .airframe
        .wing
        .map_or(0.0, |_| flock.speed_mps.powi(2) / (TURN_EFFORT * flock.airframe.max_turn_mps2()));
    let mut corners: Vec<DVec2> = Vec::new();
    for (number, lane) in
        flying_order(&lanes, (2.0 * turn_m / lane_m).ceil() as usize).into_iter().enumerate()
    {
        let (y, onward) =
            (first_m + (lane as f64 + 0.5) * lane_m, if number % 2 == 0 { 1.0 } else { -1.0 });
        let [mut from_m, to_m] = [number % 2, 1 - number % 2].map(|end| ends_m[lane][end]);
        from_m -= onward * turn_m;
        if let Some(last) = corners.last_mut().filter(|_| turn_m > 0.0) {
            from_m = onward * (onward * from_m).min(onward * last.x);
            last.x = from_m;
        }
        corners.extend([DVec2::new(from_m, y), DVec2::new(to_m + onward * turn_m, y)]);
    }
    Ok(corners.into_iter().map(|at| heading * at.x - heading.perp() * at.y).collect())
}

fn edges(region: &Region, lane_count: usize) -> Vec<[DVec2; 2]> {
    let ends = |edge: geo::Line| [edge.start, edge.end].map(|at| at.x_y().into());
    match region {
        &Region::Circle { center, radius_m } => {
            let corners: Vec<_> = ring_around(center, radius_m).collect();
            (0..corners.len()).map(|at| [corners[at], corners[(at + 1) % corners.len()]]).collect()
        }
        Region::Polygons(polygons) if polygons.coords_count() * lane_count > MOST_WORK => {
            polygons.convex_hull().lines_iter().map(ends).collect()
        }
        Region::Polygons(polygons) => {
            polygons.iter().flat_map(|it| it.exterior().lines()).map(ends).collect()
        }
    }
}

/// An order in which each lane is at least `apart` from the next, as far as there are enough of them.
/// It takes blocks of lanes in turn, and goes back and forth between the halves of each.
fn flying_order(lanes: &[usize], apart: usize) -> Vec<usize> {
    if apart <= 1 {
        return lanes.to_vec();
    }
    let (mut order, mut rest, block) =
        (Vec::new(), lanes, apart.saturating_mul(2).saturating_add(1));
    while !rest.is_empty() {
        let own;
        (own, rest) = rest.split_at(if rest.len() / 2 < block { rest.len() } else { block });
        let (first, second) = own.split_at(own.len().div_ceil(2));
        order.extend((0..first.len()).flat_map(|at| [first.get(at), second.get(at)]).flatten());
    }
    order
}
