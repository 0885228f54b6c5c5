//! Refuses a pattern that its flock cannot fly. Patterns are flown exactly, with no route planning.

use glam::{DVec2, DVec3};
use swarmtrack_model::{AtEnd, FlockSpec, Pattern, Start};

use crate::geometry::{PlaceContext, ring_around};
use swarmtrack_input::{Field, Object};

/// The share of its sideways acceleration that a drone may need. The rest corrects its errors.
const TURN_EFFORT: f64 = 0.9;

/// The corners of a pattern as straight legs. A start that the seed chooses is not included.
pub(crate) fn trace(flock: &FlockSpec, pattern: &Pattern) -> Vec<DVec3> {
    let mut points: Vec<DVec3> = match *pattern {
        Pattern::Path(ref points) => match flock.start {
            Start::At(start) => [flock.path_start(start)].iter().chain(points).copied().collect(),
            _ => return points.clone(),
        },
        Pattern::Circle { center, radius_m } => {
            ring_around(center.truncate(), radius_m).map(|point| point.extend(center.z)).collect()
        }
        Pattern::Box { center, width_m, length_m } => {
            [(-0.5, 0.5), (0.5, 0.5), (0.5, -0.5), (-0.5, -0.5)]
                .map(|(east, north)| center + DVec3::new(east * width_m, north * length_m, 0.0))
                .into()
        }
    };
    if is_closed(flock, pattern) {
        points.push(points[0]);
    }
    points
}

fn is_closed(flock: &FlockSpec, pattern: &Pattern) -> bool {
    !matches!(pattern, Pattern::Path(_)) || flock.at_end == AtEnd::Loop
}

pub(super) fn check(object: &Object, flock: &FlockSpec, pattern: &Pattern, context: PlaceContext) {
    if !flock.route.is_empty() {
        object
            .at("route")
            .refuse("cannot go with pattern; for waypoints in file, use the kind path");
    }
    if flock.leader {
        object.at("leader").refuse("cannot go with pattern, which every drone flies by itself");
    }
    if !matches!(pattern, Pattern::Path(_)) {
        if !matches!(flock.at_end, AtEnd::Hold | AtEnd::Loop) {
            object
                .at("at_end")
                .refuse("never comes, since a circle or a box repeats; use end_s or a command");
        }
        if flock.start != Start::Seeded && flock.takeoff.is_none() {
            object.at("start").warn("has no effect: drones start spread along a circle or a box");
        }
    }
    let (field, points) = (object.at("pattern"), trace(flock, pattern));
    let legs = || points.windows(2).map(|ends| (ends[0], ends[1]));
    check_turns(&field, flock, pattern);
    check_climbs(&field, flock, legs());
    if !matches!(pattern, Pattern::Path(_)) || matches!(flock.start, Start::At(_)) {
        let length_m = legs().map(|(from, to)| from.distance(to)).sum();
        check_length(&field, flock, pattern, length_m, context.min_separation_m);
    }
    legs().try_for_each(|(from, to)| context.check_leg(&field, from, to));
}

fn check_turns(field: &Field, flock: &FlockSpec, pattern: &Pattern) {
    let speed_mps = flock.speed_mps;
    let turn_m = speed_mps * speed_mps / (TURN_EFFORT * flock.airframe.max_turn_mps2());
    let (name, size_m, least_m) = match *pattern {
        Pattern::Circle { radius_m, .. } => ("radius_m", radius_m, turn_m),
        // A multirotor slows down for a corner, but a wing has to round it.
        Pattern::Box { width_m, length_m, .. } if flock.airframe.wing.is_some() => {
            let name = if width_m < length_m { "width_m" } else { "length_m" };
            (name, DVec2::new(width_m, length_m).min_element(), 2.0 * turn_m)
        }
        _ => return,
    };
    if size_m < least_m {
        field.child(name, field.value()).refuse(format_args!(
            "{size_m} is too tight for the flock {:?} at {speed_mps} m/s; make it at least {}, or \
             lower speed_mps",
            flock.name,
            (least_m * 10.0).ceil() / 10.0
        ));
    }
}

/// A multirotor slows down for a steep leg, but a wing only as far as its least speed.
fn check_climbs(field: &Field, flock: &FlockSpec, legs: impl Iterator<Item = (DVec3, DVec3)>) {
    let Some(wing) = flock.airframe.wing else { return };
    let most = |step: &DVec3| flock.airframe.max_vertical_mps(step.z) / wing.min_speed_mps;
    let steep = legs
        .map(|(from, to)| to - from)
        .find(|step| step.z.abs() > most(step) * step.truncate().length());
    if let Some(step) = steep {
        field.refuse(format_args!(
            "changes height by {:.0} m in {:.0} m, but the flock {:?} needs {:.0} m for that; make \
             the leg longer, or raise {}",
            step.z.abs(),
            step.truncate().length(),
            flock.name,
            (step.z.abs() / most(&step)).ceil(),
            if step.z > 0.0 { "max_climb_mps" } else { "max_descent_mps" }
        ));
    }
}

fn check_length(field: &Field, flock: &FlockSpec, pattern: &Pattern, length_m: f64, gap_m: f64) {
    // On an open pattern, a staggered copy starts where the one before has left.
    let takes_turns = flock.stagger_s > 0.0 && !is_closed(flock, pattern);
    let drones = f64::from(flock.size) * if takes_turns { 1.0 } else { f64::from(flock.copies) };
    let gaps = if is_closed(flock, pattern) { drones } else { drones - 1.0 };
    if length_m < 0.1 {
        field.refuse("ends where it starts; give the flock a start somewhere else");
    } else if drones > 1.0 && !flock.ignores.drones && length_m < gaps * gap_m {
        field.refuse(format_args!(
            "is {} m long, but the {drones} drones of the flock {:?} need {} m to stay \
             min_separation_m apart; enlarge it, or lower size",
            length_m.floor(),
            flock.name,
            (gaps * gap_m).ceil()
        ));
    }
}
