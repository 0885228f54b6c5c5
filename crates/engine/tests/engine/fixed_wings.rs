//! Fixed wings. The checker holds every flight here to their limits.

use glam::DVec3;
use swarmtrack_model::*;

use crate::flight::*;
use crate::scenes::*;

fn routed(name: &str, size: u32, start: DVec3, route: &[DVec3]) -> FlockSpec {
    FlockSpec {
        start: Start::At(start),
        route: route.into(),
        color: name.into(),
        ..wings(name, size)
    }
}

#[test]
fn a_roaming_flock_of_wings_stays_together_and_turns_before_the_edge() {
    for seed in 1..=5 {
        let flight = fly(&Scenario { seed, ..scenario(1000.0, vec![wings("a", 20)]) }, 300);
        let end = positions(flight.last());
        let together = end
            .iter()
            .map(|one| end.iter().filter(|other| other.distance(*one) < 160.0).count())
            .max();
        assert!(
            together >= Some(17) && flight.stats.guard_share < 0.01,
            "seed {seed}: {together:?}, {:?}",
            flight.stats
        );
    }
}

#[test]
fn wings_pass_each_waypoint_and_then_circle_the_last() {
    // The second waypoint is inside the circle of the tightest turn from the first.
    let route = [at(600.0, 0.0), at(600.0, 70.0), DVec3::new(0.0, 0.0, 100.0), at(0.0, -500.0)];
    for size in [1, 15] {
        let flight = fly(&scenario(1500.0, vec![routed("a", size, at(0.0, 0.0), &route)]), 240);
        for waypoint in route {
            let miss_m = least(flight.centers().map(|center| center.distance(waypoint)));
            assert!(miss_m < 40.0, "{size} miss {waypoint} by {miss_m} m");
        }
        let orbit: Vec<f64> =
            flight.centers().skip(2000).map(|center| center.distance(route[3])).collect();
        assert!(
            orbit.iter().all(|radius_m| (60.0..130.0).contains(radius_m)),
            "{size}: {:?}",
            &orbit[..1]
        );
        assert!(flight.stats.guard_share < 0.01, "{size}: {:?}", flight.stats);
    }
}

#[test]
fn wings_get_past_each_other_and_past_hovering_multirotors() {
    for (seed, north_m) in [(1, 0.0), (2, -60.0), (3, 60.0), (4, -150.0)] {
        let (west, east) = (at(-1000.0, 0.0), at(1000.0, 0.0));
        let hovering = FlockSpec {
            start: Start::At(at(0.0, north_m)),
            route: vec![at(0.0, north_m)],
            ..flock("b", 40)
        };
        let oncoming = routed("b", 20, at(1000.0, north_m), &[at(-1000.0, north_m)]);
        for other in [hovering, oncoming] {
            let flight = fly(
                &Scenario { seed, ..scenario(2000.0, vec![routed("a", 20, west, &[east]), other]) },
                150,
            );
            let late = positions(flight.last())[..20]
                .iter()
                .filter(|wing| wing.distance(east) > 250.0)
                .count();
            assert!(
                late == 0 && flight.stats.guard_share < 0.01,
                "seed {seed}: {late} are late, {:?}",
                flight.stats
            );
        }
    }
}

#[test]
fn told_to_hold_wings_circle_and_later_spawns_stay_clear() {
    let sky = scenario(
        700.0,
        vec![
            wings("a", 12),
            FlockSpec { start_s: 20.0, copies: 4, stagger_s: 5.0, ..wings("b", 6) },
            FlockSpec { start_s: 30.0, start: Start::At(at(0.0, 0.0)), ..flock("c", 20) },
        ],
    );
    let circling = (1..=4).map(|seed| {
        let flight = fly_with(&Scenario { seed, ..sky.clone() }, 120, |world| {
            if world.tick() == 10 {
                world
                    .apply(&Command { select: Selection::Everyone, action: Action::Hold })
                    .unwrap();
            }
        });
        assert_eq!(flight.last().drones.len(), 56);
        let start = mean(&positions(&flight.samples[0]));
        let wings = &positions(flight.last())[..12];
        wings.iter().filter(|wing| wing.distance(start) < 320.0).count()
    });
    let circling = Vec::from_iter(circling);
    assert!(circling.iter().sum::<usize>() >= 4 * 11, "{circling:?}");
}

#[test]
fn crowded_wings_that_circle_at_different_rates_stay_apart() {
    for seed in 0..4 {
        let with_rate = |(name, rate_deg_per_s)| {
            let mut spec = wings(name, 5);
            spec.airframe.wing.as_mut().unwrap().turn_rate_deg_per_s = Some(rate_deg_per_s);
            spec
        };
        let flocks = [("a", 16.0), ("b", 12.0), ("c", 9.0), ("d", 15.9)].map(with_rate);
        let band = Scenario::new(Airspace::cylinder(70.0, 78.0, 600.0), flocks.into());
        let flight = fly(&Scenario { seed, ..band }, 200);
        assert!(flight.stats.guard_share > 0.02, "the guard was not put to the test");
    }
}

#[test]
fn a_wing_that_starts_at_its_least_speed_can_turn_at_once_without_going_below_it() {
    let Wing { min_speed_mps, max_bank_deg, .. } = Airframe::FIXED_WING.wing.unwrap();
    let slow = FlockSpec { speed_mps: min_speed_mps, ..wings("a", 1) };
    let flight = fly(&Scenario { tick_hz: 5, ..scenario(1000.0, vec![slow]) }, 1);
    // Within a tick the velocity changes along a chord, whose middle is its slowest.
    let half_chord_mps = 9.80665 * max_bank_deg.to_radians().tan() / 5.0 / 2.0;
    let start_mps = velocities(&flight.samples[0])[0].length();
    assert!(start_mps >= min_speed_mps.hypot(half_chord_mps), "{start_mps}");
    assert!(start_mps < 1.01 * min_speed_mps, "{start_mps}");
}
