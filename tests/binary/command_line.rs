//! Arguments, messages and exit statuses.

use std::path::Path;

use crate::product::{
    SMALL, Server, json, output_of, printed, refusal, shell, succeeded, swarmtrack,
};

#[test]
fn an_origin_alone_gives_25_tracks_and_no_noise() {
    let output = output_of(&mut swarmtrack("generate --lat 1.3521 --lon 103.8198"), "");
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    let tracks = json(&succeeded(output));
    let features = tracks["features"].as_array().unwrap();
    assert_eq!(features.len(), 25);
    assert!(
        features
            .iter()
            .all(|track| track["geometry"]["coordinates"].as_array().unwrap().len() == 121)
    );
}

#[test]
fn flags_override_the_file() {
    let tracks = json(&printed(
        "generate - --drones 2 --duration-s 1 --lat -5 --start-time 2030-06-01T12:00:00Z",
        SMALL,
    ));
    assert_eq!(tracks["summary"]["position_count"], 4);
    assert_eq!(tracks["features"][0]["properties"]["datetimes"][0], "2030-06-01T12:00:00.000Z");
    let origin = &tracks["mission"]["origin"];
    assert_eq!((origin["lat"].as_f64(), origin["lon"].as_f64()), (Some(-5.0), Some(103.8198)));
}

#[test]
fn a_negative_degree_is_a_value_however_it_is_spelled() {
    let origin = &json(&printed("check --lat -.5 --lon -1e-3", ""))["mission"]["origin"];
    assert_eq!((origin["lat"].as_f64(), origin["lon"].as_f64()), (Some(-0.5), Some(-0.001)));
}

#[test]
fn every_mistake_is_named_at_once() {
    let mission =
        r#"{"origin": {"lat": 103.8, "lon": 1.35}, "flocks": [{"size": -3, "speeed_mps": 3}]}"#;
    let message = refusal(&mut swarmtrack("generate - --decimals 12"), mission);
    for expected in
        ["origin.lat", "103.8", "flocks[0].size", "speeed_mps", "speed_mps", "--decimals", "12"]
    {
        assert!(message.contains(expected), "{expected} is not in {message}");
    }
}

#[test]
fn bad_input_says_what_to_change() {
    for (words, stdin, expected) in [
        ("generate no-such-mission.json", "", "no-such-mission.json"),
        ("generate --seed 3", "", "--lat"),
        ("generate --lat 1", "", "lon"),
        ("generate --lat 1 --lon 2 --drones -3", "", "--drones"),
        ("generate -", "{\n  \"lat\": 1,,\n}", "line 2"),
        ("generate /dev/zero", "", "larger than"),
        ("generate - --threads 1025", SMALL, "--threads"),
        ("generate - --window-s 10", SMALL, "--window-s"),
        (
            "check -",
            r#"{"lat": 1, "lon": 2, "drones": 5000, "airspace": {"radius_m": 30}}"#,
            "airspace",
        ),
        ("serve --listen nowhere", "", "127.0.0.1:8080"),
    ] {
        let message = refusal(&mut swarmtrack(words), stdin);
        assert!(message.contains(expected), "{words}: {message}");
    }
}

#[test]
fn listening_beyond_loopback_needs_a_decision() {
    assert!(refusal(&mut swarmtrack("serve --listen 0.0.0.0:0"), "").contains("--allow-anonymous"));
}

#[test]
fn a_taken_port_is_a_failure_that_names_the_flag() {
    let server = Server::start();
    let output = output_of(swarmtrack("serve --listen").arg(&server.address), "");
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("--listen"));
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let script = r#"set -o pipefail; "$0" generate --lat 1 --lon 2 --duration-s 1000000 --format ndjson | head -c 10"#;
    let output = shell(script, Path::new("."));
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    assert_eq!(succeeded(output).len(), 10);
}

#[test]
fn a_missions_control_characters_do_not_reach_the_terminal() {
    let message = refusal(&mut swarmtrack("check -"), r#"{"lat": 1, "lon": 2, "a\u001b[2Jb": 1}"#);
    assert!(message.contains("[2Jb") && !message.contains('\u{1b}'), "{message:?}");
}

#[test]
fn the_manual_names_every_flag() {
    let manual =
        std::fs::read_to_string(crate::product::repository().join("docs/reference/cli.md"))
            .unwrap();
    let help = ["generate", "check", "serve"]
        .map(|command| printed(&format!("{command} --help"), ""))
        .concat();
    let flags: Vec<_> = help.split_whitespace().filter(|word| word.starts_with("--")).collect();
    assert!(flags.contains(&"--tolerance-m"));
    for flag in flags {
        assert!(manual.contains(flag), "docs/reference/cli.md lacks {flag}");
    }
}
