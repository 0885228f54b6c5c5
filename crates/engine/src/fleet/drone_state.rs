//! The state that only a drone itself uses. What its neighbors see of it is in the spatial index.

use std::ops::Range;

use fearless_simd::prelude::*;
use glam::{Vec2, Vec3};
use swarmtrack_model::DroneId;
use swarmtrack_spatial::{F32s, LANES, Mask, Triples, U32s, Vec3s, prefetch};

use super::mode::{Mode, NavGroupId};

/// Stands for the group of a drone that has none. No group has this number.
pub(crate) const NO_GROUP: NavGroupId = 0;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct DroneState {
    pub id: DroneId,
    /// Seeds its wander.
    pub key: u32,
    /// Its number in the fleet's profiles.
    pub profile: u32,
    pub mode: Mode,
    /// Its direction over the ground, kept while it hovers.
    pub course: Vec2,
    /// The acceleration chosen for this tick, or until then the last tick's.
    pub accel: Vec3,
    /// The velocity that steering last chose for it.
    pub desired: Vec3,
    /// Whether it must be steered in the next tick, even if most drones are not.
    pub is_urgent: bool,
}

/// A [`Mode`] without its group, which has a column of its own for the vector code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
enum ModeTag {
    #[default]
    Roam,
    Route,
    Hold,
    Pattern,
    Follow,
    Flyaway,
    Approach,
    Descent,
    Ground,
    Takeoff,
}

/// The states of one batch, as columns with the same lanes as the batch.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct StateBatch {
    pub accel: Triples,
    pub desired: Triples,
    course_east: [f32; LANES],
    course_north: [f32; LANES],
    pub key: [u32; LANES],
    pub profile: [u32; LANES],
    group: [NavGroupId; LANES],
    pub id: [DroneId; LANES],
    mode: [ModeTag; LANES],
    /// See [`DroneState::is_urgent`]. A bit for each lane.
    pub urgent: u16,
}

impl StateBatch {
    pub(super) fn of(states: impl Iterator<Item = DroneState>) -> Self {
        let mut batch = Self::default();
        let mut len = 0;
        for (lane, state) in states.take(LANES).enumerate() {
            batch.set(lane, state);
            len += 1;
        }
        batch.pad(len);
        batch
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> DroneState {
        DroneState {
            id: self.id[lane],
            key: self.key[lane],
            profile: self.profile[lane],
            mode: self.mode(lane),
            course: self.course(lane),
            accel: self.accel.get(lane),
            desired: self.desired.get(lane),
            is_urgent: self.urgent >> lane & 1 == 1,
        }
    }

    #[inline(always)]
    pub(super) fn set(&mut self, lane: usize, state: DroneState) {
        self.id[lane] = state.id;
        self.key[lane] = state.key;
        self.profile[lane] = state.profile;
        self.group[lane] = state.mode.group().unwrap_or(NO_GROUP);
        self.mode[lane] = match state.mode {
            Mode::Roam => ModeTag::Roam,
            Mode::Route(_) => ModeTag::Route,
            Mode::Hold(_) => ModeTag::Hold,
            Mode::Pattern(_) => ModeTag::Pattern,
            Mode::Follow => ModeTag::Follow,
            Mode::Flyaway => ModeTag::Flyaway,
            Mode::Approach => ModeTag::Approach,
            Mode::Descent => ModeTag::Descent,
            Mode::Ground => ModeTag::Ground,
            Mode::Takeoff => ModeTag::Takeoff,
        };
        (self.course_east[lane], self.course_north[lane]) = state.course.into();
        self.accel.set(lane, state.accel);
        self.desired.set(lane, state.desired);
        self.urgent = self.urgent & !(1 << lane) | u16::from(state.is_urgent) << lane;
    }

    /// Makes the lanes from `len` on repeat the first. Vector code looks up all sixteen lanes in its
    /// tables, and is fastest when they agree. A batch with no drones is in no group, since its last
    /// drone's may be freed.
    pub(super) fn pad(&mut self, len: usize) {
        if len == 0 {
            (self.group[0], self.mode[0]) = (NO_GROUP, ModeTag::Roam);
        }
        self.urgent &= ((1u32 << len) - 1) as u16;
        let (profile, group, mode) = (self.profile[0], self.group[0], self.mode[0]);
        self.profile[len..].fill(profile);
        self.group[len..].fill(group);
        self.mode[len..].fill(mode);
    }

    #[inline(always)]
    pub fn mode(&self, lane: usize) -> Mode {
        match self.mode[lane] {
            ModeTag::Roam => Mode::Roam,
            ModeTag::Route => Mode::Route(self.group[lane]),
            ModeTag::Hold => Mode::Hold(self.group[lane]),
            ModeTag::Pattern => Mode::Pattern(self.group[lane]),
            ModeTag::Follow => Mode::Follow,
            ModeTag::Flyaway => Mode::Flyaway,
            ModeTag::Approach => Mode::Approach,
            ModeTag::Descent => Mode::Descent,
            ModeTag::Ground => Mode::Ground,
            ModeTag::Takeoff => Mode::Takeoff,
        }
    }

    /// Cuts the first `len` lanes into runs of drones that have the same flock, mode and profile.
    /// Most batches are one run.
    #[inline]
    pub fn runs(&self, len: usize) -> impl Iterator<Item = Range<usize>> {
        let differs = |lane: usize| {
            (self.id[lane].flock != self.id[lane - 1].flock)
                | (self.group[lane] != self.group[lane - 1])
                | (self.mode[lane] != self.mode[lane - 1])
                | (self.profile[lane] != self.profile[lane - 1])
        };
        let starts = (1..LANES).fold(0_u64, |all, lane| all | u64::from(differs(lane)) << lane);
        let mut ends = starts & ((1 << len) - 1) | (1 << len) & !1;
        let mut first = 0;
        std::iter::from_fn(move || {
            let end = (ends != 0).then(|| ends.trailing_zeros() as usize)?;
            ends &= ends - 1;
            Some(std::mem::replace(&mut first, end)..end)
        })
    }

    /// Starts to load what [`Self::runs`] reads.
    #[inline]
    pub(super) fn prefetch_runs(&self) {
        prefetch(&self.id);
        prefetch(&self.group);
        prefetch(&self.mode);
        prefetch(&self.profile);
    }

    /// Each lane's group, or [`NO_GROUP`].
    #[inline(always)]
    pub fn groups(&self) -> &[NavGroupId; LANES] {
        &self.group
    }

    /// The lanes that have no goal of their own.
    #[inline(always)]
    pub fn without_goal<S: Simd>(&self, simd: S) -> Mask<S> {
        U32s::load_array_ref(simd, &self.group).simd_eq(NO_GROUP)
    }

    /// The lanes that fly a pattern, as bits.
    #[inline(always)]
    pub fn on_pattern(&self) -> u64 {
        self.lanes_where(|tag| tag == ModeTag::Pattern)
    }

    /// The lanes that are parked, as bits. Unused lanes repeat the first.
    #[inline(always)]
    pub fn parked(&self) -> u64 {
        self.lanes_where(|tag| tag == ModeTag::Ground)
    }

    #[inline(always)]
    fn lanes_where(&self, test: impl Fn(ModeTag) -> bool) -> u64 {
        // Mostly none does, which takes one vector comparison to tell.
        if !self.mode.iter().fold(false, |any, &tag| any | test(tag)) {
            return 0;
        }
        (0..LANES).fold(0, |bits, lane| bits | u64::from(test(self.mode[lane])) << lane)
    }

    #[inline(always)]
    pub fn course(&self, lane: usize) -> Vec2 {
        Vec2::new(self.course_east[lane], self.course_north[lane])
    }

    /// Turns each course to the drone's velocity, unless it hovers, and returns the courses.
    #[inline(always)]
    pub fn follow_course<S: Simd>(
        &mut self,
        simd: S,
        velocity: Vec3s<S>,
        hover_mps: F32s<S>,
    ) -> Vec3s<S> {
        let speed = velocity.level_length();
        let last =
            Vec3s::level(self.course_east.simd_into(simd), self.course_north.simd_into(simd));
        let course = Vec3s::select(
            speed.simd_gt(hover_mps),
            Vec3s::level(velocity.x, velocity.y) * (1.0 / speed),
            last,
        );
        (self.course_east, self.course_north) = (*course.x, *course.y);
        course
    }
}
