//! The numbers that stay the same for a whole flight.

use glam::DVec2;
use swarmtrack_airspace::Limits;
use swarmtrack_model::{Airframe, Scenario};

/// A drone closes the gap to its desired velocity with this time constant.
pub(crate) const RESPONSE_S: f32 = 0.8;

/// Limits are multiplied by this, so that rounding cannot carry a drone over them.
pub(crate) const HEADROOM: f32 = 0.9999;

/// No wing turns further than this in one tick, so that a tick's parabola stays close to a circle.
pub(crate) const MOST_TURN_RAD: f64 = 0.3;

/// The guard stops a drone this far from a wall, unless the drone already is closer.
pub(crate) const WALL_MARGIN_M: f64 = 0.5;

/// From this `tick_hz` on, most drones are steered in every other tick.
const HALF_RATE_HZ: u32 = 10;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Params {
    pub tick_hz: u32,
    /// The length of a tick, in seconds.
    pub dt: f32,
    pub min_separation_m: f64,
    pub limits: Limits,
    /// Makes the guard assume that no neighbor brakes. A test checks that this mistake is caught.
    #[cfg(test)]
    pub ignores_fallbacks: bool,
}

impl Params {
    pub fn of(scenario: &Scenario) -> Self {
        let dt = 1.0 / scenario.tick_hz as f32;
        Self {
            tick_hz: scenario.tick_hz,
            dt,
            min_separation_m: scenario.min_separation_m,
            limits: Limits::of(&scenario.airspace),
            #[cfg(test)]
            ignores_fallbacks: false,
        }
    }

    /// Whether drones are kept apart at all.
    pub fn separates(&self) -> bool {
        self.min_separation_m > 0.0
    }

    /// Every pair closer than this is looked at, whatever the drones can see, to find the closest.
    pub fn watched_m(&self) -> f64 {
        (2.0 * self.min_separation_m).max(10.0)
    }

    /// When a tick starts.
    pub fn time_s(&self, tick: u64) -> f64 {
        tick as f64 / f64::from(self.tick_hz)
    }

    /// The first tick that starts at or after a time, give or take rounding.
    pub fn tick_at(&self, t_s: f64) -> u64 {
        (t_s * f64::from(self.tick_hz) - 1e-6).ceil() as u64
    }

    pub fn is_whole_second(&self, tick: u64) -> bool {
        tick.is_multiple_of(self.tick_hz.into())
    }

    /// How long until all drones are steered again, if they are in this tick. Whole seconds always are
    /// such ticks. A drone follows its desired velocity with a lag of [`RESPONSE_S`], so choosing it
    /// more than five times a second gains little. Without the guard nothing else would look for the
    /// closest pair, so then they are steered in every tick.
    pub fn steering_period_s(&self, tick: u64) -> Option<f32> {
        if self.tick_hz < HALF_RATE_HZ || !self.separates() {
            return Some(self.dt);
        }
        let ticks = if self.is_whole_second(tick + 1) { 1.0 } else { 2.0 };
        (tick % u64::from(self.tick_hz)).is_multiple_of(2).then_some(ticks * self.dt)
    }
}

/// The right turn in which a fixed wing loiters when the guard stops it.
///
/// Two wings that turn at one rate keep their relative phase, so their circles may cross. The circles
/// of two that turn at different rates must lie apart, or one inside the other.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct LoiterTurn {
    /// One tick's rotation, as a cosine and a sine.
    pub step: DVec2,
    /// The circle's radius for each meter per second of speed.
    pub radius_s: f64,
}

impl LoiterTurn {
    pub fn of(airframe: &Airframe, dt: f32) -> Self {
        let (rate_deg_per_s, dt) = (airframe.loiter_rate_deg_per_s(), f64::from(dt));
        let angle = (rate_deg_per_s.to_radians() * dt * f64::from(HEADROOM)).min(MOST_TURN_RAD);
        // A velocity that is rotated by this angle in each tick traces this circle exactly.
        Self { step: DVec2::from_angle(-angle), radius_s: dt / (2.0 * libm::tan(angle / 2.0)) }
    }
}
