//! Brings flocks into the world and takes them out of it, each at its time.

mod error;
mod queue;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3};
use swarmtrack_model::{DroneId, EventKind, FlockId, FlockSpec, Start};
use swarmtrack_spatial::{Body, Slot};

pub use self::error::StartError;
pub(crate) use self::queue::Launches;
use self::queue::{Entry, Waiting};
use crate::World;
use crate::pilots::Pilot;
use crate::placement::{Flying, Ground, NoRoom, Packing, Request, Takeoff};
use crate::profile::Profile;
use crate::squad::Traveler;

/// A flock that finds no room tries again after a second, and then ever more rarely, up to this.
const LONGEST_WAIT_S: u64 = 8;

/// Drones on their way into the air.
struct Launch<'a> {
    waiting: Waiting,
    entry: usize,
    profile: u32,
    /// The squad of the flock that they join.
    squad: Option<u32>,
    request: Request<'a>,
}

impl World {
    /// Declares a flock. [`Self::launch_due`] brings it in.
    pub(crate) fn declare(&mut self, spec: &FlockSpec) {
        let flocks = Arc::make_mut(&mut self.roster).declare(spec);
        let profile = self.profiles.intern(Profile::of(spec));
        self.guard.terms.has_wings |= spec.airframe.wing.is_some();
        let entry =
            Entry { spec: Arc::new(spec.clone()), route: spec.route.as_slice().into(), profile };
        self.launches.add(entry, flocks, self.tick(), self.tick_hz);
    }

    /// Brings in the flocks that start with the mission. All of them must fit.
    pub(crate) fn launch_first(&mut self) -> Result<(), StartError> {
        let (due, entries) = (self.launches.take_due(0), self.launches.entries.clone());
        let launches = self.prepare(&due, &entries);
        let place = |packing| {
            let drone_count: usize =
                launches.iter().map(|launch| launch.request.spec.size as usize).sum();
            let mut ground = Ground::new(&self.guard, packing, None);
            ground.allow(500_000, drone_count);
            for launch in &launches {
                ground.place(&launch.request).map_err(|why| (launch, why))?;
            }
            Ok(ground.finish())
        };
        let mut placed = place(Packing::Easy);
        for packing in [Packing::Close, Packing::Tight] {
            if matches!(placed, Err((_, NoRoom::Full))) {
                placed = place(packing);
            }
        }
        let placed = placed.map_err(|(launch, why)| self.explain(launch, &why))?;
        self.take_off(&launches, placed);
        Ok(())
    }

    /// Brings in the flocks whose time has come, where there is room. The others wait.
    pub(crate) fn launch_due(&mut self) {
        let due = self.launches.take_due(self.tick());
        if due.is_empty() {
            return;
        }
        let entries = self.launches.entries.clone();
        let mut launches = self.prepare(&due, &entries);
        // Loose flocks that have found no room several times try to squeeze in.
        let packing = if due.iter().all(|waiting| waiting.failures % 4 == 3) {
            Packing::Close
        } else {
            Packing::Easy
        };
        let flying = Flying { fleet: &self.fleet, profiles: &self.profiles };
        let mut ground = Ground::new(&self.guard, packing, Some(flying));
        let (mut unlucky, mut full_entry) = (Vec::new(), None);
        launches.retain(|launch| {
            ground.allow(2000, launch.request.spec.size as usize);
            // After one copy has searched in vain, thousands more need not.
            let fits = full_entry != Some(launch.entry) && ground.place(&launch.request).is_ok();
            if !fits {
                full_entry = Some(launch.entry);
                unlucky.push(launch.waiting);
            }
            fits
        });
        let placed = ground.finish();
        self.take_off(&launches, placed);
        for waiting in unlucky {
            let wait_s = (1 + u64::from(waiting.failures) / 8).min(LONGEST_WAIT_S);
            let waiting = Waiting { failures: waiting.failures.saturating_add(1), ..waiting };
            self.launches.postpone(waiting, self.tick() + wait_s * u64::from(self.tick_hz));
        }
    }

    /// Takes out the flocks whose time is over.
    pub(crate) fn retire_due(&mut self) {
        let (ended, crowded_out) = self.launches.take_ended(self.tick());
        self.warnings.extend(self.crowding_warning(&crowded_out));
        if !ended.is_empty() {
            let slots = self
                .fleet
                .slots_where(|drone| ended.iter().any(|flocks| flocks.contains(&drone.flock.0)));
            self.despawn(&slots);
        }
    }

    /// In the order in which they choose their places: those with the least freedom first.
    fn prepare<'a>(&self, due: &[Waiting], entries: &'a [Entry]) -> Vec<Launch<'a>> {
        let mut members: BTreeMap<FlockId, Vec<Slot>> = due
            .iter()
            .filter(|waiting| waiting.growth.is_some())
            .map(|waiting| (waiting.flock, Vec::new()))
            .collect();
        if !members.is_empty() {
            for slot in self.fleet.index.slots() {
                members.entry(self.fleet.id(slot).flock).and_modify(|slots| slots.push(slot));
            }
        }
        let is_only = matches!(entries, [only] if only.spec.copies == 1);
        let launch = |&waiting: &Waiting| {
            let entry = self.roster.entry_index(waiting.flock);
            let (spec, copy) = (
                &*entries[entry].spec,
                waiting.flock.0 - self.roster.entries()[entry].flocks.start,
            );
            let (spec, profile, squad) = match waiting.growth {
                None => (Cow::Borrowed(spec), entries[entry].profile, None),
                Some(count) => {
                    // A flock that has gone in the meantime has nothing to grow onto.
                    let slots = &members[&waiting.flock];
                    // A pattern has no place for them, so they join a drone that is not on one.
                    let newest = (slots.iter().map(|&slot| self.fleet.pilot(slot)))
                        .filter(|pilot| !self.squads.is_pattern(pilot.squad))
                        .max_by_key(|pilot| pilot.id)?;
                    (
                        Cow::Owned(self.rear_guard(spec, count, slots, &newest)),
                        newest.profile,
                        Some(newest.squad),
                    )
                }
            };
            let request = Request {
                is_pinned: spec.size == 1
                    && copy == 0
                    && squad.is_none()
                    && matches!(spec.start, Start::At(_)),
                copy: if squad.is_none() { copy } else { 0 },
                rng: self.rng.named(&spec.name).numbered(copy.into()),
                attempt: waiting.failures,
                fallback: self.profiles.fallback(profile),
                is_only,
                is_growth: squad.is_some(),
                traveler: Traveler::of(
                    &self.profiles,
                    self.profiles.get(profile),
                    spec.size,
                    &self.guard.terms,
                ),
                spec,
            };
            Some(Launch { waiting, entry, profile, squad, request })
        };
        let mut launches: Vec<_> = due.iter().filter_map(launch).collect();
        launches.sort_by_key(|launch| match launch.request.spec.start {
            _ if launch.request.is_pinned => 0,
            Start::At(_) => 1,
            Start::Within(_) => 2,
            Start::Seeded => 3,
        });
        launches
    }

    /// So many drones like `newest`, just behind the flock in `slots` and at its velocity.
    fn rear_guard(
        &self,
        spec: &FlockSpec,
        count: u32,
        slots: &[Slot],
        newest: &Pilot,
    ) -> FlockSpec {
        let profile = self.profiles.get(newest.profile);
        let bodies = || slots.iter().map(|&slot| self.fleet.index.body(slot));
        let velocity = bodies().map(|body| body.velocity.as_dvec3().truncate()).sum::<DVec2>()
            / slots.len() as f64;
        let ahead = velocity.normalize_or(newest.course.as_dvec2()).extend(0.0);
        let center = bodies().map(|body| body.position).sum::<DVec3>() / slots.len() as f64;
        // From the member nearest the rear of the main body, since a flock may have split.
        let rear = center - ahead * self.profiles.footprint(profile, slots.len() as u32).radius_m;
        let last = bodies()
            .map(|body| body.position)
            .min_by(|one, other| one.distance(rear).total_cmp(&other.distance(rear)));
        let behind_m =
            0.5 * (profile.rules.spacing_m + self.profiles.footprint(profile, count).radius_m);
        let least_mps = profile.airframe.wing.map_or(0.0, |wing| wing.min_speed_mps);
        FlockSpec {
            start: Start::At(last.unwrap_or(rear) - ahead * behind_m),
            heading_deg: Some(libm::atan2(ahead.x, ahead.y).to_degrees()),
            speed_mps: velocity.length().max(least_mps),
            airframe: profile.airframe,
            rules: profile.rules,
            ignores: profile.ignores,
            ..FlockSpec::new(&spec.name, count)
        }
    }

    /// The takeoff has the launches' drones and scripts in order.
    fn take_off(&mut self, launches: &[Launch], Takeoff { drones: placed, scripts }: Takeoff) {
        let (mut bodies, mut pilots) =
            (Vec::with_capacity(placed.len()), Vec::with_capacity(placed.len()));
        let (mut placed, mut scripts) = (placed.into_iter(), scripts.into_iter());
        for &Launch {
            waiting: Waiting { flock, growth, .. },
            entry,
            profile,
            squad,
            ref request,
        } in launches
        {
            let Entry { spec, route, .. } = &self.launches.entries[entry];
            let squad =
                squad.unwrap_or_else(|| match spec.pattern.as_ref().and_then(|_| scripts.next()) {
                    Some(script) => self.squads.form_on(script),
                    None => self.squads.form(route, spec.at_end),
                });
            let (size, is_led) = (spec.size, spec.leader && spec.pattern.is_none());
            let numbers =
                growth.map_or(1..size + 1, |count| self.launches.number(flock, size, count));
            self.log.record(EventKind::Spawned, || {
                numbers.clone().map(|number| DroneId { flock, number }).collect()
            });
            match growth {
                Some(_) => self.admit_growth(flock, numbers.clone()),
                None if is_led => self.appoint_first(flock, numbers.clone()),
                None => {}
            }

            let (kind, rng) = (self.profiles.kind(profile), request.rng.named("wander"));
            for (number, drone) in numbers.zip(&mut placed) {
                bodies.push(Body { position: drone.position, velocity: drone.velocity, kind });
                let (id, key) = (DroneId { flock, number }, rng.numbered(number.into()).bits());
                pilots.push(Pilot {
                    id,
                    key,
                    profile,
                    squad,
                    course: drone.course,
                    accel: Vec3::ZERO,
                });
            }
        }
        drop(placed);
        if !bodies.is_empty() {
            self.fleet.add(&bodies, &pilots);
        }
    }
}
