//! One drone's start, and its tests against the walls.

use glam::{DVec2, DVec3, Vec2, Vec3};
use swarmtrack_model::Ignores;

use super::request::{NoRoom, PlacementRequest};
use crate::params::{Params, WALL_MARGIN_M};
use crate::safety::{Fallback, Trajectory, in_the_way, stays_inside};
use crate::zones::Zones;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Placed {
    pub position: DVec3,
    pub velocity: Vec3,
    pub course: Vec2,
    pub(super) fallback: Fallback,
    pub(super) ignores: Ignores,
}

impl Placed {
    pub(super) fn new(
        request: &PlacementRequest,
        position: DVec3,
        velocity: DVec3,
        course: DVec2,
    ) -> Self {
        let (fallback, ignores) = (request.fallback, request.spec.ignores);
        Self { position, velocity: velocity.as_vec3(), course: course.as_vec2(), fallback, ignores }
    }

    pub(super) fn trajectory(&self) -> Trajectory {
        Trajectory::new(self.position, self.velocity, self.fallback)
    }

    /// Whether it is `margin_m` inside the airspace, and could stay inside. A multirotor can, if slowed.
    pub(super) fn fits(&self, Params { limits, dt, .. }: &Params, margin_m: f64) -> bool {
        self.ignores.airspace
            || (limits.room_m(self.position).min_element() >= margin_m
                && (self.fallback.turn.is_none() || stays_inside(limits, self.trajectory(), *dt)))
    }

    /// Whether it could keep clear of the zones. A multirotor can wherever it could hover.
    pub(super) fn check_zones(&self, zones: &Zones, dt: f32) -> Result<(), NoRoom> {
        let velocity = if self.fallback.turn.is_some() { self.velocity } else { Vec3::ZERO };
        let obstacle =
            in_the_way(zones.view(self.ignores), Self { velocity, ..*self }.trajectory(), dt);
        obstacle.map_or(Ok(()), |it| Err(NoRoom::TooClose(it.to_string())))
    }

    /// The same with a margin. With `center`, it must also be in sight of that, so that a flock does
    /// not start on both sides of a wall.
    pub(super) fn is_free(&self, zones: &Zones, center: Option<DVec3>, dt: f32) -> bool {
        let view = zones.view(self.ignores);
        view.is_clear(self.position, self.position, 2.0 * WALL_MARGIN_M)
            && center.is_none_or(|center| view.is_clear(center, self.position, 1e-3))
            && self.check_zones(zones, dt).is_ok()
    }

    /// Slows it until it can stop inside the airspace and short of every zone. Returns whether it had to.
    pub(super) fn slow_for_walls(
        &mut self,
        zones: &Zones,
        &Params { limits, dt, .. }: &Params,
    ) -> bool {
        let (wanted, (low, high)) = (self.velocity, self.trajectory().sweep(dt));
        let is_far = [low, high].iter().all(|&corner| {
            limits.room_m(low.abs().max(high.abs()).with_z(corner.z)).min_element() > 1.0
        });
        while !is_far
            && !self.ignores.airspace
            && !stays_inside(&limits, self.trajectory(), dt)
            && self.slow()
        {}
        let view = zones.view(self.ignores);
        while !zones.obstacles.is_empty()
            && in_the_way(view, self.trajectory(), dt).is_some()
            && self.slow()
        {}
        self.velocity != wanted
    }

    /// Takes a step off its speed. Returns false if it already stands still, or is a wing.
    pub(super) fn slow(&mut self) -> bool {
        let can_slow = self.fallback.turn.is_none() && self.velocity != Vec3::ZERO;
        if can_slow {
            self.velocity =
                if self.velocity.length() > 1.0 { self.velocity * 0.8 } else { Vec3::ZERO };
        }
        can_slow
    }
}
