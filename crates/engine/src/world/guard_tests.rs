//! The guard alone. The steering rules would hide its faults, so a hostile controller replaces them.

#[allow(dead_code, reason = "shared with the integration tests")]
#[path = "../../tests/engine/checker.rs"]
mod checker;
#[allow(dead_code, reason = "shared with the integration tests")]
#[path = "../../tests/engine/scenes.rs"]
mod scenes;

use fastrand::Rng;
use fearless_simd::prelude::*;
use glam::Vec3;
use swarmtrack_model::{Airframe, Airspace, FlockSpec, Scenario, Wing};
use swarmtrack_spatial::Triples;

use self::checker::{Checker, LOOKS};
use super::{World, tick};
use crate::batch::{BatchContext, Neighbors};
use crate::control::{Controller, Proposal, SearchStats, choose_accelerations};
use crate::fleet::{Profiles, StateBatch};
use crate::{commands, obstacle_cache};

/// Rams other drones and walls at full throttle, and changes its mind abruptly.
struct Rammer {
    seed: u64,
    tick: u64,
}

impl Controller for Rammer {
    type Scratch = ();

    fn looks_around(&self) -> bool {
        false
    }

    fn enter_block<S: Simd>(
        &self,
        _: S,
        _: Neighbors,
        _: usize,
        _: (&[StateBatch], &Profiles),
        (): &mut (),
    ) {
    }

    fn propose<S: Simd>(
        &self,
        neighbors: Neighbors,
        ctx: &BatchContext<S>,
        (): &mut (),
        search: &mut SearchStats,
    ) -> Proposal<S> {
        let bodies: Vec<_> =
            neighbors.index.slots().map(|slot| neighbors.index.body(slot)).collect();
        let mut desired_accels = Triples::default();
        for lane in 0..ctx.batch.len() {
            let (own, key) = (ctx.batch.body(lane), u64::from(ctx.states.key[lane]));
            let mut rng =
                Rng::with_seed(self.seed ^ key << 20 ^ (self.tick / [1, 7, 60][key as usize % 3]));
            let mut anywhere = || Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0;
            let direction = anywhere();
            let gaps = bodies
                .iter()
                .map(|other| (other.position - own.position).as_vec3())
                .filter(|&gap| gap != Vec3::ZERO);
            let nearest = gaps.min_by(|one, other| one.length().total_cmp(&other.length()));
            // A chase is what tempts a guard to trust that the drone ahead will not brake.
            let desired = match rng.u8(..8) {
                0..3 => nearest.unwrap_or(direction),
                3..6 => own.velocity + direction * 0.1,
                _ => direction,
            };
            desired_accels.set(lane, desired.normalize_or_zero() * 1000.0);
        }
        search.steps += self.tick % 50;
        Proposal { accel: desired_accels.load(ctx.simd), kept: None }
    }
}

fn crowded_scenario(seed: u64) -> Scenario {
    let mut rng = Rng::with_seed(seed);
    let mut flock = |name: &str| {
        let airframe = match rng.u8(..3) {
            0 => Airframe::MULTIROTOR,
            _ => Airframe {
                max_speed_mps: 6.0 + 30.0 * rng.f64(),
                max_accel_mps2: 1.0 + 14.0 * rng.f64(),
                max_climb_mps: 1.0 + 7.0 * rng.f64(),
                max_descent_mps: None,
                wing: None,
            },
        };
        FlockSpec {
            airframe,
            speed_mps: airframe.max_speed_mps,
            ..scenes::flock(name, rng.u32(8..25))
        }
    };
    let flocks = vec![flock("a"), flock("b"), flock("c")];
    Scenario {
        seed,
        tick_hz: [5, 10, 10, 25][seed as usize % 4],
        min_separation_m: [5.0, 0.5, 12.0][seed as usize % 3],
        ..Scenario::new(
            Airspace::cylinder(30.0, [33.0, 70.0][rng.usize(..2)], 90.0 + 150.0 * rng.f64()),
            flocks,
        )
    }
}

/// The closest approach and the guard's share, or the first violation.
fn fly_rammers(scenario: &Scenario, ignores_fallbacks: bool) -> Result<(f64, f64), String> {
    let mut world = World::new(scenario).map_err(|error| error.to_string())?;
    world.state.params.ignores_fallbacks = ignores_fallbacks;
    let mut checker = Checker::new(scenario);
    for tick in 0..40 * u64::from(scenario.tick_hz) {
        if !scenario.things.is_empty() && tick % 70 == 69 {
            let name = format!("late{}", tick / 70 % 2);
            world.state.zones.remove(&name);
            commands::place_thing(
                &mut world.state,
                &scenes::any_zone(
                    &name,
                    &mut Rng::with_seed(scenario.seed ^ tick),
                    0.7 * scenario.airspace.radius_m,
                ),
            );
        }
        checker.note_zones(world.zones());
        let rammer = Rammer { seed: scenario.seed, tick };
        let World { state, scratch, .. } = &mut world;
        let (fleet, caches) = (&mut state.fleet, &mut state.obstacle_caches);
        obstacle_cache::refresh(caches, fleet, &state.zones, &state.params);
        scratch.search_steps = Some(
            choose_accelerations(&rammer, fleet, caches, &state.params, &mut scratch.control).steps,
        );
        tick::enforce_guarantee(state, &mut scratch.control);
        for look in 0..LOOKS {
            let offset_s = look as f64 / (LOOKS as f64 * f64::from(scenario.tick_hz));
            checker
                .look(world.sample(offset_s))
                .map_err(|violation| format!("tick {tick}, {violation}"))?;
        }
        world.advance();
    }
    Ok((checker.closest_m, world.stats().guard_share))
}

#[test]
fn no_controller_breaks_the_guarantee() {
    for seed in 0..36 {
        let scenario = crowded_scenario(seed);
        let (closest_m, guard_share) =
            fly_rammers(&scenario, false).unwrap_or_else(|why| panic!("seed {seed}: {why}"));
        // A guard that froze everyone, or a controller that threatened nobody, would pass too.
        assert!(
            closest_m < scenario.min_separation_m + 0.5,
            "seed {seed}: no closer than {closest_m} m"
        );
        assert!(
            (0.01..0.9).contains(&guard_share),
            "seed {seed}: the guard's share is {guard_share}"
        );
    }
}

#[test]
fn no_controller_breaks_the_guarantee_in_a_mixed_fleet() {
    let mut near_misses = 0;
    for seed in 0..24 {
        let mut scenario = crowded_scenario(seed);
        let nimble = Wing {
            min_speed_mps: 9.0,
            max_bank_deg: 60.0,
            turn_rate_deg_per_s: (seed % 2 == 1).then_some(30.0),
        };
        let nimble = Airframe {
            max_speed_mps: 30.0,
            max_accel_mps2: 6.0,
            max_climb_mps: 7.0,
            max_descent_mps: Some(4.0),
            wing: Some(nimble),
        };
        for (spec, airframe) in scenario.flocks.iter_mut().zip([Airframe::FIXED_WING, nimble]) {
            *spec = FlockSpec { airframe, ..scenes::wings(&spec.name, spec.size) };
        }
        scenario.airspace.radius_m += 200.0;
        let (closest_m, guard_share) =
            fly_rammers(&scenario, false).unwrap_or_else(|why| panic!("seed {seed}: {why}"));
        assert!(
            (0.01..0.9).contains(&guard_share),
            "seed {seed}: the guard's share is {guard_share}"
        );
        near_misses += usize::from(closest_m < scenario.min_separation_m + 0.5);
    }
    assert!(near_misses >= 18, "{near_misses}");
}

#[test]
fn no_controller_enters_a_zone_or_leaves_the_boundary() {
    for seed in 0..30 {
        let (mut scenario, mut rng) = (crowded_scenario(seed), Rng::with_seed(seed));
        if seed % 2 == 0 {
            scenario.flocks[0] = scenes::wings("wings", 6);
        }
        let radius_m = scenario.airspace.radius_m + if seed % 2 == 0 { 350.0 } else { 60.0 };
        scenario.airspace.radius_m = radius_m;
        scenario.airspace.boundary =
            (seed % 5 < 3).then(|| scenes::star(&mut rng, glam::DVec2::ZERO, 0.95 * radius_m));
        scenario.things =
            (0..8).map(|at| scenes::any_zone(&format!("zone{at}"), &mut rng, radius_m)).collect();
        let (_, guard_share) =
            fly_rammers(&scenario, false).unwrap_or_else(|why| panic!("seed {seed}: {why}"));
        assert!(
            (0.01..0.9).contains(&guard_share),
            "seed {seed}: the guard's share is {guard_share}"
        );
    }
}

#[test]
fn the_checker_catches_a_guard_that_ignores_the_fallbacks_of_neighbors() {
    let violations: Vec<_> =
        (0..6).filter_map(|seed| fly_rammers(&crowded_scenario(seed), true).err()).collect();
    assert!(
        violations.len() >= 3 && violations.iter().all(|why| why.contains("distance")),
        "{violations:?}"
    );
}
