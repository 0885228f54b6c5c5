//! Effectors: seek, flee (Reynolds 1999) and a steady push, added to whatever else a drone wishes.

use std::ops::Range;

use glam::{DVec3, Vec2, Vec3};
use rayon::prelude::*;
use swarmtrack_model::{DroneId, Effect, Effector, Roster, Selection};
use swarmtrack_spatial::{Bounds, LANES, Slot};

use super::View;
use super::cue::Cues;
use super::wind::toward;
use crate::squad::ROAMING;

/// At strength 1 an effector pushes with this share of a drone's cruise speed. That turns a
/// roaming drone about, and only bends a route.
const PUSH: f32 = 0.3;

/// A repeller with a radius grows from nothing at its edge to this many pushes at its point.
const CORE: f32 = 4.0;

/// A pull fades within this distance, so that it does not flip as a drone passes the point.
const ARRIVAL_M: f32 = 20.0;

#[derive(Clone, Debug)]
pub(super) struct Source {
    pub effector: Effector,
    audience: Audience,
    /// The unit vector of a push in one direction.
    direction: Vec3,
}

#[derive(Clone, Debug)]
enum Audience {
    Everyone,
    Flocks(Range<u32>),
    /// In rising order.
    Drones(Vec<DroneId>),
}

impl Source {
    /// `group` is the drones that a selection by group means now. It keeps meaning them.
    pub fn new(effector: Effector, group: Vec<DroneId>) -> Self {
        let direction = match effector.effect {
            Effect::Direction { toward_deg } => toward(toward_deg).extend(0.0),
            _ => Vec3::ZERO,
        };
        Self { effector, audience: Audience::Drones(group), direction }
    }

    /// Names may come to mean drones later, when those are spawned.
    fn look_up(&mut self, roster: &Roster) {
        self.audience = match &self.effector.select {
            Selection::Everyone => Audience::Everyone,
            Selection::Flock(name) => {
                Audience::Flocks(roster.find_flocks(name).unwrap_or_default())
            }
            Selection::Drones(names) => {
                let mut drones: Vec<_> =
                    names.iter().filter_map(|name| roster.find_drone(name)).collect();
                drones.sort_unstable();
                Audience::Drones(drones)
            }
            Selection::Group(_) | Selection::GroupOf(_) => return,
        };
    }

    fn selects(&self, drone: DroneId) -> bool {
        match &self.audience {
            Audience::Everyone => true,
            Audience::Flocks(flocks) => flocks.contains(&drone.flock.0),
            Audience::Drones(drones) => drones.binary_search(&drone).is_ok(),
        }
    }

    fn may_reach(&self, bounds: Bounds) -> bool {
        let Effector { at: Some(at), radius_m: Some(radius_m), .. } = self.effector else {
            return true;
        };
        at.max(bounds.low.as_dvec3()).min(bounds.high.as_dvec3()).distance_squared(at)
            <= radius_m * radius_m
    }

    /// In pushes.
    fn push(&self, position: DVec3, course: Vec2, roams: bool) -> Vec3 {
        let Effector { effect, at, radius_m, strength, .. } = self.effector;
        let inward = at.map_or(Vec3::ZERO, |at| (at - position).as_vec3());
        let distance_m = inward.length();
        let depth = radius_m.map(|radius_m| 1.0 - distance_m / radius_m as f32);
        if depth.is_some_and(|depth| depth < 0.0) {
            return Vec3::ZERO;
        }
        let push = match effect {
            Effect::Attract => inward / distance_m.max(ARRIVAL_M),
            Effect::Repel => {
                -inward / distance_m.max(1e-3) * depth.map_or(1.0, |depth| CORE * depth)
            }
            Effect::Direction { .. } => self.direction,
        };
        // A push from dead ahead would only slow a drone. It turns aside instead, by choice to the right.
        let turns = roams || (effect == Effect::Repel && depth.is_some());
        let (against, left) = (-push.truncate().dot(course), course.perp());
        let side = if push.truncate().dot(left) > 0.2 * against { left } else { -left };
        let aside = if turns { side * against.max(0.0) } else { Vec2::ZERO };
        (push + aside.extend(0.0)) * strength as f32
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Effectors {
    sources: Vec<Source>,
    /// How many entries the roster had when the selections were looked up.
    known_entries: Option<usize>,
}

impl Effectors {
    pub fn all(&self) -> impl Iterator<Item = &Effector> {
        self.sources.iter().map(|source| &source.effector)
    }

    pub fn add(&mut self, source: Source) {
        self.sources.push(source);
        self.known_entries = None;
    }

    pub fn remove(&mut self, name: &str) {
        self.sources.retain(|source| source.effector.name != name);
    }

    pub fn steer(&mut self, view: View, roster: &Roster, cues: &mut Cues) {
        if self.sources.is_empty() {
            return;
        }
        if self.known_entries.replace(roster.entries().len()) != Some(roster.entries().len()) {
            self.sources.iter_mut().for_each(|source| source.look_up(roster));
        }
        let index = &view.fleet.index;
        cues.batches(view).par_iter_mut().enumerate().with_min_len(2 * LANES).for_each(
            |(at, cues)| {
                let (batch, bounds) = (&index.batches()[at], index.places().bounds(at));
                for source in self.sources.iter().filter(|source| source.may_reach(bounds)) {
                    for slot in (0..batch.len()).map(|lane| Slot::new(at, lane)) {
                        if source.selects(view.fleet.id(slot)) && !view.is_scripted(slot) {
                            cues.change(slot.lane(), |cue| {
                                let roams = view.squad(slot) == ROAMING && cue.own > 0.0;
                                let push = source.push(
                                    batch.position(slot.lane()),
                                    view.course(slot),
                                    roams,
                                );
                                cue.wish += push * (PUSH * view.tuning(slot).cruise_mps);
                            });
                        }
                    }
                }
            },
        );
    }
}
