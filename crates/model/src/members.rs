//! A selection as a test that is cheap to make for every drone.

use std::ops::Range;

use crate::{DroneId, Roster, Selection};

/// Some drones, whether or not they are in the air.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Members {
    /// All, present and to come.
    Everyone,
    /// All of these flocks.
    Flocks(Range<u32>),
    /// These, in rising order.
    Drones(Vec<DroneId>),
}

/// Gives the drones that a selection by group means right now, in rising order.
pub type FindGroup<'a> = &'a (dyn Fn(&Selection) -> Vec<DroneId> + Sync);

impl Members {
    /// What a selection means now. A name that is not in the roster yet means nobody.
    pub fn of(selection: &Selection, roster: &Roster, find_group: FindGroup<'_>) -> Self {
        match selection {
            Selection::Everyone => Self::Everyone,
            Selection::Flock(name) => Self::Flocks(roster.find_flocks(name).unwrap_or_default()),
            Selection::Drones(names) => {
                let mut drones: Vec<_> =
                    names.iter().filter_map(|name| roster.find_drone(name)).collect();
                drones.sort_unstable();
                Self::Drones(drones)
            }
            Selection::Group(_) | Selection::GroupOf(_) => Self::Drones(find_group(selection)),
        }
    }

    /// Whether this drone is one of them.
    #[inline]
    pub fn contains(&self, drone: DroneId) -> bool {
        match self {
            Self::Everyone => true,
            Self::Flocks(flocks) => flocks.contains(&drone.flock.0),
            Self::Drones(drones) => drones.binary_search(&drone).is_ok(),
        }
    }
}
