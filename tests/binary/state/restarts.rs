//! What comes back after a restart, what does not, and how a reader can tell.

use std::collections::BTreeSet;
use std::fs;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;

use super::{MANY_SNAPSHOTS, State, another_build, busy, goto};
use crate::feeds::platform::Platform;
use crate::live::client::mission;
use crate::product::{SMALL, Server, json, output_of, swarmtrack, wait_until};

fn ids(server: &Server) -> Vec<String> {
    let list = server.json("/v1/simulations");
    let all = list["simulations"].as_array().unwrap();
    all.iter().map(|it| it["id"].as_str().unwrap().into()).collect()
}

#[test]
fn simulations_come_back_as_they_were_but_not_the_deleted_or_those_of_a_socket() {
    let state = State::new();
    let mut server = state.serve(&[MANY_SNAPSHOTS]);
    let [paused, deleted] = ["paused", "deleted"].map(|id| server.commanded(id));
    assert_eq!(server.call("DELETE", &deleted, &[], "").status, 204);
    let finished = server.simulation(SMALL, 1000.0);
    server.fly_to_the_end(&finished);
    let stored = ids(&server);
    let mut socket = server.socket("/v1/live?lat=1&lon=2");
    socket.frame();
    let before = [&paused, &finished].map(|it| (server.seen(it), server.json(it)["run"].take()));
    for signal in ["KILL", "TERM"] {
        server.process.signal(signal);
        server.process.ended();
        server = state.serve(&[]);
        assert_eq!(ids(&server), stored);
        let after = [&paused, &finished].map(|it| (server.seen(it), server.json(it)["run"].take()));
        assert_eq!(after, before);
    }
    server.assert_flies_on(&paused);
    drop(server);

    let server = state.serve(&[("SWARMTRACK_LIMITS_KEEP_FINISHED_S", "0.001")]);
    assert_eq!(ids(&server), ["paused"]);
    assert_eq!(fs::read_dir(state.path().join("simulations")).unwrap().count(), 1);
}

#[test]
fn every_verb_comes_back_from_the_journal_and_from_a_snapshot() {
    let at = json!({"lat": 1.353, "lon": 103.8201});
    let area = json!({"center": {"east_m": -500, "north_m": 0}, "radius_m": 40});
    let commands = [
        json!({"do": "goto", "select": {"flock": "a"}, "to": {"east_m": 9, "north_m": 0, "up_m": "keep"}}),
        json!({"do": "route", "route": [at, {"east_m": 0, "north_m": -300}], "at_end": "loop"}),
        json!({"do": "set", "speed_mps": 9, "rules": {"cohesion": 0.3}, "color": "red"}),
        json!({"do": "lead", "select": {"flock": "a"}, "drone": "a-2"}),
        json!({"do": "spawn", "flock": {"size": 2, "copies": 2, "properties": {"crew": "Zoë"}}}),
        json!({"do": "resize", "select": {"flock": "b"}, "size": 7}),
        json!({"do": "wind", "wind": {"from_deg": 90, "speed_mps": 4}}),
        json!({"do": "add", "zone": {"name": "z", "area": area}}),
        json!({"do": "add", "effector": {"kind": "repel", "at": at}}),
        json!({"do": "add", "modifier_pad": {"area": area, "set": {"color": "green"}}}),
        json!({"do": "add", "tether": {"drones": ["a-3", "a-4"]}}),
        json!({"do": "add", "fault": {"kind": "duplicate", "probability": 0.5}}),
        json!({"do": "remove", "name": "z"}),
        json!({"do": "despawn", "select": {"drones": ["a-1"]}}),
        json!({"do": "hold", "select": {"flock": "b"}}),
        json!({"do": "roam"}),
        json!({"do": "return", "select": {"flock": "b"}}),
        json!({"do": "resume", "select": {"flock": "b"}}),
        json!({"do": "fail", "select": {"drones": ["a-5"]}, "what": "link", "for_s": 60}),
        json!({"do": "land", "select": {"drones": ["a-6"]}}),
        json!({"do": "takeoff", "select": {"drones": ["a-6"]}}),
    ];
    for settings in [("SWARMTRACK_LIMITS_SNAPSHOT_WORK_S", "1e6"), MANY_SNAPSHOTS] {
        let state = State::new();
        let server = state.serve(&[settings]);
        let simulation = server.commanded("a");
        for command in &commands {
            server.ack(&simulation, &command.to_string());
            server.fly_for(&simulation, 2.0);
        }
        let before = server.seen(&simulation);
        drop(server);
        let server = state.serve(&[settings]);
        assert_eq!(server.seen(&simulation), before);
        // Its default name and color follow from the spawn before it.
        server.ack(&simulation, &commands[4].to_string());
        server.assert_flies_on(&simulation);
    }
}

#[test]
fn another_build_flies_it_again_under_a_new_run() {
    let state = State::new();
    let server = state.serve(&[MANY_SNAPSHOTS]);
    let simulation = server.commanded("a");
    wait_until("two snapshots", || {
        server.fly_for(&simulation, 1.0).is_object() && state.file("a", "snapshot-0").exists()
    });
    let (before, run) = (server.seen(&simulation), server.json(&simulation)["run"].take());
    drop(server);

    let (mut command, _program) = another_build();
    let server = state.serve_with(&mut command);
    assert_eq!(server.seen(&simulation), before);
    server.log_with("from_s=0.0 ");
    let (old, new) = (run.as_str().unwrap(), server.json(&simulation)["run"].take());
    server.get(&format!("{simulation}/events?run={old}")).problem(409);
    assert_eq!(server.try_socket(&format!("{simulation}/live?run={old}")).err(), Some(409));
    let query = format!("run={}", new.as_str().unwrap());
    server.json(&format!("{simulation}/events?{query}"));
    let mut binary = server.socket(&format!("{simulation}/live?encoding=binary&{query}"));
    assert_eq!(binary.next().unwrap()["run"], new);
}

#[test]
fn one_that_is_long_in_catching_up_says_so_holds_up_no_other_and_can_be_deleted() {
    let state = State::new();
    let server = state.serve(&[]);
    let [old, young] = ["old", "young"].map(|id| server.commanded(id));
    drop(server);
    let file = state.file("old", "progress.json");
    let mut record = json(&fs::read_to_string(&file).unwrap())["record"].take();
    (record["frame"], record["frame_s"]) = (100_000_000.into(), 1e8.into());
    let crc32 = crc32fast::hash(record.to_string().as_bytes());
    fs::write(file, json!({"format_version": 1, "crc32": crc32, "record": record}).to_string())
        .unwrap();

    let server = state.serve(&[]);
    assert_eq!([server.get(&young).status, server.get("/readyz").status], [200, 200]);
    // Requests wait for it at first. That time passes here at no cost.
    server.process.signal("STOP");
    std::thread::sleep(std::time::Duration::from_secs(10));
    server.process.signal("CONT");
    assert!(server.get(&old).problem(503)["detail"].to_string().contains("catching up"));
    assert_eq!(server.json("/v1/simulations")["restoring"][0]["until_s"], 1e8);
    server.post("/v1/simulations?id=old", SMALL).problem(409);
    assert_eq!(server.call("DELETE", &old, &[], "").status, 204);
    drop(server);
    let server = state.serve(&[]);
    assert_eq!(ids(&server), ["young"]);
    server.get(&old).problem(404);
}

#[test]
fn the_default_simulation_goes_on_until_its_mission_changes() {
    let (state, folder, path) =
        (State::new(), tempfile::tempdir().unwrap(), "/v1/simulations/default");
    let serve = |text: &str| {
        fs::write(folder.path().join("m.yaml"), text).unwrap();
        state.serve_with(swarmtrack("serve --mission m.yaml").current_dir(&folder))
    };
    let server = serve("{lat: 1, lon: 2, drones: 2}");
    server.ack(path, &goto("go"));
    let run = server.pause(path, true)["run"].take();
    let before = server.seen(path);
    drop(server);

    let server = serve("# The same.\nlat: 1\nlon: 2\ndrones: 2\n");
    assert_eq!((server.seen(path), &server.json(path)["run"]), (before, &run));
    drop(server);

    let server = serve("{lat: 1, lon: 2, drones: 3}");
    let status = server.json(path);
    assert_ne!(status["run"], run);
    assert_eq!((&status["state"], &status["drone_count"]), (&json!("running"), &json!(3)));
    assert_eq!(server.json(&format!("{path}/mission"))["commands"], json!([]));
}

#[test]
fn a_feed_sends_what_was_still_queued_at_the_kill() {
    static IS_UP: AtomicBool = AtomicBool::new(true);
    let platform =
        Platform::start(|_| if IS_UP.load(Ordering::SeqCst) { "200 OK" } else { "503 No" });
    let (state, config) = (State::new(), tempfile::NamedTempFile::new().unwrap());
    fs::write(&config, format!("[feeds.c3]\nto = 'http://{}'\nretries = 1000", platform.address))
        .unwrap();
    let serve = || state.serve(&[("SWARMTRACK_CONFIG", config.path().to_str().unwrap())]);
    let (server, path) = (serve(), "/v1/simulations/fed");
    server.post("/v1/simulations?id=fed&feed=c3&time_scale=50", &mission(r#""drones": 1"#));
    let is_sent = |server: &Server| server.json(path)["feeds"][0]["queued"] == 0;
    let last_sent = server.fly_for(path, 5.0)["frame"].as_u64().unwrap();
    wait_until("the feed", || is_sent(&server));
    IS_UP.store(false, Ordering::SeqCst);
    let last = server.fly_for(path, 5.0)["frame"].as_u64().unwrap();
    drop(server);

    IS_UP.store(true, Ordering::SeqCst);
    let server = serve();
    wait_until("the feed", || is_sent(&server));
    assert_eq!(server.json(path)["feeds"][0]["sent"], last - last_sent);
    let seqs = platform.features().into_iter().map(|it| it["properties"]["seq"].as_u64().unwrap());
    assert_eq!(seqs.collect::<BTreeSet<_>>(), (0..=last).collect());
    drop(server);

    let status = state.serve(&[]).json(path);
    assert!(status["warnings"].to_string().contains("goes on without it"), "{status}");
}

#[test]
fn an_id_may_be_chosen_while_it_is_free() {
    let (server, longest) = (Server::start(), "a-_9".repeat(16));
    let create = |id: &str| server.post(&format!("/v1/simulations?paused=true&id={id}"), &busy());
    let path = format!("/v1/simulations/{longest}");
    let first = json(&create(&longest).text);
    assert_eq!(
        server.socket(&format!("{path}/live?max_bytes=1000")).frame()["simulation"],
        longest
    );
    create(&longest).problem(409);
    server.call("DELETE", &path, &[], "");
    assert_ne!(json(&create(&longest).text)["run"].as_str().unwrap(), first["run"]);
    for id in [&format!("{longest}a"), "", "Upper", "a.b", "..%2Fup", "%C3%A9"] {
        assert_eq!(create(id).problem(422)["errors"][0]["path"], "id", "{id}");
    }
}

#[test]
fn a_folder_serves_one_server_at_a_time() {
    let state = State::new();
    let _first = state.serve(&[]);
    let second = output_of(swarmtrack("serve --listen 127.0.0.1:0 --state").arg(state.path()), "");
    let message = String::from_utf8(second.stderr).unwrap();
    assert!(second.status.code() == Some(1) && message.contains("another server"), "{message}");
}

#[test]
fn without_a_state_folder_a_stop_logs_what_is_lost() {
    let server = Server::start();
    server.post("/v1/simulations?id=lost", &busy());
    server.process.signal("TERM");
    server.log_with("ends with the server id=\"lost\"");
}

#[test]
fn a_key_is_whole_after_a_kill_and_has_the_outage_as_a_pause() {
    let state = State::new();
    let server = state.serve(&[MANY_SNAPSHOTS]);
    let path = server.commanded("graded");
    let key = server.json(&format!("{path}/key"));
    drop(server);
    let server = state.serve(&[MANY_SNAPSHOTS]);
    assert_eq!(server.json(&format!("{path}/key")), key);

    server.pause(&path, false);
    drop(server);
    let server = state.serve(&[MANY_SNAPSHOTS]);
    server.fly_for(&path, 10.0);
    let later = server.json(&format!("{path}/key"));
    let [before, marks] = [&key, &later].map(|it| it["summary"]["wall_clock"].as_array().unwrap());
    let (old, new) = marks.split_at(before.len());
    assert_eq!(old, before);
    let scales = Vec::from_iter(new.iter().map(|mark| mark["time_scale"].as_f64().unwrap()));
    assert_eq!((scales, &new[1]["t_s"]), (vec![200.0, 0.0, 200.0, 0.0], &new[2]["t_s"]));
    // Grading flies the key's mission again, and refuses it if any event differs.
    let score = server.post("/v1/score", &json!({"key": later, "alerts": []}).to_string());
    assert_eq!(score.status, 200, "{}", score.text);
}
