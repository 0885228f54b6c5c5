//! What each drone keeps to itself, in the same lanes as the kernel's batches.

use fearless_simd::prelude::*;
use glam::{Vec2, Vec3};
use swarmtrack_model::DroneId;
use swarmtrack_spatial::{F32s, LANES, Triples, Vec3s};

/// One drone's private state.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Pilot {
    pub id: DroneId,
    /// The key of its wander.
    pub key: u32,
    pub profile: u32,
    pub squad: u32,
    /// Its direction over the ground, kept while it hovers.
    pub course: Vec2,
    /// Chosen for this tick, or still the last tick's.
    pub accel: Vec3,
}

/// The pilots of one batch. Unused lanes repeat a used one, so that every table lookup is valid.
#[derive(Clone, Debug, Default)]
pub(crate) struct Pilots {
    pub accel: Triples,
    course_east: [f32; LANES],
    course_north: [f32; LANES],
    pub key: [u32; LANES],
    pub profile: [u32; LANES],
    pub squad: [u32; LANES],
    pub id: [DroneId; LANES],
}

impl Pilots {
    pub fn of(pilots: impl Iterator<Item = Pilot>) -> Self {
        let mut batch = Self::default();
        let mut len = 0;
        for (lane, pilot) in pilots.take(LANES).enumerate() {
            batch.set(lane, pilot);
            len += 1;
        }
        batch.pad(len);
        batch
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> Pilot {
        Pilot {
            id: self.id[lane],
            key: self.key[lane],
            profile: self.profile[lane],
            squad: self.squad[lane],
            course: self.course(lane),
            accel: self.accel.get(lane),
        }
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, pilot: Pilot) {
        self.id[lane] = pilot.id;
        self.key[lane] = pilot.key;
        self.profile[lane] = pilot.profile;
        self.squad[lane] = pilot.squad;
        (self.course_east[lane], self.course_north[lane]) = pilot.course.into();
        self.accel.set(lane, pilot.accel);
    }

    /// Call this after changing a profile or a squad in the first `len` lanes.
    pub fn pad(&mut self, len: usize) {
        let (profile, squad) = (self.profile[0], self.squad[0]);
        self.profile[len..].fill(profile);
        self.squad[len..].fill(squad);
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
