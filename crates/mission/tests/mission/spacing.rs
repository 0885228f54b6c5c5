//! The warning about a spacing that drones cannot see across.

use swarmtrack_mission::CommandLog;

use super::replay::live;
use super::*;

fn set(rules: Json) -> Json {
    json!({"at_s": 1, "do": "set", "rules": rules})
}

#[test]
fn a_spacing_beyond_the_radius_gets_a_warning_with_the_fix() {
    let blind = json!({"radius_m": 10, "spacing_m": 30});
    assert_warned(one_flock(json!({"rules": blind})), "flocks[0].rules", "raise radius_m to 45");
    for rules in [blind, json!({"spacing_m": 40})] {
        assert_warned(json!({"commands": [set(rules)]}), "commands[0].rules", "spacing_m is");
    }
    let wide = one_flock(json!({"rules": {"spacing_m": 40}}));
    let shrunk = with(wide, json!({"commands": [set(json!({"radius_m": 30}))]}));
    assert_warned(shrunk, "commands[0].rules", "spacing_m is 40");
    let command = json!({"do": "set", "rules": {"spacing_m": 40}});
    let warnings = live(&CommandLog::new(&plan(json!({}))), &command).unwrap().warnings;
    assert!(warnings[0].contains(r#"radius_m of the flock "swarm" is 32"#), "{warnings:?}");
}

#[test]
fn defaults_and_a_radius_that_another_command_raises_get_no_warning() {
    let cases = [
        one_flock(json!({"rules": {"spacing_m": 200}})),
        one_flock(json!({"rules": {"radius_m": 10}})),
        json!({"commands": [set(json!({"radius_m": 10}))]}),
        json!({"commands": [set(json!({"radius_m": 90})), set(json!({"spacing_m": 60}))]}),
    ];
    for fields in cases {
        assert_eq!(plan(fields).warnings, [""; 0]);
    }
}
