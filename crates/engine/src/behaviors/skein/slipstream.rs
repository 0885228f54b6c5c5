//! Slipstream (Lissaman and Shollenberger 1970): seek the upwash behind and beside the drone ahead.
//!
//! Places are summed from the front, so that one drone's error does not grow down the arm.

use glam::{DVec3, Vec2, Vec3, Vec3Swizzles};

use super::{Skein, Skeins};
use crate::behaviors::cue::Cues;
use crate::behaviors::following::waiting_pace;
use crate::behaviors::{Air, View};

/// The share of the drag that a drone right in the upwash is spared.
const MOST_RELIEF: f32 = 0.75;

/// The relief ends this many steps from the middle of the upwash.
const UPWASH_STEPS: f32 = 0.6;

/// From this wind on, at weight 1, the V has a drone's whole attention. In less, it loosens.
const FULL_WIND_MPS: f32 = 2.0;

/// Meters per second for each meter that a drone is from its place.
const SEEK_PER_S: f32 = 0.35;

/// Shares of the cruise speed: the most for seeking a place, and for swinging the arms in a turn.
const MOST_SEEK: f32 = 0.6;
const MOST_SWING: f32 = 0.5;

/// The cosine of a turn that is too sharp to swing the arms through.
const ABOUT_TURN: f32 = -0.5;

/// Enough wander that the arms ripple.
const UNREST: f32 = 0.35;

/// A drone leaves its place for a wall that is this near in time to it, or this near beside it.
const FORESIGHT_S: f32 = 4.0;
const BERTH_M: f64 = 3.0;

impl Skeins {
    pub fn steer(&mut self, view: View, air: Air, min_separation_m: f32, cues: &mut Cues) {
        self.skeins.iter_mut().for_each(|skein| skein.steer(view, air, min_separation_m, cues));
    }
}

impl Skein {
    fn steer(&mut self, view: View, air: Air, min_separation_m: f32, cues: &mut Cues) {
        let front = self.members[0].slot;
        let position = |at: usize| view.fleet.index.body(self.members[at].slot).position;
        let (count, tuning) = (self.members.len(), view.tuning(front));
        // Far enough apart that neither separation nor the look-ahead has anything to say.
        let step_m = tuning.spacing_m.max(1.4 * min_separation_m + 5.0);
        let cruise_mps = tuning.cruise_mps.max(0.01);
        let nimble_mps = cruise_mps * view.agility(front);

        // A route is flown by the flock's center, and at the pace of the front drone, which nobody shelters.
        let (anchor, pivot, velocity) = if self.is_routed {
            let order = &view.squads.orders()[self.squads[0] as usize];
            let velocity = Vec3::new(order.east_mps, order.north_mps, order.up_mps);
            let pivot = self.places.iter().map(|place| place.offset).sum::<Vec2>() / count as f32;
            let center = (0..count).map(position).sum::<DVec3>() / count as f64;
            (center, pivot, velocity * air.pace(velocity, cruise_mps))
        } else {
            (position(0), Vec2::ZERO, view.fleet.index.body(front).velocity)
        };
        let reach_m =
            (0..count).map(|at| position(at).distance(anchor) as f32).fold(step_m, f32::max);
        let (heading, speed_mps) = velocity.xy().normalize_and_length();
        let under_way = (speed_mps / cruise_mps * 8.0 - 0.5).clamp(0.0, 1.0);
        if self.axis.dot(heading) < ABOUT_TURN {
            // Each drone keeps its side of the track, so the V turns inside out and no paths cross.
            (self.axis, self.hand) = (-self.axis, -self.hand);
        }
        let turn_per_s =
            turn_toward(self.axis, heading, MOST_SWING * nimble_mps / reach_m) * under_way;
        self.axis = (self.axis + self.axis.perp() * (turn_per_s * view.dt)).normalize();
        let laid_out = |offset: Vec2| {
            self.axis.rotate(offset * Vec2::new(step_m, step_m * self.hand)).extend(0.0)
        };

        let has_walls = !view.zoning.obstacles.is_empty();
        let mut lag_m = 0.0;
        for (at, (member, place)) in self.members.iter().zip(&self.places).enumerate() {
            let profile = view.profiles.get(view.profile(member.slot));
            let grip = (profile.rules.slipstream * air.wind.speed_mps) as f32 / FULL_WIND_MPS;
            let offset = laid_out(place.offset - pivot);
            // Without its place it follows the way around, or turns off, as any drone of a flock does.
            // The farther out it flies, the sooner it has to come in.
            let is_barred = has_walls && {
                let walls = view.zoning.view(profile.ignores);
                let ahead_m = FORESIGHT_S * speed_mps + 1.5 * heading.perp_dot(offset.xy()).abs();
                let spot = anchor + offset.as_dvec3();
                let run = (heading * ahead_m).extend(0.0).as_dvec3();
                let berth_m = BERTH_M + f64::from(view.tuning(member.slot).ring_m);
                let is_open = |from: DVec3| {
                    walls
                        .touching(from, from + run, berth_m)
                        .all(|it| !it.spans(from.z - BERTH_M, from.z + BERTH_M))
                };
                !(is_open(spot)
                    && is_open(position(at))
                    && walls.is_clear(position(at), spot, 0.01))
            };
            let grip = if is_barred { 0.0 } else { grip.min(1.0) * under_way };
            let miss = (anchor - position(at)).as_vec3() + offset;
            let seek = (miss * SEEK_PER_S).clamp_length_max(MOST_SEEK * nimble_mps);
            let mut wish = velocity + seek + (offset.xy().perp() * turn_per_s).extend(0.0);
            // A drone that is asked to fly too slowly would swerve or turn about instead.
            let least_mps =
                profile.airframe.wing.map_or(0.2 * speed_mps, |wing| wing.min_speed_mps as f32);
            wish += (heading * (least_mps.min(speed_mps) - wish.xy().dot(heading)).max(0.0))
                .extend(0.0);
            lag_m += grip * miss.xy().dot(heading).max(0.0) / count as f32;

            let relief = place.behind.map_or(0.0, |ahead| {
                let upwash = laid_out(place.offset - self.places[ahead].offset);
                let off =
                    ((position(at) - position(ahead)).as_vec3() - upwash) / (UPWASH_STEPS * step_m);
                MOST_RELIEF * (1.0 - off.length_squared()).max(0.0) * under_way
            });
            cues.change(view, member.slot, |cue| {
                if at > 0 || self.is_routed {
                    cue.take_over(grip, wish, UNREST);
                }
                cue.social *= 1.0 - grip;
                (cue.relief, cue.leads) = (relief, cue.leads || place.behind.is_none());
            });
        }
        if !self.is_routed {
            cues.change(view, front, |cue| cue.own = waiting_pace(lag_m, step_m));
        }
    }
}

/// Radians per second to the left that bring one unit vector round to another, easing in at the end.
fn turn_toward(from: Vec2, to: Vec2, most_per_s: f32) -> f32 {
    let sine = from.perp_dot(to);
    let angle = if from.dot(to) > 0.0 { sine } else { 1.0_f32.copysign(sine) };
    (angle * 0.5).clamp(-most_per_s, most_per_s)
}
