//! Where and how fast drones appear, such that the guard's invariant holds from their first tick.
//!
//! Positions come first, as if everyone stood still. Speeds come second, and are lowered only where
//! a drone could not otherwise stop in time.

mod center;
mod crowd;
mod free_center;
mod lattice;
mod occupancy;
mod pads;
mod pattern;
mod placed;
mod request;

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use glam::{DVec3, Vec3};
use swarmtrack_airspace::Planner;
use swarmtrack_model::{Rng, Start};

pub(crate) use self::center::scatter_in;
use self::free_center::propose_free;
use self::lattice::Lattice;
pub(crate) use self::lattice::Packing;
use self::occupancy::Occupancy;
use self::pads::Pads;
pub(crate) use self::pads::{check_pads, no_pads};
use self::pattern::SharedTrack;
use self::placed::Placed;
use self::request::heading;
pub(crate) use self::request::{NoRoom, PlacementRequest};
use crate::fleet::Fleet;
use crate::navigation::PatternGroup;
use crate::params::{Params, WALL_MARGIN_M};
use crate::safety::Trajectory;
use crate::spots::Spots;
use crate::zones::Zones;

/// How many centers a flock tries before it settles for one among other flocks.
const CENTER_TRIES: usize = 24;

/// Everything that has been placed, in order.
pub(crate) struct Placement {
    pub drones: Vec<Placed>,
    /// One for each flock that flies a pattern.
    pub pattern_groups: Vec<PatternGroup>,
    /// See [`Spots::used_pads`].
    pub used_pads: BTreeMap<[u64; 2], u32>,
}

/// Places flock after flock, among the drones that are in the air already.
pub(crate) struct Placer<'a> {
    taken: Occupancy<'a>,
    pads: Pads<'a>,
    planner: Planner,
    packing: Packing,
    /// The drones of flocks that fitted only in part. Others may refer to them, so they are removed last.
    abandoned: Vec<Range<usize>>,
    pattern_groups: Vec<PatternGroup>,
    /// The last flock's, which its copies use again.
    last_track: Option<SharedTrack>,
    /// The latest lattice of each size, since copies of one entry may differ in size.
    lattices: HashMap<u32, Lattice>,
    /// An entry's name, and how far out its copies have spiraled from their stated start.
    spiral: (String, u32),
    /// How many more spots may be tried before the airspace counts as full.
    tries_left: usize,
}

impl<'a> Placer<'a> {
    pub fn new(
        (fleet, spots): (&'a Fleet, &'a Spots),
        zones: &'a Zones,
        params: Params,
        packing: Packing,
    ) -> Self {
        let (planner, abandoned, pattern_groups, last_track, lattices, spiral) = Default::default();
        let taken = Occupancy::new(fleet, zones, params);
        Self {
            taken,
            pads: Pads::new(spots, &params),
            planner,
            packing,
            abandoned,
            pattern_groups,
            last_track,
            lattices,
            spiral,
            tries_left: 0,
        }
    }

    /// Bounds the search for the next so many drones.
    pub fn allow(&mut self, spare_tries: usize, drone_count: usize) {
        self.tries_left = spare_tries + 12 * drone_count;
        self.taken.drones.reserve(drone_count);
    }

    /// Finds a spot for each drone of a flock.
    pub fn place(&mut self, request: &PlacementRequest) -> Result<(), NoRoom> {
        swarmtrack_cancel::checkpoint();
        let mut rng = request.rng.named("start").numbered(request.attempt.into());
        let first = self.taken.drones.len();
        let outcome = match request.spec.takeoff {
            Some(_) => self.place_on_ground(request, &mut rng),
            None => self.place_in_air(request, rng),
        };
        outcome.inspect_err(|_| self.abandoned.push(first..self.taken.drones.len()))
    }

    fn place_on_ground(&mut self, request: &PlacementRequest, rng: &mut Rng) -> Result<(), NoRoom> {
        let home = self.pads.park(&mut self.taken, request, &mut self.tries_left, rng)?;
        if let Some(pattern) = &request.spec.pattern {
            let from = (pattern, request.spec.path_start(home));
            let (group, _) =
                pattern::line_up(&self.taken.params, &mut self.last_track, request, from);
            self.pattern_groups.push(group);
        }
        Ok(())
    }

    fn place_in_air(&mut self, request: &PlacementRequest, mut rng: Rng) -> Result<(), NoRoom> {
        let last = self.lattices.remove(&request.size);
        let mut lattice = Lattice::reuse(last, request, &self.taken.params, self.packing);
        let cruise =
            Trajectory::new(DVec3::ZERO, Vec3::X * request.speed_mps as f32, request.fallback);
        let padding_m =
            cruise.reach_m(self.taken.params.dt) + self.taken.params.min_separation_m / 2.0 + 0.1;
        let (center, is_clear) =
            self.choose_center(request, &lattice, lattice.radius_m + padding_m, &mut rng)?;

        let course = heading(&request.spec, center, &mut rng);
        let drone = Placed::new(request, center, (course * request.speed_mps).extend(0.0), course);
        let first = self.taken.drones.len();
        let outcome = if let Some(pattern) = &request.spec.pattern {
            let start = if let Start::At(place) = request.spec.start { place } else { center };
            let (group, drones) = pattern::line_up(
                &self.taken.params,
                &mut self.last_track,
                request,
                (pattern, start),
            );
            let pinned = drones.into_iter().try_for_each(|drone| self.taken.pin(drone, padding_m));
            pinned.map(|()| self.pattern_groups.push(group))
        } else if request.is_pinned {
            self.taken.pin(drone, padding_m)
        } else {
            let filled =
                self.fill(drone, request.size as usize, &mut lattice, is_clear, padding_m, rng);
            let clear_m = if is_clear { lattice.radius_m + padding_m } else { 0.0 };
            filled.map(|()| self.taken.claim_room(center.truncate(), first, padding_m, clear_m))
        };
        self.lattices.insert(request.size, lattice);
        outcome
    }

    /// The drones of every flock that was placed, in order, at speeds that are safe.
    pub fn finish(mut self) -> Placement {
        self.taken.crowd.settle_speeds(&mut self.taken.drones);
        for drones in self.abandoned.into_iter().rev() {
            self.taken.drones.drain(drones);
        }
        Placement {
            drones: self.taken.drones,
            pattern_groups: self.pattern_groups,
            used_pads: self.pads.new.used_pads,
        }
    }

    /// A center, and whether a disk of this radius around it is clear of other flocks.
    fn choose_center(
        &mut self,
        request: &PlacementRequest,
        lattice: &Lattice,
        radius_m: f64,
        rng: &mut Rng,
    ) -> Result<(DVec3, bool), NoRoom> {
        if self.spiral.0 != request.spec.name {
            self.spiral = (request.spec.name.clone(), 0);
        }
        let mut center = DVec3::ZERO;
        for _ in 0..CENTER_TRIES {
            let choice = propose_free(
                (self.taken.zones, &self.taken.params.limits),
                &mut self.planner,
                &mut self.spiral.1,
                request,
                lattice,
                radius_m,
                rng,
            )?;
            center = choice.center;
            if self.taken.claims_near(center.truncate(), radius_m).next().is_none() {
                return Ok((center, true));
            }
            if choice.is_fixed {
                break;
            }
        }
        Ok((center, false))
    }

    /// Takes the lattice's spots from its center outward, passing over those that are not free.
    fn fill(
        &mut self,
        template: Placed,
        size: usize,
        lattice: &mut Lattice,
        is_clear: bool,
        padding_m: f64,
        rng: Rng,
    ) -> Result<(), NoRoom> {
        let layout = lattice.lay_out(
            template.position,
            template.course.as_dvec2(),
            template.ignores.airspace,
            rng,
        );
        let center = template.position.truncate();
        let wanted = self.taken.drones.len() + size;
        let open_m = self
            .taken
            .zones
            .view(template.ignores)
            .clearance_m(template.position, 2.0 * (lattice.radius_m + padding_m));
        // Where little is in sight of the center, the flock spills around the corners.
        let in_sight = if open_m > 0.0 { 8 * size + 300 } else { 0 };
        let mut listed_m = if is_clear { lattice.radius_m } else { -1.0 };
        for number in 0.. {
            swarmtrack_cancel::checkpoint();
            if self.taken.drones.len() == wanted {
                break;
            }
            self.tries_left = self.tries_left.checked_sub(1).ok_or(NoRoom::Full)?;
            let position = lattice.spot(&layout, number, self.tries_left).ok_or(NoRoom::Full)?;
            let drone = Placed { position, ..template };
            if !drone.fits(&self.taken.params, WALL_MARGIN_M) {
                continue;
            }
            let range_m = position.truncate().distance(center);
            if !self.taken.zones.obstacles.is_empty()
                && position.distance(template.position) + padding_m + 2.0 > open_m
                && !drone.is_free(
                    self.taken.zones,
                    (number < in_sight).then_some(template.position),
                    self.taken.params.dt,
                )
            {
                continue;
            }
            if range_m > listed_m {
                listed_m = 1.5 * range_m.max(lattice.radius_m);
                self.taken.list_claims_near(center, listed_m + padding_m);
            }
            if (is_clear && range_m <= lattice.radius_m)
                || self.taken.crowd.has_room(&self.taken.drones, &drone, lattice.clearance_m)
            {
                self.taken.drones.push(drone);
            }
        }
        Ok(())
    }
}
