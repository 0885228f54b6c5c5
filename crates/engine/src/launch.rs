//! Brings flocks into the world.

use std::fmt;
use std::sync::Arc;

use glam::{DVec3, Vec3};
use swarmtrack_kernel::Body;
use swarmtrack_model::{DroneId, FlockId, FlockSpec, Start};

use crate::World;
use crate::guard::Fallback;
use crate::pilots::Pilot;
use crate::placement::{Ground, NoRoom, Packing, Placed, Request};
use crate::profile::Profile;

/// Why a mission cannot start.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StartError {
    /// The position in the mission's `flocks` of the entry at fault.
    pub entry: usize,
    /// The field of that entry to change.
    pub field: &'static str,
    /// What is wrong, and the fix.
    pub message: String,
}

impl fmt::Display for StartError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "flocks[{}].{}: {}", self.entry, self.field, self.message)
    }
}

impl std::error::Error for StartError {}

/// One copy of one entry, on its way into the air.
struct Launch<'a> {
    entry: usize,
    flock: FlockId,
    profile: u32,
    route: Arc<[DVec3]>,
    request: Request<'a>,
}

impl World {
    pub(crate) fn launch_mission(&mut self, specs: &[FlockSpec]) -> Result<(), StartError> {
        let is_only = matches!(specs, [only] if only.copies == 1);
        let mut launches = Vec::new();
        for (entry, spec) in specs.iter().enumerate() {
            let flocks = Arc::make_mut(&mut self.roster).enroll(spec);
            let profile = self.profiles.intern(Profile::of(spec));
            let fallback = Fallback::of(&self.profiles, profile);
            let route: Arc<[DVec3]> = spec.route.as_slice().into();
            let dice = self.dice.named(&spec.name);
            launches.extend((0..).zip(flocks).map(|(copy, flock)| Launch {
                entry,
                flock: FlockId(flock),
                profile,
                route: Arc::clone(&route),
                request: Request {
                    spec,
                    copy,
                    dice: dice.numbered(copy.into()),
                    fallback,
                    is_only,
                },
            }));
        }
        // Those with the least freedom choose first.
        launches.sort_by_key(|launch| match launch.request.spec.start {
            _ if launch.request.is_pinned() => 0,
            Start::At(_) => 1,
            Start::Within(_) => 2,
            Start::Seeded => 3,
        });

        let mut placed = self.place(&launches, Packing::Easy);
        for packing in [Packing::Close, Packing::Tight] {
            if matches!(placed, Err((_, NoRoom::Full))) {
                placed = self.place(&launches, packing);
            }
        }
        let placed = placed.map_err(|(at, why)| self.explain(&launches[at], why))?;
        self.take_off(&launches, placed);
        Ok(())
    }

    fn place(&self, launches: &[Launch], packing: Packing) -> Result<Vec<Placed>, (usize, NoRoom)> {
        let drone_count = launches.iter().map(|launch| launch.request.spec.size as usize).sum();
        let mut ground = Ground::new(self.guard.terms, packing, drone_count);
        for (at, launch) in launches.iter().enumerate() {
            ground.place(&launch.request).map_err(|why| (at, why))?;
        }
        Ok(ground.finish())
    }

    /// `placed` has the drones of the launches in order.
    fn take_off(&mut self, launches: &[Launch], placed: Vec<Placed>) {
        let (mut bodies, mut pilots) =
            (Vec::with_capacity(placed.len()), Vec::with_capacity(placed.len()));
        let mut placed = placed.into_iter();
        for Launch { flock, profile, route, request, .. } in launches {
            let squad = self.squads.form(route, request.spec.at_end);
            let (kind, dice) = (self.profiles.kind(*profile), request.dice.named("wander"));
            for (number, drone) in (1..=request.spec.size).zip(&mut placed) {
                bodies.push(Body { position: drone.position, velocity: drone.velocity, kind });
                pilots.push(Pilot {
                    id: DroneId { flock: *flock, number },
                    key: dice.numbered(number.into()).bits(),
                    profile: *profile,
                    squad,
                    course: drone.course,
                    accel: Vec3::ZERO,
                });
            }
        }
        drop(placed);
        self.fleet.add(&bodies, &pilots);
    }

    fn explain(&self, launch: &Launch, why: NoRoom) -> StartError {
        let name = self.roster.flock_name(launch.flock);
        let apart_m = self.guard.terms.min_separation_m;
        let (field, message) = match why {
            NoRoom::SpotTaken => (
                "start",
                format!(
                    "{name} would start within min_separation_m ({apart_m} m) of another drone; move one of them"
                ),
            ),
            NoRoom::Outside => (
                "start",
                format!(
                    "{name} would start outside the airspace; move it, or enlarge the airspace"
                ),
            ),
            NoRoom::Full => (
                "size",
                format!(
                    "the airspace has no room for the {} drones of {name} at min_separation_m ({apart_m} m); \
                     fly fewer drones, lower min_separation_m, or enlarge the airspace",
                    launch.request.spec.size
                ),
            ),
        };
        StartError { entry: launch.entry, field, message }
    }
}
