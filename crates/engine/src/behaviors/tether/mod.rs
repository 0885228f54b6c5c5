//! Tethers: two drones keep one heading and one distance, until something comes between them.

mod breaking;
mod pull;

use swarmtrack_model::{FlightEventKind, Tether};
use swarmtrack_spatial::Slot;

use super::context::BehaviorContext;
use super::overrides::Overrides;
use crate::events::EventLog;
use crate::fleet::{DroneRef, Fleet};
use crate::zones::Zones;

/// A tether between two drones that are in the air.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct TiedTether {
    tether: Tether,
    ends: [DroneRef; 2],
    length_m: f64,
}

impl TiedTether {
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
    tied: Vec<TiedTether>,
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
        self.tied.iter().map(|tied| &tied.tether)
    }

    pub fn pairs(&self) -> impl Iterator<Item = [Slot; 2]> {
        self.tied.iter().map(TiedTether::slots)
    }

    pub fn warning(&self) -> Option<String> {
        let Tether { name, drones: [one, other], .. } = self.waiting.first()?;
        Some(format!(
            "tether {name} has not been tied, since {one} and {other} have not been in the air together"
        ))
    }

    pub fn add(&mut self, tether: Tether) {
        self.waiting.push(tether);
        self.layout = None;
    }

    pub fn remove(&mut self, name: &str) {
        self.tied.retain(|tied| tied.tether.name != name);
        self.waiting.retain(|tether| tether.name != name);
    }

    /// Catches up with drones that have spawned, moved to another slot or despawned.
    pub fn refresh(&mut self, fleet: &Fleet, events: &mut EventLog) {
        let Self { tied, waiting, layout } = self;
        if (tied.is_empty() && waiting.is_empty())
            || layout.replace(fleet.layout) == Some(fleet.layout)
        {
            return;
        }
        tied.retain_mut(|tether| {
            let holds = tether.ends.iter_mut().all(|end| end.relocate(fleet.rows()));
            if !holds {
                tether.record_break("despawn", events);
            }
            holds
        });
        waiting.retain(|tether| {
            let ends = tether.drones.each_ref().map(|name| {
                let id = fleet.roster.find_drone(name)?;
                Some(DroneRef { id, slot: fleet.rows().slot_of(id)? })
            });
            let [Some(one), Some(other)] = ends else { return true };
            let length_m = tether
                .length_m
                .unwrap_or(fleet.position(one.slot).distance(fleet.position(other.slot)));
            let tether = Tether { length_m: Some(length_m), ..tether.clone() };
            tied.push(TiedTether { tether, ends: [one, other], length_m });
            false
        });
    }

    /// Removes the tethers that have broken in the tick that was just flown.
    pub fn remove_broken(&mut self, fleet: &Fleet, zones: &Zones, dt: f32, events: &mut EventLog) {
        self.refresh(fleet, events);
        let mut near = Vec::new();
        self.tied.retain(|tether| {
            let cause =
                breaking::cause(tether.slots(), tether.length_m, (fleet, zones), dt, &mut near);
            cause.inspect(|cause| tether.record_break(cause, events)).is_none()
        });
    }

    pub(super) fn steer(&self, ctx: BehaviorContext, overrides: &mut Overrides) {
        pull::steer(self.tied.iter().map(|tied| (tied.slots(), tied.length_m)), ctx, overrides);
    }
}
