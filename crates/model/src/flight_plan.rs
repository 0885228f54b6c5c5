//! Flight plans: the space and the time that a flock says it will keep to.

use glam::{DVec2, DVec3};
use serde::{Deserialize, Serialize};

/// What a flock's plans add to the room and the time that it expects to need.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlanMargins {
    /// To each side.
    pub horizontal_m: f64,
    /// Above and below.
    pub vertical_m: f64,
    /// Before and after.
    pub time_s: f64,
}

impl PlanMargins {
    /// Those of `"flight_plan": {}`.
    pub const DEFAULT: Self = Self { horizontal_m: 30.0, vertical_m: 15.0, time_s: 30.0 };
}

/// An upright prism that is reserved for a while.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlanVolume {
    /// Convex and counterclockwise. Its first corner is not repeated.
    pub outline: Vec<DVec2>,
    /// Above the origin.
    pub floor_m: f64,
    /// Above the origin.
    pub ceiling_m: f64,
    /// A whole second, so that no volume begins or ends within a tick.
    pub from_s: f64,
    /// A later whole second.
    pub until_s: f64,
}

impl PlanVolume {
    /// Each edge's two ends.
    pub fn edges(&self) -> impl Iterator<Item = (DVec2, DVec2)> {
        self.outline.iter().copied().zip(self.outline.iter().copied().cycle().skip(1))
    }

    /// How far inside the point is; negative outside. Moving 1 m changes it by at most 1 m.
    pub fn depth_m(&self, point: DVec3) -> f64 {
        let inside_m = |(from, to): (DVec2, DVec2)| {
            (to - from).normalize_or_zero().perp_dot(point.truncate() - from)
        };
        let upright_m = (point.z - self.floor_m).min(self.ceiling_m - point.z);
        self.edges().map(inside_m).fold(upright_m, f64::min)
    }

    /// Whether it is reserved at this time.
    pub fn is_active(&self, t_s: f64) -> bool {
        (self.from_s..self.until_s).contains(&t_s)
    }

    /// The greatest depth of a point in any of these volumes.
    pub fn depth_in_any_m<'a>(volumes: impl IntoIterator<Item = &'a Self>, point: DVec3) -> f64 {
        volumes.into_iter().map(|volume| volume.depth_m(point)).fold(f64::NEG_INFINITY, f64::max)
    }
}
