//! A stretch of an outline, at any level of detail.

use glam::DVec2;

/// A part of an outline that stays within `thickness_m` of the chord between its ends.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wall {
    /// Seen from here, the obstacle is on the left.
    pub from: DVec2,
    /// The other end.
    pub to: DVec2,
    /// 0 for a single edge.
    pub thickness_m: f64,
}

impl Wall {
    #[inline]
    pub(crate) fn edge(from: DVec2, to: DVec2) -> Self {
        Self { from, to, thickness_m: 0.0 }
    }

    /// The point of the chord that is nearest to `point`.
    #[inline]
    pub(crate) fn nearest(&self, point: DVec2) -> DVec2 {
        let along = self.to - self.from;
        let share = (point - self.from).dot(along) / along.length_squared().max(1e-30);
        self.from + along * share.clamp(0.0, 1.0)
    }

    /// The squared distance from the chord to a point.
    #[inline]
    pub(crate) fn gap_m2(&self, point: DVec2) -> f64 {
        self.nearest(point).distance_squared(point)
    }

    /// Whether the chord comes closer to `other`'s than `margin_m` plus its own thickness.
    #[inline]
    pub(crate) fn comes_within(&self, margin_m: f64, other: &Self) -> bool {
        let reach_m = margin_m + self.thickness_m;
        let is_apart = (self.from.min(self.to) - reach_m).cmpgt(other.from.max(other.to))
            | (self.from.max(self.to) + reach_m).cmplt(other.from.min(other.to));
        let has_an_end_near = |one: &Self, two: &Self| {
            two.gap_m2(one.from).min(two.gap_m2(one.to)) < reach_m * reach_m
        };
        !is_apart.any()
            && ((self.straddles(other) && other.straddles(self))
                || has_an_end_near(self, other)
                || has_an_end_near(other, self))
    }

    /// Whether the chord's ends lie on both sides of the line through `other`.
    #[inline]
    fn straddles(&self, other: &Self) -> bool {
        let side = |point: DVec2| (other.to - other.from).perp_dot(point - other.from) > 0.0;
        side(self.from) != side(self.to)
    }

    /// Whether the chord crosses the ray that runs east from `point`.
    #[inline]
    pub(crate) fn crosses_east_of(&self, point: DVec2) -> bool {
        let rises = self.to.y > point.y;
        (self.from.y > point.y) != rises
            && ((self.to - self.from).perp_dot(point - self.from) > 0.0) == rises
    }

    /// The unit vector across the chord, away from the obstacle.
    pub(crate) fn outward(&self) -> DVec2 {
        (self.from - self.to).perp().normalize_or(DVec2::X)
    }
}
