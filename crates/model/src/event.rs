//! What only the engine can know happened. Crossings and near misses follow from the paths.

use crate::DroneId;

/// Something that happened at the start of a tick.
#[derive(Clone, Debug, PartialEq)]
pub struct FlightEvent {
    /// From 0.
    pub tick: u64,
    /// Whom it happened to, in rising order.
    pub drones: Vec<DroneId>,
    /// What it was.
    pub kind: FlightEventKind,
}

/// What happened.
#[derive(Clone, Debug, PartialEq)]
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
        cause: &'static str,
    },
    /// A pad changed the drones.
    Modified {
        /// The pad's.
        name: String,
    },
}
