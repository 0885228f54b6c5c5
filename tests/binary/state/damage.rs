//! Files in the state folder that were cut short or changed.

use std::fs;

use super::{MANY_SNAPSHOTS, State, cut_in_half, goto};
use crate::product::wait_until;

#[test]
fn a_damaged_mission_or_command_costs_only_its_own_simulation_and_stays() {
    let state = State::new();
    let server = state.serve(&[]);
    let ids = ["mission", "commands", "digit", "later", "whole"];
    let [.., whole] = ids.map(|id| server.commanded(id));
    let before = server.seen(&whole);
    drop(server);
    let files = [
        ("mission", "mission.json"),
        ("commands", "commands.jsonl"),
        ("digit", "commands.jsonl"),
        ("later", "mission.json"),
    ];
    let files = files.map(|(id, name)| state.file(id, name));
    let edit = |n: usize, old, new| {
        let text = fs::read_to_string(&files[n]).unwrap().replacen(old, new, 1);
        fs::write(&files[n], &text).unwrap();
        text.into_bytes()
    };
    let later = edit(3, r#""format_version":1"#, r#""format_version":99"#);
    let left = [cut_in_half(&files[0]), cut_in_half(&files[1]), edit(2, "300", "301"), later];

    let server = state.serve(&[]);
    assert_eq!(server.seen(&whole), before);
    for (id, file) in ids.iter().zip(&files) {
        server.log_with(&format!("cannot read {}", file.display()));
        server.get(&format!("/v1/simulations/{id}")).problem(404);
    }
    server.log_with("needs a later swarmtrack");
    let again = server.commanded("mission");
    drop(server);
    state.serve(&[]).assert_flies_on(&again);
    assert_eq!(files.map(|file| fs::read(file).unwrap()), left);
}

#[test]
fn a_command_that_was_torn_before_its_ack_is_skipped() {
    let state = State::new();
    let simulation = state.serve(&[]).commanded("a");
    let file = state.file("a", "commands.jsonl");
    let lines = fs::read_to_string(&file).unwrap();
    fs::write(&file, format!("{lines}{}", &lines[..60])).unwrap();

    let server = state.serve(&[]);
    server.log_with(&format!("line 3 of {} is torn", file.display()));
    let ack = server.ack(&simulation, &goto("three"));
    drop(server);
    let server = state.serve(&[]);
    server.assert_flies_on(&simulation);
    assert_eq!(server.ack(&simulation, &goto("three")), ack);
}

#[test]
fn damaged_snapshots_cost_only_time() {
    let state = State::new();
    let simulation = state.serve(&[MANY_SNAPSHOTS]).commanded("a");
    let files = ["snapshot-0", "snapshot-1"].map(|name| state.file("a", name));
    // A pause can come between a snapshot and its frame, and a restart then deletes that snapshot.
    wait_until("two snapshots that outlast a restart", || {
        state.serve(&[MANY_SNAPSHOTS]).fly_for(&simulation, 30.0);
        state.serve(&[]).seen(&simulation);
        files.iter().all(|file| file.exists())
    });
    let server = state.serve(&[]);
    let before = (server.seen(&simulation), server.json(&simulation)["run"].take());
    drop(server);
    for file in files {
        let left = cut_in_half(&file);
        let server = state.serve(&[]);
        assert_eq!((server.seen(&simulation), server.json(&simulation)["run"].take()), before);
        server.log_with(&format!("{} is damaged", file.display()));
        assert!(state.damaged().contains(&left));
    }
}

#[test]
fn with_its_progress_damaged_it_goes_on_from_its_last_command_under_a_new_run() {
    let state = State::new();
    let server = state.serve(&[MANY_SNAPSHOTS]);
    let simulation = server.commanded("a");
    let (ack, run) =
        (server.ack(&simulation, &goto("two")), server.json(&simulation)["run"].take());
    drop(server);
    let left = cut_in_half(&state.file("a", "progress.json"));

    let server = state.serve(&[]);
    assert_ne!(server.json(&simulation)["run"], run);
    assert_eq!((server.ack(&simulation, &goto("two")), state.damaged()), (ack, vec![left]));
    server.call("PATCH", &simulation, &[], r#"{"time_scale": 200}"#);
    server.assert_flies_on(&simulation);
}
