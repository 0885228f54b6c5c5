//! One try at a path, with one clearance: around the obstacles, or over and under those that leave room.

use std::collections::HashSet;
use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::corners::{Corner, Corners};
use super::heights::Section;
use super::search::LevelProblem;
use super::{Clearance, Path, PathRequirements};
use crate::{Obstacle, ObstacleId, View};

/// How often a path is planned again after layers of zones have closed it.
const MOST_RETRIES: usize = 12;

pub(super) struct PlanAttempt<'a> {
    view: View<'a>,
    requirements: &'a PathRequirements,
    clearance: Clearance,
    start: DVec3,
    goal: DVec3,
    /// The nearest places to those two that have the clearance.
    from: DVec3,
    to: DVec3,
}

impl<'a> PlanAttempt<'a> {
    /// None if an end has too little room.
    pub fn new(
        view: View<'a>,
        requirements: &'a PathRequirements,
        clearance: Clearance,
        (start, goal): (DVec3, DVec3),
    ) -> Option<Self> {
        let open = |point| view.open_spot(point, clearance.side_m, requirements.limits.radius_m);
        Some(Self {
            view,
            requirements,
            clearance,
            start,
            goal,
            from: open(start)?,
            to: open(goal)?,
        })
    }

    pub fn run(&self, corners: &mut Corners) -> Result<Path, Arc<Obstacle>> {
        let PathRequirements { limits, steepness, .. } = *self.requirements;
        let room_m = self.clearance.height_m;
        let (low_m, high_m) =
            (self.from.z.min(self.to.z) - room_m, self.from.z.max(self.to.z) + room_m);
        let leaves_no_room = |obstacle: &Obstacle| {
            obstacle.floor_m < limits.floor_m + 2.0 * room_m
                && obstacle.ceiling_m > limits.ceiling_m - 2.0 * room_m
        };
        let is_level = |obstacle: &Obstacle| obstacle.spans(low_m, high_m);
        let around = self.past(&is_level, corners);

        let direct_m = Path::new(vec![self.start, self.goal], 0.0).effort_m(steepness);
        let best_m = around.as_ref().map_or(f64::MAX, |path| path.effort_m(steepness));
        let (one, other) = (self.from.truncate(), self.to.truncate());
        let has_choice = |obstacle: &Arc<Obstacle>| is_level(obstacle) && !leaves_no_room(obstacle);
        if best_m < 1.02 * direct_m
            || !self.view.near(one, other, best_m.min(1e7) / 2.0).any(has_choice)
        {
            return around;
        }
        match self.past(&|obstacle| is_level(obstacle) && leaves_no_room(obstacle), corners) {
            Ok(over) if over.effort_m(steepness) < best_m => Ok(over),
            _ => around,
        }
    }

    /// A path around the obstacles that `is_avoided` picks, and over or under the others.
    fn past(
        &self,
        is_avoided: &dyn Fn(&Obstacle) -> bool,
        corners: &mut Corners,
    ) -> Result<Path, Arc<Obstacle>> {
        let PathRequirements { limits, steepness, .. } = *self.requirements;
        // There is no way around an obstacle that an end is over or under.
        let overhangs: Vec<ObstacleId> = [self.from, self.to]
            .iter()
            .flat_map(|end| {
                let (end, side_m) = (end.truncate(), self.clearance.side_m);
                let holds = move |it: &&Arc<Obstacle>| {
                    it.covers(end) || it.ring_near(end, end, side_m).is_some()
                };
                self.view.near(end, end, side_m).filter(holds).map(|obstacle| obstacle.id)
            })
            .collect();
        let mut closed = HashSet::new();
        let mut stops = vec![self.from.truncate(), self.to.truncate()];
        let mut retries = 0..MOST_RETRIES;
        loop {
            let is_solid = |obstacle: &Obstacle| {
                (is_avoided(obstacle) || closed.contains(&obstacle.id))
                    && !overhangs.contains(&obstacle.id)
            };
            let problem = LevelProblem {
                view: self.view,
                is_solid: &is_solid,
                margin_m: self.clearance.side_m,
                radius_m: limits.radius_m - self.clearance.side_m,
            };
            let mut line = vec![stops[0]];
            for leg in stops.windows(2) {
                let bends = tighten(&problem, problem.solve(leg[0], leg[1], corners)?);
                line.extend(&widen(&problem, &bends, self.requirements.clearances[0].side_m)[1..]);
            }
            let heights = (self.from.z, self.to.z);
            let section =
                Section::new(self.view, &line, heights, self.clearance, limits, &is_solid);
            let in_the_way = match section.solve(steepness) {
                Ok(points) => return Ok(self.join_ends(points)),
                Err(in_the_way) => in_the_way,
            };
            let count = closed.len();
            let ids = in_the_way.iter().map(|obstacle| obstacle.id);
            closed.extend(ids.filter(|id| !overhangs.contains(id)));
            let is_stuck = closed.len() == count;
            let stair = (is_stuck && stops.len() == 2).then(|| self.stair(&in_the_way)).flatten();
            stops.splice(1..1, stair);
            if retries.next().is_none() || (is_stuck && stair.is_none()) {
                return Err(Arc::clone(in_the_way[0]));
            }
        }
    }

    /// A place beside a layer that lies between the heights of the ends, where one can get past it.
    fn stair(&self, layers: &[&Arc<Obstacle>]) -> Option<DVec2> {
        let (low_m, high_m) = (self.from.z.min(self.to.z), self.from.z.max(self.to.z));
        let layer = layers.iter().find(|layer| layer.spans(low_m, high_m))?;
        let height_m = layer.floor_m.max(low_m).midpoint(layer.ceiling_m.min(high_m));
        let end = [self.from, self.to].into_iter().find(|end| layer.covers(end.truncate()))?;
        // Exits keep only half their margin from other obstacles, and from the limits.
        let limits =
            crate::Limits { floor_m: f64::MIN, ceiling_m: f64::MAX, ..self.requirements.limits };
        let mut exits =
            self.view.exits(end.with_z(height_m), 3.0 * self.clearance.side_m, limits, 1e9);
        exits.find(|exit| exit.z == height_m).map(DVec3::truncate)
    }

    /// Leads from the start to the open path, and from there to the goal, without a needless jog.
    fn join_ends(&self, mut points: Vec<DVec3>) -> Path {
        let Clearance { side_m, height_m } = self.clearance;
        for end in [self.start, self.goal] {
            if end != points[0] {
                let next = points[1];
                let open = end.move_towards(next, 3.0 * side_m);
                let room_m = 0.9 * self.view.clearance_m(end, side_m);
                let is_direct = room_m > 0.1
                    && self.view.is_clear(end, open, room_m)
                    && self.view.is_clear(open, next, 0.99 * side_m.min(height_m))
                    && self
                        .view
                        .touching(open, next, 0.99 * side_m)
                        .all(|it| !it.spans(open.z, open.z));
                points.splice(..usize::from(is_direct), [end]);
            }
            points.reverse();
        }
        Path::new(points, side_m)
    }
}

/// Drops the bends that the path can do without.
fn tighten(problem: &LevelProblem, mut bends: Vec<Corner>) -> Vec<Corner> {
    let mut at = 1;
    while at + 1 < bends.len() {
        if problem.blocker(bends[at - 1].at, bends[at + 1].at).is_none() {
            bends.remove(at);
            at = (at - 1).max(1);
        } else {
            at += 1;
        }
    }
    bends
}

/// Moves each bend out toward the margin that is preferred, as far as there is room. So one tight
/// gap does not make a whole path tight.
fn widen(problem: &LevelProblem, bends: &[Corner], preferred_m: f64) -> Vec<DVec2> {
    let mut line: Vec<DVec2> = bends.iter().map(|bend| bend.at).collect();
    for at in (1..line.len() - 1).filter(|_| preferred_m > problem.margin_m) {
        let moved = [1.0, 0.5, 0.25, 0.125].into_iter().find_map(|share| {
            let extra_m = share * (preferred_m - problem.margin_m);
            let spot = line[at] + bends[at].outward * extra_m;
            let wider = LevelProblem { margin_m: problem.margin_m + 0.8 * extra_m, ..*problem };
            (spot.length() < problem.radius_m - extra_m
                && wider.blocker(spot, spot).is_none()
                && problem.blocker(line[at - 1], spot).is_none()
                && problem.blocker(spot, line[at + 1]).is_none())
            .then_some(spot)
        });
        line[at] = moved.unwrap_or(line[at]);
    }
    line
}
