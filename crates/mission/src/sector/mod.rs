//! Splits a mission into sectors that never meet, so that any machine can fly any one of them.
//!
//! The split depends on the mission alone, and not on its seed.

mod assignment;
mod cells;
mod commands;
mod narrow;
mod refusals;
mod sampler;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use glam::DVec2;
use serde::Serialize;
use swarmtrack_model::{Action, FlockId, FlockSpec, Region, Roster, Start};
use utoipa::ToSchema;

use self::assignment::Assignment;
use self::cells::{Cells, StatedPlace};
use self::sampler::AreaSampler;
use crate::flock::trace;
use crate::{Cost, Plan, fixed_wing};
use swarmtrack_input::{Error, Problem};

/// Enough for the cells' areas to agree within a few percent.
const SAMPLES_PER_SECTOR: usize = 64;
const LEAST_SAMPLES: usize = 16_384;

/// The total for all entries whose copies are assigned by sampling their start Area.
const MOST_ASSIGNMENT_SAMPLES: usize = 500_000;

/// Between a stated Place and a border: the distance at which a flock has reached a waypoint.
const PLACE_MARGIN_M: f64 = 30.0;

#[derive(Debug, PartialEq)]
pub(crate) struct Split {
    cells: Cells,
    /// The airspace's bounding box.
    bounds: (DVec2, DVec2),
    /// The mission's flocks and then its spawns.
    roster: Roster,
    /// For each of the roster's entries.
    assignments: Vec<Assignment>,
    /// For each entry, the sectors that get any of its copies, in rising order.
    entry_sectors: Vec<Vec<u32>>,
    /// In each sector, with each flock at its greatest size.
    drones: Vec<u64>,
}

/// Where a sector lies, and what it holds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
pub struct SectorOutline {
    /// Its number, from 0.
    pub sector: u32,
    /// Its least and greatest distance east of the origin. The airspace may cut corners off.
    pub east_m: [f64; 2],
    /// Its least and greatest distance north of the origin.
    pub north_m: [f64; 2],
    /// Drones in it, each flock at its greatest size.
    pub drones: u64,
}

impl Split {
    /// `all_flocks` is the mission's flocks and then its spawns, each at its greatest size.
    fn new(plan: &Plan, all_flocks: &[FlockSpec]) -> Option<Self> {
        let (sectors, sampler) = (plan.mission.sectors, AreaSampler::of(&plan.scenario));
        let busiest = busiest_area(all_flocks);
        let sample_count = LEAST_SAMPLES.max(SAMPLES_PER_SECTOR * sectors as usize);
        let samples = sampler.samples(busiest, 0, sample_count);
        let cells = Cells::cut(
            samples,
            stated_places(plan, all_flocks),
            sectors,
            plan.scenario.min_separation_m,
        )?;

        let (mut roster, mut assignments, mut drones) =
            (Roster::default(), Vec::new(), vec![0; sectors as usize]);
        let most_samples =
            sample_count.min(MOST_ASSIGNMENT_SAMPLES / all_flocks.len().max(1)).max(1);
        let (mut assigned, mut entry_sectors) = (0_u64, Vec::new());
        for flock in all_flocks {
            let sector_of = |sample: &DVec2| cells.nearest(*sample).number;
            let assignment = match places(flock).first() {
                Some(first) => Assignment::Cycle(vec![sector_of(first)]),
                None => {
                    let count = most_samples.min(flock.copies as usize);
                    let own = start_region(flock);
                    let samples = if own == busiest {
                        Vec::new()
                    } else {
                        sampler.samples(own, assigned, count)
                    };
                    let first = (assigned % u64::from(sectors)) as u32;
                    assigned += u64::from(flock.copies);
                    match own {
                        _ if !samples.is_empty() => {
                            Assignment::Cycle(samples.iter().map(sector_of).collect())
                        }
                        Some(sliver) if own != busiest => {
                            Assignment::Cycle(vec![sector_of(&sliver.some_point())])
                        }
                        _ => Assignment::RoundRobin { first, sectors },
                    }
                }
            };
            swarmtrack_cancel::checkpoint();
            let mut used = BTreeSet::new();
            for (sector, copies) in assignment.counts(flock.copies) {
                used.insert(sector);
                if !flock.has_drawn_sizes() {
                    drones[sector as usize] += u64::from(copies) * u64::from(flock.size);
                }
            }
            if flock.has_drawn_sizes() {
                for copy in 0..flock.copies {
                    drones[assignment.sector_of(copy) as usize] += u64::from(flock.size_of(copy));
                }
            }
            entry_sectors.push(used.into_iter().collect());
            roster.declare(flock);
            assignments.push(assignment);
        }
        Some(Self {
            cells,
            bounds: sampler::bounds(&plan.scenario.airspace),
            roster,
            assignments,
            entry_sectors,
            drones,
        })
    }

    fn outline(&self, sector: u32) -> SectorOutline {
        let (cell, drones) = (self.cells.all[sector as usize], self.drones[sector as usize]);
        let (low, high) =
            (cell.low.max(self.bounds.0.floor()), cell.high.min(self.bounds.1.ceil()));
        SectorOutline { sector, east_m: [low.x, high.x], north_m: [low.y, high.y], drones }
    }

    fn sector_of(&self, flock: FlockId) -> u32 {
        let entry = self.roster.entry_index(flock);
        self.assignments[entry].sector_of(flock.0 - self.roster.entries()[entry].flocks.start)
    }

    /// The sectors of the flocks that a name selects, in rising order and without repeats.
    fn sectors_of_flock(&self, name: &str) -> Option<Cow<'_, [u32]>> {
        let flocks = self.roster.find_flocks(name)?;
        let first = FlockId(flocks.start);
        Some(match flocks.len() {
            1 => vec![self.sector_of(first)].into(),
            _ => self.entry_sectors[self.roster.entry_index(first)].as_slice().into(),
        })
    }

    fn sector_of_drone(&self, id: &str) -> Option<u32> {
        Some(self.sector_of(self.roster.find_drone(id)?.flock))
    }
}

/// The points that tie a flock to one sector. The first decides which.
fn places(flock: &FlockSpec) -> Vec<DVec2> {
    let start = if let Start::At(place) = flock.start { Some(place) } else { None };
    let pattern = flock.pattern.iter().flat_map(|pattern| trace(flock, pattern));
    start
        .into_iter()
        .chain(flock.route.iter().copied())
        .chain(pattern)
        .map(|it| it.truncate())
        .collect()
}

fn start_region(flock: &FlockSpec) -> Option<&Region> {
    if let Start::Within(region) = &flock.start { Some(region) } else { None }
}

/// The start Area that the most drones are scattered over, or `None` for the whole airspace.
fn busiest_area(all_flocks: &[FlockSpec]) -> Option<&Region> {
    let scattered = || {
        all_flocks.iter().filter(|it| {
            it.route.is_empty() && it.pattern.is_none() && !matches!(it.start, Start::At(_))
        })
    };
    // Drawn sizes count at their greatest, so that the seed cannot move a border.
    let drones = |flock: &FlockSpec| u64::from(flock.size) * u64::from(flock.copies);
    let over = |area| scattered().filter(|it| start_region(it) == area).map(drones).sum::<u64>();
    let largest = scattered().filter(|it| start_region(it).is_some()).max_by_key(|it| drones(it));
    largest.and_then(start_region).filter(|&region| over(Some(region)) > over(None))
}

fn stated_places(plan: &Plan, all_flocks: &[FlockSpec]) -> Vec<StatedPlace> {
    let margin_m = plan.scenario.min_separation_m / 2.0 + PLACE_MARGIN_M;
    let of_flocks = all_flocks.iter().flat_map(|flock| {
        let circle_m = fixed_wing::circle_m(&flock.airframe);
        places(flock)
            .into_iter()
            .map(move |at| StatedPlace { at, margin_m: margin_m + 2.0 * circle_m })
    });
    let commanded = plan.commands.iter().flat_map(|it| {
        if let Action::Route { route, .. } = &it.command.action { route.as_slice() } else { &[] }
    });
    of_flocks.chain(commanded.map(|it| StatedPlace { at: it.truncate(), margin_m })).collect()
}

impl Plan {
    /// Splits a mission that has several sectors, or refuses what would reach across a border.
    pub(crate) fn split(mut self, all_flocks: &[FlockSpec]) -> Result<Self, Error> {
        let sectors = self.mission.sectors;
        if sectors == 1 {
            return Ok(self);
        }
        let split = Split::new(&self, all_flocks).ok_or_else(|| {
            let message = format!(
                "{sectors} would leave some too narrow to fly in; use fewer, or enlarge the airspace \
                 or the Area that the flocks start in"
            );
            Error::Invalid(vec![Problem { path: "sectors".into(), message }])
        })?;
        split.check(&self)?;
        self.warnings.extend(split.warnings(&self));
        Ok(Self { split: Some(Arc::new(split)), ..self })
    }

    /// Whether it has several sectors, none of which has been chosen.
    pub fn is_split(&self) -> bool {
        self.split.is_some()
    }

    /// The plan that flies one sector alone. Its cost is that sector's.
    pub fn sector(&self, number: u32) -> Result<Self, Error> {
        let sectors = self.mission.sectors;
        let own = self.scenario.sector.map_or(0, |it| it.number);
        let message = match &self.split {
            Some(split) if number < sectors => return Ok(split.narrow(self, number)),
            None if number == own => return Ok(self.clone()),
            _ if sectors == 1 => {
                format!("is {number}, but the mission is not split; give it sectors")
            }
            Some(_) => format!("is {number}, but the mission's sectors are 0 to {}", sectors - 1),
            None => format!("is {number}, but this is sector {own} alone; ask the whole mission"),
        };
        Err(Error::Invalid(vec![Problem { path: "sector".into(), message }]))
    }

    /// The cost of the sector with the most drones.
    pub fn greatest_sector_cost(&self) -> Cost {
        let most = self.split.as_ref().and_then(|split| split.drones.iter().max());
        most.map_or(self.cost, |&drones| self.cost.of_part(drones))
    }

    /// Each sector of a plan that [is split](Self::is_split).
    pub fn sector_outlines(&self) -> Vec<SectorOutline> {
        self.split.as_ref().map_or_else(Vec::new, |split| {
            (0..self.mission.sectors).map(|number| split.outline(number)).collect()
        })
    }
}
