//! What navigation reads, apart from the drones.

use crate::params::Params;
use crate::zones::Zones;

#[derive(Clone, Copy)]
pub(crate) struct NavContext<'a> {
    pub zones: &'a Zones,
    pub params: &'a Params,
    pub is_whole_second: bool,
    /// See [`Params::steering_period_s`].
    pub steering_period_s: Option<f32>,
    /// The whole seconds that have passed.
    pub second: u64,
    /// In wind, drones that seek the slipstream spread out into a V.
    pub is_windy: bool,
}

impl NavContext<'_> {
    /// How long a setpoint that is chosen in this tick will be flown.
    pub fn step_s(&self) -> f32 {
        self.steering_period_s.unwrap_or(self.params.dt)
    }
}
