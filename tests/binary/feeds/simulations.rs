//! Feeds that the server's config names, and its simulations push to.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

use super::platform::Platform;
use super::{ENDLESS, SMALL_COUNT, free_port, points};
use crate::product::{SMALL, Server, json, refusal, swarmtrack, wait_until};

fn serve(config: &str, words: &str) -> (Command, TempDir) {
    let folder = tempdir().unwrap();
    let template = r#"{"report": "{drone}"}"#;
    for (name, text) in [("config.toml", config), ("t.json", template), ("m.json", ENDLESS)] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let words = format!("serve --listen 127.0.0.1:0 --config DIR/config.toml {words}");
    (swarmtrack(&words.replace("DIR", folder.path().to_str().unwrap())), folder)
}

fn feeds_at_the_end(server: &Server, query: &str, mission: &str) -> Value {
    let created =
        json(&server.post(&format!("/v1/simulations?time_scale=1000&{query}"), mission).text);
    let feeds =
        || json(&server.get(created["links"]["self"].as_str().unwrap()).text)["feeds"].take();
    wait_until("the feeds", || feeds().as_array().unwrap().iter().all(|it| it["finished"] == true));
    feeds()
}

#[test]
fn a_simulation_pushes_to_each_feed_and_counts_for_each() {
    let [good, shaped] = [(); 2].map(|()| Platform::start(|_| "200 OK"));
    let bad = Platform::start(|_| "401 No");
    let config = format!(
        "[feeds.good]\nto = 'http://{}'\n[feeds.shaped]\nto = 'http://{}'\ntemplate = 't.json'\n\
         [feeds.bad]\nto = 'http://{}/in'\nheader = ['Authorization: Bearer ${{TOKEN}}']",
        good.address, shaped.address, bad.address
    );
    let (mut command, _folder) = serve(&config, "");
    // The ring keeps two frames, and a feed must not depend on it.
    let server = Server::of(
        command.envs([("TOKEN", "top-secret"), ("SWARMTRACK_LIMITS_KEPT_POSITIONS", "1")]),
    );
    assert_eq!(json(&server.get("/v1/info").text)["feeds"], json!(["good", "shaped", "bad"]));

    let feeds = feeds_at_the_end(&server, "feed=good&feed=shaped&feed=bad", SMALL);
    let counts = |it: &Value| json!([it["name"], it["offered"], it["sent"], it["dropped"]]);
    assert_eq!(counts(&feeds[0]), json!(["good", SMALL_COUNT, SMALL_COUNT, 0]));
    assert_eq!(counts(&feeds[2]), json!(["bad", SMALL_COUNT, 0, SMALL_COUNT]));
    assert_eq!(good.features(), points(SMALL));
    assert!(shaped.requests()[0].body.starts_with(r#"["swarm-1","#));

    let error = format!("http://{}/in: 401 Unauthorized", bad.address);
    assert!(feeds[2]["last_error"].as_str().unwrap().contains(&error));
    let metrics = server.get("/metrics").text;
    for line in [
        r#"sent_total{feed="good"} 18"#,
        r#"dropped_total{feed="bad"} 18"#,
        r#"queued{feed="bad"} 0"#,
    ] {
        assert!(metrics.contains(&format!("swarmtrack_feed_{line}\n")), "{metrics}");
    }
    assert!(![feeds.to_string(), metrics, server.log_with(&error)].concat().contains("top-secret"));
}

#[test]
fn a_simulation_feeds_its_faults_unless_the_feed_wants_the_truth() {
    let [faulty, clean] = [(); 2].map(|()| Platform::start(|_| "200 OK"));
    let config = format!(
        "[feeds.dirty]\nto = 'http://{}'\n[feeds.clean]\nto = 'http://{}'\ntruth = true",
        faulty.address, clean.address
    );
    let (mut command, _folder) = serve(&config, "");
    let mission = SMALL
        .replace(r#""drones""#, r#""faults": [{"kind": "duplicate", "probability": 1}], "drones""#);
    feeds_at_the_end(&Server::of(&mut command), "feed=dirty&feed=clean", &mission);
    assert_eq!((faulty.features(), clean.features()), (points(&mission), points(SMALL)));
    assert_eq!(faulty.features().len(), 2 * SMALL_COUNT);
}

#[test]
fn a_request_may_only_name_a_feed_that_fits() {
    let (mut command, _folder) = serve("[feeds.blue]\nto = '-'\nflock = 'blue'", "");
    let server = Server::of(&mut command);
    for (query, expected) in [
        ("feed=http://127.0.0.1:1", "is not a feed of this server; it has blue"),
        ("feed=blue&feed=blue", "twice"),
        ("feed=blue", "has no flock \"blue\""),
    ] {
        let problem = server.post(&format!("/v1/simulations?{query}"), SMALL).problem(422);
        assert_eq!(problem["errors"][0]["path"], "feed");
        assert!(problem["detail"].as_str().unwrap().contains(expected), "{problem}");
    }
    assert_eq!(json(&server.get("/v1/simulations").text)["simulations"], json!([]));
}

#[test]
fn the_default_simulation_is_fed_until_the_server_stops() {
    let platform = Platform::start(|_| "200 OK");
    let config = format!("[feeds.c3]\nto = 'http://{}'", platform.address);
    let (mut command, _folder) = serve(&config, "--mission DIR/m.json --feed c3");
    let mut server = Server::of(&mut command);
    wait_until("reports", || platform.features().len() >= 9);
    server.process.signal("TERM");
    assert!(server.process.ended().success());
    server.log_with(&format!("offered {0}, sent {0}, dropped 0", platform.features().len()));
}

#[test]
fn deleting_a_simulation_ends_its_feed() {
    let config = format!("[feeds.away]\nto = 'tcp://127.0.0.1:{}'\nretries = 1000", free_port());
    let (mut command, _folder) = serve(&config, "--mission DIR/m.json --feed away");
    let server = Server::of(&mut command);
    server.log_with("connection refused");
    assert_eq!(server.call("DELETE", "/v1/simulations/default", &[], "").status, 204);
    server.log_with("sent 0, dropped");
}

#[test]
fn a_bad_feed_keeps_the_server_from_starting() {
    for (config, words, expected) in [
        ("[feeds.a]\nto = 'udp://localhost'", "", "feeds.a.to: needs a port"),
        ("[feeds.a]\npayload = 'cot'", "", "feeds.a.to: is required"),
        ("[feeds.a]\nto = '-'\nsector = 1", "", "is an unknown field"),
        ("[feeds.a]\nto = '-'\ntime_scale = 2", "", "belongs to the simulation"),
        ("[feeds.a]\nto = '-'", "--mission DIR/m.json --feed b", "--feed: \"b\" is not a feed"),
        ("[feeds.a]\nto = '-'", "--feed a", "--mission"),
    ] {
        let (mut command, _folder) = serve(config, words);
        let message = refusal(&mut command, "");
        assert!(message.contains(expected), "{message}");
    }
}
