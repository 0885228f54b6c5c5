//! Slipstream (Lissaman and Shollenberger 1970): seek the upwash behind and beside the drone ahead.
//!
//! Stations are measured from the front, so that one drone's error does not grow down the arm.

use glam::{DVec3, Vec2, Vec3, Vec3Swizzles};

use super::stations::Station;
use crate::behaviors::context::BehaviorContext;
use crate::behaviors::following::waiting_pace;
use crate::behaviors::overrides::Overrides;
use crate::fleet::{DroneRef, NavGroupId};
use crate::wind::WindDrag;

/// The share of the drag that a drone right in the upwash is spared.
const MOST_RELIEF: f32 = 0.75;

/// The relief ends this many steps from the middle of the upwash.
const UPWASH_STEPS: f32 = 0.6;

/// From this wind on, at weight 1, a drone steers only for its station. In less, the V loosens.
const FULL_WIND_MPS: f32 = 2.0;

/// Meters per second for each meter that a drone is from its station.
const SEEK_PER_S: f32 = 0.35;

/// Shares of the cruise speed: the most for seeking a station, and for swinging the arms in a turn.
const MOST_SEEK: f32 = 0.6;
const MOST_SWING: f32 = 0.5;

/// The cosine of a turn that is too sharp to swing the arms through.
const ABOUT_TURN: f32 = -0.5;

/// Enough wander that the arms ripple.
const WANDER_GAIN: f32 = 0.35;

/// A drone leaves its station if a wall is this many seconds ahead of it, or this near beside it.
const FORESIGHT_S: f32 = 4.0;
const WALL_MARGIN_M: f64 = 3.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct VFormation {
    /// From front to back.
    pub members: Vec<DroneRef>,
    /// Their batches, if those are at most two. It spares most ticks a look at the members.
    pub batches: Option<[usize; 2]>,
    pub stations: Vec<Station>,
    /// The navigation group that each member had when it joined.
    pub groups: Vec<Option<NavGroupId>>,
    /// The route group that all members share. Without one, the first member sets the course.
    pub route: Option<NavGroupId>,
    /// The direction in which the V points.
    pub axis: Vec2,
    /// -1 while its arms have changed sides, which each about-turn makes them do.
    pub mirror: f32,
}

/// See [`VFormation::batches`].
pub(super) fn batches_of(members: &[DroneRef]) -> Option<[usize; 2]> {
    let mut batches = members.iter().map(|member| member.slot.batch());
    let ends = [batches.clone().min()?, batches.clone().max()?];
    batches.all(|at| ends.contains(&at)).then_some(ends)
}

impl VFormation {
    /// `positions` is scratch memory.
    pub fn steer(
        &mut self,
        ctx: BehaviorContext,
        drag: WindDrag,
        overrides: &mut Overrides,
        positions: &mut Vec<Vec3>,
    ) {
        let front = self.members[0].slot;
        let origin = ctx.fleet.anchor(front);
        positions.clear();
        positions.extend(self.members.iter().map(|it| ctx.fleet.offset_from(origin, it.slot)));
        let (count, tuning) = (self.members.len(), ctx.fleet.tuning(front));
        // At weight 1, far enough apart that neither separation nor avoidance pushes. More separation
        // widens the V and more cohesion tightens it, but never so far that avoidance would push.
        let scale = |weight: f32| (1.0 + 0.25 * (weight - 1.0)).min(2.0);
        let step_m = (tuning.spacing_m * scale(tuning.separation) / scale(tuning.cohesion))
            .max(1.4 * ctx.params.min_separation_m as f32 + 5.0);
        // Without alignment the V is blunt and ripples. With more it is sharp and rigid.
        let alignment = ctx.fleet.profile(front).rules.alignment as f32;
        let wander_gain = WANDER_GAIN * 4.0 / (1.0 + 3.0 * alignment);
        let sharpness = (1.0 + 0.3 * (alignment - 1.0)).min(2.0);
        let steps_m = Vec2::new(sharpness.max(1.0), 1.0 / sharpness.min(1.0)) * step_m;
        let cruise_mps = tuning.cruise_mps.max(0.01);
        let nimble_mps = cruise_mps * ctx.agility(front);

        // A route is flown by the flock's center, and at the pace of the front drone, which nobody shelters.
        let (anchor, pivot, velocity) = if let Some(group) = self.route {
            let setpoint = &ctx.setpoints[group as usize];
            let velocity = Vec3::new(setpoint.east_mps, setpoint.north_mps, setpoint.up_mps);
            let pivot =
                self.stations.iter().map(|station| station.offset).sum::<Vec2>() / count as f32;
            let center = positions.iter().sum::<Vec3>() / count as f32;
            (center, pivot, velocity * drag.pace(velocity, cruise_mps))
        } else {
            (
                positions[0],
                Vec2::ZERO,
                ctx.fleet.index.batches()[front.batch()].velocity.get(front.lane()),
            )
        };
        let farthest_m2 =
            positions.iter().map(|it| it.distance_squared(anchor)).fold(0.0, f32::max);
        let reach_m = farthest_m2.sqrt().max(step_m);
        let (heading, speed_mps) = velocity.xy().normalize_and_length();
        let under_way = (speed_mps / cruise_mps * 8.0 - 0.5).clamp(0.0, 1.0);
        if ctx.schedule.steers_all() && self.axis.dot(heading) < ABOUT_TURN {
            // Each drone keeps its side of the track, so the V turns inside out and no paths cross.
            (self.axis, self.mirror) = (-self.axis, -self.mirror);
        }
        let turn_per_s =
            turn_toward(self.axis, heading, MOST_SWING * nimble_mps / reach_m) * under_way;
        if let Some(period_s) = ctx.schedule.period_s {
            self.axis = (self.axis + self.axis.perp() * (turn_per_s * period_s)).normalize();
        }
        let (forward, leftward) =
            (self.axis * steps_m.x, self.axis.perp() * (steps_m.y * self.mirror));
        let laid_out = |offset: Vec2| (forward * offset.x + leftward * offset.y).extend(0.0);
        let (wind_share, per_upwash_m2) =
            (drag.wind.speed_mps as f32 / FULL_WIND_MPS, 1.0 / (UPWASH_STEPS * step_m).powi(2));

        let has_walls = !ctx.zones.obstacles.is_empty();
        let mut lag_m = 0.0;
        for (at, (member, &position)) in self.members.iter().zip(&*positions).enumerate() {
            let (station, profile) = (self.stations[at], ctx.fleet.profile(member.slot));
            let weight = profile.rules.slipstream as f32 * wind_share;
            let offset = laid_out(station.offset - pivot);
            // Without its station it follows the way around, or turns off, as any drone of a flock does.
            // The farther out it flies, the sooner it has to come in.
            let is_barred = has_walls && {
                let obstacles = ctx.zones.view(profile.ignores);
                let ahead_m = FORESIGHT_S * speed_mps + 1.5 * heading.perp_dot(offset.xy()).abs();
                let [spot, here] =
                    [anchor + offset, position].map(|it| origin.as_dvec3() + it.as_dvec3());
                let run = (heading * ahead_m).extend(0.0).as_dvec3();
                let side_margin_m =
                    WALL_MARGIN_M + f64::from(ctx.fleet.tuning(member.slot).loiter_radius_m);
                let is_open = |from: DVec3| {
                    obstacles
                        .touching(from, from + run, side_margin_m)
                        .all(|it| !it.spans(from.z - WALL_MARGIN_M, from.z + WALL_MARGIN_M))
                };
                !(is_open(spot) && is_open(here) && obstacles.is_clear(here, spot, 0.01))
            };
            let weight = if is_barred { 0.0 } else { weight.min(1.0) * under_way };
            let miss = anchor - position + offset;
            let seek = (miss * SEEK_PER_S).clamp_length_max(MOST_SEEK * nimble_mps);
            let mut desired = velocity + seek + (offset.xy().perp() * turn_per_s).extend(0.0);
            // A drone that is asked to fly too slowly would swerve or turn about instead.
            let least_mps =
                profile.airframe.wing.map_or(0.2 * speed_mps, |wing| wing.min_speed_mps as f32);
            desired += (heading * (least_mps.min(speed_mps) - desired.xy().dot(heading)).max(0.0))
                .extend(0.0);
            lag_m += weight * miss.xy().dot(heading).max(0.0);

            let drag_relief = station.behind.map_or(0.0, |ahead| {
                let upwash = laid_out(station.offset - self.stations[ahead].offset);
                let off_m2 = (position - positions[ahead]).distance_squared(upwash);
                MOST_RELIEF * (1.0 - off_m2 * per_upwash_m2).max(0.0) * under_way
            });
            self.stations[at].drag_relief = drag_relief;
            overrides.change(ctx, member.slot, |steering| {
                if at > 0 || self.route.is_some() {
                    steering.take_over(weight, desired, wander_gain);
                }
                steering.flocking_weight *= 1.0 - weight;
                steering.drag_relief = drag_relief;
            });
        }
        if self.route.is_none() {
            overrides.change(ctx, front, |steering| {
                steering.goal_weight = waiting_pace(lag_m / count as f32, step_m)
            });
        }
    }
}

/// Radians per second to the left that bring one unit vector round to another, easing in at the end.
fn turn_toward(from: Vec2, to: Vec2, most_per_s: f32) -> f32 {
    let sine = from.perp_dot(to);
    let angle = if from.dot(to) > 0.0 { sine } else { 1.0_f32.copysign(sine) };
    (angle * 0.5).clamp(-most_per_s, most_per_s)
}
