//! The route planner: a path from one place to another that keeps its distance from every obstacle.
//!
//! It tries smaller and smaller clearances, since one that suits a whole flock closes every narrow gap. A tighter
//! path is taken only if it is a good deal shorter.

mod attempt;
mod corners;
mod heights;
mod path;
mod reached;
mod search;

use std::collections::HashMap;
use std::sync::Arc;

use glam::DVec3;

use self::attempt::PlanAttempt;
use self::corners::Corners;
pub use self::path::Path;
pub use self::reached::ReachedPlaces;
use crate::{Limits, Obstacle, ObstacleFilter, ObstacleId, View};

/// Each step down to a tighter clearance must save this share of the path.
const TIGHTER_PATH_PENALTY: f64 = 0.2;

/// Starts share a path if they are within about this share of the distance to their goal.
const NEIGHBORHOOD: f64 = 0.12;

/// The most paths that are kept for one neighborhood, and the most neighborhoods.
const MOST_PATHS: usize = 16;
const MOST_NEIGHBORHOODS: usize = 20_000;

/// The distance that a path keeps from obstacles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clearance {
    /// Beside them.
    pub side_m: f64,
    /// Over and under them.
    pub height_m: f64,
}

/// What the group needs of a path.
#[derive(Clone, Debug, PartialEq)]
pub struct PathRequirements {
    /// From the one it would like to the least that it can pass with.
    pub clearances: [Clearance; 3],
    /// A meter of height takes as long as this many meters of ground.
    pub steepness: f64,
    /// Bends lie inside these.
    pub limits: Limits,
}

/// Why there is no path.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Blocked {
    /// The start is inside this.
    Start(#[serde(with = "swarmtrack_model::snapshot::shared")] Arc<Obstacle>),
    /// The goal is inside this.
    Goal(#[serde(with = "swarmtrack_model::snapshot::shared")] Arc<Obstacle>),
    /// This lies between them, and no path past it was found within the bound on the work.
    Between(#[serde(with = "swarmtrack_model::snapshot::shared")] Arc<Obstacle>),
}

/// Whom a remembered path may serve: the goal, the needs, and the size and place of the start's cell.
type Neighborhood = ([u64; 3], [u64; 10], ObstacleFilter, i32, [i64; 3]);

type Outcome = Result<Arc<Path>, Blocked>;

/// Plans paths, and shares each among the groups that start near each other.
///
/// So a path depends on the ones that were asked for before it. To ask without that, ask a clone.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Planner {
    #[serde(skip)]
    corners: Corners,
    #[serde(with = "swarmtrack_model::snapshot::shared")]
    known: HashMap<Neighborhood, Vec<(DVec3, Outcome)>>,
    /// What the obstacles were when those were planned.
    newest: ObstacleId,
}

impl Planner {
    /// A path from `start` to `goal`, or to the nearest place to it that has the least clearance.
    pub fn plan(
        &mut self,
        view: View,
        start: DVec3,
        goal: DVec3,
        requirements: &PathRequirements,
    ) -> Result<Arc<Path>, Blocked> {
        swarmtrack_cancel::checkpoint();
        let wide_m = requirements.clearances[0].side_m;
        if view.is_clear(start, goal, wide_m.max(requirements.clearances[0].height_m)) {
            return Ok(Arc::new(Path::new(vec![start, goal], wide_m)));
        }
        let goal = view.free_point(goal).map_err(|it| Blocked::Goal(Arc::clone(it)))?;
        let start = view.free_point(start).map_err(|it| Blocked::Start(Arc::clone(it)))?;
        if self.newest != view.obstacles.newest() || self.known.len() > MOST_NEIGHBORHOODS {
            self.known.clear();
            self.newest = view.obstacles.newest();
        }
        let known =
            self.known.entry(neighborhood(view.filter, start, goal, requirements)).or_default();
        let shared = known.iter().find_map(|(other, outcome)| match outcome {
            _ if *other == start => Some(outcome.clone()),
            Ok(path) => join(view, start, path).map(|path| Ok(Arc::new(path))),
            Err(_) => view
                .is_clear(start, *other, requirements.clearances[2].side_m)
                .then(|| outcome.clone()),
        });
        shared.unwrap_or_else(|| {
            let outcome = search(view, start, goal, requirements, &mut self.corners).map(Arc::new);
            known.truncate(MOST_PATHS - 1);
            known.push((start, outcome.clone()));
            outcome
        })
    }
}

fn neighborhood(
    filter: ObstacleFilter,
    start: DVec3,
    goal: DVec3,
    requirements: &PathRequirements,
) -> Neighborhood {
    let PathRequirements { clearances: [a, b, c], steepness, limits } = *requirements;
    let requirements = [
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
    (goal.to_array().map(f64::to_bits), requirements.map(f64::to_bits), filter, scale, cell)
}

/// A path from another start that falls in with this one, if any of its first bends is in sight.
fn join(view: View, start: DVec3, path: &Path) -> Option<Path> {
    let points = path.points();
    let room_m = 0.9 * view.clearance_m(start, path.side_m);
    let sees = |&at: &usize| {
        let open = start.move_towards(points[at], 3.0 * path.side_m);
        view.is_clear(start, open, room_m) && view.is_clear(open, points[at], 0.9 * path.side_m)
    };
    let first = (1..points.len().min(12)).rev().find(sees)?;
    Some(Path::new([&[start], &points[first..]].concat(), path.side_m))
}

fn search(
    view: View,
    start: DVec3,
    goal: DVec3,
    requirements: &PathRequirements,
    corners: &mut Corners,
) -> Result<Path, Blocked> {
    let least_m = requirements.clearances[2].side_m;
    let safe = view.open_spot(goal, least_m, requirements.limits.radius_m).unwrap_or(goal);
    let direct_m = Path::new(vec![start, safe], 0.0).effort_m(requirements.steepness);
    let (mut best, mut blamed): (Option<(f64, Path)>, _) = (None, None);
    for (step, &clearance) in (0..).zip(&requirements.clearances) {
        let price = 1.0 + TIGHTER_PATH_PENALTY * f64::from(step);
        if best.as_ref().is_some_and(|(cost_m, _)| *cost_m <= price * direct_m) {
            break;
        }
        match PlanAttempt::new(view, requirements, clearance, (start, safe))
            .map(|attempt| attempt.run(corners))
        {
            Some(Ok(path)) => {
                let cost_m = price * path.effort_m(requirements.steepness);
                best = best.filter(|(best_m, _)| *best_m <= cost_m).or(Some((cost_m, path)));
            }
            Some(Err(obstacle)) => blamed = Some(obstacle),
            None => {}
        }
    }
    if let Some((_, path)) = best {
        return Ok(path);
    }
    // With no attempt made, an end is hemmed in, and what hems it in is to blame.
    let hemming = |end: DVec3| {
        let is_open = view.open_spot(end, least_m, requirements.limits.radius_m).is_some();
        view.touching(end, end, least_m).find(|_| !is_open).cloned()
    };
    match hemming(safe).or_else(|| hemming(start)).or(blamed) {
        Some(obstacle) => Err(Blocked::Between(obstacle)),
        None => Ok(Path::new(vec![start, safe], least_m)),
    }
}
