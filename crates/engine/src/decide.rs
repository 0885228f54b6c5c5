//! The first pass of a tick: every drone makes a wish, and its airframe and the walls limit it.
//!
//! These steps share one trip through memory. Each batch reads the others' bodies, which nobody
//! changes in this pass, and writes only its own pilots and plans.

use fearless_simd::prelude::*;
use rayon::prelude::*;
use swarmtrack_spatial::{Batch, Boxes, Index, LANES, Mask, Vec3s, dispatch, prefetch_after};

use crate::airframe;
use crate::fleet::{BLOCKS_PER_TASK, Fleet};
use crate::guard::Guard;
use crate::pilots::Pilots;
use crate::profile::{Profiles, Tunings};
use crate::zoning::{Outlook, look_out};

/// The previous tick, as every drone sees it.
#[derive(Clone, Copy)]
pub(crate) struct Sky<'a> {
    pub index: &'a Index,
    pub motions: &'a [Boxes],
}

/// One batch while it decides.
pub(crate) struct Crew<'a, S: Simd> {
    pub simd: S,
    /// The batch's number.
    pub at: usize,
    pub batch: &'a Batch,
    pub pilots: &'a Pilots,
    pub tuning: &'a Tunings<S>,
    /// In the whole frame, so good to a few centimeters only.
    pub position: Vec3s<S>,
    pub velocity: Vec3s<S>,
    /// A level unit vector.
    pub course: Vec3s<S>,
    /// None if no zone or boundary is near.
    pub outlook: Option<&'a Outlook>,
}

impl<S: Simd> Crew<'_, S> {
    /// The lanes that hold a fixed wing.
    #[inline(always)]
    pub fn wings(&self) -> Mask<S> {
        self.tuning.ring_m.simd_gt(0.0)
    }
}

/// What a pass found out on the way. Its parts add up alike in any order.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tally {
    /// The squared distance of the closest pair that was looked at.
    pub closest_m2: f32,
    /// What the neighbor search cost.
    pub steps: u64,
}

impl Tally {
    const NONE: Self = Self { closest_m2: f32::MAX, steps: 0 };

    fn and(self, other: Self) -> Self {
        Self { closest_m2: self.closest_m2.min(other.closest_m2), steps: self.steps + other.steps }
    }
}

/// The source of wishes: the steering rules, or in the guard's tests a hostile stand-in.
pub(crate) trait Helm: Sync {
    /// One thread's working memory.
    type Scratch: Default;

    /// Prepares for the batches of one block.
    fn enter_block<S: Simd>(
        &self,
        simd: S,
        sky: Sky,
        block: usize,
        pilots: &[Pilots],
        scratch: &mut Self::Scratch,
    );

    /// The acceleration that each drone would like.
    fn wish<S: Simd>(
        &self,
        sky: Sky,
        crew: &Crew<S>,
        scratch: &mut Self::Scratch,
        tally: &mut Tally,
    ) -> Vec3s<S>;
}

/// Leaves each drone's limited wish in its pilot, and its plans with the guard.
pub(crate) fn wish_and_limit<H: Helm>(
    helm: &H,
    fleet: &mut Fleet,
    profiles: &Profiles,
    guard: &mut Guard,
) -> Tally {
    look_out(fleet, profiles, &guard.zoning, &guard.terms);
    let outlooks = &fleet.outlooks;
    let sky = Sky { index: &fleet.index, motions: &fleet.motions };
    let (rules, desks) = guard.desks(fleet.pilots.len());
    (fleet.pilots.par_chunks_mut(LANES), desks)
        .into_par_iter()
        .enumerate()
        .with_min_len(BLOCKS_PER_TASK)
        .map_init(H::Scratch::default, |scratch, (block, (pilots, mut desk))| {
            let mut tally = Tally::NONE;
            dispatch!(sky.index.level(), simd => {
                helm.enter_block(simd, sky, block, pilots, scratch);
                for place in 0..pilots.len() {
                    let at = block * LANES + place;
                    prefetch_after(sky.index.batches(), at);
                    prefetch_after(pilots, place);
                    desk.prefetch_after(place);
                    let pilots = &mut pilots[place];
                    let batch = &sky.index.batches()[at];
                    let tuning = &Tunings::load(simd, profiles.tunings(), &pilots.profile);
                    let position = batch.offset.load(simd) + batch.anchor;
                    let velocity = batch.velocity.load(simd);
                    let course = pilots.follow_course(simd, velocity, tuning.hover_mps);
                    let outlook = outlooks.get(at).filter(|outlook| !outlook.sighted.is_empty());
                    let crew =
                        Crew { simd, at, batch, pilots, tuning, position, velocity, course, outlook };

                    let wish = helm.wish(sky, &crew, scratch, &mut tally);
                    let accel = airframe::limit(&crew, wish, rules.dt);
                    desk.file_plans(&rules, profiles, &crew, accel);
                    pilots.accel.store(accel);
                }
            });
            tally
        })
        .reduce(|| Tally::NONE, Tally::and)
}
