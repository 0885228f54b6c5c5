//! Flags, variables and the config file, as people write them.

use std::fs;
use std::iter::repeat;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::product::{Server, json, refusal, swarmtrack};

fn serve_with(config: impl AsRef<[u8]>) -> (Command, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("my.toml"), config).unwrap();
    let mut command = swarmtrack("serve --listen 127.0.0.1:0 --config my.toml");
    command.current_dir(&folder);
    (command, folder)
}

fn limits(command: &mut Command) -> Value {
    json(&Server::of(command).get("/v1/info").text)["limits"].take()
}

#[test]
fn a_flag_beats_a_variable_which_beats_the_file() {
    let (mut command, _folder) = serve_with("log_format = 'text'\n[limits]\ndrones = 5\nruns = 3");
    command.env("SWARMTRACK_LIMITS_DRONES", "7").env("SWARMTRACK_LOG_FORMAT", "text");
    let server = Server::of(command.args(["--log-format", "json"]));
    let limits = &json(&server.get("/v1/info").text)["limits"];
    assert_eq!([&limits["drones"], &limits["runs"], &limits["drain_s"]], [7, 3, 5]);
    assert!(server.log_with("listening").starts_with('{'));
}

#[test]
fn the_file_is_read_however_an_editor_saved_it() {
    let text =
        "[Limits]\r\nDrones = \"1000\" # quoted\r\nruns = 3.0\r\nticks = 1e3\r\npairs = 0x10\r\n";
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.into(), format!("\u{feff}{text}").into_bytes(), utf16] {
        let (mut command, _folder) = serve_with(bytes);
        let limits = limits(&mut command);
        let read = ["drones", "runs", "ticks", "pairs"].map(|key| limits[key].as_u64().unwrap());
        assert_eq!(read, [1000, 3, 1000, 16]);
    }
}

#[test]
fn a_variable_may_name_the_file() {
    let (_, folder) = serve_with("limits.runs = 2");
    let mut command = swarmtrack("serve --listen 127.0.0.1:0");
    assert_eq!(limits(command.env("SWARMTRACK_CONFIG", folder.path().join("my.toml")))["runs"], 2);
}

#[test]
fn every_mistake_is_told_at_once_with_its_source() {
    let (mut command, _folder) = serve_with(
        "lisen = 'x'\nallowed_origins = ['*']\n[limits]\nruns = 0\n[feeds.c3]\nto = 'x'",
    );
    command.args(["--log-format", "xml"]).envs([
        ("SWARMTRACK_TOKN", "0123456789abcdef"),
        ("SWARMTRACK_DRONES", "5"),
        ("SWARMTRACK_LIMITS_DRAIN_S", "1,5"),
    ]);
    let message = refusal(&mut command, "");
    for (source, advice) in [
        ("my.toml: lisen", "did you mean listen?"),
        ("my.toml: allowed_origins[0]", "wildcard"),
        ("my.toml: limits.runs", "from 1 to"),
        ("my.toml: feeds.c3.to", "must be one of"),
        ("SWARMTRACK_TOKN", "did you mean SWARMTRACK_TOKEN?"),
        ("SWARMTRACK_DRONES", "did you mean SWARMTRACK_LIMITS_DRONES?"),
        ("SWARMTRACK_LIMITS_DRAIN_S", "decimal comma"),
        ("--log-format", "text or json"),
    ] {
        let is_told = message.lines().any(|line| line.contains(source) && line.contains(advice));
        assert!(is_told, "{source}: {message}");
    }
    assert!(!message.contains("0123456789abcdef"));
}

#[test]
fn a_broken_file_is_told_by_line_and_cause_and_keeps_its_token_secret() {
    for (text, expected) in [
        ("\nlisten = 127.0.0.1:80", ["line 2", "quotes"]),
        ("listen: x", ["line 1", "TOML"]),
        ("threads = 1\nthreads = 2", ["line 2", "duplicate"]),
        ("token = “secretsecretsecret”", ["line 1", "curly"]),
        ("token = secretsecretsecret", ["line 1", "quoted"]),
        ("token = 'secretsecretsecret'\nToken = 'secretsecretsecret'", ["token", "duplicate"]),
    ] {
        let (mut command, _folder) = serve_with(text);
        let message = refusal(&mut command, "");
        assert!(expected.iter().all(|word| message.contains(word)), "{message}");
        assert!(!message.contains("secret"), "{message}");
    }
    assert!(refusal(&mut swarmtrack("serve --config none.toml"), "").contains("none.toml"));
}

#[test]
fn other_programs_variables_do_not_stop_the_server() {
    let server = Server::with(&[
        ("SWARMTRACK", "target/debug/swarmtrack"),
        ("SWARMTRACK_PORT", "tcp://192.0.2.1:8080"),
        ("SWARMTRACK_PORT_8080_TCP_ADDR", "192.0.2.1"),
        ("SWARMTRACK_SERVICE_HOST", "192.0.2.1"),
        ("SWARMTRACK_FEEDS_SERVICE_PORT", "80"),
        ("SWARMTRACK_NAME", "/platform/swarmtrack"),
        ("SWARMTRACK_URL", "http://localhost:8080"),
    ]);
    server.get("/v1/info");
    let log = server.log_with("/v1/info");
    assert!(log.contains("SWARMTRACK_URL is not a setting"), "{log}");
    assert_eq!(log.matches("WARN").count(), 1, "{log}");
}

#[test]
fn the_file_may_reach_its_size_limit_but_not_pass_it() {
    let padded = |length| {
        b"limits.runs = 2 ".iter().copied().chain(repeat(b'#')).take(length).collect::<Vec<_>>()
    };
    let (mut command, _folder) = serve_with(padded(1 << 20));
    assert_eq!(limits(&mut command)["runs"], 2);
    let (mut command, _folder) = serve_with(padded((1 << 20) + 1));
    assert!(refusal(&mut command, "").contains("1 MiB"));
}

#[test]
fn a_count_that_may_be_in_thousands_gets_a_warning() {
    let (mut command, _folder) = serve_with("[limits]\ndrones = 5.000");
    Server::of(&mut command).log_with("limits.drones: 5.000 is read as 5");
}
