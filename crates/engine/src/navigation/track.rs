//! A pattern as straight legs and arcs that an airframe can fly.

use std::f64::consts::FRAC_PI_2;

use glam::DVec3;
use swarmtrack_airspace::Limits;
use swarmtrack_model::{AtEnd, FlockSpec, Pattern};

/// Turns and stops are planned at this share of the airframe's limit. The rest corrects errors.
pub(super) const ACCEL_SHARE: f64 = 0.7;

/// A multirotor slows down rather than cut a corner by more than this.
const CORNER_CUT_M: f64 = 12.0;

/// The speed at a corner too sharp for an arc.
const CRAWL_MPS: f64 = 0.5;

/// A path that climbs or descends keeps this far inside the floor and the ceiling, and any path keeps
/// this far inside the edge. The guard would stop a drone short of a waypoint that is any nearer.
pub(super) const INSIDE_M: f64 = 1.0;

/// Waypoints that follow each other in a path and lie on one spot. On a loop they may wrap around.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Waypoints {
    pub first: usize,
    pub count: usize,
}

/// A corner of a pattern.
type Corner = (DVec3, Waypoints);

/// A straight leg, or an arc of less than half a turn.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Segment {
    start: DVec3,
    /// The direction at the start.
    along: DVec3,
    /// From the start to the arc's center. A leg has none.
    to_center: Option<DVec3>,
    pub length_m: f64,
    /// The length of the track before it.
    pub from_m: f64,
    pub limit_mps: f64,
    /// The greatest speed at its end that leaves time to slow down for what follows.
    pub exit_mps: f64,
    /// The waypoints that its end passes.
    pub waypoints: Waypoints,
}

/// A point of a track.
pub(crate) struct TrackPoint {
    pub position: DVec3,
    pub direction: DVec3,
    /// Toward the center of the turn, and one over its radius long.
    pub curvature: DVec3,
}

impl Segment {
    fn new(start: DVec3, along: DVec3, to_center: Option<DVec3>, length_m: f64) -> Self {
        Self {
            start,
            along,
            to_center,
            length_m,
            from_m: 0.0,
            limit_mps: f64::MAX,
            exit_mps: f64::MAX,
            waypoints: Waypoints::default(),
        }
    }

    pub fn at(&self, along_m: f64) -> TrackPoint {
        let Some(to_center) = self.to_center else {
            return TrackPoint {
                position: self.start + self.along * along_m,
                direction: self.along,
                curvature: DVec3::ZERO,
            };
        };
        let (inward, radius_m) = to_center.normalize_and_length();
        let (sin, cos) = libm::sincos(along_m / radius_m);
        let outward = self.along * sin - inward * cos;
        TrackPoint {
            position: self.start + to_center + outward * radius_m,
            direction: self.along * cos + inward * sin,
            curvature: -outward / radius_m,
        }
    }

    /// How far along it a position is abreast.
    pub fn progress_m(&self, position: DVec3) -> f64 {
        let offset = position - self.start;
        self.to_center.map_or(offset.dot(self.along), |to_center| {
            let (inward, radius_m) = to_center.normalize_and_length();
            radius_m * libm::atan2(offset.dot(self.along), radius_m - offset.dot(inward))
        })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Track {
    /// At least one.
    pub(super) segments: Vec<Segment>,
    pub is_closed: bool,
    pub length_m: f64,
    pub(super) braking_mps2: f64,
    /// How many waypoints it has, and how many of them lie on its start.
    pub(super) waypoint_count: usize,
    pub(super) at_start: usize,
}

impl Track {
    /// An open pattern begins at `start`. `gap_m` is the least room that its drones need.
    pub fn new(
        pattern: &Pattern,
        spec: &FlockSpec,
        start: DVec3,
        gap_m: f64,
        limits: &Limits,
    ) -> Self {
        let (mut waypoint_count, mut at_start) = (0, 0);
        let is_closed = !matches!(pattern, Pattern::Path(_)) || spec.at_end == AtEnd::Loop;
        let turn_radius_m = spec.speed_mps.powi(2) / (ACCEL_SHARE * spec.airframe.max_turn_mps2());
        let corners = |corners: Vec<Corner>| {
            rounded(corners, is_closed, turn_radius_m, spec.airframe.wing.is_some())
        };
        let segments = match *pattern {
            Pattern::Circle { center, radius_m } => {
                let quarter = |out: DVec3| {
                    Segment::new(
                        center + out * radius_m,
                        right_of(out),
                        Some(-out * radius_m),
                        FRAC_PI_2 * radius_m,
                    )
                };
                [DVec3::Y, DVec3::X, -DVec3::Y, -DVec3::X].map(quarter).into()
            }
            Pattern::Box { center, width_m, length_m } => {
                let corner = |(x, y)| {
                    (center + DVec3::new(x * width_m, y * length_m, 0.0), Waypoints::default())
                };
                corners([(-0.5, 0.5), (0.5, 0.5), (0.5, -0.5), (-0.5, -0.5)].map(corner).into())
            }
            Pattern::Path(ref points) => {
                let limits = limits.for_drone(spec.ignores);
                let above_m =
                    if points.iter().all(|point| point.z == start.z) { 0.0 } else { INSIDE_M };
                let inside = |point: DVec3| {
                    let up_m =
                        point.z.min(limits.ceiling_m - above_m).max(limits.floor_m + above_m);
                    point
                        .truncate()
                        .clamp_length_max((limits.radius_m - INSIDE_M).clamp(0.0, 1e9))
                        .extend(up_m)
                };
                let mut all = vec![(inside(start), Waypoints::default())];
                for (first, point) in points.iter().copied().map(inside).enumerate() {
                    match all.last_mut().filter(|last| last.0.distance(point) < 1e-3) {
                        Some((_, waypoints)) => waypoints.count += 1,
                        None => all.push((point, Waypoints { first, count: 1 })),
                    }
                }
                (waypoint_count, at_start) = (points.len(), all[0].1.count);
                // Out and back on one line, a file of drones would meet itself head on.
                if let (true, &[(from, _), (to, _)]) = (is_closed, all.as_slice())
                    && (spec.size * spec.copies > 1 || spec.airframe.wing.is_some())
                {
                    let aside = right_of(to - from).normalize_or(DVec3::X)
                        * spec.airframe.wing.map_or(2.0 * gap_m, |_| 2.0 * turn_radius_m);
                    all.extend([to, from].map(|end| (inside(end + aside), Waypoints::default())));
                }
                corners(all)
            }
        };
        Self { waypoint_count, at_start, ..Self::timed(segments, is_closed, spec) }
    }

    /// Works out each segment's speeds, which do not depend on the cruise speed: a command may change that.
    fn timed(mut segments: Vec<Segment>, is_closed: bool, spec: &FlockSpec) -> Self {
        let mut length_m = 0.0;
        for segment in &mut segments {
            segment.from_m = length_m;
            length_m += segment.length_m;
            // An arc may be steeper in its middle than at its ends.
            let climbing_mps = (0..=4).map(|part| {
                let slope = segment.at(segment.length_m * f64::from(part) / 4.0).direction.z;
                0.98 * spec.airframe.max_vertical_mps(slope) / slope.abs().max(1e-9)
            });
            let turning_mps = segment.to_center.map_or(f64::MAX, |to_center| {
                (0.92 * spec.airframe.max_turn_mps2() * to_center.length()).sqrt()
            });
            segment.limit_mps = climbing_mps.fold(turning_mps, f64::min);
        }
        let braking_mps2 = ACCEL_SHARE * spec.airframe.max_accel_mps2;
        let mut entry_mps = f64::MAX;
        for _ in 0..1 + usize::from(is_closed) {
            for segment in segments.iter_mut().rev() {
                segment.exit_mps = segment.exit_mps.min(entry_mps).min(segment.limit_mps);
                entry_mps = (segment.exit_mps.powi(2) + 2.0 * braking_mps2 * segment.length_m)
                    .sqrt()
                    .min(segment.limit_mps);
            }
        }
        Self { segments, is_closed, length_m, braking_mps2, waypoint_count: 0, at_start: 0 }
    }

    /// The segment so far along the track, the spot there, and the greatest speed at it.
    pub fn locate(&self, distance_m: f64) -> (usize, TrackPoint, f64) {
        let at = self.segments.partition_point(|segment| segment.from_m <= distance_m).max(1) - 1;
        let along_m = distance_m - self.segments[at].from_m;
        (at, self.segments[at].at(along_m), self.allowed_mps(at, along_m))
    }

    pub(super) fn allowed_mps(&self, segment: usize, along_m: f64) -> f64 {
        let Segment { exit_mps, length_m, limit_mps, .. } = self.segments[segment];
        (exit_mps.powi(2) + 2.0 * self.braking_mps2 * (length_m - along_m).max(0.0))
            .sqrt()
            .min(limit_mps)
    }
}

fn right_of(direction: DVec3) -> DVec3 {
    DVec3::new(direction.y, -direction.x, 0.0)
}

/// The legs between these corners, joined by arcs. It starts on the first leg.
/// No two corners that follow each other are on one spot.
fn rounded(
    mut corners: Vec<Corner>,
    is_closed: bool,
    radius_m: f64,
    is_wing: bool,
) -> Vec<Segment> {
    if is_closed && corners.len() > 2 && corners[0].0.distance(corners[corners.len() - 1].0) < 1e-3
    {
        let last = corners.pop().unwrap_or_default().1;
        corners[0].1 = Waypoints { count: last.count + corners[0].1.count, ..last };
    }
    let count = corners.len();
    if count == 1 {
        return vec![Segment::new(corners[0].0, DVec3::Y, None, 1e-3)];
    }
    let leg = |from: usize| {
        (corners[(from + 1) % count].0 - corners[from % count].0).normalize_and_length()
    };
    // How far before and after the corner at the end of a leg its arc reaches, and the angle that it turns.
    let bend = |from: usize| {
        let ((before, before_m), (after, after_m)) = (leg(from), leg(from + 1));
        let angle = libm::acos(before.dot(after).clamp(-1.0, 1.0));
        if (!is_closed && from + 2 >= count) || !(1e-3..2.7).contains(&angle) {
            return (0.0, angle);
        }
        let cut_radius_m =
            if is_wing { f64::MAX } else { CORNER_CUT_M / (1.0 / libm::cos(angle / 2.0) - 1.0) };
        (
            (radius_m.min(cut_radius_m) * libm::tan(angle / 2.0)).min(before_m.min(after_m) / 2.0),
            angle,
        )
    };

    let mut segments = Vec::new();
    let mut lead_m = if is_closed { bend(count - 1).0 } else { 0.0 };
    for from in 0..count - usize::from(!is_closed) {
        let ((along, length_m), (trail_m, angle)) = (leg(from), bend(from));
        let (corner, waypoints) = corners[(from + 1) % count];
        let mut straight = Segment::new(
            corners[from].0 + along * lead_m,
            along,
            None,
            (length_m - lead_m - trail_m).max(0.0),
        );
        if trail_m > 1e-3 {
            let radius_m = trail_m / libm::tan(angle / 2.0);
            let to_center = leg(from + 1).0.reject_from_normalized(along).normalize() * radius_m;
            let arc = |start, along, to_center| {
                Segment::new(start, along, Some(to_center), radius_m * angle / 2.0)
            };
            // In halves, so that a segment ends where the waypoint is nearest.
            let first = Segment { waypoints, ..arc(corner - along * trail_m, along, to_center) };
            let middle = first.at(first.length_m);
            segments.extend([
                straight,
                first,
                arc(middle.position, middle.direction, middle.curvature * radius_m * radius_m),
            ]);
        } else {
            if angle > 1e-3 && (is_closed || from + 2 < count) {
                straight.exit_mps = CRAWL_MPS;
            }
            segments.push(Segment { waypoints, ..straight });
        }
        lead_m = trail_m;
    }
    segments
}
