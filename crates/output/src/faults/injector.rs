//! Passes each sample through all of a run's faults.

use std::sync::Arc;

use glam::DVec2;
use swarmtrack_model::{
    DroneId, Fault, FaultEffect, FaultEvent, FaultKind, FindGroup, Rng, Sample,
};

use super::MAX_WAITING;
use super::active::{ActiveFault, Delivery};
use super::queue::LateReports;

/// The faults of one run, and the reports that they are holding back.
#[derive(Debug, Serialize, Deserialize)]
pub struct FaultInjector {
    seed: u64,
    faults: Vec<ActiveFault>,
    queue: LateReports,
    names: NameKeys,
    overflow_count: u64,
    /// The drones that were in a blackout when that was last asked, in rising order.
    in_blackout: Vec<DroneId>,
}

impl FaultInjector {
    /// It starts with no faults, and costs nothing until one is added.
    pub fn new(seed: u64) -> Self {
        let (queue, names) = Default::default();
        Self { seed, faults: Vec::new(), queue, names, overflow_count: 0, in_blackout: Vec::new() }
    }

    /// Puts a fault in force from the next sample on.
    pub fn add(&mut self, fault: Arc<Fault>) {
        self.faults.push(ActiveFault::new(fault, self.seed));
    }

    /// Ends a fault, and says whether there was one. What it has held back is still delivered.
    pub fn remove(&mut self, name: &str) -> bool {
        self.faults.extract_if(.., |active| active.fault.name == name).count() > 0
    }

    /// All faults that were added and not removed, including those outside their time range.
    pub fn faults(&self) -> impl ExactSizeIterator<Item = &Arc<Fault>> {
        self.faults.iter().map(|active| &active.fault)
    }

    /// The reports that are delivered with a sample, or `None` if no fault affects it. Call it for
    /// every sample in order. The last sample also delivers all reports that are still waiting.
    /// The `unlinked` drones, which are in rising order, send nothing.
    pub fn transmit(
        &mut self,
        (truth, unlinked): (&Sample, &[DroneId]),
        is_last: bool,
        find_group: FindGroup<'_>,
        mut fault_events: Option<&mut Vec<FaultEvent>>,
    ) -> Option<Sample> {
        let mut acting: Vec<_> = (self.faults.iter_mut())
            .filter_map(|fault| fault.begin(truth, find_group).then_some(fault))
            .collect();
        let place = |row: usize| DVec2::new(truth.east_m[row], truth.north_m[row]);
        let is_unlinked = |drone| unlinked.binary_search(&drone).is_ok();
        let is_silent = |drone| {
            let position = truth.drones.binary_search(&drone).ok().map(place);
            is_unlinked(drone) || acting.iter().any(|fault| fault.silences(drone, position))
        };
        let mut out = Vec::new();
        self.queue.release(truth.t_ms, is_silent, &mut out);

        let mut steady_drones = vec![Vec::new(); acting.len()];
        let mut effects = Vec::new();
        let fault_event = |fault: &ActiveFault, drones, effect| {
            let (seq, t_ms) = (truth.seq, truth.t_ms);
            FaultEvent { fault: Arc::clone(&fault.fault), drones, seq, t_ms, effect }
        };
        let must_drain = is_last && !self.queue.is_empty();
        if acting.is_empty() && unlinked.is_empty() && out.is_empty() && !must_drain {
            return None;
        }
        for (row, &name_key) in self.names.of(truth).iter().enumerate() {
            if is_unlinked(truth.drones[row]) {
                continue;
            }
            let (mut report, mut delivery) = (truth.report(row), Delivery::default());
            effects.clear();
            for (at, fault) in acting.iter_mut().enumerate() {
                match fault.apply(&mut report, &mut delivery, (name_key, place(row))) {
                    Some(effect) if !fault.is_steady() => effects.push((at, effect)),
                    Some(_) if !fault.is_announced => steady_drones[at].push(report.drone),
                    _ => {}
                }
            }
            let first =
                |wanted| effects.iter().find(|&&(_, effect)| effect == wanted).map(|it| it.0);
            let overflows = first(FaultEffect::Delayed).filter(|_| !self.queue.has_room());
            let dropped = first(FaultEffect::Dropped);
            self.overflow_count += u64::from(dropped.is_none() && overflows.is_some());
            let late = (truth.t_ms + delivery.delay_ms, report);
            match (dropped.or(overflows), delivery.backlog) {
                // Nothing else happens to a report that is lost.
                (Some(at), _) => effects.splice(.., [(at, FaultEffect::Dropped)]).for_each(drop),
                (None, Some(order)) => self.queue.hold(late, order),
                (None, None) if delivery.delay_ms > 0 => self.queue.delay(late),
                (None, None) => out.push(report),
            }
            if let Some(fault_events) = &mut fault_events {
                let own = |&(at, effect): &(usize, _)| {
                    fault_event(acting[at], vec![report.drone], effect)
                };
                fault_events.extend(effects.iter().map(own));
            }
        }
        for (fault, drones) in acting.iter_mut().zip(steady_drones) {
            fault.is_announced |= !drones.is_empty();
            if let Some(fault_events) = fault_events.as_mut().filter(|_| !drones.is_empty()) {
                fault_events.push(fault_event(fault, drones, FaultEffect::Corrupted));
            }
        }
        if is_last {
            self.queue.release(u64::MAX, |_| false, &mut out);
        }
        Some(truth.with_reports(&out))
    }

    /// The drones whose blackout began with the sample that was transmitted last, and those whose
    /// blackout ended. Call it for every sample, or for none.
    pub fn blackout_changes(&mut self, truth: &Sample) -> [Vec<DroneId>; 2] {
        let is_blackout =
            |it: &&ActiveFault| it.is_acting && matches!(it.fault.kind, FaultKind::Blackout { .. });
        let blackouts: Vec<_> = self.faults.iter().filter(is_blackout).collect();
        let is_silent = |&row: &usize| {
            blackouts
                .iter()
                .any(|it| it.silences(truth.drones[row], Some(truth.position(row).truncate())))
        };
        let rows = 0..if blackouts.is_empty() { 0 } else { truth.drones.len() };
        let now: Vec<_> = rows.filter(is_silent).map(|row| truth.drones[row]).collect();
        let is_in = |drones: &[DroneId], drone: &DroneId| drones.binary_search(drone).is_ok();
        let began = now.iter().copied().filter(|it| !is_in(&self.in_blackout, it)).collect();
        let mut ended = std::mem::replace(&mut self.in_blackout, now);
        ended.retain(|it| !is_in(&self.in_blackout, it) && is_in(&truth.drones, it));
        [began, ended]
    }

    /// As of the last [`Self::blackout_changes`].
    pub fn is_in_blackout(&self, drone: DroneId) -> bool {
        self.in_blackout.binary_search(&drone).is_ok()
    }

    /// The earliest sample of which a report is still waiting.
    pub fn oldest_waiting_seq(&self) -> Option<u64> {
        self.queue.oldest_seq()
    }

    /// A warning if late reports were dropped because too many were waiting.
    pub fn warning(&self) -> Option<String> {
        (self.overflow_count > 0).then(|| {
            format!(
                "{} late reports were dropped, since {MAX_WAITING} were already waiting; \
                 shorten the delays and blackouts, or select fewer drones",
                self.overflow_count
            )
        })
    }
}

/// A hash of each row's name. Unlike an id, it stays the same when the mission gains a flock.
#[derive(Debug, Default, Serialize, Deserialize)]
struct NameKeys {
    #[serde(with = "swarmtrack_model::snapshot::shared")]
    drones: Arc<[DroneId]>,
    keys: Vec<u64>,
}

impl NameKeys {
    fn of(&mut self, sample: &Sample) -> &[u64] {
        if !Arc::ptr_eq(&self.drones, &sample.drones) {
            let mut name = String::new();
            let key = |&drone| {
                name.clear();
                sample.roster.write_drone_name(drone, &mut name);
                Rng::new(0).named(&name).unit().to_bits()
            };
            self.keys = sample.drones.iter().map(key).collect();
            self.drones = Arc::clone(&sample.drones);
        }
        &self.keys
    }
}
