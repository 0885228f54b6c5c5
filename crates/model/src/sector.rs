//! One of the independent parts of a mission.

use glam::DVec2;

/// The cell of the airspace that a sector's drones stay in.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sector {
    /// From 0.
    pub number: u32,
    /// Its south-west corner. A side with no neighbor is infinite.
    pub low: DVec2,
    /// Its north-east corner.
    pub high: DVec2,
}

impl Sector {
    /// The most in a mission. With [`Self::id_base`], every id stays exact in a JavaScript number.
    pub const MOST: u32 = 10_000;

    /// Group ids and event numbers count on from this, so no two sectors share one.
    pub fn id_base(&self) -> u64 {
        u64::from(self.number) * 100_000_000_000
    }

    /// Whether a point is in the cell or on its edge.
    pub fn contains(&self, point: DVec2) -> bool {
        self.low.cmple(point).all() && point.cmple(self.high).all()
    }
}
