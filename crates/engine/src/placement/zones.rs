//! Keeps starts out of the zones and inside the boundary.

use glam::DVec3;
use swarmtrack_airspace::Blocked;
use swarmtrack_model::Start;

use super::center::{self, Choice};
use super::crowd::slow;
use super::formation::Formation;
use super::{Ground, NoRoom, Placed, Request};
use crate::guard::{Walls, in_the_way};
use crate::random::Rng;
use crate::zoning::why_blocked;

/// How many centers are tried for a free one. The room that each must have falls to nothing halfway.
const TRIES: u32 = 600;

/// So many of those may turn out to have no way to the first waypoint.
const DEAD_ENDS: u32 = 12;

impl Ground<'_> {
    /// A center with room around it, and a way from it to the flock's first waypoint.
    pub(super) fn propose_free(
        &mut self,
        request: &Request,
        formation: &Formation,
        radius_m: f64,
        rng: &mut Rng,
    ) -> Result<Choice, NoRoom> {
        let (spec, walls) = (&*request.spec, &self.terms.walls);
        let view = self.zoning.view(spec.ignores);
        let boundary = self.zoning.boundary.as_deref().filter(|_| !spec.ignores.airspace);
        let refuse = |why| NoRoom::Zoned(why_blocked(&spec.name, 0, &why));
        let (mut why, mut dead_ends) = (NoRoom::Outside, 0);
        for attempt in 0..TRIES {
            let leave =
                center::Leave { origin: attempt == 0, boundary, sector: self.zoning.sector };
            let choice = center::propose(
                request,
                (walls, leave),
                formation,
                radius_m,
                &mut self.spiral.1,
                rng,
            )?;
            let center = choice.center;
            if self.zoning.obstacles.is_empty() || request.is_growth {
                return Ok(choice);
            }
            if choice.is_fixed && matches!(spec.start, Start::At(_)) {
                let center =
                    view.off_the_wall(center).map_err(|it| refuse(Blocked::Start(it.clone())))?;
                return Ok(Choice { center, ..choice });
            }
            let share =
                if choice.is_fixed { 0.0 } else { 1.0 - f64::from(2 * attempt) / f64::from(TRIES) };
            let room_m = (share * radius_m).max(1.0);
            let mut crowding = view.touching(center, center, room_m);
            if let Some(it) = crowding.find(|it| {
                it.spans(center.z - formation.half_height_m, center.z + formation.half_height_m)
            }) {
                why = refuse(Blocked::Start(it.clone()));
                continue;
            }
            let way = spec
                .route
                .first()
                .map(|&goal| self.planner.plan(view, center, goal, &request.traveler.needs(walls)));
            let Some(Err(blocked)) = way else { return Ok(choice) };
            dead_ends += 1;
            why = refuse(blocked);
            if dead_ends == DEAD_ENDS {
                break;
            }
        }
        Err(why)
    }

    /// Whether a drone could start there. A multirotor can wherever it could stand.
    pub(super) fn check_zones(&self, drone: &Placed) -> Result<(), NoRoom> {
        let mut path = drone.path();
        if path.fallback.turn.is_none() {
            path.velocity = glam::Vec3::ZERO;
        }
        match in_the_way(self.zoning.view(drone.ignores), path, self.terms.dt) {
            Some(it) => Err(NoRoom::TooClose(it.to_string())),
            None => Ok(()),
        }
    }

    /// Whether a spot of a formation is free. With `center`, it must also be in sight of that, so
    /// that a flock does not start on both sides of a wall.
    pub(super) fn is_free(&self, drone: &Placed, center: Option<DVec3>) -> bool {
        let (view, position) = (self.zoning.view(drone.ignores), drone.position);
        view.is_clear(position, position, 2.0 * Walls::MARGIN_M)
            && center.is_none_or(|center| view.is_clear(center, position, 1e-3))
            && self.check_zones(drone).is_ok()
    }

    /// Slows the drones from `first` on until they can stop short of every zone. Returns whether
    /// any had to be.
    pub(super) fn slow_for_zones(&mut self, first: usize) -> bool {
        let mut is_slowed = false;
        for drone in self.drones[first..].iter_mut().filter(|_| !self.zoning.obstacles.is_empty()) {
            let view = self.zoning.view(drone.ignores);
            while in_the_way(view, drone.path(), self.terms.dt).is_some() && slow(drone) {
                is_slowed = true;
            }
        }
        is_slowed
    }
}
