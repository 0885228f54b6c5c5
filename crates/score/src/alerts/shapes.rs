//! Tests reported positions against the mission's zones, airspace, proximity rules and flight plans.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DVec2, DVec3};
use swarmtrack_answer_key::{Geofence, encounter_depth_m};
use swarmtrack_model::{PlanVolume, Volume, Zone};

use super::condition::{Condition, Subject};
use super::timeline::SAME_TIME_S;
use crate::Key;
use crate::fleet::{Names, Report};

/// What a report says about a condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Holds,
    DoesNotHold,
    /// Correct platforms may differ: it is within rounding of the surface, or has no height.
    Unclear,
}

impl Verdict {
    pub fn of(holds: bool) -> Self {
        if holds { Self::Holds } else { Self::DoesNotHold }
    }

    fn of_depth(depth_m: f64, margin_m: f64) -> Self {
        if depth_m.abs() <= margin_m { Self::Unclear } else { Self::of(depth_m > 0.0) }
    }

    fn unclear_if(could_hold: bool) -> Self {
        if could_hold { Self::Unclear } else { Self::DoesNotHold }
    }
}

/// A zone from when it was added until it was removed.
#[derive(Debug)]
struct ZoneVersion {
    from_s: f64,
    until_s: f64,
    geofence: Geofence,
    bounds: (DVec2, DVec2),
    has_height_limits: bool,
}

/// A drone's flight plan from when it was filed, or that it has none from then on.
#[derive(Debug)]
struct PlanVersion {
    from_s: f64,
    volumes: Option<Arc<[PlanVolume]>>,
}

#[derive(Debug)]
pub(crate) struct Shapes {
    /// Those of zones and rules.
    pub names: Names,
    /// By the number of the name, in order of time.
    zones: Vec<Vec<ZoneVersion>>,
    in_force: Vec<Arc<Zone>>,
    rules: HashMap<u32, Volume>,
    /// By the number of the drone, in order of time.
    plans: HashMap<u32, Vec<PlanVersion>>,
    outside_airspace: Geofence,
    rounding_m: f64,
}

impl Shapes {
    pub fn new(key: &Key) -> Self {
        let mut names = Names::default();
        let rules =
            key.plan.proximity.iter().map(|it| (names.number(&it.name), it.volume)).collect();
        Self {
            names,
            zones: Vec::new(),
            in_force: Vec::new(),
            rules,
            plans: HashMap::new(),
            outside_airspace: Geofence::outside(&key.plan.scenario.airspace),
            rounding_m: key.rounding_m(),
        }
    }

    /// Notes the zones that are in force from `t_s` on.
    pub fn set_zones(&mut self, zones: &[Arc<Zone>], t_s: f64) {
        if are_same(&self.in_force, zones) {
            return;
        }
        self.in_force = zones.to_vec();
        let mut layers: HashMap<usize, Vec<Arc<Zone>>> = HashMap::new();
        for zone in zones {
            layers.entry(self.names.number(&zone.name) as usize).or_default().push(zone.clone());
        }
        self.zones.resize_with(self.names.len(), Vec::new);
        for (name, versions) in self.zones.iter_mut().enumerate() {
            let layers = layers.remove(&name).unwrap_or_default();
            match versions.last_mut().filter(|last| last.until_s == f64::INFINITY) {
                Some(last) if are_same(&last.geofence.zones, &layers) => continue,
                Some(last) => last.until_s = t_s,
                None => {}
            }
            let corners = layers.iter().map(|layer| layer.region.bounds());
            let Some(bounds) = corners.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))) else {
                continue;
            };
            versions.push(ZoneVersion {
                from_s: t_s,
                until_s: f64::INFINITY,
                bounds: (bounds.0 - self.rounding_m, bounds.1 + self.rounding_m),
                has_height_limits: (layers.iter())
                    .any(|layer| layer.floor_m.is_finite() || layer.ceiling_m.is_finite()),
                geofence: Geofence::around(layers),
            });
        }
    }

    /// Notes a drone's flight plan from `from_s` on.
    pub fn set_plan(&mut self, drone: u32, volumes: Option<Arc<[PlanVolume]>>, from_s: f64) {
        self.plans.entry(drone).or_default().push(PlanVersion { from_s, volumes });
    }

    /// Every zone that has been in force.
    pub fn all_zones(&self) -> impl Iterator<Item = &Arc<Zone>> {
        self.zones.iter().flatten().flat_map(|version| &version.geofence.zones)
    }

    /// What a report would say about a condition of one drone, if it gave this position.
    pub fn judge(&self, subject: &Subject, report: &Report, position: DVec3) -> Verdict {
        match subject.condition {
            Condition::InZone => self.judge_zone(subject.name, report, position),
            Condition::OffPlan => self.judge_plan(subject.drones[0], report, position),
            _ if report.is_swapped || !report.has_height => Verdict::Unclear,
            _ => Verdict::of_depth(self.outside_airspace.depth_m(position), self.rounding_m),
        }
    }

    fn judge_zone(&self, name: u32, report: &Report, position: DVec3) -> Verdict {
        let ground = position.truncate();
        let mut versions = self.zones.get(name as usize).into_iter().flatten().rev();
        match versions.find(|version| version.from_s <= report.sample_s) {
            Some(ZoneVersion { until_s, geofence, bounds, has_height_limits, .. })
                if report.sample_s < *until_s
                    && !report.is_swapped
                    && ground.clamp(bounds.0, bounds.1) == ground =>
            {
                if report.has_height || !has_height_limits {
                    Verdict::of_depth(geofence.depth_m(position), self.rounding_m)
                } else {
                    Verdict::unclear_if(geofence.zones.iter().any(|it| it.region.contains(ground)))
                }
            }
            _ => Verdict::DoesNotHold,
        }
    }

    fn judge_plan(&self, drone: u32, report: &Report, position: DVec3) -> Verdict {
        let versions = self.plans.get(&drone).map_or(&[][..], Vec::as_slice);
        let begun = versions.partition_point(|version| version.from_s <= report.sample_s);
        // A platform may hold a late report against the plan that it has now.
        let is_outdated = versions[begun..].iter().any(|version| version.volumes.is_some());
        let Some(volumes) = versions[..begun].last().and_then(|it| it.volumes.as_ref()) else {
            return Verdict::unclear_if(is_outdated);
        };
        let is_whole = report.has_height && report.is_identified && !report.is_swapped;
        // At the very end of its time, a volume may or may not count.
        let verdicts = [0.0, SAME_TIME_S].map(|before_s| {
            let active = volumes.iter().filter(|it| it.is_active(report.sample_s - before_s));
            Verdict::of_depth(-PlanVolume::depth_in_any_m(active, position), self.rounding_m)
        });
        let is_clear = is_whole && !is_outdated && report.stamp_s == report.sample_s;
        match verdicts {
            [Verdict::Holds, before] if before != Verdict::Holds => Verdict::Unclear,
            [verdict, _] if is_clear => verdict,
            _ => Verdict::Unclear,
        }
    }

    /// What two reports would say about an encounter, if they were this far apart.
    pub fn judge_pair(&self, rule: u32, reports: [&Report; 2], offset: DVec3) -> Verdict {
        let margin_m = 2.0 * self.rounding_m;
        match self.rules.get(&rule) {
            Some(_) if reports.iter().any(|report| report.is_swapped) => Verdict::DoesNotHold,
            Some(&volume) if reports.iter().all(|report| report.has_height) => {
                Verdict::of_depth(encounter_depth_m(volume, offset), margin_m)
            }
            Some(&volume) => {
                Verdict::unclear_if(encounter_depth_m(volume, offset.with_z(0.0)) >= -margin_m)
            }
            None => Verdict::DoesNotHold,
        }
    }
}

fn are_same(one: &[Arc<Zone>], other: &[Arc<Zone>]) -> bool {
    one.len() == other.len() && one.iter().zip(other).all(|(one, other)| Arc::ptr_eq(one, other))
}
