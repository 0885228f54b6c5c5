//! What a drone flies when the guard overrides it: a multirotor brakes in a straight line, and a
//! fixed wing levels off and circles to the right.

use glam::Vec3;
use swarmtrack_model::Airframe;

use crate::params::{HEADROOM, LoiterTurn};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Fallback {
    /// How hard a multirotor brakes, or a wing levels off.
    pub rate_mps2: f32,
    /// The turn in which a wing circles. None for a multirotor.
    pub turn: Option<LoiterTurn>,
}

impl Fallback {
    pub fn new(airframe: &Airframe, dt: f32) -> Self {
        Self {
            rate_mps2: airframe.max_accel_mps2 as f32 * HEADROOM,
            turn: airframe.wing.map(|_| LoiterTurn::of(airframe, dt)),
        }
    }

    /// The part of a velocity that it brings to zero: all of a multirotor's, and a wing's climb.
    #[inline]
    pub fn shed(&self, velocity: Vec3) -> Vec3 {
        if self.turn.is_some() { Vec3::Z * velocity.z } else { velocity }
    }

    #[inline]
    pub fn accel(&self, velocity: Vec3, dt: f32) -> Vec3 {
        let shed = self.shed(velocity);
        let braking = shed * -(self.rate_mps2 / shed.length()).min(1.0 / dt);
        let Some(turn) = self.turn else { return braking };
        // In f64, or the rounding of the sine and cosine would add up to a spiral.
        let level = velocity.truncate().as_dvec2();
        ((turn.step.rotate(level) - level) / f64::from(dt)).as_vec2().extend(braking.z)
    }
}
