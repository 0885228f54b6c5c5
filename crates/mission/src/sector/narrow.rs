//! A mission's plan, narrowed to what happens in one sector.

use std::collections::HashSet;
use std::sync::Arc;

use swarmtrack_model::{Action, Command, Effector, FlockId, FlockSpec, Scenario, Selection, Thing};

use super::Split;
use crate::{Plan, Scheduled};

struct Narrowing<'a> {
    split: &'a Split,
    sector: u32,
    /// For each of the roster's entries, the copies that fly here.
    shares: Vec<Arc<[u32]>>,
}

impl Split {
    pub(super) fn narrow(&self, whole: &Plan, sector: u32) -> Plan {
        let entries = self.roster.entries().iter().zip(&self.deals);
        let shares =
            entries.map(|(entry, deal)| deal.share(entry.flocks.len() as u32, sector).into());
        let here = Narrowing { split: self, sector, shares: shares.collect() };
        let scenario = Scenario {
            flocks: whole.scenario.flocks.iter().map(|flock| here.flock(flock)).collect(),
            things: here.things(&whole.scenario.things),
            sector: Some(self.cells.all[sector as usize]),
            ..whole.scenario.clone()
        };
        let narrowed =
            |it: &Scheduled| Some(Scheduled { command: here.command(&it.command)?, ..*it });
        let mut commands: Vec<_> = whole.commands.iter().filter_map(narrowed).collect();

        // Removing what is only in other sectors would be refused here.
        let names = thing_names(&scenario, &commands);
        let elsewhere = &thing_names(&whole.scenario, &whole.commands) - &names;
        commands.retain(
            |it| !matches!(&it.command.action, Action::Remove(name) if elsewhere.contains(name)),
        );

        let cost = whole.cost.of_part(self.drones[sector as usize]);
        Plan { scenario, commands, cost, split: None, ..whole.clone() }
    }
}

fn thing_names(scenario: &Scenario, commands: &[Scheduled]) -> HashSet<String> {
    let added = commands.iter().flat_map(|it| match &it.command.action {
        Action::Add(things) => things.as_slice(),
        _ => &[],
    });
    scenario.things.iter().chain(added).map(|thing| thing.name().to_owned()).collect()
}

impl Narrowing<'_> {
    /// An entry with no copy here stays in the plan, so that every sector has the same roster.
    fn flock(&self, flock: &FlockSpec) -> FlockSpec {
        let roster = &self.split.roster;
        let entry = roster.find_flocks(&flock.name).map(|it| roster.entry_index(FlockId(it.start)));
        FlockSpec { share: entry.map(|entry| self.shares[entry].clone()), ..flock.clone() }
    }

    fn has_drone(&self, id: &str) -> bool {
        self.split.sector_of_drone(id) == Some(self.sector)
    }

    /// `None` if it means nobody here.
    fn selection(&self, selection: &Selection) -> Option<Selection> {
        let is_here = match selection {
            Selection::Everyone => true,
            Selection::Flock(name) => {
                let flocks = self.split.roster.find_flocks(name)?;
                let first = FlockId(flocks.start);
                match flocks.len() {
                    1 => self.split.sector_of(first) == self.sector,
                    _ => !self.shares[self.split.roster.entry_index(first)].is_empty(),
                }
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

    fn things(&self, things: &[Thing]) -> Vec<Thing> {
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

    fn command(&self, Command { select, action }: &Command) -> Option<Command> {
        let action = match action {
            Action::Spawn(flock) => Action::Spawn(self.flock(flock).into()),
            Action::Add(things) => {
                Action::Add(Some(self.things(things)).filter(|it| !it.is_empty())?)
            }
            Action::Lead(id) if !self.has_drone(id) => return None,
            other => other.clone(),
        };
        Some(Command { select: self.selection(select)?, action })
    }
}
