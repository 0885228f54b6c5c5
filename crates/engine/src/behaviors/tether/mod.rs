//! Tethers: two drones keep one heading and one distance, until something comes between them.

mod breaking;
mod pull;

use swarmtrack_model::{EventKind, Tether};
use swarmtrack_spatial::Slot;

use super::roll::Member;
use crate::World;

/// A tether between two drones that are in the air.
#[derive(Clone, Debug)]
struct Tie {
    tether: Tether,
    ends: [Member; 2],
    length_m: f64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Tethers {
    ties: Vec<Tie>,
    /// Those whose drones have not yet been in the air together.
    waiting: Vec<Tether>,
    /// The fleet's layout that the ends' slots are from.
    layout: Option<u64>,
}

impl Tethers {
    pub fn all(&self) -> impl Iterator<Item = &Tether> {
        self.tied().chain(&self.waiting)
    }

    pub fn tied(&self) -> impl Iterator<Item = &Tether> {
        self.ties.iter().map(|tie| &tie.tether)
    }

    pub fn waiting(&self) -> &[Tether] {
        &self.waiting
    }

    pub fn pairs(&self) -> impl Iterator<Item = [Slot; 2]> {
        self.ties.iter().map(|tie| tie.ends.map(|end| end.slot))
    }

    pub fn add(&mut self, tether: Tether) {
        self.waiting.push(tether);
        self.layout = None;
    }

    pub fn remove(&mut self, name: &str) {
        self.ties.retain(|tie| tie.tether.name != name);
        self.waiting.retain(|tether| tether.name != name);
    }
}

impl World {
    /// Catches up with drones that have appeared, moved to another slot or gone.
    pub(super) fn tie_tethers(&mut self) {
        let Tethers { ties, waiting, layout } = &mut self.behaviors.tethers;
        if (ties.is_empty() && waiting.is_empty())
            || layout.replace(self.fleet.layout) == Some(self.fleet.layout)
        {
            return;
        }
        self.rows.refresh(&self.fleet);
        ties.retain_mut(|tie| {
            let holds = tie.ends.iter_mut().all(|end| end.answers(&self.rows));
            if !holds {
                self.log.record(tie.broke("despawn"), || tie.ends.map(|end| end.id).into());
            }
            holds
        });
        waiting.retain(|tether| {
            let ends = tether.drones.each_ref().map(|name| {
                let id = self.roster.find_drone(name)?;
                Some(Member { id, slot: self.rows.slot_of(id)? })
            });
            let [Some(one), Some(other)] = ends else { return true };
            let [from, to] = [one, other].map(|end| self.fleet.index.body(end.slot).position);
            let length_m = tether.length_m.unwrap_or(from.distance(to));
            let tether = Tether { length_m: Some(length_m), ..tether.clone() };
            ties.push(Tie { tether, ends: [one, other], length_m });
            false
        });
    }

    pub(super) fn break_tethers(&mut self) {
        self.tie_tethers();
        let (mut ties, mut near) = (std::mem::take(&mut self.behaviors.tethers.ties), Vec::new());
        ties.retain(|tie| {
            let Some(cause) = self.why_it_breaks(tie, &mut near) else { return true };
            self.log.record(tie.broke(cause), || tie.ends.map(|end| end.id).into());
            false
        });
        self.behaviors.tethers.ties = ties;
    }
}

impl Tie {
    fn broke(&self, cause: &'static str) -> EventKind {
        EventKind::TetherBroke { name: self.tether.name.clone(), cause }
    }
}
