//! Looks at every drone, zone and pair each millisecond, with no index and no roots.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use glam::{DVec2, DVec3};
use swarmtrack_answer_key::{Event, EventKind};
use swarmtrack_model::{Airspace, ProximityRule, Region, Rng, Selection, Volume};

use crate::flight::{Flight, TICK_S, polygon, sphere, zone};

const STEP_S: f64 = 0.001;
const DRONES: usize = 14;

/// What a visit or an encounter is about: a name and the rows of its drones.
type Subject = (String, Vec<usize>);

/// For each subject the times at which it began and ended, in turn, and each end's closest distance.
type Changes = BTreeMap<Subject, Vec<(f64, Option<f64>)>>;

fn star(rng: &mut Rng, center: DVec2, least_m: f64, most_m: f64) -> Vec<(f64, f64)> {
    let corner = |at| {
        let radius_m = least_m + (most_m - least_m) * rng.unit();
        (center + DVec2::from_angle(TAU * f64::from(at) / 9.0) * radius_m).into()
    };
    (0..9).map(corner).collect()
}

fn random_flight(rng: &mut Rng) -> (Flight, Airspace, Vec<ProximityRule>) {
    let boundary = (rng.unit() < 0.5).then(|| polygon(&star(rng, DVec2::ZERO, 50.0, 90.0), &[]));
    let radius_m = if boundary.is_some() { 200.0 } else { 70.0 };
    let airspace = Airspace { boundary, ..Airspace::cylinder(30.0, 70.0, radius_m) };
    let side = |numbers: std::ops::Range<u32>| {
        Selection::Drones(numbers.map(|number| format!("a-{number}")).collect())
    };
    let volume = Volume::Cylinder { horizontal_m: 25.0, vertical_m: 6.0 };
    let rules = vec![
        sphere(15.0),
        ProximityRule { name: "all".into(), volume, between: None },
        ProximityRule { name: "some".into(), volume, between: Some([side(4..12), side(1..7)]) },
    ];
    let mut vector = |size: f64| DVec3::new(rng.signed(), rng.signed(), 0.4 * rng.signed()) * size;
    let drones: Vec<_> =
        (0..DRONES).map(|_| (vector(60.0) + 50.0 * DVec3::Z, vector(15.0).as_vec3())).collect();
    let mut flight = Flight::new(&airspace, &rules, &drones);
    let center = rng.in_disk() * 30.0;
    let holed = polygon(&star(rng, center, 20.0, 50.0), &[&star(rng, center, 5.0, 15.0)]);
    let mut circle = |radius_m| Region::Circle { center: rng.in_disk() * 20.0, radius_m };
    flight.zones = vec![
        zone("holed", holed, f64::NEG_INFINITY, 55.0),
        zone("cake", circle(40.0), 20.0, 50.0),
        zone("cake", circle(20.0), 50.0, 62.0),
        zone(
            "thin",
            polygon(&[(3.0, -90.0), (3.2, -90.0), (9.2, 90.0), (9.0, 90.0)], &[]),
            0.0,
            99.0,
        ),
    ];
    (flight, airspace, rules)
}

/// Every subject that holds at this instant, with its distance if it is a pair.
fn look(
    flight: &Flight,
    (airspace, rules): (&Airspace, &[ProximityRule]),
    offset_s: f64,
) -> BTreeMap<Subject, Option<f64>> {
    let mut holding = BTreeMap::new();
    let points: Vec<_> = (0..DRONES).map(|row| flight.at(row, offset_s)).collect();
    for (row, point) in points.iter().enumerate() {
        let ground = point.truncate();
        for zone in &flight.zones {
            if (zone.floor_m..=zone.ceiling_m).contains(&point.z) && zone.region.contains(ground) {
                holding.insert((zone.name.clone(), vec![row]), None);
            }
        }
        if !(airspace.floor_m..=airspace.ceiling_m).contains(&point.z)
            || ground.length() > airspace.radius_m
            || airspace.boundary.as_ref().is_some_and(|boundary| !boundary.contains(ground))
        {
            holding.insert(("outside".into(), vec![row]), None);
        }
        for (other, offset) in points.iter().map(|it| it - point).enumerate().skip(row + 1) {
            let sides = |one, other| (3..11).contains(&one) && other < 6;
            for rule in rules {
                let is_near = match rule.volume {
                    Volume::Sphere { distance_m } => offset.length() < distance_m,
                    Volume::Cylinder { horizontal_m, vertical_m } => {
                        offset.truncate().length() < horizontal_m && offset.z.abs() < vertical_m
                    }
                };
                if is_near && (rule.between.is_none() || sides(row, other) || sides(other, row)) {
                    holding.insert((rule.name.clone(), vec![row, other]), Some(offset.length()));
                }
            }
        }
    }
    holding
}

fn changes_of(events: &[Event]) -> Changes {
    let mut changes = Changes::new();
    for event in events {
        let (name, closest_m) = match &event.kind {
            EventKind::ZoneEntered { zone, .. } | EventKind::ZoneLeft { zone, .. } => {
                (zone.clone(), None)
            }
            EventKind::ProximityStarted { name, .. } => (name.clone(), None),
            EventKind::ProximityEnded { name, distance_m, .. } => (name.clone(), Some(*distance_m)),
            _ => ("outside".into(), None),
        };
        let rows = event.drones.iter().map(|drone| drone.number as usize - 1).collect();
        changes.entry((name, rows)).or_default().push((event.t_s, closest_m));
    }
    changes
}

/// The key passes over a graze that is under a millimeter deep, and those are brief.
fn without_blinks(changes: &[(f64, Option<f64>)]) -> (Vec<(f64, Option<f64>)>, bool) {
    let mut kept: Vec<(f64, Option<f64>)> = Vec::new();
    for &change in changes {
        if kept.pop_if(|last| change.0 - last.0 < 40.0 * STEP_S).is_none() {
            kept.push(change);
        }
    }
    let is_whole = kept.len() == changes.len();
    (kept, is_whole)
}

#[test]
fn random_flights_have_the_events_that_brute_force_finds() {
    let mut compared = 0;
    for seed in 0..12 {
        let mut rng = Rng::new(seed);
        let (mut flight, airspace, rules) = random_flight(&mut rng);
        let (mut expected, mut open) = (Changes::new(), BTreeMap::<Subject, Option<f64>>::new());
        for _ in 0..100 {
            for row in 0..DRONES {
                let homeward = (50.0 * DVec3::Z - flight.motion[row].position) * 0.1;
                let jolt = DVec3::new(rng.signed(), rng.signed(), rng.signed()) * 8.0;
                flight.motion[row].accel = (homeward + jolt).as_vec3();
            }
            for step in 0..(TICK_S / STEP_S).round() as u32 {
                let offset_s = f64::from(step) * STEP_S;
                let (t_s, now) =
                    (flight.t_s() + offset_s, look(&flight, (&airspace, &rules), offset_s));
                for (subject, closest_m) in open.extract_if(.., |it, _| !now.contains_key(it)) {
                    expected.entry(subject).or_default().push((t_s, closest_m));
                }
                for (subject, distance_m) in now {
                    let closest_m = open.entry(subject).or_insert_with_key(|subject| {
                        expected.entry(subject.clone()).or_default().push((t_s, None));
                        distance_m
                    });
                    *closest_m = closest_m.zip(distance_m).map(|(one, other)| one.min(other));
                }
            }
            flight.fly(1);
        }
        let events = &flight.events;
        assert!(
            events.is_sorted_by_key(|it| it.t_s) && events.iter().zip(1..).all(|(it, n)| it.n == n)
        );
        let found = changes_of(events);
        for subject in expected.keys().chain(found.keys()) {
            let [(expected, is_whole), (found, is_whole_too)] =
                [&expected, &found].map(|changes| {
                    let all = changes.get(subject).into_iter().flatten().copied();
                    without_blinks(&all.filter(|it| it.0 < flight.t_s() - 0.05).collect::<Vec<_>>())
                });
            let context = format!("seed {seed}, {subject:?}: {found:?} for {expected:?}");
            assert_eq!(found.len(), expected.len(), "{context}");
            for (found, expected) in found.iter().zip(&expected) {
                assert!((found.0 - expected.0).abs() < 3.0 * STEP_S, "{context}");
                // The key rounds distances to the millimeter.
                let miss_m = found.1.unwrap_or_default() - expected.1.unwrap_or_default();
                assert!(
                    !(is_whole && is_whole_too) || (-0.05..0.000501).contains(&miss_m),
                    "{context}"
                );
                compared += 1;
            }
        }
    }
    assert!(compared > 5000, "only {compared} events were compared");
}
