//! Modifier pads: each tick's path is tested, not its ends, so no pad is too thin to be noticed.

use std::collections::BTreeMap;

use glam::{DVec2, Vec3Swizzles};
use rayon::prelude::*;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};
use swarmtrack_cancel::Scope;
use swarmtrack_model::{Appearance, AppearanceChanges, FlightEventKind, ModifierPad, Region};
use swarmtrack_spatial::{LANES, Slot};

use crate::events::EventLog;
use crate::fleet::{Fleet, Mode};
use crate::named_list::{Key, NamedList};

/// The path is traced back a little too far, so that rounding leaves no gap between two ticks.
const OVERLAP: f32 = 1.001;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct ModifierPads {
    pads: NamedList<ModifierPad>,
    boxes: RTree<PadBox>,
}

type PadBox = GeomWithData<Rectangle<[f64; 2]>, Key>;

fn pad_box(pad: &ModifierPad, key: Key) -> PadBox {
    let (low, high) = pad.region.bounds();
    PadBox::new(Rectangle::from_corners(low.into(), high.into()), key)
}

impl ModifierPads {
    pub fn all(&self) -> impl Iterator<Item = &ModifierPad> {
        self.pads.iter()
    }

    pub fn count(&self) -> usize {
        self.pads.len()
    }

    pub fn has(&self, name: &str) -> bool {
        self.pads.has(name)
    }

    pub fn add(&mut self, pad: ModifierPad) {
        let key = self.pads.push(pad.name.clone(), pad);
        self.boxes.insert(pad_box(&self.pads[key], key));
    }

    pub fn remove(&mut self, name: &str) {
        for (key, pad) in self.pads.remove(name) {
            self.boxes.remove(&pad_box(&pad, key));
        }
    }

    /// Those of `near` that change a drone on this path, in the order in which it leaves them.
    fn changing(&self, near: &[Key], appearance: &Appearance, from: DVec2, to: DVec2) -> Vec<Key> {
        if near.iter().all(|&at| is_met(&self.pads[at].set, appearance)) {
            return Vec::new();
        }
        let crossed =
            near.iter().filter_map(|&at| Some((leaves_at(&self.pads[at].region, from, to)?, at)));
        let mut crossed: Vec<(f64, Key)> = crossed.collect();
        if crossed.is_empty() {
            return Vec::new();
        }
        crossed.sort_by(|one, other| one.0.total_cmp(&other.0).then(one.1.cmp(&other.1)));
        let mut after = appearance.clone();
        crossed.retain(|&(_, at)| {
            let changes = !is_met(&self.pads[at].set, &after);
            self.pads[at].set.apply_to(&mut after);
            changes
        });
        // Over pads that overlap and disagree, the last in the list wins, and only once.
        crossed.into_iter().filter(|_| after != *appearance).map(|(_, at)| at).collect()
    }

    /// Changes the drones that have crossed a pad in the tick that was just flown.
    pub fn apply(&mut self, fleet: &mut Fleet, dt: f32, events: &mut EventLog) {
        if self.pads.is_empty() {
            return;
        }
        let scope = Scope::current();
        let batches = (0..fleet.states.len()).into_par_iter().with_min_len(4 * LANES);
        let changes: Vec<_> = batches
            .inspect(|_| scope.checkpoint())
            .flat_map_iter(|at| self.changes(fleet, at, dt))
            .collect();
        let mut slots_by_pads: BTreeMap<Vec<Key>, Vec<Slot>> = BTreeMap::new();
        for (slot, pads) in changes {
            slots_by_pads.entry(pads).or_default().push(slot);
        }
        for (pads, slots) in slots_by_pads {
            for at in pads {
                let ModifierPad { name, set, .. } = &self.pads[at];
                let (kind, set) = (FlightEventKind::Modified { name: name.clone() }, set.clone());
                events.record(kind, || fleet.ids(&slots));
                fleet.change_profiles(&slots, |profile| set.apply_to(&mut profile.appearance));
            }
        }
    }

    /// The drones of one batch that pads have changed in the last tick, each with those pads.
    fn changes(&self, fleet: &Fleet, at: usize, dt: f32) -> Vec<(Slot, Vec<Key>)> {
        let (batch, states) = (&fleet.index.batches()[at], &fleet.states[at]);
        if batch.is_empty() {
            return Vec::new();
        }
        let bounds = fleet.index.places().bounds(at);
        let step_m = fleet.profiles.greatest_speed_mps * dt * OVERLAP;
        let [low, high] =
            [bounds.low - step_m, bounds.high + step_m].map(|corner| corner.xy().as_dvec2().into());
        let near: Vec<_> = self
            .boxes
            .locate_in_envelope_intersecting(AABB::from_corners(low, high))
            .map(|pad| pad.data)
            .collect();
        let change = |lane| {
            let step =
                (batch.velocity.get(lane) - states.accel.get(lane) * (dt / 2.0)) * (dt * OVERLAP);
            let (to, appearance) =
                (batch.position(lane).xy(), &fleet.profiles.get(states.profile[lane]).appearance);
            let changing = self.changing(&near, appearance, to - step.xy().as_dvec2(), to);
            (!changing.is_empty() && states.mode(lane) != Mode::Ground)
                .then(|| (Slot::new(at, lane), changing))
        };
        if near.is_empty() { Vec::new() } else { (0..batch.len()).filter_map(change).collect() }
    }
}

fn is_met(changes: &AppearanceChanges, appearance: &Appearance) -> bool {
    changes.shape.as_ref().is_none_or(|shape| *shape == appearance.shape)
        && changes.color.as_ref().is_none_or(|color| *color == appearance.color)
        && changes.flockable.is_none_or(|flockable| flockable == appearance.flockable)
}

/// The last share of the way from `from` to `to` that is over the region, if any is.
fn leaves_at(region: &Region, from: DVec2, to: DVec2) -> Option<f64> {
    if region.contains(to) {
        return Some(1.0);
    }
    let (step, on_the_way) = (to - from, |share: &f64| (0.0..=1.0).contains(share));
    match region {
        Region::Circle { center, radius_m } => {
            let closest = (*center - from).dot(step) / step.length_squared();
            let miss_m2 = (from + step * closest).distance_squared(*center);
            // Not a number, and so not on the way, if the line misses the circle or has no length.
            Some(closest + ((radius_m * radius_m - miss_m2) / step.length_squared()).sqrt())
                .filter(on_the_way)
        }
        Region::Polygons(polygons) => {
            let circles = polygons
                .iter()
                .flat_map(|part| [part.exterior()].into_iter().chain(part.interiors()));
            let crossing = |edge: geo::Line| {
                let (corner, side) =
                    (DVec2::from(edge.start.x_y()) - from, DVec2::from(edge.delta().x_y()));
                let shares = [side, step].map(|line| corner.perp_dot(line) / step.perp_dot(side));
                shares.iter().all(on_the_way).then_some(shares[0])
            };
            circles.flat_map(geo::LineString::lines).filter_map(crossing).reduce(f64::max)
        }
    }
}
