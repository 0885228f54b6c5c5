//! A reader changes its view on an open socket.

use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Message;

use super::client::{Client, mission, points};
use crate::product::{Server, json, wait_until};

const FLOCKS: &str = r#""flocks": [
    {"name": "west", "size": 12, "start": {"east_m": -3000, "north_m": 0}},
    {"name": "east", "size": 20, "start": {"east_m": 3000, "north_m": 0}}]"#;

/// It holds all of the flock `west` and none of `east`.
const WEST: [f64; 4] = [103.0, 1.0, 103.8198, 2.0];

fn change(socket: &mut Client, view: &Value) -> Value {
    socket.send(&json!({"view": view}).to_string());
    socket.next().unwrap()
}

/// The Features of every frame, as the only reader of a simulation gets them.
fn read_alone(server: &Server, plan: &str, query: &str) -> Vec<Vec<Value>> {
    let simulation = server.simulation(plan, 1000.0);
    let mut socket = server.socket(&format!("{simulation}/live?lossless=true&{query}"));
    server.pause(&simulation, false);
    let (frames, code) = socket.until_closed();
    assert_eq!(code, 1000);
    frames.iter().map(|frame| frame["features"].as_array().unwrap().clone()).collect()
}

/// Flies on at least to `frame`, and returns the frame where it paused.
fn fly_to(server: &Server, simulation: &str, frame: u64) -> u64 {
    server.pause(simulation, false);
    wait_until("the frame", || server.json(simulation)["frame"].as_u64() >= Some(frame));
    server.pause(simulation, true)["frame"].as_u64().unwrap()
}

#[test]
fn each_frame_comes_once_in_the_view_that_its_number_has() {
    let server = Server::start();
    let faults =
        r#""faults": [{"kind": "delay", "max_s": 2}, {"kind": "drop", "probability": 0.2}]"#;
    let plan = mission(&format!(r#""duration_s": 100, {faults}, {FLOCKS}"#));
    let (drones, flocks) =
        (read_alone(&server, &plan, ""), read_alone(&server, &plan, "per=flock"));
    let simulation = server.simulation(&plan, 50.0);
    let mut socket = server.socket(&format!("{simulation}/live?max_bytes=1000"));
    let views = [
        json!({}),
        json!({"per": "flock"}),
        json!({"bbox": WEST, "every": 3}),
        json!({"flock": ["east"], "every": 2}),
        json!({"bbox": WEST, "per": "flock", "flock": "east,west"}),
    ];

    // Each frame that arrives sets off the next change, which races with the frames after it.
    let (mut starts, mut frames, mut sent) = (vec![0], Vec::new(), 0);
    server.pause(&simulation, false);
    while let Ok(message) = socket.next() {
        if message["type"] == "view" {
            starts.push(message["from_frame"].as_u64().unwrap());
            continue;
        }
        frames.push((starts.len() - 1, message));
        sent += 1;
        let view = json!({"view": views[sent % views.len()]}).to_string();
        socket.wire.send(Message::text(view)).unwrap();
    }
    assert!(socket.largest_bytes <= 1000 && starts.is_sorted());

    let mut frames = frames.into_iter();
    for number in 0..=100 {
        let turn = starts.partition_point(|&start| start <= number) - 1;
        let view = &views[turn % views.len()];
        if number % view["every"].as_u64().unwrap_or(1) != 0 {
            continue;
        }
        let mut expected = match view["per"].as_str() {
            Some(_) => flocks[number as usize].clone(),
            None => drones[number as usize].clone(),
        };
        if view["bbox"].is_array() {
            expected.retain(|point| point["properties"]["flock"] == "west");
        } else if view["flock"].is_array() {
            expected.retain(|point| point["properties"]["flock"] == "east");
        }
        let (answers_before, frame) = frames.next().unwrap();
        assert_eq!((answers_before, &frame["frame"]), (turn, &json!(number)));
        assert_eq!((&frame["skipped"], &frame["features"]), (&json!(0), &json!(expected)));
    }
    assert_eq!(frames.next(), None);
}

#[test]
fn a_smaller_every_does_not_go_back_for_frames_that_were_passed_over() {
    let server = Server::start();
    let simulation = server.simulation(&mission(FLOCKS), 20.0);
    let mut socket = server.socket(&format!("{simulation}/live?every=100000&lossless=true"));
    assert_eq!(socket.frame()["frame"], 0);
    let paused_at = fly_to(&server, &simulation, 3);
    let answer = change(&mut socket, &json!({}));
    assert_eq!(answer, json!({"type": "view", "from_frame": paused_at + 1}));
    server.pause(&simulation, false);
    assert_eq!(socket.frame()["frame"], paused_at + 1);

    // A reader that waits for a later frame goes on waiting for it.
    let mut early = server.socket(&format!("{simulation}/live?from_frame=1000001&every=10"));
    assert_eq!(change(&mut early, &json!({}))["from_frame"], 1_000_001);
}

#[test]
fn a_bad_view_is_named_and_leaves_the_socket_as_it_was() {
    let server = Server::start();
    let simulation = server.simulation(&mission(FLOCKS), 20.0);
    let mut socket = server.socket(&format!("{simulation}/live?flock=west&every=2"));
    socket.frame();
    for (view, name) in [
        (json!({"bbox": [1, 2, 3]}), "view.bbox"),
        (json!({"bbox": [1, 2, "x", 4]}), "view.bbox[2]"),
        (json!({"bbox": [1, 5, 3, 4]}), "south no greater than north, not 1.0,5.0,3.0,4.0"),
        (json!({"bbox": {"west": 1}}), "view.bbox"),
        (json!({"flock": "north", "every": 1}), "view.flock"),
        (json!({"flock": []}), "view.flock"),
        (json!({"per": "group"}), "view.per"),
        (json!({"every": 0}), "view.every"),
        (json!({"decimals": 5}), "view.decimals"),
        (json!(null), "view"),
    ] {
        let answer = change(&mut socket, &view);
        assert_eq!(answer["type"], "error");
        assert!(answer["detail"].as_str().unwrap().contains(name), "{answer}");
    }
    socket.send(r#"{"id": "both", "view": {}, "do": "hold"}"#);
    let answer = socket.next().unwrap();
    assert_eq!((&answer["type"], &answer["id"]), (&json!("error"), &json!("both")));
    server.pause(&simulation, false);
    let frame = socket.frame();
    assert_eq!((&frame["frame"], points(&frame).len()), (&json!(2), 12));
}

#[test]
fn a_binary_socket_changes_its_view_and_refuses_flocks() {
    let server = Server::start();
    let simulation = server.simulation(&mission(FLOCKS), 20.0);
    let path = format!("{simulation}/live?encoding=binary");
    assert_eq!(server.try_socket(&format!("{path}&per=flock")).unwrap_err(), 422);
    let mut socket = server.socket(&format!("{path}&flock=west"));
    let mut names = String::new();
    let mut next_frame = |socket: &mut Client| loop {
        match socket.message().unwrap() {
            Message::Binary(data) => {
                let number = f64::from_le_bytes(data[32..40].try_into().unwrap());
                break (number, u32::from_le_bytes(data[8..12].try_into().unwrap()));
            }
            text => names += text.to_text().unwrap(),
        }
    };
    assert_eq!(next_frame(&mut socket), (0.0, 12));
    let refusal = change(&mut socket, &json!({"per": "flock"})).to_string();
    assert!(refusal.contains("view.per") && refusal.contains("binary"), "{refusal}");
    assert_eq!(change(&mut socket, &json!({"flock": "east"}))["from_frame"], 1);
    server.pause(&simulation, false);
    assert_eq!(next_frame(&mut socket), (1.0, 20));
    assert_eq!(names.matches(r#""name":"east""#).count(), 1, "{names}");
}

#[test]
fn a_bbox_takes_whole_flocks_by_their_centers() {
    let server = Server::start();
    let simulation = server.simulation(&mission(FLOCKS), 1.0);
    let flocks = |query: &str| server.json(&format!("{simulation}/positions?per=flock&{query}"));
    let all = flocks("");
    let west = &all["features"][0];
    assert_eq!((&west["id"], &west["properties"]["drone_count"]), (&json!("west"), &json!(12)));
    let lon_deg = west["geometry"]["coordinates"][0].as_f64().unwrap();
    // Both edges run through the flock, a decimeter to either side of its center.
    assert_eq!(flocks(&format!("bbox=103,1,{},2", lon_deg + 1e-6))["features"], json!([west]));
    assert_eq!(flocks(&format!("bbox=103,1,{},2", lon_deg - 1e-6))["features"], json!([]));
}

#[test]
fn the_socket_that_starts_a_simulation_takes_views_too() {
    let server = Server::start();
    let mut socket = server.socket("/v1/live?lat=1&lon=2&time_scale=20&per=flock");
    assert_eq!(points(&socket.frame()).len(), 1);
    socket.send(r#"{"view": {}, "id": "close"}"#);
    let answer = std::iter::repeat_with(|| socket.message().unwrap())
        .map(|message| json(message.to_text().unwrap()))
        .find(|message| message["type"] == "view")
        .unwrap();
    let frame = socket.frame();
    assert_eq!((&answer["id"], &answer["from_frame"]), (&json!("close"), &frame["frame"]));
    assert_eq!(points(&frame).len(), 25);
}

#[test]
fn many_maps_that_overlap_each_get_their_own_flocks() {
    let server = Server::start();
    let plan = mission(r#""duration_s": 3, "flocks": [{"size": 2, "copies": 1500}]"#);
    let simulation = server.simulation(&plan, 10.0);
    // Their views are large enough to share the text of their Points, where it is the same.
    let maps: Vec<_> = (0..12)
        .map(|map| {
            let (east_deg, decimals) = (103.819_800_05 + f64::from(map) * 1e-3, 8 + map % 2);
            let query = format!("per=flock&bbox=103,1,{east_deg},2&decimals={decimals}");
            (east_deg, decimals, server.socket(&format!("{simulation}/live?{query}")))
        })
        .collect();
    server.pause(&simulation, false);
    let alone = [8, 9].map(|it| read_alone(&server, &plan, &format!("per=flock&decimals={it}")));
    for (east_deg, decimals, mut socket) in maps {
        for (number, flocks) in alone[decimals as usize - 8].iter().enumerate() {
            let is_inside =
                |it: &&Value| it["geometry"]["coordinates"][0].as_f64() < Some(east_deg);
            let expected: Vec<_> = flocks.iter().filter(is_inside).collect();
            assert!(expected.len() > 500);
            assert!(socket.frame()["features"] == json!(expected), "frame {number} to {east_deg}");
        }
    }
}
