//! Patterns: each drone follows a fixed track, without flocking. It leaves the track only
//! to avoid other traffic, which steering adds to what is worked out here.

use std::sync::Arc;

use glam::{DVec3, Vec3};
use swarmtrack_airspace::Limits;
use swarmtrack_model::{AtEnd, Pattern};
use swarmtrack_spatial::Body;

use super::progress::{ProgressTimer, least_progress_m};
use super::track::{INSIDE_M, Track, Waypoints};
use crate::fleet::Profile;
use crate::params::Params;

/// Tighter than the rules' response, since a pattern should keep its shape.
pub(crate) const PATTERN_RESPONSE_S: f64 = 0.4;

/// Meters per second back toward the track, for each meter off it.
const RETURN_PER_S: f64 = 0.6;

/// A drone that is held up for this long may be this far from its track, and cuts a corner that is
/// this near. At a hairpin a whole file could otherwise crowd around the one point that each has to pass.
const HELD_UP_S: f32 = 3.0;
const LEEWAY_M: f64 = 25.0;

/// Wings in one file and at one height hold each other up once the first has to circle. So a wing that
/// is held up, or holds at the end, takes one of these heights above its track, by its number.
pub(super) const WING_LEVELS_M: [f64; 7] = [0.0, 30.0, -30.0, 10.0, -20.0, 20.0, -10.0];

/// It returns to its track once it has made progress for this long.
const LEVEL_KEPT_S: f32 = 20.0;

/// One flock on its track.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct PatternGroup {
    #[serde(with = "swarmtrack_model::snapshot::shared")]
    pub pattern: Arc<Pattern>,
    #[serde(with = "swarmtrack_model::snapshot::shared")]
    pub track: Arc<Track>,
    pub at_end: AtEnd,
    /// One for each drone, in order of number.
    pub slots: Vec<PatternSlot>,
}

/// One drone's place in the file.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct PatternSlot {
    segment: usize,
    /// How far along the track it starts.
    start_m: f64,
    /// How far short of the end it holds, which leaves room for those ahead.
    short_m: f64,
    /// How far it is from the end of the track.
    to_end_m: f64,
    has_started: bool,
    has_arrived: bool,
    /// The length of the laps that it has flown.
    laps_m: f64,
    timer: ProgressTimer,
    /// How much longer it stays at its own level.
    level_kept_s: f32,
}

impl PatternSlot {
    /// For a drone that starts `along_m` into the track.
    pub fn new(segment: usize, along_m: f64, short_m: f64) -> Self {
        Self { segment, start_m: along_m, short_m, ..Self::default() }
    }
}

/// Where a drone that is not on its pattern will take it up.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct PatternPlace {
    #[serde(with = "swarmtrack_model::snapshot::shared")]
    pattern: Arc<Pattern>,
    #[serde(with = "swarmtrack_model::snapshot::shared")]
    track: Arc<Track>,
    pub at_end: AtEnd,
    slot: PatternSlot,
    pub position: DVec3,
}

impl PartialEq for PatternPlace {
    fn eq(&self, other: &Self) -> bool {
        let key = |it: &Self| (it.position, it.slot.segment, it.slot.short_m, it.at_end);
        key(self) == key(other) && self.pattern == other.pattern
    }
}

impl PatternPlace {
    pub fn track(&self) -> &Track {
        &self.track
    }

    /// How far along the track it is, in the present lap.
    pub fn along_m(&self) -> f64 {
        let segment = &self.track.segments[self.slot.segment];
        segment.from_m + segment.progress_m(self.position).clamp(0.0, segment.length_m)
    }

    /// The same, with the laps before.
    pub fn distance_m(&self) -> f64 {
        self.slot.laps_m + self.along_m()
    }

    pub fn direction(&self) -> DVec3 {
        self.track.locate(self.along_m()).1.direction
    }

    /// How far short of the track's end its drone stops.
    pub(super) fn short_m(&self) -> f64 {
        self.slot.short_m
    }

    pub(super) fn empty_group(&self) -> PatternGroup {
        let (pattern, track) = (Arc::clone(&self.pattern), Arc::clone(&self.track));
        PatternGroup { pattern, track, at_end: self.at_end, slots: Vec::new() }
    }
}

/// One tick of one drone.
pub(super) struct PatternStep {
    pub accel: Vec3,
    pub passed: Vec<usize>,
    pub has_stalled: bool,
    pub arrives: bool,
}

impl PatternGroup {
    /// Where the drone with this number goes on from at the end of an open track. A wing circles at
    /// its own level, and a file that lands does so along the track.
    pub fn end_place(&self, number: u32, profile: &Profile) -> DVec3 {
        let short_m =
            if self.stops(profile) { self.slots[number as usize - 1].short_m } else { 0.0 };
        let end = self.track.locate(self.track.length_m - short_m).1.position;
        end + DVec3::Z * if profile.airframe.wing.is_some() { level_m(number) } else { 0.0 }
    }

    /// Whether its drones stop on the track at its end. A wing has to leave it, to circle.
    pub fn stops(&self, profile: &Profile) -> bool {
        let stays = matches!(self.at_end, AtEnd::Hold | AtEnd::Land);
        !self.track.is_closed && stays && profile.airframe.wing.is_none()
    }

    /// The point of the track abreast of the drone with this number. None once it has arrived.
    pub fn place_of(&self, number: u32, position: DVec3) -> Option<PatternPlace> {
        let slot = self.slots[number as usize - 1];
        let segment = &self.track.segments[slot.segment];
        let along_m = segment.progress_m(position).clamp(0.0, segment.length_m);
        (!slot.has_arrived).then(|| PatternPlace {
            pattern: Arc::clone(&self.pattern),
            track: Arc::clone(&self.track),
            at_end: self.at_end,
            slot: PatternSlot { timer: ProgressTimer::default(), ..slot },
            position: segment.at(along_m).position,
        })
    }

    /// Where the drone with this number starts.
    pub fn first_place(&self, number: u32) -> Option<PatternPlace> {
        let start_m = self.slots[number as usize - 1].start_m;
        self.place_of(number, self.track.locate(start_m).1.position)
    }

    pub(super) fn has_arrived(&self, number: u32) -> bool {
        self.slots[number as usize - 1].has_arrived
    }

    pub(super) fn admit(&mut self, number: u32, place: &PatternPlace) {
        self.slots.resize(self.slots.len().max(number as usize), PatternSlot::default());
        self.slots[number as usize - 1] = place.slot;
    }

    /// Gives out the places at the end in the order in which the drones now fly. They can pass each
    /// other in a jam, and would otherwise have to pass each other again.
    pub(super) fn reorder_file(&mut self) {
        let is_under_way = |slot: &&mut PatternSlot| slot.has_started && !slot.has_arrived;
        let mut slots: Vec<_> = self.slots.iter_mut().filter(is_under_way).collect();
        let mut places_m: Vec<f64> = slots.iter().map(|slot| slot.short_m).collect();
        places_m.sort_by(f64::total_cmp);
        slots.sort_by(|one, other| one.to_end_m.total_cmp(&other.to_end_m));
        for (slot, short_m) in slots.into_iter().zip(places_m) {
            if std::mem::replace(&mut slot.short_m, short_m) != short_m {
                slot.timer.change_path();
            }
        }
    }

    pub(super) fn steer(
        &mut self,
        number: u32,
        body: Body,
        profile: &Profile,
        params: &Params,
    ) -> PatternStep {
        let stops = self.stops(profile);
        let (track, slot) = (&*self.track, &mut self.slots[number as usize - 1]);
        let velocity = body.velocity.as_dvec3();
        let (dt, mut passed) = (f64::from(params.dt), Vec::new());
        let mut pass = |Waypoints { first, count }| {
            passed.extend((first..first + count).map(|waypoint| waypoint % track.waypoint_count));
        };
        if !std::mem::replace(&mut slot.has_started, true) {
            pass(Waypoints { first: 0, count: track.at_start });
        }
        let mut along_m = track.segments[slot.segment].progress_m(body.position);
        let leeway_m = if slot.timer.idle_s > HELD_UP_S { LEEWAY_M } else { 0.0 };
        for _ in 0..track.segments.len() {
            if along_m + leeway_m < track.segments[slot.segment].length_m
                || (!track.is_closed && slot.segment + 1 == track.segments.len())
            {
                break;
            }
            pass(track.segments[slot.segment].waypoints);
            slot.segment = (slot.segment + 1) % track.segments.len();
            slot.laps_m += if slot.segment == 0 { track.length_m } else { 0.0 };
            along_m = track.segments[slot.segment].progress_m(body.position);
        }
        let segment = &track.segments[slot.segment];
        let spot = segment.at(along_m.max(0.0));
        let speed_mps = velocity.dot(spot.direction).max(0.0);

        // It lags its desired velocity, so it slows down for where it will be.
        let lag_m = speed_mps * PATTERN_RESPONSE_S;
        let mut desired_mps =
            profile.speed_mps.min(track.allowed_mps(slot.segment, along_m + lag_m));
        let mut left_m = track.length_m - segment.from_m - along_m;
        slot.to_end_m = left_m;
        if stops {
            left_m -= slot.short_m;
            desired_mps = desired_mps
                .min((1.6 * track.braking_mps2 * (left_m - lag_m).max(0.0)).sqrt())
                .min(0.7 * left_m.max(0.0));
        }
        let arrives =
            !track.is_closed && !slot.has_arrived && left_m <= if stops { 1.0 } else { 0.0 };
        slot.has_arrived |= arrives;
        if arrives {
            // The drones behind the first stop short of the end, and perhaps of more waypoints.
            track.segments[slot.segment..].iter().for_each(|rest| pass(rest.waypoints));
        }
        let step_m = least_progress_m(profile.speed_mps);
        let has_stalled =
            !slot.has_arrived && slot.timer.update(left_m - slot.laps_m, step_m, params.dt);

        if let Some(wing) = profile.airframe.wing {
            desired_mps = desired_mps.max(wing.min_speed_mps);
            let is_held_up = slot.timer.idle_s > HELD_UP_S;
            slot.level_kept_s =
                if is_held_up { LEVEL_KEPT_S } else { slot.level_kept_s - params.dt };
        }
        let wanted_m =
            spot.position.z + if slot.level_kept_s > 0.0 { level_m(number) } else { 0.0 };
        // A track may lie on the floor or the ceiling. The guard lets a drone stay there, but not return.
        let (limits, up_m) = (params.limits.for_drone(profile.ignores), body.position.z);
        let inside_m = wanted_m
            .min(up_m.max(limits.ceiling_m - INSIDE_M))
            .max(up_m.min(limits.floor_m + INSIDE_M));
        let off_track =
            (spot.position.with_z(inside_m) - body.position).reject_from_normalized(spot.direction);
        let spare_m = if profile.airframe.wing.is_some() { 0.0 } else { leeway_m };
        let off_track = off_track - off_track.clamp_length_max(spare_m);
        let desired = spot.direction * desired_mps + cross_track_correction(off_track, profile);
        // The turn that the track takes in the middle of this tick.
        let turn =
            segment.at(along_m.max(0.0) + speed_mps * dt / 2.0).curvature * speed_mps * speed_mps;
        let correction = if profile.airframe.wing.is_some() {
            banked(velocity, desired)
        } else {
            desired - velocity
        };
        let accel = turn + correction / PATTERN_RESPONSE_S;
        let accel = accel.with_z(leveled_off_mps2(accel.z, body, profile, &limits));
        PatternStep { accel: accel.as_vec3(), passed, has_stalled, arrives }
    }
}

fn level_m(number: u32) -> f64 {
    WING_LEVELS_M[(number as usize - 1) % WING_LEVELS_M.len()]
}

/// Cuts a climb or descent near the ceiling or the floor. The guard brakes along a straight line, and
/// would stop a drone whose line leaves the airspace, however shallow its slope.
fn leveled_off_mps2(up_mps2: f64, body: Body, profile: &Profile, limits: &Limits) -> f64 {
    let velocity = body.velocity.as_dvec3();
    let ahead_s = 1.0 + velocity.length() / profile.airframe.max_accel_mps2;
    let most_mps = |room_m: f64| (room_m - 0.8 * INSIDE_M).max(0.0) / ahead_s;
    let to_reach_mps2 = |up_mps: f64| (up_mps - velocity.z) / (0.5 * PATTERN_RESPONSE_S);
    up_mps2
        .min(to_reach_mps2(most_mps(limits.ceiling_m - body.position.z)))
        .max(to_reach_mps2(-most_mps(body.position.z - limits.floor_m)))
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
