//! Faults and events in a simulation.

use serde_json::{Value, json};

use super::{at, identity, key, mission, reports, runner};
use crate::product::Server;

#[test]
fn a_simulation_gives_the_reports_and_the_events_of_a_batch_run() {
    let plan = mission(json!({"duration_s": 6.05, "sample_hz": 3,
        "flocks": [{"size": 200, "start": at(0.0, 400.0)}, runner("a", 0.0, 0.0), runner("b", 0.0, 3.0)],
        "commands": [{"at_s": 2, "do": "despawn", "select": {"flock": "a"}}],
        "faults": [{"kind": "delay", "max_s": 2, "select": {"flock": "b"}}, {"kind": "drop", "probability": 0.01},
            {"kind": "clock_skew", "offset_s": 7}]}));
    let (server, key) = (Server::start(), key(&plan, ""));
    let simulation = server.simulation(&plan, 20.0);
    let [mut faulty, mut truthful] = ["events=true", "truth=true"]
        .map(|query| server.socket(&format!("{simulation}/live?{query}")));
    let mut narrow =
        server.socket(&format!("{simulation}/live?events=true&max_bytes=1000&flock=a"));
    server.pause(&simulation, false);

    let features = |frames: &[Value]| -> Vec<Value> {
        frames.iter().filter_map(|frame| frame["features"].as_array()).flatten().cloned().collect()
    };
    let (mut messages, code) = faulty.until_closed();
    assert!(code == 1000 && messages.is_sorted_by_key(|message| message["t_s"].as_f64()));
    assert!(features(&messages) == reports(&plan, ""));
    assert!(features(&truthful.until_closed().0) == reports(&plan, "--truth"));
    messages.retain_mut(|it| it.as_object_mut().unwrap().remove("type").unwrap() == "event");
    assert_eq!(Value::from(messages), key["events"]);
    assert_eq!(server.json(&format!("{simulation}/events?after=0"))["events"], key["events"]);
    assert_eq!(server.json(&format!("{simulation}/events?after=3"))["events"][0]["n"], 4);
    assert_eq!(server.json(&simulation)["drone_count"], 201);

    let mut spawned = Vec::new();
    while let Ok(message) = narrow.message() {
        let message = crate::product::json(message.to_text().unwrap());
        spawned.extend(message["drones"].as_array().filter(|_| message["n"] == 1).cloned());
    }
    assert!(spawned.len() > 1 && narrow.largest_bytes <= 1000);
    assert_eq!(Value::from(spawned.concat()), key["events"][0]["drones"]);
}

#[test]
fn events_that_are_no_longer_kept_are_gone_and_not_skipped() {
    let server = Server::start();
    let faults = json!([{"kind": "drop", "probability": 1}]);
    let plan = mission(json!({"duration_s": 3, "sample_hz": 50, "drones": 700, "faults": faults}));
    let simulation = server.simulation(&plan, 1000.0);
    server.fly_to_the_end(&simulation);
    server.get(&format!("{simulation}/events?after=0")).problem(410);
    let last = server.json(&format!("{simulation}/events?after=105700&kinds=fault"));
    assert_eq!(
        identity(last["events"].as_array().unwrap().last().unwrap()),
        ("swarm-700".into(), 150)
    );
}

#[test]
fn a_fault_added_in_flight_replays_and_late_reports_keep_their_wall_time() {
    let server = Server::start();
    let simulation = server.simulation(&mission(json!({"duration_s": 5, "drones": 1})), 25.0);
    let [mut text, mut truthful, mut binary] = ["", "truth=true", "encoding=binary"]
        .map(|query| server.socket(&format!("{simulation}/live?clock=wall&{query}")));
    let add = json!({"do": "add", "fault": {"kind": "blackout", "until_s": 4, "backlog": "newest_first"}});
    assert_eq!(server.post(&format!("{simulation}/commands"), &add.to_string()).status, 200);
    server.pause(&simulation, false);

    let (frames, truth) = (text.until_closed().0, truthful.until_closed().0);
    let burst = [3, 2, 1, 4].map(|seq| truth[seq]["features"][0].clone());
    assert_eq!(frames[4]["features"], json!(burst));
    let flown = server.get(&format!("{simulation}/mission")).text;
    assert_eq!(super::seqs(&reports(&flown, "")), [0, 3, 2, 1, 4, 5]);

    let chunks = std::iter::from_fn(|| binary.message().ok()).filter(|it| it.is_binary());
    let chunk = chunks.map(|it| it.into_data()).nth(4).unwrap();
    let tail: Vec<_> =
        chunk[chunk.len() - 64..].as_chunks().0.iter().map(|it| f64::from_le_bytes(*it)).collect();
    assert_eq!((chunk[20] & 2, chunk.len() % 8, &tail[..4]), (2, 0, &[3.0, 2.0, 1.0, 4.0][..]));
    assert!((30.0..50.0).contains(&(tail[4] - tail[5])), "{tail:?}");
}
