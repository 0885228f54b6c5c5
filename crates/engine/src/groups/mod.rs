//! Groups, as the API reports them: the drones that are flying together, found anew each second.
//!
//! Steering never reads them, so a flight is the same whether or not they are tracked.

mod lineage;
mod links;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

use glam::DVec3;
use swarmtrack_model::{DroneId, Group};
use swarmtrack_spatial::Slot;

use crate::events::EventLog;
use crate::fleet::Fleet;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Groups {
    /// Ids depend on history, so tracking cannot start after the first tick.
    pub is_tracked: bool,
    /// In rising order, like a sample's rows.
    #[serde(with = "swarmtrack_model::snapshot::shared")]
    drones: Arc<[DroneId]>,
    /// Each drone's group.
    ids: Vec<u64>,
    last_id: u64,
    #[serde(skip)]
    rows_by_id: RowsById,
}

/// The rows, by rising group id. They are sorted when a selection first needs them.
#[derive(Clone, Default)]
struct RowsById(OnceLock<Vec<u32>>);

/// It follows from the ids, so two states that differ only here print alike.
impl fmt::Debug for RowsById {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("RowsById")
    }
}

impl Groups {
    /// Ids count on from `last_id`.
    pub fn new(is_tracked: bool, last_id: u64) -> Self {
        Self { is_tracked, last_id, ..Self::default() }
    }

    /// The group of each row of a sample.
    pub fn ids(&self) -> &[u64] {
        &self.ids
    }

    pub fn id_of(&self, drone: DroneId) -> Option<u64> {
        self.drones.binary_search(&drone).ok().map(|row| self.ids[row])
    }

    /// The drones of a group. Some may have despawned in this tick.
    pub fn members(&self, id: u64) -> impl Iterator<Item = DroneId> {
        let id_of = |row: &u32| self.ids[*row as usize];
        let rows = self.rows_by_id.0.get_or_init(|| {
            let mut rows: Vec<_> = (0..self.ids.len() as u32).collect();
            rows.sort_by_key(id_of);
            rows
        });
        let rows = rows[rows.partition_point(|row| id_of(row) < id)..].iter();
        rows.take_while(move |row| id_of(row) == id).map(|&row| self.drones[row as usize])
    }

    pub fn has_ever_existed(&self, id: u64) -> bool {
        (1..=self.last_id).contains(&id)
    }

    /// Every group with its drones and center, by rising id.
    pub fn describe(&self, fleet: &Fleet) -> Vec<Group> {
        let mut groups = BTreeMap::new();
        for slot in fleet.index.slots() {
            let drone = fleet.id(slot);
            let Some(id) = self.id_of(drone) else { continue };
            let group =
                groups.entry(id).or_insert(Group { id, center: DVec3::ZERO, drones: Vec::new() });
            group.center += fleet.position(slot);
            group.drones.push(drone);
        }
        for group in groups.values_mut() {
            group.center /= group.drones.len() as f64;
            group.drones.sort_unstable();
        }
        groups.into_values().collect()
    }

    /// Finds the groups anew. Two `tethered` drones are in one group however far apart they are.
    pub fn refresh(
        &mut self,
        fleet: &Fleet,
        tethered: impl Iterator<Item = [Slot; 2]>,
        events: &mut EventLog,
    ) {
        if !self.is_tracked {
            return;
        }
        let (sets, rows) = (links::connect(fleet), fleet.rows());
        for [one, other] in tethered {
            sets.join(one.0, other.0);
        }
        let (old_ids, roots) =
            (self.ids_of(&rows.drones), rows.slots.iter().map(|slot| sets.root(slot.0)));
        self.ids = lineage::assign_ids(&rows.drones, &old_ids, roots, || self.new_id(), events);
        self.drones = Arc::clone(&rows.drones);
        self.rows_by_id.0.take();
    }

    /// Gives new drones a group to last until the next refresh. A new flock is one group, and drones
    /// that a flock gains are in the group of its last drone.
    pub fn add_newcomers(&mut self, fleet: &Fleet) {
        if !self.is_tracked || Arc::ptr_eq(&self.drones, &fleet.rows().drones) {
            return;
        }
        let drones = &fleet.rows().drones;
        let mut ids: Vec<u64> = Vec::with_capacity(drones.len());
        for (row, known) in self.ids_of(drones).into_iter().enumerate() {
            let flockmate =
                ids.last().copied().filter(|_| drones[row - 1].flock == drones[row].flock);
            ids.push(known.or(flockmate).unwrap_or_else(|| self.new_id()));
        }
        (self.drones, self.ids) = (Arc::clone(drones), ids);
        self.rows_by_id.0.take();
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
