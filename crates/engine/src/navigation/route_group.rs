//! One group's progress along its route, and the velocity that it flies.

use std::sync::Arc;

use glam::{DVec2, DVec3};
use swarmtrack_airspace::{Blocked, Limits, Planner};
use swarmtrack_model::{AtEnd, Footprint};

use super::aggregate::GroupAggregate;
use super::planned_path::PlannedPath;
use super::setpoint::Setpoint;
use super::traffic::Intent;
use super::wings;
use crate::fleet::{NavGroupId, Profiles};
use crate::params::{Params, RESPONSE_S};
use crate::zones::Zones;

/// A group plans its turns and stops at this share of its airframe's limit. The rest is left for flocking.
const ACCEL_SHARE: f64 = 0.6;

/// A waypoint is reached from at most this far.
const CAPTURE_M: f64 = 12.0;

/// A group that is near its waypoint and gets no nearer for this long has come as close as it can.
const PATIENCE_S: f64 = 6.0;

/// A place to hold at, as the bits of its coordinates, so that it can be a key.
pub(super) type Destination = [u64; 3];

/// A group that holds.
#[derive(Clone, Copy, Debug)]
pub(super) struct HoldPoint {
    pub group: NavGroupId,
    pub radius_m: f64,
}

/// What a group has done in one tick.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct RouteProgress {
    pub reached: Option<usize>,
    pub has_arrived: bool,
    pub ending: Option<Ending>,
}

/// What becomes of the drones of a group that has finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ending {
    /// They hold with this group, which was there first.
    Join(NavGroupId),
    Roam,
    Despawn,
}

#[derive(Clone, Debug)]
pub(super) struct RouteGroup {
    /// Empty for a group that has been told to hold, until it knows where it can stop.
    pub route: Arc<[DVec3]>,
    pub at_end: AtEnd,
    /// The waypoint ahead.
    next: usize,
    /// Whether the place that it chose to stop at has yet to be checked against the zones.
    is_unplaced: bool,
    /// Eased toward the waypoint. It starts as the drones' own mean velocity.
    velocity: Option<DVec3>,
    nearest_m: f64,
    stalled_s: f64,
    /// What it would do with no other group around.
    pub intent: Intent,
    /// Added to that, to pass other groups.
    pub swerve: DVec2,
    /// The footprint for this many drones with this profile.
    room: Option<(u32, u32, Footprint)>,
    /// None while there is no zone or boundary.
    pub planned: Option<Box<PlannedPath>>,
}

impl RouteGroup {
    pub fn new(route: Arc<[DVec3]>, at_end: AtEnd) -> Self {
        Self {
            route,
            at_end,
            next: 0,
            is_unplaced: false,
            velocity: None,
            nearest_m: f64::MAX,
            stalled_s: 0.0,
            intent: Intent::default(),
            swerve: DVec2::ZERO,
            room: None,
            planned: None,
        }
    }

    /// A group for some of its drones, which goes on from the same waypoint.
    pub fn split_off(&self) -> Self {
        Self { next: self.next, ..Self::new(Arc::clone(&self.route), self.at_end) }
    }

    /// Plans its path to the waypoint ahead, if it has none that is still good. Returns that waypoint
    /// and what is in the way, if it is cut off.
    pub fn plan_path(
        &mut self,
        aggregate: &GroupAggregate,
        footprint: Footprint,
        (zones, params): (&Zones, &Params),
        planner: &mut Planner,
    ) -> Option<(usize, Blocked)> {
        if std::mem::take(&mut self.is_unplaced)
            && !zones.view(aggregate.ignores).is_clear(aggregate.member, self.route[0], 0.01)
        {
            // It was told to stop, not to fly around a wall.
            self.route = Arc::new([aggregate.member]);
        }
        self.planned.take_if(|planned| planned.is_stale(zones, params.dt.into()));
        if self.planned.is_some() || self.route.is_empty() || zones.obstacles.is_empty() {
            return None;
        }
        let goal = self.goal(aggregate, footprint, &params.limits);
        let (planned, why) =
            PlannedPath::plan(goal, (aggregate, footprint), zones, &params.limits, planner);
        self.planned = Some(Box::new(planned));
        (self.nearest_m, self.stalled_s) = (f64::MAX, 0.0);
        why.map(|why| (self.next, why))
    }

    fn is_cut_off(&self) -> bool {
        self.planned.as_ref().is_some_and(|planned| planned.waiting_s.is_some())
    }

    /// See [`PlannedPath::onward`].
    fn onward(&self, aggregate: &GroupAggregate) -> Option<DVec3> {
        self.planned.as_ref()?.onward(aggregate.center())
    }

    pub fn footprint(&mut self, aggregate: &GroupAggregate, profiles: &Profiles) -> Footprint {
        self.room.take_if(|&mut (count, profile, _)| {
            (count, profile) != (aggregate.count, aggregate.profile)
        });
        let measure = || {
            (
                aggregate.count,
                aggregate.profile,
                profiles.footprint(profiles.get(aggregate.profile), aggregate.count),
            )
        };
        self.room.get_or_insert_with(measure).2
    }

    /// The place where it holds or is about to.
    pub fn destination(&self) -> Option<Destination> {
        let place = self
            .route
            .get(self.next)
            .filter(|_| self.following().is_none() && self.stops() && !self.is_cut_off())?;
        Some(place.to_array().map(f64::to_bits))
    }

    /// Moves on to the next waypoint if it is time. `hold_point` is another group at its destination.
    pub fn progress(
        &mut self,
        aggregate: &GroupAggregate,
        footprint: Footprint,
        hold_point: Option<&HoldPoint>,
        limits: &Limits,
        dt: f64,
    ) -> RouteProgress {
        if self.route.is_empty() {
            self.is_unplaced = true;
            let braking_s = aggregate.velocity().length()
                / (1.6 * ACCEL_SHARE * f64::from(aggregate.accel_mps2));
            let stop = aggregate.center()
                + aggregate.velocity() * (braking_s + 2.0 * f64::from(RESPONSE_S));
            // Wings are on their orbit already if its center is to their right.
            let inward = -aggregate.velocity().truncate().normalize_or_zero().perp().extend(0.0);
            self.route = Arc::new([if aggregate.has_wings() {
                aggregate.center() + inward * wings::orbit_m(aggregate)
            } else {
                stop
            }]);
        }
        if self.is_cut_off() {
            return RouteProgress::default();
        }
        let distance_m = self
            .goal(aggregate, footprint, limits)
            .distance(aggregate.center())
            .max(self.onward(aggregate).map_or(0.0, DVec3::length));
        // Near enough that the flocks touch, which is as near as they can get without pushing.
        let hold_point = hold_point.filter(|hold_point| {
            distance_m < hold_point.radius_m + 0.5 * footprint.radius_m + CAPTURE_M
        });
        let joining = hold_point.map(|hold_point| Ending::Join(hold_point.group));
        if aggregate.is_holding {
            return RouteProgress { ending: joining, ..RouteProgress::default() };
        }
        if joining.is_none() && !self.has_reached(distance_m, aggregate, footprint, dt) {
            return RouteProgress::default();
        }
        (self.nearest_m, self.stalled_s) = (f64::MAX, 0.0);
        let reached = Some(self.next);
        if let Some(next) = self.following() {
            (self.next, self.planned) = (next, None);
            return RouteProgress { reached, ..RouteProgress::default() };
        }
        let ending = match self.at_end {
            AtEnd::Hold | AtEnd::Loop => joining,
            AtEnd::Roam => Some(Ending::Roam),
            AtEnd::Despawn => Some(Ending::Despawn),
        };
        RouteProgress { reached, has_arrived: true, ending }
    }

    /// What it asks of its drones in this tick.
    pub fn setpoint(
        &mut self,
        aggregate: &GroupAggregate,
        footprint: Footprint,
        is_holding: bool,
        limits: &Limits,
        dt: f64,
    ) -> Setpoint {
        let (center, mean_velocity) = (aggregate.center(), aggregate.velocity());
        let goal = self.goal(aggregate, footprint, limits);
        let planned_mps2 = ACCEL_SHARE * f64::from(aggregate.accel_mps2);
        let onward = self.onward(aggregate);
        let to_goal = onward.unwrap_or(goal - center);
        let desired = if aggregate.has_wings() {
            let circles = (is_holding && onward.is_none()) || self.is_cut_off();
            wings::desired_velocity(to_goal, aggregate, circles)
        } else {
            self.desired_velocity(to_goal, mean_velocity, aggregate)
        };
        self.intent = Intent {
            center,
            goal,
            velocity: desired.truncate(),
            footprint,
            loiter_radius_m: aggregate.loiter_radius_m.into(),
            gives_way: !aggregate.ignores.drones,
        };
        let desired = (desired + self.swerve.extend(0.0)).clamp_length_max(1.05 * desired.length());
        let eased = self.velocity.get_or_insert(mean_velocity);
        *eased = if aggregate.has_wings() {
            wings::ease(*eased, desired, aggregate, dt)
        } else {
            *eased + (desired - *eased).clamp_length_max(planned_mps2 * dt)
        };
        let (velocity, center) = (eased.as_vec3(), center.as_vec3());
        Setpoint {
            east_mps: velocity.x,
            north_mps: velocity.y,
            up_mps: velocity.z,
            center_east_m: center.x,
            center_north_m: center.y,
            center_up_m: center.z,
            radius_m: (1.1 * footprint.radius_m + 3.0) as f32,
            half_height_m: (1.3 * footprint.half_height_m + 3.0) as f32,
            wander_gain: 0.5 + 1.1 * (velocity.length() / aggregate.cruise_mps.max(0.01)).min(1.0),
        }
    }

    /// The waypoint after the one ahead.
    fn following(&self) -> Option<usize> {
        let loops = self.at_end == AtEnd::Loop && self.route.len() > 1;
        (self.next + 1 < self.route.len() || loops).then(|| (self.next + 1) % self.route.len())
    }

    /// Whether the group stays at its last waypoint. A loop of one waypoint does.
    fn stops(&self) -> bool {
        matches!(self.at_end, AtEnd::Hold | AtEnd::Loop)
    }

    fn has_reached(
        &mut self,
        distance_m: f64,
        aggregate: &GroupAggregate,
        footprint: Footprint,
        dt: f64,
    ) -> bool {
        let cruise_mps = f64::from(aggregate.cruise_mps);
        if distance_m < self.nearest_m - 0.1 * cruise_mps.min(f64::from(aggregate.climb_mps)) {
            (self.nearest_m, self.stalled_s) = (distance_m, 0.0);
        }
        self.stalled_s += dt;
        if aggregate.has_wings() {
            // Wings cannot creep up on it: they take a near pass, or what two more circles give.
            let lap_s = std::f64::consts::TAU * wings::turn_radius_m(aggregate) / cruise_mps;
            let has_passed = self.nearest_m < 2.0 * CAPTURE_M && distance_m > self.nearest_m;
            let has_tried =
                self.stalled_s > 2.0 * lap_s && self.nearest_m < 2.0 * wings::orbit_m(aggregate);
            return has_passed || has_tried || distance_m < CAPTURE_M;
        }
        let turnabout_s = 2.0 * cruise_mps / (ACCEL_SHARE * f64::from(aggregate.accel_mps2));
        let blocked = self.stalled_s > PATIENCE_S + turnabout_s
            && distance_m < 2.0 * CAPTURE_M + footprint.radius_m;
        // At least a tick's flight, or a fast group could step over it.
        blocked || distance_m < cruise_mps.clamp(1.0, CAPTURE_M).max(cruise_mps * dt)
    }

    fn desired_velocity(
        &self,
        to_goal: DVec3,
        mean_velocity: DVec3,
        aggregate: &GroupAggregate,
    ) -> DVec3 {
        let (cruise_mps, planned_mps2) =
            (f64::from(aggregate.cruise_mps), ACCEL_SHARE * f64::from(aggregate.accel_mps2));
        let (direction, distance_m) = to_goal.normalize_and_length();
        if distance_m < 1e-6 {
            return DVec3::ZERO;
        }
        // The drones lag their setpoint, so slow down for where they will be.
        let ahead_m =
            (distance_m - mean_velocity.dot(direction).max(0.0) * f64::from(RESPONSE_S)).max(0.0);
        let braking_mps2 = 0.8 * planned_mps2;
        let allowed_mps = match self.following().filter(|_| !self.is_cut_off()) {
            Some(following) => {
                let corner_mps = corner_mps(
                    direction,
                    self.route[following] - self.route[self.next],
                    planned_mps2,
                );
                (corner_mps * corner_mps + 2.0 * braking_mps2 * ahead_m).sqrt()
            }
            None if self.stops() || self.is_cut_off() => {
                (2.0 * braking_mps2 * ahead_m).sqrt().min(0.5 * ahead_m)
            }
            None => cruise_mps,
        };
        // A steep leg is flown slower, so that it stays straight.
        let climbable_mps = 0.85 * f64::from(aggregate.climb_mps) / direction.z.abs().max(1e-9);
        direction * cruise_mps.min(allowed_mps).min(climbable_mps)
    }

    /// The nearest place to the waypoint ahead where the group's center fits between the walls.
    fn goal(&self, aggregate: &GroupAggregate, footprint: Footprint, limits: &Limits) -> DVec3 {
        if let Some(planned) = &self.planned {
            return planned.path.end();
        }
        let waypoint = self.route[self.next];
        if aggregate.ignores.airspace {
            return waypoint;
        }
        let wing_room_m = if aggregate.has_wings() {
            0.5 * footprint.radius_m
                + wings::orbit_m(aggregate).max(2.2 * f64::from(aggregate.loiter_radius_m))
        } else {
            0.0
        };
        let band_m = limits.ceiling_m - limits.floor_m;
        let above_m = (1.0 + (0.6 * footprint.half_height_m).min(15.0)).min(band_m / 2.0);
        let inside_m = (limits.radius_m - 1.0 - 0.5 * footprint.radius_m - wing_room_m).max(0.0);
        let up_m = waypoint.z.min(limits.ceiling_m - above_m).max(limits.floor_m + above_m);
        waypoint.truncate().clamp_length_max(inside_m).extend(up_m)
    }
}

/// The speed at which a turn swings no further than about twice the capture distance off the next leg.
fn corner_mps(direction: DVec3, next_leg: DVec3, planned_mps2: f64) -> f64 {
    let sharpness = (1.0 - direction.dot(next_leg.normalize_or(direction))).clamp(1e-6, 1.0);
    (4.0 * CAPTURE_M * planned_mps2 / sharpness).sqrt()
}
