//! One entry of the answer key.

use std::sync::Arc;

use swarmtrack_model::{
    DroneId, EventKind, Fault, FaultEffect, FaultEvent, ProximityRule, Refusal, Zone,
};

use crate::Approach;

/// The word for each kind of event.
pub const KINDS: &[&str] = &[
    "spawned",
    "despawned",
    "waypoint_reached",
    "arrived",
    "zone_entered",
    "zone_left",
    "airspace_left",
    "airspace_entered",
    "proximity_started",
    "proximity_ended",
    "group_merged",
    "group_split",
    "leader_changed",
    "tether_broke",
    "modified",
    "command_refused",
    "fault",
];

/// Something that happened.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// Its place among all events of the run, from 1.
    pub n: u64,
    /// Since the mission's start.
    pub t_s: f64,
    /// Whom it happened to, in the mission's order.
    pub drones: Vec<DroneId>,
    /// What it was.
    pub happening: Happening,
    /// Why a drone is on the other side of a surface, if it did not fly there.
    pub cause: Option<Cause>,
}

/// What happened.
#[derive(Clone, Debug, PartialEq)]
pub enum Happening {
    /// Something that the engine knows of.
    Flight(EventKind),
    /// A drone is now in this zone.
    ZoneEntered(Arc<Zone>),
    /// It no longer is.
    ZoneLeft(Arc<Zone>),
    /// A drone is now outside the airspace.
    AirspaceLeft,
    /// It is back.
    AirspaceEntered,
    /// Two drones are now too close by this rule.
    ProximityStarted(Arc<ProximityRule>),
    /// They no longer are.
    ProximityEnded(Arc<ProximityRule>, Approach),
    /// The command at this place in the mission's list changed nothing.
    CommandRefused(usize, Refusal),
    /// A fault harmed the report with this `seq`.
    Fault(Arc<Fault>, u64, FaultEffect),
}

/// Why a visit or an encounter began or ended without a crossing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// The drone appeared there.
    Spawned,
    /// It vanished there.
    Despawned,
    /// The zone closed over it.
    ZoneAdded,
    /// The zone was taken away.
    ZoneRemoved,
}

impl Event {
    /// An event that has no number yet.
    pub fn new(t_s: f64, drones: Vec<DroneId>, happening: Happening) -> Self {
        Self { n: 0, t_s, drones, happening, cause: None }
    }

    /// One of [`KINDS`].
    pub fn kind(&self) -> &'static str {
        match &self.happening {
            Happening::Flight(EventKind::Spawned) => "spawned",
            Happening::Flight(EventKind::Despawned) => "despawned",
            Happening::Flight(EventKind::WaypointReached { .. }) => "waypoint_reached",
            Happening::Flight(EventKind::Arrived) => "arrived",
            Happening::Flight(EventKind::GroupMerged { .. }) => "group_merged",
            Happening::Flight(EventKind::GroupSplit { .. }) => "group_split",
            Happening::Flight(EventKind::LeaderChanged { .. }) => "leader_changed",
            Happening::Flight(EventKind::TetherBroke { .. }) => "tether_broke",
            Happening::Flight(EventKind::Modified { .. }) => "modified",
            Happening::ZoneEntered(_) => "zone_entered",
            Happening::ZoneLeft(_) => "zone_left",
            Happening::AirspaceLeft => "airspace_left",
            Happening::AirspaceEntered => "airspace_entered",
            Happening::ProximityStarted(_) => "proximity_started",
            Happening::ProximityEnded(..) => "proximity_ended",
            Happening::CommandRefused(..) => "command_refused",
            Happening::Fault(..) => "fault",
        }
    }
}

impl From<FaultEvent> for Event {
    fn from(FaultEvent { fault, drones, seq, t_ms, effect }: FaultEvent) -> Self {
        Self::new(t_ms as f64 / 1e3, drones, Happening::Fault(fault, seq, effect))
    }
}
