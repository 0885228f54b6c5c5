//! The floor, the ceiling and the edge of the airspace.
//!
//! The airspace is convex, and a plan lies between its start, a point on the fallback and its own
//! stop. The first two are inside by the invariant, so only the stop has to be checked. For a
//! fixed wing, the circle that it levels off into takes the place of the stop.

use fearless_simd::prelude::*;
use glam::DVec3;
use swarmtrack_airspace::Limits;
use swarmtrack_model::{Airspace, Ignores};
use swarmtrack_spatial::{LaneBounds, Mask, Vec3s};

use super::Path;
use super::plans::LanePlans;

/// The bounds of the airspace.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Walls {
    pub floor_m: f64,
    pub ceiling_m: f64,
    pub radius_m: f64,
}

impl Walls {
    /// A plan stops this far inside, unless the drone already is closer.
    pub const MARGIN_M: f64 = 0.5;

    pub fn of(airspace: &Airspace) -> Self {
        Self {
            floor_m: airspace.floor_m,
            ceiling_m: airspace.ceiling_m,
            radius_m: airspace.radius_m,
        }
    }

    /// The same for the planner, for drones that ignore this much.
    pub fn limits(&self, ignores: Ignores) -> Limits {
        let Self { floor_m, ceiling_m, radius_m } = *self;
        if ignores.airspace {
            Limits { floor_m: f64::MIN, ceiling_m: f64::MAX, radius_m: f64::MAX }
        } else {
            Limits { floor_m, ceiling_m, radius_m }
        }
    }

    /// How far a point is inside the floor, the ceiling and the edge.
    pub fn room_m(&self, point: DVec3) -> DVec3 {
        DVec3::new(
            point.z - self.floor_m,
            self.ceiling_m - point.z,
            self.radius_m - point.truncate().length(),
        )
    }

    /// Whether a plan keeps the margin from each wall, or at least gets no closer to it.
    #[inline(never)]
    pub fn admit(&self, path: Path, dt: f32) -> bool {
        let needed_m = self.room_m(path.position).min(DVec3::splat(Self::MARGIN_M));
        let settled = path.settled(dt);
        let mut room_m = self.room_m(settled.position);
        if let Some(turn) = path.fallback.turn {
            // Out to the corners of the tangents, which is where the next wish may set off from.
            let (center, arm) = settled.ring();
            let radius_m = arm.length() * (2.0 / (1.0 + turn.step.x)).sqrt()
                + f64::from(Path::ring_slack_m(arm.length() as f32));
            room_m.z = self.radius_m - center.length() - radius_m;
        }
        room_m.cmpge(needed_m).all()
    }

    /// The lanes that [`Self::admit`] has to look at, given the box around each one's plans.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn may_touch_sweep<S: Simd>(&self, sweep: LaneBounds<S>) -> Mask<S> {
        let margin_m = 2.0 * Self::MARGIN_M as f32;
        !(sweep.low.z.simd_gt(self.floor_m as f32 + margin_m)
            & sweep.high.z.simd_lt(self.ceiling_m as f32 - margin_m)
            & sweep
                .high
                .max(-sweep.low)
                .level_length()
                .simd_lt(self.radius_m as f32 * 0.98 - margin_m))
    }

    /// The same, and tighter, for multirotors.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn may_touch<S: Simd>(
        &self,
        position: Vec3s<S>,
        plans: &LanePlans<S>,
        dt: f32,
    ) -> Mask<S> {
        let stop = position + plans.wished_run(dt);
        let margin_m = plans.slack_m + Self::MARGIN_M as f32;
        // These positions are f32 in the whole frame.
        let inner_m = ((self.radius_m * (1.0 - 1e-6)) as f32 - margin_m).max(0.0);
        !((stop.z - margin_m).simd_gt(self.floor_m as f32)
            & (stop.z + margin_m).simd_lt(self.ceiling_m as f32)
            & (stop.x * stop.x + stop.y * stop.y).simd_lt(inner_m * inner_m))
    }
}
