//! Every verb, with every kind of selection, sent at random to every kind of flock.

use std::collections::BTreeSet;
use std::mem::discriminant;

use fastrand::Rng;
use swarmtrack_engine::{Watch, World};
use swarmtrack_model::*;

use crate::flight::*;
use crate::scenes::*;

const FLOCKS: [&str; 12] = [
    "free", "ring", "file", "led", "brief", "wings", "many-2", "late", "depot-1", "squad",
    "survey", "weak",
];

/// Near the floor, so that a landing fits into a short flight.
fn low(east_m: f64, north_m: f64) -> glam::DVec3 {
    at(east_m, north_m).with_z(33.0)
}

fn every_kind_of_flock(seed: u64) -> Scenario {
    let from = |east_m, north_m, spec| FlockSpec { start: Start::At(at(east_m, north_m)), ..spec };
    let circle = Pattern::Circle { center: at(0.0, 0.0), radius_m: 150.0 };
    let line = Pattern::Path(vec![at(-100.0, 300.0)]);
    let v = Rules { slipstream: 1.0, ..Rules::MULTIROTOR };
    let flocks = vec![
        from(400.0, 0.0, FlockSpec { rules: v, ..flock("free", 6) }),
        FlockSpec { pattern: Some(circle), ..flock("ring", 5) },
        from(-300.0, 300.0, FlockSpec { pattern: Some(line), ..flock("file", 4) }),
        from(
            0.0,
            -400.0,
            FlockSpec {
                leader: true,
                route: vec![at(150.0, -400.0), at(0.0, -300.0)],
                at_end: AtEnd::Loop,
                ..flock("led", 6)
            },
        ),
        from(
            -400.0,
            -200.0,
            FlockSpec {
                leader: true,
                route: vec![at(-400.0, -50.0)],
                at_end: AtEnd::Despawn,
                ..flock("brief", 4)
            },
        ),
        from(0.0, 700.0, wings("wings", 4)),
        FlockSpec { copies: 2, route: vec![at(300.0, 300.0)], ..flock("many", 4) },
        FlockSpec { start_s: 8.0, end_s: Some(22.0), ..flock("late", 4) },
        FlockSpec {
            copies: 3,
            trips: trips(at(200.0, -100.0), 80.0, None),
            battery: Some(Battery::DEFAULT),
            ..parked("depot", 2, 200.0, -100.0)
        },
        FlockSpec {
            leader: true,
            route: vec![low(-200.0, 60.0)],
            at_end: AtEnd::Return,
            ..parked("squad", 4, -200.0, 0.0)
        },
        FlockSpec {
            pattern: Some(Pattern::Path(vec![low(100.0, 200.0), low(180.0, 200.0)])),
            at_end: AtEnd::Land,
            takeoff: Some(if seed.is_multiple_of(2) { Takeoff::Auto } else { Takeoff::OnCommand }),
            ..parked("survey", 3, 100.0, 180.0)
        },
        FlockSpec {
            battery: Some(Battery { endurance_s: 30.0, ..Battery::DEFAULT }),
            start: Start::At(low(0.0, 0.0)),
            ..flock("weak", 4)
        },
    ];
    let things = vec![zone("closed", rectangle(-700.0, -700.0, -500.0, -500.0))];
    Scenario { seed, things, ..scenario(1300.0, flocks) }
}

/// Many of these have to be refused.
fn any_command(rng: &mut Rng) -> Command {
    let drone = |rng: &mut Rng| format!("{}-{}", FLOCKS[rng.usize(..FLOCKS.len())], rng.u32(1..6));
    let place = |rng: &mut Rng| match rng.u8(..5) {
        0 => at(-600.0, -600.0),
        1 => at(800.0 * rng.f64() - 400.0, 800.0 * rng.f64() - 400.0),
        _ => low(800.0 * rng.f64() - 400.0, 800.0 * rng.f64() - 400.0),
    };
    let select = match rng.u8(..10) {
        0 => Selection::Everyone,
        1..4 => Selection::Flock(FLOCKS[rng.usize(..FLOCKS.len())].into()),
        4..7 => Selection::Drones((0..rng.u8(1..3)).map(|_| drone(rng)).collect()),
        7 => Selection::Group(rng.u64(1..20)),
        _ => Selection::GroupOf(drone(rng)),
    };
    let name = format!("thing{}", rng.u8(..6));
    let recolor = AppearanceChanges { color: Some("blue".into()), ..Default::default() };
    let action = match rng.u8(..29) {
        0..3 => Action::Route {
            is_goto: false,
            route: (0..rng.u8(1..3)).map(|_| place(rng)).collect(),
            kept_heights: Vec::new(),
            options: (rng.u8(..3) == 0)
                .then(|| {
                    (
                        0,
                        WaypointOptions {
                            speed_mps: rng.bool().then_some(14.0),
                            wait_s: 2.0,
                            land: rng.bool(),
                        },
                    )
                })
                .into_iter()
                .collect(),
            at_end: [
                AtEnd::Hold,
                AtEnd::Loop,
                AtEnd::Roam,
                AtEnd::Despawn,
                AtEnd::Land,
                AtEnd::Return,
            ][rng.usize(..6)],
        },
        3 | 4 => Action::Hold,
        5 => Action::Roam,
        6 if select != Selection::Everyone => Action::Despawn,
        6..9 => Action::Lead(drone(rng)),
        9 => Action::Set(Changes {
            speed_mps: Some(20.0 * rng.f64()),
            appearance: recolor,
            ..Default::default()
        }),
        10 | 11 => Action::Resize(rng.u32(2..9)),
        19 => Action::Takeoff(rng.bool().then_some(40.0)),
        20 | 21 => Action::Land,
        22 => Action::Return,
        23 | 24 => Action::Resume,
        25 | 26 if select != Selection::Everyone => Action::Fail(match rng.u8(..5) {
            0 | 1 => Failure::Link { for_s: rng.bool().then(|| 20.0 * rng.f64()) },
            2 => Failure::Battery { to_pct: 30.0 * rng.f64() },
            3 => Failure::Motor,
            _ => Failure::Flyaway,
        }),
        27 => Action::Spawn(Box::new(FlockSpec {
            leader: rng.bool(),
            ..parked(&name, 3, 200.0, -100.0)
        })),
        12 => Action::Spawn(Box::new(FlockSpec {
            start: Start::At(place(rng)),
            leader: rng.bool(),
            end_s: Some(40.0 * rng.f64()),
            ..flock(&name, 3)
        })),
        13 => Action::Wind(Wind { from_deg: 360.0 * rng.f64(), speed_mps: 8.0 * rng.f64() }),
        14 => Action::Add(vec![any_zone(&name, rng, 600.0)]),
        15 => Action::Add(vec![Thing::Tether(Tether {
            name,
            drones: [drone(rng), drone(rng)],
            length_m: None,
        })]),
        16 => Action::Add(vec![Thing::Effector(Effector {
            name,
            effect: Effect::Attract,
            at: Some(place(rng)),
            strength: 1.0,
            radius_m: None,
            select: select.clone(),
        })]),
        17 => {
            let region = Region::Circle { center: place(rng).truncate(), radius_m: 200.0 };
            Action::Add(vec![Thing::ModifierPad(ModifierPad { name, region, set: recolor })])
        }
        _ => Action::Remove(name),
    };
    Command { select, action }
}

#[test]
fn no_command_panics_or_breaks_the_guarantee_and_a_refusal_changes_nothing() {
    let (mut accepted_verbs, mut refused_fields) = (Vec::new(), BTreeSet::new());
    let count = std::env::var("COMMAND_MISSIONS").map_or(12, |count| count.parse().unwrap());
    for seed in 0..count {
        let (scenario, mut rng) = (every_kind_of_flock(seed), Rng::with_seed(seed));
        let mut accepted = Vec::new();
        let flight = fly_with(&scenario, 70, |world| {
            // Several in one tick meet each other's half-finished effects.
            for _ in 0..if world.tick() % 10 == 3 { rng.u8(..5) } else { 0 } {
                let (command, before) = (any_command(&mut rng), format!("{:?}", world.snapshot()));
                let Err(refusal) = world.apply(&command) else {
                    accepted.push((world.tick(), command));
                    continue;
                };
                assert!(format!("{:?}", world.snapshot()) == before, "seed {seed}: {command:?}");
                refused_fields.insert(refusal.field);
            }
        });
        // The replay also drops its working memory at every tick, which must change nothing.
        let watch = Watch { groups: true, details: true, events: true };
        let mut replay = World::watching(&scenario, watch).unwrap();
        for (tick, sample) in (0..).zip(&flight.samples) {
            for (_, command) in accepted.iter().filter(|(at, _)| *at == tick) {
                replay.apply(command).unwrap();
            }
            replay.decide();
            assert!(replay.sample(0.0) == *sample, "seed {seed}, tick {tick}");
            replay.advance();
            replay = replay.snapshot();
        }
        assert_eq!(replay.take_events(), flight.events, "seed {seed}");
        for (_, command) in &accepted {
            let verb = discriminant(&command.action);
            accepted_verbs.extend((!accepted_verbs.contains(&verb)).then_some(verb));
        }
    }
    assert_eq!(accepted_verbs.len(), 16, "some verb was never accepted");
    assert!(refused_fields.len() >= 14, "{refused_fields:?}");
}
