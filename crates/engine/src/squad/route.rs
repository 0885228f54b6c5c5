//! One squad's way along its route.

use std::sync::Arc;

use glam::{DVec2, DVec3};
use swarmtrack_model::{AtEnd, Footprint};

use super::Muster;
use super::traffic::Intent;
use crate::airframe::RESPONSE_S;
use crate::guard::Walls;
use crate::profile::Profiles;
use crate::steering::Order;

/// A squad plans its turns and stops at this share of its airframe's limit. The rest is the rules'.
const EFFORT: f64 = 0.6;

/// A waypoint is reached from at most this far.
const CAPTURE_M: f64 = 12.0;

/// A squad that is near its waypoint and gets no nearer for this long has come as close as it can.
const PATIENCE_S: f64 = 6.0;

#[derive(Clone, Debug)]
pub(super) struct Squad {
    route: Arc<[DVec3]>,
    pub at_end: AtEnd,
    /// The waypoint ahead.
    next: usize,
    holding: bool,
    /// Eased toward the waypoint. It starts as the drones' own mean velocity.
    velocity: Option<DVec3>,
    nearest_m: f64,
    stalled_s: f64,
    /// What it would do with no other squad around.
    pub intent: Intent,
    /// Added to that, to pass other squads.
    pub swerve: DVec2,
    /// The footprint for this many drones with this profile.
    room: Option<(u32, u32, Footprint)>,
}

impl Squad {
    pub fn new(route: Arc<[DVec3]>, at_end: AtEnd) -> Self {
        Self {
            route,
            at_end,
            next: 0,
            holding: false,
            velocity: None,
            nearest_m: f64::MAX,
            stalled_s: 0.0,
            intent: Intent::default(),
            swerve: DVec2::ZERO,
            room: None,
        }
    }

    pub fn footprint(&mut self, muster: &Muster, profiles: &Profiles) -> Footprint {
        self.room
            .take_if(|&mut (count, profile, _)| (count, profile) != (muster.count, muster.profile));
        let measure = || {
            (
                muster.count,
                muster.profile,
                profiles.footprint(profiles.get(muster.profile), muster.count),
            )
        };
        self.room.get_or_insert_with(measure).2
    }

    /// This tick's order, or none if the squad has finished.
    pub fn navigate(
        &mut self,
        muster: &Muster,
        footprint: Footprint,
        walls: &Walls,
        dt: f64,
    ) -> Option<Order> {
        let center = muster.position_sum / f64::from(muster.count);
        let mean_velocity = muster.velocity_sum / f64::from(muster.count);
        let goal = |squad: &Self| within_reach(squad.route[squad.next], footprint, walls);

        if !self.holding && self.has_reached(goal(self).distance(center), muster, footprint, dt) {
            (self.nearest_m, self.stalled_s) = (f64::MAX, 0.0);
            match self.following() {
                Some(next) => self.next = next,
                None if self.stops() => self.holding = true,
                None => return None,
            }
        }

        let effort_mps2 = EFFORT * f64::from(muster.accel_mps2);
        let wished = self.wished_velocity(goal(self) - center, mean_velocity, muster);
        self.intent = Intent { center, goal: goal(self), velocity: wished.truncate(), footprint };
        let wished = (wished + self.swerve.extend(0.0)).clamp_length_max(1.05 * wished.length());
        let eased = self.velocity.get_or_insert(mean_velocity);
        *eased += (wished - *eased).clamp_length_max(effort_mps2 * dt);
        let (velocity, center) = (eased.as_vec3(), center.as_vec3());
        Some(Order {
            east_mps: velocity.x,
            north_mps: velocity.y,
            up_mps: velocity.z,
            center_east_m: center.x,
            center_north_m: center.y,
            center_up_m: center.z,
            radius_m: (1.1 * footprint.radius_m + 3.0) as f32,
            half_height_m: (1.3 * footprint.half_height_m + 3.0) as f32,
            unrest: 0.5 + 1.1 * (velocity.length() / muster.cruise_mps.max(0.01)).min(1.0),
        })
    }

    /// The waypoint after the one ahead.
    fn following(&self) -> Option<usize> {
        let loops = self.at_end == AtEnd::Loop && self.route.len() > 1;
        (self.next + 1 < self.route.len() || loops).then(|| (self.next + 1) % self.route.len())
    }

    /// Whether the squad stays at its last waypoint. A loop of one waypoint does.
    fn stops(&self) -> bool {
        matches!(self.at_end, AtEnd::Hold | AtEnd::Loop)
    }

    fn has_reached(
        &mut self,
        distance_m: f64,
        muster: &Muster,
        footprint: Footprint,
        dt: f64,
    ) -> bool {
        let cruise_mps = f64::from(muster.cruise_mps);
        if distance_m < self.nearest_m - 0.1 * cruise_mps.min(f64::from(muster.climb_mps)) {
            (self.nearest_m, self.stalled_s) = (distance_m, 0.0);
        }
        self.stalled_s += dt;
        let turnabout_s = 2.0 * cruise_mps / (EFFORT * f64::from(muster.accel_mps2));
        let blocked = self.stalled_s > PATIENCE_S + turnabout_s
            && distance_m < 2.0 * CAPTURE_M + footprint.radius_m;
        // At least a tick's flight, or a fast squad could step over it.
        blocked || distance_m < cruise_mps.clamp(1.0, CAPTURE_M).max(cruise_mps * dt)
    }

    fn wished_velocity(&self, to_goal: DVec3, mean_velocity: DVec3, muster: &Muster) -> DVec3 {
        let (cruise_mps, effort_mps2) =
            (f64::from(muster.cruise_mps), EFFORT * f64::from(muster.accel_mps2));
        let (direction, distance_m) = to_goal.normalize_and_length();
        if distance_m < 1e-6 {
            return DVec3::ZERO;
        }
        // The drones lag their orders, so slow down for where they will be.
        let ahead_m =
            (distance_m - mean_velocity.dot(direction).max(0.0) * f64::from(RESPONSE_S)).max(0.0);
        let braking_mps2 = 0.8 * effort_mps2;
        let allowed_mps = match self.following() {
            Some(following) => {
                let corner_mps = corner_mps(
                    direction,
                    self.route[following] - self.route[self.next],
                    effort_mps2,
                );
                (corner_mps * corner_mps + 2.0 * braking_mps2 * ahead_m).sqrt()
            }
            None if self.stops() => (2.0 * braking_mps2 * ahead_m).sqrt().min(0.5 * ahead_m),
            None => cruise_mps,
        };
        // A steep leg is flown slower, so that it stays straight.
        let climbable_mps = 0.85 * f64::from(muster.climb_mps) / direction.z.abs().max(1e-9);
        direction * cruise_mps.min(allowed_mps).min(climbable_mps)
    }
}

/// The speed at which a turn swings no further than about twice the capture distance off the next leg.
fn corner_mps(direction: DVec3, next_leg: DVec3, effort_mps2: f64) -> f64 {
    let sharpness = (1.0 - direction.dot(next_leg.normalize_or(direction))).clamp(1e-6, 1.0);
    (4.0 * CAPTURE_M * effort_mps2 / sharpness).sqrt()
}

/// The nearest place to a waypoint where the squad's center fits between the walls.
fn within_reach(waypoint: DVec3, footprint: Footprint, walls: &Walls) -> DVec3 {
    let band_m = walls.ceiling_m - walls.floor_m;
    let above_m = (1.0 + (0.6 * footprint.half_height_m).min(15.0)).min(band_m / 2.0);
    let inside_m = (walls.radius_m - 1.0 - 0.5 * footprint.radius_m).max(walls.radius_m / 4.0);
    let up_m = waypoint.z.min(walls.ceiling_m - above_m).max(walls.floor_m + above_m);
    waypoint.truncate().clamp_length_max(inside_m).extend(up_m)
}
