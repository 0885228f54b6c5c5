//! Commands in flight, and their replay.

use serde_json::{Value, json};

use super::client::mission;
use crate::product::{self, Answer, Server, output_of, swarmtrack, wait_until};

const TWO_FLOCKS: &str = r#""flocks": [{"name": "a", "size": 6}, {"name": "b", "size": 4}]"#;

fn command(server: &Server, simulation: &str, command: Value) -> Answer {
    server.post(&format!("{simulation}/commands"), &command.to_string())
}

fn commands_flown(server: &Server, simulation: &str) -> usize {
    server.json(&format!("{simulation}/mission"))["commands"].as_array().map_or(0, Vec::len)
}

#[test]
fn a_live_flight_replays_exactly_as_it_was_streamed() {
    let server = Server::start();
    // The first live command shares tick 1 with the two scheduled before it, and must come last.
    let plan = mission(&format!(
        r#"{TWO_FLOCKS}, "tick_hz": 30, "sample_hz": 7, "commands": [
        {{"at_s": 0.03, "do": "set", "speed_mps": 3}}, {{"at_s": 0.01, "do": "set", "speed_mps": 14}},
        {{"at_s": 2, "do": "spawn", "flock": {{"size": 2}}}}]"#
    ));
    let simulation = server.simulation(&plan, 5.0);
    let mut client = server.socket(&format!("{simulation}/live?decimals=9"));
    let mut frames = vec![client.frame()];
    let to = json!({"east_m": 200, "north_m": -100});
    let live = [
        json!({"do": "set", "speed_mps": 9, "rules": {"cohesion": 0.3}}),
        json!({"do": "goto", "select": {"flock": "a"}, "to": to}),
        json!({"do": "spawn", "flock": {"size": 3}}),
        json!({"do": "route", "select": {"drones": ["b-1"]}, "route": [{"lat": 1.353, "lon": 103.82}, to]}),
        json!({"do": "resize", "select": {"flock": "b"}, "size": 7}),
        json!({"do": "hold", "select": {"flock": "b"}}),
        json!({"do": "despawn", "select": {"drones": ["a-2"]}}),
        json!({"do": "roam"}),
    ];
    for command in &live {
        client.send(&command.to_string());
        let (mut is_acked, enough) = (false, frames.len() + 6);
        while !is_acked || frames.len() < enough {
            let message = client.next().unwrap();
            if message["type"] == "FeatureCollection" {
                frames.push(message);
            } else {
                assert_eq!(message["type"], "ack", "{message}");
                is_acked = true;
                server.pause(&simulation, false);
            }
        }
    }
    let last = server.pause(&simulation, true)["frame"].take();
    while frames[frames.len() - 1]["frame"] != last {
        frames.push(client.frame());
    }
    let flown = server.json(&format!("{simulation}/mission"));
    assert_eq!(flown["commands"].as_array().unwrap().len(), 3 + live.len());
    let replay = server.samples(&flown.to_string(), "decimals=9");
    assert_eq!(replay.len(), frames.len());
    for (frame, features) in frames.iter().zip(replay.values()) {
        assert_eq!(frame["features"].as_array().unwrap(), features);
    }
    assert_eq!(frames[frames.len() - 1]["features"].as_array().unwrap().len(), 10 + 2 + 3 + 3 - 1);
}

#[test]
fn answers_come_in_order_at_once_while_paused_and_a_repeated_id_gets_the_first() {
    let server = Server::start();
    let simulation = server.simulation(&mission(TWO_FLOCKS), 1.0);
    let mut client = server.socket(&format!("{simulation}/live"));
    client.frame();
    let flock = |number: usize| ["a", "b", "nobody"][number % 3];
    for number in 0..100 {
        let select = json!({"flock": flock(number)});
        client.send(&json!({"id": number.to_string(), "do": "hold", "select": select}).to_string());
    }
    for number in 0..100 {
        let (answer, id) = (client.next().unwrap(), number.to_string());
        match [6, 4, 0][number % 3] {
            0 => assert_eq!((&answer["type"], &answer["id"]), (&json!("error"), &json!(id))),
            count => assert_eq!(
                answer,
                json!({"type": "ack", "id": id, "at_s": 0.1, "drone_count": count})
            ),
        }
    }
    let again = command(&server, &simulation, json!({"id": "1", "do": "despawn"}));
    assert_eq!(product::json(&again.text)["drone_count"], 4);
    command(&server, &simulation, json!({"id": "2", "do": "despawn"})).problem(422);
    let timed = command(&server, &simulation, json!({"at_s": 5, "do": "hold"})).problem(422);
    assert_eq!(timed["errors"][0]["path"], "at_s");
    assert_eq!(commands_flown(&server, &simulation), 67);
}

#[test]
fn a_command_whose_socket_dropped_before_its_ack_is_applied_once() {
    let server = Server::start();
    let simulation = server.simulation(&mission(TWO_FLOCKS), 20.0);
    let spawn = r#"{"id": "more", "do": "spawn", "flock": {"size": 5}}"#;
    let open = || {
        let mut client = server.socket(&format!("{simulation}/live?every=1000"));
        client.frame();
        client
    };
    open().send(spawn);
    wait_until("the command to apply", || commands_flown(&server, &simulation) == 1);
    server.pause(&simulation, false);
    wait_until("time to pass", || server.json(&simulation)["drone_count"] == 15);
    let mut client = open();
    client.send(spawn);
    let ack = json!({"type": "ack", "id": "more", "at_s": 0.1, "drone_count": 5});
    assert_eq!(client.next().unwrap(), ack);
    assert_eq!(commands_flown(&server, &simulation), 1);
}

#[test]
fn live_commands_keep_to_the_servers_limits() {
    let server = Server::with(&[
        ("SWARMTRACK_LIMITS_SIMULATION_DRONES", "500"),
        ("SWARMTRACK_LIMITS_PAIRS_PER_TICK", "100000"),
        ("SWARMTRACK_LIMITS_COMMANDS", "3"),
    ]);
    let simulation = server.simulation(&mission(r#""duration_s": 2, "drones": 400"#), 100.0);
    let spawn = |size: u32| json!({"do": "spawn", "flock": {"size": size}});
    for (costly, path) in [
        (spawn(101), "flock"),
        (json!({"do": "resize", "size": 501}), "size"),
        (json!({"do": "set", "rules": {"radius_m": 5000}}), "rules"),
    ] {
        assert_eq!(command(&server, &simulation, costly).problem(422)["errors"][0]["path"], path);
    }
    server.pause(&simulation, true);
    for affordable in [spawn(100), json!({"do": "resize", "size": 10}), spawn(300)] {
        let answer = command(&server, &simulation, affordable);
        assert_eq!(answer.status, 200, "{}", answer.text);
    }
    let hold = || command(&server, &simulation, json!({"do": "hold"})).problem(409).to_string();
    assert!(hold().contains("3 commands"));
    server.fly_to_the_end(&simulation);
    assert!(hold().contains("has ended"));
}

#[test]
fn gathering_drones_watching_them_and_spoiling_their_reports_count_as_work() {
    let server = Server::with(&[("SWARMTRACK_LIMITS_PAIRS_PER_TICK", "20000")]);
    let path_of = |answer: Answer| {
        let problem = answer.problem(422);
        assert!(problem["detail"].as_str().unwrap().contains("limits.pairs_per_tick"), "{problem}");
        problem["errors"][0]["path"].clone()
    };
    let scattered = r#""airspace": {"radius_m": 50000}, "duration_s": 1, "sample_hz": 50,
        "flocks": [{"size": 1, "copies": 300, "rules": {"radius_m": 500}}]"#;
    let simulation = server.simulation(&mission(scattered), 1.0);
    let goto = json!({"do": "goto", "to": {"east_m": 0, "north_m": 0}});
    assert_eq!(path_of(command(&server, &simulation, goto)), "select");
    let fault = || command(&server, &simulation, json!({"do": "add", "fault": {"kind": "feet"}}));
    assert_eq!(fault().status, 200);
    assert_eq!(path_of(fault()), "fault");
    let push = json!({"do": "add", "effector": {"kind": "direction", "toward_deg": 0}});
    assert_eq!(command(&server, &simulation, push.clone()).status, 200);
    assert_eq!(path_of(command(&server, &simulation, push)), "do");

    // Only a run that keeps an answer key follows proximity rules.
    let watched = mission(&format!(r#"{scattered}, "proximity": [{{"distance_m": 100000}}]"#));
    assert_eq!(server.post("/v1/tracks", &watched).status, 200);
    for route in ["/v1/events", "/v1/simulations"] {
        assert_eq!(path_of(server.post(route, &watched)), "proximity");
    }
}

#[test]
fn a_scheduled_command_applies_at_the_next_tick_or_gives_a_warning() {
    let plan = mission(&format!(
        r#"{TWO_FLOCKS}, "duration_s": 1, "sample_hz": 10, "commands": [
        {{"at_s": 0.9, "do": "hold", "select": {{"flock": "a"}}}},
        {{"at_s": 0.3, "do": "despawn", "select": {{"flock": "a"}}}},
        {{"at_s": 0.61, "do": "despawn", "select": {{"flock": "b"}}}}]"#
    ));
    let output = output_of(&mut swarmtrack("generate -"), &plan);
    let tracks = product::json(&String::from_utf8(output.stdout).unwrap());
    assert_eq!(tracks["summary"]["position_count"], 6 * 3 + 4 * 7);
    let [warning] = &tracks["summary"]["warnings"].as_array().unwrap()[..] else {
        panic!("{tracks}")
    };
    let warning = warning.as_str().unwrap();
    assert!(warning.starts_with("commands[0].select"), "{warning}");
    assert_eq!(String::from_utf8(output.stderr).unwrap().matches(warning).count(), 1);
}
