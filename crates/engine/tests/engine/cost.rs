//! The shortcuts that keep work in step with its size change nothing that a user sees.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use fastrand::Rng;
use glam::{DVec2, DVec3};
use swarmtrack_engine::World;
use swarmtrack_model::*;

use crate::flight::*;
use crate::scenes::*;

fn order(world: &mut World, select: Selection, action: Action) -> usize {
    world.apply(&Command { select, action }).unwrap()
}

fn along(route: Vec<DVec3>) -> Action {
    Action::Route {
        route,
        kept_heights: Vec::new(),
        options: Default::default(),
        at_end: AtEnd::Hold,
        is_goto: false,
    }
}

fn disk(name: &str, east_m: f64, north_m: f64, radius_m: f64) -> Thing {
    zone(name, Region::Circle { center: DVec2::new(east_m, north_m), radius_m })
}

/// A flock that has to fly around a long wall.
fn detour() -> Scenario {
    let trip = FlockSpec {
        start: Start::At(at(-300.0, 0.0)),
        route: vec![at(300.0, 0.0)],
        ..flock("a", 10)
    };
    let wall = zone("wall", rectangle(-10.0, -900.0, 10.0, 700.0));
    Scenario { things: vec![wall], ..scenario(5000.0, vec![trip]) }
}

#[test]
fn a_zone_that_comes_and_goes_far_away_changes_no_flight() {
    let disturbed = fly_with(&detour(), 30, |world| match world.tick() {
        55 => {
            _ = order(
                world,
                Selection::Everyone,
                Action::Add(vec![disk("far", 0.0, -3000.0, 20.0)]),
            )
        }
        155 => _ = order(world, Selection::Everyone, Action::Remove("far".into())),
        _ => {}
    });
    assert!(disturbed.samples == fly(&detour(), 30).samples);
}

#[test]
fn a_group_takes_the_shortcut_through_a_zone_that_has_gone() {
    let mut scenario = detour();
    // The path rounds the north end, and never comes near this middle piece.
    scenario.things = vec![
        zone("north", rectangle(-10.0, 100.0, 10.0, 700.0)),
        zone("gate", rectangle(-10.0, -100.0, 10.0, 100.0)),
        zone("south", rectangle(-10.0, -900.0, 10.0, -100.0)),
    ];
    let flight = fly_with(&scenario, 80, |world| {
        if world.tick() == 20 {
            order(world, Selection::Everyone, Action::Remove("gate".into()));
        }
    });
    assert_eq!(flight.arrivals().len(), 10);
    assert!(flight.centers().all(|center| center.y < 100.0));
}

#[test]
fn a_burst_of_commands_in_one_tick_keeps_the_guarantee_and_finds_its_drones() {
    for index in [IndexKind::Grid, IndexKind::Octree] {
        let (mut rng, mut flying) = (Rng::with_seed(7), BTreeSet::new());
        let scenario = Scenario { index, ..scenario(900.0, vec![flock("first", 300)]) };
        let flight = fly_with(&scenario, 2, |world| {
            for number in (0..900).filter(|_| world.tick() == 3).collect::<Vec<_>>() {
                let name = format!("f{number}");
                let spec = FlockSpec { leader: true, ..flock(&name, 2) };
                order(world, Selection::Everyone, Action::Spawn(spec.into()));
                flying.extend([1, 2].map(|drone| format!("{name}-{drone}")));
                let earlier = format!("f{}", rng.u32(..=number));
                let drone = format!("{earlier}-{}", rng.u8(1..=2));
                let select = Selection::Drones(vec![drone.clone()]);
                let despawned = world.apply(&Command { select, action: Action::Despawn });
                assert_eq!(despawned.is_ok(), flying.remove(&drone), "{drone}");
                let left = world.select(&Selection::Flock(earlier.clone())).unwrap_or_default();
                let left: Vec<_> = left.iter().map(|&it| world.roster().drone_name(it)).collect();
                let expected = flying.range(format!("{earlier}-1")..=format!("{earlier}-2"));
                assert!(left.iter().eq(expected));
            }
        });
        assert_eq!(flight.last().drones.len(), 300 + flying.len());
    }
}

#[test]
fn commands_that_replace_each_other_leave_nothing_behind() {
    let flocks =
        (0..20).map(|n| FlockSpec { color: format!("c{n}"), ..flock(&format!("f{n}"), 1) });
    let scenario = scenario(2000.0, flocks.collect());
    let overruled = |world: &mut World, count: u32| {
        for number in (0..count).rev() {
            let speed_mps = Some(5.0 + 0.001 * f64::from(number));
            order(
                world,
                Selection::Everyone,
                Action::Set(Changes { speed_mps, ..Changes::default() }),
            );
            order(world, Selection::Everyone, along(vec![at(1900.0, f64::from(number) / 10.0)]));
        }
    };
    let state_size = |count| {
        let mut world = World::new(&scenario).unwrap();
        overruled(&mut world, count);
        format!("{world:?}").len()
    };
    assert!(state_size(1000) < 2 * state_size(100));

    let end = |count| {
        positions(
            fly_with(&scenario, 5, |world| {
                if world.tick() == 0 {
                    overruled(world, count)
                }
            })
            .last(),
        )
    };
    assert_eq!(end(300), end(1));
}

#[test]
fn each_effector_acts_on_exactly_the_drones_that_it_selects() {
    let eastbound = |name, north_m| lone(name, at(0.0, north_m), 90.0);
    let flocks = vec![
        FlockSpec { copies: 2, ..eastbound("all", -2000.0) },
        FlockSpec { copies: 2, ..eastbound("one", -1000.0) },
        FlockSpec { size: 2, ..eastbound("pair", 0.0) },
        eastbound("none", 1000.0),
    ];
    let selections = [
        Selection::Flock("all".into()),
        Selection::Flock("one-2".into()),
        Selection::Flock("late".into()),
        Selection::Drones(vec!["pair-1".into(), "later-1".into()]),
    ];
    let northward = |(number, select): (usize, Selection)| {
        let effect = Effect::Direction { toward_deg: 0.0 };
        let name = number.to_string();
        Thing::Effector(Effector { name, effect, at: None, strength: 1.0, radius_m: None, select })
    };
    let things = selections.into_iter().enumerate().map(northward).collect();
    let scenario = Scenario { things, min_separation_m: 0.0, ..scenario(5000.0, flocks) };
    let flight = fly_with(&scenario, 6, |world| {
        for (tick, name, north_m) in [(5, "late", 2000.0), (10, "later", 3000.0)] {
            if world.tick() == tick {
                order(world, Selection::Everyone, Action::Spawn(eastbound(name, north_m).into()));
            }
        }
    });
    let end = flight.last();
    let turned = end.drones.iter().zip(velocities(end)).filter(|(_, velocity)| velocity.y > 1.0);
    let turned: Vec<_> = turned.map(|(&drone, _)| end.roster.drone_name(drone)).collect();
    assert_eq!(turned, ["all-1-1", "all-2-1", "one-2-1", "pair-1", "late-1", "later-1"]);
}

#[test]
fn a_long_route_is_still_refused_at_a_waypoint_that_is_walled_in() {
    let walls = [
        (-50.0, -50.0, 50.0, -45.0),
        (-50.0, 45.0, 50.0, 50.0),
        (-50.0, -50.0, -45.0, 50.0),
        (45.0, -50.0, 50.0, 50.0),
    ];
    let things =
        walls.map(|(west, south, east, north)| zone("yard", rectangle(west, south, east, north)));
    let scenario = Scenario {
        things: things.into(),
        ..scenario(2000.0, vec![lone("a", at(-300.0, 0.0), 0.0)])
    };
    let mut world = World::new(&scenario).unwrap();
    let mut route: Vec<_> =
        (0..100).map(|n| at(if n % 2 == 0 { 60.0 } else { -60.0 }, f64::from(n % 7))).collect();
    order(&mut world, Selection::Everyone, along(route.clone()));
    route[80] = at(0.0, 0.0);
    let refusal =
        world.apply(&Command { select: Selection::Everyone, action: along(route) }).unwrap_err();
    assert!(refusal.message.contains("no way to waypoint 81"), "{refusal:?}");
}

#[test]
fn a_command_that_is_given_up_anywhere_in_its_planning_changes_nothing() {
    let mut world = World::new(&detour()).unwrap();
    let before = format!("{world:?}");
    let command = Command { select: Selection::Everyone, action: along(vec![at(400.0, 0.0)]) };
    for patience in 0.. {
        let asked = Arc::new(AtomicUsize::new(0));
        if world
            .apply_unless(&command, move || asked.fetch_add(1, Ordering::Relaxed) >= patience)
            .is_ok()
        {
            return assert!(patience > 4, "the search itself must have checkpoints");
        }
        assert!(format!("{world:?}") == before);
    }
}
