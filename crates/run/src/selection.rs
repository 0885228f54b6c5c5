//! Which rows are written: the options `flock` and `per`.

use std::sync::Arc;

use swarmtrack_input::Problem;
use swarmtrack_mission::Plan;
use swarmtrack_model::{DroneId, FlockSpec, Roster, Sample};
use swarmtrack_output::{Options, Per};

use crate::effects::Effects;

/// Turns each sample of one sector into the rows that are written.
pub(crate) struct RowSelector<'a> {
    options: &'a Options,
    /// The roster that `is_chosen` was made for. A spawn makes a new one.
    roster: Option<Arc<Roster>>,
    is_chosen: Vec<bool>,
    /// The rows of the last result. Sharing them tells the writer that nobody came or went.
    rows: Arc<[DroneId]>,
}

impl<'a> RowSelector<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self { options, roster: None, is_chosen: Vec::new(), rows: Arc::default() }
    }

    /// `None` if the sample is written as it is.
    pub fn select(&mut self, sample: &Sample) -> Option<Sample> {
        let chosen = (!self.options.flocks.is_empty()).then(|| self.chosen_flocks(sample));
        let mut selected = match self.options.per {
            Per::Drone => chosen?,
            Per::Flock => chosen.as_ref().unwrap_or(sample).of_flocks(),
        };
        if selected.drones == self.rows {
            selected.drones = Arc::clone(&self.rows);
        }
        self.rows = Arc::clone(&selected.drones);
        Some(selected)
    }

    fn chosen_flocks(&mut self, sample: &Sample) -> Sample {
        if !self.roster.as_ref().is_some_and(|known| Arc::ptr_eq(known, &sample.roster)) {
            self.is_chosen = chosen_by_flock(&sample.roster, &self.options.flocks);
            self.roster = Some(Arc::clone(&sample.roster));
        }
        let is_chosen = |&row: &usize| self.is_chosen[sample.drones[row].flock.0 as usize];
        sample.of_rows(&Vec::from_iter((0..sample.drones.len()).filter(is_chosen)))
    }
}

/// For each flock of a roster, whether it is among those that `names` mean. No names mean all.
pub(crate) fn chosen_by_flock(roster: &Roster, names: &[String]) -> Vec<bool> {
    let flock_count = roster.entries().last().map_or(0, |last| last.flocks.end);
    let mut is_chosen = vec![names.is_empty(); flock_count as usize];
    for flocks in names.iter().filter_map(|name| roster.find_flocks(name)) {
        is_chosen[flocks.start as usize..flocks.end as usize].fill(true);
    }
    is_chosen
}

/// The mission's flocks and then its scheduled spawns, each with the time from which it may appear.
pub(crate) fn all_flocks(plan: &Plan) -> impl Iterator<Item = (f64, &FlockSpec)> {
    let spawns = (plan.commands.iter())
        .filter_map(|it| Some((it.at_s, Effects::of(&it.command.action).spawned?)));
    plan.scenario.flocks.iter().map(|spec| (0.0, spec)).chain(spawns)
}

/// The names of the mission's flocks, and of those that its commands spawn.
pub fn whole_roster(plan: &Plan) -> Roster {
    let mut roster = Roster::default();
    for (_, spec) in all_flocks(plan) {
        roster.declare(spec);
    }
    roster
}

/// A problem for each value of the option `flock` that means nothing in this roster.
pub fn unknown_flocks(roster: &Roster, names: &[String]) -> Vec<Problem> {
    let refuse = |name| {
        let known: Vec<&str> = roster.entries().iter().take(10).map(|it| &*it.name).collect();
        let message = format!("the mission has no flock {name:?}; it has {}", known.join(", "));
        Problem { path: "flock".into(), message }
    };
    names.iter().filter(|name| roster.find_flocks(name).is_none()).take(100).map(refuse).collect()
}

/// The most temporary disk that writing a plan's tracks may need.
pub fn temp_bytes(plan: &Plan, options: &Options) -> u64 {
    let cost = plan.greatest_sector_cost();
    let samples = cost.positions.unwrap_or(u64::MAX) / cost.drones.max(1);
    let rows = match options.per {
        Per::Drone => cost.drones,
        Per::Flock => cost.drones.min(all_flocks(plan).map(|(_, it)| u64::from(it.copies)).sum()),
    };
    options.temp_bytes(rows, samples, plan.sample_hz)
}
