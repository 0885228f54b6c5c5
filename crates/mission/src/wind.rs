//! The wind's fields.

use swarmtrack_input::Object;
use swarmtrack_model::Wind;

use crate::fields::{Reader, bearing, number, record};

record! {
    /// Wind acts as drag: a headwind slows a drone by about 0.3 of the wind's speed.
    impl Wind {
        /// Where it comes from, clockwise from true north at the origin. Required unless still.
        from_deg = bearing().or_else(|| 0.0),
        /// 0 is still air.
        speed_mps = number(0.0..=100.0).required(),
    }
    checked by require_direction
}

fn require_direction(wind: Wind, object: &Object) -> Option<Wind> {
    (wind.speed_mps == 0.0 || object.require("from_deg").is_some()).then_some(wind)
}
