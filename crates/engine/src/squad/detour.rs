//! A squad's way to its next waypoint, past the zones and inside the boundary.

use std::sync::Arc;

use glam::DVec3;
use swarmtrack_airspace::{Berth, Blocked, Needs, ObstacleId, Planner, View, Way};
use swarmtrack_model::{Footprint, Ignores};

use super::Muster;
use crate::guard::{Terms, Walls};
use crate::profile::{Profile, Profiles};
use crate::zoning::Zoning;

/// The least that a multirotor's way keeps from a wall. A gap of three times this is always open.
const LEAST_M: f64 = 1.5;

/// A squad that is cut off looks for a way again this often, besides whenever the zones change.
const RETRY_S: f64 = 10.0;

/// What the planner has to know of some drones that fly together.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Traveler {
    pub footprint: Footprint,
    pub cruise_mps: f64,
    pub climb_mps: f64,
    pub turn_mps2: f64,
    /// The radius of its wings' fallback, or 0.
    pub ring_m: f64,
    pub ignores: Ignores,
}

impl Traveler {
    pub fn of(profiles: &Profiles, profile: &Profile, count: u32, terms: &Terms) -> Self {
        Self {
            footprint: profiles.footprint(profile, count),
            cruise_mps: profile.speed_mps,
            climb_mps: profile.airframe.max_climb_mps,
            turn_mps2: profile.airframe.max_turn_mps2(),
            ring_m: profile.airframe.wing.map_or(0.0, |_| profile.speed_mps * terms.turn.radius_s),
            ignores: profile.ignores,
        }
    }

    fn mustered(muster: &Muster, footprint: Footprint) -> Self {
        Self {
            footprint,
            cruise_mps: muster.cruise_mps.into(),
            climb_mps: muster.climb_mps.into(),
            turn_mps2: muster.turn_mps2.into(),
            ring_m: muster.ring_m.into(),
            ignores: muster.ignores,
        }
    }

    /// A wing's circle may lie to either side of its way, so it needs twice that radius on both.
    pub fn needs(&self, walls: &Walls) -> Needs {
        let Footprint { radius_m, half_height_m } = self.footprint;
        let berth = |side_m: f64, height_m: f64| Berth {
            side_m: (side_m + 2.1 * self.ring_m).ceil(),
            height_m,
        };
        Needs {
            berths: [
                berth(radius_m + 15.0 + 0.3 * self.ring_m, half_height_m.min(15.0).ceil() + 4.0),
                berth((0.5 * radius_m + 6.0).min(14.0), 4.0),
                Berth { side_m: LEAST_M + (2.1 * self.ring_m).ceil(), height_m: LEAST_M },
            ],
            steepness: (self.cruise_mps / (0.85 * self.climb_mps)).max(1.0).ceil(),
            limits: walls.limits(self.ignores),
        }
    }

    /// How far along its way a drone looks for the point to steer for.
    pub fn lead_m(&self) -> f64 {
        let turn_m = self.cruise_mps * self.cruise_mps / self.turn_mps2;
        (3.0 * self.cruise_mps).max(if self.ring_m > 0.0 { 2.2 } else { 1.2 } * turn_m).max(6.0)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Detour {
    /// The state of the zones that it was planned for.
    newest: ObstacleId,
    pub traveler: Traveler,
    pub way: Arc<Way>,
    /// Ways to the same end, for drones that cannot see that one.
    pub branches: Vec<Arc<Way>>,
    /// Whether the way is one straight leg with room for the whole squad.
    pub is_open: bool,
    /// Whether each drone follows the way on its own. Otherwise only those that a wall has cut off do.
    pub is_guided: bool,
    /// The mean over its drones of what is left of the way, and how far they are to its left and above it.
    pub left_m: f64,
    pub aside_m: f64,
    pub above_m: f64,
    /// How much of `left_m` is for getting back to the way. The arms of a V are far from it.
    pub astray_m: f64,
    /// If there is no way, the squad waits where it is. This counts down to the next try.
    pub waiting_s: Option<f64>,
}

impl Detour {
    /// Plans for a squad that makes for `goal`. With the detour comes what cut the squad off, if anything.
    pub fn plan(
        goal: DVec3,
        (muster, footprint): (&Muster, Footprint),
        zoning: &Zoning,
        walls: &Walls,
        planner: &mut Planner,
    ) -> (Self, Option<Blocked>) {
        let traveler = Traveler::mustered(muster, footprint);
        let (view, needs) = (zoning.view(muster.ignores), traveler.needs(walls));
        let wide_m = needs.berths[0].side_m;
        // A squad's center may be in a zone, or beyond a wall, that none of its drones is.
        let start = if view.is_clear(muster.center(), muster.member, 0.01) {
            muster.center()
        } else {
            muster.member
        };
        let start = outside(view, start, wide_m, &needs);
        let goal = outside(view, goal, wide_m, &needs);
        let roomy =
            view.open_spot(goal, 1.0 + (0.5 * footprint.radius_m).min(25.0), needs.limits.radius_m);
        let planned = planner.plan(view, start, roomy.unwrap_or(goal), &needs);
        let way = planned.clone().unwrap_or_else(|_| Arc::new(Way::new(vec![start], LEAST_M)));
        let is_open = way.points().len() == 2 && view.is_clear(start, way.end(), wide_m);
        let detour = Self {
            newest: zoning.obstacles.newest(),
            traveler,
            branches: Vec::new(),
            is_open,
            is_guided: !is_open && planned.is_ok(),
            left_m: way.length_m(),
            aside_m: 0.0,
            above_m: 0.0,
            astray_m: 0.0,
            waiting_s: planned.is_err().then_some(RETRY_S),
            way,
        };
        (detour, planned.err())
    }

    /// Whether it must be planned again. Call it once a tick.
    pub fn is_stale(&mut self, zoning: &Zoning, dt: f64) -> bool {
        self.waiting_s = self.waiting_s.map(|waiting_s| waiting_s - dt);
        self.newest != zoning.obstacles.newest()
            || self.waiting_s.is_some_and(|left_s| left_s <= 0.0)
    }

    /// From the squad's center along the way, and as long as what is left of it.
    pub fn onward(&self, center: DVec3) -> Option<DVec3> {
        self.is_guided.then(|| {
            let (lead, _) = self.way.at(self.left_m - self.astray_m - self.traveler.lead_m());
            (lead - center).normalize_or_zero() * self.left_m
        })
    }
}

/// The point, or if a zone has closed over it, the nearest place outside.
fn outside(view: View, point: DVec3, margin_m: f64, needs: &Needs) -> DVec3 {
    view.off_the_wall(point).unwrap_or_else(|_| {
        let exit = |margin_m: f64| {
            // A level exit needs no room above or below.
            let (low_m, high_m) =
                (needs.limits.floor_m - margin_m / 2.0, needs.limits.ceiling_m + margin_m / 2.0);
            let limits =
                swarmtrack_airspace::Limits { floor_m: low_m, ceiling_m: high_m, ..needs.limits };
            let fits =
                |exit: &DVec3| (needs.limits.floor_m..=needs.limits.ceiling_m).contains(&exit.z);
            (view.way_out(point, (margin_m, LEAST_M), limits, needs.steepness).filter(fits))
                .or_else(|| view.exits(point, margin_m, limits, needs.steepness).find(fits))
        };
        exit(margin_m).or_else(|| exit(2.0 * LEAST_M)).unwrap_or(point)
    })
}
