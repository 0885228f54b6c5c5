//! Everything at once.

use fastrand::Rng;
use fearless_simd::Level;
use swarmtrack_engine::{Watch, World};
use swarmtrack_spatial::available_levels;

use super::*;

fn circus(seed: u64, copies: u32) -> Scenario {
    let rules = Rules { slipstream: 1.0, ..Rules::MULTIROTOR };
    let lap = vec![at(200.0, 0.0), at(-200.0, 100.0)];
    let flocks = vec![
        FlockSpec { rules, at_end: AtEnd::Loop, ..routed(25, &lap) },
        FlockSpec { leader: true, route: lap, at_end: AtEnd::Loop, ..flock("b", 15) },
        FlockSpec { rules, copies, ..flock("c", 6) },
    ];
    let mut whirlpool = effector(
        Effect::Attract,
        Some(DVec3::new(0.0, 0.0, 31.0)),
        Some(250.0),
        Selection::Everyone,
    );
    if let Thing::Effector(effector) = &mut whirlpool {
        effector.strength = 10.0;
    }
    let things = vec![
        whirlpool,
        stripe("blue", 20.0, 21.0),
        stripe("red", -21.0, -20.0),
        tether("rope", "a-1", "b-1", None),
    ];
    let (wind, index) = (Wind { from_deg: 45.0, speed_mps: 9.0 }, IndexKind::Octree);
    Scenario { seed, things, wind, index, ..scenario(450.0, flocks) }
}

/// Many of these are refused.
fn meddle(rng: &mut Rng, world: &mut World) {
    let mut name = || format!("{}-{}", ["a", "b", "c-1"][rng.usize(..3)], rng.u32(1..8));
    let (one, other) = (name(), name());
    let select = [Selection::Everyone, Selection::Flock("b".into()), only(&[&other])]
        [rng.usize(..3)]
    .clone();
    let (select, action) = match rng.u32(..80) {
        0 | 1 => (select, Action::Lead(one)),
        2 => (select, Action::Add(vec![tether(&one, &one, &other, Some(rng.f64() * 90.0))])),
        3 => (select, Action::Remove(one)),
        4 => (
            select,
            Action::Wind(Wind { from_deg: rng.f64() * 360.0, speed_mps: rng.u8(..3).into() }),
        ),
        5 => (only(&[&one]), Action::Despawn),
        6 => (Selection::Flock("b".into()), Action::Resize(rng.u32(1..20))),
        7 => (select, [goto(at(0.0, 440.0)), Action::Hold, Action::Roam][rng.usize(..3)].clone()),
        _ => return,
    };
    let _ = world.apply(&Command { select, action });
}

#[test]
fn the_guarantee_holds_with_everything_on() {
    for seed in 1..=4 {
        let mut rng = Rng::with_seed(seed);
        let flight = fly_with(&circus(seed, 5), 80, |world| meddle(&mut rng, world));
        assert!(flight.stats.guard_share > 0.0, "seed {seed} does not try the guard");
        assert!(positions(flight.last()).iter().all(|place| place.is_finite()));
    }
}

#[test]
fn neither_threads_nor_vector_level_nor_watching_change_a_bit() {
    let flown = |watch, level, threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let (mut world, mut rng) =
                (World::with_level(&circus(1, 220), watch, level).unwrap(), Rng::with_seed(7));
            for _ in 0..120 {
                meddle(&mut rng, &mut world);
                world.decide();
                world.advance();
            }
            world.decide();
            (world.sample(0.03), world.take_events(), world.groups())
        })
    };
    let all = Watch { groups: true, details: true, events: true };
    let expected = flown(all, Level::new(), 1);
    for (level, threads) in available_levels().into_iter().zip([7, 2, 3]) {
        assert!(flown(all, level, threads) == expected, "{level:?}");
    }
    assert!(flown(Watch::default(), Level::new(), 2).0 == Sample { details: None, ..expected.0 });
}

#[test]
fn a_refusal_says_why_and_changes_nothing() {
    let add = |thing| (Selection::Everyone, Action::Add(vec![stripe("pink", 0.0, 9.0), thing]));
    let Thing::ModifierPad(idle) = stripe("idle", 0.0, 9.0) else { unreachable!() };
    let cases = [
        (add(tether("new", "b-1", "nobody-1", None)), "tether.drones", "nobody-1"),
        (add(tether("new", "b-1", "b-1", None)), "tether.drones", "same drone"),
        (add(tether("rope", "b-1", "b-2", None)), "tether.name", "already"),
        (
            add(Thing::ModifierPad(ModifierPad { set: AppearanceChanges::default(), ..idle })),
            "modifier_pad.set",
            "sets nothing",
        ),
        ((Selection::Group(999), Action::Lead("b-1".into())), "select.group", "999"),
        ((Selection::Group(1), Action::Hold), "select.group", "is gone"),
        ((Selection::Everyone, Action::Lead("b-99".into())), "drone", "b-99"),
        ((Selection::Everyone, Action::Remove("nothing".into())), "name", "nothing"),
    ];
    let mut scenario = circus(1, 2);
    scenario.flocks[0].color = "white".into();
    scenario.things.pop();
    let mut world = World::watching(&scenario, Watch { groups: true, ..Watch::default() }).unwrap();
    world.apply(&Command { select: Selection::Group(1), action: Action::Despawn }).unwrap();
    world
        .apply(&Command {
            select: Selection::Everyone,
            action: Action::Add(vec![tether("rope", "b-1", "b-2", None)]),
        })
        .unwrap();
    let before = format!("{world:?}");
    for ((select, action), field, words) in cases {
        let refusal = world.apply(&Command { select, action }).unwrap_err();
        assert!(refusal.field == field && refusal.message.contains(words), "{refusal:?}");
        assert!(format!("{world:?}") == before, "{refusal:?}");
    }
}
