//! What the behaviors read.

use swarmtrack_spatial::Slot;

use crate::fleet::Fleet;
use crate::navigation::Setpoint;
use crate::params::Params;
use crate::schedule::Schedule;
use crate::zones::Zones;

/// The flight at the start of a tick, after navigation.
#[derive(Clone, Copy)]
pub(crate) struct BehaviorContext<'a> {
    pub fleet: &'a Fleet,
    pub zones: &'a Zones,
    pub params: &'a Params,
    pub setpoints: &'a [Setpoint],
    pub schedule: &'a Schedule,
    pub is_whole_second: bool,
    /// The whole seconds that have passed.
    pub second: u64,
}

impl BehaviorContext<'_> {
    /// Scales how boldly a drone moves within its flock. Fixed wings that are close must keep nearly
    /// one heading and speed, or their loiter circles would meet and the guard would step in.
    pub(super) fn agility(&self, slot: Slot) -> f32 {
        if self.fleet.tuning(slot).loiter_radius_m > 0.0 { 0.25 } else { 1.0 }
    }
}
