//! Where and when a group will fly its routes and patterns if nothing disturbs it.
//!
//! Flying ahead would cost as much as the flight itself, so these are bounds, worked out from the
//! same geometry that navigation steers by. A test holds them to random flights.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3};
use swarmtrack_airspace::Planner;
use swarmtrack_model::{Airframe, Wind};
use swarmtrack_spatial::Slot;

use super::aggregate::GroupAggregate;
use super::corridor::{Corridor, Room, Span};
use super::pattern::{PatternPlace, WING_LEVELS_M};
use super::planned_path::PlannedPath;
use super::route::sharpness;
use super::route_group::fitted_waypoint;
use super::track::Segment;
use super::{multirotors, wings};
use crate::fleet::Fleet;
use crate::params::Params;
use crate::wind::WindDrag;
use crate::zones::Zones;

/// A group is at most this much quicker than its cruise speed, and takes at most this much longer.
const QUICKEST: f64 = 1.1;
const SLOWEST: f64 = 1.15;

/// A leader, or the front of a V, may slow to this share of its speed for those behind.
const WAITING_PACE: f64 = 0.7;

/// Wings in file take this much longer, since each that is held up has to circle.
const WINGS_IN_FILE: f64 = 2.5;

/// Even a single drone wanders and cuts corners by this much.
const LEAST_SPREAD_M: f64 = 13.0;
const LEAST_HALF_HEIGHT_M: f64 = 5.0;

/// Starting or stopping on a pad or at a waypoint takes at most this long.
const SETTLING_S: f64 = 12.0;

/// A pattern is followed in steps of this length, or in so many longer ones.
const PATTERN_STEP_M: f64 = 15.0;
const MOST_PATTERN_STEPS: f64 = 5000.0;

/// The airspace that a forecast is made in.
#[derive(Clone, Copy)]
pub(crate) struct Conditions<'a> {
    pub zones: &'a Zones,
    pub params: &'a Params,
    pub drag: WindDrag,
}

/// Adds one group's legs, stops and landings to a corridor, in the order in which it flies them.
pub(crate) struct Forecast<'a> {
    pub corridor: Corridor,
    conditions: Conditions<'a>,
    planner: &'a mut Planner,
    group: GroupAggregate,
    airframe: Airframe,
    ground_m: f64,
    /// How far from its center its drones are.
    pub radius_m: f64,
    half_height_m: f64,
    /// Whether its drones wait for each other, or shelter each other from the wind.
    is_led: bool,
    /// The direction in which it comes to the corridor's end, or zero at rest.
    course: DVec3,
    /// Whether it comes there at full speed, since it knew of no turn to slow down for.
    is_unbraked: bool,
}

impl<'a> Forecast<'a> {
    /// For drones that navigate as one group, and any that follow them.
    pub fn new(
        (slots, followers): (&[Slot], &[Slot]),
        fleet: &Fleet,
        (conditions, planner): (Conditions<'a>, &'a mut Planner),
        now_s: f64,
    ) -> Self {
        let (mut group, profile) = (GroupAggregate::of(slots, fleet), fleet.profile(slots[0]));
        group.footprint = fleet.profiles.footprint(profile, group.count);
        let count = (slots.len() + followers.len()) as u32;
        let (footprint, center) = (fleet.profiles.footprint(profile, count), group.center());
        let flies_v = !conditions.drag.is_still() && profile.rules.slipstream > 0.0 && count > 1;
        let mut radius_m = 1.5 * footprint.radius_m + LEAST_SPREAD_M;
        if !followers.is_empty() {
            // Followers fill the space behind their leader, and lag while it gathers speed.
            radius_m +=
                1.5 * footprint.radius_m + 2.0 * profile.rules.spacing_m + profile.speed_mps;
        }
        if flies_v {
            radius_m += 0.4 * f64::from(count.min(160)) * profile.rules.spacing_m;
        }
        let mut half_height_m = 2.0 * footprint.half_height_m + LEAST_HALF_HEIGHT_M;
        for &slot in slots.iter().chain(followers).filter(|&&it| !fleet.mode(it).is_pattern()) {
            let offset = fleet.position(slot) - center;
            radius_m = radius_m.max(offset.truncate().length() + LEAST_SPREAD_M);
            half_height_m = half_height_m.max(offset.z.abs() + LEAST_HALF_HEIGHT_M);
        }
        Self {
            corridor: Corridor::new(center, now_s),
            course: group.velocity().normalize_or_zero(),
            is_unbraked: true,
            airframe: profile.airframe,
            ground_m: profile.ground_m,
            is_led: flies_v || !followers.is_empty(),
            conditions,
            planner,
            group,
            radius_m,
            half_height_m,
        }
    }

    fn room(&self, heights_m: impl IntoIterator<Item = f64>, more_radius_m: f64) -> Room {
        let widen = |(low_m, high_m): (f64, f64), up_m: f64| (low_m.min(up_m), high_m.max(up_m));
        let (low_m, high_m) = heights_m.into_iter().fold((f64::MAX, f64::MIN), widen);
        Room {
            radius_m: self.radius_m + more_radius_m,
            floor_m: low_m - self.half_height_m,
            ceiling_m: high_m + self.half_height_m,
        }
    }

    /// 0 for multirotors.
    fn turn_radius_m(&self) -> f64 {
        if self.group.has_wings() { wings::turn_radius_m(&self.group) } else { 0.0 }
    }

    /// How long a straight line takes at the group's present speed.
    fn time_for(&self, line: DVec3, most_mps: f64) -> Span {
        let cruise_mps = f64::from(self.group.cruise_mps).min(most_mps).max(0.01);
        let pace = f64::from(self.conditions.drag.pace(line.as_vec3(), cruise_mps as f32));
        let (slow_pace, quick_pace) = match self.is_led {
            true => (WAITING_PACE * pace.min(1.0), pace.max(1.0)),
            false => (pace, pace),
        };
        let top_mps = self.airframe.max_speed_mps;
        let slow_mps = (cruise_mps * slow_pace.max(Wind::LEAST_PACE * WAITING_PACE)).min(top_mps);
        let least_mps = self.airframe.wing.map_or(0.0, |wing| wing.min_speed_mps);
        let quick_mps = (QUICKEST * cruise_mps * quick_pace).max(QUICKEST * least_mps);
        let climb_mps = 0.8 * self.airframe.max_vertical_mps(line.z) * slow_pace.min(1.0);
        Span {
            least_s: line.truncate().length() / quick_mps,
            most_s: SLOWEST * (line.length() / slow_mps).max(line.z.abs() / climb_mps),
        }
    }

    /// Flies to a waypoint. `known` is the path that navigation has already planned to it.
    pub fn fly_to(&mut self, waypoint: DVec3, speed_mps: Option<f64>, known: Option<&[DVec3]>) {
        let cruise_mps = self.group.cruise_mps;
        self.group.cruise_mps = speed_mps.map_or(cruise_mps, |speed_mps| speed_mps as f32);
        let Conditions { zones, params, .. } = self.conditions;
        let goal = fitted_waypoint(waypoint, &self.group, &params.limits);
        let points = match known {
            Some(points) => points.to_vec(),
            None if zones.obstacles.is_empty() => vec![self.corridor.end, goal],
            None => {
                let group = self.group.at(self.corridor.end);
                PlannedPath::plan(goal, &group, zones, &params.limits, self.planner)
                    .0
                    .path
                    .points()
                    .to_vec()
            }
        };
        let heights_m = points.iter().map(|point| point.z).chain([self.corridor.end.z]);
        // Near a wall each drone steers by itself, for a point well ahead, and crowded wings circle.
        let guided_m = if points.len() > 2 { f64::from(self.group.cruise_mps) } else { 0.0 };
        let is_crowded = !zones.obstacles.is_empty() && self.radius_m > 2.0 * LEAST_SPREAD_M;
        // Wings that leave a circle make straight for the waypoint from wherever on it they are.
        let turns = if is_crowded {
            2.5
        } else if self.course == DVec3::ZERO {
            2.0
        } else {
            0.5
        };
        let room = self.room(heights_m, guided_m + turns * self.turn_radius_m());
        for &point in &points[1..] {
            self.turn_toward(point, room);
            let time = self.time_for(point - self.corridor.end, f64::MAX);
            self.circle_if_steep(point, room, time);
        }
        self.group.cruise_mps = cruise_mps;
    }

    /// Adds the room and the time that a turn at the corridor's end takes.
    fn turn_toward(&mut self, point: DVec3, room: Room) {
        let (direction, length_m) = (point - self.corridor.end).normalize_and_length();
        if length_m < 1e-3 {
            return;
        }
        let course = std::mem::replace(&mut self.course, direction);
        let turn = if course == DVec3::ZERO { 1.0 } else { sharpness(course, direction) };
        let (speed_mps, turn_m) =
            (f64::from(self.group.cruise_mps).max(0.01), self.turn_radius_m());
        let (more_m, gained_m, lost_s) = if self.group.has_wings() {
            // A wing has to loop to reach a point that is inside its circle.
            let turn = if length_m < 4.0 * turn * turn_m { 1.0 } else { turn };
            (3.0 * turn * turn_m, 2.0 * turn * turn_m, turn * turn * TAU * turn_m / speed_mps)
        } else {
            let braking_s = speed_mps / multirotors::braking_mps2(&self.group);

            let overshoot_m = if std::mem::take(&mut self.is_unbraked) {
                turn * speed_mps * (0.6 * braking_s + 1.0)
            } else {
                0.0
            };
            (
                overshoot_m,
                2.0 * turn * multirotors::capture_m(&self.group),
                turn * (2.0 * braking_s + 2.0),
            )
        };
        let time =
            Span { least_s: -gained_m.min(length_m) / (QUICKEST * speed_mps), most_s: lost_s };
        self.corridor.stay(Room { radius_m: room.radius_m + more_m, ..room }, time);
    }

    /// Flies a straight line. A wing that cannot make the height on the way circles at its end.
    fn circle_if_steep(&mut self, to: DVec3, room: Room, time: Span) {
        let level = self.time_for((to - self.corridor.end).with_z(0.0), f64::MAX);
        if !self.group.has_wings() || time.most_s <= 1.05 * level.most_s {
            return self.corridor.fly_to(to, room, time);
        }
        self.corridor.fly_to(to, room, level);
        let circling = Room { radius_m: room.radius_m + 3.0 * self.turn_radius_m(), ..room };
        self.corridor.stay(
            circling,
            Span { least_s: 0.0, most_s: time.most_s - level.most_s + self.lap_s() },
        );
        self.course = DVec3::ZERO;
    }

    /// The time of one circle of wings, or 0.
    fn lap_s(&self) -> f64 {
        1.5 * TAU * self.turn_radius_m() / f64::from(self.group.cruise_mps).max(0.01)
    }

    /// Comes to a stop at the corridor's end, or circles there, and stays for a while.
    pub fn wait(&mut self, wait_s: f64) {
        let speed_mps = f64::from(self.group.cruise_mps);
        let braking_s = speed_mps / multirotors::braking_mps2(&self.group);
        // The last meters are slow, and a large flock takes a while to gather.
        let gathering_s = self.radius_m / speed_mps.max(0.01);
        let most_s = wait_s + SETTLING_S + braking_s + gathering_s + self.lap_s();
        let room = self.room([self.corridor.end.z], 3.0 * self.turn_radius_m());
        self.corridor.stay(room, Span { least_s: wait_s, most_s });
        self.course = DVec3::ZERO;
    }

    /// Flies through the corridor's end, and only then learns where to go next.
    pub fn fly_through(&mut self) {
        self.wait(0.0);
        self.is_unbraked = true;
    }

    /// Lands around the corridor's end, and stays on the ground for a while. `aside_m` is how far
    /// from there its drones' spots may be.
    pub fn land(&mut self, aside_m: f64, wait_s: f64) {
        self.radius_m = self.radius_m.max(aside_m + LEAST_SPREAD_M);
        self.wait(0.0);
        self.move_upright(self.ground_m, wait_s);
    }

    /// Climbs straight up from the ground.
    pub fn take_off(&mut self, up_m: f64) {
        self.move_upright(up_m, 0.0);
    }

    fn move_upright(&mut self, to_m: f64, wait_s: f64) {
        let from_m = self.corridor.end.z;
        let steady_mps = self.airframe.steady_vertical_mps(to_m - from_m);
        let least_s = ((to_m - from_m).abs() - self.half_height_m).max(0.0) / steady_mps + wait_s;
        let most_s =
            ((to_m - from_m).abs() + self.half_height_m) / steady_mps + 2.0 * SETTLING_S + wait_s;
        let room = Room { floor_m: self.ground_m - 1.0, ..self.room([from_m, to_m], 0.0) };
        self.corridor.stay(room, Span { least_s, most_s });
        (self.corridor.end.z, self.course, self.is_unbraked) = (to_m, DVec3::ZERO, false);
    }

    /// Flies from the corridor's end to these places on a pattern, each drone to its own.
    pub fn join_pattern(&mut self, places: &[PatternPlace]) {
        let middle = places.iter().map(|it| it.position).sum::<DVec3>() / places.len() as f64;
        let aside_m = places.iter().map(|it| it.position.distance(middle)).fold(0.0, f64::max);
        let own = (self.radius_m, self.half_height_m);
        self.radius_m += aside_m;
        self.half_height_m +=
            places.iter().map(|it| (it.position.z - middle.z).abs()).fold(0.0, f64::max);
        self.fly_to(middle, None, None);
        self.wait(0.0);
        self.corridor.hurry(aside_m / f64::from(self.group.cruise_mps).max(0.01));
        (self.radius_m, self.half_height_m) = own;
    }

    /// Flies a pattern in file from these places: to its end, or once around and a little further.
    /// `astray_m` is how far its drones are from their places, or would swing out to face along it.
    pub fn fly_pattern(&mut self, places: &[PatternPlace], astray_m: f64) {
        let track = places[0].track();
        let along_m = || places.iter().map(PatternPlace::along_m);
        let (tail_m, front_m) = (along_m().fold(f64::MAX, f64::min), along_m().fold(0.0, f64::max));
        let cruise_mps = f64::from(self.group.cruise_mps);
        let end_m = if track.is_closed {
            front_m + track.length_m + 5.0 * cruise_mps
        } else {
            track.length_m
        };
        let locate =
            |at_m: f64| track.locate(if track.is_closed { at_m % track.length_m } else { at_m });
        let own = (self.radius_m, self.half_height_m, self.is_led);
        (self.radius_m, self.half_height_m, self.is_led) =
            (LEAST_SPREAD_M, LEAST_HALF_HEIGHT_M, false);
        let steps = ((end_m - tail_m) / PATTERN_STEP_M).clamp(1.0, MOST_PATTERN_STEPS).ceil();
        let step_m = (end_m - tail_m) / steps;
        // A wing cannot slow down, so it swings wide of a track that is too sharp or too steep for
        // it. Wings in file hold each other up, and then circle and change their height.
        let is_too_tight = self.airframe.wing.is_some_and(|wing| {
            let is_slow = |it: &Segment| {
                it.limit_mps.min(it.exit_mps) < wing.min_speed_mps.max(0.9 * cruise_mps)
            };
            astray_m > LEAST_SPREAD_M || places.len() > 1 || track.segments.iter().any(is_slow)
        });
        let heights_m = Vec::from_iter(
            track
                .segments
                .iter()
                .map(|it| it.at(0.0).position.z)
                .chain([locate(end_m).1.position.z]),
        );
        let levels_m = if places.len() > 1 { WING_LEVELS_M.as_slice() } else { &[0.0] };
        let heights_m =
            heights_m.iter().flat_map(|up_m| levels_m.iter().map(move |level_m| up_m + level_m));
        let swing =
            is_too_tight.then(|| self.room(heights_m, 3.0 * self.turn_radius_m() + astray_m));
        let (mut segment, start, mut allowed_mps) = locate(tail_m);
        self.corridor.end = start.position;
        self.corridor.stay(
            swing.unwrap_or(self.room([start.position.z], astray_m)),
            Span { least_s: 0.0, most_s: SETTLING_S + self.lap_s() },
        );
        for step in 1..=steps as u32 {
            let at_m = tail_m + step_m * f64::from(step);
            let (next_segment, point, next_mps) = locate(at_m);
            let line = point.direction * step_m;
            let floor_mps = if is_too_tight { cruise_mps } else { 2.0_f64.min(cruise_mps) };
            let mut time = self.time_for(line, allowed_mps.min(next_mps).max(floor_mps));
            time.least_s = step_m / (QUICKEST * cruise_mps.max(0.01));
            if next_segment != segment && track.segments[segment].exit_mps < 0.9 * cruise_mps {
                time.most_s += 2.0 + self.lap_s();
            }
            if self.group.has_wings() && places.len() > 1 {
                time.most_s *= WINGS_IN_FILE;
            }
            // The front of the file is past this point already.
            if at_m <= front_m + step_m {
                time.least_s = 0.0;
            } else if is_too_tight {
                time.least_s *= 0.7;
            }
            let room = swing.unwrap_or(self.room(
                [self.corridor.end.z, point.position.z],
                0.5 * (step_m - PATTERN_STEP_M).max(0.0),
            ));
            self.corridor.fly_to(point.position, room, time);
            (segment, allowed_mps, self.course) = (next_segment, next_mps, point.direction);
        }
        // A file comes to rest along the last of its track, or leaves it one by one.
        let file_m = places.iter().map(PatternPlace::short_m).fold(0.0, f64::max);
        (self.radius_m, self.half_height_m, self.is_led) =
            (own.0.max(file_m + LEAST_SPREAD_M), own.1, own.2);
    }

    /// Flies to above these homes, and returns how far the farthest is from their middle.
    pub fn fly_home(&mut self, homes: &[DVec2], up_m: f64, known: Option<&[DVec3]>) -> f64 {
        let middle = homes.iter().sum::<DVec2>() / homes.len() as f64;
        let aside_m = homes.iter().map(|home| home.distance(middle)).fold(0.0, f64::max);
        self.radius_m = self.radius_m.max(aside_m + LEAST_SPREAD_M);
        self.fly_to(middle.extend(up_m), None, known);
        aside_m
    }
}
