//! Says why drones could not appear.

use std::fmt;

use swarmtrack_model::{Roster, Sector};

use super::queue::PendingSpawn;
use crate::placement::{NoRoom, no_pads};

/// Why a mission cannot start.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StartError {
    /// The position in the mission's `flocks` of the entry at fault.
    pub entry: usize,
    /// The field of that entry to change.
    pub field: &'static str,
    /// What is wrong, and the fix.
    pub message: String,
}

impl fmt::Display for StartError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "flocks[{}].{}: {}", self.entry, self.field, self.message)
    }
}

impl std::error::Error for StartError {}

/// Says why the flock `name`, of `size` drones and from the entry at `entry`, cannot start.
pub(super) fn explain(
    why: &NoRoom,
    (entry, name, size): (usize, &str, u32),
    sector: Option<Sector>,
    apart_m: f64,
) -> StartError {
    let (field, message) = match why {
        NoRoom::Outside | NoRoom::Full if let Some(sector) = sector => (
            "start",
            format!(
                "{name} finds no room to start in sector {}; move it, use fewer sectors or drones, or enlarge the airspace",
                sector.number
            ),
        ),
        NoRoom::NoPads => ("home", no_pads(name, size, apart_m)),
        NoRoom::SpotTaken => (
            "start",
            format!(
                "{name} would start too near another drone to stay min_separation_m ({apart_m} m) from it; \
                     move one of them"
            ),
        ),
        NoRoom::Outside => (
            "start",
            format!(
                "{name} could not stay inside the airspace from there; move it, or enlarge the airspace"
            ),
        ),
        NoRoom::Zoned(refusal) => (refusal.field, refusal.message.clone()),
        NoRoom::TooClose(obstacle) => (
            "start",
            format!(
                "{name} would start too near {obstacle} to keep clear of it; move it or turn it"
            ),
        ),
        NoRoom::Full => (
            "size",
            format!(
                "the airspace has no room for the {size} drones of {name} at min_separation_m ({apart_m} m); \
                     fly fewer drones, lower min_separation_m, or enlarge the airspace"
            ),
        ),
    };
    StartError { entry, field, message }
}

/// The warning about flocks whose time has come, but that have found no room.
pub(super) fn crowding_warning(crowded_out: &[PendingSpawn], roster: &Roster) -> Option<String> {
    let name = roster.flock_name(crowded_out.first()?.flock);
    let others = match crowded_out.len() - 1 {
        0 => String::new(),
        count => format!(" and {count} other flocks"),
    };
    Some(format!(
        "drones of {name}{others} found no room to appear; give them a freer start or a larger airspace"
    ))
}
