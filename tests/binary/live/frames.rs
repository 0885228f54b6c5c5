//! What frames hold, and how parameters shape them.

use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::Value;

use super::client::{mission, points};
use crate::product::{Server, json};

#[test]
fn frames_are_the_batch_points_in_chunks_of_the_size_asked_for() {
    let server = Server::start();
    let plan = mission(
        r#""duration_s": 2.05, "sample_hz": 25,
        "flocks": [{"name": "蜂", "size": 10, "copies": 3, "properties": {"skipped": 0}}]"#,
    );
    let options = "altitude=msl&decimals=9&fields=climb_mps,color";
    let (simulation, expected) = (server.simulation(&plan, 100.0), server.samples(&plan, options));
    let mut client = server.socket(&format!("{simulation}/live?max_bytes=1500&{options}"));
    server.pause(&simulation, false);
    let (frames, code) = client.until_closed();
    assert_eq!((frames.len(), code), (52, 1000));
    for (frame, (seq, features)) in frames.iter().zip(&expected) {
        assert_eq!(frame["frame"], *seq);
        assert_eq!(frame["t_s"], (*seq * 40) as f64 / 1e3);
        assert_eq!(frame["time"], features[0]["properties"]["time"]);
        assert_eq!(frame["features"].as_array().unwrap(), features);
    }
    assert!((1100..=1500).contains(&client.largest_bytes), "{}", client.largest_bytes);
    let newest = server.json(&format!("{simulation}/positions?{options}"));
    assert_eq!((&newest["chunks"], &newest["features"]), (&1.into(), &frames[51]["features"]));
    assert_eq!(server.json(&simulation)["t_s"], 2.05);
}

#[test]
fn filters_pick_frames_flocks_and_places_and_an_empty_frame_is_still_sent() {
    let server = Server::start();
    let plan = r#"{"lat": 0, "lon": 180, "duration_s": 9, "flocks": [
        {"name": "a", "size": 40, "start": {"east_m": 0, "north_m": 0}}, {"name": "b", "size": 2, "copies": 2}]}"#;
    let simulation = server.simulation(plan, 1000.0);
    server.fly_to_the_end(&simulation);
    let read = |query| server.socket(&format!("{simulation}/live?{query}")).until_closed().0;
    let numbers = |query| read(query).iter().map(|it| it["frame"].clone()).collect::<Vec<_>>();
    assert_eq!(numbers(""), [9]);
    assert_eq!(numbers("every=4"), [8]);
    assert_eq!(numbers("every=4&from_frame=1"), [4, 8]);
    assert_eq!(numbers("from_frame=10"), [0; 0]);

    let names = |query| points(&read(query)[0]).into_keys().collect::<Vec<_>>();
    assert_eq!(names("flock=b"), ["b-1-1", "b-1-2", "b-2-1", "b-2-2"]);
    assert_eq!(names("flock=b-2,a").len(), 42);
    assert_eq!(names("bbox=0,0,1,1"), [""; 0]);

    let mut inside = points(&read("from_frame=0&decimals=9")[0]);
    inside.retain(|_, at| {
        at[0].as_f64().unwrap().abs() >= 179.9998 && at[1].as_f64().unwrap() >= 0.0
    });
    let is_west = |at: &Value| at[0].as_f64().unwrap() < 0.0;
    assert!(inside.values().any(is_west) && !inside.values().all(is_west) && inside.len() < 40);
    assert_eq!(points(&read("from_frame=0&decimals=9&bbox=179.9998,0,-179.9998,1")[0]), inside);
}

#[test]
fn the_wall_clock_stamps_the_moment_that_a_frame_was_due() {
    let server = Server::start();
    let now_s = || SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs_f64();
    let before_s = now_s();
    let mut client = server
        .socket("/v1/live?lat=1&lon=2&start_time=2001-01-01T00:00:00Z&time_scale=20&clock=wall");
    let frames: Vec<_> = (0..4).map(|_| client.frame()).collect();
    let unix_s = |frame: &Value| {
        assert_eq!(frame["time"], frame["features"][0]["properties"]["time"]);
        let time: jiff::Timestamp = frame["time"].as_str().unwrap().parse().unwrap();
        time.as_millisecond() as f64 / 1e3
    };
    assert!((before_s - 0.001..now_s()).contains(&unix_s(&frames[0])));
    assert!(unix_s(&frames[3]) <= now_s(), "a frame came early");
    assert_eq!(frames[3]["t_s"], 3.0);
    assert!((unix_s(&frames[3]) - unix_s(&frames[1]) - 0.1).abs() < 0.03);
}

#[test]
fn a_simulation_that_cannot_keep_up_says_so_and_skips_nothing() {
    let server = Server::start();
    let plan = mission(r#""duration_s": 20, "drones": 2000"#);
    let simulation = server.simulation(&plan, 10_000.0);
    let mut client = server.socket(&format!("{simulation}/live?bbox=0,0,1,1"));
    server.pause(&simulation, false);
    let (frames, _) = client.until_closed();
    assert_eq!(frames.len(), 21);
    // 400,000 drone-ticks in 2 ms.
    assert!(frames[20]["lag_ms"].as_u64().unwrap() > 2);
}

#[test]
fn a_drone_too_large_for_a_message_is_a_named_close() {
    let server = Server::start();
    let plan =
        mission(&format!(r#""flocks": [{{"properties": {{"note": "{}"}}}}]"#, "x".repeat(2000)));
    let simulation = server.simulation(&plan, 1.0);
    for encoding in ["geojson", "binary"] {
        let path = format!("{simulation}/live?max_bytes=2000&encoding={encoding}");
        let (messages, code) = server.socket(&path).until_closed();
        assert_eq!((messages.len(), code), (1, 1009));
        assert!(messages[0]["detail"].as_str().unwrap().contains("raise max_bytes from 2000"));
    }
}

#[test]
fn a_bad_parameter_is_refused_by_name() {
    let server = Server::start();
    let simulation = server.simulation(&mission(r#""drones": 1"#), 1.0);
    for (query, path, words) in [
        ("bbox=1,2,3", "bbox", "west,south,east,north"),
        ("bbox=1.3,103.8,1.4,103.9", "bbox", "latitudes"),
        ("bbox=1,5,3,NaN", "bbox", "latitudes"),
        ("bbox=1,5,3,4", "bbox", "south no greater"),
        ("flock=swram", "flock", "such as swarm"),
        ("clock=sundial", "clock", "mission or wall"),
        ("truth=maybe", "truth", "true or false"),
        ("decimal=6", "decimal", "did you mean decimals"),
    ] {
        let problem = server.get(&format!("{simulation}/positions?{query}")).problem(422);
        assert_eq!(problem["errors"][0]["path"], path);
        assert!(problem["detail"].as_str().unwrap().contains(words), "{problem}");
        assert_eq!(server.try_socket(&format!("{simulation}/live?{query}")).err(), Some(422));
    }
    for query in ["every=0", "max_bytes=10", "from_frame=-1", "encoding=binary&decimals=6"] {
        assert_eq!(server.try_socket(&format!("{simulation}/live?{query}")).err(), Some(422));
    }
    assert_eq!(server.try_socket("/v1/live?lat=1&lon=2&flock=nobody").err(), Some(422));
    assert_eq!(server.json("/v1/simulations")["simulations"].as_array().unwrap().len(), 1);
    server.get(&format!("{simulation}/live")).problem(426);
}

#[test]
fn the_description_lists_every_member_of_a_frame_and_a_status() {
    let server = Server::start();
    let simulation = server.simulation(&mission(r#""drones": 1"#), 1.0);
    let schemas = json(&server.get("/openapi.json").text)["components"]["schemas"].take();
    let keys = |object: &Value| {
        let mut keys: Vec<_> = object.as_object().unwrap().keys().cloned().collect();
        keys.sort();
        keys
    };
    let frame = server.socket(&format!("{simulation}/live")).frame();
    assert_eq!(keys(&frame), keys(&schemas["FrameMessage"]["properties"]));
    for member in keys(&server.json(&simulation)) {
        assert!(schemas["Simulation"].to_string().contains(&format!("\"{member}\":")), "{member}");
    }
}
