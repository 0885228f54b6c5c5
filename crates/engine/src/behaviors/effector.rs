//! Effectors: seek, flee (Reynolds 1999) and a steady push, added to whatever else steers a drone.

use glam::{DVec3, Vec2, Vec3};
use rayon::prelude::*;
use swarmtrack_model::{DroneId, Effect, Effector, Members};
use swarmtrack_spatial::{Bounds, LANES, Slot};

use super::context::BehaviorContext;
use super::overrides::Overrides;
use super::wind::toward;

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
    sources: Vec<Source>,
    /// How many entries the roster had when the selections were looked up.
    known_entries: Option<usize>,
}

impl Effectors {
    pub fn all(&self) -> impl Iterator<Item = &Effector> {
        self.sources.iter().map(|source| &source.effector)
    }

    /// If it selects a group, `group` is that group's drones now. It keeps acting on those.
    pub fn add(&mut self, effector: Effector, group: Vec<DroneId>) {
        let direction = match effector.effect {
            Effect::Direction { toward_deg } => toward(toward_deg).extend(0.0),
            Effect::Attract | Effect::Repel => Vec3::ZERO,
        };
        self.sources.push(Source { effector, members: Members::Drones(group), direction });
        self.known_entries = None;
    }

    pub fn remove(&mut self, name: &str) {
        self.sources.retain(|source| source.effector.name != name);
    }

    pub(super) fn steer(&mut self, ctx: BehaviorContext, overrides: &mut Overrides) {
        if self.sources.is_empty() {
            return;
        }
        // A name may come to mean drones later, when those are spawned.
        let roster = &ctx.fleet.roster;
        if self.known_entries.replace(roster.entries().len()) != Some(roster.entries().len()) {
            for source in self.sources.iter_mut().filter(|it| !it.effector.select.needs_groups()) {
                source.members = Members::of(&source.effector.select, roster, &|_| Vec::new());
            }
        }
        let index = &ctx.fleet.index;
        overrides.batches(ctx).par_iter_mut().enumerate().with_min_len(2 * LANES).for_each(
            |(at, overrides)| {
                let (batch, bounds) = (&index.batches()[at], index.places().bounds(at));
                for source in self.sources.iter().filter(|source| source.may_reach(bounds)) {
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
            },
        );
    }
}
