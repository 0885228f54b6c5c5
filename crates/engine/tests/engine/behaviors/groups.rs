//! Groups, against a brute-force search and on a stage.

use std::collections::BTreeSet;

use swarmtrack_engine::{Watch, World};

use super::*;

/// For each drone, the first row of its connected set.
fn flood(count: usize, is_linked: impl Fn(usize, usize) -> bool) -> Vec<usize> {
    let mut firsts = vec![usize::MAX; count];
    for first in 0..count {
        let mut frontier = vec![first];
        while let Some(row) = frontier.pop() {
            if firsts[row] == usize::MAX {
                firsts[row] = first;
                frontier.extend(
                    (0..count)
                        .filter(|&other| firsts[other] == usize::MAX && is_linked(row, other)),
                );
            }
        }
    }
    firsts
}

#[test]
fn groups_are_the_connected_sets_and_no_id_comes_back() {
    let kind = |name, color: &str, radius_m, flockable| FlockSpec {
        copies: 35,
        color: color.into(),
        flockable,
        rules: Rules { radius_m, ..Rules::MULTIROTOR },
        ..flock(name, 5)
    };
    let flocks = vec![
        kind("a", "red", 15.0, true),
        kind("b", "red", 60.0, true),
        kind("c", "blue", 30.0, true),
        kind("d", "red", 30.0, false),
    ];
    for index in [IndexKind::Grid, IndexKind::Octree] {
        let things = vec![tether("rope", "c-1-1", "d-9-2", None), stripe("blue", 0.0, 1.0)];
        let scenario = Scenario { index, things, ..scenario(450.0, flocks.clone()) };
        let mut world =
            World::watching(&scenario, Watch { groups: true, details: true, events: false })
                .unwrap();
        let (mut last, mut greatest) = (BTreeSet::new(), 0);
        for second in 0..25 {
            world.decide();
            let (sample, is_tied) = (world.sample(0.0), world.scene().things.len() == 2);
            let (places, details) = (positions(&sample), details(&sample));
            let appearance = |row: usize| &details.appearances[details.appearance[row] as usize];
            let radius_m = |row: usize| flocks[row / 175].rules.radius_m;
            let expected = flood(places.len(), |a, b| {
                let is_near = places[a].distance(places[b]) <= radius_m(a).min(radius_m(b));
                (is_near && appearance(a) == appearance(b) && appearance(a).flockable)
                    || (is_tied && (a.min(b), a.max(b)) == (350, 566))
            });
            assert_eq!(
                flood(places.len(), |a, b| details.group[a] == details.group[b]),
                expected,
                "{second} s"
            );

            let ids: BTreeSet<u64> = details.group.iter().copied().collect();
            assert!(world.groups().iter().map(|group| group.id).eq(ids.iter().copied()));
            let fresh: Vec<_> = ids.difference(&last).copied().collect();
            assert!(
                fresh.iter().copied().eq(greatest + 1..=greatest + fresh.len() as u64),
                "{second} s"
            );
            (last, greatest) = (ids, greatest + fresh.len() as u64);
            world.advance();
            for _ in 1..10 {
                world.decide();
                world.advance();
            }
        }
        assert!(greatest > last.len() as u64);
    }
}

#[test]
fn the_largest_keeps_its_id_in_a_split_and_in_a_merge() {
    // Everyone hovers in sight of the rest of its color, so changes of color stage the story.
    let hovering = |name, size, color: &str| FlockSpec {
        name,
        color: color.into(),
        rules: Rules { radius_m: 500.0, ..NO_RULES },
        ..routed(size, &[at(0.0, 0.0)])
    };
    let late = FlockSpec { start_s: 4.5, ..hovering("c".into(), 2, "pink") };
    let flocks = vec![hovering("a".into(), 2, "blue"), hovering("b".into(), 5, "red"), late];
    let paint = |at_s, select, color: &str| {
        let appearance =
            AppearanceChanges { color: Some(color.into()), ..AppearanceChanges::default() };
        (at_s, select, Action::Set(Changes { appearance, ..Changes::default() }))
    };
    let commands = [
        paint(1, only(&["b-1"]), "green"),
        paint(2, Selection::Group(1), "red"),
        paint(3, Selection::GroupOf("b-1".into()), "red"),
    ];
    let flight = commanded(&scenario(5000.0, flocks), 6, &commands);
    let ids = |tick: usize| details(&flight.samples[tick]).group.clone();
    assert_eq!(ids(0), [1, 1, 2, 2, 2, 2, 2]);
    assert_eq!(ids(19), ids(0));
    assert_eq!(ids(20), [1, 1, 3, 2, 2, 2, 2]);
    assert_eq!(ids(30), [2, 2, 3, 2, 2, 2, 2]);
    assert_eq!(ids(45), [2, 2, 2, 2, 2, 2, 2, 4, 4]);
    assert_eq!(ids(60), ids(45));
    let story = flight.events.iter().filter(|event| {
        matches!(
            event.kind,
            FlightEventKind::GroupSplit { .. } | FlightEventKind::GroupMerged { .. }
        )
    });
    assert_eq!(
        story.map(|event| (event.tick, event.drones.len(), event.kind.clone())).collect::<Vec<_>>(),
        [
            (20, 5, FlightEventKind::GroupSplit { group: 2, parts: vec![3] }),
            (30, 6, FlightEventKind::GroupMerged { group: 2, absorbed: vec![1] }),
            (40, 7, FlightEventKind::GroupMerged { group: 2, absorbed: vec![3] }),
        ]
    );
}
