//! No-fly zones and the boundary. Every flight here is also under the checker.

use fastrand::Rng;
use glam::{DVec2, DVec3};
use swarmtrack_engine::World;
use swarmtrack_model::*;

use crate::flight::*;
use crate::scenes::*;

const U: [(f64, f64); 8] = [
    (-100.0, -150.0),
    (100.0, -150.0),
    (100.0, 150.0),
    (-100.0, 150.0),
    (-100.0, 120.0),
    (70.0, 120.0),
    (70.0, -120.0),
    (-100.0, -120.0),
];

fn trip(spec: FlockSpec, from: DVec3, to: DVec3) -> FlockSpec {
    FlockSpec { start: Start::At(from), route: vec![to], ..spec }
}

fn among(things: Vec<Thing>, flocks: Vec<FlockSpec>) -> Scenario {
    Scenario { things, ..scenario(1500.0, flocks) }
}

fn order(world: &mut World, action: Action) -> Result<usize, Refusal> {
    world.apply(&Command { select: Selection::Everyone, action })
}

/// When the last drone came within this of the goal for good.
fn arrival_s(flight: &Flight, goal: DVec3, radius_m: f64) -> f64 {
    let is_away =
        |sample: &Sample| positions(sample).iter().any(|drone| drone.distance(goal) > radius_m);
    assert!(!is_away(flight.last()), "{:?}", positions(flight.last()));
    flight.samples.iter().rposition(is_away).unwrap_or(0) as f64 / 10.0
}

#[test]
fn a_flock_squeezes_through_a_gap_with_the_guard_idle() {
    for (size, half_m) in [(1, 3.0), (12, 8.0), (80, 20.0)] {
        let gate = vec![
            zone("n", rectangle(-50.0, half_m, 50.0, 2000.0)),
            zone("s", rectangle(-50.0, -2000.0, 50.0, -half_m)),
        ];
        let flight = fly(
            &among(gate, vec![trip(flock("a", size), at(-300.0, 150.0), at(300.0, 100.0))]),
            90,
        );
        assert!(arrival_s(&flight, at(300.0, 100.0), 75.0) < 75.0, "{size}");
        assert!(flight.stats.guard_share < 0.01, "{size}: {:?}", flight.stats);
    }
}

#[test]
fn a_flock_leaves_a_dead_end_and_follows_a_concave_boundary() {
    let trapped = among(
        vec![zone("u", polygon(&U))],
        vec![trip(flock("a", 30), at(30.0, 0.0), at(300.0, 0.0))],
    );
    assert!(arrival_s(&fly(&trapped, 100), at(300.0, 0.0), 55.0) < 85.0);
    let mut hemmed =
        among(Vec::new(), vec![trip(flock("a", 15), at(-70.0, 135.0), at(-70.0, -135.0))]);
    hemmed.airspace.boundary = Some(polygon(&U));
    assert!(arrival_s(&fly(&hemmed, 100), at(-70.0, -135.0), 45.0) < 85.0);
}

#[test]
fn followers_take_their_leaders_way_around_a_wall() {
    let led = FlockSpec { leader: true, ..trip(flock("a", 30), at(20.0, 0.0), at(300.0, 0.0)) };
    assert!(
        arrival_s(&fly(&among(vec![zone("u", polygon(&U))], vec![led]), 130), at(300.0, 0.0), 60.0)
            < 110.0
    );
}

#[test]
fn a_zone_that_comes_between_breaks_a_tether() {
    let tether = Tether { name: "t".into(), drones: ["a-1".into(), "b-1".into()], length_m: None };
    let things = vec![
        Thing::Tether(tether),
        zone("pole", Region::Circle { center: DVec2::new(120.0, 40.0), radius_m: 3.0 }),
    ];
    let flight = fly(
        &among(things, vec![lone("a", at(0.0, 0.0), 90.0), lone("b", at(0.0, 80.0), 90.0)]),
        15,
    );
    let broke = flight
        .events
        .iter()
        .find(|event| matches!(event.kind, FlightEventKind::TetherBroke { cause: "zone", .. }));
    assert!((96..102).contains(&broke.unwrap().tick), "117 m at 12 m/s");
}

#[test]
fn a_flock_climbs_over_one_zone_and_dives_under_the_next() {
    let layers = vec![
        layer("low", rectangle(-450.0, -2000.0, -350.0, 2000.0), -10.0, 90.0),
        layer("high", rectangle(350.0, -2000.0, 450.0, 2000.0), 60.0, 500.0),
    ];
    for spec in [flock("a", 25), wings("a", 3)] {
        let flight =
            fly(&among(layers.clone(), vec![trip(spec, at(-900.0, 0.0), at(900.0, 0.0))]), 190);
        assert!(arrival_s(&flight, at(900.0, 0.0), 250.0) < 175.0);
    }
}

#[test]
fn wings_go_around_a_gap_that_their_circle_does_not_fit() {
    let gate = vec![
        zone("n", rectangle(-50.0, 30.0, 50.0, 400.0)),
        zone("s", rectangle(-50.0, -400.0, 50.0, -30.0)),
    ];
    for east_m in [-800.0, 800.0] {
        let flight = fly(
            &among(gate.clone(), vec![trip(wings("w", 10), at(east_m, 0.0), at(-east_m, 0.0))]),
            140,
        );
        assert!(arrival_s(&flight, at(-east_m, 0.0), 200.0) < 125.0);
        assert!(flight.stats.guard_share < 0.02, "{:?}", flight.stats);
    }
}

#[test]
fn a_wall_that_splits_a_flock_loses_nobody() {
    let scenario = among(Vec::new(), vec![trip(flock("a", 30), at(-300.0, 0.0), at(300.0, 60.0))]);
    let flight = fly_with(&scenario, 130, |world| {
        if world.tick() == 100 {
            let hook = [
                (-260.0, 12.0),
                (60.0, 12.0),
                (60.0, -200.0),
                (61.0, -200.0),
                (61.0, 13.0),
                (-260.0, 13.0),
            ];
            order(world, Action::Add(vec![zone("hook", polygon(&hook))])).unwrap();
        }
    });
    assert!(arrival_s(&flight, at(300.0, 60.0), 55.0) < 115.0);
}

#[test]
fn a_flock_that_is_cut_off_waits_and_says_so_until_the_zone_goes() {
    let scenario = among(Vec::new(), vec![trip(flock("a", 10), at(-300.0, 0.0), at(300.0, 0.0))]);
    let flight = fly_with(&scenario, 100, |world| match world.tick() {
        50 => {
            order(world, Action::Add(vec![zone("river", rectangle(0.0, -2000.0, 1.0, 2000.0))]))
                .unwrap();
            assert_eq!(world.scene().things.len(), 1);
            for place in [at(0.5, 0.0), at(100.0, 0.0)] {
                assert!(order(world, goto(place)).unwrap_err().message.contains("river"));
            }
        }
        400 => _ = order(world, Action::Remove("river".into())).unwrap(),
        _ => {}
    });
    assert!(mean(&velocities(&flight.samples[390])).length() < 1.0);
    assert!((75.0..90.0).contains(&arrival_s(&flight, at(300.0, 0.0), 40.0)));
    assert!(flight.warnings[0].contains("river"));
}

#[test]
fn drones_promptly_leave_a_zone_that_closes_over_them() {
    let circle = Pattern::Circle { center: at(0.0, 0.0), radius_m: 60.0 };
    for spec in [
        flock("a", 25),
        wings("a", 5),
        FlockSpec { pattern: Some(circle), ..flock("a", 3) },
        trip(flock("a", 25), at(0.0, 0.0), at(5.0, 0.0)),
    ] {
        let flight = fly_with(
            &among(vec![zone("old", rectangle(170.0, -300.0, 171.0, 300.0))], vec![spec.clone()]),
            50,
            |world| {
                if world.tick() == 10 {
                    order(
                        world,
                        Action::Add(vec![zone(
                            "new",
                            Region::Circle { center: DVec2::ZERO, radius_m: 200.0 },
                        )]),
                    )
                    .unwrap();
                }
            },
        );
        let ranges =
            flight.samples[300..].iter().flat_map(positions).map(|drone| drone.truncate().length());
        assert!(least(ranges) > 200.0, "{spec:?}");
    }
}

#[test]
fn roaming_flocks_keep_their_speed_among_walls_and_in_corners() {
    for seed in 1..4 {
        let mut rng = Rng::with_seed(seed);
        let things = (0..8).map(|at| any_zone(&format!("zone{at}"), &mut rng, 400.0)).collect();
        let mut scenario =
            Scenario { seed, ..among(things, vec![FlockSpec { copies: 4, ..flock("a", 10) }]) };
        scenario.airspace.boundary =
            Some(polygon(&[(-600.0, -400.0), (700.0, -400.0), (0.0, 600.0)]));
        let flight = fly(&scenario, 150);
        let speeds: Vec<f64> =
            flight.samples.iter().flat_map(velocities).map(DVec3::length).collect();
        let slow = speeds.iter().filter(|&&speed_mps| speed_mps < 5.0).count() as f64
            / speeds.len() as f64;
        assert!(
            slow < 0.02 && flight.stats.guard_share < 0.002,
            "seed {seed}: {slow} {:?}",
            flight.stats
        );
    }
}

#[test]
fn only_those_who_ignore_zones_fly_through_them() {
    let stray = FlockSpec {
        ignores: Ignores { zones: true, ..Ignores::default() },
        ..lone("stray", at(-200.0, 0.0), 90.0)
    };
    let flight = fly(
        &among(
            vec![zone("z", rectangle(-50.0, -50.0, 50.0, 50.0))],
            vec![trip(stray, at(-200.0, 0.0), at(200.0, 0.0))],
        ),
        40,
    );
    assert!(least(flight.centers().map(|center| center.distance(at(0.0, 0.0)))) < 1.0);
}

#[test]
fn flocks_start_clear_of_zones_and_on_one_side_of_a_wall() {
    let beside =
        FlockSpec { start: Start::At(at(-2.0, 0.0)), heading_deg: Some(90.0), ..flock("a", 40) };
    let flight =
        fly(&among(vec![zone("wall", rectangle(0.0, -300.0, 1.0, 300.0))], vec![beside]), 10);
    assert!(positions(&flight.samples[0]).iter().all(|drone| drone.x < 0.0));

    let start = |things| {
        fly(&among(things, vec![flock("a", 25)]), 0).centers().next().unwrap().truncate().length()
    };
    assert!(start(vec![zone("far", rectangle(100.0, 100.0, 200.0, 200.0))]) < 1.0);
    assert!(start(vec![zone("origin", rectangle(-100.0, -100.0, 100.0, 100.0))]) > 120.0);
}

#[test]
fn what_zones_make_impossible_is_refused_by_name() {
    let refusal = |spec| {
        let gate = vec![
            zone("north", rectangle(-50.0, 30.0, 50.0, 2000.0)),
            zone("south", rectangle(-50.0, -2000.0, 50.0, -30.0)),
        ];
        World::new(&among(gate, vec![spec])).unwrap_err().to_string()
    };
    let later = FlockSpec { start_s: 50.0, ..flock("a", 5) };
    let circle = Pattern::Circle { center: at(0.0, 300.0), radius_m: 100.0 };
    for (spec, words) in [
        (
            trip(later, at(0.0, 100.0), at(500.0, 0.0)),
            r#"start: a would start inside the no-fly zone "north""#,
        ),
        (
            trip(flock("a", 5), at(500.0, 0.0), at(0.0, -100.0)),
            r#"route: waypoint 1 of a is inside the no-fly zone "south""#,
        ),
        (
            trip(wings("a", 5), at(500.0, 300.0), at(-500.0, 300.0)),
            r#"route: a finds no way to waypoint 1 past the no-fly zone "north""#,
        ),
        (
            FlockSpec {
                start: Start::At(at(-60.0, 300.0)),
                heading_deg: Some(0.0),
                ..wings("a", 1)
            },
            r#"too near the no-fly zone "north""#,
        ),
        (
            FlockSpec { pattern: Some(circle), ..flock("a", 1) },
            r#"pattern of a crosses the no-fly zone "north""#,
        ),
    ] {
        let message = refusal(spec);
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn no_command_takes_a_mixed_fleet_into_a_zone() {
    let mut obeyed = 0;
    for seed in 0..10 {
        let mut rng = Rng::with_seed(seed);
        let things = (0..12).map(|at| any_zone(&format!("zone{at}"), &mut rng, 600.0)).collect();
        let racer = FlockSpec { speed_mps: 15.0, rules: NO_RULES, ..flock("racer", 12) };
        let mut scenario =
            Scenario { seed, ..among(things, vec![flock("a", 15), racer, wings("w", 5)]) };
        scenario.airspace.boundary = Some(star(&mut rng, DVec2::ZERO, 900.0));
        fly_with(&scenario, 90, |world| {
            if world.tick() % 25 != 24 {
                return;
            }
            let place = DVec3::new(
                1000.0 * rng.f64() - 500.0,
                1000.0 * rng.f64() - 500.0,
                31.0 + 88.0 * rng.f64(),
            );
            let (select, action) = match rng.u8(..10) {
                0 | 1 => (
                    None,
                    Action::Add(vec![any_zone(&format!("late{}", world.tick()), &mut rng, 500.0)]),
                ),
                2 => (None, Action::Remove(world.zones()[0].name.clone())),
                3 => (
                    None,
                    Action::Spawn(Box::new(FlockSpec {
                        start: Start::At(place),
                        ..flock(&format!("s{}", world.tick()), 3)
                    })),
                ),
                4 => (Some("a"), Action::Resize(rng.u32(5..25))),
                5 => (None, [Action::Hold, Action::Roam][rng.usize(..2)].clone()),
                _ => (rng.choice(["a", "racer", "w"]), goto(place)),
            };
            let select = select.map_or(Selection::Everyone, |name| Selection::Flock(name.into()));
            obeyed += usize::from(world.apply(&Command { select, action }).is_ok());
        });
    }
    assert!(obeyed > 250, "{obeyed}");
}

#[test]
fn roaming_flocks_stay_out_of_the_corners_between_a_zone_and_the_edge() {
    let things = vec![
        zone("west", rectangle(-900.0, -900.0, 0.0, 900.0)),
        zone("south", rectangle(-900.0, -900.0, 900.0, 0.0)),
    ];
    let flocks = vec![FlockSpec { copies: 7, ..flock("a", 10) }];
    let speeds = (1..=3).flat_map(|seed| {
        let scenario = Scenario { seed, things: things.clone(), ..scenario(500.0, flocks.clone()) };
        fly(&scenario, 150).samples.into_iter().flat_map(|sample| sample.speed_mps)
    });
    let (slow, all) = speeds.fold((0, 0), |(slow, all), it| (slow + u32::from(it < 6.0), all + 1));
    assert!(slow * 60 < all, "{slow} of {all}");
}
