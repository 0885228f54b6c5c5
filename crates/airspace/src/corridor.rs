//! Finds the boxes along a segment. The box around a long diagonal would hold most of the airspace.

use glam::DVec2;
use rstar::{AABB, Envelope, RTreeObject, SelectionFunction};

/// What is within some range of a segment, and a little more at its ends.
pub(crate) struct Corridor {
    bounds: AABB<[f64; 2]>,
    from: DVec2,
    /// At right angles to the segment, and as long.
    across: DVec2,
    range_m: f64,
}

impl Corridor {
    pub fn new(from: DVec2, to: DVec2, range_m: f64) -> Self {
        let (low, high) = (from.min(to) - range_m, from.max(to) + range_m);
        let bounds = AABB::from_corners(low.into(), high.into());
        // The millimeter covers rounding.
        Self { bounds, from, across: (to - from).perp(), range_m: range_m + 1e-3 }
    }

    /// A segment misses a box only if a side of the box or its own normal separates them.
    pub fn meets(&self, other: &AABB<[f64; 2]>) -> bool {
        let (low, high) = (DVec2::from(other.lower()), DVec2::from(other.upper()));
        let half = (high - low) / 2.0 + self.range_m;
        self.bounds.intersects(other)
            && (low.midpoint(high) - self.from).dot(self.across).abs()
                <= half.dot(self.across.abs())
    }
}

impl<T: RTreeObject<Envelope = AABB<[f64; 2]>>> SelectionFunction<T> for Corridor {
    fn should_unpack_parent(&self, envelope: &AABB<[f64; 2]>) -> bool {
        self.meets(envelope)
    }

    fn should_unpack_leaf(&self, leaf: &T) -> bool {
        self.meets(&leaf.envelope())
    }
}
