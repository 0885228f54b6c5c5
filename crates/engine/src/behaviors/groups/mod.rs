//! Groups: the drones that are flying together, found anew at each whole second.
//!
//! Steering never reads them, so a flight is the same whether or not they are tracked.

mod lineage;
mod links;

use std::collections::BTreeMap;
use std::sync::Arc;

use swarmtrack_model::{DroneId, Group, Refusal, Selection};
use swarmtrack_spatial::Slot;

use crate::World;

#[derive(Clone, Debug, Default)]
pub(super) struct Groups {
    /// In rising order, like a sample's rows.
    drones: Arc<[DroneId]>,
    /// Each one's group.
    ids: Vec<u64>,
    last_id: u64,
}

impl Groups {
    /// Ids count on from this.
    pub fn after(last_id: u64) -> Self {
        Self { last_id, ..Self::default() }
    }

    pub fn ids(&self) -> &[u64] {
        &self.ids
    }

    fn id_of(&self, drone: DroneId) -> Option<u64> {
        self.drones.binary_search(&drone).ok().map(|row| self.ids[row])
    }

    /// The group of each of these drones, which are in rising order, if it has one.
    fn ids_of(&self, drones: &[DroneId]) -> Vec<Option<u64>> {
        let mut known = self.drones.iter().zip(&self.ids).peekable();
        let id_of = |drone| {
            while known.next_if(|&(earlier, _)| earlier < drone).is_some() {}
            known.next_if(|&(same, _)| same == drone).map(|(_, &id)| id)
        };
        drones.iter().map(id_of).collect()
    }

    fn new_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }
}

impl World {
    /// The groups as of the last whole second, by rising id. There are none unless they are watched.
    pub fn groups(&self) -> Vec<Group> {
        let mut groups = BTreeMap::new();
        for slot in self.fleet.index.slots() {
            let drone = self.fleet.id(slot);
            if let Some(id) = self.behaviors.groups.id_of(drone) {
                let group = groups.entry(id).or_insert(Group {
                    id,
                    center: Default::default(),
                    drones: Vec::new(),
                });
                group.center += self.fleet.index.body(slot).position;
                group.drones.push(drone);
            }
        }
        for group in groups.values_mut() {
            group.center /= group.drones.len() as f64;
            group.drones.sort_unstable();
        }
        groups.into_values().collect()
    }

    pub(super) fn refresh_groups(&mut self) {
        if !self.watch.groups {
            return;
        }
        self.rows.refresh(&self.fleet);
        let sets = links::connect(&self.fleet, &self.profiles);
        for [one, other] in self.behaviors.tethers.pairs() {
            sets.join(one.0, other.0);
        }
        let roots = self.rows.slots().iter().map(|slot| sets.root(slot.0));
        self.behaviors.groups.succeed(self.rows.drones(), roots, &mut self.log);
    }

    /// Until the next whole second a new flock is one group, and a flock's new drones are in its last one's.
    pub(super) fn group_newcomers(&mut self) {
        if !self.watch.groups {
            return;
        }
        self.rows.refresh(&self.fleet);
        let (groups, drones) = (&mut self.behaviors.groups, self.rows.drones());
        if Arc::ptr_eq(&groups.drones, drones) {
            return;
        }
        let mut ids: Vec<u64> = Vec::with_capacity(drones.len());
        for (row, known) in groups.ids_of(drones).into_iter().enumerate() {
            let flockmate =
                ids.last().copied().filter(|_| drones[row - 1].flock == drones[row].flock);
            ids.push(known.or(flockmate).unwrap_or_else(|| groups.new_id()));
        }
        (groups.drones, groups.ids) = (Arc::clone(drones), ids);
    }

    /// The drones of a selection by group.
    pub(crate) fn select_group(&self, selection: &Selection) -> Result<Vec<Slot>, Refusal> {
        let groups = &self.behaviors.groups;
        if !self.watch.groups {
            let message = "this run does not track groups; select a flock or drones instead".into();
            return Err(Refusal { field: "select", message });
        }
        let id = match selection {
            Selection::Group(id) => *id,
            Selection::GroupOf(name) => {
                let drone = self
                    .fleet
                    .id(self.find_drones(std::slice::from_ref(name), "select.group_of")?[0]);
                // One that has appeared in this very tick is about to be grouped with its flock.
                let Some(id) = groups.id_of(drone) else {
                    return Ok(self.fleet.slots_where(|other| other.flock == drone.flock));
                };
                id
            }
            _ => return self.select_slots(selection),
        };
        let slots = self.fleet.slots_where(|drone| groups.id_of(drone) == Some(id));
        if !slots.is_empty() {
            return Ok(slots);
        }
        let fate = if (1..=groups.last_id).contains(&id) { "is gone" } else { "does not exist" };
        let message = format!("group {id} {fate}; use a present id, or {{\"group_of\": drone}}");
        Err(Refusal { field: "select.group", message })
    }
}
