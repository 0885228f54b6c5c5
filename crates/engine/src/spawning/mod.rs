//! Brings flocks in, flying or parked, and takes them out, each at its time.

mod error;
mod growth;
mod queue;

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use glam::{DVec3, Vec3};
use swarmtrack_model::{
    DroneId, FlightEventKind, FlockId, FlockSpec, FlocksWith, Rng, Roster, Start,
};
use swarmtrack_spatial::{Body, Slot};

pub use self::error::StartError;
pub(crate) use self::queue::SpawnQueue;
use self::queue::{PendingSpawn, SpawnEntry};
use crate::behaviors::Leaders;
use crate::events::EventLog;
use crate::fleet::{DroneState, FLOCK_KEY_BITS, Fleet, Mode, Profile, Trigger};
use crate::navigation::{GroupSpec, Navigation, Route};
use crate::params::Params;
use crate::placement::{NoRoom, Packing, Placement, PlacementRequest, Placer};
use crate::sorties::{Sorties, Warning};
use crate::spots::SpotKind;
use crate::zones::Zones;

/// A flock that finds no room tries again after a second, and then ever more rarely, up to this.
const LONGEST_WAIT_S: u64 = 8;

/// All that spawning and despawning read and change, at one tick.
pub(crate) struct Spawner<'a> {
    pub tick: u64,
    pub rng: Rng,
    pub params: &'a Params,
    pub zones: &'a Zones,
    pub queue: &'a mut SpawnQueue,
    pub fleet: &'a mut Fleet,
    pub navigation: &'a mut Navigation,
    pub leaders: &'a mut Leaders,
    pub sorties: &'a mut Sorties,
    pub events: &'a mut EventLog,
}

/// Drones of one flock that are being placed.
struct Spawn<'a> {
    pending: PendingSpawn,
    entry: usize,
    profile: u32,
    /// If they join a flock that is in the air, the drone whose mode they take.
    like: Option<DroneState>,
    request: PlacementRequest<'a>,
}

impl Spawner<'_> {
    /// Names a flock and queues it. [`Self::spawn_due`] brings it in.
    pub fn declare(&mut self, spec: &FlockSpec) {
        let flocks = Arc::make_mut(&mut self.fleet.roster).declare(spec);
        let profile = self.fleet.profiles.intern(Profile::of(spec));
        let entry = SpawnEntry {
            spec: Arc::new(spec.clone()),
            route: Route::new(&spec.route, &spec.waypoint_options, spec.at_end),
            profile,
        };
        if spec.flight_plan.is_some() {
            self.events.start_cues();
        }
        self.sorties.declare(Arc::clone(&entry.spec), entry.route.clone());
        self.queue.add(entry, flocks, self.tick, self.params);
    }

    /// Brings in the flocks that start with the mission. All of them must fit.
    pub fn spawn_first(&mut self) -> Result<(), StartError> {
        let (due, entries) = (self.queue.take_due(0), self.queue.entries.clone());
        let spawns = self.prepare(&due, &entries);
        let place = |packing| {
            let mut placer =
                Placer::new((self.fleet, &self.sorties.spots), self.zones, *self.params, packing);
            placer.allow(500_000, spawns.iter().map(|it| it.request.size as usize).sum());
            for spawn in &spawns {
                placer.place(&spawn.request).map_err(|why| (spawn, why))?;
            }
            Ok(placer.finish())
        };
        let mut placed = place(Packing::Easy);
        for packing in [Packing::Close, Packing::Tight] {
            if matches!(placed, Err((_, NoRoom::Full))) {
                placed = place(packing);
            }
        }
        let placed = placed.map_err(|(spawn, why)| {
            let name = self.fleet.roster.flock_name(spawn.pending.flock);
            let flock = (spawn.entry, &*name, spawn.request.size);
            error::explain(&why, flock, self.zones.sector, self.params.min_separation_m)
        })?;
        self.add_to_fleet(&spawns, placed);
        Ok(())
    }

    /// Brings in the flocks whose time has come, where there is room. The others wait.
    pub fn spawn_due(&mut self) {
        let due = self.queue.take_due(self.tick);
        if due.is_empty() {
            return;
        }
        let entries = self.queue.entries.clone();
        let mut spawns = self.prepare(&due, &entries);
        // Every fourth try packs the drones closer.
        let packing = if due.iter().all(|pending| pending.failures % 4 == 3) {
            Packing::Close
        } else {
            Packing::Easy
        };
        let mut placer =
            Placer::new((self.fleet, &self.sorties.spots), self.zones, *self.params, packing);
        let mut full_entry = None;
        spawns.retain(|spawn| {
            placer.allow(2000, spawn.request.size as usize);
            // After one copy has searched in vain, thousands more need not.
            let fits = full_entry != Some(spawn.entry) && placer.place(&spawn.request).is_ok();
            if !fits {
                full_entry = Some(spawn.entry);
                let failures = spawn.pending.failures;
                let wait_s = (1 + u64::from(failures) / 8).min(LONGEST_WAIT_S);
                let pending =
                    PendingSpawn { failures: failures.saturating_add(1), ..spawn.pending };
                self.queue.postpone(pending, self.tick + wait_s * u64::from(self.params.tick_hz));
            }
            fits
        });
        let placed = placer.finish();
        self.add_to_fleet(&spawns, placed);
    }

    /// Takes out the flocks whose time is over. Returns a warning if any of them never found room.
    pub fn despawn_due(&mut self) -> Option<String> {
        let (ended, crowded_out) = self.queue.take_ended(self.tick);
        if !ended.is_empty() {
            let slots = ended.into_iter().flat_map(|flocks| self.fleet.slots_of_flocks(flocks));
            self.despawn(&slots.collect::<Vec<_>>());
        }
        error::crowding_warning(&crowded_out, &self.fleet.roster)
    }

    pub fn despawn(&mut self, slots: &[Slot]) {
        self.leaders.remove(slots, self.fleet, self.events);
        self.events.record_by_flock(&FlightEventKind::Despawned, self.fleet.remove(slots.to_vec()));
    }

    /// In the order in which they choose their places: those with the least freedom first.
    fn prepare<'e>(&mut self, due: &[PendingSpawn], entries: &'e [SpawnEntry]) -> Vec<Spawn<'e>> {
        let fleet = &mut *self.fleet;
        let growing = due.iter().filter(|pending| pending.growth.is_some());
        let members: BTreeMap<FlockId, Vec<Slot>> = growing
            .map(|it| (it.flock, fleet.slots_of_flocks(it.flock.0..it.flock.0 + 1)))
            .collect();
        let is_only = matches!(entries, [only] if only.spec.copies == 1);
        // Interning a profile is slow, and many copies draw the same size and speed.
        let mut drawn_profiles = HashMap::new();
        let spawn = |&pending: &PendingSpawn| {
            let entry = fleet.roster.entry_index(pending.flock);
            let copy = pending.flock.0 - fleet.roster.entries()[entry].flocks.start;
            let (mut spec, mut like) = (Cow::Borrowed(&*entries[entry].spec), None);
            if let Some(count) = pending.growth {
                // A pattern has no place for more drones, and only a flock that flies can grow.
                let slots = &members[&pending.flock];
                let newest = (slots.iter().map(|&slot| fleet.state(slot)))
                    .filter(|state| !state.mode.is_pattern() && !state.mode.is_solo())
                    .max_by_key(|state| state.id)?;
                spec = Cow::Owned(growth::behind_flock(fleet, &spec, count, slots, &newest));
                like = Some(newest);
            }
            let (size, speed_mps) = (spec.size_of(copy), spec.speed_mps_of(copy));
            let profile = if spec.draws.is_some() {
                *drawn_profiles.entry((entry, size, speed_mps.to_bits())).or_insert_with(|| {
                    fleet.profiles.intern(Profile {
                        flock_size: size,
                        speed_mps,
                        ..Profile::of(&spec)
                    })
                })
            } else {
                like.map_or(entries[entry].profile, |it| it.profile)
            };
            let is_growth = like.is_some();
            // A wing needs a little more than its least speed, which dips within a tick as it turns.
            let least_mps = fleet.profiles.tunings()[profile as usize].min_speed_mps;
            let request = PlacementRequest {
                size,
                speed_mps: speed_mps.max(least_mps.into()),
                is_pinned: size == 1
                    && copy == 0
                    && !is_growth
                    && matches!(spec.start, Start::At(_)),
                copy: if is_growth { 0 } else { copy },
                rng: self.rng.named(&spec.name).numbered(copy.into()),
                attempt: pending.failures,
                fallback: fleet.profiles.fallback(profile),
                is_only,
                is_growth,
                group_spec: GroupSpec::of(
                    &fleet.profiles,
                    fleet.profiles.get(profile),
                    size,
                    self.params,
                ),
                spec,
            };
            Some(Spawn { pending, entry, profile, like, request })
        };
        let mut spawns: Vec<_> = due.iter().filter_map(spawn).collect();
        spawns.sort_by_key(|spawn| match spawn.request.spec.start {
            // Copies share their home, so the first has no more claim to it than the others.
            Start::At(_)
                if spawn.request.spec.takeoff.is_some() && spawn.request.spec.copies > 1 =>
            {
                1
            }
            _ if spawn.request.is_pinned => 0,
            Start::At(_) => 1,
            Start::Within(_) => 2,
            Start::Seeded => 3,
        });
        spawns
    }

    /// `placement` has the drones and the patterns of `spawns`, in their order.
    fn add_to_fleet(&mut self, spawns: &[Spawn], placement: Placement) {
        let count = placement.drones.len();
        let (mut bodies, mut states) = (Vec::with_capacity(count), Vec::with_capacity(count));
        let mut homes = Vec::with_capacity(count);
        self.sorties.spots.used_pads.extend(placement.used_pads);
        let (mut placed, mut patterns) =
            (placement.drones.into_iter(), placement.pattern_groups.into_iter());
        for &Spawn {
            pending: PendingSpawn { flock, growth, .. },
            entry,
            profile,
            like,
            ref request,
        } in spawns
        {
            let SpawnEntry { spec, route, .. } = self.queue.entries[entry].clone();
            let size = spec.size_of(flock.0 - self.fleet.roster.entries()[entry].flocks.start);
            let numbers =
                growth.map_or(1..size + 1, |count| self.queue.new_numbers(flock, size, count));
            let ids = numbers.map(|number| DroneId { flock, number });
            self.events.record(FlightEventKind::Spawned, || ids.clone().collect());

            let pattern = request.spec.pattern.as_ref().and_then(|_| patterns.next());
            ids.clone().for_each(|id| self.sorties.add_battery(id, &spec));
            if spec.leader && like.is_none() {
                self.leaders.add_flock(ids.clone());
            }

            // The mode of the first drone, and that of the others.
            let (first, others) = if let Some(like) = like {
                let follows = self.leaders.add_followers(like.id, ids.clone());
                let mode = if follows { like.mode.after(Trigger::GainedLeader) } else { like.mode };
                ids.clone()
                    .filter(|_| !follows)
                    .for_each(|id| self.sorties.copy_steps(like.id, id, self.tick));
                (mode, mode)
            } else if spec.takeoff.is_some() {
                for id in ids.clone() {
                    let place = pattern.as_ref().and_then(|group| group.first_place(id.number));
                    self.sorties.add_parked(
                        (id, &self.fleet.roster),
                        place,
                        spec.leader && id.number > 1,
                        self.tick,
                    );
                }
                (Mode::Ground, Mode::Ground)
            } else if let Some(group) = pattern {
                let mode = self.navigation.start_pattern(group);
                (mode, mode)
            } else {
                let mode = route.map_or(Mode::Roam, |route| self.navigation.start_route(&route, 0));
                (mode, if spec.leader { Mode::Follow } else { mode })
            };

            let (kind, rng) =
                (self.fleet.profiles.kind(profile, flock, first), request.rng.named("wander"));
            let flock_bits =
                if spec.flocks_with == FlocksWith::OwnFlock { FLOCK_KEY_BITS } else { 0 };
            let modes = std::iter::once(first).chain(std::iter::repeat(others));
            for ((id, mode), drone) in ids.zip(modes).zip(&mut placed) {
                bodies.push(Body { position: drone.position, velocity: drone.velocity, kind });
                homes.push(drone.position.truncate().as_vec2());
                if mode == Mode::Ground {
                    self.reserve_pad(id, &spec, drone.position);
                }
                let key =
                    rng.numbered(id.number.into()).bits() & !flock_bits | rng.bits() & flock_bits;
                states.push(DroneState {
                    id,
                    key,
                    profile,
                    mode,
                    course: drone.course,
                    accel: Vec3::ZERO,
                    desired: Vec3::ZERO,
                    is_urgent: true,
                });
            }
        }
        // With a million drones, freeing this first lowers the peak memory.
        drop(placed);
        if !bodies.is_empty() {
            self.fleet.add(&bodies, &states, &homes);
        }
    }

    fn reserve_pad(&mut self, drone: DroneId, spec: &FlockSpec, pad: DVec3) {
        self.sorties.spots.reserve(drone, SpotKind::Pad, pad.truncate());
        if spec.drone_count() == 1 && matches!(spec.start, Start::At(home) if home != pad) {
            let (flock, t_s) = ((drone.flock, &*self.fleet.roster), self.params.time_s(self.tick));
            self.sorties.warnings.record(Warning::HomeTaken, flock, t_s);
        }
    }
}

/// The warning about flocks that are still waiting for room, if any are.
pub(crate) fn waiting_warning(queue: &SpawnQueue, roster: &Roster) -> Option<String> {
    error::crowding_warning(&queue.crowded_out().collect::<Vec<_>>(), roster)
}
