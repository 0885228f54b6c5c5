//! A server's memory follows what it holds now, and not what it has been sent.
#![cfg(target_os = "linux")]

use std::{fs, thread};

use serde_json::json;

use crate::product::{Server, wait_until};

/// A figure of `/proc/PID/status`.
fn megabytes(server: &Server, name: &str) -> u64 {
    let status = fs::read_to_string(format!("/proc/{}/status", server.process.0.id())).unwrap();
    let line = status.lines().find(|line| line.starts_with(name)).unwrap();
    line.split_whitespace().nth(1).unwrap().parse::<u64>().unwrap() / 1000
}

#[test]
fn kept_frames_share_the_names_of_flocks_that_have_come_and_gone() {
    let server = Server::start();
    let before = megabytes(&server, "VmHWM");
    let spawn = |n| json!({"at_s": n, "do": "spawn", "flock": {"size": 1, "end_s": n + 2}});
    let commands = Vec::from_iter((0..1500).map(spawn));
    let mission = json!({"lat": 1, "lon": 2, "drones": 1, "tick_hz": 5, "duration_s": 1500, "commands": commands});
    server.fly_to_the_end(&server.simulation(&mission.to_string(), 10_000.0));
    // A table for each frame would take over 200 MB.
    assert!(megabytes(&server, "VmHWM") < before + 70);
}

#[test]
fn large_bodies_are_read_in_turn_and_their_memory_is_given_back() {
    let server = Server::start();
    let before = megabytes(&server, "VmRSS");
    // Its tree takes 256 MB.
    let body = format!(r#"{{"lat": 1, "lon": 2, "x": [{}1]}}"#, "1,".repeat(4_000_000));
    thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| server.post("/v1/check", &body).problem(422));
        }
    });
    assert!(megabytes(&server, "VmHWM") < before + 450);
    // The allocator may keep up to 64 MB for a thread, whatever it is told.
    wait_until("the memory is back", || megabytes(&server, "VmRSS") < before + 150);
}
