//! Says why drones could not appear.

use std::fmt;

use super::{Launch, Waiting};
use crate::World;
use crate::placement::NoRoom;
use crate::zoning::why_blocked;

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

impl World {
    pub(super) fn explain(&self, launch: &Launch, why: &NoRoom) -> StartError {
        let name = self.roster.flock_name(launch.waiting.flock);
        let apart_m = self.guard.terms.min_separation_m;
        let (field, message) = match why {
            NoRoom::Outside | NoRoom::Full if let Some(sector) = self.guard.zoning.sector => (
                "start",
                format!(
                    "{name} finds no room to start in sector {}; move it, use fewer sectors or drones, or enlarge the airspace",
                    sector.number
                ),
            ),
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
                    "the airspace has no room for the {} drones of {name} at min_separation_m ({apart_m} m); \
                     fly fewer drones, lower min_separation_m, or enlarge the airspace",
                    launch.request.spec.size
                ),
            ),
        };
        StartError { entry: launch.entry, field, message }
    }

    /// What a user should know about the flight so far.
    pub fn warnings(&self) -> Vec<String> {
        let crowded_out: Vec<_> = self.launches.crowded_out().collect();
        let cut_off = self.squads.cut_off.iter().map(|(flock, waypoint, why)| {
            let why = why_blocked(&self.roster.flock_name(*flock), *waypoint, why).message;
            format!("drones had to wait for the zones to change: {why}")
        });
        self.warnings
            .iter()
            .cloned()
            .chain(self.crowding_warning(&crowded_out))
            .chain(self.tether_warning())
            .chain(cut_off)
            .collect()
    }

    pub(super) fn crowding_warning(&self, crowded_out: &[Waiting]) -> Option<String> {
        let name = self.roster.flock_name(crowded_out.first()?.flock);
        let others = match crowded_out.len() - 1 {
            0 => String::new(),
            count => format!(" and {count} other flocks"),
        };
        Some(format!(
            "drones of {name}{others} found no room to appear; give them a freer start or a larger airspace"
        ))
    }
}
