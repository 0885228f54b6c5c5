//! Files from each release, which every later one must take. The expected values follow from
//! the files and the docs, not from one build's trajectories.

use std::process::Command;

use serde_json::{Value, json};

use crate::product::{Server, json, output_of, repository, succeeded, swarmtrack};

fn beside_the_files(mut command: Command) -> Command {
    command.current_dir(repository().join("tests/compatibility"));
    command
}

fn printed(words: &str) -> String {
    succeeded(output_of(&mut beside_the_files(swarmtrack(words)), ""))
}

#[test]
fn the_first_mission_still_means_what_it_did() {
    let tracks = json(&printed("generate mission.yaml --altitude origin"));
    let features = tracks["features"].as_array().unwrap();
    let track = |id: &str| features.iter().find(|it| it["id"] == id).expect(id);
    let span = |id| {
        let times = track(id)["properties"]["datetimes"].as_array().unwrap();
        [&times[0], &times[times.len() - 1]].map(|time| time.as_str().unwrap()[11..21].to_owned())
    };
    assert_eq!(features.len(), 6 + 3 + 1 + 2 + 1 + 3 * 2 + 3);
    assert_eq!(span("patrol-1"), ["00:00:00.0", "00:00:20.0"]);
    assert_eq!(span("traffic-3-2"), ["00:00:06.0", "00:00:17.5"]);
    assert_eq!(span("orbit-1"), ["00:00:00.0", "00:00:13.5"]);
    assert_eq!(span("relief-3")[0], "00:00:06.0");
    assert_eq!(
        track("PARCEL-0042")["properties"]["user"],
        json!({"operator": "Zoë", "priority": 2})
    );
    // 500 m east and 300 m south, where a degree is 111,289 m and 110,575 m.
    let start: [f64; 3] =
        serde_json::from_value(track("intruder-1")["geometry"]["coordinates"][0].clone()).unwrap();
    let expected = [103.8198 + 500.0 / 111_289.0, 1.3521 - 300.0 / 110_575.0, 60.0];
    assert!(start.iter().zip(expected).all(|(got, it)| (got - it).abs() < 1e-6), "{start:?}");
    let warnings = tracks["summary"]["warnings"].to_string();
    assert!(!warnings.contains("commands["), "{warnings}");

    let reports = printed("generate mission.yaml --format ndjson --geometry points");
    let reports = reports.lines().map(json).filter(|it| it["id"] == "PARCEL-0042");
    let seqs: Value = reports.map(|it| it["properties"]["seq"].clone()).collect();
    assert_eq!(seqs, Value::from_iter((0..10).chain(20..=40)));
}

#[test]
fn the_second_mission_still_means_what_it_did_as_written_and_as_resolved() {
    for file in ["mission.yaml", "resolved.json"] {
        let words = format!("generate second/{file} --fields mode,battery_pct --altitude origin");
        let tracks = json(&printed(&words));
        let features = tracks["features"].as_array().unwrap();
        let track = |id: &str| features.iter().find(|it| it["id"] == id).expect(id);
        let modes = |id| {
            let all = track(id)["properties"]["mode"].as_array().unwrap().iter();
            let mut modes: Vec<_> = all.map(|mode| mode.as_str().unwrap()).collect();
            modes.dedup();
            modes.join(" ")
        };
        assert_eq!(features.len(), 1 + 2 + 2 + 1 + 1 + 3 * 2 + 1);
        assert!(modes("courier-1").ends_with("route landing ground takeoff return landing ground"));
        assert_eq!(modes("standby-2"), "ground takeoff hold route hold return landing ground");
        assert!(modes("mapper-1").starts_with("pattern hold"));
        assert_eq!(modes("traffic-2-1"), "roam emergency ground");
        assert_eq!(track("courier-1")["properties"]["battery_pct"][0], 90.0);
        for (id, expected) in
            [("courier-1", [103.8198, 1.3521, 0.0]), ("planned-1", [103.8210, 1.3565, 60.0])]
        {
            let last = track(id)["geometry"]["coordinates"].as_array().unwrap().last().unwrap();
            let off = |axis: usize| (last[axis].as_f64().unwrap() - expected[axis]).abs();
            assert!(off(0) < 1e-4 && off(1) < 1e-4 && off(2) < 5.0, "{id} ends at {last}");
        }
    }
}

#[test]
#[ignore = "needs Python's websockets; tests/run runs it"]
fn each_config_still_serves_its_client() {
    for folder in [".", "second"] {
        let serve = swarmtrack(&format!("serve --config {folder}/config.toml"));
        let server = Server::of(&mut beside_the_files(serve));
        let mut client = beside_the_files(Command::new("python3"));
        client.args([&format!("{folder}/client.py"), &server.address]);
        assert_eq!(succeeded(output_of(&mut client, "")), "served\n");
    }
}
