//! The rules. Each returns a wished change of velocity, in meters per second, and their sum is the
//! velocity that a drone would like. They also keep the guard idle: a drone that it stops looks wrong.

mod alignment;
mod avoidance;
mod cohesion;
mod migration;
mod noise;
mod separation;
mod walls;
mod wander;
mod zones;

use fearless_simd::prelude::*;
use swarmtrack_spatial::{Nearby, Shortlists, Sight, Sums, U32s, Vec3s, neighbor_sums, splat};

pub(crate) use self::avoidance::Lookahead;
pub(crate) use self::migration::Order;
use crate::airframe;
use crate::behaviors::Sway;
use crate::decide::{Crew, Helm, Sky, Tally};
use crate::guard::Terms;
use crate::pilots::Pilots;
use crate::profile::Profiles;
use crate::squad::{Aims, ROAMING};

/// Everything that the rules read, apart from the drones.
pub(crate) struct Steering<'a> {
    pub terms: Terms,
    pub profiles: &'a Profiles,
    pub orders: &'a [Order],
    /// For each batch, or none at all.
    pub aims: &'a [Aims],
    /// Whether any squad flies a pattern.
    pub has_scripts: bool,
    pub sway: Option<Sway<'a>>,
    pub clock: wander::Clock,
    pub lookahead: Option<Lookahead>,
    /// Every pair closer than this is looked at, whatever the drones can see.
    pub watched_m: f32,
}

pub(crate) use self::wander::Clock;

#[derive(Default)]
pub(crate) struct Scratch {
    blocks: Shortlists,
    nearby: Nearby,
}

impl Helm for Steering<'_> {
    type Scratch = Scratch;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn enter_block<S: Simd>(
        &self,
        simd: S,
        sky: Sky,
        block: usize,
        pilots: &[Pilots],
        scratch: &mut Scratch,
    ) {
        let range_m = self.lookahead.map_or(0.0, |lookahead| lookahead.range_m).max(self.watched_m);
        let range_m = range_m.max(self.greatest_radius_m(pilots));
        scratch.blocks.draw_up(simd, sky.index.places(), block, range_m);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn wish<S: Simd>(
        &self,
        sky: Sky,
        crew: &Crew<S>,
        scratch: &mut Scratch,
        tally: &mut Tally,
    ) -> Vec3s<S> {
        let seen = self.look(sky, crew, scratch, tally);
        let drift = wander::drift(crew, &seen, self.clock);
        let purpose = self.purpose(crew, &seen, drift);
        let flocking = alignment::alignment(crew, &seen) + cohesion::cohesion(crew, &seen);
        let mut wished = match &self.sway {
            Some(sway) => sway.blend(crew, purpose, flocking, drift),
            None => purpose + flocking,
        } + separation::separation(crew, &seen);

        let escaping = zones::escaping(crew);
        if let Some((lanes, outward)) = escaping {
            wished = Vec3s::select(lanes, outward + separation::separation(crew, &seen), wished);
        }
        if let Some(lookahead) = &self.lookahead {
            lookahead.gather(sky, crew, scratch.blocks.of(crew.at), &mut scratch.nearby);
            wished += lookahead.avoidance(sky, crew, &scratch.nearby);
        }
        if let Some(outlook) = crew.outlook {
            wished = zones::slow_down(crew, outlook, wished);
        }
        let wished = walls::slow_down(crew, &self.terms.walls, wished);
        let accel = airframe::pursue(crew, wished, self.terms.dt);
        if !self.has_scripts {
            return accel;
        }
        // A squad that flies a pattern has left each drone's acceleration with its pilot.
        let mut scripted = crew.pilots.accel.load(crew.simd);
        if let Some((lanes, _)) = escaping {
            scripted = Vec3s::select(
                lanes,
                (wished - crew.velocity) * (1.0 / airframe::RESPONSE_S),
                scripted,
            );
        }
        Vec3s::select(migration::is_scripted(crew, self.orders), scripted, accel)
    }
}

impl Steering<'_> {
    /// At least the radius of any of these pilots. One far-sighted flock must not slow all the others.
    fn greatest_radius_m(&self, pilots: &[Pilots]) -> f32 {
        const ORDINARY_M: f32 = 150.0;
        if self.profiles.greatest_radius_m <= ORDINARY_M {
            return self.profiles.greatest_radius_m;
        }
        let profiles = pilots.iter().flat_map(|pilots| pilots.profile);
        profiles
            .map(|profile| self.profiles.tunings()[profile as usize].radius_m)
            .fold(0.0, f32::max)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn look<S: Simd>(
        &self,
        sky: Sky,
        crew: &Crew<S>,
        scratch: &mut Scratch,
        tally: &mut Tally,
    ) -> Sums<S> {
        let Crew { simd, tuning, batch, .. } = *crew;
        let range_m = tuning.radius_m.reduce_max().max(self.watched_m);
        sky.index.gather(simd, crew.at, scratch.blocks.of(crew.at), range_m, &mut scratch.nearby);

        // A drone that drifts about one spot has no front, so it looks all around.
        let flying =
            crew.velocity.length_squared().simd_gt(tuning.cruise_mps * tuning.cruise_mps * 0.04);
        let spacing_m2 = tuning.spacing_m * tuning.spacing_m;
        let sight = Sight {
            facing: Vec3s::select(flying, crew.velocity, crew.course),
            view: flying.select(tuning.view, splat(simd, -2.0)),
            radius_m2: tuning.radius_m * tuning.radius_m,
            spacing_m2,
            fade_per_m2: 1.0 / spacing_m2,
            kind: Profiles::sought(batch.kind.simd_into(simd)),
        };
        let seen =
            neighbor_sums(simd, sky.index.batches(), batch, &sight, (&scratch.nearby, range_m));

        let nearest_m2 = batch.live(simd).select(seen.nearest_m2, splat(simd, f32::MAX));
        tally.closest_m2 = tally.closest_m2.min(nearest_m2.reduce_min());
        tally.steps += (scratch.nearby.len() + scratch.blocks.of(crew.at).len()) as u64;
        seen
    }

    /// Where a drone would fly with nobody around: with its squad, or on and on.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn purpose<S: Simd>(&self, crew: &Crew<S>, seen: &Sums<S>, drift: Vec3s<S>) -> Vec3s<S> {
        let roams = U32s::load_array_ref(crew.simd, &crew.pilots.squad).simd_eq(ROAMING);
        let temper = match &self.sway {
            Some(sway) => sway.temper(crew),
            None => splat(crew.simd, 1.0),
        };
        let drift = drift * temper;
        let mut purpose = Vec3s::zero(crew.simd);
        if roams.any_true() {
            let mut turn = walls::turn_away(crew, &self.terms.walls, seen);
            if let Some(outlook) = crew.outlook {
                turn = zones::turn_away(crew, outlook, &self.terms.walls, seen, turn);
            }
            purpose = crew.course * crew.tuning.cruise_mps
                + drift
                + wander::swell(crew, self.clock, &self.terms.walls) * temper
                + turn;
        }
        if roams.any_false() {
            purpose = Vec3s::select(
                roams,
                purpose,
                migration::migration(crew, self.orders, self.aims.get(crew.at), drift),
            );
        }
        purpose
    }
}
