//! Commands, and flocks that come and go.

use fastrand::Rng;
use glam::DVec3;
use swarmtrack_model::*;

use crate::flight::*;
use crate::scenes::*;

fn to(select: Selection, action: Action) -> Command {
    Command { select, action }
}

fn named(flock: &str) -> Selection {
    Selection::Flock(flock.into())
}

/// Each command at its second.
fn commanded(scenario: &Scenario, seconds: u32, commands: &[(u64, Command)]) -> Flight {
    fly_with(scenario, seconds, |world| {
        let tick = world.tick();
        for (_, command) in commands.iter().filter(|(at_s, _)| at_s * 10 == tick) {
            world.apply(command).unwrap();
        }
    })
}

fn names(sample: &Sample) -> Vec<String> {
    sample.drones.iter().map(|&drone| sample.roster.drone_name(drone)).collect()
}

#[test]
fn only_the_selected_drones_obey() {
    let flocks = vec![
        FlockSpec { copies: 2, ..flock("a", 4) },
        FlockSpec { ids: Some(vec!["X-1".into()]), ..flock("b", 1) },
    ];
    let (north, south) = (at(0.0, 400.0), at(0.0, -400.0));
    let strays = Selection::Drones(vec!["X-1".into(), "a-1-4".into()]);
    let commands = [(0, to(named("a"), goto(north))), (5, to(strays, goto(south)))];
    let end = positions(commanded(&scenario(1000.0, flocks), 170, &commands).last());
    let went_south: Vec<bool> = end.iter().map(|drone| drone.distance(south) < 30.0).collect();
    assert_eq!(went_south, [false, false, false, true, false, false, false, false, true]);
    assert_eq!(end.iter().filter(|drone| drone.distance(north) < 40.0).count(), 7);
}

#[test]
fn many_flocks_sent_to_one_place_gather_there_without_a_crush() {
    let crowd = scenario(700.0, vec![FlockSpec { copies: 14, ..flock("a", 12) }]);
    let flight = commanded(&crowd, 130, &[(0, to(Selection::Everyone, goto(at(100.0, 0.0))))]);
    let end = positions(flight.last());
    assert!(
        mean(&end).distance(at(100.0, 0.0)) < 5.0
            && end.iter().all(|drone| drone.distance(mean(&end)) < 85.0)
    );
    assert!(flight.stats.guard_share < 0.01, "{:?}", flight.stats);
    let arrivals = flight.events.iter().filter(|event| event.kind == FlightEventKind::Arrived);
    assert_eq!(arrivals.map(|event| event.drones.len()).sum::<usize>(), 14 * 12);
}

#[test]
fn the_parts_of_a_split_flock_hold_where_they_are_and_then_roam_on() {
    let half = Selection::Drones(vec!["a-1".into(), "a-2".into()]);
    let commands = [
        (0, to(named("a"), goto(at(-900.0, 0.0)))),
        (0, to(half, goto(at(900.0, 0.0)))),
        (40, to(Selection::Everyone, Action::Hold)),
        (80, to(Selection::Everyone, Action::Roam)),
    ];
    let flight = commanded(&scenario(2000.0, vec![flock("a", 5)]), 90, &commands);
    let (told, held) = (positions(&flight.samples[400]), positions(&flight.samples[800]));
    assert!(told.iter().zip(&held).all(|(told, held)| told.distance(*held) < 70.0));
    assert!(flight.samples[800].speed_mps.iter().all(|&speed_mps| speed_mps < 1.5));
    assert!(flight.last().speed_mps.iter().all(|&speed_mps| speed_mps > 9.0));
}

#[test]
fn set_changes_speed_and_merges_rules() {
    let slower = Changes { speed_mps: Some(5.0), ..Changes::default() };
    let blind = Changes {
        rules: RuleChanges { view_deg: Some(90.0), ..RuleChanges::default() },
        ..Changes::default()
    };
    let flight = fly_with(&scenario(1000.0, vec![lone("a", at(0.0, 0.0), 0.0)]), 15, |world| {
        if world.tick() == 3 {
            assert_eq!(world.apply(&to(named("a"), Action::Set(slower.clone()))), Ok(1));
            assert_eq!(world.apply(&to(named("a"), Action::Set(blind.clone()))), Ok(1));
            assert_eq!(world.scene().flocks[0].rules, Rules { view_deg: 90.0, ..NO_RULES });
        }
    });
    assert!((flight.last().speed_mps[0] - 5.0).abs() < 0.01);
}

#[test]
fn a_refused_command_names_its_field_and_changes_nothing() {
    let sky =
        scenario(500.0, vec![flock("a", 20), FlockSpec { start_s: 99.0, ..flock("late", 2) }]);
    let too_fast = Action::Set(Changes { speed_mps: Some(16.0), ..Changes::default() });
    let drones =
        |names: &[&str]| Selection::Drones(names.iter().map(|&name| name.into()).collect());
    let bad = [
        (to(named("nobody"), Action::Hold), "select.flock"),
        (to(named("late"), Action::Hold), "select.flock"),
        (to(drones(&["a-1", "a-21"]), Action::Despawn), "select.drones"),
        (to(drones(&["a-01"]), Action::Despawn), "select.drones"),
        (to(drones(&["a-1"]), Action::Resize(3)), "select"),
        (to(Selection::Everyone, too_fast), "speed_mps"),
        (to(Selection::Everyone, Action::Spawn(Box::new(flock("a", 1)))), "flock.name"),
    ];
    let refused = fly_with(&sky, 10, |world| {
        for (command, field) in &bad {
            assert_eq!(world.apply(command).unwrap_err().field, *field);
        }
    });
    assert_eq!(refused.last(), fly(&sky, 10).last());
}

#[test]
fn copies_ramp_up_and_all_end_together() {
    let ramp =
        FlockSpec { copies: 4, start_s: 1.0, stagger_s: 2.0, end_s: Some(6.0), ..flock("a", 3) };
    let flight = fly(&scenario(1000.0, vec![ramp]), 8);
    let counts: Vec<usize> =
        flight.samples.iter().step_by(10).map(|sample| sample.drones.len()).collect();
    assert_eq!(counts, [0, 3, 3, 6, 6, 9, 0, 0, 0]);
    let story: Vec<_> = flight
        .events
        .iter()
        .map(|event| (event.tick, event.kind == FlightEventKind::Spawned))
        .collect();
    assert_eq!(story, [(10, true), (30, true), (50, true), (60, false), (60, false), (60, false)]);
}

#[test]
fn a_spawn_waits_until_there_is_room_and_warns_if_there_never_is() {
    let spot = at(0.0, 0.0);
    let flocks = vec![
        FlockSpec { speed_mps: 0.0, ..lone("parked", spot, 0.0) },
        FlockSpec { start_s: 1.0, ..lone("next", spot, 0.0) },
    ];
    let sky = scenario(1000.0, flocks);
    let blocked = fly(&sky, 10);
    assert!(names(blocked.last()) == ["parked-1"] && blocked.warnings[0].contains("next"));

    let freed = commanded(&sky, 10, &[(5, to(named("parked"), Action::Despawn))]);
    let first = freed.samples.iter().find(|sample| names(sample) == ["next-1"]).unwrap();
    assert!(positions(first) == [spot] && freed.warnings.is_empty());
}

#[test]
fn a_flock_grows_at_its_rear_and_loses_its_newest_and_no_id_comes_back() {
    let eastward = FlockSpec { route: vec![at(900.0, 0.0)], ..flock("a", 3) };
    let commands = [
        (5, to(named("a"), Action::Resize(5))),
        (10, to(named("a"), Action::Resize(4))),
        (15, to(named("a"), Action::Resize(6))),
    ];
    let flight = commanded(&scenario(1000.0, vec![eastward]), 100, &commands);
    let grown = positions(&flight.samples[50]);
    assert!(mean(&grown[3..]).x < mean(&grown[..3]).x - 5.0);
    assert_eq!(names(flight.last()), ["a-1", "a-2", "a-3", "a-4", "a-6", "a-7"]);
    assert!(positions(flight.last()).iter().all(|drone| drone.distance(at(900.0, 0.0)) < 35.0));
}

#[test]
fn no_run_of_commands_breaks_the_guarantee() {
    for seed in 0..6 {
        let mut rng = Rng::with_seed(seed);
        let pushy = |name: &str| FlockSpec {
            speed_mps: 15.0,
            rules: Rules { separation: 0.0, ..Rules::MULTIROTOR },
            ..flock(name, 15)
        };
        let sky = Scenario { seed, ..scenario(120.0, vec![pushy("a"), pushy("b"), pushy("c")]) };
        let flight = fly_with(&sky, 40, |world| {
            let place = DVec3::new(
                rng.f64() * 20.0,
                [0.0, 118.0][rng.usize(..2)],
                [30.0, 75.0, 120.0][rng.usize(..3)],
            );
            let action = match rng.u8(..60) {
                0..4 => goto(place),
                4 => Action::Hold,
                5 => Action::Resize(rng.u32(1..30)),
                6 => Action::Spawn(Box::new(FlockSpec {
                    start: Start::At(place),
                    size: rng.u32(1..8),
                    ..pushy(&format!("t{}", world.tick()))
                })),
                _ => return,
            };
            world.apply(&to(named(["a", "b", "c"][rng.usize(..3)]), action)).unwrap();
        });
        assert!(
            flight.last().roster.entries().len() > 3 && flight.stats.guard_share > 0.0,
            "seed {seed}"
        );
    }
}

#[test]
fn a_pattern_that_one_drone_has_left_still_cannot_grow() {
    let circle = Pattern::Circle { center: at(0.0, 0.0), radius_m: 200.0 };
    let ring = scenario(1000.0, vec![FlockSpec { pattern: Some(circle), ..flock("a", 5) }]);
    let first = Selection::Drones(vec!["a-1".into()]);
    let flight = fly_with(&ring, 5, |world| match world.tick() {
        10 => assert_eq!(world.apply(&to(first.clone(), Action::Hold)), Ok(1)),
        20 => {
            assert_eq!(world.apply(&to(named("a"), Action::Resize(6))).unwrap_err().field, "size")
        }
        _ => {}
    });
    assert_eq!(flight.last().drones.len(), 5);
}

#[test]
fn a_follower_whose_goto_is_refused_keeps_following() {
    let led = FlockSpec {
        leader: true,
        start: Start::At(at(0.0, 0.0)),
        route: vec![at(900.0, 0.0)],
        ..flock("a", 5)
    };
    let mut sky = scenario(2000.0, vec![led]);
    sky.things.push(zone("closed", rectangle(-700.0, -700.0, -500.0, -500.0)));
    let into_the_zone = to(Selection::Drones(vec!["a-3".into()]), goto(at(-600.0, -600.0)));
    let refused = fly_with(&sky, 30, |world| {
        if world.tick() == 50 {
            assert_eq!(world.apply(&into_the_zone).unwrap_err().field, "route");
        }
    });
    assert_eq!(refused.last(), fly(&sky, 30).last());
}

#[test]
fn a_spawn_whose_end_has_passed_is_refused() {
    let until = |end_s| {
        let late = FlockSpec { end_s: Some(end_s), ..flock("b", 2) };
        to(Selection::Everyone, Action::Spawn(Box::new(late)))
    };
    let flight = fly_with(&scenario(1000.0, vec![flock("a", 1)]), 3, |world| {
        if world.tick() == 20 {
            for end_s in [0.5, 2.0] {
                assert_eq!(world.apply(&until(end_s)).unwrap_err().field, "flock.end_s");
            }
            assert_eq!(world.apply(&until(2.1)), Ok(2));
        }
    });
    assert_eq!([20, 21].map(|tick| flight.samples[tick].drones.len()), [3, 1]);
}

#[test]
fn the_last_drone_with_a_route_can_leave_a_batch_empty() {
    let far = FlockSpec { route: vec![at(900.0, 500.0)], ..lone("far", at(900.0, 0.0), 0.0) };
    let full_batch = FlockSpec { start: Start::At(at(-900.0, 0.0)), ..flock("a", 16) };
    let sky = scenario(2000.0, vec![full_batch, far]);
    let flight = commanded(&sky, 3, &[(1, to(named("far"), Action::Despawn))]);
    assert_eq!(flight.last().drones.len(), 16);
}
