//! From a selection to the drones that it means right now.

use swarmtrack_model::{DroneId, Refusal, Selection};
use swarmtrack_spatial::Slot;

use crate::World;

impl World {
    /// The drones in the air that a selection means, in rising order.
    pub fn select(&self, selection: &Selection) -> Result<Vec<DroneId>, Refusal> {
        let mut drones: Vec<_> =
            self.select_slots(selection)?.iter().map(|&slot| self.fleet.id(slot)).collect();
        drones.sort_unstable();
        Ok(drones)
    }

    /// In rising order. Only a selection of everyone can be empty.
    pub(crate) fn select_slots(&self, selection: &Selection) -> Result<Vec<Slot>, Refusal> {
        match selection {
            Selection::Everyone => Ok(self.fleet.index.slots().collect()),
            Selection::Flock(name) => {
                let refuse = |message| Refusal { field: "select.flock", message };
                let flocks = self
                    .roster
                    .find_flocks(name)
                    .ok_or_else(|| refuse(format!("no flock is named {name}")))?;
                let slots = self.fleet.slots_where(|drone| flocks.contains(&drone.flock.0));
                if slots.is_empty() {
                    Err(refuse(format!("flock {name} has no drones in the air")))
                } else {
                    Ok(slots)
                }
            }
            Selection::Drones(names) => self.find_drones(names, "select.drones"),
            Selection::Group(_) | Selection::GroupOf(_) => self.select_group(selection),
        }
    }

    /// The slots of these drones, in rising order. All of them must be in the air.
    pub(crate) fn find_drones(
        &self,
        names: &[String],
        field: &'static str,
    ) -> Result<Vec<Slot>, Refusal> {
        let absent =
            |name: &str| Refusal { field, message: format!("no drone named {name} is in the air") };
        let ids = names.iter().map(|name| self.roster.find_drone(name).ok_or_else(|| absent(name)));
        let mut ids = ids.collect::<Result<Vec<_>, _>>()?;
        ids.sort_unstable();
        ids.dedup();
        let slots = self.fleet.slots_where(|drone| ids.binary_search(&drone).is_ok());
        let mut found: Vec<_> = slots.iter().map(|&slot| self.fleet.id(slot)).collect();
        found.sort_unstable();
        match ids.iter().find(|id| found.binary_search(id).is_err()) {
            Some(&missing) => Err(absent(&self.roster.drone_name(missing))),
            None => Ok(slots),
        }
    }
}
