//! Who is in which zone, and who is outside the airspace.

use std::collections::HashMap;
use std::sync::Arc;

use glam::DVec3;
use rayon::prelude::*;
use rstar::RTree;
use rstar::primitives::{GeomWithData, Rectangle};
use swarmtrack_model::{Airspace, DroneId, Zone};

use crate::fence::{Fence, square};
use crate::path::{DOUBT_M, Path};
use crate::{Cause, Event, Happening, Tick};

/// How far beyond its path a drone looks for zones. One that finds no surface that near is not
/// looked at again until it has flown that far.
const LOOK_M: f64 = 40.0;
const ROWS_PER_TASK: usize = 2048;
/// The outside of the airspace comes first among the fences.
const OUTSIDE: usize = 0;

#[derive(Debug)]
pub(crate) struct Visits {
    zones: Vec<Arc<Zone>>,
    fences: Vec<Arc<Fence>>,
    /// Whether each fence has been put up in this tick.
    is_new: Vec<bool>,
    /// The box around each layer, with its fence.
    boxes: RTree<GeomWithData<Rectangle<[f64; 2]>, usize>>,
    drones: Arc<[DroneId]>,
    visitors: Vec<Visitor>,
}

#[derive(Debug, Default)]
struct Visitor {
    /// No surface is within `clear_m` of `anchor`.
    anchor: DVec3,
    clear_m: f64,
    /// The fences that it is in.
    within: Vec<usize>,
    has_flown: bool,
}

impl Visits {
    pub fn new(airspace: &Airspace) -> Self {
        Self {
            zones: Vec::new(),
            fences: vec![Fence::outside(airspace).into()],
            is_new: vec![false],
            boxes: RTree::new(),
            drones: Arc::default(),
            visitors: Vec::new(),
        }
    }

    pub fn tick(&mut self, tick: &Tick<'_>, events: &mut Vec<Event>) {
        self.follow_drones(tick, events);
        self.follow_zones(tick, events);
        let mut visitors = std::mem::take(&mut self.visitors);
        let tasks = visitors.par_chunks_mut(ROWS_PER_TASK).enumerate().map(|(task, visitors)| {
            let (mut found, mut scratch) = Default::default();
            for (visitor, row) in visitors.iter_mut().zip(task * ROWS_PER_TASK..) {
                let path = Path::of(tick.motion, row, tick.length_s);
                if visitor.anchor.distance(path.start) + path.reach_m() >= visitor.clear_m {
                    self.cross(visitor, (row, &path), tick, &mut scratch, &mut found);
                }
            }
            found
        });
        events.extend(tasks.collect::<Vec<Vec<_>>>().into_iter().flatten());
        self.visitors = visitors;
    }

    fn cross(
        &self,
        visitor: &mut Visitor,
        (row, path): (usize, &Path),
        tick: &Tick<'_>,
        (nearby, cuts): &mut (Vec<usize>, Vec<f64>),
        events: &mut Vec<Event>,
    ) {
        let reach_m = path.reach_m();
        (visitor.anchor, visitor.clear_m) = (path.start, reach_m + LOOK_M);
        let seen = square(path.start.truncate(), visitor.clear_m);
        nearby.extend(self.boxes.locate_in_envelope_intersecting(seen).map(|found| found.data));
        nearby.extend(visitor.within.iter().chain([&OUTSIDE]));
        nearby.sort_unstable();
        nearby.dedup();
        for at in nearby.drain(..) {
            let fence = &self.fences[at];
            let depth_m = fence.depth_m(path.start);
            visitor.clear_m = visitor.clear_m.min(depth_m.abs() - DOUBT_M);
            let mut was_inside = visitor.within.contains(&at);
            if depth_m.abs() > reach_m + DOUBT_M && was_inside == (depth_m > 0.0) {
                continue;
            }
            fence.cut(path, cuts);
            let depth_at = |point| fence.depth_m(point);
            path.walk(cuts, was_inside, depth_at, |(from_s, _), is_inside| {
                if std::mem::replace(&mut was_inside, is_inside) == is_inside {
                    return;
                }
                let cause = match from_s == 0.0 {
                    true if !visitor.has_flown => Some(Cause::Spawned),
                    true if self.is_new[at] => Some(Cause::ZoneAdded),
                    _ => None,
                };
                let drone = tick.motion.drones[row];
                events.push(crossing(fence, drone, is_inside, cause, tick.start_s + from_s));
            });
            visitor.within.retain(|&other| other != at);
            visitor.within.extend(was_inside.then_some(at));
        }
        visitor.has_flown = true;
    }

    /// Lines the visitors up with the tick's rows. A drone that vanishes leaves its zones.
    fn follow_drones(&mut self, tick: &Tick<'_>, events: &mut Vec<Event>) {
        let drones = &tick.motion.drones;
        if Arc::ptr_eq(&self.drones, drones) {
            return;
        }
        let mut visitors: Vec<_> = drones.iter().map(|_| Visitor::default()).collect();
        let mut row = 0;
        for (&drone, visitor) in self.drones.iter().zip(self.visitors.drain(..)) {
            row += drones[row..].iter().take_while(|&&other| other < drone).count();
            if drones.get(row) == Some(&drone) {
                visitors[row] = visitor;
                continue;
            }
            for &at in visitor.within.iter().filter(|&&at| at != OUTSIDE) {
                let cause = Some(Cause::Despawned);
                events.push(crossing(&self.fences[at], drone, false, cause, tick.start_s));
            }
        }
        (self.drones, self.visitors) = (Arc::clone(drones), visitors);
    }

    /// Takes in added and removed zones. Drones leave a zone that is removed.
    fn follow_zones(&mut self, tick: &Tick<'_>, events: &mut Vec<Event>) {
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
        let old = std::mem::take(&mut self.fences);
        let new_place = |fence: &Fence| match fence.zone_name() {
            Some(name) => {
                places.get(name).copied().filter(|&at| are_same(&layers[at], &fence.zones))
            }
            None => Some(OUTSIDE),
        };
        let moves: Vec<_> = old.iter().map(|fence| new_place(fence)).collect();
        let kept: HashMap<_, _> =
            moves.iter().zip(&old).filter_map(|(to, fence)| Some(((*to)?, fence))).collect();
        self.is_new = (0..layers.len()).map(|at| !kept.contains_key(&at)).collect();
        let fence = |(at, zones)| {
            kept.get(&at).map_or_else(|| Fence::around(zones).into(), |&fence| Arc::clone(fence))
        };
        self.fences = layers.into_iter().enumerate().map(fence).collect();
        let boxes = tick.zones.iter().map(|zone| {
            let (low, high) = zone.region.bounds();
            let place = places[zone.name.as_str()];
            GeomWithData::new(Rectangle::from_corners(low.into(), high.into()), place)
        });
        self.boxes = RTree::bulk_load(boxes.collect());

        for (&drone, visitor) in self.drones.iter().zip(&mut self.visitors) {
            visitor.clear_m = 0.0;
            for &at in visitor.within.iter().filter(|&&at| moves[at].is_none()) {
                events.push(crossing(
                    &old[at],
                    drone,
                    false,
                    Some(Cause::ZoneRemoved),
                    tick.start_s,
                ));
            }
            visitor.within = visitor.within.iter().filter_map(|&at| moves[at]).collect();
        }
    }
}

fn are_same(one: &[Arc<Zone>], other: &[Arc<Zone>]) -> bool {
    one.len() == other.len() && one.iter().zip(other).all(|(one, other)| Arc::ptr_eq(one, other))
}

fn crossing(fence: &Fence, drone: DroneId, enters: bool, cause: Option<Cause>, t_s: f64) -> Event {
    let happening = match (fence.zones.first().cloned(), enters) {
        (Some(zone), true) => Happening::ZoneEntered(zone),
        (Some(zone), false) => Happening::ZoneLeft(zone),
        (None, true) => Happening::AirspaceLeft,
        (None, false) => Happening::AirspaceEntered,
    };
    Event { cause, ..Event::new(t_s, vec![drone], happening) }
}
