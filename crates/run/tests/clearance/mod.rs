//! The warnings about thinned lines that could come too near to each other, or enter a zone.

use glam::DVec3;
use swarmtrack_mission::Plan;

use crate::{features, local, plan, written};

/// Where each line puts its drone at every twentieth of a second. Samples are a second apart.
fn flown(plan: &Plan, query: &str) -> Vec<Vec<DVec3>> {
    let follow = |line: &serde_json::Value| {
        let positions = line["geometry"]["coordinates"].as_array().unwrap();
        let waypoint = |it: &serde_json::Value| {
            (it[3].as_i64().unwrap(), local(plan, &it.as_array().unwrap()[..3].into()))
        };
        let waypoints = Vec::from_iter(positions.iter().map(waypoint));
        let legs = waypoints.array_windows().flat_map(|&[(t0, from), (t1, to)]| {
            (t0..t1).step_by(50).map(move |t| from.lerp(to, (t - t0) as f64 / (t1 - t0) as f64))
        });
        legs.collect()
    };
    features(plan, &format!("{query}&times=kepler&decimals=9")).iter().map(follow).collect()
}

fn closest_m(lines: &[Vec<DVec3>]) -> f64 {
    let pairs = (0..lines.len()).flat_map(|one| (0..one).map(move |other| (one, other)));
    let distances =
        pairs.flat_map(|(a, b)| lines[a].iter().zip(&lines[b]).map(|(a, b)| a.distance(*b)));
    distances.fold(f64::INFINITY, f64::min)
}

fn number_after(text: &str, words: &str) -> f64 {
    text.split_once(words).expect(text).1.split(' ').next().unwrap().parse().unwrap()
}

#[test]
fn the_tolerance_that_the_warning_advises_keeps_the_separation() {
    for fields in ["drones: 25", "flocks: [{size: 1, copies: 30, flockable: false}]"] {
        let plan = plan(&format!("duration_s: 60, {fields}"));
        let warning = written(&plan, "tolerance_m=100").1;
        assert!(warning.contains("min_separation_m"), "{warning}");
        let true_m = closest_m(&flown(&plan, "per=drone"));
        assert!(
            (number_after(&warning, "come within ") - true_m).abs() < 0.05,
            "{true_m}: {warning}"
        );
        let advised = format!("tolerance_m={}", number_after(&warning, "set tolerance_m to "));
        assert_eq!(written(&plan, &advised).1, "");
        assert!(closest_m(&flown(&plan, &advised)) >= 5.0);
    }
}

#[test]
fn lines_that_are_far_from_everything_get_no_warning() {
    let apart = "duration_s: 30, airspace: {radius_m: 5000}, flocks: [
        {name: a, size: 1, start: {east_m: -2000, north_m: 0}}, {name: b, size: 1, start: {east_m: 2000, north_m: 0}}],
        zones: [{area: {center: {east_m: 0, north_m: 3000}, radius_m: 100}}]";
    for query in ["tolerance_m=10", "max_waypoints=2"] {
        assert_eq!(written(&plan(apart), query).1, "");
        assert_eq!(written(&plan("drones: 1"), query).1, "");
    }
}

#[test]
fn a_line_that_cuts_through_a_zone_is_warned_of_by_the_zones_name() {
    let plan = plan("duration_s: 70, zones: [{name: stadium, area: {center: {east_m: 0, north_m: 0}, radius_m: 100}}],
        flocks: [{size: 1, start: {east_m: -300, north_m: 5}, route: [{east_m: 300, north_m: 0}]}]");
    let enters =
        |query: &str| flown(&plan, query)[0].iter().any(|at| at.truncate().length() < 100.0);
    let warning = written(&plan, "max_waypoints=2").1;
    assert!(enters("max_waypoints=2") && warning.contains(r#"no-fly zone "stadium""#), "{warning}");
    let advised = format!("tolerance_m={}", number_after(&warning, "use a tolerance_m of "));
    assert!(!enters(&advised));
    assert_eq!(written(&plan, &advised).1, "");
}
