//! One group's progress along its route, and the velocity that it flies.
//!
//! It follows the line by pure pursuit (Coulter 1992): it steers for a point a little ahead on its leg,
//! and turns onto the next leg once the waypoint is that near. So it holds the leg's height and returns
//! to the line after a disturbance, and a run of close or repeated waypoints is flown as one curve.

use std::collections::VecDeque;
use std::sync::Arc;

use glam::DVec3;
use swarmtrack_airspace::{Blocked, Limits, Planner};
use swarmtrack_model::Footprint;
use swarmtrack_spatial::Slot;

use super::aggregate::GroupAggregate;
use super::context::NavContext;
use super::holding_stack::StackLevel;
use super::planned_path::PlannedPath;
use super::progress::{ProgressTimer, least_progress_m, least_wing_progress_m};
use super::route::{Purpose, Route};
use super::setpoint::Setpoint;
use super::steady_flight::SteadyFlight;
use super::traffic::{Intent, TrafficState};
use super::wings::Approach;
use super::{multirotors, wings};
use crate::fleet::{Fleet, NavGroupId, Profiles};
use crate::params::RESPONSE_S;
use crate::zones::Zones;

/// A group that is near its waypoint and gets no nearer for this long has come as close as it can.
const PATIENCE_S: f64 = 6.0;

/// A group of multirotors that gets no nearer for this long stops keeping to its leg. The leg may lead
/// right through what holds it up, such as an effector.
const HELD_UP_S: f32 = 4.0;

/// Among zones, a group of multirotors that gets no nearer plans anew this often.
const REPLAN_S: u32 = 15;

/// A group turns at no more waypoints than this before it has flown past the first of them.
const MOST_UNPASSED: usize = 256;

/// A place to hold at, as the bits of its coordinates, so that it can be a key.
pub(super) type Destination = [u64; 3];

/// A group that holds.
#[derive(Clone, Copy, Debug)]
pub(super) struct HoldPoint {
    pub group: NavGroupId,
    pub radius_m: f64,
}

/// A waypoint, and the space around it in which a drone counts as having got there.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Visit {
    pub waypoint: usize,
    pub place: DVec3,
    pub radius_m: f64,
}

impl Visit {
    /// Divides these drones into those that are there and those that are not.
    pub fn divide(&self, slots: &[Slot], fleet: &Fleet) -> (Vec<Slot>, Vec<Slot>) {
        slots.iter().partition(|&&slot| fleet.position(slot).distance(self.place) <= self.radius_m)
    }
}

/// What a group has done in one tick.
#[derive(Clone, Debug, Default)]
pub(super) struct RouteProgress {
    /// The waypoints that it has flown past, other than the last.
    pub passed: Vec<Visit>,
    pub arrival: Option<Visit>,
    /// A group that already holds at the same place, and that this one is to join.
    pub joins: Option<NavGroupId>,
    pub has_stalled: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct RouteGroup {
    /// None for a group that has been told to hold, until it knows where it can stop.
    #[serde(with = "swarmtrack_model::snapshot::shared")]
    pub route: Option<Arc<Route>>,
    /// The waypoint at the end of its leg.
    pub next: usize,
    /// Where that leg starts. None stands for wherever the group is now.
    leg_start: Option<DVec3>,
    /// Something has held it up on this leg, so it heads straight for the waypoint from wherever it is.
    has_left_leg: bool,
    /// The speed to slow down to by the end of the leg, once that has been worked out.
    exit_mps: Option<f64>,
    /// It turns before a waypoint, so these are the ones that it has yet to fly past.
    unpassed: VecDeque<Visit>,
    /// Eased toward what it desires. It starts as the drones' own mean velocity.
    velocity: Option<DVec3>,
    timer: ProgressTimer,
    pub traffic: TrafficState,
    /// Its level, if other wings hold at the same place.
    pub stack_level: Option<StackLevel>,
    /// The footprint for this many drones with this profile.
    footprint: Option<(u32, u32, Footprint)>,
    /// None while there is no zone or boundary.
    pub planned: Option<Box<PlannedPath>>,
    pub steady_flight: Option<SteadyFlight>,
}

impl RouteGroup {
    pub fn new(route: Option<Arc<Route>>, next: usize) -> Self {
        Self { route, next, ..Self::default() }
    }

    /// A group for some of its drones, which heads for the same waypoint from where they are.
    pub fn split_off(&self) -> Self {
        let mut timer = self.timer;
        timer.change_path();
        Self { timer, ..Self::new(self.route.clone(), self.next) }
    }

    pub fn footprint(&mut self, aggregate: &GroupAggregate, profiles: &Profiles) -> Footprint {
        let GroupAggregate { count, profile, .. } = *aggregate;
        if self.footprint.is_some_and(|known| (known.0, known.1) != (count, profile)) {
            (self.footprint, self.exit_mps) = (None, None);
        }
        let measure = || (count, profile, profiles.footprint(profiles.get(profile), count));
        self.footprint.get_or_insert_with(measure).2
    }

    pub fn is_cut_off(&self) -> bool {
        self.planned.as_ref().is_some_and(|planned| planned.waiting_s.is_some())
    }

    /// The place where it holds or is about to.
    pub fn destination(&self) -> Option<Destination> {
        let route =
            self.route.as_ref().filter(|route| route.holds_at(self.next) && !self.is_cut_off())?;
        Some(route.waypoints[self.next].to_array().map(f64::to_bits))
    }

    /// Its route. A group that was told to hold chooses its place now.
    pub fn route(&mut self, aggregate: &GroupAggregate, zones: &Zones) -> Arc<Route> {
        let choose = || {
            let (center, velocity) = (aggregate.center(), aggregate.velocity());
            let place = if aggregate.has_wings() {
                // Wings are on their orbit already if its center is to their right.
                center
                    - velocity.truncate().normalize_or_zero().perp().extend(0.0)
                        * wings::orbit_m(aggregate)
            } else {
                let braking_s = velocity.length() / (2.0 * multirotors::braking_mps2(aggregate));
                center + velocity * (braking_s + 2.0 * f64::from(RESPONSE_S))
            };
            // It was told to stop, not to fly around a wall.
            let is_clear = zones.view(aggregate.ignores).is_clear(aggregate.member, place, 0.01);
            Route::to(if is_clear { place } else { aggregate.member })
        };
        Arc::clone(self.route.get_or_insert_with(choose))
    }

    /// Plans its path to the waypoint ahead, if it has none that is still good. Returns that waypoint
    /// and what is in the way, if it is cut off.
    pub fn plan_path(
        &mut self,
        route: &Route,
        aggregate: &GroupAggregate,
        ctx @ NavContext { zones, params, .. }: NavContext,
        planner: &mut Planner,
    ) -> Option<(usize, Blocked)> {
        if self.planned.take_if(|planned| planned.is_stale(zones, ctx.step_s().into())).is_some() {
            self.leg_start = None;
            self.timer.change_path();
        }
        if self.planned.is_some() || zones.obstacles.is_empty() {
            return None;
        }
        let goal = fitted_waypoint(route.waypoints[self.next], aggregate, &params.limits);
        let (planned, why) = PlannedPath::plan(goal, aggregate, zones, &params.limits, planner);
        self.planned = Some(Box::new(planned));
        why.map(|why| (self.next, why))
    }

    /// Drops a path that is getting it nowhere, as when its drones are in different streets. Returns
    /// whether it did. Call it once a second.
    pub fn drop_failed_path(&mut self, aggregate: &GroupAggregate) -> bool {
        let is_due = self.timer.idle_s as u32 % REPLAN_S == REPLAN_S - 1;
        let is_waiting = aggregate.is_holding || self.is_cut_off() || self.traffic.is_yielding();
        let drops = is_due && !is_waiting && !aggregate.has_wings() && self.planned.is_some();
        if drops {
            // The timer runs on, or each new path would look like progress and hide a stall.
            self.planned = None;
        }
        drops
    }

    /// Moves on along the route as far as the group has come. `hold_point` is another group at its
    /// destination, and `spread_m` is how far from its center its drones ordinarily are.
    pub fn advance(
        &mut self,
        route: &Route,
        aggregate: &GroupAggregate,
        spread_m: f64,
        hold_point: Option<&HoldPoint>,
        ctx @ NavContext { zones, params, .. }: NavContext,
    ) -> RouteProgress {
        let mut progress = RouteProgress::default();
        let (center, limits) = (aggregate.center(), &params.limits);
        let left_m = |group: &Self| {
            let direct_m = group.goal(route, aggregate, limits).distance(center);
            group.onward(aggregate).map_or(direct_m, |onward| onward.length().max(direct_m))
        };
        // Near enough that the flocks touch, which is as near as they can get without pushing.
        let touching_m =
            |other: &HoldPoint| other.radius_m + 0.5 * aggregate.footprint.radius_m + 12.0;
        let hold_point = hold_point.filter(|other| left_m(self) < touching_m(other));
        progress.joins = hold_point.map(|other| other.group);
        if aggregate.is_holding {
            return progress;
        }
        // A group that is cut off has no distance to count down.
        let counted_m = if self.is_cut_off() { f64::MAX } else { left_m(self) };
        let step_m = if aggregate.has_wings() {
            let vertical_mps = aggregate.climb_mps.min(aggregate.descent_mps);
            least_wing_progress_m(aggregate.cruise_mps.into(), vertical_mps.into())
        } else {
            least_progress_m(aggregate.cruise_mps.into())
        };
        progress.has_stalled = self.timer.update(counted_m, step_m, ctx.step_s());

        while !self.is_cut_off() && self.unpassed.len() < MOST_UNPASSED.min(route.waypoints.len()) {
            let place = self.goal(route, aggregate, limits);
            let is_in_sight = || {
                zones.obstacles.is_empty()
                    || [center, aggregate.member]
                        .iter()
                        .any(|&from| zones.view(aggregate.ignores).is_clear(from, place, 1e-3))
            };
            if hold_point.is_none()
                && !(self.is_at(route, aggregate, (place, left_m(self)), spread_m) && is_in_sight())
            {
                break;
            }
            let radius_m = if aggregate.has_wings() {
                spread_m.max(left_m(self) + 1.5 * aggregate.footprint.radius_m + 1.0)
            } else {
                hold_point.map_or(spread_m, |other| spread_m.max(touching_m(other) + 2.0))
            };
            let visit = Visit { waypoint: self.next, place, radius_m };
            self.timer = ProgressTimer::default();
            let Some(next) = route.after(self.next) else {
                progress.arrival = Some(visit);
                break;
            };
            self.unpassed.push_back(visit);
            (self.next, self.leg_start, self.exit_mps, self.planned) =
                (next, Some(place), None, None);
            self.has_left_leg = false;
        }
        let is_behind = |visit: &mut Visit| {
            progress.arrival.is_some() || (visit.place - center).dot(aggregate.velocity()) <= 0.0
        };
        while let Some(visit) = self.unpassed.pop_front_if(is_behind) {
            progress.passed.push(visit);
        }
        progress
    }

    /// Whether it is time to turn onto the next leg, or at the last waypoint to arrive.
    fn is_at(
        &self,
        route: &Route,
        aggregate: &GroupAggregate,
        (goal, left_m): (DVec3, f64),
        spread_m: f64,
    ) -> bool {
        let (center, cruise_mps) = (aggregate.center(), f64::from(aggregate.cruise_mps));
        let (idle_s, leg) = (f64::from(self.timer.idle_s), goal - self.leg_start.unwrap_or(center));
        let is_last = route.after(self.next).is_none();
        // It may have swerved for traffic, and should not turn back for a near miss.
        let is_past = (center - goal).dot(leg) > 0.0 && left_m < 0.75 * spread_m;
        let ahead_m = if self.onward(aggregate).is_some() {
            left_m
        } else {
            goal.distance(lead_point(aggregate))
        };
        if aggregate.has_wings() {
            // Wings cannot creep up on it, so after one more circle they take what they got. Where
            // others hold already, circling beside them is as near as they should get.
            let lap_s = std::f64::consts::TAU * wings::turn_radius_m(aggregate) / cruise_mps;
            let patience_s = if self.stack_level.is_some() { PATIENCE_S } else { lap_s.min(40.0) };
            let circling_m = 1.5 * wings::orbit_m(aggregate) + aggregate.footprint.radius_m;
            let has_tried = idle_s > patience_s && left_m < circling_m;
            let turn_m = if is_last && route.purpose != Purpose::Transit {
                12.0
            } else {
                wings::lookahead_m(aggregate)
            };
            // A wing that has not made the height yet has to circle for it.
            let is_level = (goal.z - center.z).abs() < 12.0 + 0.2 * turn_m;
            return has_tried || (is_level && (is_past || ahead_m < turn_m));
        }
        let turnabout_s = 2.0 * cruise_mps / multirotors::accel_mps2(aggregate);
        let is_blocked = idle_s > PATIENCE_S + turnabout_s && left_m < 0.75 * spread_m;
        let stops = route.stops_at(self.next);
        let is_near = if route.purpose == Purpose::Transit {
            // Each drone has a place of its own to go on to, which the others would keep it from.
            left_m < spread_m
        } else if is_last {
            left_m < multirotors::capture_m(aggregate) * if stops { 0.6 } else { 1.0 }
        } else {
            let speed_mps = aggregate.velocity().length();
            ahead_m
                < multirotors::turn_distance_m(
                    aggregate,
                    speed_mps,
                    route.sharpness(self.next, leg),
                )
        };
        is_near || is_blocked || (is_past && !stops)
    }

    /// What it asks of its drones in this tick.
    pub fn setpoint(
        &mut self,
        route: &Route,
        aggregate: &GroupAggregate,
        is_holding: bool,
        ctx: NavContext,
    ) -> Setpoint {
        let params = ctx.params;
        let (center, dt) = (aggregate.center(), f64::from(ctx.step_s()));
        let goal = self.goal(route, aggregate, &params.limits);
        let velocity = *self.velocity.get_or_insert(aggregate.velocity());
        let (onward, stays) = (self.onward(aggregate), is_holding || self.is_cut_off());
        // Near walls only the planned path is known to be clear, and not the leg.
        let is_near_walls = self.planned.as_ref().is_some_and(|planned| !planned.is_open);
        self.has_left_leg |= self.timer.idle_s > HELD_UP_S && !aggregate.has_wings();
        if stays || is_near_walls || self.has_left_leg {
            self.leg_start = None;
        }
        let leg = (*self.leg_start.get_or_insert(center), goal);
        let from = lead_point(aggregate) - self.traffic.offset.extend(0.0);

        let desired = if aggregate.has_wings() {
            let lookahead =
                (wings::lookahead_m(aggregate), velocity.length(), wings::accel_mps2(aggregate));
            let aim = aim_on_leg(leg, from, lookahead);
            let is_end = route.after(self.next).is_none() && aim.distance(goal) < 1e-3;
            let (to_aim, approach) = match onward {
                Some(onward) => (onward, Approach::Over),
                None if stays => (goal - center, Approach::Circle),
                None => (aim - from, if is_end { Approach::Over } else { Approach::Near }),
            };
            wings::desired_velocity(to_aim, aggregate, approach)
        } else {
            let lookahead_m = multirotors::lookahead_m(aggregate, velocity.length());
            let lookahead = (lookahead_m, velocity.length(), multirotors::accel_mps2(aggregate));
            let to_aim = onward.unwrap_or_else(
                || if stays { goal } else { aim_on_leg(leg, from, lookahead) } - from,
            );
            let exit_mps = *self.exit_mps.get_or_insert_with(|| {
                let allowed_mps =
                    |sharpness, slope| multirotors::allowed_mps(aggregate, sharpness, slope);
                route.speed_at_mps(
                    (self.next, goal - leg.0),
                    multirotors::braking_mps2(aggregate),
                    allowed_mps,
                )
            });
            let left_m = onward.unwrap_or(goal - from).length();
            multirotors::desired_velocity(
                aggregate,
                velocity,
                to_aim,
                (left_m, if stays { 0.0 } else { exit_mps }),
            )
        };
        let along = if stays {
            desired
        } else {
            onward.unwrap_or(goal - center).normalize_or_zero() * desired.length()
        };
        let desired =
            self.traffic.steer(Intent::of(aggregate, goal, along.truncate(), stays), desired, dt);
        let ease = if aggregate.has_wings() { wings::ease } else { multirotors::ease };
        let eased = *self.velocity.insert(ease(velocity, desired, aggregate, dt));
        let velocity = eased.as_vec3();

        // A group that gives way lets itself be pushed apart, so nobody is called back.
        let slack = if self.traffic.is_yielding() { 10.0 } else { 1.0 };
        // In a flock the drones' drifts cancel out. A few drones' would take them off their line.
        let company = (0.2 + 0.1 * aggregate.count as f32).min(1.0);
        let pace = (velocity.length() / aggregate.cruise_mps.max(0.01)).min(1.0);
        let setpoint = Setpoint {
            east_mps: velocity.x,
            north_mps: velocity.y,
            up_mps: velocity.z,
            center_east_m: center.x as f32,
            center_north_m: center.y as f32,
            center_up_m: center.z as f32,
            radius_m: (slack * (1.1 * aggregate.footprint.radius_m + 3.0)) as f32,
            half_height_m: self
                .stack_level
                .map_or(1.3 * aggregate.footprint.half_height_m + 3.0, |level| level.half_height_m)
                as f32,
            wander_gain: company * (0.5 + 1.1 * pace),
        };
        let is_steady = eased.distance_squared(desired) < 1e-6
            && !stays
            && !is_near_walls
            && self.unpassed.is_empty()
            && self.traffic.is_undisturbed();
        self.steady_flight = SteadyFlight::start(setpoint, aggregate, goal.distance(center), ctx)
            .filter(|_| is_steady);
        setpoint
    }

    /// See [`PlannedPath::onward`].
    fn onward(&self, aggregate: &GroupAggregate) -> Option<DVec3> {
        self.planned.as_ref()?.onward(aggregate.center())
    }

    /// Where its center is to go next.
    fn goal(&self, route: &Route, aggregate: &GroupAggregate, limits: &Limits) -> DVec3 {
        let goal = match &self.planned {
            Some(planned) if !planned.is_open => return planned.path.end(),
            Some(planned) => planned.path.end(),
            None => fitted_waypoint(route.waypoints[self.next], aggregate, limits),
        };
        goal.with_z(self.stack_level.map_or(goal.z, |level| level.up_m))
    }
}

/// The nearest place to a waypoint where the group's center fits in the airspace.
pub(super) fn fitted_waypoint(
    waypoint: DVec3,
    aggregate: &GroupAggregate,
    limits: &Limits,
) -> DVec3 {
    let footprint = aggregate.footprint;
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

/// Drones lag their setpoint, so it is this point ahead of their center that moves as they are told.
fn lead_point(aggregate: &GroupAggregate) -> DVec3 {
    aggregate.center() + aggregate.velocity() * f64::from(RESPONSE_S)
}

/// The point of a leg to steer for. From far off the leg that point is further ahead, so that the group
/// comes back at an angle from which it can straighten out without crossing the line.
fn aim_on_leg(
    (start, end): (DVec3, DVec3),
    from: DVec3,
    (lookahead_m, speed_mps, accel_mps2): (f64, f64, f64),
) -> DVec3 {
    let (direction, length_m) = (end - start).normalize_and_length();
    if length_m < 1e-3 {
        return end;
    }
    let along_m = (from - start).dot(direction);
    let off_m = from.distance(start + direction * along_m);
    let ahead_m = lookahead_m.max(0.9 * speed_mps * (off_m / accel_mps2).sqrt());
    start + direction * (along_m + ahead_m).clamp(0.0, length_m)
}
