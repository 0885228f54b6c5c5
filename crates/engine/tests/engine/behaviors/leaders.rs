//! Leadership.

use super::*;

const ROUTE: [DVec3; 2] = [DVec3::new(500.0, 0.0, 50.0), DVec3::new(500.0, 500.0, 100.0)];

fn led(change: impl FnOnce(&mut FlockSpec)) -> Scenario {
    let mut spec = FlockSpec { leader: true, heading_deg: Some(270.0), ..routed(20, &ROUTE) };
    change(&mut spec);
    scenario(5000.0, vec![spec])
}

fn handovers(flight: &Flight) -> Vec<(Option<u32>, u32)> {
    let handover = |event: &FlightEvent| match event.kind {
        FlightEventKind::LeaderChanged { previous } => {
            Some((previous.map(|id| id.number), event.drones[0].number))
        }
        _ => None,
    };
    flight.events.iter().filter_map(handover).collect()
}

#[test]
fn followers_fly_behind_their_leader_and_without_the_weight_it_flies_alone() {
    let flight = fly(&led(|_| ()), 130);
    let places = positions(&flight.samples[750]);
    assert!(places[1..].iter().all(|place| place.y < places[0].y));
    assert!(farthest_m(flight.last(), ROUTE[1]) < 55.0 && flight.stats.guard_share < 0.002);
    assert_eq!(leaders(flight.last()), [0]);

    let places = positions(fly(&led(|spec| spec.rules.leadership = 0.0), 130).last());
    assert!(places[0].distance(ROUTE[1]) < 10.0);
    assert!(places[1..].iter().all(|place| place.distance(ROUTE[1]) > 200.0));
}

#[test]
fn the_route_goes_on_through_a_handover_a_loss_and_growth() {
    let commands = [
        (20, Selection::Everyone, Action::Lead("a-7".into())),
        (65, only(&["a-7"]), Action::Despawn),
        (70, Selection::Flock("a".into()), Action::Resize(25)),
    ];
    let flight = commanded(&led(|_| ()), 140, &commands);
    let heir = flight.last().drones[leaders(flight.last())[0]].number;
    assert_eq!(handovers(&flight), [(Some(1), 7), (Some(7), heir)]);
    assert_eq!(leaders(&flight.samples[200]), [6]);
    assert!(flight.last().drones.len() == 25 && farthest_m(flight.last(), ROUTE[1]) < 60.0);
    let reached = flight
        .events
        .iter()
        .filter(|event| matches!(event.kind, FlightEventKind::WaypointReached { .. }));
    assert_eq!(reached.count(), 2);
}

#[test]
fn followers_from_far_behind_catch_up_even_at_top_speed() {
    let scout = FlockSpec {
        speed_mps: 15.0,
        route: vec![at(4500.0, 0.0)],
        ..lone("scout", at(400.0, 0.0), 90.0)
    };
    let rest = FlockSpec { heading_deg: Some(200.0), ..routed(10, &[]) };
    let lead = (0, Selection::Flock("a".into()), Action::Lead("scout-1".into()));
    let flight = commanded(&scenario(5000.0, vec![scout, rest]), 200, &[lead]);
    assert!(farthest_m(flight.last(), positions(flight.last())[0]) < 100.0);
    assert_eq!(handovers(&flight), [(None, 1)]);
}

#[test]
fn followers_obey_their_own_orders_and_the_rest_end_with_their_leader() {
    let away = (10, only(&["a-4"]), goto(at(-300.0, 0.0)));
    let flight = commanded(&led(|spec| spec.at_end = AtEnd::Despawn), 130, &[away]);
    assert_eq!(flight.last().drones.iter().map(|id| id.number).collect::<Vec<_>>(), [4]);
    assert!(farthest_m(flight.last(), at(-300.0, 0.0)) < 10.0 && handovers(&flight).is_empty());
}

#[test]
fn followers_of_another_flock_outlive_a_leader_whose_route_ends() {
    let scout = FlockSpec {
        route: vec![at(200.0, 0.0)],
        at_end: AtEnd::Despawn,
        ..lone("scout", at(60.0, 0.0), 90.0)
    };
    let lead = (0, Selection::Everyone, Action::Lead("scout-1".into()));
    let flight = commanded(&scenario(5000.0, vec![scout, routed(5, &[])]), 30, &[lead]);
    assert_eq!((flight.last().drones.len(), leaders(flight.last())), (5, vec![0]));
}
