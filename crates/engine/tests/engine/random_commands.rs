//! Every verb, with every kind of selection, sent at random to every kind of flock.

use std::collections::BTreeSet;
use std::mem::discriminant;

use fastrand::Rng;
use swarmtrack_engine::{Watch, World};
use swarmtrack_model::*;

use crate::flight::*;
use crate::scenes::*;

const FLOCKS: [&str; 8] = ["free", "ring", "file", "led", "brief", "wings", "many-2", "late"];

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
    ];
    let things = vec![zone("closed", rectangle(-700.0, -700.0, -500.0, -500.0))];
    Scenario { seed, things, ..scenario(1300.0, flocks) }
}

/// Many of these have to be refused.
fn any_command(rng: &mut Rng) -> Command {
    let drone = |rng: &mut Rng| format!("{}-{}", FLOCKS[rng.usize(..8)], rng.u32(1..6));
    let place = |rng: &mut Rng| match rng.u8(..5) {
        0 => at(-600.0, -600.0),
        _ => at(800.0 * rng.f64() - 400.0, 800.0 * rng.f64() - 400.0),
    };
    let select = match rng.u8(..10) {
        0 => Selection::Everyone,
        1..4 => Selection::Flock(FLOCKS[rng.usize(..8)].into()),
        4..7 => Selection::Drones((0..rng.u8(1..3)).map(|_| drone(rng)).collect()),
        7 => Selection::Group(rng.u64(1..20)),
        _ => Selection::GroupOf(drone(rng)),
    };
    let name = format!("thing{}", rng.u8(..6));
    let recolor = AppearanceChanges { color: Some("blue".into()), ..Default::default() };
    let action = match rng.u8(..19) {
        0..3 => Action::Route {
            route: (0..rng.u8(1..3)).map(|_| place(rng)).collect(),
            kept_heights: Vec::new(),
            at_end: [AtEnd::Hold, AtEnd::Loop, AtEnd::Roam, AtEnd::Despawn][rng.usize(..4)],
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
    for seed in 0..24 {
        let (scenario, mut rng) = (every_kind_of_flock(seed), Rng::with_seed(seed));
        let mut accepted = Vec::new();
        let flight = fly_with(&scenario, 30, |world| {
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
    assert_eq!(accepted_verbs.len(), 11, "some verb was never accepted");
    assert!(refused_fields.len() >= 14, "{refused_fields:?}");
}
