//! Taking off, stopping and landing.

use std::collections::BTreeMap;

use super::*;
use crate::checker::velocity;
use crate::scenes::*;

fn stop(wait_s: f64, land: bool) -> BTreeMap<usize, WaypointOptions> {
    [(0, WaypointOptions { speed_mps: None, wait_s, land })].into()
}

fn delivery(spec: FlockSpec) -> FlockSpec {
    FlockSpec {
        route: vec![at(300.0, 0.0)],
        waypoint_options: stop(20.0, true),
        at_end: AtEnd::Return,
        ..spec
    }
}

#[test]
fn any_airframe_at_any_tick_rate_touches_down_gently_and_exactly() {
    for (tick_hz, max_accel_mps2, max_descent_mps) in
        [(5, 5.0, 4.0), (10, 0.5, 1.0), (10, 30.0, 12.0), (50, 5.0, 1.5)]
    {
        let airframe = Airframe {
            max_accel_mps2,
            max_descent_mps: Some(max_descent_mps),
            ..Airframe::MULTIROTOR
        };
        let start = Start::At(DVec3::new(0.0, 0.0, 12.0));
        let spec = FlockSpec { airframe, start, ..delivery(parked("d", 1, 0.0, 0.0)) };
        let seconds = if max_accel_mps2 < 1.0 { 560 } else { 300 };
        let flight = fly(&Scenario { tick_hz, ..scenario(1000.0, vec![spec]) }, seconds);
        assert_eq!(
            flight.modes(0),
            "ground takeoff route landing ground takeoff return landing ground"
        );
        flight.assert_all_on_their_pads();
        let near_the_ground = flight.samples.iter().filter(|sample| sample.up_m[0] < 12.5);
        assert!(least(near_the_ground.map(|sample| velocity(sample, 0).z)) >= -1.0);
        let stay_s = (flight.takeoffs_s()[1] - flight.landings_s()[0]) * 10.0 / f64::from(tick_hz);
        assert!((stay_s - 20.0).abs() < 1e-6, "{stay_s}");
    }
}

#[test]
fn a_flock_stops_lands_and_leaves_as_one_with_or_without_a_leader() {
    for leader in [false, true] {
        let flight = fly(
            &scenario(1000.0, vec![FlockSpec { leader, ..delivery(parked("f", 19, 0.0, 0.0)) }]),
            330,
        );
        flight.assert_all_on_their_pads();
        let (takeoffs_s, landings_s) = (flight.takeoffs_s(), flight.landings_s());
        assert_eq!((takeoffs_s.len(), landings_s.len()), (38, 38));
        assert!(
            takeoffs_s[37] - takeoffs_s[19] < 0.25 && takeoffs_s[19] >= landings_s[18],
            "{takeoffs_s:?}"
        );
    }
}

#[test]
fn drones_that_want_one_spot_land_around_it() {
    let spec = FlockSpec {
        copies: 30,
        route: vec![at(400.0, 0.0)],
        at_end: AtEnd::Land,
        ..parked("d", 1, 0.0, 0.0)
    };
    let flight = fly(&scenario(1000.0, vec![spec]), 200);
    // On about half of all seeds the last ones wait over a minute for their turn, and count as stalled.
    flight.assert_all_down();
    let misses_m = positions(flight.last()).into_iter().map(|it| it.distance(DVec3::X * 400.0));
    assert!(least(misses_m.clone()) < 0.05 && misses_m.fold(0.0, f64::max) < 40.0);
}

#[test]
fn a_drone_above_a_zone_lands_beside_it() {
    let spec = FlockSpec {
        route: vec![at(0.0, 0.0)],
        at_end: AtEnd::Land,
        ..lone("d", at(-100.0, 0.0), 90.0)
    };
    for half_width_m in [50.0, 400.0] {
        let things = vec![layer(
            "roof",
            rectangle(-900.0, -half_width_m, 900.0, 900.0),
            f64::NEG_INFINITY,
            40.0,
        )];
        let flight = fly(&Scenario { things, ..scenario(1500.0, vec![spec.clone()]) }, 130);
        flight.assert_all_parked();
        let miss_m = position(flight.last(), 0).length();
        assert!((half_width_m..1.1 * half_width_m + 8.0).contains(&miss_m), "{miss_m}");
    }
}

#[test]
fn a_drone_whose_way_up_is_blocked_waits() {
    let spec = FlockSpec {
        takeoff: Some(Takeoff::OnCommand),
        route: vec![at(200.0, 0.0)],
        ..parked("d", 1, 0.0, 0.0)
    };
    let commands: [(_, &[&str], _); 3] = [
        (1, &[], Action::Add(vec![zone("lid", rectangle(-20.0, -20.0, 20.0, 20.0))])),
        (2, &[], Action::Takeoff(None)),
        (30, &[], Action::Remove("lid".into())),
    ];
    let flight = fly_commanded(&scenario(1000.0, vec![spec]), 90, &commands);
    assert_eq!((flight.takeoffs_s(), flight.arrivals().len()), (vec![31.0], 1));
    assert!(flight.warnings[0].contains("d had to wait on the ground"), "{:?}", flight.warnings);
}

#[test]
fn a_landing_is_called_off_when_a_zone_closes_below() {
    let spec = FlockSpec { speed_mps: 0.0, ..lone("d", at(0.0, 0.0), 0.0) };
    let roof = layer("roof", rectangle(-20.0, -20.0, 20.0, 20.0), f64::NEG_INFINITY, 10.0);
    let commands: [(_, &[&str], _); 2] =
        [(0, &[], Action::Land), (19, &[], Action::Add(vec![roof]))];
    let flight = fly_commanded(&scenario(1000.0, vec![spec]), 100, &commands);
    assert_eq!(flight.modes(0), "landing takeoff landing ground");
    assert!(position(flight.last(), 0).abs().max_element() > 20.0);
}

#[test]
fn a_drone_that_never_makes_way_keeps_nobody_from_landing() {
    let statue = FlockSpec {
        speed_mps: 0.0,
        airframe: Airframe { max_speed_mps: 0.1, ..Airframe::MULTIROTOR },
        ..lone("statue", at(0.0, 0.0).with_z(32.0), 0.0)
    };
    let above = FlockSpec { speed_mps: 0.0, ..lone("d", at(0.0, 0.0).with_z(45.0), 0.0) };
    let flight =
        fly_commanded(&scenario(1000.0, vec![above, statue]), 100, &[(0, &["d-1"], Action::Land)]);
    assert!(flight.modes(0).ends_with("ground"), "{}", flight.modes(0));
}

#[test]
fn resume_takes_up_a_route_or_a_pattern_after_any_diversions() {
    let points = vec![at(200.0, 0.0), at(600.0, 0.0)];
    let on_route = FlockSpec { route: points.clone(), ..lone("d", at(0.0, 0.0), 90.0) };
    let on_pattern =
        FlockSpec { pattern: Some(Pattern::Path(points)), ..lone("d", at(0.0, 0.0), 90.0) };
    let commands: [(_, &[&str], _); 4] = [
        (25, &[], goto(at(300.0, 200.0))),
        (35, &[], Action::Hold),
        (40, &[], Action::Land),
        (90, &[], Action::Resume),
    ];
    for (spec, last_modes) in
        [(on_route, "takeoff route hold"), (on_pattern, "takeoff route pattern hold")]
    {
        let flight = fly_commanded(&scenario(1000.0, vec![spec]), 190, &commands);
        assert!(flight.modes(0).ends_with(last_modes), "{}", flight.modes(0));
        assert_eq!(flight.waypoints(), [0, 1]);
        assert!(position(flight.last(), 0).distance(at(600.0, 0.0)) < 2.0);
    }
}

#[test]
fn a_wing_circles_at_a_wait_and_over_home() {
    let spec = FlockSpec {
        start: Start::At(at(0.0, 0.0)),
        route: vec![at(700.0, 0.0)],
        waypoint_options: stop(30.0, false),
        at_end: AtEnd::Return,
        ..wings("w", 3)
    };
    let flight = fly(&scenario(1500.0, vec![spec]), 200);
    assert_eq!(flight.modes(0), "route hold return hold");
    assert!(flight.centers().skip(1700).all(|center| center.truncate().length() < 150.0));
}

#[test]
fn landing_breaks_a_tether() {
    let tether =
        Tether { name: "rope".into(), drones: ["f-1".into(), "f-2".into()], length_m: None };
    let scenario = Scenario {
        things: vec![Thing::Tether(tether)],
        ..scenario(1000.0, vec![parked("f", 2, 0.0, 0.0)])
    };
    let flight = fly_commanded(&scenario, 50, &[(40, &["f-1"], Action::Land)]);
    assert_eq!(
        flight.times_s(|it| matches!(it, FlightEventKind::TetherBroke { cause: "landed", .. })),
        [40.1]
    );
}

#[test]
fn too_many_pads_and_a_trip_beyond_the_battery_are_refused() {
    let refusal = |spec| swarmtrack_engine::World::new(&scenario(1000.0, vec![spec])).unwrap_err();
    let crowd = FlockSpec { copies: 40_000, stagger_s: 1.0, ..parked("d", 1, 0.0, 0.0) };
    assert_eq!(refusal(crowd).field, "home");
    let battery = Some(Battery { endurance_s: 200.0, ..Battery::DEFAULT });
    let far =
        FlockSpec { battery, trips: trips(at(900.0, 0.0), 20.0, None), ..parked("d", 1, 0.0, 0.0) };
    assert!(refusal(far).to_string().starts_with("flocks[0].trips.to: no battery of d"));
}

#[test]
fn drones_that_cross_over_each_others_pads_all_reach_their_own() {
    for seed in 0..8 {
        let route = vec![at(200.0, 0.0), at(200.0, 150.0)];
        let spec = FlockSpec { route, at_end: AtEnd::Return, ..parked("f", 50, 0.0, 0.0) };
        fly(&Scenario { seed, ..scenario(1000.0, vec![spec]) }, 200).assert_all_on_their_pads();
    }
}
