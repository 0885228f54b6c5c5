//! What navigation asks of a group's drones in one tick.

use crate::lane_table::lane_table;

lane_table! {
    /// The velocity that a group shares, and the space that its drones should stay in.
    Setpoint => Setpoints {
        east_mps,
        north_mps,
        up_mps,
        center_east_m,
        center_north_m,
        center_up_m,
        /// A drone that is further than these from the center has strayed, and is called back.
        radius_m,
        half_height_m,
        /// Scales each drone's own wander. It is higher under way, where the shared wander of a
        /// roaming flock is missing.
        wander_gain,
    }
}
