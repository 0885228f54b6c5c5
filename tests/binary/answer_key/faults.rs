//! Each fault's size or rate, and its events.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{coordinates, events, identity, mission, pick, reports};
use crate::product::{json, printed, refusal, swarmtrack};

const DRONES: usize = 50;
const REPORTS: usize = DRONES * 121;
/// Of longitude and latitude near the equator, to within 1%.
const M_PER_DEG: f64 = 111_000.0;

fn with(faults: Value) -> String {
    mission(json!({"drones": DRONES, "faults": faults}))
}

/// Each report's error east, north and up.
fn errors_m(fault: Value) -> Vec<[f64; 3]> {
    let (truth, noisy) = (reports(&with(json!([])), ""), reports(&with(json!([fault])), ""));
    let error = |(truth, noisy): (&Value, &Value)| {
        let (truth, noisy) = (coordinates(truth), coordinates(noisy));
        [0, 1, 2].map(|axis| (noisy[axis] - truth[axis]) * if axis < 2 { M_PER_DEG } else { 1.0 })
    };
    truth.iter().zip(&noisy).map(error).collect()
}

/// The mean product of one axis and another, `lag` rows later.
fn covariance(errors: &[[f64; 3]], (one, other): (usize, usize), lag: usize) -> f64 {
    let products = errors.iter().zip(&errors[lag..]).map(|(early, late)| early[one] * late[other]);
    products.sum::<f64>() / (errors.len() - lag) as f64
}

#[test]
fn noise_has_its_stated_size_and_memory() {
    for (correlation_s, kept) in [(0, 0.0), (3, (-1.0_f64).exp())] {
        let fault = json!({"kind": "noise", "horizontal_m": 3, "vertical_m": 5, "correlation_s": correlation_s});
        let errors = errors_m(fault.clone());
        for (axis, sigma_m) in [3.0, 3.0, 5.0].into_iter().enumerate() {
            let share = |axes, lag| covariance(&errors, axes, lag) / (sigma_m * sigma_m);
            assert!((share((axis, axis), 0).sqrt() - 1.0).abs() < 0.05, "{fault}, axis {axis}");
            assert!((share((axis, axis), 3 * DRONES) - kept).abs() < 0.08, "{fault}, axis {axis}");
            assert!(share((axis, axis), 1).abs() < 0.08, "two drones share their error");
        }
        assert!(covariance(&errors, (0, 1), 0).abs() < 0.7, "two axes share their error");
        let told = events(&with(json!([fault])), "fault");
        assert_eq!(pick(&told, &["name", "seq"]), json!([["noise1", 0]]));
    }
}

#[test]
fn each_chance_fault_strikes_at_its_rate_and_exactly_the_reports_that_its_events_name() {
    type Spoil = fn(Value) -> Vec<Value>;
    let cases: [(Value, Spoil); 6] = [
        (json!({"kind": "drop"}), |_| vec![]),
        (json!({"kind": "duplicate"}), |it| vec![it.clone(), it]),
        (json!({"kind": "missing_field", "field": "drone"}), |mut it| {
            it["properties"].as_object_mut().unwrap().remove("drone");
            vec![it]
        }),
        (json!({"kind": "missing_field", "field": "climb_mps"}), |mut it| {
            it["properties"].as_object_mut().unwrap().remove("climb_mps");
            vec![it]
        }),
        (json!({"kind": "missing_field", "field": "alt_m"}), |mut it| {
            it["geometry"]["coordinates"].as_array_mut().unwrap().pop();
            vec![it]
        }),
        (json!({"kind": "swap_lat_lon"}), |mut it| {
            it["geometry"]["coordinates"].as_array_mut().unwrap().swap(0, 1);
            vec![it]
        }),
    ];
    let flags = "--fields climb_mps,color --altitude msl";
    let truth = reports(&with(json!([])), flags);
    for (mut fault, spoil) in cases {
        fault["probability"] = 0.2.into();
        let plan = with(json!([fault]));
        let struck: BTreeSet<_> = events(&plan, "fault").iter().map(identity).collect();
        assert!((struck.len() as f64 / REPORTS as f64 - 0.2).abs() < 0.02, "{fault}");
        let expected = truth.iter().cloned().flat_map(|report| {
            if struck.contains(&identity(&report)) { spoil(report) } else { vec![report] }
        });
        assert!(expected.eq(reports(&plan, flags)), "{fault}");
    }
}

#[test]
fn feet_and_skew_touch_only_the_selected_drones_in_their_time() {
    let select = json!({"drones": ["swarm-2"]});
    let plan = with(json!([
        {"kind": "feet", "select": select, "from_s": 1, "until_s": 2},
        {"kind": "clock_skew", "offset_s": -90.25, "select": select, "from_s": 1, "until_s": 2}]));
    let (truth, told) = (reports(&plan, "--truth"), reports(&plan, ""));
    let changed: Vec<_> = truth.iter().zip(&told).filter(|(one, other)| one != other).collect();
    let [(truth, told)] = changed[..] else { panic!("{changed:?}") };
    assert_eq!(identity(told), ("swarm-2".into(), 1));
    assert_eq!(told["properties"]["time"], "2026-12-31T23:58:30.750Z");
    assert!((coordinates(told)[2] * 0.3048 - coordinates(truth)[2]).abs() < 0.01);
}

#[test]
fn a_fault_is_the_same_whatever_other_faults_and_flocks_there_are() {
    let loss =
        json!({"name": "loss", "kind": "drop", "probability": 0.3, "select": {"flock": "a"}});
    let lost = |flocks: Value, faults: Value| {
        let plan = mission(json!({"duration_s": 30, "flocks": flocks, "faults": faults}));
        let told = events(&plan, "fault");
        told.iter().filter(|event| event["name"] == "loss").map(identity).collect::<Vec<_>>()
    };
    let others = json!([{"kind": "delay", "max_s": 4}, loss, {"kind": "drop", "probability": 0.5}]);
    let alone = lost(json!([{"name": "a"}]), json!([loss]));
    assert!(alone.len() > 200);
    assert_eq!(lost(json!([{"name": "b"}, {"name": "a"}]), others), alone);
}

#[test]
fn lines_are_the_truth_and_say_so() {
    let plan = with(json!([{"kind": "drop", "probability": 1}]));
    let (tracks, clean) =
        (json(&printed("generate -", &plan)), json(&printed("generate -", &with(json!([])))));
    assert_eq!(tracks["features"], clean["features"]);
    assert!(tracks["summary"]["warnings"][0].as_str().unwrap().contains("lines are the truth"));
    let points = json(&printed("generate - --geometry points", &plan));
    assert_eq!((&points["features"], &points["summary"]), (&json!([]), &clean["summary"]));
}

#[test]
fn a_bad_fault_or_rule_is_refused_with_its_field() {
    for (fields, path) in [
        (json!({"faults": [{"kind": "dorp"}]}), "faults[0].kind"),
        (json!({"faults": [{"kind": "drop"}]}), "faults[0].probability"),
        (json!({"faults": [{"kind": "drop", "probability": 20}]}), "faults[0].probability"),
        (json!({"faults": [{"kind": "feet", "max_s": 2}]}), "faults[0].max_s"),
        (json!({"faults": [{"kind": "noise"}]}), "faults[0]: needs horizontal_m"),
        (json!({"faults": [{"kind": "delay", "min_s": 3, "max_s": 2}]}), "faults[0].max_s"),
        (json!({"faults": [{"kind": "feet", "from_s": 3, "until_s": 3}]}), "faults[0].until_s"),
        (json!({"faults": [{"kind": "feet", "select": {"flock": "x"}}]}), "faults[0].select.flock"),
        (
            json!({"faults": [{"kind": "missing_field", "field": "seq", "probability": 1}]}),
            "faults[0].field",
        ),
        (
            json!({"faults": [{"kind": "feet", "name": "a"}, {"kind": "feet", "name": "a"}]}),
            "faults[1].name",
        ),
        (json!({"proximity": [{"horizontal_m": 3}]}), "proximity[0]: must have"),
        (json!({"proximity": [{"distance_m": 0}]}), "proximity[0].distance_m"),
        (
            json!({"proximity": [{"distance_m": 1, "between": [{"flock": "swarm"}]}]}),
            "proximity[0].between",
        ),
    ] {
        let message = refusal(&mut swarmtrack("generate -"), &mission(fields));
        assert!(message.contains(path), "{message}");
    }
}
