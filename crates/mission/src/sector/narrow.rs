//! A mission's plan, narrowed to what happens in one sector.

use std::collections::HashSet;

use swarmtrack_model::{Action, Effector, FlockId, FlockSpec, Scenario, Selection, Thing};

use super::Split;
use crate::{Plan, Scheduled, added_things};

/// Keeps the parts of a plan that concern one sector.
pub(super) struct Narrowing<'a> {
    split: &'a Split,
    sector: u32,
}

impl Split {
    pub(super) fn narrow(&self, whole: &Plan, sector: u32) -> Plan {
        let here = Narrowing { split: self, sector };
        let scenario = Scenario {
            airspace: whole.scenario.airspace.clone(),
            flocks: whole.scenario.flocks.iter().map(|flock| here.flock(flock)).collect(),
            things: here.things(&whole.scenario.things),
            sector: Some(self.cells.all[sector as usize]),
            ..whole.scenario
        };
        let narrowed =
            |it: &Scheduled| Some(Scheduled { command: here.command(&it.command)?, ..*it });
        let mut commands: Vec<_> = whole.commands.iter().filter_map(narrowed).collect();

        // The engine would refuse to remove a thing that is only in other sectors.
        let names = thing_names(&scenario, &commands);
        let elsewhere = &thing_names(&whole.scenario, &whole.commands) - &names;
        let elsewhere: HashSet<String> = elsewhere.into_iter().map(String::from).collect();
        commands.retain(
            |it| !matches!(&it.command.action, Action::Remove(name) if elsewhere.contains(name)),
        );
        Plan {
            mission: whole.mission.clone(),
            scenario,
            commands,
            zone_changes: whole.zone_changes.clone(),
            faults: whole.faults.clone(),
            proximity: whole.proximity.clone(),
            frame: whole.frame.clone(),
            cost: whole.cost.of_part(self.drones[sector as usize]),
            warnings: whole.warnings.clone(),
            split: None,
            ..*whole
        }
    }
}

fn thing_names<'a>(scenario: &'a Scenario, commands: &'a [Scheduled]) -> HashSet<&'a str> {
    let added = commands.iter().flat_map(|it| added_things(&it.command));
    scenario.things.iter().chain(added).map(Thing::name).collect()
}

impl Narrowing<'_> {
    /// An entry with no copy here stays in the plan, so that every sector has the same roster.
    pub fn flock(&self, flock: &FlockSpec) -> FlockSpec {
        let Split { roster, assignments, .. } = self.split;
        let entry = roster.find_flocks(&flock.name).map(|it| roster.entry_index(FlockId(it.start)));
        let share = entry.map(|entry| assignments[entry].share(flock.copies, self.sector).into());
        FlockSpec { share, ..flock.clone() }
    }

    pub fn has_drone(&self, id: &str) -> bool {
        self.split.sector_of_drone(id) == Some(self.sector)
    }

    /// The part of a selection that is in this sector, or `None` if there is none.
    pub fn selection(&self, selection: &Selection) -> Option<Selection> {
        let is_here = match selection {
            Selection::Everyone => true,
            Selection::Flock(name) => {
                self.split.sectors_of_flock(name)?.binary_search(&self.sector).is_ok()
            }
            Selection::Group(_) => false,
            Selection::GroupOf(id) => self.has_drone(id),
            Selection::Drones(ids) => {
                let own: Vec<_> = ids.iter().filter(|id| self.has_drone(id)).cloned().collect();
                return (!own.is_empty()).then_some(Selection::Drones(own));
            }
        };
        is_here.then(|| selection.clone())
    }

    pub fn things(&self, things: &[Thing]) -> Vec<Thing> {
        let narrowed = |thing: &Thing| match thing {
            Thing::Effector(it) => Some(Thing::Effector(Effector {
                select: self.selection(&it.select)?,
                ..it.clone()
            })),
            Thing::Tether(tether) => self.has_drone(&tether.drones[0]).then(|| thing.clone()),
            Thing::Zone(_) | Thing::ModifierPad(_) => Some(thing.clone()),
        };
        things.iter().filter_map(narrowed).collect()
    }
}
