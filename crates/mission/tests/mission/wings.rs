use swarmtrack_model::{Airframe, Rules};

use super::*;

fn wing(limits: Json) -> Json {
    with(json!({"kind": "fixed_wing"}), limits)
}

#[test]
fn a_wing_has_its_own_defaults() {
    let scenario = plan(one_flock(json!({"airframe": "fixed_wing"}))).scenario;
    let flock = &scenario.flocks[0];
    assert_eq!(
        (flock.speed_mps, flock.airframe, flock.rules),
        (18.0, Airframe::FIXED_WING, Rules::FIXED_WING)
    );
    // 9.80665 m/s² × tan 35° ÷ 22 m/s.
    assert!((scenario.turn_rate_deg_per_s - 17.883).abs() < 0.001);
}

#[test]
fn the_speeds_of_a_wing_yield_to_those_that_are_stated() {
    let cases = [
        (json!({"speed_mps": 10, "airframe": wing(json!({}))}), [8.0, 10.0, 22.0]),
        (json!({"speed_mps": 40, "airframe": wing(json!({}))}), [14.0, 40.0, 50.0]),
        (json!({"airframe": wing(json!({"min_speed_mps": 32}))}), [32.0, 41.0, 50.0]),
        (json!({"airframe": wing(json!({"max_speed_mps": 13}))}), [8.0, 10.5, 13.0]),
    ];
    for (fields, expected) in cases {
        let flock = plan(one_flock(fields)).scenario.flocks.remove(0);
        let least_mps = flock.airframe.wing.unwrap().min_speed_mps;
        assert_eq!([least_mps, flock.speed_mps, flock.airframe.max_speed_mps], expected);
    }
}

#[test]
fn the_fleet_turns_as_slowly_as_a_scheduled_wing_and_has_room_to() {
    let spawn = json!({"do": "spawn", "flock": {"airframe": wing(json!({"max_bank_deg": 5}))}});
    let scenario = plan(one_command(spawn.clone())).scenario;
    assert!((scenario.turn_rate_deg_per_s - 2.2345).abs() < 0.001);
    assert!(scenario.airspace.radius_m > 4.0 * 564.0);
    let stated = with(one_command(spawn), json!({"turn_rate_deg_per_s": 3}));
    assert_refused(stated, "commands[0].flock.airframe", "turns only 2.23");
}

#[test]
fn a_wing_that_cannot_fly_is_refused() {
    let slow = json!({"speed_mps": 10, "airframe": wing(json!({"min_speed_mps": 12}))});
    assert_refused(one_flock(slow), "flocks[0].speed_mps", "min_speed_mps, which is 12");
    let crossed = json!({"airframe": wing(json!({"min_speed_mps": 20, "max_speed_mps": 20}))});
    assert_refused(one_flock(crossed), "flocks[0].airframe", "must be below");
    let rotor = json!({"airframe": {"max_bank_deg": 20}});
    assert_refused(one_flock(rotor), "flocks[0].airframe.max_bank_deg", "fixed_wing");
    let tight = json!({"airspace": {"radius_m": 60}, "flocks": [{"airframe": "fixed_wing"}]});
    assert_refused(tight, "flocks[0].airframe", "145 m to circle in");
}

#[test]
fn a_flock_that_ignores_the_airspace_may_have_places_outside_it() {
    let outside = at(900.0, 0.0, 200.0);
    let goto = |select| json!({"do": "goto", "select": select, "to": at(900.0, 0.0, 50.0)});
    let fields = json!({
        "airspace": {"radius_m": 500, "ceiling_m": 100},
        "flocks": [{"name": "a", "ignores": ["airspace"], "route": [outside]}, {"name": "b"}],
    });
    let plan = plan(with(fields.clone(), one_command(goto(json!({"flock": "a"})))));
    assert_eq!(plan.scenario.flocks[0].route[0].to_array(), [900.0, 0.0, 200.0]);
    assert_refused(with(fields, one_command(goto(json!({"flock": "b"})))), "commands[0].to", "500");
}
