//! SIGKILL at seeded moments, while commands come and frames go.

use std::collections::BTreeMap;
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use super::{MANY_SNAPSHOTS, State, busy};
use crate::live::client::Client;
use crate::product::json;

const KILLS: u64 = 50;
const SIMULATION: &str = "/v1/simulations/killed";

fn random(seed: u64, below: u64) -> u64 {
    let mixed = (seed + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ mixed >> 31).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32) % below
}

/// The last kind is refused by the engine, after it has been stored.
fn command(n: usize) -> String {
    let place = json!({"east_m": random(n as u64, 600) as i64 - 300, "north_m": -200});
    let mut command = match n % 7 {
        0 => json!({"do": "goto", "select": {"flock": "a"}, "to": place}),
        1 => json!({"do": "spawn", "flock": {"name": format!("s{n}"), "size": 2}}),
        2 => {
            json!({"do": "add", "effector": {"name": format!("e{n}"), "kind": "repel", "at": place}})
        }
        3 => json!({"do": "wind", "wind": {"from_deg": n % 360, "speed_mps": 3}}),
        4 => json!({"do": "remove", "name": format!("e{}", n - 2)}),
        5 => json!({"do": "despawn", "select": {"flock": format!("s{}", n - 4)}}),
        _ => json!({"do": "hold", "select": {"group": 999_999}}),
    };
    command["id"] = format!("c{n}").into();
    command.to_string()
}

/// Sends commands until the server dies. The one without an answer is sent again next time.
fn keep_commanding(address: &str, answers: &mut Vec<Value>) {
    let config = ureq::Agent::config_builder().proxy(None).http_status_as_error(false);
    let (agent, url) =
        (config.build().new_agent(), format!("http://{address}{SIMULATION}/commands"));
    let send = |n| agent.post(&url).send(command(n))?.body_mut().read_to_string();
    while let Ok(answer) = send(answers.len()) {
        answers.push(json(&answer));
        thread::sleep(Duration::from_millis(random(answers.len() as u64, 10)));
    }
}

fn read_until_killed(mut client: Client) -> Vec<Value> {
    let messages = std::iter::from_fn(|| client.wire.read().ok());
    messages.filter(|it| it.is_text()).map(|it| json(it.to_text().unwrap())).collect()
}

#[test]
fn fifty_kills_lose_no_acknowledged_command_and_change_no_frame() {
    let state = State::new();
    let created = state.serve(&[]).post("/v1/simulations?id=killed&time_scale=50", &busy());
    let run = json(&created.text)["run"].as_str().unwrap().to_owned();
    let (mut answers, mut frames, mut events) = (Vec::new(), BTreeMap::new(), Vec::new());
    let mut starts_from_snapshots = 0;
    for kill in 0..KILLS {
        let mut server = state.serve(&[MANY_SNAPSHOTS]);
        if kill % 10 == 9 {
            // While it starts or catches up.
            thread::sleep(Duration::from_millis(random(kill, 100)));
            continue;
        }
        let last_sent = frames.keys().last().copied().unwrap_or(0);
        assert!(server.json(SIMULATION)["frame"].as_u64().unwrap() >= last_sent, "kill {kill}");
        starts_from_snapshots += u64::from(!server.log_with("catching up").contains("from_s=0.0 "));
        let reader = server.socket(&format!("{SIMULATION}/live?run={run}&events=true"));
        let messages = thread::scope(|scope| {
            scope.spawn(|| keep_commanding(&server.address, &mut answers));
            let messages = scope.spawn(|| read_until_killed(reader));
            thread::sleep(Duration::from_millis(random(kill, 150)));
            server.process.0.kill().unwrap();
            messages.join().unwrap()
        });
        for mut message in messages {
            let Some(frame) = message["frame"].as_u64() else {
                message.as_object_mut().unwrap().remove("type");
                events.push(message);
                continue;
            };
            assert_eq!((&message["run"], &message["chunks"]), (&json!(run), &json!(1)));
            let earlier = frames.insert(frame, message["features"].clone());
            assert!(earlier.is_none_or(|it| it == message["features"]), "frame {frame} changed");
        }
    }

    let server = state.serve(&[]);
    answers
        .push(json(&server.post(&format!("{SIMULATION}/commands"), &command(answers.len())).text));
    let acks: Vec<_> = answers.iter().enumerate().filter(|(_, it)| it["type"] == "ack").collect();
    for &(n, ack) in &acks {
        assert_eq!(&server.ack(SIMULATION, &command(n)), ack);
    }
    server.fly_for(SIMULATION, 5.0);
    let flown = server.get(&format!("{SIMULATION}/mission")).text;
    let summary = |it: &Value| json!([it["id"], it["at_s"].as_f64()]);
    let kept: Vec<_> = json(&flown)["commands"].as_array().unwrap().iter().map(summary).collect();
    assert_eq!(kept, acks.iter().map(|(_, ack)| summary(ack)).collect::<Vec<_>>());

    // The unbroken flight's reports, in order of delivery, hold each frame as a run of Points.
    let tracks = server.post("/v1/tracks?format=ndjson&geometry=points", &flown).text;
    let reports: Vec<_> = tracks.lines().map(json).collect();
    let mut rest = &reports[..];
    for (frame, features) in &frames {
        let features = features.as_array().unwrap();
        let start = (0..rest.len()).find(|&start| rest[start..].starts_with(features));
        rest = &rest[start.unwrap_or_else(|| panic!("frame {frame} differs")) + features.len()..];
    }
    let key = json(&server.post("/v1/events", &flown).text);
    for event in &events {
        assert_eq!(event, &key["events"][event["n"].as_u64().unwrap() as usize - 1]);
    }
    let counts = [acks.len(), answers.len() - acks.len(), frames.len(), events.len()];
    assert!(counts.iter().all(|&count| count > 5) && starts_from_snapshots > 10, "{counts:?}");
}
