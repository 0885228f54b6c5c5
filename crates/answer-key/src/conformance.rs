//! Who is outside all the volumes of its flight plan.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;
use serde::{Deserialize, Serialize};
use swarmtrack_model::{DroneId, PlanVolume};

use crate::parabola::{Parabola, TOLERANCE_M};
use crate::{Cause, Event, EventKind, Tick};

/// The drones that have an open flight plan.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Conformance(BTreeMap<DroneId, OpenPlan>);

#[derive(Debug, Serialize, Deserialize)]
struct OpenPlan {
    #[serde(with = "swarmtrack_model::snapshot::shared")]
    volumes: Arc<[PlanVolume]>,
    is_inside: bool,
    /// Until `clear_until_s`, no surface is within `clear_m` of `anchor`.
    anchor: DVec3,
    clear_m: f64,
    clear_until_s: f64,
}

impl Conformance {
    /// Holds these drones to a new plan, from the coming tick on.
    pub fn file(&mut self, drones: &[DroneId], volumes: &Arc<[PlanVolume]>) {
        for &drone in drones {
            let is_inside = self.0.get(&drone).is_none_or(|plan| plan.is_inside);
            let (volumes, anchor) = (Arc::clone(volumes), DVec3::ZERO);
            self.0.insert(
                drone,
                OpenPlan { volumes, is_inside, anchor, clear_m: 0.0, clear_until_s: 0.0 },
            );
        }
    }

    /// Ends these drones' plans. Returns an event for each that was off its plan.
    pub fn close(&mut self, drones: &[DroneId], t_s: f64) -> Vec<Event> {
        let was_outside =
            |drone: &&DroneId| self.0.remove(drone).is_some_and(|plan| !plan.is_inside);
        drones
            .iter()
            .filter(was_outside)
            .map(|&it| rejoined(it, t_s, Some(Cause::PlanClosed)))
            .collect()
    }

    /// The volumes of a drone's open plan.
    pub fn volumes_of(&self, drone: DroneId) -> Option<&Arc<[PlanVolume]>> {
        self.0.get(&drone).map(|plan| &plan.volumes)
    }

    pub(crate) fn tick(&mut self, tick: &Tick<'_>, events: &mut Vec<Event>) {
        let (drones, mut row, mut cuts) = (tick.drones, 0, Vec::new());
        self.0.retain(|&drone, plan| {
            row += drones[row..].iter().take_while(|&&other| other < drone).count();
            if drones.get(row) != Some(&drone) {
                events.extend(
                    (!plan.is_inside)
                        .then(|| rejoined(drone, tick.start_s, Some(Cause::Despawned))),
                );
                return false;
            }
            let path = Parabola::of((tick.motion)(row), tick.length_s);
            plan.follow(&path, tick.start_s, &mut cuts, |t_s, is_inside| {
                let left = || Event::new(t_s, vec![drone], EventKind::PlanLeft { position: None });
                events.push(if is_inside { rejoined(drone, t_s, None) } else { left() });
            });
            true
        });
    }
}

impl OpenPlan {
    /// Calls `cross` with the time of each crossing in the tick, and the side that it leads to.
    fn follow(
        &mut self,
        path: &Parabola,
        start_s: f64,
        cuts: &mut Vec<f64>,
        mut cross: impl FnMut(f64, bool),
    ) {
        let reach_m = path.reach_m() + TOLERANCE_M;
        if start_s < self.clear_until_s && self.anchor.distance(path.start) + reach_m < self.clear_m
        {
            return;
        }
        let Self { volumes, is_inside, .. } = self;
        let active = || volumes.iter().filter(|volume| volume.is_active(start_s));
        let depth_at = |point| PlanVolume::depth_in_any_m(active(), point);
        let depth_m = depth_at(path.start);
        if depth_m.abs() <= reach_m || *is_inside != (depth_m > 0.0) {
            for volume in active().filter(|volume| volume.depth_m(path.start).abs() <= reach_m) {
                path.cut_at_height(volume.floor_m, cuts);
                path.cut_at_height(volume.ceiling_m, cuts);
                volume.edges().for_each(|(from, to)| path.cut_at_line(from, to, cuts));
            }
            path.walk(cuts, *is_inside, depth_at, |(from_s, _), is_now_inside| {
                if std::mem::replace(is_inside, is_now_inside) != is_now_inside {
                    cross(start_s + from_s, is_now_inside);
                }
            });
        }
        let changes_s = volumes.iter().flat_map(|volume| [volume.from_s, volume.until_s]);
        self.clear_until_s = changes_s.filter(|&t_s| t_s > start_s).fold(f64::INFINITY, f64::min);
        (self.anchor, self.clear_m) = (path.start, depth_m.abs());
    }
}

fn rejoined(drone: DroneId, t_s: f64, cause: Option<Cause>) -> Event {
    Event::new(t_s, vec![drone], EventKind::PlanRejoined { cause, position: None })
}
