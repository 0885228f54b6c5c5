use swarmtrack_model::{Effect, IndexKind, Thing};

use super::*;

fn push() -> Json {
    json!({"kind": "direction", "toward_deg": 180})
}

#[test]
fn things_are_named_by_kind_and_number_around_the_names_that_are_taken() {
    let pad = json!({"area": {"center": [103.82, 1.35], "radius_m": 9}, "set": {"color": "Red"}});
    let plan = plan(json!({
        "effectors": [push(), push()],
        "modifier_pads": [pad],
        "tethers": [{"name": "effector2", "drones": ["swarm-1", "swarm-2"]}],
        "commands": [{"at_s": 1, "do": "add", "effector": push()}],
    }));
    let names: Vec<_> = plan.scenario.things.iter().map(Thing::name).collect();
    assert_eq!(names, ["effector1", "effector3", "modifier_pad1", "effector2"]);
    assert_eq!(json!(plan.mission.commands[0])["effector"]["name"], "effector4");
    let Thing::Effector(first) = &plan.scenario.things[0] else { panic!("not an effector") };
    assert_eq!((first.effect, first.at), (Effect::Direction { toward_deg: 180.0 }, None));
}

#[test]
fn a_name_can_be_used_again_only_after_a_removal() {
    let named = with(push(), json!({"name": "x"}));
    let add = json!({"at_s": 2, "do": "add", "effector": named});
    assert_refused(json!({"effectors": [named, named]}), "effectors[1].name", "already");
    let twice = json!({"effectors": [named], "commands": [add]});
    assert_refused(twice, "commands[0].effector.name", "remove that first");
    let commands = json!([add, {"at_s": 1, "do": "remove", "name": "x"}]);
    assert_eq!(plan(json!({"effectors": [named], "commands": commands})).commands.len(), 2);
}

#[test]
fn a_thing_that_can_do_nothing_is_refused() {
    let area = json!({"center": [103.82, 1.35], "radius_m": 9});
    let cases = [
        ("effectors", json!({"kind": "attract"}), ".at", "required"),
        ("effectors", json!({"kind": "direction"}), ".toward_deg", "required"),
        ("effectors", with(push(), json!({"radius_m": 9})), ".radius_m", "needs at"),
        ("effectors", with(push(), json!({"select": {"flock": "x"}})), ".select.flock", "swarm"),
        ("modifier_pads", json!({"area": area, "set": {}}), ".set", "sets nothing"),
        ("tethers", json!({"drones": ["swarm-1", "b-1"]}), ".drones[1]", "\"b-1\""),
        ("tethers", json!({"drones": ["swarm-1", "swarm-1"]}), ".drones", "different"),
        ("tethers", json!({"drones": ["swarm-1", "swarm-2"], "length_m": 4}), ".length_m", "is 5"),
    ];
    for (list, thing, path, words) in cases {
        assert_refused(json!({list: [thing]}), &format!("{list}[0]{path}"), words);
    }
}

#[test]
fn slipstream_is_warned_of_only_if_the_wind_never_blows() {
    let geese = one_flock(json!({"rules": {"slipstream": 1}}));
    let wind = json!({"from_deg": 90, "speed_mps": 5});
    assert_warned(
        with(geese.clone(), json!({"wind": {"speed_mps": 0}})),
        "flocks[0].rules",
        "still air",
    );
    assert_warned(
        one_command(json!({"do": "set", "rules": {"slipstream": 1}})),
        "commands[0].rules",
        "still air",
    );
    let later = plan(with(geese.clone(), one_command(json!({"do": "wind", "wind": wind}))));
    assert!(later.warnings.is_empty());
    let scenario = plan(with(geese, json!({"wind": wind, "index": "octree"}))).scenario;
    assert_eq!((scenario.wind.from_deg, scenario.index), (90.0, IndexKind::Octree));
}
