//! The route planner: a way from one place to another that keeps its distance from every obstacle.
//!
//! It tries falling berths, since one that suits a whole flock closes every narrow gap. A tighter
//! way is taken only if it saves enough to be worth the squeeze.

mod attempt;
mod corners;
mod heights;
mod search;
mod way;

use std::collections::HashMap;
use std::sync::Arc;

use glam::DVec3;

use self::attempt::Attempt;
use self::corners::Corners;
pub use self::way::Way;
use crate::{Heed, Limits, Obstacle, ObstacleId, View};

/// Each step down to a tighter berth must save this share of the way.
const SQUEEZE: f64 = 0.2;

/// Starts share a way if they are within about this share of the distance to their goal.
const NEIGHBORHOOD: f64 = 0.12;

/// The most ways that are kept for one neighborhood, and the most neighborhoods.
const MOST_WAYS: usize = 16;
const MOST_NEIGHBORHOODS: usize = 20_000;

/// The distance that a way keeps from obstacles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Berth {
    /// Beside them.
    pub side_m: f64,
    /// Over and under them.
    pub height_m: f64,
}

/// What the traveler needs of a way.
#[derive(Clone, Debug, PartialEq)]
pub struct Needs {
    /// From the one it would like to the least that it can pass with.
    pub berths: [Berth; 3],
    /// A meter of height takes as long as this many meters of ground.
    pub steepness: f64,
    /// Bends lie inside these.
    pub limits: Limits,
}

/// Why there is no way.
#[derive(Clone, Debug)]
pub enum Blocked {
    /// The start is inside this.
    Start(Arc<Obstacle>),
    /// The goal is inside this.
    Goal(Arc<Obstacle>),
    /// This lies between them, and no way past it was found within the bound on the work.
    Between(Arc<Obstacle>),
}

/// Whom a remembered way may serve: the goal, the needs, and the size and place of the start's cell.
type Neighborhood = ([u64; 3], [u64; 10], Heed, i32, [i64; 3]);

type Outcome = Result<Arc<Way>, Blocked>;

/// Plans ways, and shares each among the travelers that start near each other.
///
/// So a way depends on the ones that were asked for before it. To ask without that, ask a clone.
#[derive(Clone, Debug, Default)]
pub struct Planner {
    corners: Corners,
    known: HashMap<Neighborhood, Vec<(DVec3, Outcome)>>,
    /// What the obstacles were when those were planned.
    newest: ObstacleId,
}

impl Planner {
    /// A way from `start` to `goal`, or to the nearest place to it that has the least berth.
    pub fn plan(
        &mut self,
        view: View,
        start: DVec3,
        goal: DVec3,
        needs: &Needs,
    ) -> Result<Arc<Way>, Blocked> {
        let wide_m = needs.berths[0].side_m;
        if view.is_clear(start, goal, wide_m.max(needs.berths[0].height_m)) {
            return Ok(Arc::new(Way::new(vec![start, goal], wide_m)));
        }
        let goal = view.off_the_wall(goal).map_err(|it| Blocked::Goal(Arc::clone(it)))?;
        let start = view.off_the_wall(start).map_err(|it| Blocked::Start(Arc::clone(it)))?;
        if self.newest != view.obstacles.newest() || self.known.len() > MOST_NEIGHBORHOODS {
            self.known.clear();
            self.newest = view.obstacles.newest();
        }
        let known = self.known.entry(neighborhood(view.heed, start, goal, needs)).or_default();
        let shared = known.iter().find_map(|(other, outcome)| match outcome {
            _ if *other == start => Some(outcome.clone()),
            Ok(way) => join(view, start, way).map(|way| Ok(Arc::new(way))),
            Err(_) => view.is_clear(start, *other, needs.berths[2].side_m).then(|| outcome.clone()),
        });
        shared.unwrap_or_else(|| {
            let outcome = search(view, start, goal, needs, &mut self.corners).map(Arc::new);
            known.truncate(MOST_WAYS - 1);
            known.push((start, outcome.clone()));
            outcome
        })
    }
}

fn neighborhood(heed: Heed, start: DVec3, goal: DVec3, needs: &Needs) -> Neighborhood {
    let Needs { berths: [a, b, c], steepness, limits } = *needs;
    let needs = [
        a.side_m,
        a.height_m,
        b.side_m,
        b.height_m,
        c.side_m,
        c.height_m,
        steepness,
        limits.floor_m,
        limits.ceiling_m,
        limits.radius_m,
    ];
    let scale = libm::ilogb((NEIGHBORHOOD * start.distance(goal)).max(1.0));
    let cell = (start / libm::scalbn(1.0, scale)).floor().to_array().map(|part| part as i64);
    (goal.to_array().map(f64::to_bits), needs.map(f64::to_bits), heed, scale, cell)
}

/// A way from another start that falls in with this one, if any of its first bends is in sight.
fn join(view: View, start: DVec3, way: &Way) -> Option<Way> {
    let points = way.points();
    let room_m = 0.9 * view.clearance_m(start, way.side_m);
    let sees = |&at: &usize| {
        let open = start.move_towards(points[at], 3.0 * way.side_m);
        view.is_clear(start, open, room_m) && view.is_clear(open, points[at], 0.9 * way.side_m)
    };
    let first = (1..points.len().min(12)).rev().find(sees)?;
    Some(Way::new([&[start], &points[first..]].concat(), way.side_m))
}

fn search(
    view: View,
    start: DVec3,
    goal: DVec3,
    needs: &Needs,
    corners: &mut Corners,
) -> Result<Way, Blocked> {
    let least_m = needs.berths[2].side_m;
    let safe = view.open_spot(goal, least_m, needs.limits.radius_m).unwrap_or(goal);
    let direct_m = Way::new(vec![start, safe], 0.0).effort_m(needs.steepness);
    let (mut best, mut culprit): (Option<(f64, Way)>, _) = (None, None);
    for (step, &berth) in (0..).zip(&needs.berths) {
        let price = 1.0 + SQUEEZE * f64::from(step);
        if best.as_ref().is_some_and(|(cost_m, _)| *cost_m <= price * direct_m) {
            break;
        }
        match Attempt::new(view, needs, berth, (start, safe)).map(|attempt| attempt.run(corners)) {
            Some(Ok(way)) => {
                let cost_m = price * way.effort_m(needs.steepness);
                best = best.filter(|(best_m, _)| *best_m <= cost_m).or(Some((cost_m, way)));
            }
            Some(Err(obstacle)) => culprit = Some(obstacle),
            None => {}
        }
    }
    if let Some((_, way)) = best {
        return Ok(way);
    }
    // With no attempt made, an end is hemmed in, and what hems it in is to blame.
    let hemming = |end: DVec3| {
        let is_open = view.open_spot(end, least_m, needs.limits.radius_m).is_some();
        view.touching(end, end, least_m).find(|_| !is_open).cloned()
    };
    match hemming(safe).or_else(|| hemming(start)).or(culprit) {
        Some(obstacle) => Err(Blocked::Between(obstacle)),
        None => Ok(Way::new(vec![start, safe], least_m)),
    }
}
