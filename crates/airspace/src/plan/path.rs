//! A planned path, and places along it.

use glam::DVec3;

use crate::ZoneChange;

/// A line of straight legs. Places on it are named by the distance that is left to its end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Path {
    points: Vec<DVec3>,
    left_m: Vec<f64>,
    /// How far it keeps to the side of obstacles, except near its ends.
    pub side_m: f64,
}

impl Path {
    /// Through at least one point.
    pub fn new(mut points: Vec<DVec3>, side_m: f64) -> Self {
        points.dedup_by(|one, other| one.distance(*other) < 1e-6);
        if let [only] = points[..] {
            points.push(only);
        }
        let mut left_m = vec![0.0; points.len()];
        for at in (1..points.len()).rev() {
            left_m[at - 1] = left_m[at] + points[at - 1].distance(points[at]);
        }
        Self { points, left_m, side_m }
    }

    /// Its start, its bends and its end: at least two.
    pub fn points(&self) -> &[DVec3] {
        &self.points
    }

    /// The goal, or the nearest place to it that is safe.
    pub fn end(&self) -> DVec3 {
        self.points[self.points.len() - 1]
    }

    /// From its start to its end.
    pub fn length_m(&self) -> f64 {
        self.left_m[0]
    }

    /// The point with this much left, and the direction of its leg.
    pub fn at(&self, left_m: f64) -> (DVec3, DVec3) {
        let to =
            self.left_m.partition_point(|&mark_m| mark_m > left_m).clamp(1, self.points.len() - 1);
        let direction = (self.points[to] - self.points[to - 1]).normalize_or_zero();
        (
            self.points[to] - direction * (left_m.clamp(0.0, self.length_m()) - self.left_m[to]),
            direction,
        )
    }

    /// For each leg, how far its nearest place is from a point, and how much is left from there.
    pub fn places_near(&self, point: DVec3) -> impl Iterator<Item = (f64, f64)> {
        self.points.windows(2).zip(self.left_m.windows(2)).map(move |(leg, left_m)| {
            let along = leg[1] - leg[0];
            let share =
                ((point - leg[0]).dot(along) / along.length_squared().max(1e-12)).clamp(0.0, 1.0);
            (point.distance(leg[0] + along * share), left_m[0] + (left_m[1] - left_m[0]) * share)
        })
    }

    /// Whether a new zone is within `range_m` of it, or one that has gone may have made it longer.
    pub fn is_affected_by(&self, change: &ZoneChange, range_m: f64) -> bool {
        let is_along =
            |leg: &[DVec3]| change.is_along(leg[0].truncate(), leg[1].truncate(), range_m);
        // No path through the zone is shorter than this.
        let through_m =
            change.gap_m(self.points[0].truncate()) + change.gap_m(self.end().truncate());
        self.points.windows(2).any(is_along)
            || (change.is_removal
                && self.points.len() > 2
                && through_m < self.length_m() + 2.0 * range_m)
    }

    /// Its length, where a meter of height counts as `steepness` meters of ground.
    pub(super) fn effort_m(&self, steepness: f64) -> f64 {
        let scale = DVec3::new(1.0, 1.0, steepness);
        self.points.windows(2).map(|leg| ((leg[1] - leg[0]) * scale).length()).sum()
    }
}
