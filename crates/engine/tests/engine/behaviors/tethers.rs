//! Tethers.

use super::*;

fn pair(headings_deg: [f64; 2], length_m: Option<f64>) -> Scenario {
    let flocks =
        vec![lone("a", at(0.0, 0.0), headings_deg[0]), lone("b", at(0.0, 80.0), headings_deg[1])];
    Scenario { things: vec![tether("rope", "a-1", "b-1", length_m)], ..scenario(5000.0, flocks) }
}

fn causes(flight: &Flight) -> Vec<&'static str> {
    let cause = |event: &FlightEvent| match event.kind {
        FlightEventKind::TetherBroke { cause, .. } => Some(cause),
        _ => None,
    };
    flight.events.iter().filter_map(cause).collect()
}

fn assert_holds(flight: &Flight, length_m: f64, case: &str) {
    let worst_m =
        flight.gaps_m()[250..].iter().map(|gap_m| (gap_m - length_m).abs()).fold(0.0, f64::max);
    assert!(worst_m < 0.1 * length_m && causes(flight).is_empty(), "{case}: off by {worst_m} m");
}

#[test]
fn a_pair_comes_to_one_heading_and_its_length_from_any_start() {
    for (headings_deg, length_m) in
        [([110.0, 70.0], None), ([90.0, 270.0], Some(40.0)), ([180.0, 0.0], Some(120.0))]
    {
        let mut scenario = pair(headings_deg, length_m);
        scenario.flocks[1].speed_mps = 7.0;
        let flight = fly(&scenario, 50);
        assert_holds(&flight, length_m.unwrap_or(80.0), &format!("{headings_deg:?}"));
        let velocities = velocities(flight.last());
        assert!(velocities[0].distance(velocities[1]) < 0.3 && velocities[0].length() > 6.0);
    }
}

#[test]
fn it_holds_wanderers_and_a_drone_with_a_route_tows_one_without() {
    let mut scenario = pair([90.0, 90.0], None);
    scenario.flocks[1].color = "blue".into();
    scenario.flocks.iter_mut().for_each(|spec| spec.rules = Rules::MULTIROTOR);
    assert_holds(&fly(&scenario, 120), 80.0, "wanderers");
    scenario.flocks[0].route = vec![at(500.0, -300.0)];
    let flight = fly(&scenario, 90);
    assert_holds(&flight, 80.0, "towed");
    assert!(positions(flight.last())[0].distance(at(500.0, -300.0)) < 10.0);
}

#[test]
fn a_drone_cuts_it_between_ticks_but_not_from_over_a_meter() {
    for (above_m, expected) in [(0.0, &["drone"][..]), (0.9, &["drone"]), (1.1, &[])] {
        for start_m in [200.0, 201.2, 202.4, 203.6] {
            let mut scenario = Scenario { tick_hz: 5, ..pair([90.0, 90.0], None) };
            scenario.flocks.push(lone("c", at(start_m, 30.0) + DVec3::Z * above_m, 270.0));
            assert_eq!(
                causes(&fly(&scenario, 12)),
                expected,
                "{above_m} m above, from {start_m} m"
            );
        }
    }
}

#[test]
fn opposed_routes_tear_it_at_three_times_its_length_and_a_despawn_ends_it() {
    let apart =
        [(0, only(&["a-1"]), goto(at(0.0, -900.0))), (0, only(&["b-1"]), goto(at(0.0, 900.0)))];
    let flight = commanded(&pair([90.0, 90.0], None), 60, &apart);
    assert_eq!(causes(&flight), ["stretched"]);
    let broke = flight
        .events
        .iter()
        .find(|event| matches!(event.kind, FlightEventKind::TetherBroke { .. }));
    let (tick, gaps_m) = (broke.unwrap().tick as usize, flight.gaps_m());
    assert!(gaps_m[tick - 1] < 240.0 && gaps_m[tick] >= 240.0);
    let flight = commanded(&pair([90.0, 90.0], None), 3, &[(1, only(&["b-1"]), Action::Despawn)]);
    assert_eq!(causes(&flight), ["despawn"]);
}

#[test]
fn it_waits_for_a_drone_that_starts_later_and_warns_if_that_never_does() {
    let mut scenario = pair([90.0, 0.0], None);
    scenario.flocks[1].start_s = 5.0;
    assert!(fly(&scenario, 3).warnings[0].contains("rope"));
    let mut flight = fly(&scenario, 50);
    flight.samples.drain(..50);
    assert_holds(&flight, 100.0, "late");
    assert!(flight.warnings.is_empty());
}
