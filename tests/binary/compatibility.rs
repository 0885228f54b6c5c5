//! Files from the first release, which every later one must take. The expected values follow from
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
#[ignore = "needs Python's websockets; tests/run runs it"]
fn the_first_config_still_serves_the_first_client() {
    let server = Server::of(&mut beside_the_files(swarmtrack("serve --config config.toml")));
    let mut client = beside_the_files(Command::new("python3"));
    assert_eq!(succeeded(output_of(client.args(["client.py", &server.address]), "")), "served\n");
}
