//! Wind, as a drag along the way that a drone wants to go.
//!
//! A drone crabs against a crosswind and leans into the wind to hover, as a real autopilot does. So
//! the drag scales its desired velocity and never turns it, and no wind keeps it from a waypoint.

use fearless_simd::prelude::*;
use glam::{Vec2, Vec3};
use swarmtrack_model::Wind;
use swarmtrack_spatial::{F32s, Vec3s};

const DRAG: f32 = Wind::DRAG as f32;
const LEAST_PACE: f32 = Wind::LEAST_PACE as f32;

/// A tailwind at most doubles it, so that a slow drone can still stop at its waypoint.
const MOST_PACE: f32 = 2.0;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct WindDrag {
    pub wind: Wind,
    drag_mps: Vec2,
}

impl WindDrag {
    pub fn new(wind: Wind) -> Self {
        Self { wind, drag_mps: toward(wind.from_deg) * (-DRAG * wind.speed_mps as f32) }
    }

    pub fn is_still(&self) -> bool {
        self.wind.speed_mps == 0.0
    }

    /// What a desired velocity is multiplied by, for a drone that nobody shelters.
    pub fn pace(&self, desired: Vec3, cruise_mps: f32) -> f32 {
        let gain =
            desired.truncate().dot(self.drag_mps) / (desired.length() * cruise_mps).max(1e-6);
        (1.0 + gain).clamp(LEAST_PACE, MOST_PACE)
    }

    /// The same for drones that feel the share `exposure` of the drag.
    #[inline(always)]
    pub(crate) fn lane_pace<S: Simd>(
        &self,
        desired: Vec3s<S>,
        cruise_mps: F32s<S>,
        exposure: F32s<S>,
    ) -> F32s<S> {
        let along = desired.x * self.drag_mps.x + desired.y * self.drag_mps.y;
        let gain = along / (desired.length() * cruise_mps).max(1e-6);
        (gain * exposure + 1.0).max(LEAST_PACE).min(MOST_PACE)
    }
}

/// The unit vector of a bearing.
pub(crate) fn toward(bearing_deg: f64) -> Vec2 {
    glam::DVec2::from(libm::sincos(bearing_deg.to_radians())).as_vec2()
}
