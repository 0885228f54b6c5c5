//! What a drone does when its wish is denied.

use glam::{DVec2, Vec3};
use swarmtrack_model::{Airframe, Scenario};

use crate::airframe::{HEADROOM, MOST_TURN_RAD};

/// The right turn that every fixed wing falls back on. All turn at one rate, so two of them keep
/// their phase and their least distance for all time has a closed form.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Turn {
    /// One tick's rotation, as a cosine and a sine.
    pub step: DVec2,
    /// The circle's radius for each meter per second.
    pub radius_s: f64,
}

impl Turn {
    pub fn of(scenario: &Scenario) -> Self {
        let dt = f64::from(1.0 / scenario.tick_hz as f32);
        let angle = (scenario.turn_rate_deg_per_s.to_radians() * dt * f64::from(HEADROOM))
            .min(MOST_TURN_RAD);
        // A velocity that is rotated by this in each tick traces this circle exactly.
        Self { step: DVec2::from_angle(-angle), radius_s: dt / (2.0 * libm::tan(angle / 2.0)) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Fallback {
    /// How hard a multirotor brakes, or a wing levels off.
    pub rate_mps2: f32,
    /// A wing circles. A multirotor has none of this, and stops in a straight line.
    pub turn: Option<Turn>,
}

impl Fallback {
    pub fn new(airframe: &Airframe, turn: Turn) -> Self {
        Self {
            rate_mps2: airframe.max_accel_mps2 as f32 * HEADROOM,
            turn: airframe.wing.map(|_| turn),
        }
    }

    /// The part of a velocity that it sheds.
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
