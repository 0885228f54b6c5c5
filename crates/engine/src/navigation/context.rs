//! What navigation reads, apart from the drones.

use crate::params::Params;
use crate::zones::Zones;

#[derive(Clone, Copy)]
pub(crate) struct NavContext<'a> {
    pub zones: &'a Zones,
    pub params: &'a Params,
    pub is_whole_second: bool,
    /// In wind, drones that seek the slipstream spread out into a V.
    pub is_windy: bool,
}
