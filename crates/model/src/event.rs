//! What only the engine can know happened. Crossings and near misses follow from the paths.

use std::sync::Arc;

use glam::DVec3;

use crate::{DroneId, FailsafeAction, FailsafeCause, Failure, PlanVolume};

/// Something that happened at the start of a tick.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FlightEvent {
    /// From 0.
    pub tick: u64,
    /// Whom it happened to, in rising order.
    pub drones: Vec<DroneId>,
    /// What it was.
    pub kind: FlightEventKind,
}

/// What happened.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum FlightEventKind {
    /// Drones of one flock appeared.
    Spawned,
    /// Drones of one flock disappeared.
    Despawned,
    /// Drones on one route passed a waypoint.
    WaypointReached {
        /// Its position in the route, from 0.
        waypoint: usize,
    },
    /// They reached the last waypoint of a route that does not loop.
    Arrived,
    /// They have somewhere to go, and have come no nearer to it for a minute.
    Stalled {
        /// What holds them up.
        cause: StallCause,
    },
    /// The event's drone left the ground, at this place.
    TookOff(DVec3),
    /// The event's drone came to rest on the ground, at this place.
    Landed(DVec3),
    /// Their charge has fallen to `low_pct`.
    BatteryLow,
    /// Their charge has fallen to `critical_pct`.
    BatteryCritical,
    /// They gave themselves a command.
    Failsafe(FailsafeCause, FailsafeAction),
    /// They stopped reporting and hearing.
    LinkLost,
    /// They report and hear again.
    LinkRestored,
    /// A command broke this.
    Failed(Failure),
    /// They will keep to these volumes, in place of any earlier ones.
    PlanFiled(#[serde(with = "crate::snapshot::shared")] Arc<[PlanVolume]>),
    /// Their flight plan has ended.
    PlanClosed,
    /// Groups became one.
    GroupMerged {
        /// The id that survives.
        group: u64,
        /// The ids that end.
        absorbed: Vec<u64>,
    },
    /// A group fell apart.
    GroupSplit {
        /// The id that the largest part keeps.
        group: u64,
        /// The ids of the other parts.
        parts: Vec<u64>,
    },
    /// The event's drone now leads.
    LeaderChanged {
        /// Who led before.
        previous: Option<DroneId>,
    },
    /// A tether is gone.
    TetherBroke {
        /// The tether's.
        name: String,
        /// One word for why.
        #[serde(with = "crate::snapshot::keyword")]
        cause: crate::snapshot::Keyword,
    },
    /// A pad changed the drones.
    Modified {
        /// The pad's.
        name: String,
    },
}

/// Why drones have stalled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum StallCause {
    /// Other drones are in the way.
    Traffic,
    /// A zone or the edge of the airspace is in the way.
    Zone,
    /// No path leads to their goal, or an effector or a tether keeps them from it.
    NoWay,
}

impl StallCause {
    /// The word for it in the answer key.
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Traffic => "traffic",
            Self::Zone => "zone",
            Self::NoWay => "no_way",
        }
    }
}
