//! `keep` in place of a height.

use swarmtrack_model::Action;

use super::*;

fn kept(east_m: f64) -> Json {
    json!({"east_m": east_m, "north_m": 0, "up_m": "keep"})
}

#[test]
fn waypoints_keep_their_height_until_one_states_its_own() {
    let bare = json!([103.82, 1.35]);
    let route = json!([
        bare, kept(9.0), bare, at(5.0, 5.0, 50.0), bare, [103.82, 1.35, "keep"],
        {"lat": 1.35, "lon": 103.82, "up_m": "KEEP"},
        {"type": "Point", "coordinates": [103.82, 1.35, "keep"]},
    ]);
    let first = plan(one_command(json!({"do": "route", "route": route})));
    let Action::Route { kept_heights, .. } = &first.commands[0].command.action else { panic!() };
    assert_eq!(*kept_heights, [1, 2, 5, 6, 7]);
    assert_eq!(plan(json!(first.mission)).commands, first.commands);
}

#[test]
fn a_place_without_a_selection_refuses_keep() {
    let circle = json!({"center": kept(500.0), "radius_m": 50});
    let cases = [
        (one_flock(json!({"start": kept(0.0)})), "flocks[0].start.up_m"),
        (one_flock(json!({"route": [[103.82, 1.35, "keep"]]})), "flocks[0].route[0]"),
        (
            one_command(json!({"do": "spawn", "flock": {"start": kept(0.0)}})),
            "commands[0].flock.start.up_m",
        ),
        (json!({"effectors": [{"kind": "repel", "at": kept(0.0)}]}), "effectors[0].at.up_m"),
        (json!({"zones": [{"area": circle}]}), "zones[0].area.center.up_m"),
        (json!({"origin": {"type": "Point", "coordinates": [1, 2, "keep"]}}), "origin.coordinates"),
    ];
    for (fields, path) in cases {
        assert_refused(fields, path, "only the commands goto and route");
    }
}
