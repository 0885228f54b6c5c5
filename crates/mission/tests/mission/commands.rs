use glam::DVec3;
use swarmtrack_model::{Action, AtEnd, Selection};

use super::*;

#[test]
fn commands_are_planned_in_order_of_time_and_else_as_listed() {
    let commands = json!([
        {"at_s": 9, "do": "roam", "select": {"group_of": "swarm-25"}},
        {"at_s": 2, "do": "goto", "select": {"group": 3}, "to": {"east_m": 5, "north_m": 6}},
        {"at_s": 2, "do": "hold", "select": {"drones": ["swarm-1"]}},
    ]);
    let planned = plan(json!({"commands": commands})).commands;
    assert_eq!(planned.iter().map(|it| it.index).collect::<Vec<_>>(), [1, 2, 0]);
    let goto = Action::Route {
        is_goto: true,
        options: Default::default(),
        route: vec![DVec3::new(5.0, 6.0, 75.0)],
        kept_heights: Vec::new(),
        at_end: AtEnd::Hold,
    };
    assert_eq!(
        (&planned[0].command.select, &planned[0].command.action),
        (&Selection::Group(3), &goto)
    );
}

#[test]
fn default_limits_widen_for_scheduled_commands() {
    let commands = json!([
        {"at_s": 1, "do": "goto", "to": at(4000.0, 0.0, 150.0)},
        {"at_s": 2, "do": "set", "select": {"flock": "a"}, "speed_mps": 20},
    ]);
    let flocks = json!([{"name": "a", "size": 1}, {"name": "b", "size": 1}]);
    let scenario = plan(json!({"flocks": flocks, "commands": commands})).scenario;
    assert_eq!((scenario.airspace.radius_m, scenario.airspace.ceiling_m), (5000.0, 170.0));
    let speeds = scenario.flocks.iter().map(|it| (it.speed_mps, it.airframe.max_speed_mps));
    assert_eq!(speeds.collect::<Vec<_>>(), [(12.0, 25.0), (12.0, 15.0)]);
}

#[test]
fn a_spawn_gets_a_name_and_color_of_its_own_and_counts_in_the_cost() {
    let commands = json!([
        {"at_s": 5, "do": "resize", "select": {"flock": "flock2"}, "size": 10},
        {"at_s": 1, "do": "spawn", "flock": {"size": 3}},
        {"at_s": 2, "do": "spawn", "flock": {"name": "flock2", "size": 4, "copies": 2, "color": "orange"}},
    ]);
    let plan = plan(json!({"commands": commands}));
    let spawn = &json!(plan.mission.commands[1])["flock"];
    assert_eq!((&spawn["name"], &spawn["color"]), (&json!("flock3"), &json!("green")));
    assert_eq!(plan.cost.drones, 25 + 3 + 2 * 10);
}

#[test]
fn a_command_that_can_never_apply_is_refused_up_front() {
    let cases = [
        (
            json!({"do": "hold", "select": {"flock": "swram"}}),
            ".select.flock",
            "did you mean swarm?",
        ),
        (json!({"do": "hold", "select": {"drones": ["swarm-26"]}}), ".select.drones[0]", "only 25"),
        (json!({"do": "hold", "select": {"group_of": "x"}}), ".select.group_of", "no drone"),
        (json!({"do": "hold", "select": {"drones": []}}), ".select.drones", "at least one"),
        (json!({"do": "hold", "select": {"group": 1, "flock": "swarm"}}), ".select", "exactly one"),
        (json!({"do": "lead", "drone": "nobody"}), ".drone", "no drone"),
        (
            json!({"do": "spawn", "flock": {}, "select": {"group": 1}}),
            ".select",
            "does not go with",
        ),
        (json!({"do": "spawn", "flock": {"name": "swarm"}}), ".flock.name", "already the name"),
        (json!({"do": "hold", "to": at(0.0, 0.0, 50.0)}), ".to", "does not go with"),
        (json!({"do": "goto"}), ".to", "required"),
        (json!({"do": "gotto"}), ".do", "did you mean goto?"),
        (json!({"do": "route", "route": []}), ".route", "at least one"),
        (json!({"do": "set", "rules": {}}), "", "sets nothing"),
        (json!({"do": "add"}), "", "exactly one of"),
        (json!({"do": "remove", "name": "x"}), ".name", "is named \"x\""),
        (json!({"do": "resize", "size": 0}), ".size", "from 1"),
    ];
    for (command, path, words) in cases {
        assert_refused(one_command(command), &format!("commands[0]{path}"), words);
    }
    assert_refused(json!({"commands": [{"do": "hold"}]}), "commands[0].at_s", "required");
    let far = one_command(json!({"do": "goto", "to": at(600.0, 0.0, 50.0)}));
    assert_refused(with(far, json!({"airspace": {"radius_m": 500}})), "commands[0].to", "is 500");
    let flocks = json!({"flocks": [{"airframe": {"max_speed_mps": 15}}, {}]});
    let fast = one_command(json!({"do": "set", "speed_mps": 16}));
    assert_refused(with(fast, flocks), "commands[0].speed_mps", "of the flock \"flock1\"");
}

#[test]
fn a_resize_brings_new_ids_unless_they_are_taken() {
    let commands = json!([
        {"at_s": 2, "do": "lead", "drone": "a-3"},
        {"at_s": 1, "do": "resize", "select": {"flock": "a"}, "size": 3},
    ]);
    let mission = |id: &str| json!({"flocks": [{"name": "a", "size": 2}, {"ids": [id]}], "commands": commands});
    assert_eq!(plan(mission("x")).cost.drones, 4);
    assert_refused(mission("a-3"), "commands[1].size", "\"a-3\", which is taken");
}

#[test]
fn times_that_never_come_are_called_out() {
    assert_warned(json!({"commands": [{"at_s": 121, "do": "hold"}]}), "commands[0].at_s", "never");
    assert_warned(one_flock(json!({"start_s": 500})), "flocks[0].start_s", "ends at 120");
    assert_warned(one_flock(json!({"stagger_s": 5})), "flocks[0].stagger_s", "no effect");
    let ramp = json!({"copies": 3, "stagger_s": 5, "end_s": 8});
    assert_warned(one_flock(ramp), "flocks[0].end_s", "never appear");
    assert_refused(
        one_flock(json!({"start_s": 5, "end_s": 5})),
        "flocks[0].end_s",
        "after start_s",
    );
}

#[test]
fn a_spawn_that_is_too_late_for_its_end_gets_a_warning() {
    let spawn =
        |at_s: f64, flock| json!({"commands": [{"at_s": at_s, "do": "spawn", "flock": flock}]});
    let path = "commands[0].flock.end_s";
    assert_warned(spawn(30.0, json!({"end_s": 20})), path, "will be refused");
    assert_warned(spawn(30.0, json!({"end_s": 30})), path, "will be refused");
    // Both times fall on the tick at 30.1 s.
    assert_warned(spawn(30.01, json!({"end_s": 30.09})), path, "will be refused");
    let ramp = |end_s: f64| json!({"copies": 3, "stagger_s": 5, "end_s": end_s});
    assert_warned(spawn(30.0, ramp(40.0)), path, "the last copy is due at 40 s");
    assert_warned(spawn(1.0, ramp(8.0)), path, "some copies never appear");
    for in_time in [spawn(30.0, json!({"end_s": 30.1})), spawn(30.0, ramp(40.1))] {
        assert_eq!(plan(in_time).warnings, [""; 0]);
    }
}

#[test]
fn a_resolved_command_has_its_verbs_fields_in_the_released_order() {
    let commands = json!([
        {"color": "Red", "rules": {"wander": 2}, "select": {"group": 1}, "do": "SET", "id": "a", "at_s": 1},
        {"tether": {"drones": ["swarm-1", "swarm-2"]}, "do": "add", "at_s": 2},
        {"route": [at(1.0, 2.0, 50.0)], "do": "route", "at_s": 3},
    ]);
    let resolved = plan(json!({"commands": commands})).mission.commands;
    let expected = [
        r#"{"at_s":1.0,"id":"a","do":"set","select":{"group":1},"rules":{"wander":2.0},"color":"red"}"#,
        r#"{"at_s":2.0,"do":"add","tether":{"name":"tether1","drones":["swarm-1","swarm-2"]}}"#,
        r#"{"at_s":3.0,"do":"route","route":[{"east_m":1.0,"north_m":2.0,"up_m":50.0}],"at_end":"hold"}"#,
    ];
    assert_eq!(
        resolved.iter().map(|it| serde_json::to_string(it).unwrap()).collect::<Vec<_>>(),
        expected
    );
}
