//! Each rule alone, and then all together.

use glam::DVec3;
use swarmtrack_model::*;

use crate::checker::{position, velocity};
use crate::flight::*;
use crate::scenes::*;

const FAR_SIGHTED: Rules = Rules { radius_m: 80.0, view_deg: 360.0, ..NO_RULES };

fn classic(rules: Rules, flocks: [FlockSpec; 2]) -> Scenario {
    Scenario {
        min_separation_m: 0.0,
        ..scenario(5000.0, flocks.map(|spec| FlockSpec { rules, ..spec }).into())
    }
}

fn abreast(gap_m: f64) -> [FlockSpec; 2] {
    [lone("a", at(0.0, 0.0), 90.0), lone("b", at(0.0, gap_m), 90.0)]
}

#[test]
fn with_no_reason_to_turn_a_drone_flies_straight_and_level() {
    for up_m in [30.0, 75.0, 120.0] {
        let flight = fly(&scenario(1000.0, vec![lone("a", DVec3::Z * up_m, 30.0)]), 50);
        let expected = DVec3::new(300.0, 600.0 * 0.75f64.sqrt(), up_m);
        assert!(
            position(flight.last(), 0).distance(expected) < 0.01,
            "{}",
            position(flight.last(), 0)
        );
        assert_eq!((flight.stats.closest_m, flight.stats.guard_share), (None, 0.0));
    }
}

#[test]
fn separation_pushes_out_to_the_spacing_even_from_one_spot() {
    let rules = Rules { separation: 1.0, ..FAR_SIGHTED };
    for gap_m in [0.0, 3.0] {
        assert!(fly(&classic(rules, abreast(gap_m)), 20).gaps_m()[200] > rules.spacing_m);
    }
    assert_eq!(
        fly(&classic(rules, abreast(rules.spacing_m + 1.0)), 20).gaps_m()[200],
        rules.spacing_m + 1.0
    );
    assert_eq!(fly(&classic(FAR_SIGHTED, abreast(0.0)), 1).stats.closest_m, Some(0.0));
}

#[test]
fn alignment_meets_halfway_in_heading_and_narrows_the_gap_in_speed() {
    let rules = Rules { alignment: 30.0, ..FAR_SIGHTED };
    let flight =
        fly(&classic(rules, [lone("a", at(0.0, 0.0), 110.0), lone("b", at(0.0, 10.0), 70.0)]), 15);
    assert!(
        velocities(flight.last()).iter().all(|velocity| velocity.distance(DVec3::X * 12.0) < 0.05)
    );

    let [fast, slow] = abreast(10.0);
    let flight = fly(&classic(rules, [fast, FlockSpec { speed_mps: 8.0, ..slow }]), 6);
    let (fast, slow) = (velocity(flight.last(), 0).x, velocity(flight.last(), 1).x);
    assert!(
        (fast + slow - 20.0).abs() < 1.0 && (0.0..2.0).contains(&(fast - slow)),
        "{fast} and {slow}"
    );
}

#[test]
fn cohesion_draws_together_only_like_and_willing_drones_in_sight() {
    let rules = Rules { cohesion: 1.0, ..FAR_SIGHTED };
    let closest_m = |rules: Rules, change: fn(&mut FlockSpec)| {
        let mut pair = abreast(50.0);
        change(&mut pair[1]);
        least(fly(&classic(rules, pair), 30).gaps_m())
    };
    assert!(closest_m(rules, |_| ()) < 10.0);
    assert_eq!(closest_m(Rules { radius_m: 49.0, ..rules }, |_| ()), 50.0);
    assert_eq!(closest_m(rules, |other| other.color = "blue".into()), 50.0);
    assert_eq!(closest_m(rules, |other| other.shape = "square".into()), 50.0);
    assert_eq!(closest_m(rules, |other| other.flockable = false), 50.0);
    let loners = abreast(50.0).map(|spec| FlockSpec { flockable: false, ..spec });
    assert_eq!(least(fly(&classic(rules, loners), 30).gaps_m()), 50.0);
}

#[test]
fn the_view_angle_hides_what_is_behind() {
    // The rear drone is 135 degrees off the front one's nose.
    for (view_deg, is_seen) in [(260.0, false), (280.0, true)] {
        let pair = [lone("front", at(0.0, 0.0), 90.0), lone("rear", at(-40.0, 40.0), 90.0)];
        let flight = fly(&classic(Rules { cohesion: 1.0, view_deg, ..FAR_SIGHTED }, pair), 1);
        assert_eq!(position(flight.last(), 0).y > 0.01, is_seen, "{view_deg}");
    }
}

#[test]
fn wander_turns_and_climbs_by_the_seed_and_the_name_alone() {
    let roamer = |name: &str| FlockSpec {
        rules: Rules { wander: 1.0, ..NO_RULES },
        ..lone(name, at(0.0, 0.0), 90.0)
    };
    let end = |seed: u64, flocks: Vec<FlockSpec>| {
        *positions(fly(&Scenario { seed, ..scenario(9000.0, flocks) }, 60).last()).last().unwrap()
    };
    let alone = end(1, vec![roamer("a")]);
    assert!(alone.y.abs() > 1.0 && (alone.z - 75.0).abs() > 0.1);
    assert!(
        alone.distance(end(2, vec![roamer("a")])) > 10.0
            && alone.distance(end(1, vec![roamer("b")])) > 10.0
    );
    assert!(alone.distance(end(1, vec![lone("far", at(-5000.0, 0.0), 0.0), roamer("a")])) < 0.1);
}

#[test]
fn the_default_flock_stays_together_and_alive_with_the_guard_idle() {
    for seed in 1..=12 {
        let flight = fly(&Scenario { seed, ..scenario(1000.0, vec![flock("swarm", 25)]) }, 400);
        let unrest_m2ps2 = flight.samples.iter().map(|sample| {
            let velocities = velocities(sample);
            velocities
                .iter()
                .map(|velocity| velocity.distance_squared(mean(&velocities)) / 25.0)
                .sum::<f64>()
        });
        let unrest_mps = (unrest_m2ps2.sum::<f64>() / flight.samples.len() as f64).sqrt();
        assert!((1.0..4.0).contains(&unrest_mps), "seed {seed}: {unrest_mps} m/s within the flock");
        let is_together = |all: &Vec<DVec3>| all.iter().all(|it| it.distance(mean(all)) < 70.0);
        let together = flight.samples.iter().step_by(10).map(positions).filter(is_together).count();
        assert!(together > 300, "seed {seed}: it was together for only {together} s");
        assert!(flight.stats.guard_share < 1e-3, "seed {seed}: {:?}", flight.stats);
    }
}

#[test]
fn two_roaming_flocks_of_one_kind_usually_merge_when_they_meet() {
    let merges = |&seed: &u64| {
        let from = |name, north_m, heading_deg| FlockSpec {
            start: Start::At(at(0.0, north_m)),
            heading_deg: Some(heading_deg),
            ..flock(name, 15)
        };
        let flight = fly(
            &Scenario {
                seed,
                ..scenario(4000.0, vec![from("a", 45.0, 140.0), from("b", -45.0, 40.0)])
            },
            120,
        );
        let end = positions(flight.last());
        mean(&end[..15]).distance(mean(&end[15..])) < 45.0
    };
    assert!((1..=10).filter(merges).count() >= 7);
}
