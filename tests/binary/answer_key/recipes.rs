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
