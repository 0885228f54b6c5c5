//! Effectors: seek, flee (Reynolds 1999) and a steady push, added to whatever else steers a drone.

use glam::{DVec3, Vec2, Vec3};
use rayon::prelude::*;
use swarmtrack_cancel::Scope;
use swarmtrack_model::{DroneId, Effect, Effector, Members, Roster, Selection};
use swarmtrack_spatial::{Bounds, LANES, Slot};

use super::context::BehaviorContext;
use super::effector_index::EffectorIndex;
use super::overrides::Overrides;
use crate::named_list::{Key, NamedList};
use crate::wind::toward;

/// At strength 1 an effector pushes with this share of a drone's cruise speed. That turns a
/// roaming drone about, and only bends a route.
const PUSH: f32 = 0.3;

/// The push of a repeller with a radius grows from nothing at its edge to this many times [`PUSH`].
const CORE: f32 = 4.0;

/// A pull fades within this distance, so that it does not flip as a drone passes the point.
const ARRIVAL_M: f32 = 20.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Source {
    effector: Effector,
    members: Members,
    /// The unit vector of a push in one direction.
    direction: Vec3,
}

impl Source {
    /// Whether it selects by a name that no flock has yet.
    fn awaits_names(&self) -> bool {
        match (&self.effector.select, &self.members) {
            (_, Members::Flocks(flocks)) => flocks.is_empty(),
            (Selection::Drones(names), Members::Drones(drones)) => drones.len() < names.len(),
            _ => false,
        }
    }

    fn may_reach(&self, bounds: Bounds) -> bool {
        let Effector { at: Some(at), radius_m: Some(radius_m), .. } = self.effector else {
            return true;
        };
        at.max(bounds.low.as_dvec3()).min(bounds.high.as_dvec3()).distance_squared(at)
            <= radius_m * radius_m
    }

    /// In units of [`PUSH`].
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

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Effectors {
    sources: NamedList<Source>,
    index: EffectorIndex,
    /// Those that select by a name which may come to mean drones later, when those are spawned.
    awaiting_names: Vec<Key>,
    /// How many entries the roster had when those were last looked up.
    known_entries: usize,
}

impl Effectors {
    pub fn all(&self) -> impl Iterator<Item = &Effector> {
        self.sources.iter().map(|source| &source.effector)
    }

    pub fn count(&self) -> usize {
        self.sources.len()
    }

    pub fn has(&self, name: &str) -> bool {
        self.sources.has(name)
    }

    /// If it selects a group, `group` is that group's drones now. It keeps acting on those.
    pub fn add(&mut self, effector: Effector, group: Vec<DroneId>, roster: &Roster) {
        let direction = match effector.effect {
            Effect::Direction { toward_deg } => toward(toward_deg).extend(0.0),
            Effect::Attract | Effect::Repel => Vec3::ZERO,
        };
        let members = Members::of(&effector.select, roster, &|_| group.clone());
        let key = self.sources.push(effector.name.clone(), Source { effector, members, direction });
        let source = &self.sources[key];
        self.index.insert(key, &source.effector, &source.members);
        self.awaiting_names.extend(source.awaits_names().then_some(key));
    }

    pub fn remove(&mut self, name: &str) {
        for (key, source) in self.sources.remove(name) {
            self.index.remove(key, &source.effector, &source.members);
        }
    }

    fn look_up_new_names(&mut self, roster: &Roster) {
        let Self { sources, index, awaiting_names, known_entries } = self;
        if std::mem::replace(known_entries, roster.entries().len()) == roster.entries().len() {
            return;
        }
        awaiting_names.retain(|&key| {
            let Some(source) = sources.get_mut(key) else { return false };
            let members = Members::of(&source.effector.select, roster, &|_| Vec::new());
            if members != source.members {
                index.remove(key, &source.effector, &source.members);
                index.insert(key, &source.effector, &members);
                source.members = members;
            }
            source.awaits_names()
        });
    }

    pub(super) fn steer(&mut self, ctx: BehaviorContext, overrides: &mut Overrides) {
        if self.sources.is_empty() || !ctx.schedule.steers_any() {
            return;
        }
        self.look_up_new_names(&ctx.fleet.roster);
        let (index, scope) = (&ctx.fleet.index, Scope::current());
        overrides
            .all_batches(ctx)
            .par_iter_mut()
            .enumerate()
            .with_min_len(2 * LANES)
            .for_each_init(Vec::new, |keys, (at, overrides)| {
                scope.checkpoint();
                if ctx.schedule.lanes(at) == 0 {
                    return;
                }
                let (batch, bounds) = (&index.batches()[at], index.places().bounds(at));
                self.index.find(ctx.fleet, at, keys);
                let sources = keys.iter().map(|&key| &self.sources[key]);
                for source in sources.filter(|source| source.may_reach(bounds)) {
                    for slot in (0..batch.len()).map(|lane| Slot::new(at, lane)) {
                        if source.members.contains(ctx.fleet.id(slot))
                            && !ctx.fleet.mode(slot).is_pattern()
                        {
                            overrides.change(slot.lane(), |steering| {
                                let roams = ctx.fleet.mode(slot).group().is_none()
                                    && steering.goal_weight > 0.0;
                                let push = source.push(
                                    batch.position(slot.lane()),
                                    ctx.fleet.course(slot),
                                    roams,
                                );
                                steering.desired +=
                                    push * (PUSH * ctx.fleet.tuning(slot).cruise_mps);
                            });
                        }
                    }
                }
            });
    }
}
