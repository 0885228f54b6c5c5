//! The drones, flying or parked: where they are, what they are like, and what each is doing.

mod drone_state;
mod mode;
mod profile;
mod rows;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use fearless_simd::Level;
use glam::{DVec2, DVec3, Vec2, Vec3};
use rayon::prelude::*;
use swarmtrack_model::{DroneId, FlockId, IndexKind, Roster, Scenario};
use swarmtrack_spatial::{Body, Index, LANES, Members, Partition, Slot, prefetch};

pub(crate) use self::drone_state::{DroneState, NO_GROUP, StateBatch};
pub(crate) use self::mode::{Mode, NavGroupId, Trigger};
pub(crate) use self::profile::{FLOCK_KEY_BITS, Profile, Profiles, Tuning, Tunings};
use self::rows::RowCache;
pub(crate) use self::rows::{DroneRef, Rows};
use crate::params::Params;

/// Fewer blocks than this are not worth waking another thread for.
pub(crate) const BLOCKS_PER_TASK: usize = 2;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Fleet {
    /// Positions and velocities, in batches of nearby drones.
    pub index: Index,
    /// One for each batch of the index.
    pub states: Vec<StateBatch>,
    /// For each batch, where each drone lands when it returns. Ticks never read it, so it is kept
    /// apart from the states.
    homes: Vec<[Vec2; LANES]>,
    pub profiles: Profiles,
    /// The names of all flocks and drones so far.
    #[serde(with = "swarmtrack_model::snapshot::shared")]
    pub roster: Arc<Roster>,
    /// Rises whenever a drone's slot changes. Whoever keeps slots compares this.
    pub layout: u64,
    /// Rises whenever a drone's mode or profile is set.
    pub revision: u64,
    /// The drones that have been removed, until sorties have forgotten them.
    pub despawned: Vec<DroneId>,
    /// Where the drones were that have been removed since the others last moved.
    pub last_positions: BTreeMap<DroneId, DVec3>,
    #[serde(skip)]
    rows: RowCache,
}

impl Fleet {
    pub fn new(scenario: &Scenario, params: Params, level: Level) -> Self {
        let partition = match scenario.index {
            IndexKind::Grid => Partition::Grid,
            IndexKind::Octree => Partition::Octree,
        };
        Self {
            index: Index::new(level, partition),
            states: Vec::new(),
            homes: Vec::new(),
            profiles: Profiles::new(scenario.seed, params),
            roster: Arc::default(),
            layout: 0,
            revision: 0,
            despawned: Vec::new(),
            last_positions: BTreeMap::new(),
            rows: RowCache::default(),
        }
    }

    pub fn count(&self) -> usize {
        self.index.count()
    }

    pub fn state(&self, slot: Slot) -> DroneState {
        self.states[slot.batch()].get(slot.lane())
    }

    pub fn id(&self, slot: Slot) -> DroneId {
        self.states[slot.batch()].id[slot.lane()]
    }

    pub fn ids(&self, slots: &[Slot]) -> Vec<DroneId> {
        slots.iter().map(|&slot| self.id(slot)).collect()
    }

    pub fn mode(&self, slot: Slot) -> Mode {
        self.states[slot.batch()].mode(slot.lane())
    }

    pub fn position(&self, slot: Slot) -> DVec3 {
        self.index.body(slot).position
    }

    pub fn course(&self, slot: Slot) -> Vec2 {
        self.states[slot.batch()].course(slot.lane())
    }

    /// Its pad, or the ground under where it appeared.
    pub fn home(&self, slot: Slot) -> DVec2 {
        self.homes[slot.batch()][slot.lane()].as_dvec2()
    }

    pub fn profile_number(&self, slot: Slot) -> u32 {
        self.states[slot.batch()].profile[slot.lane()]
    }

    pub fn profile(&self, slot: Slot) -> &Profile {
        self.profiles.get(self.profile_number(slot))
    }

    pub fn tuning(&self, slot: Slot) -> &Tuning {
        &self.profiles.tunings()[self.profile_number(slot) as usize]
    }

    /// A drone's position from a nearby point, which is quicker than [`Self::position`] and good to
    /// a millimeter. The point is a batch's anchor.
    #[inline]
    pub fn offset_from(&self, anchor: Vec3, slot: Slot) -> Vec3 {
        let batch = &self.index.batches()[slot.batch()];
        batch.anchor - anchor + batch.offset.get(slot.lane())
    }

    /// The anchor of a drone's batch.
    pub fn anchor(&self, slot: Slot) -> Vec3 {
        self.index.batches()[slot.batch()].anchor
    }

    /// Starts to load what behaviors read of a drone and of the others in its batch.
    pub fn prefetch(&self, slot: Slot) {
        let (batch, states) = (&self.index.batches()[slot.batch()], &self.states[slot.batch()]);
        prefetch(&batch.offset);
        prefetch(&batch.velocity);
        prefetch(&batch.anchor);
        states.prefetch_runs();
    }

    /// Starts to load a batch's velocities and accelerations, and the numbers of its profiles.
    #[inline]
    pub fn prefetch_motion(&self, at: usize) {
        prefetch(&self.index.batches()[at].velocity);
        prefetch(&self.states[at].accel);
        prefetch(&self.states[at].profile);
    }

    /// The drones that are steered in a tick in which most are not, as bits for each batch.
    pub fn urgent_lanes(&self) -> impl IndexedParallelIterator<Item = u16> {
        self.states
            .par_iter()
            .with_min_len(32 * LANES * BLOCKS_PER_TASK)
            .map(|states| states.urgent)
    }

    /// Every batch's number with each of its [runs](StateBatch::runs), in order.
    pub fn runs(&self) -> impl ParallelIterator<Item = (usize, Range<usize>)> {
        let batches = self.index.batches();
        let numbers = (0..batches.len()).into_par_iter().with_min_len(8 * LANES * BLOCKS_PER_TASK);
        numbers.flat_map_iter(move |at| {
            if let Some((batch, states)) = batches.get(at + 4).zip(self.states.get(at + 4)) {
                prefetch(&batch.anchor);
                prefetch(&batch.offset);
                states.prefetch_runs();
            }
            self.states[at].runs(batches[at].len()).map(move |lanes| (at, lanes))
        })
    }

    pub fn slots_of_batch(&self, at: usize) -> impl Iterator<Item = Slot> {
        (0..self.index.batches()[at].len()).map(move |lane| Slot::new(at, lane))
    }

    /// Where a drone is, if it is in the air. Unlike [`Self::rows`], this is cheap even right after
    /// drones have come or gone.
    pub fn slot_of(&self, drone: DroneId) -> Option<Slot> {
        self.rows.find(drone..=drone, || self.unsorted_rows()).next()
    }

    /// The slots of the drones of at least one flock, in rising order. It costs as much as they are many.
    pub fn slots_of_flocks(&self, flocks: Range<u32>) -> Vec<Slot> {
        let id = |flock, number| DroneId { flock: FlockId(flock), number };
        let ids = id(flocks.start, 0)..=id(flocks.end - 1, u32::MAX);
        let mut slots: Vec<_> = self.rows.find(ids, || self.unsorted_rows()).collect();
        slots.sort_unstable();
        slots
    }

    pub fn modes_of_flock(&self, flock: FlockId) -> impl Iterator<Item = Mode> {
        let Rows { drones, slots, .. } = self.rows();
        let rows = drones.partition_point(|it| it.flock < flock)
            ..drones.partition_point(|it| it.flock <= flock);
        slots[rows].iter().map(|&slot| self.mode(slot))
    }

    pub fn rows(&self) -> &Rows {
        self.rows.get(|| self.unsorted_rows())
    }

    fn unsorted_rows(&self) -> Vec<(DroneId, Slot)> {
        self.index.slots().map(|slot| (self.id(slot), slot)).collect()
    }

    pub fn add(&mut self, bodies: &[Body], states: &[DroneState], homes: &[Vec2]) {
        let members = self.index.extend(bodies);
        self.homes.extend(arranged(&members, |id| homes[id as usize]));
        self.states.par_extend(into_batches(&members, |id| states[id as usize]));
        for (at, members) in (self.states.len() - members.len()..).zip(&members) {
            for (lane, &id) in members.ids().iter().enumerate() {
                self.rows.note(states[id as usize].id, Some(Slot::new(at, lane)));
            }
        }
        self.layout += 1;
        let regrouped = self.index.regroup_if_scattered();
        self.follow_regrouping(regrouped);
    }

    /// Removes these drones and returns who they were. Other drones may change their slots.
    pub fn remove(&mut self, mut slots: Vec<Slot>) -> Vec<DroneId> {
        let gone = self.ids(&slots);
        // From the back, so that the drone which fills a gap is one that stays.
        slots.sort_unstable();
        for &slot in slots.iter().rev() {
            self.last_positions.insert(self.id(slot), self.position(slot));
            let filler = Slot::new(slot.batch(), self.index.batches()[slot.batch()].len() - 1);
            self.rows.note(self.id(filler), Some(slot));
            self.rows.note(self.id(slot), None);
            self.layout += 1;
            self.index.swap_remove(slot);
            let last = self.index.batches()[slot.batch()].len();
            self.set_state(slot, self.states[slot.batch()].get(last));
            self.homes[slot.batch()][slot.lane()] = self.homes[slot.batch()][last];
        }
        self.despawned.extend(&gone);
        gone
    }

    /// The only way to change the mode of a drone that is in the air.
    pub fn trigger(&mut self, slots: &[Slot], trigger: Trigger) {
        for &slot in slots {
            let state = self.state(slot);
            let mode = state.mode.after(trigger);
            let accel = if mode == Mode::Ground { Vec3::ZERO } else { state.accel };
            self.set_state(slot, DroneState { mode, accel, is_urgent: true, ..state });
            if mode.is_solo() != state.mode.is_solo() {
                self.index.set_kind(slot, self.profiles.kind(state.profile, state.id.flock, mode));
            }
        }
    }

    /// Gives each of these drones a changed copy of its profile.
    pub fn change_profiles(&mut self, slots: &[Slot], change: impl Fn(&mut Profile)) {
        let mut new_by_old = BTreeMap::new();
        for &slot in slots {
            let state = self.state(slot);
            let profile = *new_by_old.entry(state.profile).or_insert_with(|| {
                let mut profile = self.profiles.get(state.profile).clone();
                change(&mut profile);
                self.profiles.intern(profile)
            });
            self.set_state(slot, DroneState { profile, is_urgent: true, ..state });
            self.index.set_kind(slot, self.profiles.kind(profile, state.id.flock, state.mode));
        }
    }

    /// Moves every drone through one tick, at its chosen acceleration. `search_steps` is what finding
    /// neighbors cost in this tick, which decides when the index is sorted again.
    pub fn integrate(&mut self, dt: f32, search_steps: Option<u64>) {
        self.last_positions.clear();
        self.index.advance(&self.states, |states| &states.accel, dt);
        let regrouped = search_steps.and_then(|steps| self.index.regroup_if_due(steps));
        self.follow_regrouping(regrouped);
    }

    /// Moves the states to their drones' new slots, if the index has regrouped.
    fn follow_regrouping(&mut self, regrouped: Option<Vec<Members>>) {
        if let Some(members) = regrouped {
            self.states = into_batches(&members, |id| self.state(Slot(id))).collect();
            self.homes = arranged(&members, |id| self.homes.as_flattened()[id as usize]).collect();
            self.note_new_layout();
        }
    }

    fn set_state(&mut self, slot: Slot, state: DroneState) {
        self.revision += 1;
        let states = &mut self.states[slot.batch()];
        states.set(slot.lane(), state);
        states.pad(self.index.batches()[slot.batch()].len());
    }

    fn note_new_layout(&mut self) {
        self.layout += 1;
        self.rows.invalidate();
    }
}

fn into_batches(
    members: &[Members],
    state: impl Fn(u32) -> DroneState + Sync + Send,
) -> impl IndexedParallelIterator<Item = StateBatch> {
    let batches = members.par_iter().with_min_len(LANES * BLOCKS_PER_TASK);
    batches.map(move |members| StateBatch::of(members.ids().iter().map(|&id| state(id))))
}

fn arranged(
    members: &[Members],
    home: impl Fn(u32) -> Vec2,
) -> impl Iterator<Item = [Vec2; LANES]> {
    members.iter().map(move |members| {
        std::array::from_fn(|lane| members.ids().get(lane).map_or(Vec2::ZERO, |&id| home(id)))
    })
}
