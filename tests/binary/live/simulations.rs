//! The life of a simulation, and its limits.

use std::fs;

use serde_json::json;

use super::client::mission;
use crate::product::{Server, refusal, repository, swarmtrack, wait_until};

#[test]
fn a_simulation_is_created_paced_listed_and_deleted() {
    let server = Server::start();
    let simulation = server.simulation(&mission(r#""drones": 3"#), 2.0);
    let status = server.json(&simulation);
    for (member, value) in
        json!({"state": "paused", "t_s": 0.0, "time_scale": 2.0, "drone_count": 3, "frame": 0})
            .as_object()
            .unwrap()
    {
        assert_eq!(&status[member], value);
    }
    assert_eq!(server.json("/v1/simulations"), json!({"simulations": [status]}));
    let mut client = server.socket(status["links"]["live"].as_str().unwrap());

    let change = |body| server.call("PATCH", &simulation, &[], body);
    assert_eq!(change(r#"{"time_scale": 0}"#).problem(422)["errors"][0]["path"], "time_scale");
    assert_eq!(change(r#"{"pasued": false}"#).problem(422)["errors"][0]["path"], "pasued");
    assert_eq!(change(r#"{"paused": false, "time_scale": 500}"#).status, 200);
    // Without duration_s it flies past a batch run's two minutes.
    while client.frame()["t_s"] != 130.0 {}
    let paused = server.pause(&simulation, true);
    assert_eq!(server.json(&format!("{simulation}/mission"))["duration_s"], paused["t_s"]);

    assert_eq!(server.call("DELETE", &simulation, &[], "").status, 204);
    assert_eq!(client.until_closed().1, 4000);
    server.get(&simulation).problem(404);
    server.post("/v1/simulations?feed=x", &mission(r#""drones": 3"#)).problem(422);
}

#[test]
fn one_url_starts_at_frame_zero_and_its_simulation_ends_with_the_socket() {
    let server = Server::start();
    let mut client = server.socket("/v1/live?lat=1&lon=2&drones=4&time_scale=100");
    let frames: Vec<_> = (0..5).map(|_| client.frame()).collect();
    assert_eq!(frames.iter().map(|it| &it["frame"]).collect::<Vec<_>>(), [0, 1, 2, 3, 4]);
    assert_eq!(server.json("/v1/simulations")["simulations"][0]["id"], frames[0]["simulation"]);
    drop(client);
    wait_until("its end", || server.json("/v1/simulations")["simulations"] == json!([]));
}

#[test]
fn limits_refuse_by_name_and_a_finished_simulation_is_kept_for_a_while() {
    let server = Server::with(&[
        ("SWARMTRACK_LIMITS_SIMULATIONS", "1"),
        ("SWARMTRACK_LIMITS_SOCKETS", "1"),
        ("SWARMTRACK_LIMITS_SIMULATION_DRONES", "30"),
        ("SWARMTRACK_LIMITS_KEEP_FINISHED_S", "3"),
    ]);
    let create = |fields| server.post("/v1/simulations", &mission(fields));
    assert!(create(r#""drones": 31"#).problem(422).to_string().contains("simulation_drones"));
    let first = server.simulation(&mission(r#""duration_s": 1"#), 100.0);
    assert!(create(r#""drones": 1"#).problem(503).to_string().contains("limit of 1 simulations"));

    let live = format!("{first}/live");
    let client = server.socket(&live);
    assert_eq!(server.try_socket(&live).err(), Some(503));
    drop(client);
    wait_until("the place to be free", || server.try_socket(&live).is_ok());

    server.fly_to_the_end(&first);
    assert_eq!(server.json(&format!("{first}/mission"))["duration_s"], 1.0);
    assert_eq!(create(r#""drones": 1"#).status, 201);
    wait_until("it to be forgotten", || server.get(&first).status == 404);
}

#[test]
fn only_a_simulation_that_nobody_uses_and_that_would_never_end_is_deleted() {
    let mut serve = swarmtrack("serve --listen 127.0.0.1:0 --mission minimal.json");
    serve.current_dir(repository().join("config/missions"));
    let server = Server::of(serve.env("SWARMTRACK_LIMITS_IDLE_SIMULATION_S", "2"));
    let create = |query: &str, fields| {
        let made = server.post(&format!("/v1/simulations?{query}"), &mission(fields));
        made.headers["location"].to_str().unwrap().to_owned()
    };
    let finite = create("", r#""drones": 1, "duration_s": 1000"#);
    let read = create("", r#""drones": 1"#);
    let _reader = server.socket(&format!("{read}/live"));
    let polled = create("", r#""drones": 1"#);
    create("", r#""drones": 1"#);
    create("paused=true", r#""drones": 1, "duration_s": 1000"#);

    let paths = || {
        let all = server.json("/v1/simulations")["simulations"].take();
        all.as_array().unwrap().iter().map(|it| it["links"]["self"].clone()).collect::<Vec<_>>()
    };
    wait_until("the last two to go", || server.get(&polled).status != 200 || paths().len() <= 4);
    assert_eq!(paths(), ["/v1/simulations/default", &finite, &read, &polled]);
    server.log_with("limits.idle_simulation_s");
}

#[test]
fn serve_flies_a_mission_file_as_default() {
    let folder = tempfile::tempdir().unwrap();
    let serve = |text: &str| {
        fs::write(folder.path().join("m.yaml"), text).unwrap();
        let mut command = swarmtrack("serve --listen 127.0.0.1:0 --mission m.yaml");
        command.current_dir(folder.path());
        command
    };
    assert!(refusal(&mut serve("lat: 91\nlon: 2"), "").contains("lat"));
    let server = Server::of(&mut serve("lat: 1\nlon: 2\ndrones: 7"));
    let status = server.json("/v1/simulations/default");
    assert_eq!((&status["state"], &status["drone_count"]), (&"running".into(), &7.into()));
}

#[test]
fn the_scene_shows_the_airspace_the_routes_and_the_rules() {
    let server = Server::start();
    let plan = mission(
        r#""airspace": {"radius_m": 2000}, "flocks": [{"name": "a", "rules": {"cohesion": 2},
        "route": [{"lat": 1.355, "lon": 103.82, "up_m": 50}, {"lat": 1.35, "lon": 103.825}]}]"#,
    );
    let scene = server.json(&format!("{}/scene", server.simulation(&plan, 1.0)));
    assert_eq!(scene["flocks"][0]["rules"]["cohesion"], 2.0);
    let [airspace, route] = &scene["features"].as_array().unwrap()[..] else { panic!("{scene}") };
    assert_eq!(route["properties"], json!({"role": "route", "flock": "a", "at_end": "hold"}));
    assert_eq!(
        route["geometry"]["coordinates"],
        json!([[103.82, 1.355, 50.0], [103.825, 1.35, 50.0]])
    );
    // A degree of latitude is 110,575 m here. The ring starts in the north and turns west.
    let ring = airspace["geometry"]["coordinates"][0].as_array().unwrap();
    assert!((ring[0][1].as_f64().unwrap() - (1.3521 + 2000.0 / 110_575.0)).abs() < 1e-6);
    assert!(ring[1][0].as_f64() < ring[0][0].as_f64() && ring.first() == ring.last());
}

#[test]
fn the_status_warns_of_a_flock_that_stalls_in_flight() {
    let server = Server::start();
    let plan = mission(
        r#""duration_s": 10000, "airspace": {"radius_m": 800},
        "flocks": [{"name": "couriers", "size": 2, "start": {"east_m": 0, "north_m": -200},
            "route": [{"east_m": 0, "north_m": 500}]}],
        "commands": [{"at_s": 5, "do": "add", "zone": {"area": {"polygon": [
            {"east_m": -900, "north_m": 100}, {"east_m": 900, "north_m": 100},
            {"east_m": 900, "north_m": 130}, {"east_m": -900, "north_m": 130}]}}}]"#,
    );
    let simulation = server.simulation(&plan, 100.0);
    assert!(!server.json(&simulation)["warnings"].to_string().contains("stalled"));
    let mut socket = server.socket(&format!("{simulation}/live?events=true&every=100000"));
    server.pause(&simulation, false);
    while socket.next().unwrap()["kind"] != "stalled" {}
    let status = server.json(&simulation);
    assert_eq!(status["state"], "running");
    assert!(status["warnings"].to_string().contains("couriers had stalled"), "{status}");
}
