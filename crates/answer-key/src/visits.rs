//! Who is in which zone, and who is outside the airspace.

use std::collections::HashMap;
use std::sync::Arc;

use glam::DVec3;
use rayon::prelude::*;
use rstar::RTree;
use rstar::primitives::{GeomWithData, Rectangle};
use swarmtrack_model::{Airspace, DroneId, Zone};

use crate::geofence::{Geofence, square};
use crate::parabola::{Parabola, TOLERANCE_M};
use crate::{Cause, Event, EventKind, Tick};

/// How far beyond its path a drone looks for zones. If it finds no surface in that range, it is
/// not checked again until it has flown that far.
const LOOKAHEAD_M: f64 = 40.0;
const ROWS_PER_TASK: usize = 2048;
/// The outside of the airspace comes first among the geofences.
const OUTSIDE: usize = 0;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Visits {
    #[serde(with = "swarmtrack_model::snapshot::shared")]
    zones: Vec<Arc<Zone>>,
    #[serde(with = "swarmtrack_model::snapshot::shared")]
    geofences: Vec<Arc<Geofence>>,
    /// Takes the place of the outside for a drone that is parked, taking off or landing.
    outside_without_floor: Geofence,
    /// Whether each geofence was added in this tick.
    is_new: Vec<bool>,
    /// The bounding box of each zone layer, with the index of its geofence.
    boxes: RTree<GeomWithData<Rectangle<[f64; 2]>, usize>>,
    #[serde(with = "swarmtrack_model::snapshot::shared")]
    drones: Arc<[DroneId]>,
    states: Vec<VisitState>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct VisitState {
    /// No surface is within `clear_m` of `anchor`.
    anchor: DVec3,
    clear_m: f64,
    /// The indexes of the geofences that the drone is in.
    within: Vec<usize>,
    has_flown: bool,
    may_be_low: bool,
}

impl Visits {
    pub fn new(airspace: &Airspace) -> Self {
        Self {
            zones: Vec::new(),
            geofences: vec![Geofence::outside(airspace).into()],
            outside_without_floor: Geofence::outside(&Airspace {
                floor_m: f64::NEG_INFINITY,
                ..airspace.clone()
            }),
            is_new: vec![false],
            boxes: RTree::new(),
            drones: Arc::default(),
            states: Vec::new(),
        }
    }

    pub fn tick(&mut self, tick: &Tick<'_>, events: &mut Vec<Event>) {
        self.sync_drones(tick, events);
        self.sync_zones(tick, events);
        let mut states = std::mem::take(&mut self.states);
        let tasks = states.par_chunks_mut(ROWS_PER_TASK).enumerate().map(|(task, states)| {
            let (mut found, mut scratch) = Default::default();
            for (state, row) in states.iter_mut().zip(task * ROWS_PER_TASK..) {
                let path = Parabola::of(tick.motion, row, tick.length_s);
                let may_be_low = tick.motion.may_be_low.get(row) == Some(&true);
                if std::mem::replace(&mut state.may_be_low, may_be_low) != may_be_low
                    || state.anchor.distance(path.start) + path.reach_m() >= state.clear_m
                {
                    self.find_crossings(state, (row, &path), tick, &mut scratch, &mut found);
                }
            }
            found
        });
        events.extend(tasks.collect::<Vec<Vec<_>>>().into_iter().flatten());
        self.states = states;
    }

    fn find_crossings(
        &self,
        state: &mut VisitState,
        (row, path): (usize, &Parabola),
        tick: &Tick<'_>,
        (nearby, cuts): &mut (Vec<usize>, Vec<f64>),
        events: &mut Vec<Event>,
    ) {
        let reach_m = path.reach_m();
        (state.anchor, state.clear_m) = (path.start, reach_m + LOOKAHEAD_M);
        let seen = square(path.start.truncate(), state.clear_m);
        nearby.extend(self.boxes.locate_in_envelope_intersecting(seen).map(|found| found.data));
        nearby.extend(state.within.iter().chain([&OUTSIDE]));
        nearby.sort_unstable();
        nearby.dedup();
        for at in nearby.drain(..) {
            let geofence = if at == OUTSIDE && state.may_be_low {
                &self.outside_without_floor
            } else {
                &self.geofences[at]
            };
            let depth_m = geofence.depth_m(path.start);
            state.clear_m = state.clear_m.min(depth_m.abs() - TOLERANCE_M);
            let mut was_inside = state.within.contains(&at);
            if depth_m.abs() > reach_m + TOLERANCE_M && was_inside == (depth_m > 0.0) {
                continue;
            }
            geofence.cut(path, cuts);
            let depth_at = |point| geofence.depth_m(point);
            path.walk(cuts, was_inside, depth_at, |(from_s, _), is_inside| {
                if std::mem::replace(&mut was_inside, is_inside) == is_inside {
                    return;
                }
                let cause = match from_s == 0.0 {
                    true if !state.has_flown => Some(Cause::Spawned),
                    true if self.is_new[at] => Some(Cause::ZoneAdded),
                    _ => None,
                };
                let drone = tick.motion.drones[row];
                events.push(crossing(geofence, drone, is_inside, cause, tick.start_s + from_s));
            });
            state.within.retain(|&other| other != at);
            state.within.extend(was_inside.then_some(at));
        }
        state.has_flown = true;
    }

    /// Keeps one state for each of the tick's rows. A drone that has despawned leaves its zones.
    fn sync_drones(&mut self, tick: &Tick<'_>, events: &mut Vec<Event>) {
        let drones = &tick.motion.drones;
        if Arc::ptr_eq(&self.drones, drones) {
            return;
        }
        let mut states: Vec<_> = drones.iter().map(|_| VisitState::default()).collect();
        let mut row = 0;
        for (&drone, state) in self.drones.iter().zip(self.states.drain(..)) {
            row += drones[row..].iter().take_while(|&&other| other < drone).count();
            if drones.get(row) == Some(&drone) {
                states[row] = state;
                continue;
            }
            for &at in state.within.iter().filter(|&&at| at != OUTSIDE) {
                let cause = Some(Cause::Despawned);
                events.push(crossing(&self.geofences[at], drone, false, cause, tick.start_s));
            }
        }
        (self.drones, self.states) = (Arc::clone(drones), states);
    }

    /// Updates the geofences after zones were added or removed. Drones leave a zone that is removed.
    fn sync_zones(&mut self, tick: &Tick<'_>, events: &mut Vec<Event>) {
        self.is_new.fill(false);
        if are_same(&self.zones, tick.zones) {
            return;
        }
        self.zones = tick.zones.to_vec();
        let mut layers: Vec<Vec<Arc<Zone>>> = vec![Vec::new()];
        let mut places = HashMap::new();
        for zone in tick.zones {
            let at = *places.entry(zone.name.as_str()).or_insert(layers.len());
            layers.resize(layers.len().max(at + 1), Vec::new());
            layers[at].push(Arc::clone(zone));
        }
        let old = std::mem::take(&mut self.geofences);
        let new_place = |geofence: &Geofence| match geofence.zone_name() {
            Some(name) => {
                places.get(name).copied().filter(|&at| are_same(&layers[at], &geofence.zones))
            }
            None => Some(OUTSIDE),
        };
        let moves: Vec<_> = old.iter().map(|geofence| new_place(geofence)).collect();
        let kept: HashMap<_, _> =
            moves.iter().zip(&old).filter_map(|(to, geofence)| Some(((*to)?, geofence))).collect();
        self.is_new = (0..layers.len()).map(|at| !kept.contains_key(&at)).collect();
        let geofence = |(at, zones)| {
            kept.get(&at)
                .map_or_else(|| Geofence::around(zones).into(), |&geofence| Arc::clone(geofence))
        };
        self.geofences = layers.into_iter().enumerate().map(geofence).collect();
        let boxes = tick.zones.iter().map(|zone| {
            let (low, high) = zone.region.bounds();
            let place = places[zone.name.as_str()];
            GeomWithData::new(Rectangle::from_corners(low.into(), high.into()), place)
        });
        self.boxes = RTree::bulk_load(boxes.collect());

        for (&drone, state) in self.drones.iter().zip(&mut self.states) {
            state.clear_m = 0.0;
            for &at in state.within.iter().filter(|&&at| moves[at].is_none()) {
                events.push(crossing(
                    &old[at],
                    drone,
                    false,
                    Some(Cause::ZoneRemoved),
                    tick.start_s,
                ));
            }
            state.within = state.within.iter().filter_map(|&at| moves[at]).collect();
        }
    }
}

fn are_same(one: &[Arc<Zone>], other: &[Arc<Zone>]) -> bool {
    one.len() == other.len() && one.iter().zip(other).all(|(one, other)| Arc::ptr_eq(one, other))
}

fn crossing(
    geofence: &Geofence,
    drone: DroneId,
    enters: bool,
    cause: Option<Cause>,
    t_s: f64,
) -> Event {
    let kind = match (geofence.zone_name(), enters) {
        (Some(zone), true) => EventKind::ZoneEntered { zone: zone.into(), cause, position: None },
        (Some(zone), false) => EventKind::ZoneLeft { zone: zone.into(), cause, position: None },
        (None, true) => EventKind::AirspaceLeft { cause },
        (None, false) => EventKind::AirspaceEntered {},
    };
    Event::new(t_s, vec![drone], kind)
}
