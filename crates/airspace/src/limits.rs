//! The floor, the ceiling and the edge of the airspace.

use glam::DVec3;
use swarmtrack_model::{Airspace, Ignores};

/// The upright cylinder that everything stays inside. Any part may be infinite.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    /// The least height.
    pub floor_m: f64,
    /// The greatest height.
    pub ceiling_m: f64,
    /// Around the origin.
    pub radius_m: f64,
}

impl Limits {
    /// Those of an airspace. Its boundary is an obstacle, and not part of these.
    pub fn of(&Airspace { floor_m, ceiling_m, radius_m, .. }: &Airspace) -> Self {
        Self { floor_m, ceiling_m, radius_m }
    }

    /// The limits that hold for a drone: these, or none if it ignores the airspace.
    pub fn for_drone(self, ignores: Ignores) -> Self {
        let none = Self { floor_m: f64::MIN, ceiling_m: f64::MAX, radius_m: f64::MAX };
        if ignores.airspace { none } else { self }
    }

    /// How far a point is inside the floor (x), the ceiling (y) and the edge (z).
    pub fn room_m(&self, point: DVec3) -> DVec3 {
        let edge_m = self.radius_m - point.truncate().length();
        DVec3::new(point.z - self.floor_m, self.ceiling_m - point.z, edge_m)
    }

    pub(crate) fn contain(&self, point: DVec3, margin_m: f64) -> bool {
        (self.floor_m + margin_m..=self.ceiling_m - margin_m).contains(&point.z)
            && point.truncate().length() <= self.radius_m - margin_m
    }
}
