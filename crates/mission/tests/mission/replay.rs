use std::cell::Cell;

use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use swarmtrack_mission::{CommandLog, LiveCommand, Scheduled};

use super::round_trip::{Any, list, number, object, one_of, seeded};
use super::*;

pub fn live(log: &CommandLog, command: &Json) -> Result<LiveCommand, Error> {
    log.read(&input::parse(command.to_string().as_bytes(), None)?)
}

fn any_place() -> Any {
    let offsets =
        vec![("east_m", number(-900.0, 300.0, 900.0)), ("north_m", number(-900.0, 9.0, 900.0))];
    let position = (103.815..103.825, 1.347..1.357, prop::option::of(0.0..200.0))
        .prop_map(|(lon, lat, height)| [lon, lat].into_iter().chain(height).collect::<Json>());
    let height = prop_oneof![4 => number(10.0, 70.0, 200.0), 1 => Just(json!("keep"))].boxed();
    prop_oneof![object(offsets, vec![("up_m", height)]), position].boxed()
}

fn any_flock() -> Any {
    let fields = vec![
        ("name", one_of(json!(["a", "b", "a-1", "flock2", "flock3"]))),
        ("start", any_place()),
        ("heading_deg", number(0.0, 180.0, 360.0)),
        ("speed_mps", number(0.0, 14.0, 40.0)),
        (
            "airframe",
            one_of(
                json!(["multirotor", "fixed_wing", {"max_speed_mps": 14}, {"kind": "fixed_wing", "max_bank_deg": 20}]),
            ),
        ),
        ("color", one_of(json!(["blue", "green"]))),
        ("ignores", one_of(json!([["airspace"], ["zones", "drones"]]))),
        ("end_s", number(1.0, 20.0, 99.0)),
    ];
    let sizes = one_of(
        json!([{}, {"size": 2}, {"size": 2, "copies": 2}, {"ids": ["a-3"]}, {"size": [1, 4], "copies": 2, "speed_mps": [9, 13]}, {"ids": ["a-3", "b"], "copies": 2}]),
    );
    (object(vec![], fields), sizes).prop_map(|(flock, size)| with(flock, size)).boxed()
}

fn any_zone_area() -> Any {
    let feature = |name| {
        let ring = json!([[103.82, 1.35], [103.825, 1.35], [103.825, 1.355]]);
        json!({"type": "Feature", "properties": {"name": name}, "geometry": {"type": "Polygon", "coordinates": [ring]}})
    };
    let features = list(one_of(json!([feature("x"), feature("zone1"), feature("")])), 1..3);
    let published = object(
        vec![("type", one_of(json!(["FeatureCollection"]))), ("features", features)],
        vec![],
    );
    prop_oneof![
        published,
        object(vec![("center", any_place()), ("radius_m", number(1.0, 90.0, 400.0))], vec![])
    ]
    .boxed()
}

fn any_command() -> Any {
    let selects = json!([{"flock": "a"}, {"flock": "flock2"}, {"group": 2}, {"drones": ["a-3"]}]);
    let name = || one_of(json!(["x", "effector2", "tether1", "zone1"]));
    let command = |verb: &str, mut fields: Vec<(&'static str, Any)>, selects: Option<&Json>| {
        fields.push(("do", Just(json!(verb)).boxed()));
        object(fields, selects.map(|it| ("select", one_of(it.clone()))).into_iter().collect())
    };
    let thing =
        |kind, fields| command("add", vec![(kind, object(fields, vec![("name", name())]))], None);
    let selects = Some(&selects);
    prop_oneof![
        command("goto", vec![("to", any_place())], selects),
        command("route", vec![("route", list(any_place(), 1..4))], selects),
        command("despawn", vec![], selects),
        command("set", vec![("speed_mps", number(0.0, 14.0, 30.0))], selects),
        command(
            "set",
            vec![("rules", object(vec![("wander", number(0.0, 1.0, 9.0))], vec![]))],
            selects
        ),
        command("resize", vec![("size", one_of(json!([1, 3, 40])))], selects),
        command("spawn", vec![("flock", any_flock())], None),
        command("spawn", vec![("flock", any_flock())], None),
        command("remove", vec![("name", name())], None),
        thing("zone", vec![("area", any_zone_area())]),
        thing("effector", vec![("kind", one_of(json!(["repel"]))), ("at", any_place())]),
        thing(
            "tether",
            vec![("drones", one_of(json!([["flock1-1", "flock1-2"], ["a-1", "a-3"]])))]
        ),
    ]
    .boxed()
}

#[test]
fn the_mission_of_a_live_flight_plans_to_the_same_scenario_and_commands() {
    let timed = (any_command(), 0..20).prop_map(|(it, at_s)| with(it, json!({"at_s": at_s})));
    let fields = vec![("flocks", list(any_flock(), 1..3)), ("commands", list(timed.boxed(), 0..4))];
    let accepted = Cell::new(0);
    let flights = (
        object(
            fields,
            vec![("zones", list(object(vec![("area", any_zone_area())], vec![]), 1..3))],
        ),
        prop::collection::vec(any_command(), 20),
    );
    let outcome = TestRunner::new(seeded(600)).run(&flights, |(fields, sent)| {
        let Ok(first) = read(mission(fields)) else { return Ok(()) };
        let (mut log, mut flown) = (CommandLog::new(&first), first.commands.clone());
        let mut drones = first.cost.drones;
        for (command, second) in sent.iter().zip(0..) {
            let Ok(live) = live(&log, command) else { continue };
            let (at_s, command) = (f64::from(second), live.command.clone());
            flown.push(Scheduled { at_s, index: flown.len(), command });
            drones = live.drones;
            log.accept(live, at_s);
            accepted.set(accepted.get() + 1);
        }
        flown.sort_by(|one, other| one.at_s.total_cmp(&other.at_s));
        let mission = log.mission(19.5);
        let replay = read(json!(mission).to_string())?;
        prop_assert_eq!(replay.scenario, first.scenario);
        prop_assert_eq!(replay.commands, flown);
        prop_assert_eq!(replay.mission, mission);
        prop_assert_eq!(replay.cost.drones, drones);
        Ok(())
    });
    outcome.unwrap();
    assert!(accepted.get() > 2000, "only {} commands were valid", accepted.get());
}

#[test]
fn a_live_command_keeps_to_the_resolved_limits() {
    let log = CommandLog::new(&plan(json!({})));
    let lazy_wing = json!({"airframe": {"kind": "fixed_wing", "max_bank_deg": 1}});
    let cases = [
        (json!({"do": "goto", "to": at(1001.0, 0.0, 50.0)}), "to: is 1001 m"),
        (json!({"do": "goto", "to": at(0.0, 0.0, 121.0)}), "to.up_m: 121 is above"),
        (json!({"do": "set", "speed_mps": 16}), "speed_mps: 16 is above"),
        (json!({"do": "spawn", "flock": lazy_wing}), "flock.airframe: needs"),
        (json!({"do": "hold", "at_s": 5}), "at_s: is for a mission's commands"),
        (json!([]), "a command is an object"),
    ];
    for (command, start) in cases {
        let message = live(&log, &command).unwrap_err().to_string();
        assert!(message.starts_with(start), "{message}");
    }
    let read = live(&log, &json!({"id": "go", "do": "spawn", "flock": {"size": 5}})).unwrap();
    assert_eq!((read.resolved.id.as_deref(), read.drones), (Some("go"), 30));
}
