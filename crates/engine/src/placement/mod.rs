//! Where and how fast drones appear, such that the guard's invariant holds from their first tick.
//!
//! Positions come first, as if everyone stood still. Speeds come second, and are lowered only where
//! a drone could not otherwise stop in time.

mod center;
mod claims;
mod crowd;
mod file;
mod formation;
mod zones;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use glam::{DVec2, DVec3, Vec2, Vec3};
use rstar::RTree;
use rstar::primitives::{GeomWithData, Rectangle};
use swarmtrack_airspace::Planner;
use swarmtrack_model::{FlockSpec, Ignores, Pattern, Refusal, Start};

use self::claims::Claim;
use self::crowd::Crowd;
use self::formation::Formation;
pub(crate) use self::formation::Packing;
use crate::fleet::Fleet;
use crate::guard::{Fallback, Guard, Path, Terms, Walls};
use crate::pattern::{Script, Track};
use crate::profile::Profiles;
use crate::random::Rng;
use crate::squad::Traveler;
use crate::zoning::Zoning;

/// How many centers a flock tries before it settles for one among other flocks.
const CENTER_TRIES: usize = 24;

/// One flock to place.
pub(crate) struct Request<'a> {
    pub spec: Cow<'a, FlockSpec>,
    /// From 0.
    pub copy: u32,
    pub rng: Rng,
    /// How often it has found no room.
    pub attempt: u32,
    pub fallback: Fallback,
    /// Whether it is the mission's only flock.
    pub is_only: bool,
    /// Whether it is one drone that starts exactly at its place.
    pub is_pinned: bool,
    /// Whether its drones join a flock that is in the air.
    pub is_growth: bool,
    pub traveler: Traveler,
}

/// The drones that are already in the air.
#[derive(Clone, Copy)]
pub(crate) struct Flying<'a> {
    pub fleet: &'a Fleet,
    pub profiles: &'a Profiles,
}

impl Flying<'_> {
    /// The fallbacks of one batch's drones, less those that the guard keeps nobody from.
    fn paths(self, at: usize) -> impl Iterator<Item = Path> {
        let (batch, pilots) = (&self.fleet.index.batches()[at], &self.fleet.pilots[at]);
        let lanes = (0..batch.len())
            .filter(move |&lane| !self.profiles.get(pilots.profile[lane]).ignores.drones);
        lanes.map(move |lane| {
            Path::new(
                batch.position(lane),
                batch.velocity.get(lane),
                self.profiles.fallback(pilots.profile[lane]),
            )
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum NoRoom {
    /// By a zone or the boundary.
    Zoned(Refusal),
    /// To the obstacle with this name.
    TooClose(String),
    SpotTaken,
    Outside,
    Full,
}

/// One drone's start.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placed {
    pub position: DVec3,
    pub velocity: Vec3,
    pub course: Vec2,
    fallback: Fallback,
    ignores: Ignores,
}

/// Everything that has been placed, in order.
pub(crate) struct Takeoff {
    pub drones: Vec<Placed>,
    /// One for each flock that flies a pattern.
    pub scripts: Vec<Script>,
}

impl Placed {
    fn new(request: &Request, position: DVec3, velocity: DVec3, course: DVec2) -> Self {
        Self {
            position,
            velocity: velocity.as_vec3(),
            course: course.as_vec2(),
            fallback: request.fallback,
            ignores: request.spec.ignores,
        }
    }

    /// Whether it is `margin_m` inside the airspace, and could stay inside. A multirotor can, if slowed.
    fn fits(&self, terms: &Terms, margin_m: f64) -> bool {
        self.ignores.airspace
            || (terms.walls.room_m(self.position).min_element() >= margin_m
                && (self.fallback.turn.is_none() || terms.walls.admit(self.path(), terms.dt)))
    }

    fn path(&self) -> Path {
        Path::new(self.position, self.velocity, self.fallback)
    }
}

/// The airspace while it is being filled.
///
/// A flock whose disk touches no other needs no test drone by drone, and that is almost every one.
pub(crate) struct Ground<'a> {
    flying: Option<Flying<'a>>,
    terms: Terms,
    zoning: &'a Zoning,
    planner: Planner,
    packing: Packing,
    drones: Vec<Placed>,
    /// The drones of flocks that fitted only in part. Others may refer to them, so they go last.
    abandoned: Vec<Range<usize>>,
    scripts: Vec<Script>,
    /// The name of the last entry with a pattern, and what its copies share.
    last_track: Option<(String, Arc<Pattern>, Arc<Track>)>,
    claims: Vec<Claim>,
    disks: RTree<GeomWithData<Rectangle<[f64; 2]>, usize>>,
    crowd: Crowd,
    /// The last flock's, which its copies use again.
    formation: Option<Formation>,
    /// How far out the copies of each entry have spiraled from their place.
    spiral: (String, u32),
    /// How many more spots may be tried before the airspace counts as full.
    tries_left: usize,
}

impl<'a> Ground<'a> {
    pub fn new(guard: &'a Guard, packing: Packing, flying: Option<Flying<'a>>) -> Self {
        let terms = guard.terms;
        let claims = flying.map_or_else(Vec::new, |flying| Claim::of_all(flying, &terms));
        Self {
            flying,
            terms,
            zoning: &guard.zoning,
            planner: Planner::default(),
            packing,
            drones: Vec::new(),
            abandoned: Vec::new(),
            scripts: Vec::new(),
            last_track: None,
            disks: RTree::bulk_load(
                claims.iter().enumerate().map(|(at, claim)| claim.square(at)).collect(),
            ),
            claims,
            crowd: Crowd::new(terms),
            formation: None,
            spiral: (String::new(), 0),
            tries_left: 0,
        }
    }

    /// Bounds the search for the next so many drones.
    pub fn allow(&mut self, spare_tries: usize, drone_count: usize) {
        self.tries_left = spare_tries + 12 * drone_count;
        self.drones.reserve(drone_count);
    }

    /// Finds a spot for each drone of a flock.
    pub fn place(&mut self, request: &Request) -> Result<(), NoRoom> {
        let mut rng = request.rng.named("start").numbered(request.attempt.into());
        let mut formation =
            Formation::reuse(self.formation.take(), &request.spec, &self.terms, self.packing);
        let cruise =
            Path::new(DVec3::ZERO, Vec3::X * request.spec.speed_mps as f32, request.fallback);
        let padding_m = cruise.reach_m(self.terms.dt) + self.terms.min_separation_m / 2.0 + 0.1;
        let (center, is_clear) =
            self.choose_center(request, &formation, formation.radius_m + padding_m, &mut rng)?;

        let course = heading(&request.spec, center, &mut rng);
        let drone =
            Placed::new(request, center, (course * request.spec.speed_mps).extend(0.0), course);
        let first = self.drones.len();
        let outcome = if let Some(pattern) = &request.spec.pattern {
            let start = if let Start::At(place) = request.spec.start { place } else { center };
            self.line_up(request, pattern, start, padding_m).map(|script| self.scripts.push(script))
        } else if request.is_pinned {
            self.pin(drone, padding_m).map(|()| self.stake(center.truncate(), first, padding_m))
        } else {
            let filled = self.fill(
                drone,
                request.spec.size as usize,
                &mut formation,
                is_clear,
                padding_m,
                rng,
            );
            filled.map(|()| self.stake(center.truncate(), first, padding_m))
        };
        self.formation = Some(formation);
        outcome.inspect_err(|_| self.abandoned.push(first..self.drones.len()))
    }

    /// The drones of every flock that was placed, in order, at speeds that are safe.
    pub fn finish(mut self) -> Takeoff {
        self.crowd.settle_speeds(&mut self.drones);
        for drones in self.abandoned.into_iter().rev() {
            self.drones.drain(drones);
        }
        Takeoff { drones: self.drones, scripts: self.scripts }
    }

    /// A center, and whether a disk of this radius around it is clear of other flocks.
    fn choose_center(
        &mut self,
        request: &Request,
        formation: &Formation,
        radius_m: f64,
        rng: &mut Rng,
    ) -> Result<(DVec3, bool), NoRoom> {
        if self.spiral.0 != request.spec.name {
            self.spiral = (request.spec.name.clone(), 0);
        }
        let mut center = DVec3::ZERO;
        for _ in 0..CENTER_TRIES {
            let choice = self.propose_free(request, formation, radius_m, rng)?;
            center = choice.center;
            if self.claims_near(center.truncate(), radius_m).next().is_none() {
                return Ok((center, true));
            }
            if choice.is_fixed {
                break;
            }
        }
        Ok((center, false))
    }

    fn pin(&mut self, drone: Placed, padding_m: f64) -> Result<(), NoRoom> {
        // A stated place may lie on a wall, give or take the rounding of its projection.
        if !drone.fits(&self.terms, -1e-3) {
            return Err(NoRoom::Outside);
        }
        self.check_zones(&drone)?;
        self.list_claims_near(drone.position.truncate(), padding_m);
        if !self.crowd.has_room(&self.drones, &drone, self.terms.min_separation_m - 1e-6) {
            return Err(NoRoom::SpotTaken);
        }
        self.drones.push(drone);
        Ok(())
    }

    /// Takes the formation's spots from its center outward, passing over those that are not free.
    fn fill(
        &mut self,
        model: Placed,
        size: usize,
        formation: &mut Formation,
        is_clear: bool,
        padding_m: f64,
        rng: Rng,
    ) -> Result<(), NoRoom> {
        let layout =
            formation.lay_out(model.position, model.course.as_dvec2(), model.ignores.airspace, rng);
        let center = model.position.truncate();
        let wanted = self.drones.len() + size;
        let open_m = self
            .zoning
            .view(model.ignores)
            .clearance_m(model.position, 2.0 * (formation.radius_m + padding_m));
        // Where little is in sight of the center, the flock spills around the corners.
        let in_sight = if open_m > 0.0 { 8 * size + 300 } else { 0 };
        let mut listed_m = if is_clear { formation.radius_m } else { -1.0 };
        for number in 0.. {
            if self.drones.len() == wanted {
                break;
            }
            self.tries_left = self.tries_left.checked_sub(1).ok_or(NoRoom::Full)?;
            let position = formation.spot(&layout, number, self.tries_left).ok_or(NoRoom::Full)?;
            let drone = Placed { position, ..model };
            if !drone.fits(&self.terms, Walls::MARGIN_M) {
                continue;
            }
            let range_m = position.truncate().distance(center);
            if !self.zoning.obstacles.is_empty()
                && position.distance(model.position) + padding_m + 2.0 > open_m
                && !self.is_free(&drone, (number < in_sight).then_some(model.position))
            {
                continue;
            }
            if range_m > listed_m {
                listed_m = 1.5 * range_m.max(formation.radius_m);
                self.list_claims_near(center, listed_m + padding_m);
            }
            if (is_clear && range_m <= formation.radius_m)
                || self.crowd.has_room(&self.drones, &drone, formation.clearance_m)
            {
                self.drones.push(drone);
            }
        }
        Ok(())
    }
}

/// The stated heading, or toward the first waypoint that lies elsewhere, or one by the seed.
fn heading(spec: &FlockSpec, center: DVec3, rng: &mut Rng) -> DVec2 {
    if let Some(heading_deg) = spec.heading_deg {
        let (east, north) = libm::sincos(heading_deg.to_radians());
        return DVec2::new(east, north);
    }
    let mut legs = spec.route.iter().map(|waypoint| (*waypoint - center).truncate());
    legs.find(|leg| leg.length() > 1.0).map_or_else(|| rng.direction(), DVec2::normalize)
}
