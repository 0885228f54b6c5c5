//! What each payload says, against the Points that `generate` writes.

use std::fs;

use serde_json::{Value, json};
use tempfile::tempdir;

use super::{feed, points};
use crate::product::{json, output_of, printed, succeeded};

const MIXED: &str = r#"{"lat": 1.3521, "lon": 103.8198, "start_time": "2027-01-01T00:00:00Z", "duration_s": 2,
    "flocks": [{"name": "rotors", "ids": ["<a href=\"x\">&{lat}"], "properties": {"case": 7, "lab": {"site": "north"}}},
               {"name": "wings", "size": 1, "airframe": "fixed_wing"}]}"#;

const ODD_ID: &str = r#"<a href="x">&{lat}"#;

fn lines(words: &str) -> String {
    succeeded(output_of(&mut feed(&format!("--to - {words}")), MIXED))
}

fn objects(words: &str) -> Vec<Value> {
    lines(words).lines().map(json).collect()
}

#[test]
fn geojson_is_what_generate_writes_and_flock_narrows_it() {
    let mut expected = points(MIXED);
    assert_eq!(objects(""), expected);
    expected.retain(|point| point["properties"]["flock"] == "wings");
    assert_eq!(objects("--flock wings"), expected);
}

#[test]
fn json_has_the_csv_columns() {
    let expected = points(MIXED).into_iter().map(|point| {
        let (place, it) = (&point["geometry"]["coordinates"], &point["properties"]);
        json!({"time": it["time"], "seq": it["seq"], "drone": it["drone"], "flock": it["flock"],
            "lat": place[1], "lon": place[0], "alt_m": place[2],
            "speed_mps": it["speed_mps"], "course_deg": it["course_deg"]})
    });
    assert_eq!(objects("--payload json"), expected.collect::<Vec<_>>());
}

#[test]
fn a_template_keeps_types_converts_units_and_leaves_out_what_a_flock_lacks() {
    let folder = tempdir().unwrap();
    let template = json!({"report": {"case": "{user.case}", "id": "{{uav}}/{drone}@{user.lab.site}",
        "units": ["{alt_ft}", "{alt_msl_m}", "{speed_kt}"], "at": ["{unix_ms}", "{unix_us}"],
        "shape": "{shape}", "fixed": [null, true, 1.5, ""]}});
    fs::write(folder.path().join("t.json"), template.to_string()).unwrap();
    let reports = objects(&format!("--template {}/t.json", folder.path().display()));

    let (report, point) = (&reports[2], &points(MIXED)[2]);
    assert_eq!(report["case"], 7);
    assert_eq!(report["id"], format!("{{uav}}/{ODD_ID}@north"));
    assert_eq!(report["at"], json!([1_798_761_601_000_u64, 1_798_761_601_000_000_u64]));
    assert_eq!(
        (&report["shape"], &report["fixed"]),
        (&json!("chevron"), &template["report"]["fixed"])
    );
    let alt_m = point["geometry"]["coordinates"][2].as_f64().unwrap();
    let speed_mps = point["properties"]["speed_mps"].as_f64().unwrap();
    for (at, expected) in [alt_m * 3.28084, alt_m - 7.64, speed_mps * 1.94384].iter().enumerate() {
        assert!((report["units"][at].as_f64().unwrap() - expected).abs() < 0.03, "{report}");
    }
    assert_eq!((reports[1].get("case"), &reports[1]["id"]), (None, &json!("{uav}/wings-1@")));
}

#[test]
fn cot_is_xml_in_which_a_name_stays_text() {
    let script = "import json, sys, xml.etree.ElementTree as xml\n\
                  for line in sys.stdin: print(json.dumps({e.tag: e.attrib for e in xml.fromstring(line).iter()}))";
    let mut python = std::process::Command::new("python3");
    let read = succeeded(output_of(python.args(["-c", script]), &lines("--payload cot")));
    let events: Vec<Value> = read.lines().map(json).collect();
    let (event, point) = (&events[0]["event"], &points(MIXED)[0]);
    assert_eq!([&event["uid"], &events[0]["contact"]["callsign"]], [ODD_ID; 2]);
    assert_eq!([&event["type"], &events[1]["event"]["type"]], ["a-n-A-C-H", "a-n-A-C-F-q"]);
    assert_eq!([&event["how"], &event["opex"]], ["m-s", "s"]);
    assert_eq!(
        [&event["time"], &event["stale"]],
        ["2027-01-01T00:00:00.000Z", "2027-01-01T00:00:15.000Z"]
    );
    let number = |name: &str| events[0]["point"][name].as_str().unwrap().parse::<f64>().unwrap();
    assert_eq!(json!(["lon", "lat", "hae"].map(number)), point["geometry"]["coordinates"]);
}

#[test]
fn rid_has_an_id_and_an_aircraft_state() {
    let (flights, point) = (objects("--payload rid"), &points(MIXED)[1]);
    assert_eq!(
        [&flights[0]["aircraft_type"], &flights[1]["aircraft_type"]],
        ["Helicopter", "Aeroplane"]
    );
    assert_eq!((&flights[1]["id"], &flights[1]["simulated"]), (&json!("wings-1"), &json!(true)));
    let (state, it) = (&flights[1]["current_state"], &point["properties"]);
    let place = &state["position"];
    assert_eq!(json!([place["lng"], place["lat"], place["alt"]]), point["geometry"]["coordinates"]);
    assert_eq!(
        [&state["timestamp"]["value"], &state["track"], &state["speed"]],
        [&it["time"], &it["course_deg"], &it["speed_mps"]]
    );
    assert!(state["vertical_speed"].is_number());
}

const DIRTY: &str = r#"{"lat": 1.3521, "lon": 103.8198, "start_time": "2027-01-01T00:00:00Z", "drones": 3, "duration_s": 9,
    "faults": [{"kind": "drop", "probability": 0.2}, {"kind": "delay", "min_s": 0, "max_s": 3},
               {"kind": "missing_field", "field": "speed_mps", "probability": 0.5},
               {"kind": "swap_lat_lon", "probability": 0.3}, {"kind": "clock_skew", "offset_s": -7}]}"#;

fn faulty(words: &str) -> Vec<Value> {
    succeeded(output_of(&mut feed(&format!("--to - {words}")), DIRTY)).lines().map(json).collect()
}

#[test]
fn faults_reach_every_payload_unless_the_truth_is_asked_for() {
    let reports = points(DIRTY);
    assert_eq!(faulty(""), reports);
    assert_eq!((faulty("--truth").len(), faulty("--payload json").len()), (30, reports.len()));
    for ((point, flat), flight) in
        reports.iter().zip(faulty("--payload json")).zip(faulty("--payload rid"))
    {
        let (it, state) = (&point["properties"], &flight["current_state"]);
        let expected =
            [Some(&it["time"]), Some(&point["geometry"]["coordinates"][1]), it.get("speed_mps")];
        assert_eq!([flat.get("time"), flat.get("lat"), flat.get("speed_mps")], expected);
        assert_eq!(
            [state["timestamp"].get("value"), state["position"].get("lat"), state.get("speed")],
            expected
        );
    }
}

#[test]
fn a_feed_writes_the_answer_key_that_generate_does() {
    let folder = tempdir().unwrap();
    let path = |name| folder.path().join(name).display().to_string();
    faulty(&format!("--events {}", path("fed.json")));
    printed(&format!("generate - --geometry points --events {}", path("generated.json")), DIRTY);
    let [mut fed, generated] =
        ["fed.json", "generated.json"].map(|it| json(&fs::read_to_string(path(it)).unwrap()));
    assert!(fed["summary"]["counts"]["fault"].as_u64() > Some(0));
    // It also says how the reports were sent.
    let wall_clock = fed["summary"].as_object_mut().unwrap().shift_remove("wall_clock").unwrap();
    assert_eq!(
        (&wall_clock[0]["t_s"], &wall_clock[0]["time_scale"]),
        (&json!(0.0), &json!(10000.0))
    );
    let sent = ["clock", "flock", "truth"].map(|it| fed.as_object_mut().unwrap().shift_remove(it));
    assert_eq!(json!(sent), json!(["mission", [], false]));
    assert_eq!(fed, generated);
}
