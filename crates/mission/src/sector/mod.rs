//! Splits a mission into sectors that never meet, so that any machine can fly any one of them.
//!
//! The split depends on the mission alone, and not on its seed.

mod cells;
mod deal;
mod ground;
mod narrow;
mod refusals;

use std::sync::Arc;

use glam::DVec2;
use serde::Serialize;
use swarmtrack_model::{Action, FlockId, FlockSpec, Region, Roster, Start};
use utoipa::ToSchema;

use self::cells::{Cells, Landmark};
use self::deal::Deal;
use self::ground::Ground;
use crate::flock::trace;
use crate::input::{Error, Problem};
use crate::{Cost, Plan, wings};

/// Enough for the cells' areas to agree within a few percent.
const SPOTS_PER_SECTOR: usize = 64;
const LEAST_SPOTS: usize = 16_384;

/// For all the entries that are dealt by where their ground lies.
const MOST_DEALING_SPOTS: usize = 500_000;

/// Between a stated Place and a border: the distance at which a flock has reached a waypoint.
const PLACE_ROOM_M: f64 = 30.0;

#[derive(Debug, PartialEq)]
pub(crate) struct Split {
    cells: Cells,
    /// Of the airspace.
    bounds: (DVec2, DVec2),
    /// The mission's flocks and then its spawns.
    roster: Roster,
    /// For each of the roster's entries.
    deals: Vec<Deal>,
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
    /// `everyone` is the mission's flocks and then its spawns, each at its greatest size.
    fn new(plan: &Plan, everyone: &[FlockSpec]) -> Option<Self> {
        let (sectors, ground) = (plan.mission.sectors, Ground::of(&plan.scenario));
        let busiest = busiest_ground(everyone);
        let spot_count = LEAST_SPOTS.max(SPOTS_PER_SECTOR * sectors as usize);
        let spots = ground.spots(busiest, 0, spot_count);
        let cells =
            Cells::cut(spots, landmarks(plan, everyone), sectors, plan.scenario.min_separation_m)?;

        let (mut roster, mut deals, mut drones) =
            (Roster::default(), Vec::new(), vec![0; sectors as usize]);
        let most_spots = spot_count.min(MOST_DEALING_SPOTS / everyone.len().max(1)).max(1);
        let mut dealt: u64 = 0;
        for flock in everyone {
            let sector_of = |spot: &DVec2| cells.nearest(*spot).number;
            let deal = match places(flock).first() {
                Some(first) => Deal::Cycle(vec![sector_of(first)]),
                None => {
                    let count = most_spots.min(flock.copies as usize);
                    let own = start_region(flock);
                    let spots =
                        if own == busiest { Vec::new() } else { ground.spots(own, dealt, count) };
                    let first = (dealt % u64::from(sectors)) as u32;
                    dealt += u64::from(flock.copies);
                    match own {
                        _ if !spots.is_empty() => {
                            Deal::Cycle(spots.iter().map(sector_of).collect())
                        }
                        Some(sliver) if own != busiest => {
                            Deal::Cycle(vec![sector_of(&sliver.some_point())])
                        }
                        _ => Deal::Round { first, sectors },
                    }
                }
            };
            for (sector, copies) in deal.counts(flock.copies) {
                drones[sector as usize] += u64::from(copies) * u64::from(flock.size);
            }
            roster.declare(flock);
            deals.push(deal);
        }
        Some(Self { cells, bounds: ground::bounds(&plan.scenario.airspace), roster, deals, drones })
    }

    fn outline(&self, sector: u32) -> SectorOutline {
        let (cell, drones) = (self.cells.all[sector as usize], self.drones[sector as usize]);
        let (low, high) =
            (cell.low.max(self.bounds.0.floor()), cell.high.min(self.bounds.1.ceil()));
        SectorOutline { sector, east_m: [low.x, high.x], north_m: [low.y, high.y], drones }
    }

    fn sector_of(&self, flock: FlockId) -> u32 {
        let entry = self.roster.entry_index(flock);
        self.deals[entry].sector_of(flock.0 - self.roster.entries()[entry].flocks.start)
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
fn busiest_ground(everyone: &[FlockSpec]) -> Option<&Region> {
    let scattered = || {
        everyone.iter().filter(|it| {
            it.route.is_empty() && it.pattern.is_none() && !matches!(it.start, Start::At(_))
        })
    };
    let drones = |flock: &FlockSpec| u64::from(flock.size) * u64::from(flock.copies);
    let over =
        |ground| scattered().filter(|it| start_region(it) == ground).map(drones).sum::<u64>();
    let largest = scattered().filter(|it| start_region(it).is_some()).max_by_key(|it| drones(it));
    largest.and_then(start_region).filter(|&region| over(Some(region)) > over(None))
}

fn landmarks(plan: &Plan, everyone: &[FlockSpec]) -> Vec<Landmark> {
    let room_m = plan.scenario.min_separation_m / 2.0 + PLACE_ROOM_M;
    let of_flocks = everyone.iter().flat_map(|flock| {
        let circle_m = wings::circle_m(&flock.airframe, plan.scenario.turn_rate_deg_per_s);
        places(flock).into_iter().map(move |at| Landmark { at, room_m: room_m + 2.0 * circle_m })
    });
    let commanded = plan.commands.iter().flat_map(|it| match &it.command.action {
        Action::Route { route, .. } => route.as_slice(),
        _ => &[],
    });
    of_flocks.chain(commanded.map(|it| Landmark { at: it.truncate(), room_m })).collect()
}

impl Plan {
    /// Splits a mission that has several sectors, or refuses what would reach across a border.
    pub(crate) fn split(mut self, everyone: &[FlockSpec]) -> Result<Self, Error> {
        let sectors = self.mission.sectors;
        if sectors == 1 {
            return Ok(self);
        }
        let split = Split::new(&self, everyone).ok_or_else(|| {
            let message = format!(
                "{sectors} would leave some too narrow to fly in; use fewer, or enlarge the airspace \
                 or the Area that the flocks start in"
            );
            Error::Invalid(vec![Problem { path: "sectors".into(), message }])
        })?;
        split.check(&self, everyone)?;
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
