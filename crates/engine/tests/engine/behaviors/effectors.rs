//! Effectors.

use super::*;

fn eastbound(things: Vec<Thing>) -> Scenario {
    let flocks = vec![lone("a", at(0.0, 0.0), 90.0), lone("b", at(0.0, 900.0), 90.0)];
    Scenario { things, ..scenario(5000.0, flocks) }
}

fn path(flight: &Flight, row: usize) -> impl Iterator<Item = DVec3> {
    flight.samples.iter().map(move |sample| positions(sample)[row])
}

#[test]
fn even_from_dead_ahead_they_turn_a_drone_and_only_the_selected_one() {
    let (behind, west) = (DVec3::new(-300.0, 0.0, 100.0), Effect::Direction { toward_deg: 270.0 });
    for select in [
        Selection::Flock("a".into()),
        only(&["a-1"]),
        Selection::Group(1),
        Selection::GroupOf("a-1".into()),
    ] {
        let flight = fly(
            &eastbound(vec![effector(Effect::Attract, Some(behind), None, select.clone())]),
            70,
        );
        assert!(
            path(&flight, 0).skip(500).all(|place| place.distance(behind) < 80.0),
            "{select:?}"
        );
        assert!(positions(flight.last())[1].distance(at(840.0, 900.0)) < 0.01);
    }
    let flight = fly(&eastbound(vec![effector(west, None, None, Selection::Everyone)]), 30);
    assert!(velocities(flight.last()).iter().all(|velocity| velocity.normalize().x < -0.99));
}

#[test]
fn a_repeller_bends_a_route_within_its_radius_and_nothing_outside_it() {
    let mut scenario = eastbound(vec![effector(
        Effect::Repel,
        Some(at(400.0, 0.0)),
        Some(150.0),
        Selection::Everyone,
    )]);
    scenario.flocks[0].route = vec![at(800.0, 0.0)];
    let flight = fly(&scenario, 100);
    assert!(least(path(&flight, 0).map(|place| place.distance(at(400.0, 0.0)))) > 50.0);
    assert!(positions(flight.last())[0].distance(at(800.0, 0.0)) < 5.0);
    assert!(path(&flight, 1).all(|place| (place.y - 900.0).abs() < 0.01));
}

#[test]
fn one_acts_from_its_adding_to_its_removal() {
    let north = effector(Effect::Direction { toward_deg: 0.0 }, None, None, Selection::Everyone);
    let commands = [
        (5, Selection::Everyone, Action::Add(vec![north])),
        (7, Selection::Everyone, Action::Remove("effector".into())),
    ];
    let flight = commanded(&eastbound(Vec::new()), 30, &commands);
    let north_mps = |tick: usize| velocities(&flight.samples[tick])[0].y;
    assert!(
        north_mps(50).abs() < 1e-3
            && north_mps(150) > 3.0
            && (north_mps(300) - north_mps(150)).abs() < 0.01
    );
}
