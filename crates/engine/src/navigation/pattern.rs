//! Patterns: each drone follows a fixed track, without flocking. The guard may still override it.

use std::sync::Arc;

use glam::{DVec3, Vec3};
use swarmtrack_model::{AtEnd, Pattern};
use swarmtrack_spatial::Body;

use super::track::Track;
use crate::fleet::Profile;

/// Tighter than the rules' response, since a pattern should keep its shape.
const RESPONSE_S: f64 = 0.4;

/// Meters per second back toward the track, for each meter off it.
const RETURN_PER_S: f64 = 0.6;

/// One flock on its track.
#[derive(Clone, Debug)]
pub(crate) struct PatternGroup {
    pub pattern: Arc<Pattern>,
    pub track: Arc<Track>,
    pub at_end: AtEnd,
    /// One for each drone, in order of number.
    pub slots: Vec<PatternSlot>,
}

/// One drone's place in the file.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PatternSlot {
    pub segment: usize,
    /// How far short of the end it holds, which leaves room for those ahead.
    pub short_m: f64,
    pub has_arrived: bool,
}

/// One tick of one drone.
pub(super) struct PatternStep {
    pub accel: Vec3,
    pub passed: Option<usize>,
    pub arrives: bool,
}

impl PatternGroup {
    /// The last point of an open track.
    pub fn end(&self) -> DVec3 {
        self.track.locate(self.track.length_m).1.position
    }

    /// Whether its drones stop on the track at its end. A wing has to leave it, to circle.
    pub fn stops(&self, profile: &Profile) -> bool {
        !self.track.is_closed && self.at_end == AtEnd::Hold && profile.airframe.wing.is_none()
    }

    pub(super) fn steer(
        &mut self,
        number: u32,
        body: Body,
        profile: &Profile,
        dt: f64,
    ) -> PatternStep {
        let stops = self.stops(profile);
        let (track, slot) = (&*self.track, &mut self.slots[number as usize - 1]);
        let velocity = body.velocity.as_dvec3();
        let mut passed = None;
        let mut along_m = track.segments[slot.segment].progress_m(body.position);
        for _ in 0..track.segments.len() {
            if along_m < track.segments[slot.segment].length_m
                || (!track.is_closed && slot.segment + 1 == track.segments.len())
            {
                break;
            }
            passed = passed.or(track.segments[slot.segment].waypoint);
            slot.segment = (slot.segment + 1) % track.segments.len();
            along_m = track.segments[slot.segment].progress_m(body.position);
        }
        let segment = &track.segments[slot.segment];
        let spot = segment.at(along_m.max(0.0));
        let speed_mps = velocity.dot(spot.direction).max(0.0);

        // It lags its desired velocity, so it slows down for where it will be.
        let lag_m = speed_mps * RESPONSE_S;
        let mut desired_mps =
            profile.speed_mps.min(track.allowed_mps(slot.segment, along_m + lag_m));
        let mut left_m = track.length_m - segment.from_m - along_m;
        if stops {
            left_m -= slot.short_m;
            desired_mps = desired_mps
                .min((1.6 * track.braking_mps2 * (left_m - lag_m).max(0.0)).sqrt())
                .min(0.7 * left_m.max(0.0));
        }
        let arrives =
            !track.is_closed && !slot.has_arrived && left_m <= if stops { 1.0 } else { 0.0 };
        slot.has_arrived |= arrives;

        if let Some(wing) = profile.airframe.wing {
            desired_mps = desired_mps.max(wing.min_speed_mps);
        }
        let off_track = (spot.position - body.position).reject_from_normalized(spot.direction);
        let desired = spot.direction * desired_mps + cross_track_correction(off_track, profile);
        // The turn that the track takes in the middle of this tick.
        let turn =
            segment.at(along_m.max(0.0) + speed_mps * dt / 2.0).curvature * speed_mps * speed_mps;
        let correction = if profile.airframe.wing.is_some() {
            banked(velocity, desired)
        } else {
            desired - velocity
        };
        let last = track.segments[track.segments.len() - 1].waypoint.filter(|_| arrives);
        PatternStep {
            accel: (turn + correction / RESPONSE_S).as_vec3(),
            passed: passed.or(last),
            arrives,
        }
    }
}

/// Back toward the track, no faster than the airframe can straighten out again.
fn cross_track_correction(off_track: DVec3, profile: &Profile) -> DVec3 {
    let most_mps = (0.8 * profile.airframe.max_turn_mps2() * off_track.length())
        .sqrt()
        .min(0.7 * profile.speed_mps + 1.0);
    (off_track * RETURN_PER_S).clamp_length_max(most_mps)
}

/// The change from `velocity` to `desired` as a turn, which is the only way that a wing can reverse.
fn banked(velocity: DVec3, desired: DVec3) -> DVec3 {
    let (level, desired_level) = (velocity.truncate(), desired.truncate());
    let angle = libm::atan2(level.perp_dot(desired_level), level.dot(desired_level));
    let throttle = level.normalize_or_zero() * (desired_level.length() - level.length());
    (level.perp() * angle + throttle).extend(desired.z - velocity.z)
}
