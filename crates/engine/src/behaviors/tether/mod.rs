//! Tethers: two drones keep one heading and one distance, until something comes between them.

mod breaking;
mod pull;

use rayon::prelude::*;
use swarmtrack_cancel::Scope;
use swarmtrack_model::{FlightEventKind, Tether};
use swarmtrack_spatial::Slot;

use super::context::BehaviorContext;
use super::overrides::Overrides;
use crate::events::EventLog;
use crate::fleet::{DroneRef, Fleet};
use crate::named_list::NamedList;
use crate::zones::Zones;

/// Fewer tethers than this are not worth waking another thread for.
const TETHERS_PER_TASK: usize = 256;

/// A tether between two drones that are in the air.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct TiedTether {
    tether: Tether,
    ends: [DroneRef; 2],
    length_m: f64,
}

impl TiedTether {
    /// `None` unless both of its drones are in the air.
    fn new(tether: &Tether, fleet: &Fleet) -> Option<Self> {
        let end = |name: &String| {
            let id = fleet.roster.find_drone(name)?;
            Some(DroneRef { id, slot: fleet.slot_of(id)? })
        };
        let (one, other) = (end(&tether.drones[0])?, end(&tether.drones[1])?);
        let length_m = tether
            .length_m
            .unwrap_or(fleet.position(one.slot).distance(fleet.position(other.slot)));
        let tether = Tether { length_m: Some(length_m), ..tether.clone() };
        Some(Self { tether, ends: [one, other], length_m })
    }

    fn slots(&self) -> [Slot; 2] {
        self.ends.map(|end| end.slot)
    }

    fn record_break(&self, cause: &'static str, events: &mut EventLog) {
        let kind = FlightEventKind::TetherBroke { name: self.tether.name.clone(), cause };
        events.record(kind, || self.ends.map(|end| end.id).into());
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Tethers {
    tied: NamedList<TiedTether>,
    /// Those whose drones have not yet been in the air together.
    waiting: NamedList<Tether>,
    /// The fleet's layout that the ends' slots are from.
    layout: Option<u64>,
}

impl Tethers {
    pub fn count(&self) -> usize {
        self.tied.len() + self.waiting.len()
    }

    pub fn has(&self, name: &str) -> bool {
        self.tied.has(name) || self.waiting.has(name)
    }

    pub fn tied(&self) -> impl Iterator<Item = &Tether> {
        self.tied.iter().map(|tied| &tied.tether)
    }

    pub fn pairs(&self) -> impl Iterator<Item = [Slot; 2]> {
        self.tied.iter().map(TiedTether::slots)
    }

    pub fn warning(&self) -> Option<String> {
        let Tether { name, drones: [one, other], .. } = self.waiting.iter().next()?;
        Some(format!(
            "tether {name} has not been tied, since {one} and {other} have not been in the air together"
        ))
    }

    pub fn add(&mut self, tether: Tether, fleet: &Fleet) {
        match TiedTether::new(&tether, fleet) {
            Some(tied) => self.tied.push(tether.name, tied),
            None => self.waiting.push(tether.name.clone(), tether),
        };
    }

    pub fn remove(&mut self, name: &str) {
        self.tied.remove(name);
        self.waiting.remove(name);
    }

    /// Catches up with drones that have spawned, moved to another slot or despawned.
    pub fn refresh(&mut self, fleet: &Fleet, events: &mut EventLog) {
        if self.count() == 0 || self.layout.replace(fleet.layout) == Some(fleet.layout) {
            return;
        }
        let causes = self.tied.iter_mut().map(|tether| {
            (!tether.ends.iter_mut().all(|end| end.relocate(fleet.rows()))).then_some("despawn")
        });
        let causes = causes.collect();
        self.break_off(causes, events);
        let ready = self.waiting.iter().filter_map(|tether| TiedTether::new(tether, fleet));
        for tied in ready.collect::<Vec<_>>() {
            self.waiting.remove(&tied.tether.name);
            self.tied.push(tied.tether.name.clone(), tied);
        }
    }

    /// Removes the tethers that have broken in the tick that was just flown.
    pub fn remove_broken(&mut self, fleet: &Fleet, zones: &Zones, dt: f32, events: &mut EventLog) {
        self.refresh(fleet, events);
        let (tied, scope) = (Vec::from_iter(self.tied.iter()), Scope::current());
        let causes =
            tied.par_iter().with_min_len(TETHERS_PER_TASK).map_init(Vec::new, |near, tether| {
                scope.checkpoint();
                breaking::cause(tether.slots(), tether.length_m, (fleet, zones), dt, near)
            });
        let causes = causes.collect();
        self.break_off(causes, events);
    }

    /// `causes` has an item for each tied tether, which says why it has broken, if it has.
    fn break_off(&mut self, causes: Vec<Option<&'static str>>, events: &mut EventLog) {
        let broken = self.tied.iter().zip(causes).filter_map(|(tied, cause)| {
            tied.record_break(cause?, events);
            Some(tied.tether.name.clone())
        });
        for name in broken.collect::<Vec<_>>() {
            self.tied.remove(&name);
        }
    }

    pub(super) fn steer(&self, ctx: BehaviorContext, overrides: &mut Overrides) {
        pull::steer(self.tied.iter().map(|tied| (tied.slots(), tied.length_m)), ctx, overrides);
    }
}
