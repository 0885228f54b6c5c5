//! A mission in sectors: one of them by choice, or all of them, one after the other.

use std::sync::Arc;

use swarmtrack_engine::{Stats, Watch};
use swarmtrack_input::{self as input, Value};
use swarmtrack_mission::{Error, Plan, Problem};
use swarmtrack_model::Sector;
use swarmtrack_output::RunSummary;

use crate::recorder::KeyMode;
use crate::{Pairs, Progress, Run};

/// Past this many warnings from all sectors together, one more says that the list is cut.
const MAX_WARNINGS: usize = 1000;

/// What a run needs to start each sector of its mission in turn.
pub(crate) struct SectorSequence {
    pub whole: Arc<Plan>,
    watch: Watch,
    key_mode: KeyMode,
}

/// The value of the option `sector`. It narrows the plan, so it is read apart from the output options.
#[derive(Clone, Debug)]
pub struct SectorChoice(Value);

impl SectorChoice {
    /// Takes it out of a query or a set of flags.
    pub fn take(pairs: &mut Pairs) -> Self {
        Self(Value::from_pairs(pairs.extract_if(.., |(name, _)| input::spells(name, "sector"))))
    }

    /// The plan of the chosen sector, or the same plan if none was chosen.
    pub fn narrow(&self, plan: Plan) -> Result<Plan, Error> {
        match read_sector(&self.0)? {
            Some(number) => plan.sector(number),
            None => Ok(plan),
        }
    }
}

/// Reads an object that holds the option `sector`, or nothing.
pub fn read_sector(query: &Value) -> Result<Option<u32>, Error> {
    let read =
        |root: input::Field| Some(root.object(&["sector"])?.whole("sector", 0..=Sector::MOST - 1));
    Ok(input::read(query, read)?.value)
}

impl Run {
    /// Starts the first sector, having made sure that all of them can start.
    pub(crate) fn start_sequence(
        whole: Arc<Plan>,
        watch: Watch,
        key_mode: KeyMode,
    ) -> Result<Self, Error> {
        let sequence = SectorSequence { whole, watch, key_mode };
        // One at a time, since all may not fit in memory.
        for number in 1..sequence.whole.mission.sectors {
            start_sector(&sequence, number)?;
        }
        Ok(start_sector(&sequence, 0)?.within(sequence))
    }

    fn within(mut self, sequence: SectorSequence) -> Self {
        self.sequence = Some(sequence.into());
        self
    }

    fn sector_number(&self) -> u32 {
        self.plan.scenario.sector.map_or(0, |sector| sector.number)
    }

    /// Frees this sector's memory, and gives a way to start the next one, if there is one.
    pub(crate) fn into_next_sector(self) -> Option<impl FnOnce() -> Result<Self, Error>> {
        let next = self.sector_number() + 1;
        let sequence = self.sequence.filter(|sequence| next < sequence.whole.mission.sectors)?;
        Some(move || Ok(start_sector(&sequence, next)?.within(*sequence)))
    }

    /// How far it has come through all its sectors.
    pub(crate) fn overall_progress(&self) -> Progress {
        let Progress { ticks_flown, tick_count } = self.progress();
        let (done, all) = match &self.sequence {
            Some(sequence) => (self.sector_number(), sequence.whole.mission.sectors),
            None => (0, 1),
        };
        Progress {
            ticks_flown: tick_count.saturating_mul(done.into()).saturating_add(ticks_flown),
            tick_count: tick_count.saturating_mul(all.into()),
        }
    }
}

fn start_sector(sequence: &SectorSequence, number: u32) -> Result<Run, Error> {
    Run::new(sequence.whole.sector(number)?.into(), sequence.watch, sequence.key_mode)
}

/// Refuses a mission whose sectors would all have to be in the air at once.
pub fn refuse_sectors(plan: &Plan, remedy: &str) -> Result<(), Error> {
    if !plan.is_split() {
        return Ok(());
    }
    let message =
        format!("is {}, but only one flies against the clock; {remedy}", plan.mission.sectors);
    Err(Error::Invalid(vec![Problem { path: "sectors".into(), message }]))
}

/// The summary and the warnings of the sectors that have been flown.
#[derive(Debug, Default)]
pub(crate) struct SectorTotals {
    pub flight: RunSummary,
    pub warnings: Vec<String>,
    drone_ticks: u64,
}

impl SectorTotals {
    pub fn add(&mut self, run: &Run) {
        let Stats { closest_m, guard_share, drone_ticks } = run.world.stats();
        self.drone_ticks += drone_ticks;
        let weight = drone_ticks as f64 / self.drone_ticks.max(1) as f64;
        self.flight.guard_share += weight * (guard_share - self.flight.guard_share);
        self.flight.closest_m = min_distance_m(self.flight.closest_m, closest_m);
        merge_warnings(&mut self.warnings, run.warnings());
    }
}

pub(crate) fn min_distance_m(one_m: Option<f64>, other_m: Option<f64>) -> Option<f64> {
    one_m.into_iter().chain(other_m).reduce(f64::min)
}

/// Adds those of a sector's warnings that no other sector gave.
pub(crate) fn merge_warnings(all: &mut Vec<String>, more: Vec<String>) {
    const CUT: &str = "sectors: there are more warnings; fly one sector alone to see its own";
    if all.is_empty() {
        *all = more;
        return;
    }
    let known: std::collections::HashSet<_> = all.iter().cloned().collect();
    for warning in more.into_iter().filter(|warning| !known.contains(warning)) {
        if all.len() < MAX_WARNINGS {
            all.push(warning);
        } else if all.last().is_some_and(|last| last != CUT) {
            all.push(CUT.into());
        }
    }
}
