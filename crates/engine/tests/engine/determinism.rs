//! The same bits for every thread count and vector width.

use std::hash::{DefaultHasher, Hash, Hasher};

use fearless_simd::Level;
use swarmtrack_engine::{Watch, World};
use swarmtrack_model::*;
use swarmtrack_spatial::available_levels;

use crate::scenes::*;

/// Enough batches for several threads, and crowded enough for the guard and for regrouping.
fn busy_sky(seed: u64) -> Scenario {
    let crammed = Rules { separation: 0.0, cohesion: 5.0, ..Rules::MULTIROTOR };
    let flocks = vec![
        FlockSpec {
            route: vec![at(100.0, 50.0), at(-300.0, 0.0)],
            at_end: AtEnd::Loop,
            ..flock("big", 900)
        },
        FlockSpec {
            copies: 120,
            color: "blue".into(),
            rules: crammed,
            speed_mps: 15.0,
            ..flock("small", 7)
        },
        FlockSpec {
            copies: 9,
            route: vec![at(0.0, 0.0)],
            at_end: AtEnd::Despawn,
            ..flock("brief", 3)
        },
    ];
    Scenario { seed, ..scenario(450.0, flocks) }
}

fn hash(scenario: &Scenario, level: Level, threads: usize) -> u64 {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
        let (mut world, mut hasher) =
            (World::with_level(scenario, Watch::default(), level).unwrap(), DefaultHasher::new());
        for _ in 0..250 {
            world.decide();
            world.advance();
        }
        world.decide();
        assert!(world.stats().guard_share > 0.0);
        let sample = Sample { roster: Default::default(), ..world.sample(0.03) };
        format!("{sample:?} {:?}", world.stats()).hash(&mut hasher);
        hasher.finish()
    })
}

#[test]
fn zones_and_the_ways_around_them_give_the_same_bits_too() {
    let mut rng = fastrand::Rng::with_seed(3);
    let mut scenario = busy_sky(1);
    scenario.flocks[0].size = 300;
    scenario.things = vec![
        zone("wall", rectangle(-150.0, -200.0, -149.0, 200.0)),
        zone("star", star(&mut rng, (150.0, -200.0).into(), 90.0)),
    ];
    let expected = hash(&scenario, Level::new(), 1);
    for level in available_levels() {
        assert_eq!(hash(&scenario, level, 3), expected, "{level:?}");
    }
}

#[test]
fn every_thread_count_and_vector_level_gives_the_same_bits() {
    let expected = hash(&busy_sky(1), Level::new(), 1);
    for threads in [2, 7] {
        assert_eq!(hash(&busy_sky(1), Level::new(), threads), expected, "{threads} threads");
    }
    for level in available_levels() {
        assert_eq!(hash(&busy_sky(1), level, 2), expected, "{level:?}");
    }
    assert_ne!(hash(&busy_sky(2), Level::new(), 2), expected);
}

#[test]
fn take_offs_landings_and_failsafes_give_the_same_bits_too() {
    let mut scenario = busy_sky(1);
    // With a low floor and fast climbs, whole trips fit into the short flight.
    scenario.airspace.floor_m = 2.0;
    let airframe = Airframe { max_climb_mps: 14.0, max_accel_mps2: 20.0, ..Airframe::MULTIROTOR };
    let battery = Some(Battery { endurance_s: 30.0, ..Battery::DEFAULT });
    let trips = trips(at(0.0, 200.0), 120.0, None);
    scenario.flocks[0] =
        FlockSpec { copies: 400, airframe, trips, ..parked("depot", 1, 0.0, 200.0) };
    scenario.flocks[1] = FlockSpec { airframe, battery, ..scenario.flocks[1].clone() };
    let expected = hash(&scenario, Level::new(), 1);
    for level in available_levels() {
        assert_eq!(hash(&scenario, level, 3), expected, "{level:?}");
    }
}
