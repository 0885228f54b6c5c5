//! What a mission in sectors cannot have: anything that would reach across a border.

use glam::DVec2;
use swarmtrack_model::{FlockSpec, Ignores, Selection, Start, Thing, Volume};

use super::{SectorOutline, Split, places};
use crate::limits::MAX_DRONES;
use crate::{Plan, Verb};
use swarmtrack_input::{Error, Problem, quote};

const MOST_PROBLEMS: usize = 100;

/// Collects the problems of a mission that has been split.
pub(super) struct Check<'a> {
    pub split: &'a Split,
    /// The sector of all drones, if they are all in one.
    only_sector: Option<u32>,
    problems: Vec<Problem>,
}

impl Split {
    pub(super) fn check(&self, plan: &Plan) -> Result<(), Error> {
        let only_sector = the_same(self.entry_sectors.iter().flatten().copied().map(Some));
        let mut check = Check { split: self, only_sector, problems: Vec::new() };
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
            let is_goto = matches!(plan.mission.commands[scheduled.index].verb, Verb::Goto(_));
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
        let too_wide = plan.proximity.iter().enumerate().filter_map(|(index, rule)| {
            let (Volume::Sphere { distance_m } | Volume::Cylinder { horizontal_m: distance_m, .. }) = rule.volume;
            (distance_m > gap_m).then(|| {
                format!(
                    "proximity[{index}]: {} reaches {distance_m} m, past the gap of {gap_m} m between \
                     sectors, so the answer key lacks its encounters across their borders",
                    quote(&rule.name)
                )
            })
        });
        idle.into_iter().chain(too_wide).collect()
    }
}

fn the_same(mut sectors: impl Iterator<Item = Option<u32>>) -> Option<u32> {
    let first = sectors.next()?;
    first.filter(|_| sectors.all(|other| other == first))
}

impl Check<'_> {
    pub fn refuse(&mut self, path: &str, field: &str, message: String) {
        if self.problems.len() < MOST_PROBLEMS {
            self.problems.push(Problem { path: format!("{path}{field}"), message });
        }
    }

    pub fn flock(&mut self, path: &str, flock: &FlockSpec) {
        if flock.ignores != Ignores::default() {
            let message = "cannot go with sectors, since drones on two sides of a border never see \
                           each other; remove one of the two";
            self.refuse(path, ".ignores", message.into());
        }
        let places = places(flock);
        let Some(&first) = places.first() else { return };
        let (field, places) = match flock.start {
            Start::At(_) if !self.split.cells.nearest(first).contains(first) => {
                (flock.takeoff.map_or(".start", |_| ".home"), &places[..1])
            }
            _ if flock.pattern.is_some() => (".pattern", &places[..]),
            _ => (".route", &places[..]),
        };
        self.stays_in(path, field, self.split.cells.nearest(first).number, places);
    }

    /// A cell is convex, so whatever joins places in it stays in it.
    pub fn stays_in(&mut self, path: &str, field: &str, sector: u32, places: &[DVec2]) {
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

    pub fn selection(&mut self, path: &str, field: &str, selection: &Selection) {
        if let Selection::Group(_) = selection {
            let message =
                "a group's id cannot be known ahead in a mission with sectors; select by group_of";
            self.refuse(path, &format!("{field}.group"), message.into());
        }
    }

    pub fn thing(&mut self, path: &str, thing: &Thing) {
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

    /// The sector of all selected drones, if they are all in one.
    pub fn only_sector_of(&self, selection: &Selection) -> Option<u32> {
        let split = self.split;
        match selection {
            Selection::Everyone => self.only_sector,
            Selection::Flock(name) => {
                the_same(split.sectors_of_flock(name)?.iter().copied().map(Some))
            }
            Selection::Group(_) => None,
            Selection::GroupOf(id) => split.sector_of_drone(id),
            Selection::Drones(ids) => the_same(ids.iter().map(|id| split.sector_of_drone(id))),
        }
    }
}
