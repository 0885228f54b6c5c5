//! Turns the way that a flock expects to fly into a chain of volumes.
//!
//! It keeps two clocks: the earliest time at which the flock could be at a point, and the latest.
//! They drift apart along the way, so later volumes are reserved for longer.

use geo::{ConvexHull, MultiPoint, Point};
use glam::{DVec2, DVec3};
use swarmtrack_model::{PlanMargins, PlanVolume};

/// A volume holds about this much of the flight, unless that is shorter than the flock is wide.
const VOLUME_S: f64 = 30.0;

/// A line is cut into at most this many volumes.
const MOST_CUTS: f64 = 200.0;

/// Longer times, as at a speed of 0, are cut to this, which is past the end of any mission.
const LONGEST_S: f64 = 2e9;

/// The room that drones take around a point of their way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Room {
    pub radius_m: f64,
    /// Above the origin.
    pub floor_m: f64,
    pub ceiling_m: f64,
}

/// The least and the greatest time that something takes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    pub least_s: f64,
    pub most_s: f64,
}

/// A volume without its margins: the convex hull of some disks.
#[derive(Debug)]
struct Stretch {
    disks: Vec<(DVec2, f64)>,
    floor_m: f64,
    ceiling_m: f64,
    from_s: f64,
    until_s: f64,
    /// How much of the way it holds.
    length_m: f64,
    most_s: f64,
}

#[derive(Debug)]
pub(crate) struct Corridor {
    /// Where the flock's center has come to.
    pub end: DVec3,
    start_s: f64,
    earliest_s: f64,
    latest_s: f64,
    stretches: Vec<Stretch>,
}

impl Corridor {
    pub fn new(start: DVec3, start_s: f64) -> Self {
        Self { end: start, start_s, earliest_s: start_s, latest_s: start_s, stretches: Vec::new() }
    }

    /// Allows for some drones getting here this much sooner than the way so far would have it.
    pub fn hurry(&mut self, by_s: f64) {
        self.earliest_s = (self.earliest_s - by_s).max(self.start_s);
    }

    /// Adds a straight line from its end.
    pub fn fly_to(&mut self, to: DVec3, room: Room, time: Span) {
        let (from, length_m) = (self.end, self.end.truncate().distance(to.truncate()));
        let cuts = (time.most_s / VOLUME_S)
            .min(length_m / (2.0 * room.radius_m))
            .clamp(1.0, MOST_CUTS)
            .ceil();
        for cut in 1..=cuts as u32 {
            let part = Span { least_s: time.least_s / cuts, most_s: time.most_s / cuts };
            self.add(from.lerp(to, f64::from(cut) / cuts), room, part);
        }
    }

    /// Adds a time that is spent around its end.
    pub fn stay(&mut self, room: Room, time: Span) {
        self.add(self.end, room, time);
    }

    fn add(&mut self, to: DVec3, room: Room, time: Span) {
        let from = std::mem::replace(&mut self.end, to).truncate();
        let next = Stretch {
            disks: vec![(from, room.radius_m), (to.truncate(), room.radius_m)],
            floor_m: room.floor_m,
            ceiling_m: room.ceiling_m,
            from_s: self.earliest_s,
            until_s: (self.latest_s + time.most_s).min(LONGEST_S),
            length_m: from.distance(to.truncate()),
            most_s: time.most_s,
        };
        (self.earliest_s, self.latest_s) =
            ((self.earliest_s + time.least_s).min(LONGEST_S), next.until_s);
        match self.stretches.last_mut().filter(|last| last.fits_with(&next)) {
            Some(last) => last.absorb(next),
            None => self.stretches.push(next),
        }
    }

    /// Neighbors are joined until there are at most `most_volumes`, which is at least one.
    pub fn into_volumes(mut self, margins: PlanMargins, most_volumes: usize) -> Vec<PlanVolume> {
        let per_volume = self.stretches.len().div_ceil(most_volumes);
        let (mut stretches, mut volumes) = (self.stretches.drain(..), Vec::new());
        while let Some(mut joined) = stretches.next() {
            stretches.by_ref().take(per_volume - 1).for_each(|next| joined.absorb(next));
            volumes.push(PlanVolume {
                outline: outline(&joined.disks, margins.horizontal_m),
                floor_m: joined.floor_m - margins.vertical_m,
                ceiling_m: joined.ceiling_m + margins.vertical_m,
                from_s: (joined.from_s - margins.time_s).max(self.start_s).floor(),
                until_s: (joined.until_s + margins.time_s).floor() + 1.0,
            });
        }
        volumes
    }
}

impl Stretch {
    /// Whether one volume around both would hold little that neither does.
    fn fits_with(&self, next: &Self) -> bool {
        let ((start, radius_m), (end, next_radius_m)) = (self.disks[0], next.disks[1]);
        let (length_m, chord_m) = (self.length_m + next.length_m, start.distance(end));
        // No path of this length between these ends can be further from its chord.
        let bulge_m = 0.5 * (length_m * length_m - chord_m * chord_m).max(0.0).sqrt();
        let height_m = self.ceiling_m.max(next.ceiling_m) - self.floor_m.min(next.floor_m);
        let thinner_m = (self.ceiling_m - self.floor_m).min(next.ceiling_m - next.floor_m);
        let is_short = self.most_s + next.most_s <= VOLUME_S || length_m <= 2.0 * radius_m;
        let is_brief_turn = next.length_m == 0.0 && next.most_s < VOLUME_S / 3.0;
        (is_short || is_brief_turn)
            && bulge_m <= radius_m.max(20.0)
            && height_m <= thinner_m + 10.0
            && (radius_m - next_radius_m).abs() <= 10.0
    }

    fn absorb(&mut self, next: Self) {
        self.disks.extend(next.disks);
        self.floor_m = self.floor_m.min(next.floor_m);
        self.ceiling_m = self.ceiling_m.max(next.ceiling_m);
        (self.from_s, self.until_s) = (self.from_s.min(next.from_s), next.until_s);
        self.length_m += next.length_m;
        self.most_s += next.most_s;
    }
}

/// The convex hull of an octagon around each disk. The octagons are turned to the way from the first
/// disk to the last, so a straight stretch has eight corners.
fn outline(disks: &[(DVec2, f64)], margin_m: f64) -> Vec<DVec2> {
    const TAN_22_5_DEG: f64 = std::f64::consts::SQRT_2 - 1.0;
    let (origin, end) = (disks[0].0, disks[disks.len() - 1].0);
    let axis = (end - origin).normalize_or(DVec2::X);
    let quarters = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y];
    let octagon = quarters.map(|it| [it - it.perp() * TAN_22_5_DEG, it + it.perp() * TAN_22_5_DEG]);
    // On a grid of decimeters, corners that are in line are exactly so, and can be dropped.
    let corners = disks.iter().flat_map(|&(center, radius_m)| {
        let along = DVec2::new((center - origin).dot(axis), axis.perp_dot(center - origin));
        let corner = move |unit: &DVec2| {
            (along * 10.0).round() + (*unit * (radius_m + margin_m + 0.2) * 10.0).round()
        };
        octagon.as_flattened().iter().map(corner).map(|it| Point::new(it.x, it.y))
    });
    let hull = MultiPoint::from_iter(corners).convex_hull();
    let ring = Vec::from_iter(hull.exterior().coords().skip(1).map(|it| DVec2::new(it.x, it.y)));
    let bends = |&at: &usize| {
        let [before, corner, after] = [0, 1, 2].map(|step| ring[(at + step) % ring.len()]);
        (corner - before).perp_dot(after - corner) > 0.0
    };
    let kept = (0..ring.len()).filter(bends).map(|at| ring[(at + 1) % ring.len()]);
    kept.map(|corner| origin + axis.rotate(corner / 10.0)).collect()
}
