//! What is to be placed, and why that may fail.

use std::borrow::Cow;

use glam::{DVec2, DVec3};
use swarmtrack_model::{FlockSpec, Refusal, Rng};

use crate::navigation::GroupSpec;
use crate::safety::Fallback;

/// One flock to place.
pub(crate) struct PlacementRequest<'a> {
    pub spec: Cow<'a, FlockSpec>,
    /// From 0.
    pub copy: u32,
    /// This copy's own. The spec has the greatest of any copy.
    pub size: u32,
    /// The speed that this copy starts at.
    pub speed_mps: f64,
    pub rng: Rng,
    /// How often it has found no room.
    pub attempt: u32,
    pub fallback: Fallback,
    /// Whether it is the mission's only flock.
    pub is_only: bool,
    /// Whether it is one drone that starts exactly at its place.
    pub is_pinned: bool,
    /// Whether its drones join a flock that is in the air.
    pub is_growth: bool,
    pub group_spec: GroupSpec,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum NoRoom {
    /// A zone or the boundary covers the start, or cuts it off from the first waypoint.
    Zoned(Refusal),
    /// A drone could not keep clear of the obstacle with this name.
    TooClose(String),
    /// Another drone is too near a stated start.
    SpotTaken,
    /// A drone could not stay inside the airspace.
    Outside,
    /// The search for free spots has run out of tries.
    Full,
    /// The same for pads.
    NoPads,
}

/// The stated heading, or toward the first waypoint that lies elsewhere, or one by the seed.
pub(super) fn heading(spec: &FlockSpec, center: DVec3, rng: &mut Rng) -> DVec2 {
    if let Some(heading_deg) = spec.heading_deg {
        let (east, north) = libm::sincos(heading_deg.to_radians());
        return DVec2::new(east, north);
    }
    let mut legs = spec.route.iter().map(|waypoint| (*waypoint - center).truncate());
    legs.find(|leg| leg.length() > 1.0).map_or_else(|| rng.direction(), DVec2::normalize)
}
