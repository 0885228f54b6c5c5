//! One fault in force, and what it does to one report.

use std::sync::Arc;

use glam::{DVec2, DVec3};
use swarmtrack_model::{
    Backlog, DroneId, Fault, FaultEffect, FaultKind, FindGroup, Members, Report, Rng, Sample,
};

/// When a report is delivered.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Delivery {
    pub delay_ms: u64,
    pub backlog: Option<Backlog>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct ActiveFault {
    #[serde(with = "swarmtrack_model::snapshot::shared")]
    pub fault: Arc<Fault>,
    rng: Rng,
    members: Members,
    /// How many entries the roster had when `members` was found.
    found_among: Option<usize>,
    area_bounds: (DVec2, DVec2),
    /// Whether a steady fault has recorded its single event.
    pub is_announced: bool,
    /// Whether it acts on the present sample.
    pub is_acting: bool,
    drift: Drift,
}

impl ActiveFault {
    pub fn new(fault: Arc<Fault>, seed: u64) -> Self {
        let area_bounds = match &fault.kind {
            FaultKind::Blackout { area: Some(area), .. } => area.bounds(),
            _ => Default::default(),
        };
        Self {
            rng: Rng::new(seed).named("faults").named(&fault.name),
            fault,
            members: Members::Drones(Vec::new()),
            found_among: None,
            area_bounds,
            is_announced: false,
            is_acting: false,
            drift: Drift::default(),
        }
    }

    /// Prepares for a sample. Returns whether the fault is active at that time.
    pub fn begin(&mut self, sample: &Sample, find_group: FindGroup<'_>) -> bool {
        let Fault { select, from_s, until_s, kind, .. } = &*self.fault;
        let t_s = sample.t_ms as f64 / 1e3;
        self.is_acting = t_s >= *from_s && until_s.is_none_or(|until_s| t_s < until_s);
        if !self.is_acting {
            return false;
        }
        // A selection by name also covers drones that spawn later, so it is resolved again when
        // the roster grows. A selection by group keeps the first drones that it found.
        let entries = Some(sample.roster.entries().len());
        let is_stale = if select.needs_groups() {
            self.members == Members::Drones(Vec::new())
        } else {
            self.found_among != entries
        };
        if is_stale {
            self.members = Members::of(select, &sample.roster, find_group);
            self.found_among = entries;
        }
        if let FaultKind::Noise { correlation_s, .. } = kind {
            self.drift.begin(t_s, *correlation_s);
        }
        true
    }

    /// Whether it alters every report alike, and so records one event for the whole run.
    pub fn is_steady(&self) -> bool {
        matches!(self.fault.kind, FaultKind::Noise { .. } | FaultKind::ClockSkew(_))
    }

    /// Whether it is a blackout that covers this drone. A despawned drone has no position, and is
    /// outside every area.
    pub fn silences(&self, drone: DroneId, position: Option<DVec2>) -> bool {
        let FaultKind::Blackout { area, .. } = &self.fault.kind else { return false };
        let (low, high) = self.area_bounds;
        self.members.contains(drone)
            && area.as_ref().is_none_or(|area| {
                position.is_some_and(|at| at.clamp(low, high) == at && area.contains(at))
            })
    }

    /// Applies the fault to one report. `name_key` is a hash of the drone's name. Within a sample,
    /// call it in rising order of drones.
    pub fn apply(
        &mut self,
        report: &mut Report,
        delivery: &mut Delivery,
        (name_key, true_position): (u64, DVec2),
    ) -> Option<FaultEffect> {
        if !self.members.contains(report.drone) {
            return None;
        }
        let mut rng = self.rng.numbered(name_key).numbered(report.provenance.seq);
        let provenance = &mut report.provenance;
        match self.fault.kind {
            FaultKind::Noise { horizontal_m, vertical_m, reports_accuracy, .. } => {
                if reports_accuracy {
                    let sigmas =
                        provenance.stated_noise_mm.iter_mut().zip([horizontal_m, vertical_m]);
                    for (stated_mm, sigma_m) in sigmas {
                        // Independent errors add by their variances.
                        *stated_mm = DVec2::new((*stated_mm).into(), sigma_m * 1e3).length() as u32;
                    }
                }
                let fresh = rng.normal_pair().extend(rng.normal_pair().x);
                let sigma_m = DVec3::new(horizontal_m, horizontal_m, vertical_m);
                report.position += sigma_m * self.drift.step(report.drone, fresh);
            }
            FaultKind::Drop(probability) => {
                return (rng.unit() < probability).then_some(FaultEffect::Dropped);
            }
            FaultKind::Duplicate(probability) if rng.unit() < probability => {
                report.copies = report.copies.saturating_add(1);
                return Some(FaultEffect::Doubled);
            }
            FaultKind::Delay { min_s, max_s } => {
                let delay_ms = ((min_s + (max_s - min_s) * rng.unit()) * 1e3).round() as u64;
                delivery.delay_ms += delay_ms;
                return (delay_ms > 0).then_some(FaultEffect::Delayed);
            }
            FaultKind::Blackout { backlog, .. }
                if self.silences(report.drone, Some(true_position)) =>
            {
                delivery.backlog.get_or_insert(backlog);
                return Some(if backlog == Backlog::None {
                    FaultEffect::Dropped
                } else {
                    FaultEffect::Delayed
                });
            }
            FaultKind::ClockSkew(offset_s) => provenance.skew_ms += (offset_s * 1e3).round() as i64,
            FaultKind::MissingField(property, probability) if rng.unit() < probability => {
                provenance.missing.insert(property);
            }
            FaultKind::SwapLatLon(probability) if rng.unit() < probability => {
                provenance.is_swapped = true;
            }
            FaultKind::Feet(probability) if rng.unit() < probability => {
                provenance.is_in_feet = true
            }
            FaultKind::Duplicate(_)
            | FaultKind::Blackout { .. }
            | FaultKind::MissingField(..)
            | FaultKind::SwapLatLon(_)
            | FaultKind::Feet(_) => return None,
        }
        Some(FaultEffect::Corrupted)
    }
}

/// A first-order Gauss-Markov process of unit variance for each drone, the usual model of GNSS error.
#[derive(Debug, Default, Serialize, Deserialize)]
struct Drift {
    t_s: f64,
    /// The correlation between the last sample and this one, unless the noise is white.
    kept: Option<f64>,
    /// At the last sample, in falling order of drones.
    before: Vec<(DroneId, DVec3)>,
    now: Vec<(DroneId, DVec3)>,
}

impl Drift {
    fn begin(&mut self, t_s: f64, correlation_s: f64) {
        self.kept = (correlation_s > 0.0).then(|| libm::exp((self.t_s - t_s) / correlation_s));
        self.t_s = t_s;
        self.before.clear();
        self.before.extend(self.now.drain(..).rev());
    }

    fn step(&mut self, drone: DroneId, fresh: DVec3) -> DVec3 {
        let Some(kept) = self.kept else { return fresh };
        while self.before.pop_if(|(other, _)| *other < drone).is_some() {}
        let error = match self.before.pop_if(|(other, _)| *other == drone) {
            Some((_, before)) => before * kept + fresh * (1.0 - kept * kept).sqrt(),
            None => fresh,
        };
        self.now.push((drone, error));
        error
    }
}
