//! The estimate of the tracks' size, against the real one.

use swarmtrack_run::{Forecast, size_warning};

use crate::{options, plan, written};

const MISSIONS: &[&str] = &[
    "drones: 20",
    "drones: 30, duration_s: 0",
    "drones: 3, duration_s: 20, sample_hz: 30",
    "duration_s: 200, sample_hz: 0.2, airspace: {radius_m: 3000}, sectors: 2, flocks: [{name: swarm, size: [1, 6], copies: 8}]",
    "flocks: [{name: swarm, size: 3, copies: 10, stagger_s: 15, end_s: 100},
        {name: a-flock-with-a-rather-long-name, size: 4, start_s: 90, properties: {note: 'some text that is repeated in every Feature'}}]",
    "duration_s: 300, flocks: [{name: swarm, size: 8, start: {east_m: 0, north_m: 0}, route: [{east_m: 600, north_m: 0}], at_end: despawn}]",
    "flocks: [{name: swarm, size: 2}, {name: b, size: 20}], commands: [{at_s: 10, do: despawn, select: {flock: b}},
        {at_s: 40, do: resize, select: {flock: swarm}, size: 12}, {at_s: 70, do: resize, select: {flock: swarm}, size: 3},
        {at_s: 100, do: spawn, flock: {name: c, size: 9}}]",
    "drones: 12, faults: [{kind: drop, probability: 0.5}, {kind: blackout, from_s: 30, until_s: 90}]",
];

fn ratio(mission: &str, query: &str) -> f64 {
    let plan = plan(mission);
    Forecast::new(&plan, &options(query).unwrap()).unwrap().bytes as f64
        / written(&plan, query).0.len() as f64
}

#[test]
fn the_size_is_foreseen_to_within_a_quarter() {
    let mut misses = Vec::new();
    for query in [
        "format=geojson",
        "geometry=points&decimals=9",
        "times=kepler&decimals=5",
        "format=ndjson&window_s=2",
        "format=geojsonseq&fields=climb_mps,group,leader,shape,color,flockable,drag_relief",
        "format=csv",
        "format=csv&truth=true&flock=swarm",
        "format=czml",
        "format=kml",
        "format=rid",
        "per=flock&format=ndjson",
        "per=flock&format=csv",
        "max_waypoints=10",
        "max_waypoints=5&format=ndjson",
        "max_waypoints=10&format=csv",
        "max_waypoints=10&format=kml&per=flock",
    ] {
        let ratios = MISSIONS.iter().map(|mission| (ratio(mission, query), query, mission));
        misses.extend(ratios.filter(|(ratio, ..)| !(0.8..=1.25).contains(ratio)));
    }
    assert!(misses.is_empty(), "{misses:#?}");
}

#[test]
fn with_a_tolerance_the_size_of_roaming_flocks_is_foreseen_to_a_factor_of_two() {
    for tolerance_m in [0.0, 0.1, 1.0, 5.0, 30.0] {
        let ratio = ratio(
            "duration_s: 300, flocks: [{size: 10, copies: 3}]",
            &format!("format=csv&tolerance_m={tolerance_m}"),
        );
        assert!((0.5..=2.0).contains(&ratio), "{tolerance_m} m: {ratio}");
    }
}

#[test]
fn only_one_huge_json_document_is_warned_of() {
    let huge = plan("flocks: [{size: 10, copies: 10000}]");
    let warning = |query| size_warning(&huge, &options(query).unwrap());
    assert!(
        warning("format=geojson").unwrap().contains("ndjson") && warning("format=rid").is_some()
    );
    assert_eq!(["format=ndjson", "format=csv", "per=flock"].map(warning), [None, None, None]);
}
