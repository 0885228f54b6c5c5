//! What the behaviors ask of each drone in one tick, and how that enters its wish.

use fearless_simd::prelude::*;
use glam::Vec3;
use swarmtrack_spatial::{F32s, LANES, Slot, Triples, Vec3s};

use super::{Air, View};
use crate::decide::Crew;

/// A drone wishes for `purpose × own + flocking × social + drift × unrest + wish`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cue {
    /// How much it heeds its route or its roaming.
    pub own: f32,
    /// How much it heeds alignment and cohesion.
    pub social: f32,
    /// Wander, in place of what it loses with its own purpose.
    pub unrest: f32,
    /// Meters per second.
    pub wish: Vec3,
    /// The share of the wind's drag that it is spared.
    pub relief: f32,
    /// Whether it is an appointed leader or the front of a V.
    pub leads: bool,
}

impl Cue {
    const NONE: Self =
        Self { own: 1.0, social: 1.0, unrest: 0.0, wish: Vec3::ZERO, relief: 0.0, leads: false };

    /// Replaces the share `grip` of its purpose so far by this velocity.
    pub fn take_over(&mut self, grip: f32, wish: Vec3, unrest: f32) {
        self.own *= 1.0 - grip;
        self.unrest += (unrest - self.unrest) * grip;
        self.wish += (wish - self.wish) * grip;
    }
}

/// The cues of one batch.
#[derive(Clone, Debug)]
pub(super) struct BatchCues {
    wish: Triples,
    own: [f32; LANES],
    social: [f32; LANES],
    unrest: [f32; LANES],
    relief: [f32; LANES],
    leads: [bool; LANES],
}

impl BatchCues {
    const NONE: Self = Self {
        wish: Triples::splat(0.0),
        own: [Cue::NONE.own; LANES],
        social: [Cue::NONE.social; LANES],
        unrest: [Cue::NONE.unrest; LANES],
        relief: [Cue::NONE.relief; LANES],
        leads: [Cue::NONE.leads; LANES],
    };

    fn get(&self, lane: usize) -> Cue {
        Cue {
            own: self.own[lane],
            social: self.social[lane],
            unrest: self.unrest[lane],
            wish: self.wish.get(lane),
            relief: self.relief[lane],
            leads: self.leads[lane],
        }
    }

    pub fn change(&mut self, lane: usize, change: impl FnOnce(&mut Cue)) {
        let mut cue = self.get(lane);
        change(&mut cue);
        (self.own[lane], self.social[lane], self.unrest[lane]) = (cue.own, cue.social, cue.unrest);
        (self.relief[lane], self.leads[lane]) = (cue.relief, cue.leads);
        self.wish.set(lane, cue.wish);
    }
}

/// Everyone's cues. It stays empty until the first is given.
#[derive(Clone, Debug, Default)]
pub(super) struct Cues(Vec<BatchCues>);

impl Cues {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn get(&self, slot: Slot) -> Cue {
        self.0.get(slot.batch()).map_or(Cue::NONE, |batch| batch.get(slot.lane()))
    }

    pub fn batches(&mut self, view: View) -> &mut [BatchCues] {
        if self.0.is_empty() {
            self.0.resize(view.fleet.pilots.len(), BatchCues::NONE);
        }
        &mut self.0
    }

    pub fn change(&mut self, view: View, slot: Slot, change: impl FnOnce(&mut Cue)) {
        self.batches(view)[slot.batch()].change(slot.lane(), change);
    }
}

/// The wind and the cues, as the steering reads them.
#[derive(Clone, Copy)]
pub(crate) struct Sway<'a> {
    air: Air,
    cues: &'a [BatchCues],
}

impl<'a> Sway<'a> {
    pub(super) fn new(air: Air, cues: &'a Cues) -> Option<Self> {
        (!air.is_still() || !cues.0.is_empty()).then_some(Self { air, cues: &cues.0 })
    }

    /// Scales the wander in a drone's purpose. One that heeds no flockmates has none to steady it,
    /// and those that follow it could not keep their places.
    #[inline(always)]
    pub fn temper<S: Simd>(&self, crew: &Crew<S>) -> F32s<S> {
        let cues = self.cues.get(crew.at).unwrap_or(&BatchCues::NONE);
        F32s::load_array_ref(crew.simd, &cues.social) * 0.75 + 0.25
    }

    /// What becomes of `purpose + flocking`.
    #[inline(always)]
    pub fn blend<S: Simd>(
        &self,
        crew: &Crew<S>,
        purpose: Vec3s<S>,
        flocking: Vec3s<S>,
        drift: Vec3s<S>,
    ) -> Vec3s<S> {
        let (simd, cues) = (crew.simd, self.cues.get(crew.at).unwrap_or(&BatchCues::NONE));
        let exposure = 1.0 - F32s::load_array_ref(simd, &cues.relief);
        let pace = self.air.lane_pace(purpose, crew.tuning.cruise_mps, exposure);
        purpose * (pace * F32s::load_array_ref(simd, &cues.own))
            + flocking * F32s::load_array_ref(simd, &cues.social)
            + drift * F32s::load_array_ref(simd, &cues.unrest)
            + cues.wish.load(simd)
    }
}
