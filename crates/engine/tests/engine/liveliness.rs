//! A roaming flock stretches, changes its speed and splits, and each rule shows in how it flies.

use glam::DVec3;
use swarmtrack_model::*;

use crate::flight::*;
use crate::scenes::*;

/// Measures of each second after the first minute.
fn each_second(flight: &Flight, measure: fn(&Sample) -> f64) -> Vec<f64> {
    flight.samples[600..].iter().step_by(10).map(measure).collect()
}

fn average(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn range(values: &[f64]) -> f64 {
    -least(values.iter().map(|value| -value)) - least(values.iter().copied())
}

/// 1 if all drones head the same way.
fn polarization(sample: &Sample) -> f64 {
    mean(&velocities(sample).into_iter().map(DVec3::normalize_or_zero).collect::<Vec<_>>()).length()
}

fn flock_speed_mps(sample: &Sample) -> f64 {
    mean(&velocities(sample)).length()
}

/// The mean distance from the center.
fn radius_m(sample: &Sample) -> f64 {
    let all = positions(sample);
    average(&all.iter().map(|drone| drone.distance(mean(&all))).collect::<Vec<_>>())
}

fn roam(size: u32, rules: Rules, seconds: u32) -> Flight {
    fly(&scenario(2000.0, vec![FlockSpec { rules, ..flock("a", size) }]), seconds)
}

#[test]
fn the_default_flock_changes_its_shape_and_speed_and_without_wander_is_calm() {
    let lively = roam(25, Rules::MULTIROTOR, 400);
    assert!((0.9..0.985).contains(&average(&each_second(&lively, polarization))));
    assert!(range(&each_second(&lively, flock_speed_mps)) > 3.0);
    assert!(range(&each_second(&lively, radius_m)) > 3.0);
    assert!(lively.stats.guard_share < 0.005, "{:?}", lively.stats);

    let calm = roam(25, Rules { wander: 0.0, ..Rules::MULTIROTOR }, 120);
    assert!(average(&each_second(&calm, polarization)) > 0.995);
    assert!(range(&each_second(&calm, flock_speed_mps)) < 1.0);
}

#[test]
fn a_large_flock_splits_and_joins_again() {
    let radii_m = each_second(&roam(200, Rules::MULTIROTOR, 500), radius_m);
    let whole_m = least(radii_m.iter().copied());
    let split = radii_m.iter().position(|&radius_m| radius_m > 1.8 * whole_m).expect("no split");
    assert!(least(radii_m[split..].iter().copied()) < 1.25 * whole_m, "it stayed apart");
}

#[test]
fn each_rule_shows_at_zero_and_at_four_in_a_flock_and_in_a_v() {
    let changes: [fn(Rules, f64) -> Rules; 3] = [
        |rules, separation| Rules { separation, ..rules },
        |rules, alignment| Rules { alignment, ..rules },
        |rules, cohesion| Rules { cohesion, ..rules },
    ];
    for slipstream in [0.0, 1.0] {
        let measures = |rules| {
            let wind = Wind { from_deg: 0.0, speed_mps: 4.0 * slipstream };
            let flocks = vec![FlockSpec { rules, ..flock("a", 15) }];
            let flight = fly(&Scenario { wind, ..scenario(3000.0, flocks) }, 140);
            let disorder = 1.0 - average(&each_second(&flight, polarization));
            let nearest_m = average(&each_second(&flight, closest_pair_m));
            [(average(&each_second(&flight, radius_m)), 1.15), (nearest_m, 1.15), (disorder, 2.0)]
        };
        let usual = Rules { slipstream, ..Rules::MULTIROTOR };
        let usual_measures = measures(usual);
        for rules in changes.iter().flat_map(|change| [change(usual, 0.0), change(usual, 4.0)]) {
            let differs = |((value, least_ratio), (usual, _)): ((f64, f64), (f64, f64))| {
                (value / usual).max(usual / value) > least_ratio
            };
            assert!(measures(rules).into_iter().zip(usual_measures).any(differs), "{rules:?}");
        }
    }
}
