//! `until_s`: a simulation that its client steps.

use std::io::Write;
use std::net::TcpStream;
use std::thread;

use serde_json::{Value, json};

use super::client::{mission, points};
use crate::product::{Answer, Server, json, wait_until};
use crate::state::State;

/// Within the limits, and far longer than any test waits.
const FAR: &str = r#"{"until_s": 900000}"#;

fn patch(server: &Server, simulation: &str, body: &str) -> Answer {
    server.call("PATCH", simulation, &[], body)
}

/// Steps, and returns the state and the time afterward.
fn step(server: &Server, simulation: &str, until_s: f64) -> Value {
    let answer = patch(server, simulation, &json!({"until_s": until_s}).to_string());
    assert_eq!(answer.status, 200, "{}", answer.text);
    let status = json(&answer.text);
    json!([status["state"], status["t_s"]])
}

fn wait_for_state(server: &Server, simulation: &str, state: &str) {
    wait_until(state, || server.json(simulation)["state"] == state);
}

#[test]
fn steps_and_commands_between_them_give_the_flight_that_the_mission_replays() {
    let server = Server::start();
    let simulation = server.simulation(&mission(r#""drones": 4, "duration_s": 60"#), 0.01);
    let mut socket = server.socket(&format!("{simulation}/live"));
    assert_eq!(step(&server, &simulation, 0.0), json!(["paused", 0.0]));
    assert_eq!(step(&server, &simulation, 10.0), json!(["paused", 10.0]));
    let goto = r#"{"do": "goto", "to": {"east_m": 300, "north_m": 0}}"#;
    assert_eq!(json(&server.post(&format!("{simulation}/commands"), goto).text)["at_s"], 10.1);

    // Between two frames, and inside a tick.
    for until_s in [20.5, 20.55, 20.55, 40.0] {
        assert_eq!(step(&server, &simulation, until_s), json!(["paused", until_s]));
        assert_eq!(server.json(&simulation)["frame"], until_s as u64);
    }
    let flown = server.get(&format!("{simulation}/mission")).text;
    let replayed = json!({"features": server.samples(&flown, "")[&40]});
    assert_eq!(points(&server.json(&format!("{simulation}/positions"))), points(&replayed));
    assert!((0..=40).all(|number| socket.frame()["frame"] == number));

    assert!(
        patch(&server, &simulation, r#"{"until_s": 39.99}"#)
            .problem(409)
            .to_string()
            .contains("40 s")
    );
    assert_eq!(step(&server, &simulation, 1000.0), json!(["finished", 60.0]));
    assert_eq!(step(&server, &simulation, 60.0), json!(["finished", 60.0]));
    patch(&server, &simulation, r#"{"until_s": 59}"#).problem(409);
}

#[test]
fn a_step_releases_the_events_up_to_its_time_and_no_later_one() {
    let server = Server::start();
    let commands = r#""commands": [{"at_s": 2.5, "do": "despawn", "select": {"drones": ["swarm-1"]}},
        {"at_s": 2.6, "do": "despawn", "select": {"drones": ["swarm-2"]}}]"#;
    let simulation = server.simulation(&mission(&format!(r#""drones": 3, {commands}"#)), 1.0);
    for (until_s, expected) in [(2.49, 0), (2.5, 1), (2.6, 2)] {
        step(&server, &simulation, until_s);
        let events = server.get(&format!("{simulation}/events")).text;
        assert_eq!(events.matches(r#""kind":"despawned""#).count(), expected, "at {until_s}");
    }
}

#[test]
fn a_step_is_refused_by_name() {
    let server = Server::with(&[("SWARMTRACK_LIMITS_DRONE_TICKS", "1000")]);
    let simulation = server.simulation(&mission(r#""drones": 10"#), 1.0);
    for (body, path, word) in [
        (r#"{"until_s": 10.1}"#, "until_s", "limits.drone_ticks"),
        (r#"{"until_s": -1}"#, "until_s", "-1"),
        (r#"{"until_s": 1, "paused": false}"#, "paused", "until_s"),
    ] {
        let error = &patch(&server, &simulation, body).problem(422)["errors"][0];
        assert!(error["path"] == path && error["message"].to_string().contains(word), "{error}");
    }
    // The limit is for each step.
    for until_s in [10.0, 20.0] {
        assert_eq!(step(&server, &simulation, until_s), json!(["paused", until_s]));
    }
}

#[test]
fn a_step_ends_when_its_client_leaves_or_another_pauses_or_deletes_the_simulation() {
    let server = Server::start();
    let simulation = server.simulation(&mission(r#""drones": 100"#), 1.0);
    let mut client = TcpStream::connect(&server.address).unwrap();
    let (host, length) = (&server.address, FAR.len());
    write!(
        client,
        "PATCH {simulation} HTTP/1.1\r\nHost: {host}\r\nContent-Length: {length}\r\n\r\n{FAR}"
    )
    .unwrap();
    wait_for_state(&server, &simulation, "running");
    assert!(patch(&server, &simulation, FAR).problem(409).to_string().contains("already stepping"));
    drop(client);
    wait_for_state(&server, &simulation, "paused");
    assert!(server.json(&simulation)["t_s"].as_f64().unwrap() < 900_000.0);

    for (method, status) in [("PATCH", 409), ("DELETE", 404)] {
        thread::scope(|scope| {
            let stepping = scope.spawn(|| patch(&server, &simulation, FAR));
            wait_for_state(&server, &simulation, "running");
            assert!(server.call(method, &simulation, &[], r#"{"paused": true}"#).status < 300);
            stepping.join().unwrap().problem(status);
        });
    }
}

#[test]
fn a_stepped_simulation_comes_back_paused_where_it_was_and_resumes_from_there() {
    let state = State::new();
    let mut server = state.serve(&[]);
    let simulation = server.simulation(&mission(r#""drones": 3"#), 1.0);
    server.pause(&simulation, false);
    step(&server, &simulation, 300.0);
    let positions = points(&server.json(&format!("{simulation}/positions")));
    server.process.signal("KILL");
    server.process.ended();

    let server = state.serve(&[]);
    assert_eq!(step(&server, &simulation, 300.0), json!(["paused", 300.0]));
    assert_eq!(points(&server.json(&format!("{simulation}/positions"))), positions);
    step(&server, &simulation, 600.0);
    // Had its clock stayed at 300 s, the next frame would be five minutes away.
    server.pause(&simulation, false);
    wait_until("the next frame", || server.json(&simulation)["frame"].as_u64() > Some(600));
    let key = server.json(&format!("{simulation}/key"));
    let marks = key["summary"]["wall_clock"].as_array().unwrap();
    let [stepped, paused, resumed] = marks.last_chunk().unwrap();
    assert_eq!(
        json!([stepped["t_s"], paused["t_s"], resumed["t_s"]]),
        json!([300.0, 600.0, 600.0])
    );
}
