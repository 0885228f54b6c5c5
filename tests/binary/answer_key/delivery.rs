//! When late reports arrive.

use serde_json::{Value, json};

use super::{at, events, mission, pick, reports, runner, seqs};

fn order(fields: Value) -> Vec<u64> {
    let mut plan = json!({"duration_s": 12, "flocks": [runner("a", 0.0, 0.0)]});
    plan.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    seqs(&reports(&mission(plan), ""))
}

#[test]
fn a_late_report_goes_out_with_the_first_sample_after_its_delivery_or_last() {
    let delay = |from_s, late_s| json!({"kind": "delay", "min_s": late_s, "from_s": from_s, "until_s": from_s + 1});
    let faults = json!([delay(1, 2.0), delay(5, 2.001), delay(10, 60.0)]);
    assert_eq!(order(json!({"faults": faults})), [0, 2, 1, 3, 4, 6, 7, 5, 8, 9, 11, 12, 10]);
}

#[test]
fn a_blackout_holds_an_area_and_its_backlog_keeps_the_order_asked_for() {
    let area = json!({"center": at(50.0, 0.0), "radius_m": 15});
    let blackout =
        |backlog| json!({"faults": [{"kind": "blackout", "area": area, "backlog": backlog}]});
    assert_eq!(order(blackout("none")), [0, 1, 2, 3, 7, 8, 9, 10, 11, 12]);
    assert_eq!(order(blackout("oldest_first")), Vec::from_iter(0..=12));
    assert_eq!(order(blackout("newest_first")), [0, 1, 2, 3, 6, 5, 4, 7, 8, 9, 10, 11, 12]);
}

#[test]
fn a_backlog_outlives_its_drone_its_fault_and_the_mission() {
    let fault = json!({"kind": "blackout", "from_s": 9, "backlog": "newest_first"});
    let after_8 = |commands| order(json!({"faults": [fault], "commands": commands}))[9..].to_vec();
    assert_eq!(after_8(json!([])), [12, 11, 10, 9]);
    assert_eq!(after_8(json!([{"at_s": 10.5, "do": "despawn"}])), [10, 9]);
    assert_eq!(
        after_8(json!([{"at_s": 10.5, "do": "remove", "name": "blackout1"}])),
        [10, 9, 11, 12]
    );
}

#[test]
fn commands_add_and_remove_a_fault() {
    let add = |at_s| json!({"at_s": at_s, "do": "add", "fault": {"name": "x", "kind": "drop", "probability": 1}});
    let commands = json!([add(2), add(3), {"at_s": 5, "do": "remove", "name": "x"}, add(11)]);
    assert_eq!(order(json!({"commands": commands})), [0, 1, 5, 6, 7, 8, 9, 10]);
    let refused = events(&mission(json!({"commands": commands})), "command_refused");
    assert_eq!(pick(&refused, &["t_s", "command"]), json!([[3.0, 1]]));
}

#[test]
fn a_fault_can_select_a_group() {
    let flocks = json!([{"name": "a", "size": 3}, {"name": "b", "size": 2}]);
    let fault = json!({"kind": "drop", "probability": 1, "select": {"group_of": "a-1"}});
    let told = reports(&mission(json!({"duration_s": 1, "flocks": flocks, "faults": [fault]})), "");
    assert_eq!(pick(&told, &["id"]), json!([["b-1"], ["b-2"], ["b-1"], ["b-2"]]));
}
