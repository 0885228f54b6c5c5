//! What docs/guides/recipes.md says of each recipe.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use serde_json::json;

use super::{coordinates, events, identity, key, pick, reports, seqs};
use crate::product::repository;

fn recipe(name: &str) -> String {
    let path = format!("config/missions/{name}.yaml");
    assert!(
        fs::read_to_string(repository().join("docs/guides/recipes.md")).unwrap().contains(&path)
    );
    fs::read_to_string(repository().join(path)).unwrap()
}

#[test]
fn the_geofence_alert_is_for_the_stray_alone() {
    let plan = recipe("geofence-alert");
    assert_eq!(
        pick(&events(&plan, "zone_entered,zone_left"), &["kind", "t_s", "zone", "drones"]),
        json!([
            ["zone_entered", 20.5, "stadium", ["stray-1"]],
            ["zone_left", 40.5, "stadium", ["stray-1"]]
        ])
    );
    assert!(events(&plan, "arrived").iter().any(|it| it["drones"].as_array().unwrap().len() == 10));
}

#[test]
fn the_near_miss_falls_between_two_reports() {
    let plan = recipe("near-miss");
    assert_eq!(
        pick(
            &events(&plan, "proximity_started,proximity_ended"),
            &["name", "t_s", "closest_s", "distance_m"]
        ),
        json!([
            ["alert", 23.002, null, null],
            ["near_miss", 30.3, null, null],
            ["near_miss", 30.7, 30.5, 3.0],
            ["alert", 37.998, 30.5, 3.0]
        ])
    );
    for pair in reports(&plan, "--decimals 9").chunks(2) {
        assert!((coordinates(&pair[0])[0] - coordinates(&pair[1])[0]).abs() * 111_289.0 > 9.99);
    }
}

#[test]
fn the_lost_link_ends_in_a_burst() {
    let told = reports(&recipe("lost-link"), "");
    let own: Vec<_> = told.iter().filter(|report| report["id"] == "swarm-3").cloned().collect();
    assert_eq!(seqs(&own), Vec::from_iter((0..20).chain((20..50).rev()).chain(50..=90)));
    assert_eq!(told.len(), 5 * 91);
}

#[test]
fn the_dirty_feed_has_every_fault_and_accounts_for_every_report() {
    let plan = recipe("dirty-feed");
    let faults = events(&plan, "fault");
    assert_eq!(faults.iter().map(|it| it["fault"].as_str()).collect::<BTreeSet<_>>().len(), 9);
    let mut owed: BTreeMap<_, i32> =
        reports(&plan, "--truth").iter().map(|it| (identity(it), 1)).collect();
    for fault in &faults {
        let change =
            i32::from(fault["effect"] == "doubled") - i32::from(fault["effect"] == "dropped");
        *owed.get_mut(&identity(fault)).unwrap() += change;
    }
    reports(&plan, "").iter().for_each(|report| *owed.get_mut(&identity(report)).unwrap() -= 1);
    assert!(owed.len() == 50 * 121 && owed.values().all(|&count| count == 0));
}

#[test]
fn the_load_ramp_climbs_in_steps_and_then_empties() {
    let told = seqs(&reports(&recipe("load-ramp"), "--sample-hz 0.1"));
    let counts: Vec<_> = told.chunk_by(u64::eq).map(<[_]>::len).collect();
    assert_eq!(counts, [50, 200, 350, 550, 700, 850, 1000, 1000, 1000]);
}

#[test]
fn the_regression_fixture_repeats_and_so_does_its_resolved_mission() {
    let plan = recipe("regression-fixture");
    let first = key(&plan, "--threads 1");
    let resolved = first["mission"].to_string();
    assert!(key(&resolved, "--threads 3") == first && reports(&resolved, "") == reports(&plan, ""));
    for (kind, count) in [("zone_entered", 3), ("zone_left", 3), ("arrived", 1), ("despawned", 1)] {
        assert_eq!(first["summary"]["counts"][kind], count, "{kind}");
    }
}

/// Each drone's modes in turn, with spaces between.
fn modes(plan: &str) -> BTreeMap<String, String> {
    let mut modes: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for report in reports(plan, "--fields mode --truth") {
        let own = modes.entry(identity(&report).0).or_default();
        own.push(report["properties"]["mode"].as_str().unwrap().into());
        own.dedup();
    }
    modes.into_iter().map(|(drone, modes)| (drone, modes.join(" "))).collect()
}

#[test]
fn in_the_first_half_hour_of_deliveries_every_courier_delivers_and_raises_no_alarm() {
    let key = key(&recipe("deliveries").replace("43200", "1800"), "");
    let (counts, events) = (&key["summary"]["counts"], key["events"].as_array().unwrap());
    for kind in ["stalled", "battery_low", "zone_entered", "airspace_left", "proximity_started"] {
        assert!(counts[kind].is_null(), "{counts}");
    }
    let landings = events.iter().filter(|it| it["kind"] == "landed");
    assert_eq!(BTreeSet::from_iter(landings.map(|it| it["drones"][0].as_str())).len(), 100);
}

#[test]
fn the_inspection_stops_twice_and_maps_the_field() {
    let modes = modes(&recipe("inspection"));
    assert_eq!(modes["masts-1"], "ground takeoff route hold route hold return landing ground");
    assert_eq!(modes["mapper-1"], "ground takeoff route pattern return landing ground");
}

#[test]
fn the_swarm_takes_off_at_once_and_lands_on_its_pads() {
    let (plan, mut pads) = (recipe("swarm-launch"), BTreeMap::new());
    let events = events(&plan, "took_off,landed");
    assert_eq!(events.len(), 100);
    for event in events {
        let place: Vec<f64> = serde_json::from_value(event["position"].clone()).unwrap();
        match pads.insert(event["drones"][0].to_string(), place.clone()) {
            None => assert_eq!(event["t_s"], 10.0),
            Some(pad) => assert!((pad[0] - place[0]).hypot(pad[1] - place[1]) < 1e-6),
        }
    }
}

#[test]
fn the_low_battery_brings_the_patrol_home_until_it_is_resumed() {
    let plan = recipe("low-battery");
    assert_eq!(
        modes(&plan)["patrol-1"],
        "ground takeoff route return landing ground takeoff route"
    );
    assert_eq!(
        pick(&events(&plan, "failsafe"), &["t_s", "cause", "action"]),
        json!([[147.0, "low_battery", "return"]])
    );
}

#[test]
fn the_scout_without_a_link_is_silent_misses_its_command_and_returns() {
    let plan = recipe("link-failsafe");
    assert_eq!(seqs(&reports(&plan, "")), Vec::from_iter((0..60).chain(120..=240)));
    assert_eq!(pick(&events(&plan, "failsafe"), &["t_s", "cause"]), json!([[70.0, "lost_link"]]));
    assert_eq!(modes(&plan)["scout-1"], "ground takeoff route return landing ground");
}

#[test]
fn the_flyaway_crosses_the_airfield_and_leaves_the_airspace() {
    let events = events(&recipe("flyaway"), "zone_entered,zone_left,airspace_left");
    assert_eq!(events.len(), 3);
    for (event, distance_m) in events.iter().zip([480.0, 720.0, 1000.0]) {
        assert!((event["t_s"].as_f64().unwrap() - distance_m / 12.0).abs() < 0.01, "{event}");
    }
}
