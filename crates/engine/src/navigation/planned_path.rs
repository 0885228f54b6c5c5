//! A group's path to its next waypoint, past the zones and inside the boundary.

use std::sync::Arc;

use glam::DVec3;
use swarmtrack_airspace::{
    Blocked, Clearance, Limits, ObstacleId, Path, PathRequirements, Planner, View, ZoneChange,
};
use swarmtrack_model::{Footprint, Ignores};

use super::aggregate::GroupAggregate;
use crate::fleet::{Profile, Profiles};
use crate::params::{LoiterTurn, Params};
use crate::zones::Zones;

/// The least that a multirotor's path keeps from a wall. A gap of three times this is always open.
const LEAST_M: f64 = 1.5;

/// A group that is cut off looks for a path again this often, besides whenever a zone goes.
const RETRY_S: f64 = 10.0;

/// A change of zones matters to a path this much beyond the room that its group would like.
const NEARBY_M: f64 = 50.0;

/// What the planner has to know of some drones that fly together.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct GroupSpec {
    pub footprint: Footprint,
    pub cruise_mps: f64,
    pub climb_mps: f64,
    pub descent_mps: f64,
    pub turn_mps2: f64,
    /// The radius of its wings' fallback, or 0.
    pub loiter_radius_m: f64,
    pub ignores: Ignores,
}

impl GroupSpec {
    pub fn of(profiles: &Profiles, profile: &Profile, count: u32, params: &Params) -> Self {
        Self {
            footprint: profiles.footprint(profile, count),
            cruise_mps: profile.speed_mps,
            climb_mps: profile.airframe.max_climb_mps,
            descent_mps: profile.airframe.max_vertical_mps(-1.0),
            turn_mps2: profile.airframe.max_turn_mps2(),
            loiter_radius_m: profile.airframe.wing.map_or(0.0, |_| {
                profile.speed_mps * LoiterTurn::of(&profile.airframe, params.dt).radius_s
            }),
            ignores: profile.ignores,
        }
    }

    fn of_aggregate(aggregate: &GroupAggregate) -> Self {
        Self {
            footprint: aggregate.footprint,
            cruise_mps: aggregate.cruise_mps.into(),
            climb_mps: aggregate.climb_mps.into(),
            descent_mps: aggregate.descent_mps.into(),
            turn_mps2: aggregate.turn_mps2.into(),
            loiter_radius_m: aggregate.loiter_radius_m.into(),
            ignores: aggregate.ignores,
        }
    }

    /// A wing's circle may lie to either side of its path, so it needs twice that radius on both.
    pub fn requirements(&self, limits: &Limits) -> PathRequirements {
        let Footprint { radius_m, half_height_m } = self.footprint;
        let clearance = |side_m: f64, height_m: f64| Clearance {
            side_m: (side_m + 2.1 * self.loiter_radius_m).ceil(),
            height_m,
        };
        PathRequirements {
            clearances: [
                clearance(
                    radius_m + 15.0 + 0.3 * self.loiter_radius_m,
                    half_height_m.min(15.0).ceil() + 4.0,
                ),
                clearance((0.5 * radius_m + 6.0).min(14.0), 4.0),
                Clearance {
                    side_m: LEAST_M + (2.1 * self.loiter_radius_m).ceil(),
                    height_m: LEAST_M,
                },
            ],
            steepness: (self.cruise_mps / (0.85 * self.climb_mps)).max(1.0).ceil(),
            limits: limits.for_drone(self.ignores),
        }
    }

    /// How far along its path a drone looks for the point to steer for.
    pub fn lead_m(&self) -> f64 {
        let turn_m = self.cruise_mps * self.cruise_mps / self.turn_mps2;
        (3.0 * self.cruise_mps)
            .max(if self.loiter_radius_m > 0.0 { 2.2 } else { 1.2 } * turn_m)
            .max(6.0)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct PlannedPath {
    /// The state of the zones that it is known to be good for.
    newest: ObstacleId,
    /// The waypoint. The path ends elsewhere if a zone is over it.
    waypoint: DVec3,
    /// A change of zones within this of the path matters.
    range_m: f64,
    pub group_spec: GroupSpec,
    #[serde(with = "swarmtrack_model::snapshot::shared")]
    pub path: Arc<Path>,
    /// Paths to the same end, for drones that cannot see that one.
    #[serde(with = "swarmtrack_model::snapshot::shared")]
    pub branches: Vec<Arc<Path>>,
    /// Whether the path is one straight leg with room for the whole group.
    pub is_open: bool,
    /// Whether each drone follows the path on its own. Otherwise only those that a wall has cut off do.
    pub is_guided: bool,
    /// The mean over its drones of what is left of the path, and how far they are to its left and above it.
    pub left_m: f64,
    pub aside_m: f64,
    pub above_m: f64,
    /// How much of `left_m` is for getting back to the path. The arms of a V are far from it.
    pub astray_m: f64,
    /// If there is no path, the group waits where it is. This counts down to the next try.
    pub waiting_s: Option<f64>,
}

impl PlannedPath {
    /// Plans for a group that makes for `goal`. Also returns what cut the group off, if anything did.
    pub fn plan(
        goal: DVec3,
        aggregate: &GroupAggregate,
        zones: &Zones,
        limits: &Limits,
        planner: &mut Planner,
    ) -> (Self, Option<Blocked>) {
        let group_spec = GroupSpec::of_aggregate(aggregate);
        let footprint = group_spec.footprint;
        let (view, requirements) = (zones.view(aggregate.ignores), group_spec.requirements(limits));
        let wide_m = requirements.clearances[0].side_m;
        // A group's center may be in a zone, or beyond a wall, that none of its drones is.
        let start = if view.is_clear(aggregate.center(), aggregate.member, 0.01) {
            aggregate.center()
        } else {
            aggregate.member
        };
        let start = outside(view, start, wide_m, &requirements);
        let waypoint = goal;
        let goal = outside(view, goal, wide_m, &requirements);
        let roomy = view.open_spot(
            goal,
            1.0 + (0.5 * footprint.radius_m).min(25.0),
            requirements.limits.radius_m,
        );
        let outcome = planner.plan(view, start, roomy.unwrap_or(goal), &requirements);
        let path = outcome.clone().unwrap_or_else(|_| Arc::new(Path::new(vec![start], LEAST_M)));
        let is_open = path.points().len() == 2 && view.is_clear(start, path.end(), wide_m);
        let planned = Self {
            newest: zones.obstacles.newest(),
            waypoint,
            range_m: 2.0 * wide_m + group_spec.lead_m() + NEARBY_M,
            group_spec,
            branches: Vec::new(),
            is_open,
            is_guided: !is_open && outcome.is_ok(),
            left_m: path.length_m(),
            aside_m: 0.0,
            above_m: 0.0,
            astray_m: 0.0,
            waiting_s: outcome.is_err().then_some(RETRY_S),
            path,
        };
        (planned, outcome.err())
    }

    /// Whether it must be planned again. Call it once a tick.
    pub fn is_stale(&mut self, zones: &Zones, dt: f64) -> bool {
        self.waiting_s = self.waiting_s.map(|waiting_s| waiting_s - dt);
        let then = std::mem::replace(&mut self.newest, zones.obstacles.newest());
        zones.obstacles.is_empty()
            || zones.obstacles.changed_since(then, |change| self.is_affected_by(change))
            || self.waiting_s.is_some_and(|left_s| left_s <= 0.0)
    }

    /// A group that is cut off may find its way through any zone that goes, however far away.
    fn is_affected_by(&self, change: &ZoneChange) -> bool {
        (change.is_removal && self.waiting_s.is_some())
            || change.gap_m(self.waypoint.truncate()) <= self.range_m
            || [&self.path]
                .into_iter()
                .chain(&self.branches)
                .any(|path| path.is_affected_by(change, self.range_m))
    }

    /// A vector that points along the path from the group's center, and is as long as what is left of
    /// the path. None if the group can fly straight to the end.
    pub fn onward(&self, center: DVec3) -> Option<DVec3> {
        self.is_guided.then(|| {
            let (lead, _) = self.path.at(self.left_m - self.astray_m - self.group_spec.lead_m());
            (lead - center).normalize_or_zero() * self.left_m
        })
    }
}

/// The point, or if a zone has closed over it, the nearest place outside.
fn outside(view: View, point: DVec3, margin_m: f64, requirements: &PathRequirements) -> DVec3 {
    view.free_point(point).unwrap_or_else(|_| {
        let exit = |margin_m: f64| {
            // A level exit needs no room above or below.
            let (low_m, high_m) = (
                requirements.limits.floor_m - margin_m / 2.0,
                requirements.limits.ceiling_m + margin_m / 2.0,
            );
            let limits = Limits { floor_m: low_m, ceiling_m: high_m, ..requirements.limits };
            let fits = |exit: &DVec3| {
                (requirements.limits.floor_m..=requirements.limits.ceiling_m).contains(&exit.z)
            };
            (view
                .nearest_exit(point, (margin_m, LEAST_M), limits, requirements.steepness)
                .filter(fits))
            .or_else(|| view.exits(point, margin_m, limits, requirements.steepness).find(fits))
        };
        exit(margin_m).or_else(|| exit(2.0 * LEAST_M)).unwrap_or(point)
    })
}
