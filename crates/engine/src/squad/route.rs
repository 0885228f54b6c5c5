//! One squad's way along its route.

use std::sync::Arc;

use glam::{DVec2, DVec3};
use swarmtrack_airspace::{Blocked, Planner};
use swarmtrack_model::{AtEnd, Footprint};

use super::detour::Detour;
use super::traffic::Intent;
use super::{Muster, ROAMING, wings};
use crate::airframe::RESPONSE_S;
use crate::guard::{Terms, Walls};
use crate::profile::Profiles;
use crate::steering::Order;
use crate::zoning::Zoning;

/// A squad plans its turns and stops at this share of its airframe's limit. The rest is the rules'.
const EFFORT: f64 = 0.6;

/// A waypoint is reached from at most this far.
const CAPTURE_M: f64 = 12.0;

/// A squad that is near its waypoint and gets no nearer for this long has come as close as it can.
const PATIENCE_S: f64 = 6.0;

/// The bits of a place to hold at.
pub(super) type Destination = [u64; 3];

/// A squad that holds.
#[derive(Clone, Copy, Debug)]
pub(super) struct Camp {
    pub squad: u32,
    pub radius_m: f64,
}

/// What a squad has done in one tick.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Progress {
    pub reached: Option<usize>,
    pub has_arrived: bool,
    pub ending: Option<Ending>,
}

/// What becomes of the drones of a squad that has finished.
#[derive(Clone, Copy, Debug)]
pub(super) enum Ending {
    Join(u32),
    Despawn,
}

#[derive(Clone, Debug)]
pub(super) struct Squad {
    /// Empty for a squad that has been told to hold, until it knows where it can stop.
    pub route: Arc<[DVec3]>,
    pub at_end: AtEnd,
    /// The waypoint ahead.
    next: usize,
    pub is_holding: bool,
    /// Whether the place that it chose to stop at has yet to be held against the zones.
    is_unplaced: bool,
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
    /// None while there is no zone or boundary.
    pub detour: Option<Box<Detour>>,
}

impl Squad {
    pub fn new(route: Arc<[DVec3]>, at_end: AtEnd) -> Self {
        Self {
            route,
            at_end,
            next: 0,
            is_holding: false,
            is_unplaced: false,
            velocity: None,
            nearest_m: f64::MAX,
            stalled_s: 0.0,
            intent: Intent::default(),
            swerve: DVec2::ZERO,
            room: None,
            detour: None,
        }
    }

    /// A squad for some of its drones, which goes on from the same waypoint.
    pub fn offshoot(&self) -> Self {
        Self {
            next: self.next,
            is_holding: self.is_holding,
            ..Self::new(Arc::clone(&self.route), self.at_end)
        }
    }

    /// Plans its way to the waypoint ahead, if it has none that is still good. Returns that waypoint
    /// and what is in the way, if it is cut off.
    pub fn find_way(
        &mut self,
        muster: &Muster,
        footprint: Footprint,
        (zoning, terms): (&Zoning, &Terms),
        planner: &mut Planner,
    ) -> Option<(usize, Blocked)> {
        if std::mem::take(&mut self.is_unplaced)
            && !zoning.view(muster.ignores).is_clear(muster.member, self.route[0], 0.01)
        {
            // It was told to stop, not to fly around a wall.
            self.route = Arc::new([muster.member]);
        }
        self.detour.take_if(|detour| detour.is_stale(zoning, terms.dt.into()));
        if self.detour.is_some() || self.route.is_empty() || zoning.obstacles.is_empty() {
            return None;
        }
        let goal = self.goal(muster, footprint, &terms.walls);
        let (detour, why) = Detour::plan(goal, (muster, footprint), zoning, &terms.walls, planner);
        self.detour = Some(Box::new(detour));
        (self.nearest_m, self.stalled_s) = (f64::MAX, 0.0);
        why.map(|why| (self.next, why))
    }

    fn is_cut_off(&self) -> bool {
        self.detour.as_ref().is_some_and(|detour| detour.waiting_s.is_some())
    }

    /// From its center along its way, and as long as what is left, unless it can fly straight.
    fn onward(&self, muster: &Muster) -> Option<DVec3> {
        self.detour.as_ref()?.onward(muster.center())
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

    /// The place where it holds or is about to.
    pub fn destination(&self) -> Option<Destination> {
        let place = self
            .route
            .get(self.next)
            .filter(|_| self.following().is_none() && self.stops() && !self.is_cut_off())?;
        Some(place.to_array().map(f64::to_bits))
    }

    /// Moves on to the next waypoint if it is time. `camp` is another squad at its destination.
    pub fn progress(
        &mut self,
        muster: &Muster,
        footprint: Footprint,
        camp: Option<&Camp>,
        walls: &Walls,
        dt: f64,
    ) -> Progress {
        if self.route.is_empty() {
            self.is_unplaced = true;
            let braking_s =
                muster.velocity().length() / (1.6 * EFFORT * f64::from(muster.accel_mps2));
            let stop =
                muster.center() + muster.velocity() * (braking_s + 2.0 * f64::from(RESPONSE_S));
            // Wings are on their orbit already if its center is to their right.
            let inward = -muster.velocity().truncate().normalize_or_zero().perp().extend(0.0);
            self.route = Arc::new([if muster.has_wings() {
                muster.center() + inward * wings::orbit_m(muster)
            } else {
                stop
            }]);
        }
        if self.is_cut_off() {
            return Progress::default();
        }
        let distance_m = self
            .goal(muster, footprint, walls)
            .distance(muster.center())
            .max(self.onward(muster).map_or(0.0, DVec3::length));
        // Near enough that the flocks touch, which is as near as they can get without pushing.
        let camp =
            camp.filter(|camp| distance_m < camp.radius_m + 0.5 * footprint.radius_m + CAPTURE_M);
        let joining = camp.map(|camp| Ending::Join(camp.squad));
        if self.is_holding {
            return Progress { ending: joining, ..Progress::default() };
        }
        if joining.is_none() && !self.has_reached(distance_m, muster, footprint, dt) {
            return Progress::default();
        }
        (self.nearest_m, self.stalled_s) = (f64::MAX, 0.0);
        let reached = Some(self.next);
        if let Some(next) = self.following() {
            (self.next, self.detour) = (next, None);
            return Progress { reached, ..Progress::default() };
        }
        self.is_holding = true;
        let ending = match self.at_end {
            AtEnd::Hold | AtEnd::Loop => joining,
            AtEnd::Roam => Some(Ending::Join(ROAMING)),
            AtEnd::Despawn => Some(Ending::Despawn),
        };
        Progress { reached, has_arrived: true, ending }
    }

    /// What it asks of its drones in this tick.
    pub fn order(
        &mut self,
        muster: &Muster,
        footprint: Footprint,
        walls: &Walls,
        dt: f64,
    ) -> Order {
        let (center, mean_velocity) = (muster.center(), muster.velocity());
        let goal = self.goal(muster, footprint, walls);
        let effort_mps2 = EFFORT * f64::from(muster.accel_mps2);
        let onward = self.onward(muster);
        let to_goal = onward.unwrap_or(goal - center);
        let wished = if muster.has_wings() {
            let circles = (self.is_holding && onward.is_none()) || self.is_cut_off();
            wings::wished_velocity(to_goal, muster, circles)
        } else {
            self.wished_velocity(to_goal, mean_velocity, muster)
        };
        self.intent = Intent {
            center,
            goal,
            velocity: wished.truncate(),
            footprint,
            ring_m: muster.ring_m.into(),
            gives_way: !muster.ignores.drones,
        };
        let wished = (wished + self.swerve.extend(0.0)).clamp_length_max(1.05 * wished.length());
        let eased = self.velocity.get_or_insert(mean_velocity);
        *eased = if muster.has_wings() {
            wings::ease(*eased, wished, muster, dt)
        } else {
            *eased + (wished - *eased).clamp_length_max(effort_mps2 * dt)
        };
        let (velocity, center) = (eased.as_vec3(), center.as_vec3());
        Order {
            east_mps: velocity.x,
            north_mps: velocity.y,
            up_mps: velocity.z,
            center_east_m: center.x,
            center_north_m: center.y,
            center_up_m: center.z,
            radius_m: (1.1 * footprint.radius_m + 3.0) as f32,
            half_height_m: (1.3 * footprint.half_height_m + 3.0) as f32,
            unrest: 0.5 + 1.1 * (velocity.length() / muster.cruise_mps.max(0.01)).min(1.0),
            is_scripted: 0.0,
        }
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
        if muster.has_wings() {
            // Wings cannot creep up on it: they take a near pass, or what two more circles give.
            let lap_s = std::f64::consts::TAU * wings::turn_radius_m(muster) / cruise_mps;
            let has_passed = self.nearest_m < 2.0 * CAPTURE_M && distance_m > self.nearest_m;
            let has_tried =
                self.stalled_s > 2.0 * lap_s && self.nearest_m < 2.0 * wings::orbit_m(muster);
            return has_passed || has_tried || distance_m < CAPTURE_M;
        }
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
        let allowed_mps = match self.following().filter(|_| !self.is_cut_off()) {
            Some(following) => {
                let corner_mps = corner_mps(
                    direction,
                    self.route[following] - self.route[self.next],
                    effort_mps2,
                );
                (corner_mps * corner_mps + 2.0 * braking_mps2 * ahead_m).sqrt()
            }
            None if self.stops() || self.is_cut_off() => {
                (2.0 * braking_mps2 * ahead_m).sqrt().min(0.5 * ahead_m)
            }
            None => cruise_mps,
        };
        // A steep leg is flown slower, so that it stays straight.
        let climbable_mps = 0.85 * f64::from(muster.climb_mps) / direction.z.abs().max(1e-9);
        direction * cruise_mps.min(allowed_mps).min(climbable_mps)
    }

    /// The nearest place to the waypoint ahead where the squad's center fits between the walls.
    fn goal(&self, muster: &Muster, footprint: Footprint, walls: &Walls) -> DVec3 {
        if let Some(detour) = &self.detour {
            return detour.way.end();
        }
        let waypoint = self.route[self.next];
        if muster.ignores.airspace {
            return waypoint;
        }
        let wing_room_m = if muster.has_wings() {
            0.5 * footprint.radius_m + wings::orbit_m(muster).max(2.2 * f64::from(muster.ring_m))
        } else {
            0.0
        };
        let band_m = walls.ceiling_m - walls.floor_m;
        let above_m = (1.0 + (0.6 * footprint.half_height_m).min(15.0)).min(band_m / 2.0);
        let inside_m = (walls.radius_m - 1.0 - 0.5 * footprint.radius_m - wing_room_m).max(0.0);
        let up_m = waypoint.z.min(walls.ceiling_m - above_m).max(walls.floor_m + above_m);
        waypoint.truncate().clamp_length_max(inside_m).extend(up_m)
    }
}

/// The speed at which a turn swings no further than about twice the capture distance off the next leg.
fn corner_mps(direction: DVec3, next_leg: DVec3, effort_mps2: f64) -> f64 {
    let sharpness = (1.0 - direction.dot(next_leg.normalize_or(direction))).clamp(1e-6, 1.0);
    (4.0 * CAPTURE_M * effort_mps2 / sharpness).sqrt()
}
