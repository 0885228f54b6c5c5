//! Patterns: scripted flight along a track. It is still only a wish, which the guard may deny.

mod track;

use std::sync::Arc;

use glam::{DVec3, Vec3};
use swarmtrack_model::{AtEnd, Pattern};
use swarmtrack_spatial::Body;

pub(crate) use self::track::Track;
use crate::profile::Profile;

/// Tighter than the rules' response, since a pattern should keep its shape.
const RESPONSE_S: f64 = 0.4;

/// Meters per second back toward the track, for each meter off it.
const RETURN_PER_S: f64 = 0.6;

/// One flock on its track.
#[derive(Clone, Debug)]
pub(crate) struct Script {
    pub pattern: Arc<Pattern>,
    pub track: Arc<Track>,
    pub at_end: AtEnd,
    /// By the drones' numbers, less one.
    pub seats: Vec<Seat>,
}

/// One drone's place in the file.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Seat {
    pub piece: usize,
    /// How far short of the end it holds, which leaves room for those ahead.
    pub short_m: f64,
    pub has_arrived: bool,
}

/// One tick of one drone.
pub(crate) struct Step {
    pub accel: Vec3,
    pub passed: Option<usize>,
    pub arrives: bool,
}

impl Script {
    /// The last point of an open track.
    pub fn end(&self) -> DVec3 {
        self.track.locate(self.track.length_m).1.position
    }

    /// Whether its drones stop on the track at its end. A wing has to leave it, to circle.
    pub fn stops(&self, profile: &Profile) -> bool {
        !self.track.is_closed && self.at_end == AtEnd::Hold && profile.airframe.wing.is_none()
    }

    pub fn steer(&mut self, number: u32, body: Body, profile: &Profile, dt: f64) -> Step {
        let stops = self.stops(profile);
        let (track, seat) = (&*self.track, &mut self.seats[number as usize - 1]);
        let velocity = body.velocity.as_dvec3();
        let mut passed = None;
        let mut along_m = track.pieces[seat.piece].progress_m(body.position);
        for _ in 0..track.pieces.len() {
            if along_m < track.pieces[seat.piece].length_m
                || (!track.is_closed && seat.piece + 1 == track.pieces.len())
            {
                break;
            }
            passed = passed.or(track.pieces[seat.piece].waypoint);
            seat.piece = (seat.piece + 1) % track.pieces.len();
            along_m = track.pieces[seat.piece].progress_m(body.position);
        }
        let piece = &track.pieces[seat.piece];
        let spot = piece.at(along_m.max(0.0));
        let speed_mps = velocity.dot(spot.direction).max(0.0);

        // It lags its wish, so it slows down for where it will be.
        let lag_m = speed_mps * RESPONSE_S;
        let mut wished_mps = profile.speed_mps.min(track.allowed_mps(seat.piece, along_m + lag_m));
        let mut left_m = track.length_m - piece.from_m - along_m;
        if stops {
            left_m -= seat.short_m;
            wished_mps = wished_mps
                .min((1.6 * track.braking_mps2 * (left_m - lag_m).max(0.0)).sqrt())
                .min(0.7 * left_m.max(0.0));
        }
        let arrives =
            !track.is_closed && !seat.has_arrived && left_m <= if stops { 1.0 } else { 0.0 };
        seat.has_arrived |= arrives;

        if let Some(wing) = profile.airframe.wing {
            wished_mps = wished_mps.max(wing.min_speed_mps);
        }
        let off_track = (spot.position - body.position).reject_from_normalized(spot.direction);
        let wished = spot.direction * wished_mps + homing(off_track, profile);
        // The turn that the track takes in the middle of this tick.
        let turn =
            piece.at(along_m.max(0.0) + speed_mps * dt / 2.0).curvature * speed_mps * speed_mps;
        let correction = if profile.airframe.wing.is_some() {
            banked(velocity, wished)
        } else {
            wished - velocity
        };
        let last = track.pieces[track.pieces.len() - 1].waypoint.filter(|_| arrives);
        Step { accel: (turn + correction / RESPONSE_S).as_vec3(), passed: passed.or(last), arrives }
    }
}

/// Back toward the track, no faster than the airframe can straighten out again.
fn homing(off_track: DVec3, profile: &Profile) -> DVec3 {
    let most_mps = (0.8 * profile.airframe.max_turn_mps2() * off_track.length())
        .sqrt()
        .min(0.7 * profile.speed_mps + 1.0);
    (off_track * RETURN_PER_S).clamp_length_max(most_mps)
}

/// The change from `velocity` to `wished` as a turn, which is the only way that a wing can reverse.
fn banked(velocity: DVec3, wished: DVec3) -> DVec3 {
    let (level, wished_level) = (velocity.truncate(), wished.truncate());
    let angle = libm::atan2(level.perp_dot(wished_level), level.dot(wished_level));
    let throttle = level.normalize_or_zero() * (wished_level.length() - level.length());
    (level.perp() * angle + throttle).extend(wished.z - velocity.z)
}
