//! Bad settings are refused before the first report.

use std::fs;

use tempfile::tempdir;

use super::feed;
use crate::product::{SMALL, refusal};

#[test]
fn a_bad_address_or_setting_is_named_with_its_fix() {
    for (words, expected) in [
        ("--to localhost:80", "--to: must be one of http://"),
        ("--to htp://localhost", "did you mean http://?"),
        ("--to udp://localhost", "needs a port"),
        ("--to tcp://localhost:1/path", "takes only a host and a port"),
        ("--to http://localhost:99999", "needs a port from 1 to 65535"),
        ("--to http://ann:hunter/two@localhost", "must come from a variable"),
        ("--to http:///path", "needs a host"),
        ("--to http://localhost/{drone}", "only in MQTT topics"),
        ("--to http://localhost/${NOT_SET_ANYWHERE}", "the variable NOT_SET_ANYWHERE"),
        ("--to mqtt://localhost", "needs a topic"),
        ("--to mqtt://localhost/a/#", "wildcard"),
        ("--to mqtt://localhost/{lat}", "use {drone} or {flock}"),
        ("--to nats://localhost/a..b", "single dots"),
        ("--to http://localhost --header hunter", "--header: must be written as Name: value"),
        ("--to http://localhost --method GET", "--method: must be POST or PUT"),
        ("--to http://localhost --batch-size 0", "--batch-size: must be a whole number"),
        ("--to https://localhost --ca-file Cargo.toml", "is not PEM"),
        ("--to - --header a:b", "--header: would have no effect"),
        ("--to - --payload cot --altitude msl", "--altitude: would have no effect"),
        ("--to - --payload xml", "--payload: must be"),
        ("--to - --payload mavlink", "--to: must name one ground station"),
        ("--to - --autopilot px4", "--autopilot: would have no effect"),
        ("--to udp://127.0.0.1:1 --payload mavlink --autopilot inav", "must be px4 or ardupilot"),
        (
            "--to udp://127.0.0.1:1 --payload mavlink --decimals 5",
            "--decimals: would have no effect",
        ),
        (
            "--to udp://127.0.0.1:65535 --payload mavlink --vehicles-per-port 2",
            "ports for only 2 vehicles",
        ),
        ("--to tcp-listen://127.0.0.1", "needs a port"),
        ("--to - --payload cot --template t.json", "only the payload json"),
        ("--to - --template absent.json", "cannot read absent.json"),
        ("--to - --flock swan", "--flock: the mission has no flock \"swan\"; it has swarm"),
        ("--to - --per flock", "--per: must be drone, since"),
        ("--to - --events -", "both go to standard output"),
        ("--to - --sector 1", "--sector: is 1, but the mission is not split"),
    ] {
        let message = refusal(&mut feed(words), SMALL);
        assert!(message.contains(expected) && !message.contains("hunter"), "{words}: {message}");
    }
}

#[test]
fn a_bad_template_is_named_with_the_place_in_it() {
    let folder = tempdir().unwrap();
    for (template, expected) in [
        (
            r#"{"report": {"a": ["{latt}"]}}"#,
            "report.a[0]: {latt} is not a placeholder; did you mean {lat}?",
        ),
        (r#"{"report": {"a": "{lat"}}"#, "report.a: has a { without its partner"),
        (r#"{"report": {"a": 1, "a": 2}}"#, "report.a: is a duplicate key"),
        (r#"{"report": {"{drone}": 1}}"#, "only in values"),
        (r#"{"report": "{user.case}"}"#, "no flock has case"),
        (r#"{"report": "{reports}"}"#, "it belongs in batch"),
        (r#"{"lat": "{lat}"}"#, r#"under "report""#),
        (r#"{"report": 1, "batch": {"a": []}}"#, "batch: must have \"{reports}\" exactly once"),
        (
            r#"{"report": 1, "batch": ["{reports}", "{drone}"]}"#,
            "batch[1]: may have no placeholder",
        ),
        (r#"{"report": "#, "t.json: line 1"),
    ] {
        fs::write(folder.path().join("t.json"), template).unwrap();
        let message = refusal(feed("--to - --template t.json").current_dir(&folder), SMALL);
        assert!(message.contains("--template: ") && message.contains(expected), "{message}");
    }
}
