//! What a mission in sectors cannot have: anything that would reach across a border.

use glam::DVec2;
use swarmtrack_model::{Action, FlockId, FlockSpec, Ignores, Selection, Start, Thing, Volume};

use super::{SectorOutline, Split, places};
use crate::Plan;
use crate::input::{Error, Problem, quote};
use crate::limits::MAX_DRONES;

const MOST_PROBLEMS: usize = 100;

struct Check<'a> {
    split: &'a Split,
    /// For each of the roster's entries, the one sector that holds all its copies.
    homes: Vec<Option<u32>>,
    /// The one sector that holds everyone.
    home_of_all: Option<u32>,
    problems: Vec<Problem>,
}

impl Split {
    pub(super) fn check(&self, plan: &Plan, everyone: &[FlockSpec]) -> Result<(), Error> {
        let entries = self.deals.iter().zip(everyone);
        let homes: Vec<_> = entries.map(|(deal, flock)| deal.only_sector(flock.copies)).collect();
        let home_of_all = the_same(homes.iter().copied());
        let mut check = Check { split: self, homes, home_of_all, problems: Vec::new() };
        if let Some((sector, drones)) =
            self.drones.iter().enumerate().find(|it| *it.1 > MAX_DRONES.into())
        {
            let message = format!(
                "sector {sector} would have {drones} drones, but the most is {MAX_DRONES}; use more sectors"
            );
            check.refuse("sectors", "", message);
        }
        for (index, flock) in plan.scenario.flocks.iter().enumerate() {
            check.flock(&format!("flocks[{index}]"), flock);
        }
        let things = &plan.scenario.things;
        let effectors = things.iter().filter(|it| matches!(it, Thing::Effector(_)));
        effectors
            .enumerate()
            .for_each(|(index, it)| check.thing(&format!("effectors[{index}]"), it));
        let tethers = things.iter().filter(|it| matches!(it, Thing::Tether(_)));
        tethers.enumerate().for_each(|(index, it)| check.thing(&format!("tethers[{index}]"), it));
        for (index, fault) in plan.faults.iter().enumerate() {
            check.selection(&format!("faults[{index}]"), ".select", &fault.select);
        }
        for (index, rule) in plan.proximity.iter().enumerate() {
            for (side, selection) in rule.between.iter().flatten().enumerate() {
                check.selection(
                    &format!("proximity[{index}]"),
                    &format!(".between[{side}]"),
                    selection,
                );
            }
        }
        for scheduled in &plan.commands {
            let is_goto = plan.mission.commands[scheduled.index].to.is_some();
            check.command(&format!("commands[{}]", scheduled.index), &scheduled.command, is_goto);
        }
        if check.problems.is_empty() { Ok(()) } else { Err(Error::Invalid(check.problems)) }
    }

    pub(super) fn warnings(&self, plan: &Plan) -> Vec<String> {
        let empty = self.drones.iter().filter(|&&drones| drones == 0).count();
        let idle = (empty > 0).then(|| {
            format!(
                "sectors: {empty} of {} have no drones; a flock is never split, so share out the \
                 work with copies",
                self.drones.len()
            )
        });
        let gap_m = plan.scenario.min_separation_m;
        let blind = plan.proximity.iter().enumerate().filter_map(|(index, rule)| {
            let (Volume::Sphere { distance_m } | Volume::Cylinder { horizontal_m: distance_m, .. }) = rule.volume;
            (distance_m > gap_m).then(|| {
                format!(
                    "proximity[{index}]: {} reaches {distance_m} m, past the gap of {gap_m} m between \
                     sectors, so the answer key lacks its encounters across their borders",
                    quote(&rule.name)
                )
            })
        });
        idle.into_iter().chain(blind).collect()
    }
}

fn the_same(mut sectors: impl Iterator<Item = Option<u32>>) -> Option<u32> {
    let first = sectors.next()?;
    first.filter(|_| sectors.all(|other| other == first))
}

impl Check<'_> {
    fn refuse(&mut self, path: &str, field: &str, message: String) {
        if self.problems.len() < MOST_PROBLEMS {
            self.problems.push(Problem { path: format!("{path}{field}"), message });
        }
    }

    fn flock(&mut self, path: &str, flock: &FlockSpec) {
        if flock.ignores != Ignores::default() {
            let message = "cannot go with sectors, since drones on two sides of a border never see \
                           each other; remove one of the two";
            self.refuse(path, ".ignores", message.into());
        }
        let places = places(flock);
        let Some(&first) = places.first() else { return };
        let (field, places) = match flock.start {
            Start::At(_) if !self.split.cells.nearest(first).contains(first) => {
                (".start", &places[..1])
            }
            _ if flock.pattern.is_some() => (".pattern", &places[..]),
            _ => (".route", &places[..]),
        };
        self.stays_in(path, field, self.split.cells.nearest(first).number, places);
    }

    /// A cell is convex, so whatever joins places in it stays in it.
    fn stays_in(&mut self, path: &str, field: &str, sector: u32, places: &[DVec2]) {
        let Some(&outside) =
            places.iter().find(|&&it| !self.split.cells.all[sector as usize].contains(it))
        else {
            return;
        };
        let SectorOutline { east_m: [west_m, east_m], north_m: [south_m, north_m], .. } =
            self.split.outline(sector);
        let message = format!(
            "the flock stays in sector {sector}, from {west_m} to {east_m} m east and from {south_m} to \
  {north_m} m north, so it cannot be at {:.0} m east and {:.0} m north; move that, or use fewer sectors",
            outside.x, outside.y
        );
        self.refuse(path, field, message);
    }

    fn selection(&mut self, path: &str, field: &str, selection: &Selection) {
        if let Selection::Group(_) = selection {
            let message =
                "a group's id cannot be known ahead in a mission with sectors; select by group_of";
            self.refuse(path, &format!("{field}.group"), message.into());
        }
    }

    fn thing(&mut self, path: &str, thing: &Thing) {
        match thing {
            Thing::Effector(effector) => self.selection(path, ".select", &effector.select),
            Thing::Tether(tether) => {
                if let [Some(one), Some(other)] =
                    tether.drones.each_ref().map(|id| self.split.sector_of_drone(id))
                    && one != other
                {
                    let message = format!(
                        "are in sectors {one} and {other}, and no tether crosses a border; give their flocks starts near each other"
                    );
                    self.refuse(path, ".drones", message);
                }
            }
            Thing::Zone(_) | Thing::ModifierPad(_) => {}
        }
    }

    /// The one sector that holds all of a selection.
    fn home_of(&self, selection: &Selection) -> Option<u32> {
        let split = self.split;
        match selection {
            Selection::Everyone => self.home_of_all,
            Selection::Flock(name) => {
                let flocks = split.roster.find_flocks(name)?;
                let first = FlockId(flocks.start);
                match flocks.len() {
                    1 => Some(split.sector_of(first)),
                    _ => self.homes[split.roster.entry_index(first)],
                }
            }
            Selection::Group(_) => None,
            Selection::GroupOf(id) => split.sector_of_drone(id),
            Selection::Drones(ids) => the_same(ids.iter().map(|id| split.sector_of_drone(id))),
        }
    }

    fn command(&mut self, path: &str, command: &swarmtrack_model::Command, is_goto: bool) {
        let select = &command.select;
        if let Selection::Group(_) = select {
            return self.selection(path, ".select", select);
        }
        match &command.action {
            Action::Route { route, .. } => match self.home_of(select) {
                Some(sector) => {
                    let places: Vec<_> = route.iter().map(|it| it.truncate()).collect();
                    self.stays_in(path, if is_goto { ".to" } else { ".route" }, sector, &places);
                }
                None => {
                    let message = "has drones in several sectors, which cannot all fly to one place; select those of one";
                    self.refuse(path, ".select", message.into());
                }
            },
            Action::Lead(id) if self.home_of(select) != self.split.sector_of_drone(id) => {
                let message = format!(
                    "has drones outside the sector of {}, which it cannot lead; select its flock",
                    quote(id)
                );
                self.refuse(path, ".select", message);
            }
            Action::Spawn(flock) => self.flock(&format!("{path}.flock"), flock),
            Action::Add(things) => {
                for thing in things {
                    let field = if let Thing::Tether(_) = thing { "tether" } else { "effector" };
                    self.thing(&format!("{path}.{field}"), thing);
                }
            }
            Action::AddFault(fault) => self.selection(path, ".fault.select", &fault.select),
            _ => {}
        }
    }
}
