//! What must hold although most drones are steered only in every other tick.

use std::collections::BTreeSet;

use swarmtrack_engine::World;
use swarmtrack_model::*;

use crate::checker::{position, velocity};
use crate::flight::*;
use crate::scenes::*;

/// Multirotors and wings in a small airspace, and two drones that pass through the others.
fn crowd(seed: u64) -> Scenario {
    let ignores = Ignores { drones: true, ..Ignores::default() };
    let mut flocks = vec![
        FlockSpec { copies: 5, flocks_with: FlocksWith::OwnFlock, ..flock("a", 10) },
        FlockSpec { copies: 30, flockable: false, ..flock("b", 1) },
        wings("c", 3),
    ];
    flocks.extend(seed.is_multiple_of(3).then(|| FlockSpec { ignores, ..flock("d", 2) }));
    Scenario { seed, tick_hz: [10, 15, 20][seed as usize / 3 % 3], ..scenario(300.0, flocks) }
}

#[test]
fn the_closest_pair_is_found_whichever_tick_it_is_in() {
    let mut odd_ticks = 0;
    for scenario in (1..=12).map(crowd) {
        let flight = fly(&scenario, 12);
        let by_tick = flight.samples.iter().map(closest_pair_m).zip(0..);
        let (closest_m, tick) = by_tick.min_by(|one, other| one.0.total_cmp(&other.0)).unwrap();
        let found_m = flight.stats.closest_m.unwrap();
        assert!(
            (found_m - closest_m).abs() < 2e-4,
            "seed {}: {found_m} {closest_m}",
            scenario.seed
        );
        odd_ticks += tick % scenario.tick_hz % 2;
    }
    assert!(odd_ticks > 1, "these flights do not test the ticks in which few are steered");
}

#[test]
fn near_pairs_are_all_that_come_within_the_range_during_the_span() {
    let (mut near_count, mut listed_count) = (0, 0);
    for (scenario, range_m) in (1..=3).map(crowd).zip([6.0, 15.0, 40.0]) {
        let mut world = World::new(&scenario).unwrap();
        for _ in 0..100 {
            world.decide();
            let listed = world.near_pairs(range_m, 0.3, usize::MAX).unwrap();
            let distinct = BTreeSet::from_iter(listed.iter().copied());
            assert_eq!(distinct.len(), listed.len());
            assert!(
                listed.is_empty() || world.near_pairs(range_m, 0.3, listed.len() - 1).is_none()
            );
            let (mut near, mut later) = (BTreeSet::new(), world.clone());
            for at_s in [0.0, 0.03, 0.07, 0.15, 0.22, 0.299] {
                let tick_hz = f64::from(scenario.tick_hz);
                while later.tick() < world.tick() + (at_s * tick_hz) as u64 {
                    later.advance();
                    later.decide();
                }
                let all = &positions(&later.sample((at_s * tick_hz).fract() / tick_hz));
                let pairs = (0..all.len()).flat_map(|high| (0..high).map(move |low| (low, high)));
                let pairs = pairs.filter(|&(low, high)| all[low].distance(all[high]) <= range_m);
                near.extend(pairs.map(|(low, high)| (low as u32, high as u32)));
            }
            assert!(near.is_subset(&distinct), "{:?}", near.difference(&distinct));
            (near_count, listed_count) = (near_count + near.len(), listed_count + listed.len());
            world.advance();
        }
    }
    assert!(near_count > 1000 && listed_count < 3 * near_count, "{near_count} {listed_count}");
}

#[test]
fn a_command_between_two_steerings_acts_at_once_and_on_nobody_else() {
    let flocks = vec![lone("a", at(-300.0, 0.0), 0.0), lone("b", at(300.0, 0.0), 0.0)];
    let scenario = scenario(2000.0, flocks);
    let undisturbed = fly(&scenario, 5);
    let commanded = fly_with(&scenario, 5, |world| {
        if world.tick() == 11 {
            let select = Selection::Flock("a".into());
            world.apply(&Command { select, action: goto(at(-900.0, 0.0)) }).unwrap();
        }
    });
    let velocities =
        |tick: usize| [&commanded, &undisturbed].map(|it| velocity(&it.samples[tick], 0));
    assert!(velocities(11)[0] == velocities(11)[1] && velocities(12)[0] != velocities(12)[1]);
    assert_eq!(position(commanded.last(), 1), position(undisturbed.last(), 1));
}
