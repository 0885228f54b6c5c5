//! The answer key of whole missions.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};

use super::{at, coordinates, events, identity, key, mission, pick, reports, runner};
use crate::product::{Server, json, printed, refusal, swarmtrack};

#[test]
fn near_misses_of_real_flights_agree_with_a_search_of_dense_reports() {
    for seed in 1..=3 {
        let flock = |name, east_m: f64| json!({"name": name, "size": 8, "start": at(east_m, 0.0), "route": [at(-east_m, 0.0)]});
        let plan = |sample_hz| {
            mission(
                json!({"seed": seed, "duration_s": 20, "sample_hz": sample_hz, "min_separation_m": 0,
                "proximity": [{"distance_m": 12}], "flocks": [flock("a", -90.0), flock("b", 90.0)]}),
            )
        };
        let told = events(&plan(0.1), "proximity_started,proximity_ended");
        assert!(told.len() > 20, "seed {seed}");
        let (mut told, mut open) = (told.iter().peekable(), BTreeSet::new());
        for sample in reports(&plan(50.0), "--decimals 9").chunks(16) {
            let t_s = identity(&sample[0]).1 as f64 / 50.0;
            while let Some(event) = told.next_if(|event| event["t_s"].as_f64() <= Some(t_s)) {
                let pair = event["drones"].to_string();
                let starts = event["kind"] == "proximity_started";
                assert!(if starts { open.insert(pair) } else { open.remove(&pair) }, "{event}");
            }
            for (at, one) in sample.iter().enumerate() {
                for other in &sample[at + 1..] {
                    // The meters in a degree of longitude and of latitude here, on WGS 84.
                    let (from, to, scale) =
                        (coordinates(one), coordinates(other), [111_288.7, 110_574.9, 1.0]);
                    let squares =
                        (0..3).map(|axis| ((to[axis] - from[axis]) * scale[axis]).powi(2));
                    let depth_m = 12.0 - squares.sum::<f64>().sqrt();
                    let is_open = open.contains(&json!([one["id"], other["id"]]).to_string());
                    assert!(
                        depth_m.abs() < 0.02 || is_open == (depth_m > 0.0),
                        "seed {seed} at {t_s} s"
                    );
                }
            }
        }
    }
}

#[test]
fn drones_that_the_guard_holds_apart_raise_no_alarm() {
    let rules = json!({"separation": 0, "cohesion": 10});
    let plan = mission(json!({"duration_s": 40, "flocks": [{"size": 150, "rules": rules}]}));
    let summary = &key(&plan, "--kinds proximity_started,airspace_left")["summary"];
    assert!(
        summary["closest_m"].as_f64().unwrap() < 6.5 && summary["event_count"] == 0,
        "{summary}"
    );
}

#[test]
fn the_end_of_the_mission_cuts_its_last_tick_and_leaves_encounters_open() {
    let plan = |duration_s| {
        let flocks = [runner("a", 995.5, 0.0), runner("b", 992.5, 0.0)];
        mission(json!({"duration_s": duration_s, "airspace": {"radius_m": 1000}, "flocks": flocks}))
    };
    assert!(events(&plan(0.44), "airspace_left").is_empty());
    assert_eq!(
        pick(&events(&plan(0.46), "airspace_left"), &["t_s", "drones"]),
        json!([[0.45, ["a-1"]]])
    );
    let key = key(&plan(1.0), "");
    assert_eq!(
        key["summary"]["counts"],
        json!({"airspace_left": 2, "proximity_started": 1, "spawned": 2})
    );
    let open = key["summary"]["open_encounters"].as_array().unwrap();
    assert_eq!(pick(open, &["name", "distance_m"]), json!([["near_miss", 3.0]]));
}

#[test]
fn the_key_is_the_same_from_every_way_in_and_changes_no_track() {
    let plan = mission(json!({"duration_s": 20, "proximity": [{"distance_m": 11}],
        "flocks": [{"size": 100, "copies": 30, "stagger_s": 0.1}], "faults": [{"kind": "drop", "probability": 0.01}]}));
    let written = printed("generate - -o /dev/null --events - --threads 1", &plan);
    assert!(
        written
            == printed("generate - -o /dev/null --events - --threads 3 --geometry points", &plan)
    );
    let server = Server::start();
    assert!(server.post("/v1/events", &plan).text == written);
    let all = json(&written)["events"].as_array().unwrap().clone();
    assert!(
        all.is_sorted_by_key(|it| it["t_s"].as_f64())
            && all.iter().zip(1..).all(|(it, n)| it["n"] == n)
    );
    let spawned = Value::from_iter(all.into_iter().filter(|event| event["kind"] == "spawned"));
    assert_eq!(json(&server.post("/v1/events?kinds=spawned", &plan).text)["events"], spawned);
    assert_eq!(
        server.post("/v1/events?kinds=spawn", &plan).problem(422)["errors"][0]["path"],
        "kinds"
    );
    assert!(printed("generate - --events /dev/null", &plan) == printed("generate -", &plan));
}

#[test]
fn a_key_that_cannot_be_written_whole_leaves_no_file() {
    let (folder, plan) = (tempfile::tempdir().unwrap(), mission(json!({})));
    let command = |words| {
        let mut command = swarmtrack(words);
        command.current_dir(&folder);
        command
    };
    for words in ["generate - -o a.json --events ./a.json", "generate - --events -"] {
        assert!(refusal(&mut command(words), &plan).contains("both go to"));
    }
    assert!(
        refusal(&mut command("generate - -o a.json --events no/key.json"), &plan)
            .contains("no/key.json")
    );
    for words in
        ["generate - -o /dev/full --events key.json", "generate - -o a.json --events /dev/full"]
    {
        let output = crate::product::output_of(&mut command(words), &plan);
        assert_eq!(output.status.code(), Some(1));
        assert!(output.stderr.starts_with(b"error: cannot write /dev/full: "), "{output:?}");
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[test]
fn a_visit_that_a_despawn_ends_has_the_drones_last_position() {
    let zones = json!([{"kind": "watch", "area": {"center": at(0.0, 0.0), "radius_m": 500}}]);
    let flocks = json!([runner("a", 0.0, 0.0), runner("b", 0.0, 100.0)]);
    let mut plan = json!({"duration_s": 6, "zones": zones, "flocks": flocks});
    let undisturbed = reports(&mission(plan.clone()), "--decimals 8");
    plan["flocks"][0]["end_s"] = 3.into();
    plan["commands"] = json!([{"at_s": 5, "do": "despawn", "select": {"flock": "b"}}]);
    let exits = events(&mission(plan), "zone_left");
    assert_eq!(pick(&exits, &["t_s", "cause"]), json!([[3.0, "despawned"], [5.0, "despawned"]]));
    for (exit, (drone, seq)) in exits.iter().zip([("a-1", 3), ("b-1", 5)]) {
        let report = undisturbed.iter().find(|it| identity(it) == (drone.into(), seq));
        let expected = coordinates(report.unwrap());
        let off_deg =
            |axis: usize| (exit["position"][axis].as_f64().unwrap() - expected[axis]).abs();
        assert!(off_deg(0).max(off_deg(1)) < 1e-7, "{exit} {expected:?}");
    }
}
