//! A parabola, and the times at which it meets simple surfaces.

use glam::{DVec2, DVec3};
use swarmtrack_model::Motion;

use crate::roots::{Quartic, derivative, roots};

/// A drone that is nearer than this to a surface stays on the side where it was. Rounding thus
/// raises no alarm for one that flies exactly at a limit. A real crossing keeps its exact time.
pub(crate) const TOLERANCE_M: f64 = 1e-3;

/// A path through one tick, whose start is time 0.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Parabola {
    pub start: DVec3,
    velocity: DVec3,
    half_accel: DVec3,
    pub length_s: f64,
}

impl Parabola {
    #[inline]
    pub fn of(motion: Motion, length_s: f64) -> Self {
        Self {
            start: motion.position,
            velocity: motion.velocity.as_dvec3(),
            half_accel: 0.5 * motion.accel.as_dvec3(),
            length_s,
        }
    }

    /// This path relative to another drone's.
    pub fn seen_from(&self, other: &Self) -> Self {
        Self {
            start: self.start - other.start,
            velocity: self.velocity - other.velocity,
            half_accel: self.half_accel - other.half_accel,
            length_s: self.length_s,
        }
    }

    pub fn at(&self, t_s: f64) -> DVec3 {
        self.start + (self.velocity + self.half_accel * t_s) * t_s
    }

    /// An upper bound on its distance from its start.
    #[inline]
    pub fn reach_m(&self) -> f64 {
        (self.velocity.length() + self.half_accel.length() * self.length_s) * self.length_s
    }

    /// Adds the times at which it passes through a height.
    pub fn cut_at_height(&self, up_m: f64, cuts: &mut Vec<f64>) {
        self.cut_at_plane(DVec3::Z, up_m, cuts);
    }

    /// Adds the times at which it crosses the endless line through two points on the ground.
    pub fn cut_at_line(&self, from: DVec2, to: DVec2, cuts: &mut Vec<f64>) {
        let normal = (to - from).perp();
        self.cut_at_plane(normal.extend(0.0), normal.dot(from), cuts);
    }

    /// Adds the times at which it crosses a circle on the ground.
    pub fn cut_at_circle(&self, center: DVec2, radius_m: f64, cuts: &mut Vec<f64>) {
        let flat = Self {
            start: (self.start.truncate() - center).extend(0.0),
            velocity: self.velocity.with_z(0.0),
            half_accel: self.half_accel.with_z(0.0),
            ..*self
        };
        flat.cut_at_sphere(radius_m, cuts);
    }

    /// Adds the times at which it is this far from the origin.
    pub fn cut_at_sphere(&self, radius_m: f64, cuts: &mut Vec<f64>) {
        let mut excess = self.squared_length();
        excess[0] -= radius_m * radius_m;
        roots(excess, (0.0, self.length_s), &mut |t_s| cuts.push(t_s));
    }

    /// The first time in a span at which it is nearest to the origin.
    pub fn nearest_s(&self, span: (f64, f64)) -> f64 {
        let mut best_s = span.0;
        let mut consider = |t_s| {
            if self.at(t_s).length_squared() < self.at(best_s).length_squared() {
                best_s = t_s;
            }
        };
        roots(derivative(self.squared_length()), span, &mut consider);
        consider(span.1);
        best_s
    }

    /// Calls `visit` with each span of time between `cuts`, and whether the path is inside then.
    /// `depth_m` is positive inside, and changes sign only at a cut.
    pub fn walk(
        &self,
        cuts: &mut Vec<f64>,
        mut is_inside: bool,
        depth_m: impl Fn(DVec3) -> f64,
        mut visit: impl FnMut((f64, f64), bool),
    ) {
        cuts.sort_unstable_by(f64::total_cmp);
        cuts.push(self.length_s);
        let mut from_s = 0.0;
        for to_s in cuts.drain(..) {
            let depth_m = depth_m(self.at(0.5 * (from_s + to_s)));
            if depth_m.abs() > TOLERANCE_M {
                is_inside = depth_m > 0.0;
            }
            visit((from_s, to_s), is_inside);
            from_s = to_s;
        }
    }

    fn cut_at_plane(&self, normal: DVec3, offset: f64, cuts: &mut Vec<f64>) {
        let [start, velocity, half_accel] =
            [self.start, self.velocity, self.half_accel].map(|term| term.dot(normal));
        let height = [start - offset, velocity, half_accel, 0.0, 0.0];
        roots(height, (0.0, self.length_s), &mut |t_s| cuts.push(t_s));
    }

    fn squared_length(&self) -> Quartic {
        let Self { start, velocity, half_accel, .. } = *self;
        [
            start.length_squared(),
            2.0 * start.dot(velocity),
            velocity.length_squared() + 2.0 * start.dot(half_accel),
            2.0 * velocity.dot(half_accel),
            half_accel.length_squared(),
        ]
    }
}
