//! Who is in which zone, and who is outside the airspace.

use std::collections::{BTreeMap, HashMap};
use std::mem::take;
use std::sync::Arc;

use rayon::prelude::*;
use rstar::RTree;
use rstar::primitives::{GeomWithData, Rectangle};
use swarmtrack_model::{Airspace, DroneId, Zone};

use crate::geofence::{Geofence, square};
use crate::parabola::{Parabola, TOLERANCE_M};
use crate::{Cause, Event, EventKind, Tick};

/// A drone is checked again when it could have reached the nearest surface, or after this long.
const LOOKAHEAD_S: f64 = 4.0;
/// On a drone's top speed, for rounding.
const SPEED_MARGIN: f64 = 1.01;
const ROWS_PER_TASK: usize = 2048;
/// The outside of the airspace comes first among the geofences.
const OUTSIDE: usize = 0;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Visits {
    #[serde(with = "swarmtrack_model::snapshot::shared")]
    zones: Vec<Arc<Zone>>,
    /// Takes the place of the outside for a drone that is parked, taking off or landing.
    outside_without_floor: Geofence,
    /// For each of `zones`, the number of its geofence.
    numbers: Vec<usize>,
    /// By a number that rises with each new one.
    geofences: BTreeMap<usize, Geofence>,
    /// The numbers from this one on were added in this tick.
    first_new: usize,
    next_number: usize,
    boxes: RTree<LayerBox>,
    #[serde(with = "swarmtrack_model::snapshot::shared")]
    drones: Arc<[DroneId]>,
    states: Vec<VisitState>,
    /// For each row, the earliest time at which the drone could reach a surface. It is all that most
    /// ticks read, so it is kept apart from the states.
    due_s: Vec<f64>,
}

/// The bounding box of a zone's layer, with the number of its geofence.
type LayerBox = GeomWithData<Rectangle<[f64; 2]>, usize>;

#[derive(Debug, Default, Serialize, Deserialize)]
struct VisitState {
    /// The numbers of the geofences that the drone is in.
    within: Vec<usize>,
    has_flown: bool,
    may_be_low: bool,
}

impl Visits {
    pub fn new(airspace: &Airspace) -> Self {
        Self {
            zones: Vec::new(),
            outside_without_floor: Geofence::outside(&Airspace {
                floor_m: f64::NEG_INFINITY,
                ..airspace.clone()
            }),
            numbers: Vec::new(),
            geofences: [(OUTSIDE, Geofence::outside(airspace))].into(),
            first_new: OUTSIDE + 1,
            next_number: OUTSIDE + 1,
            boxes: RTree::new(),
            drones: Arc::default(),
            states: Vec::new(),
            due_s: Vec::new(),
        }
    }

    pub fn tick(&mut self, tick: &Tick<'_>, events: &mut Vec<Event>) {
        self.sync_drones(tick, events);
        self.sync_zones(tick, events);
        let (mut states, mut due_s) = (take(&mut self.states), take(&mut self.due_s));
        let chunks = states.par_chunks_mut(ROWS_PER_TASK).zip(due_s.par_chunks_mut(ROWS_PER_TASK));
        let tasks = chunks.enumerate().map(|(task, (states, due_s))| {
            let (mut found, mut scratch) = Default::default();
            for ((state, due_s), row) in states.iter_mut().zip(due_s).zip(task * ROWS_PER_TASK..) {
                if let Some(&may_be_low) = tick.may_be_low.get(row)
                    && std::mem::replace(&mut state.may_be_low, may_be_low) != may_be_low
                {
                    *due_s = 0.0;
                }
                if *due_s <= tick.start_s + tick.length_s {
                    let clear_s = self.find_crossings(state, row, tick, &mut scratch, &mut found);
                    *due_s = tick.start_s + clear_s;
                }
            }
            found
        });
        events.extend(tasks.collect::<Vec<Vec<_>>>().into_iter().flatten());
        (self.states, self.due_s) = (states, due_s);
    }

    /// Returns how long the drone would need to reach any surface, from the tick's start.
    fn find_crossings(
        &self,
        state: &mut VisitState,
        row: usize,
        tick: &Tick<'_>,
        (nearby, cuts): &mut (Vec<usize>, Vec<f64>),
        events: &mut Vec<Event>,
    ) -> f64 {
        let motion = (tick.motion)(row);
        let path = &Parabola::of(motion, tick.length_s);
        let top_mps = SPEED_MARGIN * f64::from(motion.max_speed_mps);
        // Floors and ceilings are always near, but a drone nears them slowly.
        let stretch = f64::from(motion.max_speed_mps / motion.max_vertical_mps).max(1.0);
        let mut clear_s = tick.length_s + LOOKAHEAD_S;
        let seen = square(path.start.truncate(), top_mps * clear_s + TOLERANCE_M);
        nearby.extend(self.boxes.locate_in_envelope_intersecting(seen).map(|found| found.data));
        nearby.extend(state.within.iter().chain([&OUTSIDE]));
        nearby.sort_unstable();
        nearby.dedup();
        for at in nearby.drain(..) {
            let geofence = if at == OUTSIDE && state.may_be_low {
                &self.outside_without_floor
            } else {
                &self.geofences[&at]
            };
            let depth_m = geofence.stretched_depth_m(path.start, stretch);
            let away_s = (depth_m.abs() - stretch * TOLERANCE_M) / top_mps;
            clear_s = clear_s.min(away_s);
            let mut was_inside = state.within.contains(&at);
            if away_s > tick.length_s && was_inside == (depth_m > 0.0) {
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
                    true if at >= self.first_new => Some(Cause::ZoneAdded),
                    _ => None,
                };
                let drone = tick.drones[row];
                events.push(crossing(geofence, drone, is_inside, cause, tick.start_s + from_s));
            });
            state.within.retain(|&other| other != at);
            state.within.extend(was_inside.then_some(at));
        }
        state.has_flown = true;
        clear_s
    }

    /// Keeps one state for each of the tick's rows. A drone that has despawned leaves its zones.
    fn sync_drones(&mut self, tick: &Tick<'_>, events: &mut Vec<Event>) {
        let drones = tick.drones;
        if Arc::ptr_eq(&self.drones, drones) {
            return;
        }
        let mut states: Vec<_> = drones.iter().map(|_| VisitState::default()).collect();
        let (mut due_s, mut row) = (vec![0.0; drones.len()], 0);
        let earlier = self.states.drain(..).zip(&self.due_s);
        for (&drone, (state, &was_due_s)) in self.drones.iter().zip(earlier) {
            row += drones[row..].iter().take_while(|&&other| other < drone).count();
            if drones.get(row) == Some(&drone) {
                (states[row], due_s[row]) = (state, was_due_s);
                continue;
            }
            for &at in state.within.iter().filter(|&&at| at != OUTSIDE) {
                let cause = Some(Cause::Despawned);
                events.push(crossing(&self.geofences[&at], drone, false, cause, tick.start_s));
            }
        }
        (self.drones, self.states, self.due_s) = (Arc::clone(drones), states, due_s);
    }

    /// Updates the geofences after zones were added or removed. Drones leave a zone that is removed.
    fn sync_zones(&mut self, tick: &Tick<'_>, events: &mut Vec<Event>) {
        self.first_new = self.next_number;
        // Only what lies between the unchanged start and the unchanged end of the list is looked up.
        let is_same = |(old, new): &(&Arc<Zone>, &Arc<Zone>)| Arc::ptr_eq(old, new);
        let start = self.zones.iter().zip(tick.zones).take_while(is_same).count();
        let from_end = self.zones[start..].iter().rev().zip(tick.zones[start..].iter().rev());
        let end = from_end.take_while(is_same).count();
        let (old, new) =
            (start..self.zones.len() - end, &tick.zones[start..tick.zones.len() - end]);
        if old.is_empty() && new.is_empty() {
            return;
        }
        let mut known: HashMap<_, _> =
            old.clone().map(|at| (Arc::as_ptr(&self.zones[at]), self.numbers[at])).collect();
        let numbers = self.number_zones(new, &mut known);
        let mut removed = BTreeMap::new();
        for zone in self.zones.splice(old.clone(), new.iter().cloned()) {
            if let Some(&number) = known.get(&Arc::as_ptr(&zone)) {
                self.boxes.remove(&layer_box(&zone, number));
                removed.extend(self.geofences.remove_entry(&number));
            }
        }
        self.numbers.splice(old, numbers);

        self.due_s.fill(0.0);
        for (&drone, state) in self.drones.iter().zip(&mut self.states) {
            for at in state.within.extract_if(.., |at| removed.contains_key(at)) {
                let cause = Some(Cause::ZoneRemoved);
                events.push(crossing(&removed[&at], drone, false, cause, tick.start_s));
            }
        }
    }

    /// The number of each zone's geofence, which is taken out of `known` or else is added. The layers
    /// of one zone come and go together.
    fn number_zones(
        &mut self,
        zones: &[Arc<Zone>],
        known: &mut HashMap<*const Zone, usize>,
    ) -> Vec<usize> {
        let mut layers: HashMap<&str, (usize, Vec<Arc<Zone>>)> = HashMap::new();
        let (mut numbers, mut boxes) = (Vec::new(), Vec::new());
        for zone in zones {
            numbers.push(known.remove(&Arc::as_ptr(zone)).unwrap_or_else(|| {
                let (number, same_name) = layers.entry(&zone.name).or_insert_with(|| {
                    self.next_number += 1;
                    (self.next_number - 1, Vec::new())
                });
                same_name.push(Arc::clone(zone));
                boxes.push(layer_box(zone, *number));
                *number
            }));
        }
        let geofences =
            layers.into_values().map(|(number, zones)| (number, Geofence::around(zones)));
        self.geofences.extend(geofences);
        if self.boxes.size() == 0 {
            self.boxes = RTree::bulk_load(boxes);
        } else {
            boxes.into_iter().for_each(|layer| self.boxes.insert(layer));
        }
        numbers
    }
}

fn layer_box(zone: &Zone, number: usize) -> LayerBox {
    let (low, high) = zone.region.bounds();
    LayerBox::new(Rectangle::from_corners(low.into(), high.into()), number)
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
