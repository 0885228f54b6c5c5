use swarmtrack_mission::CommandLog;
use swarmtrack_model::{Airframe, Rules, Wing};

use super::replay::live;
use super::*;

fn wing(limits: Json) -> Json {
    with(json!({"kind": "fixed_wing"}), limits)
}

#[test]
fn a_wing_has_its_own_defaults() {
    let scenario = plan(one_flock(json!({"airframe": "fixed_wing"}))).scenario;
    let flock = &scenario.flocks[0];
    let own = flock.airframe.wing.unwrap();
    assert_eq!(flock.airframe.max_descent_mps, Some(flock.airframe.max_climb_mps));
    let wing = Some(Wing { turn_rate_deg_per_s: None, ..own });
    let limits = Airframe { wing, max_descent_mps: None, ..flock.airframe };
    assert_eq!(
        (flock.speed_mps, limits, flock.rules),
        (18.0, Airframe::FIXED_WING, Rules::FIXED_WING)
    );
    // 9.80665 m/s² × tan 35° ÷ 22 m/s.
    assert!((own.turn_rate_deg_per_s.unwrap() - 17.883).abs() < 0.001);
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

/// Of each flock, to a hundredth.
fn turn_rates(plan: &Plan) -> Vec<f64> {
    let rates = plan.scenario.flocks.iter().map(|it| it.airframe.loiter_rate_deg_per_s());
    rates.map(|rate| (100.0 * rate).round() / 100.0).collect()
}

#[test]
fn a_wing_turns_at_its_stated_rate_or_the_missions_or_as_fast_as_it_can() {
    let limits = [
        json!({}),
        json!({"max_bank_deg": 5}),
        json!({"max_bank_deg": 60}),
        json!({"turn_rate_deg_per_s": 9}),
    ];
    let fields = json!({"flocks": limits.map(|it| json!({"airframe": wing(it)}))});
    let unstated = plan(fields.clone());
    assert_eq!(turn_rates(&unstated), [17.88, 2.23, 17.88, 9.0]);
    assert!(unstated.scenario.airspace.radius_m > 4.0 * 564.0);
    assert_eq!(plan(json!(unstated.mission)).scenario, unstated.scenario);
    let stated = plan(with(fields.clone(), json!({"turn_rate_deg_per_s": 2})));
    assert_eq!(turn_rates(&stated), [2.0, 2.0, 2.0, 9.0]);
    let too_fast = with(fields, json!({"turn_rate_deg_per_s": 3}));
    assert_refused(too_fast, "flocks[1].airframe", "turns only 2.23");
    let path = "flocks[0].airframe.turn_rate_deg_per_s";
    assert_refused(
        one_flock(json!({"airframe": wing(json!({"turn_rate_deg_per_s": 18}))})),
        path,
        "only 17.88",
    );
    assert_refused(one_flock(json!({"airframe": {"turn_rate_deg_per_s": 5}})), path, "fixed_wing");
}

#[test]
fn a_fast_wing_can_be_spawned_live_unless_the_mission_states_a_rate() {
    let spawn = json!({"do": "spawn", "flock": {"airframe": "fixed_wing", "speed_mps": 40}});
    let resolved = json!(plan(json!({})).mission);
    for fields in [json!({}), resolved] {
        let command = json!(live(&CommandLog::new(&plan(fields)), &spawn).unwrap().resolved);
        // 9.80665 m/s² × tan 35° ÷ 50 m/s.
        let rate = command["flock"]["airframe"]["turn_rate_deg_per_s"].as_f64().unwrap();
        assert!((rate - 7.869).abs() < 0.001, "{rate}");
    }
    let log = CommandLog::new(&plan(json!({"turn_rate_deg_per_s": 10})));
    assert!(live(&log, &spawn).unwrap_err().to_string().contains("turns only 7.86"));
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
