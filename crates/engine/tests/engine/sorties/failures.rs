//! Batteries, failsafes and the command `fail`.

use super::*;
use crate::scenes::*;

fn patrol(spec: FlockSpec) -> FlockSpec {
    FlockSpec { route: vec![at(300.0, 0.0), at(300.0, 200.0)], at_end: AtEnd::Loop, ..spec }
}

fn failsafes(flight: &Flight) -> Vec<(f64, FailsafeCause, FailsafeAction)> {
    let failsafe = |event: &FlightEvent| match event.kind {
        FlightEventKind::Failsafe(cause, action) => Some((event.tick as f64 / 10.0, cause, action)),
        _ => None,
    };
    flight.events.iter().filter_map(failsafe).collect()
}

#[test]
fn a_battery_lasts_its_endurance_in_hover_and_each_threshold_has_its_action() {
    use FailsafeAction::{Land, None, Return};
    use FailsafeCause::{CriticalBattery, LowBattery};
    let battery = Some(Battery { endurance_s: 128.0, ..Battery::DEFAULT });
    let far_from_home: [(_, &[&str], _); 1] = [(0, &[], goto(at(900.0, 0.0)))];
    for (low_battery, wanted, modes) in [
        (
            Return,
            &[(96.0, LowBattery, Return), (116.0, CriticalBattery, Land)][..],
            "return landing emergency ground",
        ),
        (Land, &[(96.0, LowBattery, Land)], "hold landing ground"),
        (None, &[], "hold emergency ground"),
    ] {
        let failsafe = Failsafe { low_battery, ..Failsafe::DEFAULT };
        let spec = FlockSpec { battery, failsafe, ..lone("d", at(0.0, 0.0), 90.0) };
        let flight = fly_commanded(&scenario(1000.0, vec![spec]), 180, &far_from_home);
        assert_eq!(failsafes(&flight), wanted);
        assert!(flight.modes(0).ends_with(modes), "{}", flight.modes(0));
    }
}

#[test]
fn a_drone_without_a_link_is_deaf_and_does_not_resume_by_itself() {
    let spec = patrol(parked("d", 1, 0.0, 0.0));
    let commands: [(_, &[&str], _); 3] = [
        (50, &[], Action::Fail(Failure::Link { for_s: Some(20.0) })),
        (55, &[], goto(at(0.0, -500.0))),
        (150, &[], Action::Resume),
    ];
    let flight = fly_commanded(&scenario(1000.0, vec![spec]), 200, &commands);
    assert_eq!(failsafes(&flight), [(60.0, FailsafeCause::LostLink, FailsafeAction::Return)]);
    assert_eq!(flight.modes(0), "ground takeoff route return landing ground takeoff route");
    assert!(flight.place(149, 0).length() < 0.05 && flight.takeoffs_s()[1] == 150.0);
}

#[test]
fn trips_go_on_after_a_failsafe_once_the_battery_has_charged() {
    let battery = Some(Battery { charge_s: 600.0, ..Battery::DEFAULT });
    let spec = FlockSpec {
        battery,
        trips: trips(at(400.0, 0.0), 50.0, Some(2)),
        ..parked("d", 1, 0.0, 0.0)
    };
    let commands: [(_, &[&str], _); 1] =
        [(30, &[], Action::Fail(Failure::Battery { to_pct: 20.0 }))];
    let flight = fly_commanded(&scenario(1000.0, vec![spec]), 420, &commands);
    assert_eq!(failsafes(&flight).len(), 1);
    flight.assert_all_on_their_pads();
    assert_eq!(flight.landings_s().len(), 3);
    let charges = flight.samples.iter().skip(10 * flight.takeoffs_s()[1] as usize);
    assert!(least(charges.map(|it| it.detail_row(0).battery_pct.into())) > 25.0);
}

#[test]
fn a_leader_that_falls_is_replaced_and_stays_down() {
    let spec =
        FlockSpec { leader: true, at_end: AtEnd::Return, ..patrol(parked("f", 5, 0.0, 0.0)) };
    let commands: [(_, &[&str], _); 2] =
        [(45, &["f-1"], Action::Fail(Failure::Motor)), (80, &["f-1"], Action::Takeoff(None))];
    let flight = fly_commanded(&scenario(1000.0, vec![spec]), 220, &commands);
    assert_eq!(flight.modes(0), "ground takeoff route emergency ground");
    assert_eq!(flight.waypoints(), [0, 1]);
    flight.assert_all_parked();
    assert!((1..5).all(|row| flight.place(0, row).distance(flight.place(220, row)) < 0.05));
}

#[test]
fn a_flyaway_holds_its_course_through_zones_and_a_flock_and_out_of_the_airspace() {
    let crowd = FlockSpec {
        start: Start::At(at(200.0, 0.0)),
        route: vec![at(200.0, 0.0)],
        ..flock("crowd", 12)
    };
    let things = vec![zone("z", rectangle(300.0, -200.0, 350.0, 200.0))];
    let scenario =
        Scenario { things, ..scenario(500.0, vec![lone("d", at(0.0, 0.0), 90.0), crowd]) };
    let commands: [(_, &[&str], _); 2] =
        [(1, &["d-1"], Action::Fail(Failure::Flyaway)), (5, &["d-1"], Action::Hold)];
    let flight = fly_commanded(&scenario, 80, &commands);
    let (step, end) = (flight.place(80, 0) - flight.place(79, 0), flight.place(80, 0));
    assert!(end.x > 800.0 && step.distance(DVec3::X * 12.0) < 0.05, "{end} {step}");
}

#[test]
fn a_wing_that_fails_descends_to_the_floor_and_despawns() {
    let flight = fly_commanded(
        &scenario(1000.0, vec![wings("w", 1)]),
        60,
        &[(5, &[], Action::Fail(Failure::Motor))],
    );
    let heights_m = flight.samples.iter().filter_map(|sample| sample.up_m.first().copied());
    assert!(flight.last().drones.is_empty() && least(heights_m) < 32.5);
}
