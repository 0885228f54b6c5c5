//! Estimates the size of a plan's tracks without flying it: it counts each flock's lines and
//! positions, and multiplies them by their prices.

mod prices;
mod stays;

use std::collections::BTreeSet;
use std::sync::Arc;

use swarmtrack_mission::Plan;
use swarmtrack_model::{
    Action, Backlog, Fault, FaultKind, FlockId, FlockSpec, Members, Roster, Selection,
};
use swarmtrack_output::{Error, Geometry, Options, Per};

use self::prices::{Price, Prices};
use self::stays::{Stay, Timeline};
use crate::effects::Effects;
use crate::selection::{all_flocks, chosen_by_flock, whole_roster};

/// Of an entry with more copies, this many stand for all.
const MAX_COUNTED_COPIES: usize = 1000;

/// A leg that stays within a tolerance lasts about this many seconds, times the square root of the
/// tolerance in meters. It was measured on roaming flocks with the default rules.
const LEG_S_PER_ROOT_M: f64 = 2.0;

/// About how many bytes the tracks will have.
pub(crate) fn estimate_bytes(plan: &Plan, options: &Options) -> Result<u64, Error> {
    let roster = Arc::new(whole_roster(plan));
    let mut prices = Prices::new(plan, Arc::clone(&roster), options)?;
    let is_chosen = chosen_by_flock(&roster, &options.flocks);
    let counter = Counter::new(plan, options, &roster);
    let mut bytes = prices.head_and_tail_bytes()?;
    for (entry, (spawn_s, spec)) in all_flocks(plan).enumerate() {
        let flock = |copy: u32| FlockId(roster.entries()[entry].flocks.start + copy);
        let copies = || spec.flying_copies().filter(|&copy| is_chosen[flock(copy).0 as usize]);
        let copy_count = copies().count();
        let Some(middle) = copies().nth(copy_count / 2) else { continue };
        let price = prices.of(spec, flock(middle), spec.size_of(middle))?;
        let counted: Vec<f64> = (copies().step_by(copy_count.div_ceil(MAX_COUNTED_COPIES)))
            .map(|copy| {
                let from_s = spec.start_s.max(spawn_s) + spec.stagger_s * f64::from(copy);
                counter.flock_bytes(spec, flock(copy), copy, from_s, price)
            })
            .collect();
        bytes += counted.iter().sum::<f64>() * copy_count as f64 / counted.len() as f64;
    }
    Ok(bytes as u64)
}

/// Counts the bytes of one flock at a time.
struct Counter<'a> {
    plan: &'a Plan,
    options: &'a Options,
    roster: &'a Roster,
    duration_s: f64,
    /// Whom each of the plan's commands is for.
    selections: Vec<Members>,
    /// The indices of the commands that are for everyone, and of those for each entry.
    for_everyone: Vec<usize>,
    for_entry: Vec<Vec<usize>>,
    faults: Vec<ReportChange>,
}

/// A fault that changes the number of reports.
struct ReportChange {
    members: Members,
    from_s: f64,
    until_s: f64,
    /// The mean gain for each report: -1 if all are lost.
    gain: f64,
}

impl<'a> Counter<'a> {
    fn new(plan: &'a Plan, options: &'a Options, roster: &'a Roster) -> Self {
        let selections: Vec<_> =
            plan.commands.iter().map(|it| members(&it.command.select, roster)).collect();
        let (mut for_everyone, mut for_entry) =
            (Vec::new(), vec![Vec::new(); roster.entries().len()]);
        for (index, selection) in selections.iter().enumerate() {
            let flocks = match selection {
                // Leaving these out keeps many of them, among many flocks, from taking quadratic time.
                _ if selects_nobody(&plan.commands[index].command.action) => continue,
                Members::Everyone => {
                    for_everyone.push(index);
                    continue;
                }
                Members::Flocks(flocks) => Vec::from_iter(flocks.clone().next().map(FlockId)),
                Members::Drones(drones) => drones.iter().map(|drone| drone.flock).collect(),
            };
            for entry in BTreeSet::from_iter(flocks.into_iter().map(|it| roster.entry_index(it))) {
                for_entry[entry].push(index);
            }
        }
        let faults = if options.shows_faults() { report_changes(plan, roster) } else { Vec::new() };
        let duration_s = plan.duration_s.unwrap_or_default();
        Self { plan, options, roster, duration_s, selections, for_everyone, for_entry, faults }
    }

    fn flock_bytes(
        &self,
        spec: &FlockSpec,
        flock: FlockId,
        copy: u32,
        from_s: f64,
        price: Price,
    ) -> f64 {
        swarmtrack_cancel::checkpoint();
        let mut timeline = Timeline::new(self.plan, spec, copy, from_s);
        let own = &self.for_entry[self.roster.entry_index(flock)];
        let mut commands = [&self.for_everyone[..], own].concat();
        commands.sort();
        for index in commands {
            let (scheduled, selected) =
                (&self.plan.commands[index], selected(&self.selections[index], flock));
            if selected > 0.0 && scheduled.at_s <= self.duration_s {
                timeline.apply(scheduled.at_s, &scheduled.command.action, selected);
            }
        }
        let mut stays = timeline.finish(self.duration_s);
        if self.options.per == Per::Flock {
            let until_s = stays.iter().map(|stay| stay.until_s).fold(from_s, f64::max);
            stays = vec![Stay { drones: 1.0, from_s, until_s }];
        }
        let bytes = |stay: &Stay| {
            let (lines, positions) = self.lines_and_positions(stay);
            let positions = positions * self.reports_per_position(stay, flock, spec.size_of(copy));
            stay.drones * (lines * price.line_bytes + positions * price.position_bytes)
        };
        stays.iter().map(bytes).sum()
    }

    /// What is written for one drone.
    fn lines_and_positions(&self, stay: &Stay) -> (f64, f64) {
        let (options, sample_hz) = (self.options, self.plan.sample_hz);
        let last_seq = (self.duration_s * sample_hz + 1e-6).floor();
        let first = (stay.from_s * sample_hz).ceil();
        let last = last_seq.min((stay.until_s * sample_hz).ceil() - 1.0);
        if last < first {
            return (0.0, 0.0);
        }
        let (steps, mut lines) = (last - first, 1.0);
        if options.written_geometry() == Geometry::Lines && options.format.is_sequence() {
            let window = |seq: f64| seq / sample_hz / options.window_s;
            lines = (window(last).ceil() - window(first).floor()).min(steps).max(1.0);
        }
        let mut legs = steps / lines;
        if let Some(tolerance_m) = options.tolerance_m {
            let leg_steps = LEG_S_PER_ROOT_M * tolerance_m.sqrt() * sample_hz;
            legs = legs.min((legs / leg_steps.max(1.0)).max(1.0));
        }
        let most = options.max_waypoints.map_or(f64::INFINITY, f64::from);
        (lines, lines * most.min(legs + 1.0))
    }

    fn reports_per_position(&self, stay: &Stay, flock: FlockId, size: u32) -> f64 {
        // The last sample stands for one more period.
        let until_s = stay.until_s.min(self.duration_s + 1.0 / self.plan.sample_hz);
        let factor = |fault: &ReportChange| {
            let overlap_s = fault.until_s.min(until_s) - fault.from_s.max(stay.from_s);
            if overlap_s <= 0.0 {
                return 1.0;
            }
            let drone_share = (selected(&fault.members, flock) / f64::from(size.max(1))).min(1.0);
            1.0 + fault.gain * drone_share * overlap_s / (until_s - stay.from_s)
        };
        self.faults.iter().map(factor).product()
    }
}

fn selects_nobody(action: &Action) -> bool {
    matches!(
        action,
        Action::Spawn(_)
            | Action::Wind(_)
            | Action::Add(_)
            | Action::AddFault(_)
            | Action::Remove(_)
    )
}

/// Groups form in flight. A drone's group is taken to be its flock, and a numbered one to be empty.
fn members(selection: &Selection, roster: &Roster) -> Members {
    if let Selection::GroupOf(name) = selection
        && let Some(drone) = roster.find_drone(name)
    {
        return Members::Flocks(drone.flock.0..drone.flock.0 + 1);
    }
    Members::of(selection, roster, &|_| Vec::new())
}

/// How many of a flock's drones are among these. It is infinite for the whole flock.
fn selected(members: &Members, flock: FlockId) -> f64 {
    match members {
        Members::Flocks(flocks) if !flocks.contains(&flock.0) => 0.0,
        Members::Everyone | Members::Flocks(_) => f64::INFINITY,
        Members::Drones(drones) => {
            let first = drones.partition_point(|drone| drone.flock < flock);
            drones[first..].partition_point(|drone| drone.flock == flock) as f64
        }
    }
}

fn report_changes(plan: &Plan, roster: &Roster) -> Vec<ReportChange> {
    let commands = || plan.commands.iter().map(|it| (it.at_s, Effects::of(&it.command.action)));
    let added = commands().filter_map(|(at_s, effects)| Some((at_s, effects.added_fault?)));
    let change = |(added_s, fault): (f64, &Arc<Fault>)| {
        let gain = match fault.kind {
            FaultKind::Drop(probability) => -probability,
            FaultKind::Duplicate(probability) => probability,
            FaultKind::Blackout { area: None, backlog: Backlog::None } => -1.0,
            // Only the flight shows who is in a blackout's area.
            FaultKind::Blackout { .. }
            | FaultKind::Noise { .. }
            | FaultKind::Delay { .. }
            | FaultKind::ClockSkew(_)
            | FaultKind::MissingField(..)
            | FaultKind::SwapLatLon(_)
            | FaultKind::Feet(_) => return None,
        };
        let removed =
            commands().find(|(at_s, it)| *at_s >= added_s && it.removed == Some(&fault.name));
        let ends_s = removed.map(|(at_s, _)| at_s).into_iter().chain(fault.until_s);
        Some(ReportChange {
            members: members(&fault.select, roster),
            from_s: fault.from_s.max(added_s),
            until_s: ends_s.fold(f64::INFINITY, f64::min),
            gain,
        })
    };
    plan.faults.iter().map(|fault| (0.0, fault)).chain(added).filter_map(change).collect()
}
